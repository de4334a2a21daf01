//! Re-entrancy, threads, and scopes shared with threads and tasks.

use crate::support::{Trace, panic_text, violations, violations_in};
use enforce::{Monitor, Refused, Scope, SharedScope, event, property};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

#[test]
fn a_body_may_call_woven_functions_again() {
    #[property(Shallow(name: str) { never descend{4}; event descend.done; })]
    fn descend(name: &str, depth: u32) -> u32 {
        if depth == 0 { 0 } else { descend(name, depth - 1) + 1 }
    }
    assert!(violations(|| assert_eq!(descend("a", 2), 2)).is_empty());
    assert_eq!(violations(|| assert_eq!(descend("a", 3), 3)), ["descend name=\"a\""]);
}

#[test]
fn a_handler_may_call_the_function_that_it_handles() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    #[property(Positive(name: str) { event put(n: u32); require always n > 0; })]
    fn put(name: &str, n: u32) {
        CALLS.fetch_add(1, Ordering::Relaxed);
    }
    let _scope = Scope::builder().handler(|_| put("a", 1)).enter();
    put("a", 0);
    assert_eq!(CALLS.load(Ordering::Relaxed), 2);
}

#[derive(Default)]
struct Tickets {
    in_a_word: Monitor<InAWord>,
    under_a_lock: Monitor<UnderALock>,
}

#[property(InAWord { match counted{0,100}; enforce suppress; }, at = self.in_a_word)]
#[property(UnderALock {
    var sold: u64 = 0;
    automaton { accepting state Open { summed if sold < 5000 { sold = sold + 1; } } }
    enforce suppress;
}, at = self.under_a_lock)]
impl Tickets {
    fn counted(&self) -> Result<(), Refused> {
        Ok(())
    }
    fn summed(&self) -> Result<(), Refused> {
        Ok(())
    }
}

#[test]
fn check_and_step_are_one_action_under_threads() {
    let tickets = Tickets::default();
    let sold = |sell: fn(&Tickets) -> Result<(), Refused>| -> usize {
        thread::scope(|threads| {
            let sellers = [(); 4].map(|()| threads.spawn(|| (0..5000).filter(|_| sell(&tickets).is_ok()).count()));
            sellers.into_iter().map(|seller| seller.join().unwrap()).sum()
        })
    };
    assert_eq!((sold(Tickets::counted), sold(Tickets::summed)), (100, 5000));
}

enforce::spec! {
    property Paired { event open, close; match (open close)*; }
}

#[event(Paired::open)]
fn open() {}

#[event(Paired::close)]
fn close() {}

#[test]
fn scopes_nest_and_each_has_its_own_instances() {
    let outer = violations(|| {
        open();
        assert_eq!(violations(close), ["close"]);
        close();
    });
    assert!(outer.is_empty());
}

#[test]
fn a_scope_ends_the_traces_in_it() {
    let scope = Scope::enter();
    open();
    assert!(panic_text(|| drop(scope)).contains("it ended while still pending"));
}

#[test]
fn a_scope_can_be_shared_with_a_thread() {
    let steps = violations_in(Scope::builder(), |scope| {
        open();
        let shared = scope.share();
        thread::spawn(move || shared.run(|| (close(), close()))).join().unwrap();
    });
    assert_eq!(steps, ["close"]);
}

#[test]
fn a_scope_can_be_shared_with_tasks_even_when_they_are_aborted() {
    #[event(Trace::call)]
    #[event(Trace::cancel, on = cancel)]
    async fn wait(entered: Arc<tokio::sync::Notify>) {
        entered.notify_one();
        std::future::pending().await
    }
    let steps = violations(|| {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap();
        runtime.block_on(async {
            let entered = Arc::new(tokio::sync::Notify::new());
            let task = tokio::spawn(SharedScope::current().unwrap().bind(wait(entered.clone())));
            entered.notified().await;
            task.abort();
            assert!(task.await.unwrap_err().is_cancelled());
        });
    });
    assert_eq!(steps, ["call", "cancel"]);
}
