//! The static instance of a property: the program's, or the current test scope's.

use super::{Cell, Property, Target, hook};
use crate::store::Store;
use crate::{Time, Verdict};
use core::marker::PhantomData;

/// A property with a static instance: a named one, or one on a function or a module.
///
/// Each function here acts on the current test scope's instance if there is a scope, and otherwise on the program's.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no static instance",
    note = "`#[event]` feeds the properties of `spec!` and `include_spec!`; one on an impl block lives in each value"
)]
pub trait StaticProperty: Property {
    #[doc(hidden)]
    fn program_cell() -> &'static Self::Cell;

    /// Starts the clocks now, instead of at the first event.
    fn start() {
        let now = hook::now::<Self>();
        Static::<Self>::current().cell().update(|store| store.start(&Self::LOGIC, now));
    }

    /// The verdict now.
    fn verdict() -> Verdict {
        hook::verdict::<Self>(Static::<Self>::current().cell())
    }

    /// The last instant of the earliest deadline. Without `std` there is no timer: [`poll`](Self::poll) after it.
    fn deadline() -> Option<Time> {
        Static::<Self>::current().cell().update(|store| store.deadline(&Self::LOGIC))
    }

    /// Lets time pass with no event, and raises the deadlines that were missed.
    #[track_caller]
    fn poll() {
        hook::poll(&Static::<Self>::current());
    }

    /// Ends the trace, reports what it leaves pending, and starts afresh. A static is never dropped, so a program that
    /// wants that judgement calls this before it exits.
    #[track_caller]
    fn finish() {
        hook::end::<Self>(Static::<Self>::current().cell(), core::panic::Location::caller());
    }
}

/// The instance that a call uses from its entry to its exit.
pub struct Static<P: StaticProperty> {
    #[cfg(feature = "std")]
    scoped: Option<std::sync::Arc<crate::scope::ScopedMonitor<P>>>,
    property: PhantomData<P>,
}

impl<P: StaticProperty> Static<P> {
    /// The current scope's instance, or else the program's.
    #[inline(always)]
    pub fn current() -> Self {
        Static {
            #[cfg(feature = "std")]
            scoped: if crate::scope::possible() { crate::scope::monitor() } else { None },
            property: PhantomData,
        }
    }

    #[inline(always)]
    fn cell(&self) -> &P::Cell {
        #[cfg(feature = "std")]
        if let Some(scoped) = &self.scoped {
            return &scoped.0;
        }
        P::program_cell()
    }
}

impl<P: StaticProperty> Target<P> for &Static<P> {
    #[inline(always)]
    fn update<R>(&mut self, change: impl FnMut(&mut P::Store) -> R) -> R {
        self.cell().update(change)
    }

    #[inline(always)]
    fn with_cell<R>(&self, work: impl FnOnce(&P::Cell) -> R) -> R {
        work(self.cell())
    }
}

/// Whichever instance is current, for a call that has no exit to watch. The quick path only ever sees the program's.
pub struct Current<P>(pub PhantomData<P>);

impl<P: StaticProperty> Target<P> for Current<P> {
    fn update<R>(&mut self, change: impl FnMut(&mut P::Store) -> R) -> R {
        Static::<P>::current().cell().update(change)
    }

    #[inline]
    fn with_cell<R>(&self, work: impl FnOnce(&P::Cell) -> R) -> R {
        work(Static::<P>::current().cell())
    }

    #[inline(always)]
    fn try_update(&mut self, step: impl FnMut(&mut P::Store) -> bool) -> bool {
        #[cfg(feature = "std")]
        if crate::scope::possible() {
            return false;
        }
        P::program_cell().update(step)
    }
}
