//! The whole property as one automaton, for the mechanisms that look ahead.

use super::Term;
use enforce_runtime::correct;
pub use enforce_runtime::correct::solver::Solved;
pub use enforce_runtime::correct::{Advice, Chance, Constraint, Driver, Kind, Lapse, Limit, Move, Rules, Solution};

/// What the runtime's [`Rules`] borrow, and the questions that turn a step into answers.
///
/// If it is solved and its driver is `Earliest`, the driver below runs it with look-ups, tests of constraints and a
/// maximum of timestamps. `enforce_runtime::correct::driver` is its Rust.
///
/// # Steps
///
/// A *letter* is an event with its answers. A *position* is a state, the instant at which each clock was last reset,
/// and for each limit the dates of the last `most + 1` steps that it counted. Each key has a position and a queue. A
/// new key copies the position of the empty binding, which sees only the events that bind no key; those reach every key.
///
/// - A [`Move`] of the cell `state * events + event` *suits* a letter that has all its `yes` bits and no `no` bit.
/// - It *opens* at the maximum of `now`, of `reset[minus] - at_most` over its guard, and of the instant at which each of
///   its limits has room: `age + 1` after the `most`-th latest date, or after the one before if the letter is not counted.
/// - To *step*, take a move with a target that suits, whose guard holds and whose limits have room. Reset its clocks,
///   and add the date to each limit that counts the letter, unless `awaits_creation` and the target is 0. With no such
///   move, nothing changes.
/// - An uncontrollable event goes out and steps at once. What is due at or before an input's time goes before it.
///
/// # `delay` and `transaction`
///
/// Guards are lower bounds only, and each set of the [`Solution`] is `NOTHING` or `EVERYTHING`. Each held event has the
/// hope and the chance of the queue from it on: `longer_hopes[next * columns + column]`, where `next` is the hope of
/// the event behind it or else 0, and likewise for chances. The column comes from the event's [`Kind`] that suits.
///
/// 1. *Admit* a controllable event: work those numbers out from the back, until both stay as they were. If the first
///    open event's `hopes[hope]` then has nothing for the state, the new event is hopeless and nothing changes.
///    `delay` drops it. `transaction` drops the open events that time alone would not release, and tries once more.
///    At `capacity` it is handed back, unless that makes the head go out now.
/// 2. After an uncontrollable step, look at the first event's hope in the same way. If it has nothing, `transaction`
///    drops the whole queue, and `delay` takes all events out and admits each again.
/// 3. *Date* the first open event if its chance's `release` has something for the state: the date is the earliest at
///    which a suitable move with a target opens, and not before the previous date.
///
/// If `dates_are_final`, step the position at once and go on to the next event; a dated event is no longer *open*.
/// Otherwise all events are open: date only the head, again after each input, and step when it goes out.
///
/// With a [`Prediction`], step its automaton on every input. When `sure` holds of its state and of the state that the
/// queue would lead to, the whole queue goes out. A driver that ignores this is later, and still sound.
///
/// [`Driver::Bounds`] needs no zone either, and can be added to this. Its sets are tested by their bounds. In place of
/// step 3, if the clocks can come to the first open event's `release`: take the longest front for which they can come
/// to that of the chances worked out from [`Solution::END`], and date each event by its first instant in its own.
///
/// # `insert`
///
/// To *meet a goal*, find the first [`Advice`] of the cell `goal * states + state` whose set contains the clocks. With
/// none, the goal fails. If it names an event, emit that, step with no answers, and look again. Before a controllable
/// event meet `LEGAL + column`, or drop the event. A position's deadline is the last instant at which it is in
/// `hopes[0]`; once time is past that, meet `OUTLIVE` at it. At the end, meet the deadlines if that leads to
/// acceptance, and otherwise `ACCEPT` at the first instant at which some advice for it applies.
///
/// # `shield`
///
/// Of the moves whose guards hold, take the one that needs the fewest of the `listed` answers negated and no other,
/// the earliest listed first.
///
/// # Forgetting a key
///
/// Follow the [`Lapse`]s whose clocks are all past their `horizons`, for the key and for the empty binding. A key that
/// holds and owes nothing may go if they come to one state, each clock that this `reads` is equal or has lapsed in
/// both, and their limits have the same dates within `age`.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "`Rules` describes the fields that it shares")]
pub struct Table {
    /// Boolean terms over a step's data alone. One that faults is false.
    pub questions: Vec<Term>,
    /// For each event, the questions to ask, as bits. The other answers are false.
    pub asked: Vec<u64>,
    pub driver: Driver,
    pub keeps_reserve: bool,
    pub awaits_creation: bool,
    pub clocks: usize,
    pub controllable: Vec<bool>,
    pub accepting: Vec<bool>,
    pub reads: Vec<u64>,
    pub urgent: Vec<u64>,
    pub horizons: Vec<u64>,
    pub lapses: Vec<Lapse>,
    pub cells: Vec<u32>,
    pub moves: Vec<Move>,
    pub constraints: Vec<Constraint>,
    pub limits: Vec<Limit>,
    pub listed: Vec<u32>,
    pub capacity: usize,
    pub prediction: Option<Prediction>,
    pub solution: Option<Solved>,
    /// Whether only this table foresees uncontrollable events, so that the machines alone could let a risk through.
    pub rules_out_gates: bool,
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
        Rules {
            driver: self.driver,
            keeps_reserve: self.keeps_reserve,
            dates_are_final: !self.controllable.contains(&false),
            awaits_creation: self.awaits_creation,
            clocks: self.clocks,
            controllable: &self.controllable,
            accepting: &self.accepting,
            reads: &self.reads,
            urgent: &self.urgent,
            horizons: &self.horizons,
            lapses: &self.lapses,
            cells: &self.cells,
            moves: &self.moves,
            constraints: &self.constraints,
            limits: &self.limits,
            listed: &self.listed,
            capacity: self.capacity,
            prediction: self.prediction.as_ref().map(|Prediction { cells, moves, sure }| correct::Prediction {
                cells,
                moves,
                sure,
            }),
            solution: self.solution.as_ref().map(Solved::solution),
        }
    }

    /// The moves out of `state` on `event`.
    pub fn moves_of(&self, state: usize, event: usize) -> &[Move] {
        let place = state * self.controllable.len() + event;
        &self.moves[self.cells[place] as usize..self.cells[place + 1] as usize]
    }

    /// The constraints of a move.
    pub fn guard(&self, step: &Move) -> &[Constraint] {
        &self.constraints[step.guard.start as usize..step.guard.end as usize]
    }
}
