//! Properties as automata beside a model.
//!
//! The `alphabet` makes a row of a trace out of each step. A `subject` runs one property's plan on rows, in the
//! compiler's interpreter. A `party` is an automaton for one way in which a subject can hold or fail, and a `watch` runs
//! parties together and numbers their states. A `filter` puts a corrector before them.

mod alphabet;
mod filter;
mod party;
pub mod regions;
mod subject;
mod watch;

pub use alphabet::{Alphabet, Row};
pub use filter::Filter;
pub use party::{Aim, Party};
pub use subject::{Binding, Slice, Subject, product, text};
pub use watch::{Move, State, Watch};

use crate::engine::Decided;
use crate::replay::Replayed;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A watch on a model's steps. It remembers each answer, so the interpreter runs once for each state and letter.
pub struct Observer<'p> {
    pub alphabet: &'p Alphabet,
    pub watch: Watch<'p>,
    /// By a state, a kind of step and its values, the place of the answer in `moves`.
    answers: FxHashMap<Box<[i64]>, Range<u32>>,
    /// The same for the letters that have numbers, directly: a row for each state.
    table: Vec<Range<u32>>,
    moves: Vec<Move>,
    key: Vec<i64>,
}

/// An answer that is not yet known.
const UNKNOWN: Range<u32> = u32::MAX..u32::MAX;
/// The most entries of the direct table.
const TABLE_CELLS: usize = 1 << 20;

impl<'p> Observer<'p> {
    pub fn new(alphabet: &'p Alphabet, watch: Watch<'p>) -> Self {
        Observer {
            alphabet,
            watch,
            answers: FxHashMap::default(),
            table: Vec::new(),
            moves: Vec::new(),
            key: Vec::new(),
        }
    }

    /// Where a step of one `kind` leads from `state`, given the values of the kind's probes. State 0 is before any step.
    #[inline]
    pub fn step(&mut self, state: u32, kind: u32, values: &[i64]) -> Decided<&[Move]> {
        let place = self.alphabet.letter(kind, values).map(|letter| state as usize * self.alphabet.letters + letter);
        let answer = match place.and_then(|place| self.table.get(place)) {
            Some(known) if *known != UNKNOWN => known.clone(),
            _ => self.look_up((state, kind, values), place.filter(|&place| place < TABLE_CELLS))?,
        };
        Ok(&self.moves[answer.start as usize..answer.end as usize])
    }

    fn look_up(&mut self, (state, kind, values): (u32, u32, &[i64]), place: Option<usize>) -> Decided<Range<u32>> {
        self.key.clear();
        self.key.extend([state.into(), kind.into()].iter().chain(values));
        if let Some(known) = self.answers.get(&self.key[..]) {
            return Ok(known.clone());
        }
        let (kind, first) = (&self.alphabet.kinds[kind as usize], self.moves.len() as u32);
        self.moves.extend(self.watch.step(state, kind.row(values).as_ref(), kind.duration)?);
        let answer = first..self.moves.len() as u32;
        match place {
            Some(place) => {
                self.table.resize(self.table.len().max(place + 1), UNKNOWN);
                self.table[place] = answer.clone();
            }
            None => _ = self.answers.insert(self.key[..].into(), answer.clone()),
        }
        Ok(answer)
    }

    /// Whether this many steps show that no letters at all lead to a violation, which saves a search of the model.
    pub fn is_never_violated(&mut self, steps: usize) -> bool {
        let (alphabet, mut letters) = (self.alphabet, Vec::new());
        for kind in 0..alphabet.kinds.len() {
            let Some(valuations) = alphabet.valuations(kind, steps - letters.len()) else { return false };
            letters.extend(valuations.into_iter().map(|values| (kind as u32, values)));
        }
        for state in 0..(steps / letters.len()) as u32 {
            if state as usize == self.watch.len() {
                return true;
            } else if self.is_violated(state)
                || letters.iter().any(|(kind, values)| self.step(state, *kind, values).is_err())
            {
                break;
            }
        }
        false
    }

    /// Whether the values of a run take it through the states that the run has for it.
    pub fn can_follow(&mut self, run: &Replayed<'_>) -> bool {
        let mut state = 0;
        run.steps(0).all(|(via, [before, after])| {
            let (kind, values) = self.alphabet.read(via, [&before.values, &after.values]);
            let moves = self.step(std::mem::replace(&mut state, after.observer), kind, &values);
            moves.is_ok_and(|moves| moves.iter().any(|one| one.target == after.observer))
        })
    }

    pub fn marks(&self) -> usize {
        self.watch.marks()
    }

    #[inline]
    pub fn is_violated(&self, state: u32) -> bool {
        self.watch.is_violated(state)
    }

    pub fn bytes(&self) -> usize {
        let answers = self.answers.len() * (size_of_val(&self.key[..]) + 64);
        self.watch.bytes() + answers + size_of_val(&self.table[..]) + size_of_val(&self.moves[..])
    }
}
