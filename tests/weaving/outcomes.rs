//! Which step each way of ending a call takes.

use crate::support::{Trace, block_on, panic_text, pause, started, violations};
use enforce::{Monitor, event, property};

#[derive(Clone, Copy)]
enum End {
    Succeed,
    Fail,
    Panic,
}

fn finish(end: End) -> Result<u8, u8> {
    match end {
        End::Succeed => Ok(1),
        End::Fail => Err(2),
        End::Panic => panic!("from the body"),
    }
}

#[event(Trace::call)]
#[event(Trace::ok, on = ok)]
#[event(Trace::err, on = err)]
#[event(Trace::panic, on = panic)]
fn blocking(end: End) -> Result<u8, u8> {
    finish(end)
}

#[event(Trace::call)]
#[event(Trace::ok, on = ok)]
#[event(Trace::err, on = err)]
#[event(Trace::panic, on = panic)]
#[event(Trace::cancel, on = cancel)]
async fn waiting(end: End) -> Result<u8, u8> {
    pause().await;
    finish(end)
}

#[test]
fn a_function_takes_the_call_and_one_outcome() {
    assert_eq!(violations(|| assert_eq!(blocking(End::Succeed), Ok(1))), ["call", "ok"]);
    assert_eq!(violations(|| assert_eq!(blocking(End::Fail), Err(2))), ["call", "err"]);
    assert_eq!(violations(|| assert_eq!(panic_text(|| blocking(End::Panic)), "from the body")), ["call", "panic"]);
}

#[test]
fn a_future_takes_the_call_and_one_outcome() {
    assert_eq!(violations(|| assert_eq!(block_on(waiting(End::Succeed)), Ok(1))), ["call", "ok"]);
    assert_eq!(violations(|| assert_eq!(block_on(waiting(End::Fail)), Err(2))), ["call", "err"]);
    assert_eq!(violations(|| drop(panic_text(|| block_on(waiting(End::Panic))))), ["call", "panic"]);
    assert_eq!(violations(|| drop(started(waiting(End::Succeed)))), ["call", "cancel"]);
}

#[test]
fn a_future_that_is_never_polled_takes_no_step() {
    assert!(violations(|| drop(waiting(End::Succeed))).is_empty());
}

#[test]
fn a_future_dropped_during_another_panic_is_cancelled() {
    let steps = violations(|| {
        panic_text(|| {
            let _waiting = started(waiting(End::Succeed));
            panic!("elsewhere");
        });
    });
    assert_eq!(steps, ["call", "cancel"]);
}

#[test]
fn a_call_made_while_unwinding_returns_as_usual() {
    struct CallsOnDrop;
    impl Drop for CallsOnDrop {
        fn drop(&mut self) {
            assert_eq!(blocking(End::Succeed), Ok(1));
        }
    }
    let steps = violations(|| {
        panic_text(|| {
            let _calls = CallsOnDrop;
            panic!("elsewhere");
        });
    });
    assert_eq!(steps, ["call", "ok"]);
}

#[test]
fn done_is_any_return_but_no_panic() {
    #[event(Trace::done, on = done)]
    fn run(end: End) -> Result<u8, u8> {
        finish(end)
    }
    let steps = violations(|| {
        assert_eq!((run(End::Succeed), run(End::Fail)), (Ok(1), Err(2)));
        panic_text(|| run(End::Panic));
    });
    assert_eq!(steps, ["done", "done"]);
}

#[test]
fn in_a_property_done_is_one_step_with_ok_or_err() {
    #[property(Returns { require always (run.done || run.ok -> false); event run; })]
    fn run(end: End) -> Result<u8, u8> {
        finish(end)
    }
    assert_eq!(violations(|| _ = (run(End::Succeed), run(End::Fail))), ["run.ok", "run.done"]);
}

#[test]
fn stacked_events_on_one_exit_are_steps_in_the_order_written() {
    #[event(Trace::done, on = done)]
    #[event(Trace::ok, on = ok)]
    fn run() -> Result<(), ()> {
        Ok(())
    }
    assert_eq!(violations(|| run().unwrap()), ["done", "ok"]);
}

#[derive(Default)]
struct Job {
    monitor: Monitor<Settled>,
}

#[property(Settled { never run.panic | fetch.cancel | fetch.panic; event reset; })]
impl Job {
    fn run(&mut self, end: End) -> Result<u8, u8> {
        finish(end)
    }
    async fn fetch(&mut self, end: End) -> Result<u8, u8> {
        pause().await;
        self.run(end)
    }
    fn reset(&mut self) {}
}

#[test]
fn a_method_that_borrows_its_value_mutably_still_reports_an_abort() {
    let mut job = Job::default();
    job.reset();
    assert_eq!(violations(|| drop(started(job.fetch(End::Succeed)))), ["fetch.cancel"]);
    assert_eq!(violations(|| drop(panic_text(|| block_on(job.fetch(End::Panic))))), ["run.panic", "fetch.panic"]);
}
