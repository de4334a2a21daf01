//! Ways to see which steps woven code takes.

use enforce::{Role, Scope, ScopeBuilder};
use std::future::Future;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

enforce::spec! {
    /// Reports every step but `unused`, so that a handler sees the whole trace.
    property Trace {
        event call, ok, err, done, panic, cancel, unused;
        event number(n: u32), text(s: str);
        require always unused;
    }
}

/// The violations while `work` runs in a scope of its own, each as its event and values: `number n=3`.
pub fn violations(work: impl FnOnce()) -> Vec<String> {
    violations_in(Scope::builder(), |_| work())
}

pub fn violations_in(scope: ScopeBuilder, work: impl FnOnce(&Scope)) -> Vec<String> {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let scope = scope.handler(move |violation| {
        let mut line = violation.event().map_or_else(|| format!("{:?}", violation.cause()), str::to_owned);
        violation.for_each_value(|role, name, value| {
            if role != Role::Memory {
                line += &format!(" {name}={value}");
            }
        });
        log.lock().unwrap().push(line);
    });
    work(&scope.enter());
    Arc::into_inner(seen).expect("the scope has ended").into_inner().unwrap()
}

/// The text that `work` panics with.
pub fn panic_text<R>(work: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(work)).err().expect("it should panic");
    match payload.downcast::<String>() {
        Ok(text) => *text,
        Err(payload) => payload.downcast::<&str>().unwrap().to_string(),
    }
}

pub fn poll_once<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

pub fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = poll_once(future.as_mut()) {
            return output;
        }
    }
}

/// Is pending once.
pub async fn pause() {
    let mut paused = false;
    std::future::poll_fn(|_| if std::mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending }).await;
}

/// A future that has run up to its first pause.
pub fn started<F: Future>(future: F) -> Pin<Box<F>> {
    let mut future = Box::pin(future);
    assert!(poll_once(future.as_mut()).is_pending());
    future
}
