//! The default clock.

use super::Clock;
use crate::Time;
use std::sync::OnceLock;
use std::time::Instant;

/// The system's monotonic clock, counted from its first reading.
#[derive(Clone, Copy, Debug, Default)]
pub struct Monotonic;

impl Clock for Monotonic {
    #[inline]
    fn now(&self) -> Time {
        static ZERO: OnceLock<Instant> = OnceLock::new();
        Time::ZERO + ZERO.get_or_init(Instant::now).elapsed()
    }
}
