//! The calls that the weaver puts at a function's entry and exits.
//!
//! Each tries the quick step inline, and leaves all else to a function out of line. Check and step are one update of
//! the cell, and the handler runs after it, with no lock held.

use super::{Property, Refusal, Tag};
use crate::store::{Call, Findings, Store};
use crate::{Report, Time, Timeline, clock, handler};
use core::panic::Location;

type Place = &'static Location<'static>;

/// A way to reach the store of `P`: a field borrowed in either way, a shared handle or a static.
pub trait Target<P: Property> {
    /// Changes the store in one atomic action; see [`Cell::update`](super::Cell::update).
    fn update<R>(&mut self, change: impl FnMut(&mut P::Store) -> R) -> R;
}

/// The time, read only if `P` needs it.
#[inline(always)]
pub(crate) fn now<P: Property>() -> Time {
    if P::Timeline::TIMED { clock::now() } else { Time::ZERO }
}

/// Takes a step that cannot be refused.
#[inline(always)]
#[track_caller]
pub fn observe<P: Property>(mut target: impl Target<P>, event: P::Event<'_>, place: Place) {
    let now = now::<P>();
    if !target.update(|store| store.quick(&P::LOGIC, Call::event(event), now)) {
        observe_slowly(target, event, now, place);
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn observe_slowly<P: Property>(target: impl Target<P>, event: P::Event<'_>, now: Time, place: Place) {
    run(target, place, |store, found| store.observe(&P::LOGIC, event, now, found));
}

/// Takes a call's step, unless an enforcer refuses it or one of its outcomes.
#[inline(always)]
#[track_caller]
pub fn enter<'e, P: Property, const REFUSABLE: bool, const N: usize>(
    mut target: impl Target<P>,
    _: Tag<P, REFUSABLE>,
    event: Option<P::Event<'e>>,
    outcomes: [P::Event<'e>; N],
    place: Place,
) -> Result<(), Refusal<REFUSABLE>> {
    if !REFUSABLE {
        if let Some(event) = event {
            observe(target, event, place);
        }
        return Ok(());
    }
    let now = now::<P>();
    let admitted = target.update(|store| store.quick(&P::LOGIC, Call { event, outcomes: &outcomes }, now))
        || enter_slowly(target, event, outcomes, now, place);
    if admitted { Ok(()) } else { Err(Refusal(())) }
}

#[cold]
#[inline(never)]
#[track_caller]
fn enter_slowly<'e, P: Property, const N: usize>(
    target: impl Target<P>,
    event: Option<P::Event<'e>>,
    outcomes: [P::Event<'e>; N],
    now: Time,
    place: Place,
) -> bool {
    run(target, place, |store, found| store.offer(&P::LOGIC, Call { event, outcomes: &outcomes }, now, found))
}

/// Asks whether [`enter`] would refuse, so that no other property takes the step of a call that never runs.
#[inline]
#[track_caller]
pub fn probe<'e, P: Property, const REFUSABLE: bool, const N: usize>(
    target: impl Target<P>,
    _: Tag<P, REFUSABLE>,
    event: Option<P::Event<'e>>,
    outcomes: [P::Event<'e>; N],
    place: Place,
) -> Result<(), Refusal<REFUSABLE>> {
    if !REFUSABLE {
        return Ok(());
    }
    let (call, now) = (Call { event, outcomes: &outcomes }, now::<P>());
    if run(target, place, |store, found| store.admits(&P::LOGIC, call, now, found)) { Ok(()) } else { Err(Refusal(())) }
}

/// Lets time pass.
#[track_caller]
pub(crate) fn poll<P: Property>(target: impl Target<P>) {
    let now = now::<P>();
    run(target, Location::caller(), |store, found| store.advance(&P::LOGIC, now, found));
}

/// Ends the trace in `cell`.
#[cfg(feature = "std")]
pub(crate) fn end<P: Property>(cell: &P::Cell) {
    let now = now::<P>();
    if let Err(report) = super::Cell::update(cell, |store| ending::<P>(store, now)) {
        raise(&report, P::location());
    }
}

#[inline]
pub(crate) fn ending<'e, P: Property>(store: &mut P::Store, now: Time) -> Result<(), Report<'e, P>> {
    let ((), result) = Findings::gather(|found| {
        store.advance(&P::LOGIC, now, found);
        store.finish(&P::LOGIC, found);
    });
    result
}

#[track_caller]
fn run<'e, P: Property, R>(
    mut target: impl Target<P>,
    place: Place,
    mut search: impl FnMut(&mut P::Store, &mut Findings<'e, P>) -> R,
) -> R {
    let (answer, result) = target.update(|store| Findings::gather(|found| search(store, found)));
    if let Err(report) = result {
        raise(&report, place);
    }
    answer
}

#[cold]
#[track_caller]
pub(crate) fn raise<P: Property>(report: &Report<'_, P>, place: Place) {
    handler::raise(|| report.iter().filter(|one| !one.was_refused()).map(|one| one.at(place)));
}
