//! Clocks: the runtime's zones as pieces, and what steps and waiting do to them.

use super::region::{Accelerate, Effect, Join, Piece, Widen};
use super::work::Work;
use crate::engine::{Decided, Direction};
use enforce_runtime::zone::{Constraint, Zone};

/// A zone over the first clocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clocks {
    pub count: usize,
    pub zone: Zone,
}

/// A step that resets clocks, or a wait throughout which the guard holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    pub guard: Vec<Constraint>,
    pub resets: u64,
    pub waits: bool,
}

impl Clocks {
    pub fn all(count: usize) -> Clocks {
        Clocks { count, zone: Zone::everything(crate::engine::first_marks(count)) }
    }

    fn with(&self, zone: Zone) -> Clocks {
        Clocks { count: self.count, zone }
    }

    pub fn and(mut self, constraints: impl IntoIterator<Item = Constraint>) -> Option<Clocks> {
        constraints.into_iter().all(|constraint| self.zone.require(constraint)).then_some(self)
    }
}

impl Piece for Clocks {
    fn everything(&self) -> Clocks {
        Clocks::all(self.count)
    }

    fn meet(&self, other: &Clocks, work: &Work) -> Decided<Vec<Clocks>> {
        work.spend(self.zone.size())?;
        Ok(Vec::from_iter(self.zone.clone().intersection(&other.zone).map(|zone| self.with(zone))))
    }

    fn minus(&self, other: &Clocks, work: &Work) -> Decided<Vec<Clocks>> {
        work.spend(self.zone.size())?;
        Ok(self.zone.without(&other.zone).into_iter().map(|zone| self.with(zone)).collect())
    }

    fn includes(&self, other: &Clocks, _: &Work) -> Decided<bool> {
        Ok(self.zone.includes(&other.zone))
    }

    fn may_cover(&self, other: &Clocks) -> bool {
        // The least values of a zone's clocks are one of its points.
        let value = |clock: Option<usize>| clock.map_or(0, |clock| other.zone.least(clock));
        self.count == 0 || self.zone.constraints().all(|one| value(one.plus) - value(one.minus) <= one.at_most)
    }

    fn point(&self) -> Clocks {
        let pin = |clock| Constraint { plus: Some(clock), minus: None, at_most: self.zone.least(clock) };
        self.clone().and((0..self.count).map(pin)).expect("the least values are a point")
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.zone.size() * size_of::<i128>()
    }
}

/// Capped zones need no widening, so only equal ones are joined.
impl Widen for Clocks {
    fn is_akin(&self, other: &Clocks) -> bool {
        self == other
    }

    fn join(&self, newer: &Clocks, _: Join, _: &Work) -> Decided<Clocks> {
        Ok(self.with(self.zone.hull(&newer.zone)))
    }
}

impl Effect for Timing {
    type Piece = Clocks;

    fn guard(&self, clocks: &Clocks, work: &Work) -> Decided<Vec<Clocks>> {
        work.spend(clocks.zone.size())?;
        Ok(Vec::from_iter(clocks.clone().and(self.guard.iter().copied())))
    }

    fn assign(&self, clocks: &Clocks, work: &Work) -> Decided<Vec<Clocks>> {
        match self.waits {
            true => self.guard(&clocks.with(clocks.zone.clone().future()), work),
            false => Ok(vec![clocks.with(clocks.zone.clone().after_reset(self.resets))]),
        }
    }

    fn pre(&self, clocks: &Clocks, work: &Work) -> Decided<Vec<Clocks>> {
        let before = match self.waits {
            true => self.guard(clocks, work)?.pop().map(|end| end.zone.past()),
            false => clocks.zone.clone().before_reset(self.resets),
        };
        before.map_or(Ok(Vec::new()), |zone| self.guard(&clocks.with(zone), work))
    }
}

/// Waiting is already a closure.
impl Accelerate for Timing {
    fn accelerate(_: &[&Timing], _: &Clocks, _: Direction, _: &Work) -> Decided<Vec<Clocks>> {
        Ok(Vec::new())
    }
}
