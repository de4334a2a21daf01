//! A clock for microcontrollers.

use super::Clock;
use crate::Time;
use crate::lock::Lock;

/// A hardware counter that counts up and wraps around. It must be read at least once in each period.
pub struct WrappingTicks {
    read: fn() -> u32,
    mask: u32,
    ticks_per_second: u32,
    total: Lock<u64>,
}

impl WrappingTicks {
    /// A clock on a counter of `bits` bits, which `read` reads.
    ///
    /// # Panics
    /// If `bits` is not from 1 to 32, or `ticks_per_second` is 0.
    pub const fn new(read: fn() -> u32, bits: u32, ticks_per_second: u32) -> Self {
        assert!(bits >= 1 && bits <= 32 && ticks_per_second > 0, "a counter has 1 to 32 bits and a rate above 0");
        WrappingTicks { read, mask: u32::MAX >> (32 - bits), ticks_per_second, total: Lock::new(0) }
    }
}

impl Clock for WrappingTicks {
    fn now(&self) -> Time {
        // Reading under the lock keeps readings in order; a stale one would look like a whole period.
        let ticks = self.total.with(|total| {
            *total += u64::from((self.read)().wrapping_sub(*total as u32) & self.mask);
            *total
        });
        let rate = u64::from(self.ticks_per_second);
        Time::from_secs(ticks / rate).after(ticks % rate * 1_000_000_000 / rate)
    }
}
