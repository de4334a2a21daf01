//! `#[property]` on functions and modules, whose state is a static.

use crate::support::violations;
use enforce::{StaticProperty, Verdict, property};

#[test]
fn a_function_is_judged_across_calls_and_instantiations() {
    #[property(Once(name: str) { never register register; })]
    fn register<T>(name: &str, _value: T) {}
    let steps = violations(|| {
        register("a", 1);
        register("b", 1);
        register("a", "one");
    });
    assert_eq!(steps, ["register name=\"a\""]);
}

#[test]
fn a_function_takes_several_properties() {
    #[property(Small { event put(n: u8); require always n < 10; })]
    #[enforce::property(Even { event put(n: u8); require always n % 2 == 0; })]
    fn put(n: u8) {}
    assert_eq!(
        violations(|| [2, 3, 12, 13].into_iter().for_each(put)),
        ["put n=3", "put n=12", "put n=13", "put n=13"]
    );
}

#[test]
fn a_method_or_a_default_method_takes_a_property_of_its_own() {
    trait Source {
        fn id(&self) -> u8;

        #[property(Once(id: u8 = { self.id() }) { never start start; })]
        fn start(&self) {}
    }
    impl Source for u8 {
        fn id(&self) -> u8 {
            *self
        }
    }
    assert_eq!(violations(|| [1, 2, 1].iter().for_each(Source::start)), ["start id=1"]);
}

#[property(Lifecycle { match init (work.done)* shut_down; })]
mod engine {
    //! Inner attributes and other items stay as they are.
    use std::hint::black_box;

    pub const IDLE: u8 = 0;

    pub fn init() {}
    pub fn work() -> u8 {
        black_box(helper())
    }
    pub fn shut_down() {}
    fn helper() -> u8 {
        IDLE + 1
    }
}

#[test]
fn a_modules_functions_share_one_instance() {
    let steps = violations(|| {
        assert_eq!(engine::work(), 1);
        engine::init();
        engine::work();
        engine::shut_down();
    });
    assert_eq!(steps, ["work.done"]);
}

#[test]
fn finish_judges_a_static_and_starts_it_afresh() {
    let steps = violations(|| {
        engine::init();
        assert_eq!(engine::Lifecycle::verdict(), Verdict::Pending);
        engine::Lifecycle::finish();
        engine::init();
        engine::shut_down();
        assert_eq!(engine::Lifecycle::verdict(), Verdict::Holding);
    });
    assert_eq!(steps, ["Unfinished"]);
}
