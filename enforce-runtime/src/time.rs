//! Instants as whole nanoseconds, and what a driver remembers of them.

use core::fmt;
use core::ops::Add;
use core::time::Duration;

const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// An instant, in nanoseconds since a clock's zero. It prints as exact decimal seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(u64);

impl Time {
    /// The clock's zero.
    pub const ZERO: Time = Time(0);
    /// The last instant, after about 584 years. Arithmetic on instants saturates here.
    pub const MAX: Time = Time(u64::MAX);

    /// The instant `nanos` nanoseconds after zero.
    pub const fn from_nanos(nanos: u64) -> Time {
        Time(nanos)
    }

    /// The instant `millis` milliseconds after zero.
    pub const fn from_millis(millis: u64) -> Time {
        Time(millis.saturating_mul(1_000_000))
    }

    /// The instant `secs` seconds after zero.
    pub const fn from_secs(secs: u64) -> Time {
        Time(secs.saturating_mul(NANOS_PER_SECOND))
    }

    /// Nanoseconds since zero.
    pub const fn as_nanos(self) -> u64 {
        self.0
    }

    /// Nanoseconds since `earlier`, or 0 if that is later.
    #[inline]
    pub const fn since(self, earlier: Time) -> u64 {
        self.0.saturating_sub(earlier.0)
    }

    /// The instant `nanos` nanoseconds later.
    #[inline]
    pub const fn after(self, nanos: u64) -> Time {
        Time(self.0.saturating_add(nanos))
    }

    /// This instant if it is after `now`, and otherwise [`Time::MAX`].
    #[doc(hidden)]
    #[inline]
    pub const fn if_after(self, now: Time) -> Time {
        if self.0 > now.0 { self } else { Time::MAX }
    }
}

impl Add<Duration> for Time {
    type Output = Time;

    #[inline]
    fn add(self, duration: Duration) -> Time {
        self.after(u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seconds, mut fraction, mut digits) = (self.0 / NANOS_PER_SECOND, self.0 % NANOS_PER_SECOND, 9);
        if fraction == 0 {
            return write!(f, "{seconds}");
        }
        while fraction % 10 == 0 {
            fraction /= 10;
            digits -= 1;
        }
        write!(f, "{seconds}.{fraction:0digits$}")
    }
}

/// What a driver remembers of time: [`Timed`], or nothing for an [`Untimed`] property.
pub trait Timeline: Copy + Default + Send {
    /// Whether the property reads time at all.
    const TIMED: bool;

    /// Moves to `now` and returns it, or returns the latest time seen if that is later: time never goes back.
    fn advance(&mut self, now: Time) -> Time;

    /// The latest time seen.
    fn now(&self) -> Time;

    /// Whether the property's clocks have yet to start. They have after this call.
    fn begin(&mut self) -> bool;
}

/// The [`Timeline`] of a property that reads no time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Untimed;

impl Timeline for Untimed {
    const TIMED: bool = false;

    #[inline]
    fn advance(&mut self, now: Time) -> Time {
        now
    }

    #[inline]
    fn now(&self) -> Time {
        Time::ZERO
    }

    #[inline]
    fn begin(&mut self) -> bool {
        false
    }
}

/// The [`Timeline`] of a property that reads time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timed {
    latest: Time,
    started: bool,
}

impl Timeline for Timed {
    const TIMED: bool = true;

    #[inline]
    fn advance(&mut self, now: Time) -> Time {
        self.latest = self.latest.max(now);
        self.latest
    }

    #[inline]
    fn now(&self) -> Time {
        self.latest
    }

    #[inline]
    fn begin(&mut self) -> bool {
        !core::mem::replace(&mut self.started, true)
    }
}

#[cfg(test)]
mod tests {
    extern crate std;
    use super::*;
    use std::string::ToString;

    #[test]
    fn times_print_as_exact_seconds() {
        let printed = [0, 1, 1_500_000_000, 6_000_000_001, u64::MAX].map(|n| Time::from_nanos(n).to_string());
        assert_eq!(printed, ["0", "0.000000001", "1.5", "6.000000001", "18446744073.709551615"]);
    }
}
