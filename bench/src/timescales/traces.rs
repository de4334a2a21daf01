//! Seeded traces for the Timescales patterns, one row a second. They serve a pattern's past and future forms alike.
//!
//! A trace is a run of episodes. Each sets the formula off, and meets it after delays drawn from all that are allowed.

use super::properties::{Bounds, Case};
use fastrand::Rng;
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub struct Signals {
    pub p: bool,
    pub q: bool,
    pub r: bool,
    pub s: bool,
}

/// The shape of an episode. A `bool` is the value that `p` must keep; out of scope, `p` is random.
#[derive(Clone, Copy)]
pub enum Pattern {
    AfterQ(bool),
    BeforeR(bool),
    Between(bool),
    Recur,
    RecurBetween,
    Respond,
    RespondBetween,
}

/// Where in its scope an episode goes wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Inside,
    AtTheEnd,
}

pub struct Faulty {
    pub rows: Vec<Signals>,
    /// The faulty episode, and the row after it, which may be the first to show that a deadline passed.
    pub episode: RangeInclusive<usize>,
}

const QUIET: Signals = Signals { p: false, q: false, r: false, s: false };
const P: Signals = Signals { p: true, ..QUIET };
const Q: Signals = Signals { q: true, ..QUIET };
const R: Signals = Signals { r: true, ..QUIET };
const S: Signals = Signals { s: true, ..QUIET };

/// Whole episodes that satisfy the formula, of at least `rows` rows.
pub fn satisfying(case: &Case, rows: usize) -> Vec<Signals> {
    let mut writer = Writer::new(case, 0);
    writer.episodes(rows);
    writer.rows
}

/// At least `rows_before` good rows, a faulty episode, and enough good rows for any monitor to notice.
pub fn violating(case: &Case, rows_before: usize, fault: Fault, seed: u64) -> Faulty {
    let mut writer = Writer::new(case, seed);
    writer.episodes(rows_before);
    let first = writer.rows.len();
    writer.episode(Some(fault));
    let episode = first..=writer.rows.len();
    writer.episodes(2 * case.bounds.b);
    Faulty { rows: writer.rows, episode }
}

impl Signals {
    pub const NAMES: [&str; 4] = ["p", "q", "r", "s"];

    /// The values, in the order of [`Signals::NAMES`].
    pub fn values(self) -> [bool; 4] {
        [self.p, self.q, self.r, self.s]
    }
}

struct Writer {
    pattern: Pattern,
    bounds: Bounds,
    random: Rng,
    rows: Vec<Signals>,
}

impl Writer {
    fn new(case: &Case, seed: u64) -> Self {
        Writer { pattern: case.pattern, bounds: case.bounds, random: Rng::with_seed(seed), rows: Vec::new() }
    }

    fn episodes(&mut self, rows: usize) {
        let end = self.rows.len() + rows;
        while self.rows.len() < end {
            self.episode(None);
        }
    }

    fn episode(&mut self, fault: Option<Fault>) {
        let Bounds { a, b } = self.bounds;
        let (inside, at_the_end) = (fault == Some(Fault::Inside), fault == Some(Fault::AtTheEnd));
        match self.pattern {
            Pattern::AfterQ(p) => {
                self.rows.push(Signals { p, ..Q });
                self.keep(p, b, fault);
                self.noise();
            }
            Pattern::BeforeR(p) => {
                self.noise();
                self.keep(p, b, fault);
                self.rows.push(Signals { p, ..R });
            }
            Pattern::Between(p) => {
                // The scope may also be one row too long or too short.
                let mistimed = at_the_end && self.random.bool();
                let age = if mistimed { [a - 1, b + 1][self.random.usize(..2)] } else { self.random.usize(a..=b) };
                self.rows.push(Signals { p, ..Q });
                self.keep(p, age - 1, fault.filter(|_| !mistimed));
                // The second row keeps this `q` from serving a later `r`.
                self.rows.extend([Signals { p, ..R }, Signals { p: !p, ..QUIET }]);
                self.noise();
            }
            Pattern::Recur => {
                self.rows.push(P);
                self.wait(1..=b + 1, fault.map(|_| b + 2));
            }
            Pattern::RecurBetween => {
                self.rows.push(Q);
                for _ in 0..self.random.usize(1..=4) {
                    self.wait(1..=b, inside.then_some(b + 2));
                    self.rows.push(P);
                }
                self.wait(1..=b, at_the_end.then_some(b + 2));
                self.rows.push(R);
                self.wait(1..=2 * b, None);
            }
            Pattern::Respond => self.exchange(fault.is_some()),
            Pattern::RespondBetween => {
                self.rows.push(Q);
                for _ in 0..self.random.usize(1..=3) {
                    self.exchange(inside);
                }
                if at_the_end {
                    self.rows.push(P);
                    self.wait(b..=b, None);
                }
                // The second row is a response that nothing asked for, which is fine out of scope.
                self.rows.extend([R, S]);
                self.wait(1..=b, None);
            }
        }
    }

    /// Rows on which `p` keeps its value, but for one if there is a fault.
    fn keep(&mut self, p: bool, rows: usize, fault: Option<Fault>) {
        let wrong = fault.map(|fault| if fault == Fault::Inside { self.random.usize(..rows) } else { rows - 1 });
        self.rows.extend((0..rows).map(|row| Signals { p: p != (wrong == Some(row)), ..QUIET }));
    }

    fn noise(&mut self) {
        let rows = self.random.usize(1..=self.bounds.b);
        self.rows.extend((0..rows).map(|_| Signals { p: self.random.bool(), ..QUIET }));
    }

    /// Quiet rows, so that the next row follows the last by one of the `allowed` delays, or else by `too_late`.
    fn wait(&mut self, allowed: RangeInclusive<usize>, too_late: Option<usize>) {
        let delay = too_late.unwrap_or_else(|| self.random.usize(allowed));
        self.rows.extend(std::iter::repeat_n(QUIET, delay - 1));
    }

    /// A request `p`, its response `s`, and a pause.
    fn exchange(&mut self, late: bool) {
        let Bounds { a, b } = self.bounds;
        self.rows.push(P);
        self.wait(a..=b, late.then_some(b + 1));
        self.rows.push(S);
        self.wait(1..=b, None);
    }
}
