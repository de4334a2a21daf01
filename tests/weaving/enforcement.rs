//! What a call experiences under `enforce suppress` and `enforce halt`.

use crate::support::{Trace, block_on, panic_text, pause, started, violations};
use enforce::{Monitor, Refused, Scope, event, property};
use std::cell::Cell;
use std::io;

enforce::spec! {
    property Alternate { event take, give; match (take give)* take?; enforce suppress; }

    property Budget(user: str) {
        event spend(user, cents: u32);
        uncontrollable event refund(user);
        require always (cents <= 100 || refund);
        enforce halt;
    }

    property Single { event begin, win; never win begin* win; enforce suppress; }
}

#[test]
fn a_refusal_becomes_the_functions_own_error_and_the_body_does_not_run() {
    #[event(Alternate::give)]
    fn give<E: From<Refused>>(ran: &Cell<bool>) -> Result<(), E> {
        ran.set(true);
        Ok(())
    }
    let ran = Cell::new(false);
    let reported = violations(|| {
        assert_eq!(give(&ran), Err(Refused));
        assert_eq!(give::<io::Error>(&ran).unwrap_err().kind(), io::ErrorKind::PermissionDenied);
        assert_eq!(give(&ran), Err(Refused.to_string()));
    });
    assert_eq!((ran.get(), reported), (false, vec![]));
}

#[test]
fn a_fallback_may_hand_a_parameter_back() {
    #[event(Alternate::take, otherwise = Err(item))]
    #[event(Alternate::give, on = err)]
    async fn take(item: String) -> Result<Vec<u8>, String> {
        Ok(item.into_bytes())
    }
    let _scope = Scope::enter();
    assert_eq!(block_on(take("a".into())), Ok(vec![b'a']));
    assert_eq!(block_on(take("b".into())), Err("b".into()));
}

#[test]
fn a_fallback_may_diverge() {
    #[event(Alternate::give, on = done, otherwise = panic!("nothing to give"))]
    fn give() -> impl Iterator<Item = u8> {
        0..1
    }
    let _scope = Scope::enter();
    assert_eq!(panic_text(give), "nothing to give");
}

#[test]
fn otherwise_may_stand_above_or_below_the_property() {
    #[enforce::otherwise(None)]
    #[property(Above { never above above; enforce suppress; })]
    fn above() -> Option<u8> {
        Some(1)
    }
    #[property(Below { never below below; enforce suppress; })]
    #[otherwise(())]
    fn below(calls: &mut u8) {
        *calls += 1;
    }
    let mut calls = 0;
    (0..2).for_each(|_| below(&mut calls));
    assert_eq!((above(), above(), calls), (Some(1), None, 1));
}

#[test]
fn under_a_property_otherwise_may_serve_a_methods_own_event() {
    #[derive(Default)]
    struct Till(Monitor<Once>);
    #[property(Once { never open open; }, at = self.0)]
    impl Till {
        fn open(&self) {}
        #[event(Alternate::give)]
        #[otherwise(0)]
        fn give(&self) -> u8 {
            self.open();
            1
        }
    }
    let _scope = Scope::enter();
    assert_eq!(Till::default().give(), 0);
}

#[event(Budget::spend(user, cents))]
fn spend(user: &str, cents: u32) -> Result<u32, Refused> {
    Ok(cents)
}

#[test]
fn halt_stops_one_binding_for_good_and_uncontrollable_events_still_pass() {
    #[event(Budget::refund(user))]
    fn refund(user: &str) -> u32 {
        5
    }
    let _scope = Scope::enter();
    assert_eq!([100, 101, 1].map(|cents| spend("ann", cents)), [Ok(100), Err(Refused), Err(Refused)]);
    assert_eq!((refund("ann"), spend("bob", 1)), (5, Ok(1)));
}

#[test]
fn a_step_that_lets_uncontrollable_events_force_a_violation_is_refused() {
    #[property(Safe { uncontrollable event fire; event arm, idle; never arm fire; enforce suppress; })]
    mod weapon {
        pub fn arm() -> Result<(), enforce::Refused> {
            Ok(())
        }
        pub fn idle() -> Result<(), enforce::Refused> {
            Ok(())
        }
        pub fn fire() {}
    }
    assert_eq!((weapon::idle(), weapon::arm()), (Ok(()), Err(Refused)));
    weapon::fire();
}

#[event(Single::begin)]
#[event(Single::win, on = ok)]
async fn race() -> Result<&'static str, Refused> {
    pause().await;
    Ok("won")
}

#[test]
fn a_call_is_refused_if_one_of_its_outcomes_would_violate() {
    let _scope = Scope::enter();
    assert_eq!((block_on(race()), block_on(race())), (Ok("won"), Err(Refused)));
}

#[test]
fn an_outcome_that_violates_because_another_call_came_between_is_reported() {
    let steps = violations(|| {
        let slow = started(race());
        assert_eq!((block_on(race()), block_on(slow)), (Ok("won"), Ok("won")));
    });
    assert_eq!(steps, ["win"]);
}

#[test]
fn otherwise_on_an_outcome_replaces_the_result_instead() {
    #[event(Single::win, on = done, otherwise = format!("{name} lost"))]
    async fn race(name: String) -> String {
        pause().await;
        format!("{name} won")
    }
    let steps = violations(|| {
        let slow = started(race("ann".into()));
        assert_eq!([block_on(race("bob".into())), block_on(slow)], ["bob won", "ann lost"]);
    });
    assert!(steps.is_empty());
}

#[test]
fn otherwise_can_withhold_a_result_for_its_value() {
    #[property(Secret { event read.done(size: usize = { ret.len() }); require always size < 3; enforce suppress; })]
    #[otherwise(vec![])]
    fn read(size: usize) -> Vec<u8> {
        vec![7; size]
    }
    assert_eq!((read(2), read(3)), (vec![7, 7], vec![]));
}

#[test]
fn otherwise_on_a_constructor_replaces_the_value() {
    struct Pool(u8, Monitor<Filled>);
    #[property(Filled { event new(size: u8); require always size > 0; enforce suppress; }, at = self.1)]
    impl Pool {
        #[otherwise(None)]
        fn new(size: u8) -> Option<Pool> {
            Some(Pool(size, Monitor::new()))
        }
    }
    assert_eq!([0, 1].map(|size| Pool::new(size).map(|pool| pool.0)), [None, Some(1)]);
}

#[test]
fn no_property_takes_the_step_of_a_call_that_another_refuses() {
    #[event(Trace::call)]
    #[event(Alternate::take)]
    #[event(Budget::spend(user = "ann", cents))]
    fn buy(cents: u32) -> Result<(), Refused> {
        Ok(())
    }
    #[event(Alternate::take)]
    fn take() -> Result<(), Refused> {
        Ok(())
    }
    assert!(violations(|| assert_eq!((buy(101), take()), (Err(Refused), Ok(())))).is_empty());
}

#[test]
fn the_second_step_of_one_call_is_judged_after_the_first() {
    #[event(Alternate::take)]
    #[event(Alternate::give)]
    fn both() -> Result<(), Refused> {
        Ok(())
    }
    let _scope = Scope::enter();
    assert_eq!((both(), both()), (Ok(()), Ok(())));
}
