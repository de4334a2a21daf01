//! The static instance of a property: the program's, or the current test scope's.

use super::{Cell, Property, Target, hook};
use crate::Verdict;
use crate::store::Store;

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

    /// The verdict now. A deadline that has passed is reported first.
    #[track_caller]
    fn verdict() -> Verdict {
        let instance = Static::<Self>::current();
        hook::poll(&instance);
        instance.cell().update(|store| store.verdict(&Self::LOGIC))
    }

    /// Ends the trace, reports what it leaves pending, and starts afresh. A static is never dropped, so a program that
    /// wants that judgement calls this before it exits.
    #[track_caller]
    fn finish() {
        let now = hook::now::<Self>();
        let take = |store: &mut Self::Store| core::mem::replace(store, Store::new(&Self::LOGIC));
        if let Err(report) = hook::ending::<Self>(&mut Static::<Self>::current().cell().update(take), now) {
            hook::raise(&report, core::panic::Location::caller());
        }
    }
}

/// The instance that a call uses from its entry to its exit.
pub struct Static<P: StaticProperty> {
    #[cfg(feature = "std")]
    scoped: Option<std::sync::Arc<crate::scope::ScopedMonitor<P>>>,
    property: core::marker::PhantomData<P>,
}

impl<P: StaticProperty> Static<P> {
    /// The current scope's instance, or else the program's.
    #[inline(always)]
    pub fn current() -> Self {
        Static {
            #[cfg(feature = "std")]
            scoped: if crate::scope::possible() { crate::scope::monitor() } else { None },
            property: core::marker::PhantomData,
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
}
