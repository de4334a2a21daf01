//! How much of each clock's value still matters at each location. Forgetting the rest leaves finitely many zones, and
//! adds only states that a reached one can mimic (Behrmann, Bouyer, Larsen and Pelánek).

use super::clocks::Clocks;
use super::graph::{Graph, Region};
use super::region::Piece;
use super::space::{Rule, State};
use super::work::Work;
use crate::engine::{Decided, Direction};
use enforce_runtime::zone::Constraint;

/// The greatest constants that a clock must be at least, and at most, before it is next reset. With none, -1.
type Ceiling = [i128; 2];

pub struct Ceilings {
    /// For each location, one for each clock.
    all: Vec<Vec<Ceiling>>,
    /// The clocks that are compared with another, as bits. Such a clock has one constant, everywhere.
    paired: u64,
}

impl Ceilings {
    pub fn new(graph: &Graph<Rule>, clocks: usize, target: &Region<State>, work: &Work) -> Decided<Ceilings> {
        let locations = if clocks == 0 { 0 } else { graph.is_head.len() };
        let (mut all, mut greatest, mut paired) = (vec![vec![[-1; 2]; clocks]; locations], vec![0; clocks], 0);
        let guards = graph.edges.iter().flat_map(|edge| edge.effect.1.0.guard.iter().map(|&one| (edge.from, one)));
        let sought = target.pieces().flat_map(|(at, piece)| piece.1.0.zone.constraints().map(move |one| (at, one)));
        for (location, Constraint { plus, minus, at_most }) in guards.chain(sought) {
            for (side, clock) in [minus, plus].into_iter().enumerate().filter_map(|(side, one)| Some((side, one?))) {
                all[location][clock][side] = all[location][clock][side].max(at_most.abs());
                greatest[clock] = at_most.abs().max(greatest[clock]);
                paired |= u64::from(plus.and(minus).is_some()) << clock;
            }
        }
        for clock in (0..clocks).filter(|clock| paired >> clock & 1 == 1) {
            all.iter_mut().for_each(|here| here[clock] = [greatest[clock]; 2]);
        }
        let mut changed = Vec::from_iter(0..locations);
        while let Some(location) = changed.pop() {
            for edge in graph.leaving(location, Direction::Backward).iter().map(|&edge| &graph.edges[edge]) {
                work.spend(1)?;
                let mut has_grown = false;
                for clock in (0..clocks).filter(|clock| edge.effect.1.0.resets >> clock & 1 == 0) {
                    let (later, own) = (all[location][clock], &mut all[edge.from][clock]);
                    let both = [0, 1].map(|side| later[side].max(own[side]));
                    has_grown |= std::mem::replace(own, both) != both;
                }
                changed.extend(has_grown.then_some(edge.from));
            }
        }
        Ok(Ceilings { all, paired })
    }

    pub fn coarsened(&self, location: usize, clocks: Clocks) -> Clocks {
        let Some(here) = self.all.get(location) else { return clocks };
        let ceiling = |clock: Option<usize>, side: usize| clock.map_or(0, |clock| here[clock][side]);
        let is_past = |clock: Option<usize>, side: usize| {
            clock.is_some_and(|one| self.paired >> one & 1 == 0 && clocks.zone.least(one) > here[one][side])
        };
        let matters = |one: &Constraint| {
            one.plus.is_none() || one.at_most <= ceiling(one.plus, 0) && !is_past(one.plus, 0) && !is_past(one.minus, 1)
        };
        let loosened = |one: Constraint| Constraint { at_most: one.at_most.max(-ceiling(one.minus, 1) - 1), ..one };
        clocks.everything().and(clocks.zone.constraints().filter(matters).map(loosened)).expect("it has only grown")
    }
}
