//! Where woven monitors get the time.
//!
//! They read the current scope's clock, or else the program's: [`Monotonic`] with `std`, unless [`set_clock`] chose
//! another. Untimed properties read no clock.

use crate::Time;
use crate::lock::{Lock, Setting};
use core::fmt;

/// A source of time. A reading before an earlier one counts as the earlier one.
pub trait Clock: Send + Sync {
    /// The current instant.
    fn now(&self) -> Time;
}

impl<C: Clock + ?Sized> Clock for &C {
    fn now(&self) -> Time {
        (**self).now()
    }
}

static PROGRAM_CLOCK: Setting<&'static dyn Clock> = Setting::new();

/// Chooses the program's clock. Call it before the first timed event: monitors remember instants, so the clock cannot
/// change once it has been set or read.
pub fn set_clock(clock: &'static dyn Clock) -> Result<(), ClockInUse> {
    PROGRAM_CLOCK.set(clock).then_some(()).ok_or(ClockInUse)
}

/// The time that a woven monitor would read here.
#[inline]
pub fn now() -> Time {
    #[cfg(feature = "std")]
    return crate::scope::now().unwrap_or_else(|| PROGRAM_CLOCK.get_or(&Monotonic).now());
    #[cfg(not(feature = "std"))]
    PROGRAM_CLOCK.get_or(&Missing).now()
}

/// The error of [`set_clock`] when the program's clock has already been set or read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockInUse;

impl fmt::Display for ClockInUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the clock has already been set or read")
    }
}

impl core::error::Error for ClockInUse {}

#[cfg(not(feature = "std"))]
struct Missing;

#[cfg(not(feature = "std"))]
impl Clock for Missing {
    fn now(&self) -> Time {
        panic!("a timed property needs a clock: without `std`, call `enforce::clock::set_clock` first")
    }
}

/// The system's monotonic clock, counted from its first reading.
#[cfg(feature = "std")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Monotonic;

#[cfg(feature = "std")]
impl Clock for Monotonic {
    #[inline]
    fn now(&self) -> Time {
        static ZERO: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
        Time::ZERO + ZERO.get_or_init(std::time::Instant::now).elapsed()
    }
}

/// A clock for tests, which starts at zero and moves only when told to. Its clones share one time.
#[cfg(feature = "std")]
#[derive(Clone)]
pub struct Manual(std::sync::Arc<Lock<Time>>);

#[cfg(feature = "std")]
impl Manual {
    /// A clock at zero.
    pub fn new() -> Self {
        Manual(std::sync::Arc::new(Lock::new(Time::ZERO)))
    }

    /// Moves the time on.
    pub fn advance(&self, duration: core::time::Duration) {
        self.0.with(|time| *time = *time + duration);
    }
}

#[cfg(feature = "std")]
impl Default for Manual {
    fn default() -> Self {
        Manual::new()
    }
}

#[cfg(feature = "std")]
impl Clock for Manual {
    fn now(&self) -> Time {
        self.0.with(|time| *time)
    }
}

/// Tokio's clock, counted from its first reading. It follows paused time.
#[cfg(feature = "tokio")]
#[derive(Debug, Default)]
pub struct Tokio(std::sync::OnceLock<tokio::time::Instant>);

#[cfg(feature = "tokio")]
impl Tokio {
    /// A clock that has not been read.
    pub const fn new() -> Self {
        Tokio(std::sync::OnceLock::new())
    }
}

#[cfg(feature = "tokio")]
impl Clock for Tokio {
    fn now(&self) -> Time {
        Time::ZERO + self.0.get_or_init(tokio::time::Instant::now).elapsed()
    }
}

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
