//! The four questions that an engine answers, and the runs that it answers with.
//!
//! A state with no step *stutters*: it repeats for ever. So every run is infinite. `graph` and `cycles` search any graph that
//! is built node by node.

mod budget;
mod choice;
pub mod ctl;
pub mod cycles;
pub mod graph;

pub use budget::{Engine, Options, Progress, Stop};
pub use choice::{Engines, Pause};

use crate::model::{Ctl, Expr, Fairness};
use crate::observe::Observer;
use std::cell::RefCell;

pub type Decided<T> = Result<T, Stop>;

/// A set of the conditions that a cycle must meet, as bits.
pub type Marks = u64;

/// Which way a search goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From states to those that they lead to.
    Forward,
    /// From states to those that lead to them.
    Backward,
}

/// How a run comes to a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    Start,
    Stutter,
    Transition(usize),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub via: Via,
    /// The value of each variable after it.
    pub state: Vec<i64>,
    /// The state of the observer, if there is one.
    pub observer: u32,
}

/// A path, or a lasso.
#[derive(Clone, Debug)]
pub struct Run {
    pub steps: Vec<Step>,
    /// The earlier step whose state the last one has. The steps after it repeat for ever.
    pub returns_to: Option<usize>,
}

/// A kind of state to look for.
#[derive(Clone, PartialEq)]
pub struct Goal {
    pub condition: Expr,
    /// Whether the state must also have no step.
    pub is_stuck: bool,
}

/// What a walk over all reachable states found. It keeps what was found before a [`Stop`].
#[derive(Default)]
pub struct Survey {
    /// For each goal, a shortest run to it, or why there is one that cannot be shown.
    pub found: Vec<Option<Decided<Run>>>,
    /// A shortest run to a state that has a fault. It ends the survey.
    pub fault: Option<Run>,
    /// The number of reachable states, unless the survey ended early.
    pub states: Option<f64>,
}

/// Past this many states, a survey that has nothing left to find does not go on just to count them.
pub const COUNTED_STATES: usize = 100_000;

pub trait Search {
    /// Looks for each of `goals` that `survey` has not yet found. Another engine may add to it during a pause.
    fn survey(&mut self, goals: &[Goal], survey: &RefCell<Survey>) -> Decided<()>;

    /// A shortest run on which the observer sees a violation.
    fn violation(&mut self, observer: &mut Observer<'_>) -> Decided<Option<Run>>;

    /// A fair lasso that the observer accepts.
    fn lasso(&mut self, observer: &mut Observer<'_>, fairness: &[Fairness]) -> Decided<Option<Run>>;

    /// A run that shows why a first state does not satisfy `formula`.
    fn branching(&mut self, formula: &Ctl, fairness: &[Fairness]) -> Decided<Option<Run>>;
}

impl Direction {
    pub(crate) fn reversed(self) -> Direction {
        if self == Direction::Forward { Direction::Backward } else { Direction::Forward }
    }
}

impl Via {
    /// Its position in tables that have a row for each.
    #[inline(always)]
    pub fn number(self) -> u32 {
        match self {
            Via::Start => 0,
            Via::Stutter => 1,
            Via::Transition(transition) => transition as u32 + 2,
        }
    }

    pub fn numbered(number: u32) -> Via {
        match number {
            0 => Via::Start,
            1 => Via::Stutter,
            _ => Via::Transition(number as usize - 2),
        }
    }

    /// Whether it is one of these transitions, which are in increasing order.
    pub fn is_among(self, transitions: &[usize]) -> bool {
        matches!(self, Via::Transition(transition) if transitions.binary_search(&transition).is_ok())
    }
}

impl Run {
    pub fn last(&self) -> &[i64] {
        &self.steps[self.steps.len() - 1].state
    }

    /// Goes on with a run that starts where this one ends.
    pub fn append(&mut self, rest: Run) {
        self.returns_to = rest.returns_to.map(|at| at + self.steps.len() - 1);
        self.steps.extend(rest.steps.into_iter().skip(1));
    }
}

impl Survey {
    /// Whether walking further can only count states.
    pub fn is_answered(&self, model: &crate::model::Model) -> bool {
        model.faults.is_empty() && self.found.iter().all(Option::is_some)
    }
}

/// The first `count` marks.
pub fn first_marks(count: usize) -> Marks {
    Marks::MAX.checked_shr(Marks::BITS - count as u32).unwrap_or(0)
}
