//! Reads the Timescales formulas into trees, from which each peer's specification is written.
//!
//! It shares no code with enforce's parser, so a peer that agrees also vouches for how enforce reads the formula.

use super::traces::Signals;

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    True,
    /// By its place in [`Signals::NAMES`].
    Signal(usize),
    Not(Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Or(Box<Formula>, Box<Formula>),
    /// `since` or `until`. The other temporal operators are written with these.
    Reach(Direction, Box<Formula>, Ages, Box<Formula>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Past,
    Future,
}

/// An inclusive range of ages, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ages {
    pub least: u32,
    pub most: Option<u32>,
}

impl Formula {
    /// Panics on anything but the constructs that the benchmark's own formulas use.
    pub fn parse(text: &str) -> Formula {
        let text: String = text.split_whitespace().collect();
        let mut parser = Parser { rest: &text };
        let formula = parser.implication();
        assert_eq!(parser.rest, "", "in {text}");
        formula
    }

    pub fn negated(self) -> Formula {
        match self {
            Formula::Not(operand) => *operand,
            other => Formula::Not(other.into()),
        }
    }

    pub fn reads(&self, signal: usize) -> bool {
        match self {
            Formula::True => false,
            Formula::Signal(own) => *own == signal,
            Formula::Not(operand) => operand.reads(signal),
            Formula::And(left, right) | Formula::Or(left, right) | Formula::Reach(_, left, _, right) => {
                left.reads(signal) || right.reads(signal)
            }
        }
    }
}

/// A method for each level of precedence, from the loosest.
struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn implication(&mut self) -> Formula {
        let left = self.disjunction();
        if self.eat("->") { Formula::Or(left.negated().into(), self.implication().into()) } else { left }
    }

    fn disjunction(&mut self) -> Formula {
        let left = self.conjunction();
        if self.eat("||") { Formula::Or(left.into(), self.disjunction().into()) } else { left }
    }

    fn conjunction(&mut self) -> Formula {
        let left = self.binary();
        if self.eat("&&") { Formula::And(left.into(), self.conjunction().into()) } else { left }
    }

    fn binary(&mut self) -> Formula {
        let left = self.unary();
        match self.direction("since", "until") {
            Some(direction) => Formula::Reach(direction, left.into(), self.ages(), self.binary().into()),
            None => left,
        }
    }

    fn unary(&mut self) -> Formula {
        if self.eat("!") {
            self.unary().negated()
        } else if let Some(direction) = self.direction("once", "eventually") {
            Formula::Reach(direction, Formula::True.into(), self.ages(), self.unary().into())
        } else if let Some(direction) = self.direction("historically", "always") {
            Formula::Reach(direction, Formula::True.into(), self.ages(), self.unary().negated().into()).negated()
        } else if self.eat("(") {
            let inner = self.implication();
            self.expect(")");
            inner
        } else {
            Formula::Signal(Signals::NAMES.iter().position(|name| self.eat(name)).expect("a signal"))
        }
    }

    fn direction(&mut self, past: &str, future: &str) -> Option<Direction> {
        if self.eat(past) { Some(Direction::Past) } else { self.eat(future).then_some(Direction::Future) }
    }

    fn ages(&mut self) -> Ages {
        if !self.eat("[") {
            return Ages { least: 0, most: None };
        }
        let least = self.seconds().unwrap_or(0);
        self.expect("..");
        let most = if self.eat("=") { self.seconds() } else { None };
        self.expect("]");
        Ages { least, most }
    }

    fn seconds(&mut self) -> Option<u32> {
        let (digits, rest) = self.rest.split_once('s')?;
        digits.parse().ok().inspect(|_| self.rest = rest)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "expected `{token}` at {}", self.rest);
    }
}
