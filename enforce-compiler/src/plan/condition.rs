//! The yes-or-no questions that machines ask of a step.

use super::Term;
use enforce_runtime::Time;
use enforce_runtime::zone::Constraint;

/// The units of a duration, with their nanoseconds, from the largest.
pub const UNITS: [(&str, u64); 6] = [
    ("h", 3_600_000_000_000),
    ("min", 60_000_000_000),
    ("s", 1_000_000_000),
    ("ms", 1_000_000),
    ("us", 1000),
    ("ns", 1),
];

/// A question, with words for both answers. It is asked only of events that carry what it reads.
#[derive(Clone, Debug)]
pub struct Condition {
    /// The question.
    pub test: Test,
    /// How "no" and "yes" read: `cents > 100` and `cents <= 100`.
    pub texts: [String; 2],
}

/// What a [`Condition`] asks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// A boolean term.
    Data(Term),
    /// A bound on clocks.
    Clock(ClockBound),
}

/// `clock - minus <= at_most`, in nanoseconds. Time is discrete, so no bound is strict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClockBound {
    /// The clock.
    pub clock: usize,
    /// The clock subtracted from it, if any.
    pub minus: Option<usize>,
    /// The bound. Without `minus` it is not negative.
    pub at_most: i128,
}

impl ClockBound {
    /// Whether the bound holds at `now` of clocks that were last reset at these instants.
    #[inline]
    pub fn holds(&self, resets: &[Time], now: Time) -> bool {
        self.constraint(true).holds(resets, now)
    }

    /// That the bound has this truth.
    #[inline]
    pub(crate) fn constraint(&self, holds: bool) -> Constraint {
        let constraint = Constraint { plus: Some(self.clock), minus: self.minus, at_most: self.at_most };
        if holds { constraint } else { constraint.negated() }
    }

    /// The clocks that it reads, as bits.
    pub(crate) fn clocks(&self) -> u64 {
        1 << self.clock | self.minus.map_or(0, |minus| 1 << minus)
    }

    pub(crate) fn texts(&self, names: &[String]) -> [String; 2] {
        let subject = match self.minus {
            Some(minus) => format!("{} - {}", names[self.clock], names[minus]),
            None => names[self.clock].clone(),
        };
        let (inclusive, exclusive) = (duration_text(self.at_most), duration_text(self.at_most + 1));
        match exclusive.len() < inclusive.len() {
            true => [format!("{subject} >= {exclusive}"), format!("{subject} < {exclusive}")],
            false => [format!("{subject} > {inclusive}"), format!("{subject} <= {inclusive}")],
        }
    }
}

/// A duration as a property would write it, in the largest unit that keeps it whole.
pub fn duration_text(nanos: i128) -> String {
    let whole = |&&(_, unit): &&(&str, u64)| nanos != 0 && nanos % i128::from(unit) == 0;
    let (name, unit) = UNITS.iter().find(whole).unwrap_or(&UNITS[2]);
    format!("{}{name}", nanos / i128::from(*unit))
}
