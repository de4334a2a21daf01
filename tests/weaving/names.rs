//! The user's names do not disturb woven code, and its names do not disturb theirs.

use crate::support::{Trace, violations};
use enforce::{Monitor, event, property};

#[allow(dead_code, unused_macros, non_camel_case_types, reason = "these exist only to get in the way")]
mod shadowing {
    use crate::support::Trace;

    type Result<T> = std::result::Result<T, enforce::Refused>;
    struct Option;
    struct Some;
    struct None;
    struct Ok;
    struct Err;
    struct String;
    struct Box;
    struct State;
    struct Event;
    trait Clone {}
    trait Copy {}
    trait Default {}
    trait Into {}
    mod core {}
    mod rt {}
    fn drop() {}
    fn step() {}
    macro_rules! assert {
        () => {};
    }
    macro_rules! matches {
        () => {};
    }
    macro_rules! panic {
        () => {};
    }

    #[enforce::property(Quota(user: str) {
        event get(size: u32);
        var last: u32 = 0;
        clock age;
        automaton { accepting state Open { get if size > last && age < 1h { last = size; } get.ok; get.panic; } }
        enforce suppress;
    })]
    #[enforce::event(Trace::done, on = done)]
    #[track_caller]
    pub fn get(user: &str, size: u32) -> Result<u32> {
        let half = size.checked_div(2).ok_or(enforce::Refused)?;
        Result::Ok(half)
    }
}

#[test]
fn prelude_names_may_be_shadowed() {
    let steps = violations(|| assert_eq!((shadowing::get("ann", 4), shadowing::get("ann", 4).ok()), (Ok(2), None)));
    assert_eq!(steps, ["done"]);
}

#[allow(dead_code, non_camel_case_types, non_upper_case_globals, reason = "these exist only to get in the way")]
mod lower_case {
    struct bool;
    struct str;
    struct u8;
    struct usize;
    mod rt {}
    const state: () = ();
    const place: () = ();
    const result: () = ();
    static now: () = ();
    struct event;

    enforce::spec! {
        property Calm(user: str) {
            event ask(user, urgent: bool), answer(user);
            require always (urgent -> count[..1h](ask) <= 1);
            require always (ask -> eventually[..1h] answer);
        }
    }

    #[enforce::event(Calm::ask(user = "ann", urgent = true))]
    #[enforce::event(Calm::answer(user = "ann"), on = done)]
    pub fn ask() {}
}

#[test]
fn primitive_types_and_the_names_of_locals_may_be_items() {
    assert_eq!(violations(|| (0..2).for_each(|_| lower_case::ask())), ["ask user=\"ann\" urgent=true"]);
}

#[test]
#[allow(non_camel_case_types, reason = "the names are the test")]
fn a_property_may_have_a_name_that_its_code_uses() {
    use enforce::Property;
    enforce::spec! {
        property Option { event a, b; never a; }
        property rt { event a, b; require always count(a) < 1; }
        property state { event a, b; never a; }
        property u8 { event a, b; never a; }
        property Due { event a, b; require eventually[..1s] b; }
    }
    assert!(Option::checker().step(Option::a()).is_err());
    assert!(rt::checker().push(rt::a(), enforce::Time::ZERO).is_err());
    assert!(state::checker().step(state::a()).is_err());
    assert!(u8::checker().step(u8::a()).is_err());
    assert!(Due::checker().push(Due::b(), enforce::Time::ZERO).is_ok());
}

#[derive(Default)]
struct Parser {
    monitor: Monitor<Keywords>,
}

#[property(Keywords { event r#loop(r#type: u8); never [r#type == 0] r#move | next release; })]
impl Parser {
    fn r#loop(&mut self, r#type: u8) {}
    fn r#move(&mut self) {}
    fn next(&mut self) {}
    fn release(&mut self) {}
}

enforce::spec! {
    property Reserved { event yield(type: u8), gen; require always (type != 0); }
}

#[test]
fn names_may_be_keywords_of_rust_or_of_the_language() {
    #[event(Reserved::r#yield(r#type))]
    fn raw(r#type: u8) {}
    #[event(Reserved::yield(type = kind))]
    fn bare(kind: u8) {}
    let steps = violations(|| {
        let mut parser = Parser::default();
        parser.r#loop(0);
        parser.r#move();
        parser.next();
        parser.release();
        raw(0);
        bare(0);
    });
    assert_eq!(steps, ["move", "release", "yield type=0", "yield type=0"]);
}

#[test]
fn parameters_may_have_the_names_of_the_weavers_locals() {
    #[event(Trace::number(n = result + place + ret), on = done)]
    #[event(Trace::number(n = watch + abort), on = panic)]
    fn sum(result: u32, place: u32, watch: u32, abort: u32, step: u32) -> u32 {
        result + place + watch + abort + step
    }
    assert_eq!(violations(|| assert_eq!(sum(1, 2, 3, 4, 5), 15)), ["number n=18"]);
}

#[test]
fn a_functions_property_may_share_its_name_with_a_type() {
    #[derive(Debug, PartialEq)]
    struct Upload(u8);
    #[property(Upload { never upload.done upload.done; })]
    fn upload() -> Upload {
        Upload(1)
    }
    assert_eq!(violations(|| assert_eq!(upload(), upload())), ["upload.done"]);
}
