//! The checked spec: a plan without machines, and the requirements over numbered events and conditions.

use super::Conditions;
use crate::Span;
use crate::interner::Interner;
use crate::plan::Plan;

#[derive(Default)]
pub struct Spec {
    pub plan: Plan,
    pub conditions: Conditions,
    pub formulas: Formulas,
    /// One for each of the plan's requirements, if the spec is sound.
    pub bodies: Vec<Body>,
    /// For each clock, the requirement that resets it.
    pub clock_owners: Vec<Option<usize>>,
    pub mechanism_span: Option<Span>,
    /// Whether it has no mistake so far.
    pub sound: bool,
    /// Whether it is written on a Rust item.
    pub embedded: bool,
}

pub enum Body {
    Formula(Demands),
    Match(Regex),
    Never(Regex),
    Automaton(Vec<StateSpec>),
}

/// A formula split at its outer `&&` and `always`. Each piece raises obligations of its own.
#[derive(Clone, Default)]
pub struct Demands {
    /// What must hold at the first step.
    pub first: Vec<FormulaId>,
    /// What must hold at every step.
    pub always: Vec<FormulaId>,
}

pub enum Regex {
    Step(FormulaId),
    Complement(Box<Regex>),
    Repeat(Box<Regex>, u32, Option<u32>),
    Sequence(Vec<Regex>),
    Both(Vec<Regex>),
    Either(Vec<Regex>),
}

pub struct StateSpec {
    pub name: String,
    pub span: Span,
    pub accepting: bool,
    pub edges: Vec<EdgeSpec>,
}

pub struct EdgeSpec {
    pub span: Span,
    /// Its events and its guard together.
    pub condition: FormulaId,
    pub target: usize,
    pub action: Option<u32>,
}

/// A formula's number. Operands have lower numbers than the formulas that hold them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FormulaId(pub usize);

/// The operators that all others are written with. `next` and `previously` are the strong ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    True,
    /// The step is one of these events.
    Events(Vec<usize>),
    Condition(usize),
    Not(FormulaId),
    And(Vec<FormulaId>),
    Iff([FormulaId; 2]),
    Next(FormulaId),
    Until([FormulaId; 2]),
    Previously(FormulaId),
    Since([FormulaId; 2]),
}

impl Formula {
    pub fn operands(&self) -> &[FormulaId] {
        match self {
            Formula::True | Formula::Events(_) | Formula::Condition(_) => &[],
            Formula::Not(one) | Formula::Next(one) | Formula::Previously(one) => std::slice::from_ref(one),
            Formula::And(all) => all,
            Formula::Iff(both) | Formula::Until(both) | Formula::Since(both) => both,
        }
    }
}

/// Interned formulas.
#[derive(Default)]
pub struct Formulas {
    all: Interner<Formula>,
    tenses: Vec<Tenses>,
}

#[derive(Clone, Copy)]
struct Tenses {
    past: bool,
    future: bool,
}

impl Formulas {
    pub fn add(&mut self, formula: Formula) -> FormulaId {
        let tenses = Tenses {
            past: matches!(formula, Formula::Previously(_) | Formula::Since(_))
                || formula.operands().iter().any(|operand| self.tenses[operand.0].past),
            future: matches!(formula, Formula::Next(_) | Formula::Until(_))
                || formula.operands().iter().any(|&operand| self.has_future(operand)),
        };
        let number = self.all.intern(formula);
        self.tenses.extend((number == self.tenses.len()).then_some(tenses));
        FormulaId(number)
    }

    pub fn has_future(&self, formula: FormulaId) -> bool {
        self.tenses[formula.0].future
    }

    pub fn is_temporal(&self, formula: FormulaId) -> bool {
        self.tenses[formula.0].past || self.tenses[formula.0].future
    }

    pub fn constant(&mut self, value: bool) -> FormulaId {
        let truth = self.add(Formula::True);
        self.polarised(truth, value)
    }

    /// `formula`, or its negation.
    pub fn polarised(&mut self, formula: FormulaId, positive: bool) -> FormulaId {
        if positive { formula } else { self.not(formula) }
    }

    pub fn not(&mut self, formula: FormulaId) -> FormulaId {
        match self[formula] {
            Formula::Not(inner) => inner,
            _ => self.add(Formula::Not(formula)),
        }
    }

    pub fn and(&mut self, mut all: Vec<FormulaId>) -> FormulaId {
        all.retain(|&one| self[one] != Formula::True);
        match all[..] {
            [] => self.constant(true),
            [one] => one,
            _ => self.add(Formula::And(all)),
        }
    }

    pub fn or(&mut self, any: Vec<FormulaId>) -> FormulaId {
        let negated = any.into_iter().map(|one| self.not(one)).collect();
        let none = self.and(negated);
        self.not(none)
    }

    /// The formulas in `roots` and all their operands, in increasing order.
    pub fn closure(&self, roots: impl IntoIterator<Item = FormulaId>) -> Vec<FormulaId> {
        let (mut seen, mut stack) = (rustc_hash::FxHashSet::default(), Vec::from_iter(roots));
        while let Some(formula) = stack.pop() {
            if seen.insert(formula) {
                stack.extend_from_slice(self[formula].operands());
            }
        }
        let mut closure = Vec::from_iter(seen);
        closure.sort_unstable();
        closure
    }
}

impl std::ops::Index<FormulaId> for Formulas {
    type Output = Formula;

    fn index(&self, formula: FormulaId) -> &Formula {
        &self.all[formula.0]
    }
}
