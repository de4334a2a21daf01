//! The prover for a finite model whose numbers have wide ranges, once it has turned out to have many states.
//!
//! The region engine does not care how wide a range is, so it has a short try at each search. At the first that it
//! leaves undecided, the engines for finite models survey the states. If they see all, they have every later search.

use super::bounded::Bounded;
use super::regions::Regions;
use super::{Found, Prover, Summary};
use crate::engine::{Goal, Stop};
use crate::finite::System;
use crate::model::{Ctl, Fairness};
use crate::observe::Observer;

/// Ranges are wide if those of more than a byte have more bits than this together.
const BITS: u32 = 20;
/// The region engine's work on one search.
pub const WORK: u64 = 1 << 23;

pub struct Wide<'v> {
    /// Its survey was brief, or with `is_whole` as long as the limits allow.
    bounded: Bounded<'v>,
    regions: Regions<'v>,
    is_whole: bool,
    /// The goals that are yet to be asked about, each with what the region engine made of it before the whole survey.
    ahead: Vec<(Goal, Found<'v>)>,
}

pub fn has_wide_ranges(system: &System) -> bool {
    let named = &system.model.variables[..system.named_variables];
    named.iter().map(|one| one.domain.interval().bits()).filter(|&bits| bits > u8::BITS).sum::<u32>() > BITS
}

impl<'v> Wide<'v> {
    pub fn new(bounded: Bounded<'v>, regions: Regions<'v>) -> Self {
        let ahead = bounded.goals.iter().map(|goal| (goal.clone(), Err(Stop::Turn))).collect();
        Wide { bounded, regions, is_whole: false, ahead }
    }

    fn ask(&mut self, mut search: impl FnMut(&mut dyn Prover<'v>) -> Found<'v>) -> Found<'v> {
        if self.bounded.surveyed.is_err()
            && let Ok(answer) = search(&mut self.regions)
        {
            return Ok(answer);
        } else if !self.is_whole {
            // The survey may use up the time.
            self.ahead.iter_mut().for_each(|(goal, answer)| *answer = self.regions.reach(goal));
            self.is_whole = true;
            self.bounded.survey(false);
        }
        search(&mut self.bounded)
    }
}

impl<'v> Prover<'v> for Wide<'v> {
    fn summary(&self) -> Summary {
        if self.is_whole { self.bounded.summary() } else { self.regions.summary() }
    }

    fn fault(&mut self) -> Found<'v> {
        self.ask(|prover| prover.fault())
    }

    fn reach(&mut self, goal: &Goal) -> Found<'v> {
        let place = self.ahead.iter().position(|(own, _)| own == goal);
        let early = place.map_or(Err(Stop::Turn), |place| self.ahead.remove(place).1);
        self.bounded.reach(goal).or(early).or_else(|_| self.ask(|prover| prover.reach(goal)))
    }

    fn branching(&mut self, formula: &Ctl, fairness: &[Fairness]) -> Found<'v> {
        self.ask(|prover| prover.branching(formula, fairness))
    }

    fn violation(&mut self, observer: &mut Observer<'_>) -> Found<'v> {
        match self.ask(|prover| prover.violation(observer)) {
            // A run of the region engine need not be a shortest.
            Ok(Some(run)) if self.bounded.surveyed.is_err() => {
                self.bounded.violation_by(true, observer).or(Ok(Some(run)))
            }
            answer => answer,
        }
    }

    fn lasso(&mut self, observer: &mut Observer<'_>, fairness: &[Fairness]) -> Found<'v> {
        self.ask(|prover| prover.lasso(observer, fairness))
    }

    /// A warning is not worth a walk over all the states.
    fn has_no_fair_run(&mut self, fairness: &[Fairness]) -> bool {
        self.bounded.surveyed.is_ok() && self.bounded.has_no_fair_run(fairness)
    }
}
