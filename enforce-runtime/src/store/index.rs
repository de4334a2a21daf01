//! What a keyed store knows of its instances without looking at each: their deadlines, and how many are pending.

use super::timers::{Timer, Timers};
use super::{KeyedLogic, instance};
use crate::{Logic, Standing, Time, Timeline, Verdict};

/// The instance of one key.
#[derive(Clone)]
pub struct Instance<L: Logic> {
    pub state: L::State,
    pub timer: Option<Timer>,
    /// Whether it is counted in [`Index::pending`].
    is_counted: bool,
}

#[derive(Clone)]
pub struct Index<L: Logic> {
    pub timers: Timers<L::Key>,
    /// Counted only once someone expects to ask for verdicts often.
    pub pending: Option<usize>,
}

impl<L: Logic> Instance<L> {
    #[inline]
    pub fn new(state: L::State) -> Self {
        Instance { state, timer: None, is_counted: false }
    }
}

impl<L: KeyedLogic> Index<L> {
    pub fn new() -> Self {
        Index { timers: Timers::new(), pending: None }
    }

    /// Catches up with a change to `one`, and says whether it is still needed. It is not if its key would be judged the
    /// same by the empty binding, `base`, whose trace may not have begun.
    #[inline]
    pub fn update(
        &mut self,
        logic: &L,
        one: &mut Instance<L>,
        (base, begun): (&L::State, bool),
        now: Time,
        key: impl FnOnce() -> L::Key,
    ) -> bool {
        if logic.has_deadlines() {
            self.timers.set(&mut one.timer, instance::deadline(logic, &one.state), key);
        }
        let reads_clocks =
            || (0..logic.parts()).any(|part| logic.standing(&one.state, part, now).is(Standing::READS_CLOCKS));
        let is_needed = one.timer.is_some()
            || !logic.alike(&one.state, base, now)
            || !begun && logic.has_creation()
            || L::Timeline::TIMED && reads_clocks();
        if self.pending.is_some() {
            self.count(one, is_needed && instance::verdict(logic, &one.state, now) == Verdict::Pending);
        }
        is_needed
    }

    pub fn forget(&mut self, one: &mut Instance<L>) {
        one.timer.take().map(|timer| self.timers.release(timer));
        self.count(one, false);
    }

    fn count(&mut self, one: &mut Instance<L>, is_pending: bool) {
        let was_counted = core::mem::replace(&mut one.is_counted, is_pending);
        self.pending = self.pending.map(|pending| pending + usize::from(is_pending) - usize::from(was_counted));
    }
}
