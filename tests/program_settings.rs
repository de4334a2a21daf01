//! The program's own handler and clock. They are shared by the whole process, so this test has one to itself.

use enforce::clock::{ClockInUse, Manual, set_clock};
use enforce::{Scope, handler, property, set_handler};
use std::sync::Mutex;
use std::time::Duration;

#[property(Early { clock age; automaton { accepting state Young { run if age < 1s; } } })]
fn run() {}

#[test]
fn the_programs_handler_and_clock_apply_wherever_a_scope_sets_none() {
    static SEEN: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let clock = Box::leak(Box::new(Manual::new()));
    assert_eq!((set_clock(clock), set_clock(clock)), (Ok(()), Err(ClockInUse)));
    set_handler(|violation| SEEN.lock().unwrap().push(violation.time().unwrap().to_string()));
    let run_late = || {
        run();
        clock.advance(Duration::from_secs(2));
        run();
    };

    run_late();
    let scope = Scope::enter();
    run_late();
    drop(scope);
    assert_eq!(*SEEN.lock().unwrap(), ["2", "4"]);

    set_handler(handler::log);
    run();
    handler::reset_handler();
    assert!(std::panic::catch_unwind(run).is_err());
}
