//! What happens when a woven monitor finds a violation: a panic, unless a handler was set.

use crate::Violation;
use crate::lock::Lock;
use core::fmt;

#[cfg(feature = "std")]
pub(crate) type Handler = std::sync::Arc<dyn Fn(&Violation<'_>) + Send + Sync>;
#[cfg(not(feature = "std"))]
type Handler = fn(&Violation<'_>);

static PROGRAM_HANDLER: Lock<Option<Handler>> = Lock::new(None);

/// Sends the program's violations to `handler`. When it returns, the call that caused the violation goes on.
///
/// No lock is held while it runs, so it may call woven functions.
#[cfg(feature = "std")]
pub fn set_handler(handler: impl Fn(&Violation<'_>) + Send + Sync + 'static) {
    replace(Some(std::sync::Arc::new(handler)));
}

/// Sends the program's violations to `handler`. When it returns, the call that caused the violation goes on.
#[cfg(not(feature = "std"))]
pub fn set_handler(handler: fn(&Violation<'_>)) {
    replace(Some(handler));
}

/// Makes violations panic again.
pub fn reset_handler() {
    replace(None);
}

fn replace(handler: Option<Handler>) {
    // Dropping the old handler runs the user's code, so it waits until the lock is released.
    let _old = PROGRAM_HANDLER.with(|slot| core::mem::replace(slot, handler));
}

/// A handler that logs the violation: as a `tracing` error with that feature, otherwise to standard error.
#[cfg(feature = "std")]
pub fn log(violation: &Violation<'_>) {
    #[cfg(feature = "tracing")]
    tracing::error!(
        target: "enforce",
        property = violation.property(),
        requirement = violation.requirement().text,
        event = violation.event(),
        "{violation}"
    );
    #[cfg(not(feature = "tracing"))]
    std::eprintln!("{violation}");
}

fn current() -> Option<Handler> {
    #[cfg(feature = "std")]
    return crate::scope::handler().or_else(|| PROGRAM_HANDLER.with(|slot| slot.clone()));
    #[cfg(not(feature = "std"))]
    PROGRAM_HANDLER.with(|slot| *slot)
}

/// Reports violations where nothing may panic. Says whether a handler took them all and returned.
#[cfg(feature = "std")]
pub(crate) fn announce<'a>(violations: impl Iterator<Item = Violation<'a>>) -> bool {
    let handler = current();
    violations.fold(true, |handled, violation| {
        let report = || handler.as_ref().map_or_else(|| log(&violation), |handler| handler(&violation));
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(report)).is_ok() && handler.is_some() && handled
    })
}

/// Hands each violation to the current handler, or panics once with all of them.
#[track_caller]
pub(crate) fn raise<'a, I: Iterator<Item = Violation<'a>>>(violations: impl Fn() -> I) {
    if violations().next().is_none() {
        return;
    }

    // A second panic would abort the program.
    #[cfg(feature = "std")]
    if std::thread::panicking() {
        announce(violations());
        return;
    }
    match current() {
        Some(handler) => violations().for_each(|violation| handler(&violation)),
        None => panic!("{}", All(violations)),
    }
}

struct All<F>(F);

impl<'a, I: Iterator<Item = Violation<'a>>, F: Fn() -> I> fmt::Display for All<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::violation::write_all(self.0(), f)
    }
}
