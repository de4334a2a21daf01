//! Zones: convex sets of clock values, as difference-bound matrices (Dill). Time is whole nanoseconds, so every bound
//! is inclusive and the operations are exact.

use crate::plan::ClockBound;

const UNBOUNDED: i128 = i128::MAX;

/// A non-empty zone in canonical form. Dimension 0 is the constant zero, and its clocks follow in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone {
    /// Its clocks, as bits.
    clocks: u64,
    dimensions: usize,
    /// The bound on `row - column`.
    bounds: Vec<i128>,
}

/// `plus - minus <= at_most`, where a missing clock is zero.
#[derive(Clone, Copy)]
pub struct Constraint {
    pub plus: Option<usize>,
    pub minus: Option<usize>,
    pub at_most: i128,
}

fn add(one: i128, other: i128) -> i128 {
    if one == UNBOUNDED || other == UNBOUNDED { UNBOUNDED } else { one + other }
}

impl Zone {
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

    /// Keeps the values at which `bound` has this truth, and says whether any are left. If not, the zone is spoilt.
    pub fn require(&mut self, bound: &ClockBound, holds: bool) -> bool {
        let (plus, minus) = (self.dimension(bound.clock), bound.minus.map_or(0, |minus| self.dimension(minus)));
        if holds { self.tighten(plus, minus, bound.at_most) } else { self.tighten(minus, plus, -bound.at_most - 1) }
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

    pub fn intersection(mut self, other: &Zone) -> Option<Zone> {
        let dimensions = self.dimensions;
        let mut bounds = other.bounds.iter().enumerate();
        bounds.all(|(place, &bound)| self.tighten(place / dimensions, place % dimensions, bound)).then_some(self)
    }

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

    /// The values from which resetting these clocks leads into the zone.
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

/// The clocks in a set of bits.
pub fn members(clocks: u64) -> impl Iterator<Item = usize> {
    (0..64 - clocks.leading_zeros() as usize).filter(move |clock| clocks >> clock & 1 == 1)
}

/// Adds `zone` to a union unless one member includes it, and says whether it did.
pub fn insert(union: &mut Vec<Zone>, zone: &Zone) -> bool {
    let is_new = !union.iter().any(|member| member.includes(zone));
    if is_new {
        union.retain(|member| !zone.includes(member));
        union.push(zone.clone());
    }
    is_new
}
