//! The checked spec: a plan without machines, and the requirements over numbered events and conditions.

use super::{Conditions, FormulaId, Formulas};
use crate::Span;
use crate::collections::Interner;
use crate::plan::{Bound, ClockBound, Edge, Plan, Test};

#[derive(Clone, Default)]
pub struct Spec {
    pub plan: Plan,
    pub conditions: Conditions,
    pub formulas: Formulas,
    /// What counts of formulas about the future are compared with.
    pub bounds: Interner<Bound>,
    /// One for each of the plan's requirements, if the spec is sound.
    pub bodies: Vec<Body>,
    /// For each clock, the requirement that resets it.
    pub clock_owners: Vec<Option<usize>>,
    pub mechanism_span: Option<Span>,
    /// Whether it has no mistake so far.
    pub sound: bool,
    /// Whether it is written on a Rust item.
    pub embedded: bool,
    /// Whether it is a question, which is not refused for having its verdict before any step.
    pub may_be_decided: bool,
}

#[derive(Clone)]
pub enum Body {
    Formula(Demands),
    Match(Regex),
    Never(Regex),
    Automaton(Vec<StateSpec>),
    Grammar(Vec<super::Rule>),
}

/// A formula split at its outer `&&` and `always`. Each piece raises obligations of its own.
#[derive(Clone, Default)]
pub struct Demands {
    /// What must hold at the first step.
    pub first: Vec<FormulaId>,
    /// What must hold at every step.
    pub always: Vec<FormulaId>,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub formula: FormulaId,
    /// Whether it must hold at every step, and not only at the first.
    pub always: bool,
}

impl Demands {
    pub fn of(piece: Piece) -> Demands {
        let mut demands = Demands::default();
        demands.push(piece);
        demands
    }

    pub fn push(&mut self, piece: Piece) {
        if piece.always { &mut self.always } else { &mut self.first }.push(piece.formula);
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        let first = self.first.iter().map(|&formula| Piece { formula, always: false });
        first.chain(self.always.iter().map(|&formula| Piece { formula, always: true }))
    }
}

#[derive(Clone)]
pub enum Regex {
    Step(FormulaId),
    Complement(Box<Regex>),
    Repeat(Box<Regex>, u32, Option<u32>),
    Sequence(Vec<Regex>),
    Both(Vec<Regex>),
    Either(Vec<Regex>),
}

#[derive(Clone)]
pub struct StateSpec {
    pub name: String,
    pub span: Span,
    pub accepting: bool,
    /// Whether its verdict is not final while one of its edges can be taken.
    pub undecided: bool,
    pub edges: Vec<EdgeSpec>,
}

#[derive(Clone)]
pub struct EdgeSpec {
    pub span: Span,
    /// Its events and its guard together.
    pub condition: FormulaId,
    pub target: usize,
    pub action: Option<u32>,
}

impl Spec {
    /// The clocks that an edge resets, as bits.
    pub fn resets(&self, edge: Edge) -> u64 {
        let resets = edge.action.iter().flat_map(|&action| &self.plan.actions[action as usize].resets);
        resets.fold(0, |all, clock| all | 1 << clock)
    }

    pub fn clock_bound(&self, condition: u32) -> ClockBound {
        match self.conditions[condition as usize].test {
            Test::Clock(bound) => bound,
            Test::Data(_) => unreachable!("callers know that it tests clocks"),
        }
    }
}
