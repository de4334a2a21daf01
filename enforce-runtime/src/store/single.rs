//! The one instance of a property without keys.

use super::{Call, Findings, Store, instance};
use crate::report::Finding;
use crate::{Flag, Logic, Time, Timeline, Verdict};

/// The store of a property without keys. It is as large as the state, plus the time if the property reads it.
#[derive(Clone)]
pub struct Single<L: Logic> {
    pub(crate) state: L::State,
    pub(crate) timeline: L::Timeline,
}

impl<L: Logic> Single<L> {
    #[inline(always)]
    fn is_overdue(&self, logic: &L, now: Time) -> bool {
        instance::deadline(logic, &self.state).is_some_and(|last| last < now)
    }

    fn record<'e>(&mut self, logic: &L, violation: Option<Finding<'e, L>>, found: &mut Findings<'e, L>) {
        if let Some(violation) = violation {
            logic.raise_flag(&mut self.state, Flag::Violated);
            found.push(violation);
        }
    }
}

impl<L: Logic> Store<L> for Single<L> {
    #[inline]
    fn new(logic: &L) -> Self {
        Single { state: logic.initial(Time::ZERO), timeline: L::Timeline::default() }
    }

    #[inline(always)]
    fn start(&mut self, logic: &L, now: Time) {
        let now = self.timeline.advance(now);
        if self.timeline.begin() {
            self.state = logic.initial(now);
        }
    }

    #[inline(always)]
    fn quick(&mut self, logic: &L, call: Call<'_, '_, L>, now: Time) -> bool {
        let now = self.timeline.advance(now);
        self.start(logic, now);
        if self.is_overdue(logic, now) {
            return false;
        }
        let take_call = |state: &mut L::State| call.event.is_none_or(|event| logic.quick_step(state, event, now));
        if call.outcomes.is_empty() {
            return take_call(&mut self.state);
        }
        let mut called = self.state.clone();
        let fine = take_call(&mut called)
            && call.outcomes.iter().all(|&outcome| logic.quick_step(&mut called.clone(), outcome, now));
        if fine {
            self.state = called;
        }
        fine
    }

    #[inline]
    fn advance<'e>(&mut self, logic: &L, now: Time, found: &mut Findings<'e, L>) {
        let now = self.timeline.advance(now);
        if self.deadline(logic).is_some_and(|last| last < now) {
            let missed = instance::expire(logic, &mut self.state, now);
            self.record(logic, missed, found);
        }
    }

    fn observe<'e>(&mut self, logic: &L, event: L::Event<'e>, now: Time, found: &mut Findings<'e, L>) {
        self.start(logic, now);
        self.advance(logic, now, found);
        let violation = instance::observe(logic, &mut self.state, event, self.timeline.advance(now));
        self.record(logic, violation, found);
    }

    fn admits<'e>(&mut self, logic: &L, call: Call<'_, 'e, L>, now: Time, found: &mut Findings<'e, L>) -> bool {
        self.start(logic, now);
        self.advance(logic, now, found);
        let (outcomes, now) = (call.outcomes.iter().copied(), self.timeline.advance(now));
        instance::refusal(logic, &mut self.state, call.event, outcomes, now).map(|why| found.push(why)).is_none()
    }

    #[inline]
    fn deadline(&self, logic: &L) -> Option<Time> {
        let waiting_to_start = { self.timeline }.begin();
        instance::deadline(logic, &self.state).filter(|_| !waiting_to_start)
    }

    fn verdict(&self, logic: &L) -> Verdict {
        let waiting_to_start = { self.timeline }.begin();
        match logic.has_flag(&self.state, Flag::Violated) {
            true => Verdict::Violated,
            false if waiting_to_start => instance::verdict(logic, &self.state, Time::ZERO),
            false => instance::verdict(logic, &self.state, self.timeline.now()),
        }
    }

    #[inline]
    fn finish(&self, logic: &L, found: &mut Findings<'_, L>) {
        if let Some(unfinished) = instance::unfinished(logic, &self.state, self.timeline.now()) {
            found.push(unfinished);
        }
    }
}
