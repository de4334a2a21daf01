//! The configurations of an automaton in discrete time.
//! A clock stops one past the largest constant it is compared with, where no guard can tell the difference.

use crate::alphabet::{Alphabet, Letter};
use crate::{Action, Automaton, Edge, Formula, Requirement};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Configuration {
    pub state: usize,
    pub clocks: Vec<u64>,
}

impl Configuration {
    /// The first edge that `letter` can take.
    pub fn edge<'a>(&self, automaton: &'a Automaton, alphabet: &Alphabet, letter: Letter) -> Option<&'a Edge> {
        automaton.states[self.state].edges.iter().find(|edge| {
            alphabet.event(letter).is_some_and(|event| edge.events.contains(&event))
                && edge.guard.as_ref().is_none_or(|guard| alphabet.holds(guard, letter, &self.clocks))
        })
    }

    pub fn after(&self, edge: &Edge) -> Self {
        let mut clocks = self.clocks.clone();
        for action in &edge.actions {
            if let Action::Reset(reset) = action {
                reset.iter().for_each(|&clock| clocks[clock] = 0);
            }
        }
        Self { state: edge.target.unwrap_or(self.state), clocks }
    }

    /// One nanosecond later.
    pub fn later(&self, ceilings: &[u64]) -> Self {
        let clocks = self.clocks.iter().zip(ceilings).map(|(value, &ceiling)| (value + 1).min(ceiling));
        Self { state: self.state, clocks: clocks.collect() }
    }
}

/// The largest duration that `requirement` compares `clock` with, if it reads the clock.
pub fn largest_constant(requirement: &Requirement, clock: usize) -> Option<u64> {
    let constant = |formula: &Formula| match *formula {
        Formula::Clock(read, _, limit) if read == clock => Some(limit),
        _ => None,
    };
    requirement.subformulas().into_iter().filter_map(constant).max()
}
