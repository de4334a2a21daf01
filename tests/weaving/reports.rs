//! What a violation says, and what becomes of the program after it.

use crate::support::{panic_text, violations};
use enforce::{Cause, Monitor, Scope, StaticProperty, Verdict, event, property};
use std::cell::Cell;
use std::sync::{Arc, Mutex};

enforce::spec! {
    property Upload(user: str) {
        event begin(user), chunk(user, size: u32), commit(user);
        /// Chunks are small,
        /// and belong to an upload.
        match (begin [chunk && size <= 512]* commit)*;
    }
}

const CHUNK_LINE: u32 = line!() + 2;
#[event(Upload::chunk(user, size))]
fn chunk(user: &str, size: u32, ran: &Cell<bool>) {
    ran.set(true);
}

#[event(Upload::begin(user))]
fn begin(user: &str) {}

#[track_caller]
#[event(Upload::commit(user))]
fn commit(user: &str) {}

#[test]
fn a_violation_panics_before_the_body_with_the_whole_story() {
    let (_scope, ran) = (Scope::enter(), Cell::new(false));
    begin("ann");
    let expected = format!(
        "property `Upload` violated: Chunks are small, and belong to an upload.
  requirement: match (begin [chunk && size <= 512]* commit)*
        event: chunk
         keys: user = \"ann\"
       values: size = 513
      allowed: chunk if size <= 512, commit
           at: {}:{CHUNK_LINE}:4",
        file!()
    );
    assert_eq!((panic_text(|| chunk("ann", 513, &ran)), ran.get()), (expected, false));
    commit("ann");
}

#[test]
fn under_track_caller_the_place_is_the_callers() {
    let _scope = Scope::enter();
    let (text, line) = (panic_text(|| commit("ann")), line!());
    assert!(text.contains(&format!("at: {}:{line}:", file!())), "{text}");
}

#[test]
fn a_handler_gets_the_parts_and_the_call_goes_on() {
    let (seen, ran) = (Arc::new(Mutex::new(String::new())), Cell::new(false));
    let log = seen.clone();
    let _scope = Scope::builder()
        .handler(move |violation| {
            let (place, index) = (violation.location().unwrap().line(), violation.requirement().index);
            *log.lock().unwrap() = format!("{} {index} {} {place}", violation.property(), violation.allowed());
            assert_eq!(violation.cause(), Cause::Step);
        })
        .enter();
    chunk("ann", 1, &ran);
    assert_eq!((seen.lock().unwrap().clone(), ran.get()), (format!("Upload 0 begin {CHUNK_LINE}"), true));
}

#[test]
fn a_violation_poisons_nothing() {
    let _scope = Scope::enter();
    panic_text(|| commit("ann"));
    begin("ann");
    commit("ann");
    assert_eq!(Upload::verdict(), Verdict::Violated);
    assert!(panic_text(|| commit("ann")).contains("event: commit"));
}

#[derive(Default)]
struct Lock {
    monitor: Monitor<Released>,
}

#[property(Released { match (acquire release)*; })]
impl Lock {
    fn acquire(&mut self) {}
    fn release(&mut self) {}
}

fn panic_while_locked() {
    let mut lock = Lock::default();
    lock.acquire();
    lock.release();
    lock.acquire();
    panic!("the first");
}

#[test]
fn a_violation_found_while_unwinding_is_reported_without_a_second_panic() {
    assert_eq!(panic_text(panic_while_locked), "the first");
    assert_eq!(violations(|| drop(panic_text(panic_while_locked))), ["Unfinished"]);
    let _scope = Scope::builder().handler(|_| panic!("the second")).enter();
    assert_eq!(panic_text(panic_while_locked), "the first");
}

#[test]
fn faulty_arithmetic_is_a_violation_that_says_so() {
    #[property(Ratio { event share(total: u8, parts: u8); require always total * 2 / parts < 200; })]
    fn share(total: u8, parts: u8) {}
    share(100, 2);
    assert!(panic_text(|| share(128, 2)).contains("cause: arithmetic overflow"));
    assert!(panic_text(|| share(1, 0)).contains("cause: division by zero"));
}

#[test]
fn a_property_that_can_still_fault_is_not_called_satisfied() {
    use enforce::{Property, Time, Verdict};
    enforce::spec! {
        property Budget {
            event spend(n: u8), close;
            var left: u8 = 2;
            automaton {
                accepting state Open { spend { left -= n; } close -> Closed; }
                accepting state Closed { spend, close; }
            }
        }
        property Counted { signal n: u8; require eventually count(8 / n > 3) > 0; }
        property Nested { signal n: u8; require eventually[..=9s] (8 / n > 3 until[1s..=2s] n > 1); }
        property Plain { signal n: u8; require eventually 8 / n > 3; }
    }
    let (mut open, mut closed) = (Budget::checker(), Budget::checker());
    assert!(open.step(Budget::spend(1)).is_ok() && closed.step(Budget::close()).is_ok());
    assert_eq!((open.verdict(), closed.verdict()), (Verdict::Holding, Verdict::Satisfied));
    assert!(open.step(Budget::spend(2)).is_err());

    macro_rules! verdict_then_fault {
        ($property:ident) => {{
            let mut checker = $property::checker();
            assert!((0..3).all(|second| checker.push($property::tick(2), Time::from_secs(second)).is_ok()));
            (checker.verdict(), checker.push($property::tick(0), Time::from_secs(3)).is_err())
        }};
    }
    assert_eq!(verdict_then_fault!(Counted), (Verdict::Holding, true));
    assert_eq!(verdict_then_fault!(Nested), (Verdict::Holding, true));
    assert_eq!(verdict_then_fault!(Plain), (Verdict::Satisfied, false));
}
