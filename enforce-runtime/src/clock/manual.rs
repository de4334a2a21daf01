//! A clock for tests.

use super::{Alarm, Clock};
use crate::Time;
use crate::lock::Lock;
use core::time::Duration;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::vec::Vec;

/// A clock that starts at zero and moves only when told to. Its clones share one time.
#[derive(Clone)]
pub struct Manual(Arc<Lock<Hands>>);

#[derive(Default)]
struct Hands {
    now: Time,
    alarms: BTreeMap<Time, Vec<Alarm>>,
}

impl Manual {
    /// A clock at zero.
    #[cfg_attr(debug_assertions, inline)]
    pub fn new() -> Self {
        Manual(Arc::new(Lock::new(Hands::default())))
    }

    /// Moves the time on. The deadlines that it passes are reported, in order, before it returns.
    #[cfg_attr(debug_assertions, inline)]
    pub fn advance(&self, duration: Duration) {
        let end = self.now() + duration;
        let next_due = |hands: &mut Hands| {
            let due = hands.alarms.first_entry().filter(|first| *first.key() <= end).map(|first| first.remove_entry());
            hands.now = hands.now.max(due.as_ref().map_or(end, |(time, _)| *time));
            due
        };
        while let Some((_, alarms)) = self.0.with(next_due) {
            alarms.into_iter().for_each(Alarm::ring);
        }
    }
}

impl Default for Manual {
    #[cfg_attr(debug_assertions, inline)]
    fn default() -> Self {
        Manual::new()
    }
}

impl Clock for Manual {
    #[cfg_attr(debug_assertions, inline)]
    fn now(&self) -> Time {
        self.0.with(|hands| hands.now)
    }

    #[cfg_attr(debug_assertions, inline)]
    fn set_alarm(&self, alarm: Alarm) {
        self.0.with(|hands| hands.alarms.entry(alarm.time()).or_default().push(alarm));
    }
}
