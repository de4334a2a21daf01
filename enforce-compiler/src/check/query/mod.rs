//! A formula with quantifiers to the runtime's program.
//!
//! *Claims* are such formulas, interned and simplified as they are built. `past` makes the temporal operators into
//! memories, `bind` finds the values for comparisons, and `lower` writes a program for each event.

mod bind;
mod lower;
mod past;

use crate::collections::{Gather, Interner, Order};
use crate::limits;
use crate::plan::{Ages, Term, Type};
use enforce_runtime::relations::{Reading, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Claim(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Argument {
    Free(u8),
    Known(Source),
}

/// `Not` is never around `And`, `Or`, `Not` or a constant, until the claim is bound.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(bool),
    Events(Vec<usize>),
    Gap(Ages),
    Test(usize, Vec<Argument>),
    /// A free variable comes first.
    Same(Argument, Argument),
    /// A memory, some of whose variables have values. With no reading, it takes the step in hand into account.
    Past(Memory, Vec<(u8, Source)>, Option<Reading>),
    Not(Claim),
    And(Vec<Claim>),
    Or(Vec<Claim>),
    Exists(u8, Claim),
    /// The values of a variable among the first claim for which the second holds.
    Each(u8, Claim, Claim),
}

/// `keeps since[ages] adds`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Memory {
    keeps: Claim,
    adds: Claim,
    ages: Ages,
}

/// Why a formula is refused.
#[derive(Clone, Copy)]
pub enum Obstacle {
    /// This variable is compared, and nothing confines it to finitely many values.
    Unlimited(u8),
    TooLarge,
}

/// Sets of variables are bits.
#[derive(Clone, Copy, Default)]
struct Summary {
    free: u64,
    /// Those that have finitely many values where the claim holds.
    finite: u64,
    /// Those that it compares, and so needs values for.
    compared: u64,
    has_past: bool,
}

#[derive(Default)]
pub struct Claims {
    nodes: Interner<Node>,
    summaries: Vec<Summary>,
    variables: Vec<(String, Type)>,
    /// The variables that a report names, which tables must therefore keep.
    outer: u64,
    givens: Interner<Term>,
    tests: Interner<(Term, Vec<Type>)>,
    work: usize,
}

impl Argument {
    fn bit(self) -> u64 {
        if let Argument::Free(variable) = self { 1 << variable } else { 0 }
    }
}

impl Claims {
    pub fn variable(&mut self, name: &str, ty: Type, is_outer: bool) -> Option<u8> {
        let variable = (self.variables.len() < limits::QUANTIFIED).then_some(self.variables.len() as u8)?;
        self.variables.push((name.into(), ty));
        self.outer |= u64::from(is_outer) << variable;
        Some(variable)
    }

    pub fn given(&mut self, term: Term) -> Argument {
        Argument::Known(Source::Given(self.givens.intern(term) as u32))
    }

    fn is_spent(&self) -> bool {
        self.work > limits::QUANTIFIER_WORK
    }

    /// Once the budget is spent every claim is `false`, so that whatever is under way ends soon.
    pub fn add(&mut self, node: Node) -> Claim {
        self.work += 1;
        let node = if self.is_spent() { Node::Constant(false) } else { node };
        let number = self.nodes.intern(node);
        if number == self.summaries.len() {
            self.summaries.push(self.summarise(&self.nodes[number]));
        }
        Claim(number)
    }

    fn summarise(&self, node: &Node) -> Summary {
        let join = |all: &[Claim], finite: fn(u64, u64) -> u64| {
            let summaries = all.iter().map(|&one| self.of(one));
            let both = |one: Summary, other: Summary| Summary {
                free: one.free | other.free,
                finite: finite(one.finite, other.finite),
                compared: one.compared | other.compared,
                has_past: one.has_past || other.has_past,
            };
            summaries.reduce(both).unwrap_or_default()
        };
        let comparing = |free| Summary { free, compared: free, ..Summary::default() };
        match node {
            Node::Constant(false) => Summary { finite: u64::MAX, ..Summary::default() },
            Node::Constant(true) | Node::Events(_) | Node::Gap(_) => Summary::default(),
            Node::Test(_, arguments) => comparing(arguments.iter().fold(0, |all, one| all | one.bit())),
            Node::Same(one, Argument::Known(_)) => Summary { free: one.bit(), finite: one.bit(), ..Summary::default() },
            Node::Same(one, other) => comparing(one.bit() | other.bit()),
            Node::Past(memory, fixed, _) => {
                let free = fixed.iter().fold(self.columns(*memory), |all, (variable, _)| all & !(1 << variable));
                Summary { free, finite: self.of(memory.adds).finite & free, compared: 0, has_past: true }
            }
            Node::Not(inner) => Summary { finite: 0, ..self.of(*inner) },
            Node::And(all) => join(all, |one, other| one | other),
            Node::Or(all) => join(all, |one, other| one & other),
            Node::Each(_, among, body) => join(&[*among, *body], |one, other| one | other),
            Node::Exists(variable, inner) => {
                let (Summary { free, finite, compared, has_past }, others) = (self.of(*inner), !(1 << variable));
                Summary { free: free & others, finite: finite & others, compared: compared & others, has_past }
            }
        }
    }

    fn of(&self, claim: Claim) -> Summary {
        self.summaries[claim.0]
    }

    fn node(&self, claim: Claim) -> Node {
        self.nodes[claim.0].clone()
    }

    fn has(&self, claim: Claim, variable: u8) -> bool {
        self.of(claim).free >> variable & 1 == 1
    }

    fn columns(&self, memory: Memory) -> u64 {
        self.of(memory.keeps).free | self.of(memory.adds).free
    }

    pub fn constant(&mut self, value: bool) -> Claim {
        self.add(Node::Constant(value))
    }

    fn is(&self, claim: Claim, value: bool) -> bool {
        self.nodes[claim.0] == Node::Constant(value)
    }

    pub fn test(&mut self, term: Term, types: Vec<Type>, arguments: Vec<Argument>) -> Claim {
        let test = self.tests.intern((term, types));
        self.add(Node::Test(test, arguments))
    }

    pub fn same(&mut self, one: Argument, other: Argument) -> Claim {
        self.add(if one == other { Node::Constant(true) } else { Node::Same(one.min(other), one.max(other)) })
    }

    pub fn polarised(&mut self, claim: Claim, is_positive: bool) -> Claim {
        if is_positive { claim } else { self.not(claim) }
    }

    pub fn not(&mut self, claim: Claim) -> Claim {
        match self.node(claim) {
            _ if self.is_spent() => claim,
            Node::Constant(value) => self.constant(!value),
            Node::Not(inner) => inner,
            Node::And(all) | Node::Or(all) => {
                let all = all.into_iter().map(|one| self.not(one)).gather();
                self.join(all, matches!(self.nodes[claim.0], Node::Or(_)))
            }
            _ => self.add(Node::Not(claim)),
        }
    }

    pub fn and(&mut self, all: Vec<Claim>) -> Claim {
        self.join(all, true)
    }

    pub fn or(&mut self, any: Vec<Claim>) -> Claim {
        self.join(any, false)
    }

    /// The operands of a conjunction or of a disjunction, or else the claim itself.
    fn operands(&self, claim: Claim, is_and: bool) -> Vec<Claim> {
        match (self.node(claim), is_and) {
            (Node::And(all), true) | (Node::Or(all), false) => all,
            (Node::Constant(value), _) if value == is_and => Vec::new(),
            _ => vec![claim],
        }
    }

    fn join(&mut self, operands: Vec<Claim>, is_and: bool) -> Claim {
        let mut all = Interner::default();
        for one in operands.into_iter().flat_map(|one| self.operands(one, is_and)) {
            all.intern(one);
        }
        self.work += all.len();
        match all[..] {
            _ if all.iter().any(|&one| self.is(one, !is_and)) => self.constant(!is_and),
            [] => self.constant(is_and),
            [one] => one,
            _ => self.add(if is_and { Node::And(all.to_vec()) } else { Node::Or(all.to_vec()) }),
        }
    }

    /// The variable and the value of a claim that they are the same.
    fn as_point(&self, claim: Claim) -> Option<(u8, Source)> {
        let Node::Same(Argument::Free(variable), Argument::Known(source)) = self.nodes[claim.0] else { return None };
        Some((variable, source))
    }

    /// Gives the quantifier the smallest scope, and drops it where its variable has one value.
    pub fn exists(&mut self, variable: u8, body: Claim) -> Claim {
        let conjuncts = self.operands(body, true);
        let point = conjuncts.iter().find_map(|&one| self.as_point(one).filter(|point| point.0 == variable));
        match (self.node(body), point) {
            _ if !self.has(body, variable) || self.is_spent() => body,
            (_, Some((_, source))) => self.substitute(body, variable, source),
            (Node::Or(any), _) => {
                let any = any.into_iter().map(|one| self.exists(variable, one)).gather();
                self.or(any)
            }
            (Node::And(all), _) if all.iter().any(|&one| !self.has(one, variable)) => {
                let (inside, mut outside): (Vec<_>, Vec<_>) = all.into_iter().partition(|&one| self.has(one, variable));
                let inside = self.and(inside);
                outside.push(self.exists(variable, inside));
                self.and(outside)
            }
            // The table then needs no column for it.
            (Node::Past(memory, fixed, reading), _)
                if !self.has(memory.keeps, variable) && self.outer >> variable & 1 == 0 =>
            {
                let adds = self.exists(variable, memory.adds);
                self.past(Memory { adds, ..memory }, fixed, reading)
            }
            _ => self.add(Node::Exists(variable, body)),
        }
    }

    fn past(&mut self, memory: Memory, mut fixed: Vec<(u8, Source)>, reading: Option<Reading>) -> Claim {
        fixed.retain(|(variable, _)| self.columns(memory) >> variable & 1 == 1);
        fixed.order();
        self.add(if self.is(memory.adds, false) { Node::Constant(false) } else { Node::Past(memory, fixed, reading) })
    }

    /// The claim with each part that `change` has an answer for replaced by that. It does not enter memories.
    fn rewrite(&mut self, claim: Claim, change: &mut dyn FnMut(&mut Self, Claim) -> Option<Claim>) -> Claim {
        self.work += 1;
        if let Some(changed) = if self.is_spent() { Some(claim) } else { change(self, claim) } {
            return changed;
        }
        match self.node(claim) {
            Node::Not(inner) => {
                let inner = self.rewrite(inner, change);
                self.not(inner)
            }
            Node::And(all) | Node::Or(all) => {
                let all = all.into_iter().map(|one| self.rewrite(one, change)).gather();
                self.join(all, matches!(self.nodes[claim.0], Node::And(_)))
            }
            Node::Exists(variable, inner) => {
                let inner = self.rewrite(inner, change);
                self.exists(variable, inner)
            }
            _ => claim,
        }
    }

    fn substitute(&mut self, claim: Claim, variable: u8, source: Source) -> Claim {
        let put = |argument| if argument == Argument::Free(variable) { Argument::Known(source) } else { argument };
        self.rewrite(claim, &mut |this, claim| match this.node(claim) {
            _ if !this.has(claim, variable) => Some(claim),
            Node::Test(test, arguments) => Some(this.add(Node::Test(test, arguments.into_iter().map(put).gather()))),
            Node::Same(one, other) => Some(this.same(put(one), put(other))),
            Node::Past(memory, fixed, reading) => {
                Some(this.past(memory, [fixed, vec![(variable, source)]].concat(), reading))
            }
            _ => None,
        })
    }
}
