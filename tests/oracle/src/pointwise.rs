//! The truth of a formula at each step of a trace, straight from the pointwise definitions.
//! On a trace that may go on, what depends on later steps is unknown, and combines as in Kleene's logic.

use std::ops::Not;

use crate::alphabet::{Alphabet, Letter};
use crate::{Binary, Connective, Formula, Range, Unary};

/// Ordered so that `min` is "and" and `max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    False,
    Unknown,
    True,
}

/// A step of one binding's trace.
#[derive(Clone, Copy)]
pub struct Position {
    pub row: usize,
    pub time: u64,
    pub letter: Letter,
}

/// One binding's trace.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub alphabet: &'a Alphabet,
    pub steps: &'a [Position],
    /// The earliest time of a further step, or `None` if the trace has ended.
    pub open_from: Option<u64>,
}

impl Word<'_> {
    /// The truth of `formula` at each step.
    pub fn truth(&self, formula: &Formula) -> Vec<Truth> {
        let operands: Vec<_> = formula.operands().into_iter().map(|operand| self.truth(operand)).collect();
        let at = |i: usize| match formula {
            Formula::Not(_) => !operands[0][i],
            Formula::Logic(connective, ..) => connect(*connective, operands[0][i], operands[1][i]),
            Formula::Unary(operator, range, _) => self.unary(*operator, range.unwrap_or_default(), &operands[0], i),
            Formula::Binary(operator, range, ..) => {
                self.binary(*operator, range.unwrap_or_default(), &operands[0], &operands[1], i)
            }
            Formula::Count(range, _, relation, limit) => {
                let window = (0..=i).filter(|&j| range.unwrap_or_default().contains(self.age(j, i)));
                let count = |least| window.clone().filter(|&j| operands[0][j] >= least).count() as u64;
                let outcomes = (count(Truth::True)..=count(Truth::Unknown)).map(|n| relation.holds(n, *limit).into());
                outcomes.reduce(|a, b| if a == b { a } else { Truth::Unknown }).expect("some count is possible")
            }
            atom => self.alphabet.holds(atom, self.steps[i].letter, &[]).into(),
        };
        (0..self.steps.len()).map(at).collect()
    }

    fn unary(&self, operator: Unary, range: Range, p: &[Truth], i: usize) -> Truth {
        let anything = |_| Truth::True;
        match operator {
            Unary::Next => self.next(range, |j| p[j], i),
            Unary::WeakNext => !self.next(range, |j| !p[j], i),
            Unary::Eventually => self.until(range, anything, |j| p[j], i),
            Unary::Always => !self.until(range, anything, |j| !p[j], i),
            Unary::Previously if i > 0 && range.contains(self.age(i - 1, i)) => p[i - 1],
            Unary::Previously => Truth::False,
            Unary::Once => self.since(range, anything, |j| p[j], i),
            Unary::Historically => !self.since(range, anything, |j| !p[j], i),
        }
    }

    fn binary(&self, operator: Binary, range: Range, p: &[Truth], q: &[Truth], i: usize) -> Truth {
        match operator {
            Binary::Until => self.until(range, |j| p[j], |j| q[j], i),
            Binary::Unless => self.until(range, |j| p[j], |j| q[j], i).max(self.unary(Unary::Always, range, p, i)),
            Binary::Release => !self.until(range, |j| !p[j], |j| !q[j], i),
            Binary::Since => self.since(range, |j| p[j], |j| q[j], i),
        }
    }

    fn next(&self, range: Range, p: impl Fn(usize) -> Truth, i: usize) -> Truth {
        if i + 1 == self.steps.len() {
            self.still_to_come(range, i)
        } else {
            p(i + 1).min(range.contains(self.age(i, i + 1)).into())
        }
    }

    fn until(&self, range: Range, p: impl Fn(usize) -> Truth, q: impl Fn(usize) -> Truth, i: usize) -> Truth {
        let (mut found, mut held) = (Truth::False, Truth::True);
        for j in i..self.steps.len() {
            if range.contains(self.age(i, j)) {
                found = found.max(held.min(q(j)));
            }
            held = held.min(p(j));
        }
        found.max(held.min(self.still_to_come(range, i)))
    }

    fn since(&self, range: Range, p: impl Fn(usize) -> Truth, q: impl Fn(usize) -> Truth, i: usize) -> Truth {
        let (mut found, mut held) = (Truth::False, Truth::True);
        for j in (0..=i).rev() {
            if range.contains(self.age(j, i)) {
                found = found.max(held.min(q(j)));
            }
            held = held.min(p(j));
        }
        found
    }

    /// Whether a step not yet seen is a witness in `range` of step `i`.
    fn still_to_come(&self, range: Range, i: usize) -> Truth {
        match self.open_from {
            Some(now) if !range.ends_before(now - self.steps[i].time) => Truth::Unknown,
            _ => Truth::False,
        }
    }

    fn age(&self, earlier: usize, later: usize) -> u64 {
        self.steps[later].time - self.steps[earlier].time
    }
}

/// The truth of a formula before any step. The language fixes it only for future operators.
pub fn before_any_step(formula: &Formula) -> Truth {
    match formula {
        Formula::Constant(value) => (*value).into(),
        Formula::Not(operand) => !before_any_step(operand),
        Formula::Logic(connective, left, right) => connect(*connective, before_any_step(left), before_any_step(right)),
        Formula::Unary(Unary::Always | Unary::WeakNext, ..) | Formula::Binary(Binary::Unless | Binary::Release, ..) => {
            Truth::True
        }
        Formula::Unary(Unary::Eventually | Unary::Next, ..) | Formula::Binary(Binary::Until, ..) => Truth::False,
        _ => Truth::Unknown,
    }
}

fn connect(connective: Connective, p: Truth, q: Truth) -> Truth {
    match connective {
        Connective::And => p.min(q),
        Connective::Or => p.max(q),
        Connective::Implies => (!p).max(q),
        Connective::Iff => p.min(q).max((!p).min(!q)),
    }
}

impl From<bool> for Truth {
    fn from(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::False => Self::True,
            Self::Unknown => Self::Unknown,
            Self::True => Self::False,
        }
    }
}
