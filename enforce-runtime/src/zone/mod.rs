//! Zones: convex sets of clock values, as difference-bound matrices (Dill). Time is whole nanoseconds, so every bound
//! is inclusive and the operations are exact.

pub mod union;

pub use crate::constraint::Constraint;
pub use crate::failures::members;

use crate::Time;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

const UNBOUNDED: i128 = i128::MAX;

/// A non-empty zone in canonical form. Dimension 0 is the constant zero, and its clocks follow in order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Zone {
    /// Its clocks, as bits.
    clocks: u64,
    dimensions: usize,
    /// The bound on `row - column`.
    bounds: Vec<i128>,
}

fn add(one: i128, other: i128) -> i128 {
    if one == UNBOUNDED || other == UNBOUNDED { UNBOUNDED } else { one + other }
}

impl Zone {
    /// All values of these clocks, given as bits.
    #[cfg_attr(debug_assertions, inline)]
    pub fn everything(clocks: u64) -> Zone {
        let dimensions = clocks.count_ones() as usize + 1;
        let bound =
            |place: usize| if place < dimensions || place / dimensions == place % dimensions { 0 } else { UNBOUNDED };
        Zone { clocks, dimensions, bounds: (0..dimensions * dimensions).map(bound).collect() }
    }

    /// The cost of an operation, for budgets.
    pub fn size(&self) -> usize {
        self.bounds.len()
    }

    fn dimension(&self, clock: usize) -> usize {
        (self.clocks & !(u64::MAX << clock)).count_ones() as usize + 1
    }

    fn get(&self, row: usize, column: usize) -> i128 {
        self.bounds[row * self.dimensions + column]
    }

    fn set(&mut self, row: usize, column: usize, bound: i128) {
        self.bounds[row * self.dimensions + column] = bound;
    }

    /// Keeps the values that meet a constraint, and says whether any are left. If not, the zone is spoilt.
    #[cfg_attr(debug_assertions, inline)]
    pub fn require(&mut self, Constraint { plus, minus, at_most }: Constraint) -> bool {
        let [plus, minus] = [plus, minus].map(|clock| clock.map_or(0, |clock| self.dimension(clock)));
        self.tighten(plus, minus, at_most)
    }

    fn tighten(&mut self, plus: usize, minus: usize, at_most: i128) -> bool {
        if add(at_most, self.get(minus, plus)) < 0 {
            return false;
        } else if at_most >= self.get(plus, minus) {
            return true;
        }
        for row in 0..self.dimensions {
            for column in 0..self.dimensions {
                let through = add(add(self.get(row, plus), at_most), self.get(minus, column));
                self.set(row, column, through.min(self.get(row, column)));
            }
        }
        true
    }

    /// The values in both, if there are any.
    #[cfg_attr(debug_assertions, inline)]
    pub fn intersection(mut self, other: &Zone) -> Option<Zone> {
        let dimensions = self.dimensions;
        let mut bounds = other.bounds.iter().enumerate();
        bounds.all(|(place, &bound)| self.tighten(place / dimensions, place % dimensions, bound)).then_some(self)
    }

    /// Whether it has every value of `other`.
    #[cfg_attr(debug_assertions, inline)]
    pub fn includes(&self, other: &Zone) -> bool {
        self.bounds.iter().zip(&other.bounds).all(|(own, other)| own >= other)
    }

    /// The values from which waiting leads into the zone.
    pub fn past(mut self) -> Zone {
        for column in 1..self.dimensions {
            let least = (1..self.dimensions).map(|row| self.get(row, column)).fold(0, i128::min);
            self.set(0, column, least);
        }
        self
    }

    /// The values to which waiting leads from the zone.
    pub fn future(mut self) -> Zone {
        (1..self.dimensions).for_each(|row| self.set(row, 0, UNBOUNDED));
        self
    }

    /// The values `nanos` later, if there are any.
    pub fn shifted(mut self, nanos: i128) -> Option<Zone> {
        for clock in 1..self.dimensions {
            self.set(clock, 0, add(self.get(clock, 0), nanos));
            self.set(0, clock, self.get(0, clock) - nanos);
        }
        (1..self.dimensions).all(|clock| self.tighten(0, clock, 0)).then_some(self)
    }

    /// The smallest zone that includes both.
    #[cfg_attr(debug_assertions, inline)]
    pub fn hull(&self, other: &Zone) -> Zone {
        Zone { bounds: self.bounds.iter().zip(&other.bounds).map(|(&own, &other)| own.max(other)).collect(), ..*self }
    }

    /// Its values outside `removed`, as disjoint zones.
    #[cfg_attr(debug_assertions, inline)]
    pub fn without(&self, removed: &Zone) -> Vec<Zone> {
        let (mut inside, mut pieces) = (self.clone(), Vec::new());
        for (place, &bound) in removed.bounds.iter().enumerate() {
            let (row, column) = (place / self.dimensions, place % self.dimensions);
            if bound < inside.get(row, column) {
                let mut outside = inside.clone();
                if !inside.tighten(row, column, bound) {
                    return alloc::vec![self.clone()];
                }
                pieces.extend(outside.tighten(column, row, -bound - 1).then_some(outside));
            }
        }
        pieces
    }

    /// When each dimension read zero. A clock past the end of `resets` has run since time 0.
    #[inline]
    fn origins(clocks: u64, resets: &[Time], now: Time) -> impl Iterator<Item = i128> {
        let of_clocks = members(clocks).map(|clock| resets.get(clock).copied().unwrap_or(Time::ZERO));
        [now].into_iter().chain(of_clocks).map(|instant| instant.as_nanos().into())
    }

    /// The one value that these clocks have at `now`.
    #[cfg_attr(debug_assertions, inline)]
    pub fn point(clocks: u64, resets: &[Time], now: Time) -> Zone {
        let origins = || Zone::origins(clocks, resets, now);
        let mut bounds = Vec::new();
        for row in origins() {
            for column in origins() {
                bounds.push(column - row);
            }
        }
        Zone { clocks, dimensions: clocks.count_ones() as usize + 1, bounds }
    }

    /// The instants from `now` on at which clocks with these resets are in the zone, if there are any.
    #[inline]
    pub fn instants(&self, resets: &[Time], now: Time) -> Option<RangeInclusive<Time>> {
        if self.clocks == 0 {
            return Some(now..=Time::MAX);
        }
        let origins = || Zone::origins(self.clocks, resets, now).enumerate().skip(1);
        let (mut first, mut last) = (i128::from(now.as_nanos()), i128::from(u64::MAX));
        for (row, reset) in origins() {
            (first, last) = (first.max(reset - self.get(0, row)), last.min(add(reset, self.get(row, 0))));
            if origins().any(|(column, other)| other - reset > self.get(row, column)) {
                return None;
            }
        }
        (first <= last).then(|| Time::from_nanos(first as u64)..=Time::from_nanos(last as u64))
    }

    /// The least value of a clock.
    pub fn least(&self, clock: usize) -> i128 {
        -self.get(0, self.dimension(clock))
    }

    /// The greatest value of a clock, if it has one.
    pub fn greatest(&self, clock: usize) -> Option<i128> {
        Some(self.get(self.dimension(clock), 0)).filter(|&bound| bound != UNBOUNDED)
    }

    /// The values after these clocks are reset.
    #[cfg_attr(debug_assertions, inline)]
    pub fn after_reset(mut self, clocks: u64) -> Zone {
        for clock in members(clocks & self.clocks) {
            let dimension = self.dimension(clock);
            for other in (0..self.dimensions).filter(|&other| other != dimension) {
                self.set(dimension, other, self.get(0, other));
                self.set(other, dimension, self.get(other, 0));
            }
        }
        self
    }

    /// The values from which resetting these clocks leads into the zone.
    #[cfg_attr(debug_assertions, inline)]
    pub fn before_reset(mut self, clocks: u64) -> Option<Zone> {
        for clock in members(clocks & self.clocks) {
            let dimension = self.dimension(clock);
            self.tighten(dimension, 0, 0).then_some(())?;
            for other in (0..self.dimensions).filter(|&other| other != dimension) {
                self.set(dimension, other, UNBOUNDED);
                self.set(other, dimension, self.get(other, 0));
            }
        }
        Some(self)
    }

    /// Constraints that define the zone, without the differences that bounds on single clocks imply.
    pub fn constraints(&self) -> impl Iterator<Item = Constraint> {
        let clock = |dimension: usize| members(self.clocks).nth(dimension.checked_sub(1)?);
        (0..self.bounds.len()).filter_map(move |place| {
            let (row, column, at_most) = (place / self.dimensions, place % self.dimensions, self.bounds[place]);
            let implied = match (row, column) {
                (0, _) => 0,
                (_, 0) => UNBOUNDED,
                _ => add(self.get(row, 0), self.get(0, column)),
            };
            let (plus, minus) = (clock(row), clock(column));
            (row != column && at_most < implied).then_some(Constraint { plus, minus, at_most })
        })
    }
}
