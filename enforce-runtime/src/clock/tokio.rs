//! Tokio's clock and timers.

use super::{Alarm, Clock};
use crate::Time;
use core::time::Duration;
use std::sync::OnceLock;
use tokio::time::Instant;

/// Tokio's clock, counted from its first reading. It follows paused time, and deadlines fire as tasks of the runtime.
#[derive(Debug, Default)]
pub struct Tokio(OnceLock<Instant>);

impl Tokio {
    /// A clock that has not been read.
    pub const fn new() -> Self {
        Tokio(OnceLock::new())
    }

    fn zero(&self) -> Instant {
        *self.0.get_or_init(Instant::now)
    }
}

impl Clock for Tokio {
    fn now(&self) -> Time {
        Time::ZERO + self.zero().elapsed()
    }

    fn set_alarm(&self, alarm: Alarm) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else {
            return super::alarm::ring_from_thread(self.now(), alarm);
        };
        let due = self.zero() + Duration::from_nanos(alarm.time().as_nanos());
        runtime.spawn(async move {
            tokio::time::sleep_until(due).await;
            alarm.ring();
        });
    }
}
