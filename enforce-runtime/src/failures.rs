//! Which parts of a property a step failed, and why.

/// Why a violation was reported, or an event refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// The step breaks the requirement.
    Step,
    /// After the step, uncontrollable events could force a violation.
    Risk,
    /// The requirement's arithmetic overflowed.
    Overflow,
    /// The requirement's arithmetic divided by zero.
    DivisionByZero,
    /// The last instant at which the requirement could be met has passed.
    Deadline,
    /// The trace ended while the requirement was pending.
    Unfinished,
    /// `enforce halt` refused an earlier event.
    Halted,
}

/// A set of at most 128 parts of a property, each with one of the causes that a step can have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Failures {
    pub(crate) parts: u128,
    // Two more bits for each part tell the four causes apart.
    arithmetic: u128,
    variant: u128,
}

impl Failures {
    /// No part failed.
    pub const NONE: Failures = Failures::of(0);

    pub(crate) const fn of(parts: u128) -> Failures {
        Failures { parts, arithmetic: 0, variant: 0 }
    }

    /// Records that `part` failed. Causes that no step can have count as [`Cause::Step`].
    #[inline]
    pub const fn add(&mut self, part: usize, cause: Cause) {
        self.parts |= 1 << part;
        self.arithmetic |= (matches!(cause, Cause::Overflow | Cause::DivisionByZero) as u128) << part;
        self.variant |= (matches!(cause, Cause::Risk | Cause::DivisionByZero) as u128) << part;
    }

    /// Whether no part failed.
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.parts == 0
    }

    pub(crate) fn cause(&self, part: usize) -> Cause {
        match (self.arithmetic >> part & 1, self.variant >> part & 1) {
            (0, 0) => Cause::Step,
            (0, _) => Cause::Risk,
            (_, 0) => Cause::Overflow,
            (_, _) => Cause::DivisionByZero,
        }
    }
}

/// The positions of the set bits, lowest first.
pub(crate) fn members(mut set: u128) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
