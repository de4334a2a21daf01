//! Drops the instances that can no longer change a report.
//!
//! One goes as soon as a step leaves it like a new one, or its object is ended. Those that time or a dropped `Id` has
//! made useless go when the table has doubled.

use super::{Keyed, by, keys};
use crate::store::keys::{BUSY_NANOS, BUSY_ROOM};
use crate::store::ledger::Ledger;
use crate::store::smallest::sort;
use crate::store::{Findings, KeyedLogic, instance};
use crate::{Datum, Timeline};

pub const LEAST_ROOM: usize = 16;

impl<L: KeyedLogic, const N: usize> Keyed<L, N> {
    /// Whether there is room for one more instance, if need be after a sweep.
    pub(super) fn make_room(&mut self, logic: &L, found: &mut Findings<'_, L>) -> bool {
        let (live, most) = (self.instances.table.len(), logic.slicing().most_instances);
        let is_early = L::Timeline::TIMED && self.ledger.timeline.now().since(self.swept) < BUSY_NANOS;
        let is_stale = L::Timeline::TIMED && !is_early;
        if is_early && (self.room..BUSY_ROOM.min(most)).contains(&live) {
            self.room = most.min(2 * live);
        } else if live >= self.room && (live < most || self.credit >= live / 16 || is_stale && live <= BUSY_ROOM) {
            // A full store is not swept for each binding that it turns away.
            self.sweep(logic, found);
        }
        let has_room = self.instances.table.len() < most;
        self.credit += usize::from(!has_room);
        has_room
    }

    pub(super) fn end_object(&mut self, logic: &L, object: Datum<'_>, found: &mut Findings<'_, L>) {
        let Some(bucket) = self.instances.find(by(logic), |_| object) else { return };
        let (mut binding, mut one) = self.remove(bucket);
        if instance::deadline(logic, &one.state).is_none() {
            return judge_end(logic, &mut self.ledger, &binding, &one.state, found);
        }
        // It stays to report its deadline when that passes, as it would have if its object had lived.
        self.graves += 1;
        logic.bury(&mut binding, keys(logic).trailing_zeros() as usize, self.graves);
        (one.has_ended, self.ledger.collected) = (true, self.ledger.collected - 1);
        self.insert(logic, binding, one);
    }

    #[cold]
    pub(super) fn sweep(&mut self, logic: &L, found: &mut Findings<'_, L>) {
        let (ledger, first) = (&mut self.ledger, found.all.len());
        if L::Timeline::TIMED || logic.slicing().ids != 0 {
            self.instances.retain(by(logic), |(binding, one)| {
                logic.relax(&mut one.state, ledger.timeline.now());
                one.has_ended |= logic.ended(binding) != 0;
                let goes =
                    one.has_ended && one.timer.is_none() || ledger.is_idle(logic, &one.state, ledger.timeline.now());
                if goes {
                    judge_end(logic, ledger, binding, &one.state, found);
                    ledger.forget(one);
                }
                !goes
            });
        }
        self.room = LEAST_ROOM.max(2 * self.instances.table.len()).min(logic.slicing().most_instances);
        self.credit = logic.slicing().most_instances - self.instances.table.len();
        self.swept = self.ledger.timeline.now();
        sort(found, first);
    }
}

pub fn judge_end<L: KeyedLogic, const N: usize>(
    logic: &L,
    ledger: &mut Ledger<L, N>,
    binding: &L::Key,
    state: &L::State,
    found: &mut Findings<'_, L>,
) {
    if let Some(unfinished) = instance::unfinished(logic, state, ledger.timeline.now()) {
        ledger.report(unfinished, (binding.clone(), keys(logic)), found);
    }
}
