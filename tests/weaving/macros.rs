//! The attributes inside `macro_rules!`, whose tokens come from two places.

use crate::support::{Trace, violations};
use enforce::{Monitor, event, property};

#[test]
fn an_event_finds_a_parameter_that_the_macros_caller_named() {
    macro_rules! define {
        ($name:ident($parameter:ident: $ty:ty), $extra:expr) => {
            #[event(Trace::number(n))]
            #[event(Trace::number(n = ret * $extra), on = done)]
            fn $name($parameter: $ty) -> $ty {
                $parameter
            }
        };
    }
    define!(echo(n: u32), 1 + 1);
    assert_eq!(violations(|| _ = echo(3)), ["number n=3", "number n=6"]);
}

#[test]
fn an_expression_from_a_macro_is_one_operand_in_a_body() {
    macro_rules! check {
        ($sum:expr, $negative:literal, $text:ty, $(#[$attribute:meta])*) => {{
            #[event(Trace::text(s), on = done)]
            $(#[$attribute])*
            fn compute(s: $text) -> (i32, u32, &'static str) {
                let product = 3 * $sum;
                (product, u32::from(matches!(-product, $negative..=0)), stringify!($sum))
            }
            assert_eq!(violations(|| assert_eq!(compute("a"), (6, 1, "1 + 1"))), ["text s=\"a\""]);
        }};
    }
    check!(1 + 1, -6, &str,);
    check!(1 + 1, -6, &str, #[track_caller]);
}

#[test]
fn a_macro_can_put_its_property_on_the_callers_item() {
    macro_rules! bounded {
        ($limit:literal, $item:item) => {
            #[property(Bounded { signal level: u32 = { self.level }; event fill.done; require always level <= $limit; })]
            $item
        };
    }
    #[derive(Default)]
    struct Tank {
        level: u32,
        monitor: Monitor<Bounded>,
    }
    bounded! { 1,
        impl Tank {
            fn fill(&mut self) {
                self.level += 1;
            }
        }
    }
    let mut tank = Tank::default();
    assert_eq!(violations(|| (0..2).for_each(|_| tank.fill())), ["fill.done level=2"]);
}

#[test]
fn a_macro_can_put_the_callers_event_on_its_method() {
    struct Port(u32);
    macro_rules! method {
        (#[$attribute:meta]) => {
            impl Port {
                #[$attribute]
                fn open(&self) {}
            }
        };
    }
    method!(#[event(Trace::number(n = self.0 * 2))]);
    assert_eq!(violations(|| Port(4).open()), ["number n=8"]);
}

#[test]
fn an_expression_from_a_macro_is_one_operand_in_a_spec() {
    macro_rules! forbid {
        ($condition:expr) => {
            enforce::spec! { property Forbidden { event a, b, c; require always !$condition; } }
        };
    }
    forbid!(a || b);
    let mut checker = <Forbidden as enforce::Property>::checker();
    let steps = [Forbidden::c(), Forbidden::a(), Forbidden::b()];
    assert_eq!(steps.map(|step| checker.step(step).is_ok()), [true, false, false]);
}

#[test]
fn cfg_attr_can_add_an_event_under_a_property() {
    #[derive(Default)]
    struct Door(Monitor<Once>);
    #[property(Once { never open open; }, at = self.0)]
    impl Door {
        #[cfg_attr(test, event(Trace::call))]
        fn open(&self) {}
        #[cfg(any())]
        fn open(&self) {
            missing()
        }
    }
    let door = Door::default();
    assert_eq!(violations(|| (0..2).for_each(|_| door.open())), ["call", "call", "open"]);
}
