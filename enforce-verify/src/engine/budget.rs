//! The limits on a search, and why one stops without an answer.

use std::fmt;
use std::time::Instant;

/// A way to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// State by state.
    Explicit,
    /// On sets of states, as binary decision diagrams.
    Symbolic,
    /// On regions of counters, clocks and lossy channels, which can be infinite.
    Regions,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The engine that runs it.
    pub engine: Engine,
    /// The states that it has stored, or the nodes of its diagrams.
    pub size: usize,
    /// Its memory.
    pub bytes: usize,
}

/// How to search, and when to give up.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The only engine to use. With none, the model decides.
    pub engine: Option<Engine>,
    /// The most states in one search.
    pub states: Option<u64>,
    /// The most memory in one search.
    pub bytes: usize,
    /// When to stop.
    pub deadline: Option<Instant>,
    /// Called often while a search runs.
    pub progress: &'a dyn Fn(Progress),
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options { engine: None, states: None, bytes: crate::limits::MEMORY, deadline: None, progress: &|_| {} }
    }
}

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The limit on states.
    States,
    /// The limit on memory.
    Memory,
    /// The limit on time.
    Time,
    /// The engine's turn is over.
    Turn,
    /// A run ends in a fault, so the model does not say what comes after.
    Fault,
    /// This engine cannot take the question, though the other may.
    Unsuited(String),
    /// A limit that no option moves.
    Beyond(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Stop::States => "the search reached its limit on states",
            Stop::Memory | Stop::Turn => "the search reached its limit on memory",
            Stop::Time => "the search reached its limit on time",
            Stop::Fault => "a run of the model ends in a fault",
            Stop::Unsuited(reason) | Stop::Beyond(reason) => reason,
        })
    }
}

impl From<oxidd::util::OutOfMemory> for Stop {
    fn from(_: oxidd::util::OutOfMemory) -> Stop {
        Stop::Memory
    }
}

/// What a step of a counterexample costs until it is printed, and what each variable adds to that.
const STEP_BYTES: usize = 1024;
const VALUE_BYTES: usize = 256;

impl Options<'_> {
    /// Whether a search may go on that has come this far.
    pub(crate) fn check(&self, progress: Progress) -> Result<(), Stop> {
        (self.progress)(progress);
        if progress.engine != Engine::Symbolic {
            self.check_states(progress.size as f64)?;
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Stop::Time)
        } else if progress.bytes > self.bytes {
            Err(Stop::Memory)
        } else {
            Ok(())
        }
    }

    pub(crate) fn check_states(&self, states: f64) -> Result<(), Stop> {
        if self.states.is_some_and(|most| states > most as f64) { Err(Stop::States) } else { Ok(()) }
    }

    /// Whether there is room to replay and show a run.
    pub(crate) fn check_run(&self, steps: usize, variables: usize) -> Result<(), Stop> {
        let reason =
            || format!("a run of {steps} steps fails it, but is too long to replay within the limit on memory");
        let bytes = steps.saturating_mul(STEP_BYTES + variables * VALUE_BYTES);
        if bytes <= self.bytes { Ok(()) } else { Err(Stop::Beyond(reason())) }
    }
}
