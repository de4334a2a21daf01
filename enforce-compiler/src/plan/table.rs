//! The whole property as one automaton, for the mechanisms that look ahead.

use super::Term;
use enforce_runtime::correct;
pub use enforce_runtime::correct::{Constraint, Driver, Limit, Move, Rules};

/// What the runtime's [`Rules`] borrow, and the questions that turn a step into answers.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "`Rules` describes the fields that it shares")]
pub struct Table {
    /// Boolean terms over a step's data alone. None can fault.
    pub questions: Vec<Term>,
    /// For each event, the questions to ask, as bits. The other answers are false.
    pub asked: Vec<u64>,
    pub driver: Driver,
    pub keeps_reserve: bool,
    pub clocks: usize,
    pub controllable: Vec<bool>,
    pub accepting: Vec<bool>,
    pub reads_clocks: Vec<bool>,
    pub cells: Vec<u32>,
    pub moves: Vec<Move>,
    pub constraints: Vec<Constraint>,
    pub limits: Vec<Limit>,
    pub listed: Vec<u32>,
    pub capacity: usize,
    pub prediction: Option<Prediction>,
}

/// What the runtime's [`correct::Prediction`] borrows. Its moves test the answers to the questions of its [`Table`].
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the runtime describes the fields")]
pub struct Prediction {
    pub cells: Vec<u32>,
    pub moves: Vec<Move>,
    pub sure: Vec<bool>,
}

impl Table {
    /// What the runtime needs of it.
    pub fn rules(&self) -> Rules<'_> {
        let Table { controllable, accepting, reads_clocks, cells, moves, constraints, limits, listed, .. } = self;
        let &Table { driver, keeps_reserve, clocks, capacity, .. } = self;
        Rules {
            driver,
            keeps_reserve,
            clocks,
            controllable,
            accepting,
            reads_clocks,
            cells,
            moves,
            constraints,
            limits,
            listed,
            capacity,
            prediction: self.prediction.as_ref().map(|Prediction { cells, moves, sure }| correct::Prediction {
                cells,
                moves,
                sure,
            }),
        }
    }

    /// The moves out of `state` on `event`.
    pub fn moves_of(&self, state: usize, event: usize) -> &[Move] {
        let place = state * self.controllable.len() + event;
        &self.moves[self.cells[place] as usize..self.cells[place + 1] as usize]
    }
}
