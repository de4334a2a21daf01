//! Monitors and enforcers as plain values: no static, no lock, no clock and no handler.

use crate::report::Findings;
use crate::store::{Call, KeyedLogic, Keys, Stats, Store};
use crate::{Datum, Id, Logic, Moment, Report, Time, Untimed, Verdict};
use core::fmt;

/// A monitor as a plain value. It reports violations to its caller, and ignores the property's `enforce` line.
///
/// Time never goes back: a `now` before the latest one counts as the latest.
#[derive(Clone)]
pub struct Checker<L: Logic> {
    logic: L,
    store: L::Store,
}

impl<L: Logic> Checker<L> {
    /// A monitor that has seen no event.
    #[inline]
    pub fn new(logic: L) -> Self {
        Checker { logic, store: L::Store::new(&logic) }
    }

    /// Starts the clocks of a property without keys. Otherwise they start at the first event.
    pub fn start(&mut self, now: Time) {
        self.store.start(&self.logic, now);
    }

    /// Takes a step. The report also holds any deadline that passed before `now`.
    #[inline(always)]
    #[track_caller]
    pub fn push<'e>(&mut self, event: L::Event<'e>, now: Time) -> Result<(), Report<'e, L>> {
        self.push_at(event, Moment::here(now))
    }

    /// Like [`push`](Self::push), for a step whose place in reports is not the caller's.
    #[inline(always)]
    pub fn push_at<'e>(&mut self, event: L::Event<'e>, moment: Moment) -> Result<(), Report<'e, L>> {
        match self.store.quick(&self.logic, Call::event(event), moment) {
            true => Ok(()),
            false => self.out_of_line(|checker| checker.push_slowly(event, moment)),
        }
    }

    /// Runs a slow path. A small state goes there as a copy, so that a loop can keep the original in a register.
    #[inline(always)]
    fn out_of_line<R>(&mut self, slow_path: impl FnOnce(&mut Self) -> R) -> R {
        if size_of::<Self>() > 64 || core::mem::needs_drop::<Self>() {
            return slow_path(self);
        }
        if self.logic.is_reversible() {
            unlikely();
        }
        let mut copy = self.clone();
        let result = slow_path(&mut copy);
        *self = copy;
        result
    }

    #[inline(never)]
    fn push_slowly<'e>(&mut self, event: L::Event<'e>, moment: Moment) -> Result<(), Report<'e, L>> {
        Findings::gather(|found| self.store.observe(&self.logic, event, moment, found)).1
    }

    /// Lets time pass with no event, and reports the deadlines before `now`.
    #[inline]
    pub fn poll<'e>(&mut self, now: Time) -> Result<(), Report<'e, L>> {
        Findings::gather(|found| self.store.advance(&self.logic, now, found)).1
    }

    /// When the monitor next needs to run: the last instant of its earliest deadline. Poll at any later time.
    pub fn deadline(&self) -> Option<Time> {
        self.store.deadline(&self.logic)
    }

    /// The worst verdict over all requirements and bindings, at the latest time seen.
    pub fn verdict(&self) -> Verdict {
        self.store.verdict(&self.logic)
    }

    /// Ends the trace at the latest time seen, and reports what is still pending.
    pub fn finish<'e>(self) -> Result<(), Report<'e, L>> {
        Findings::gather(|found| self.store.finish(&self.logic, found)).1
    }

    /// The instance of a started property without keys, so that the interpreter can take many fine steps at once.
    #[doc(hidden)]
    pub fn sole_instance(&mut self) -> Option<&mut L::State> {
        self.store.sole_instance(&self.logic)
    }

    /// How many monitors it has made, has now, and has collected.
    pub fn stats(&self) -> Stats {
        self.store.stats()
    }
}

#[cold]
#[inline(always)]
fn unlikely() {}

impl<L: Logic<Timeline = Untimed>> Checker<L> {
    /// Takes a step of a property that reads no time.
    #[inline(always)]
    pub fn step<'e>(&mut self, event: L::Event<'e>) -> Result<(), Report<'e, L>> {
        self.push(event, Time::ZERO)
    }
}

impl<L: KeyedLogic> Checker<L> {
    /// Makes [`verdict`](Self::verdict) O(1) instead of a look at every instance, at a small cost to each step.
    pub fn expect_verdicts(&mut self) {
        self.store.expect_verdicts(&self.logic);
    }

    /// Ends an object now, and reports the bindings that this leaves pending. No later event may bind it.
    ///
    /// With `std` it is enough to drop the `Id`: a later call then notices, at the latest when the instances have doubled.
    #[inline]
    pub fn retire<'e>(&mut self, id: &Id, now: Time) -> Result<(), Report<'e, L>> {
        self.end([(self.logic.slicing().ids, id.key())], now)
    }

    /// Ends each object, as a value of the keys that come with it.
    #[doc(hidden)]
    #[inline]
    pub fn end<'a, 'e>(
        &mut self,
        objects: impl IntoIterator<Item = (Keys, Datum<'a>)>,
        now: Time,
    ) -> Result<(), Report<'e, L>> {
        let ((), result) = Findings::gather(|found| {
            self.store.advance(&self.logic, now, found);
            objects.into_iter().for_each(|(keys, object)| self.store.end(&self.logic, keys, object, found));
            L::Store::sort(found);
        });
        result
    }

    /// Like [`finish`](Self::finish) for monitors with different bindings of one property, a binding at a time.
    #[cfg(feature = "alloc")]
    #[doc(hidden)]
    pub fn finish_together<'e, E>(
        all: &[Self],
        rank: impl Fn(&L::Key) -> u128,
        report: impl FnMut(Report<'e, L>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(Checker { logic, .. }) = all.first() else { return Ok(()) };
        crate::store::finish_in_pieces(logic, all.iter().map(|one| &one.store), rank, report)
    }

    /// Drops every instance that is no longer needed, and reports those that ended while pending. Steps do this too,
    /// from time to time.
    pub fn collect<'e>(&mut self) -> Result<(), Report<'e, L>> {
        Findings::gather(|found| self.store.collect(&self.logic, found)).1
    }
}

impl<L: Logic> fmt::Debug for Checker<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.logic.name(), self.verdict())
    }
}

/// An enforcer as a plain value. It decides on each event by the property's `enforce` line.
///
/// It dereferences to the [`Checker`] of its output, for `start`, `poll`, `deadline` and `verdict`.
#[derive(Clone, Debug)]
pub struct Enforcer<L: Logic> {
    output: Checker<L>,
}

/// What an [`Enforcer`] did with an event. Each case hands the payload back.
#[derive(Debug)]
#[must_use]
pub enum Decision<'e, L: Logic, T> {
    /// The event goes out.
    Passed(T),
    /// The event does not go out, for the reasons in the report.
    Refused(T, Report<'e, L>),
    /// The event goes out and violates the property, because it could not be refused; or it breaks an assumption.
    Violated(T, Report<'e, L>),
}

impl<L: Logic, T> Decision<'_, L, T> {
    /// The payload, if its event goes out.
    pub fn output(self) -> Option<T> {
        match self {
            Decision::Passed(payload) | Decision::Violated(payload, _) => Some(payload),
            Decision::Refused(..) => None,
        }
    }
}

impl<L: Logic> Enforcer<L> {
    /// An enforcer that has seen no event. For a property with no `enforce` line it refuses nothing.
    #[inline]
    pub fn new(logic: L) -> Self {
        Enforcer { output: Checker::new(logic) }
    }

    /// Decides on an event.
    #[inline(always)]
    #[track_caller]
    pub fn push<'e, T>(&mut self, event: L::Event<'e>, payload: T, now: Time) -> Decision<'e, L, T> {
        self.push_at(event, payload, Moment::here(now))
    }

    /// Like [`push`](Self::push), for a step whose place in reports is not the caller's.
    #[inline(always)]
    pub fn push_at<'e, T>(&mut self, event: L::Event<'e>, payload: T, moment: Moment) -> Decision<'e, L, T> {
        match self.output.store.quick(&self.output.logic, Call::event(event), moment) {
            true => Decision::Passed(payload),
            false => self.output.out_of_line(|output| Self::push_slowly(output, event, payload, moment)),
        }
    }

    #[inline(never)]
    fn push_slowly<'e, T>(
        output: &mut Checker<L>,
        event: L::Event<'e>,
        payload: T,
        moment: Moment,
    ) -> Decision<'e, L, T> {
        let Checker { logic, store } = output;
        match Findings::gather(|found| store.offer(logic, Call::event(event), moment, found)) {
            (_, Ok(())) => Decision::Passed(payload),
            (true, Err(report)) => Decision::Violated(payload, report),
            (false, Err(report)) => Decision::Refused(payload, report),
        }
    }

    /// Ends the trace, and reports what the output leaves pending.
    pub fn finish<'e>(self) -> Result<(), Report<'e, L>> {
        self.output.finish()
    }
}

impl<L: Logic> core::ops::Deref for Enforcer<L> {
    type Target = Checker<L>;

    fn deref(&self) -> &Checker<L> {
        &self.output
    }
}

impl<L: Logic> core::ops::DerefMut for Enforcer<L> {
    fn deref_mut(&mut self) -> &mut Checker<L> {
        &mut self.output
    }
}
