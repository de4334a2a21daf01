//! What an enforcer asks of the store about a call that has not been made.

use super::{Keyed, by, keys};
use crate::store::keys::{agree, of_event};
use crate::store::outlook::Subject;
use crate::store::{Call, Findings, KeyedLogic, instance};
use crate::{Flag, Moment, Time, Timeline};

impl<L: KeyedLogic, const N: usize> Keyed<L, N> {
    /// Shows `visit` the instance that `step`, one of the call's, would be taken by, and which steps are its own.
    pub(super) fn with_subject<'e, R>(
        &self,
        logic: &L,
        (call, step): (Call<'_, 'e, L>, L::Event<'e>),
        now: Time,
        visit: impl FnOnce(Subject<'_, L>, &dyn Fn(&L::Event<'e>) -> bool) -> R,
    ) -> Option<R> {
        let is_own = |other: &L::Event<'e>| agree(logic, keys(logic), of_event(logic, other), of_event(logic, &step));
        match self.existing(logic, &step) {
            Some(state) => Some(visit(Subject { state, has_begun: true }, &is_own)),
            None if logic.event(step).creates => {
                let belong = |other: &_| is_own(other) && call.has_begun_by(logic, other);
                Some(visit(Subject { state: &logic.initial(now), has_begun: false }, &belong))
            }
            None => None,
        }
    }

    /// Whether a first step needs an instance that cannot be made.
    pub(super) fn is_crowded_out(
        &mut self,
        logic: &L,
        event: L::Event<'_>,
        moment: Moment,
        found: &mut Findings<'_, L>,
    ) -> bool {
        // The binding that was lost may be any that has no instance.
        self.ledger.has_lost
            || logic.event(event).creates && !self.make_room(logic, found) && {
                let mut state = logic.initial(moment.now);
                instance::observe(logic, &mut state, event, moment);
                !self.ledger.is_idle(logic, &state, moment.now)
            }
    }

    pub(super) fn halt(&mut self, logic: &L, event: L::Event<'_>, found: &mut Findings<'_, L>) {
        if let Some(bucket) = self.instances.find(by(logic), of_event(logic, &event)) {
            logic.raise_flag(self.state_mut(bucket), Flag::Halted);
        } else if self.make_room(logic, found) {
            let mut state = logic.initial(self.ledger.timeline.now());
            logic.raise_flag(&mut state, Flag::Halted);
            self.add(logic, event, state);
        } else {
            self.ledger.has_lost = true;
        }
    }
}
