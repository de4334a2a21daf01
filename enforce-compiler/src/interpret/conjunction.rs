//! Boolean terms prepared for speed. A step's boolean inputs and registers are bits of one word, so a conjunction of
//! them is one comparison.

use crate::plan::{Comparison, Environment, Term, TermKind, Value};
use enforce_runtime::{Cause, Datum};

/// Inputs take the bits below this one, and registers the rest. Later ones are read as terms.
pub const FIRST_REGISTER_BIT: usize = 32;

/// A conjunction, perhaps negated.
#[derive(Default)]
pub struct Conjunction<'p> {
    mask: u64,
    bits: u64,
    is_negated: bool,
    /// What is not a bit.
    rest: Vec<Conjunct<'p>>,
}

enum Conjunct<'p> {
    Nested(Conjunction<'p>),
    Atom(Atom<'p>, bool),
}

/// A boolean term. The commonest kinds are answered without a walk through it.
#[derive(Clone, Copy)]
pub enum Atom<'p> {
    /// The step is one of these events, as bits.
    Event(u64),
    /// An integer input is compared with a constant.
    Input(usize, Comparison, i128),
    /// So is a `count`.
    Register(usize, Comparison, i128),
    Other(&'p Term),
}

impl<'p> Atom<'p> {
    pub fn of(term: &'p Term) -> Self {
        match &term.kind {
            TermKind::Event(events) if events.iter().all(|&event| event < 63) => {
                Atom::Event(events.iter().fold(0, |all, event| all | 1 << event))
            }
            TermKind::Compare(comparison, left, right) => match (&left.kind, &right.kind) {
                (&TermKind::Input(input), &TermKind::Literal(Value::Int(bound))) => {
                    Atom::Input(input, *comparison, bound)
                }
                (&TermKind::Register(register), &TermKind::Literal(Value::Int(bound))) => {
                    Atom::Register(register, *comparison, bound)
                }
                _ => Atom::Other(term),
            },
            _ => Atom::Other(term),
        }
    }

    #[inline(always)]
    pub fn holds(&self, names: &impl Environment) -> Result<bool, Cause> {
        let (value, comparison, bound) = match *self {
            Atom::Event(events) => return Ok(events >> names.event().min(63) & 1 == 1),
            Atom::Input(input, comparison, bound) => match names.input(input) {
                Datum::Int(value) => (value, comparison, bound),
                _ => unreachable!("operands have one type"),
            },
            Atom::Register(register, comparison, bound) => (names.register(register).into(), comparison, bound),
            Atom::Other(term) => return term.holds(names),
        };
        Ok(comparison.holds(Some(value.cmp(&bound))))
    }
}

impl<'p> Conjunction<'p> {
    pub fn of(term: &'p Term) -> Self {
        let mut conjunction = Conjunction::default();
        match &term.kind {
            // Its order of evaluation matters.
            _ if term.can_fault() => conjunction.rest.push(Conjunct::Atom(Atom::Other(term), true)),
            TermKind::Literal(Value::Bool(false)) => conjunction.is_negated = true,
            TermKind::Not(inner) => {
                conjunction = Conjunction::of(inner);
                conjunction.is_negated ^= true;
            }
            _ => conjunction.add(term, true),
        }
        conjunction
    }

    fn add(&mut self, term: &'p Term, value: bool) {
        let bit = match &term.kind {
            TermKind::Literal(Value::Bool(literal)) if *literal == value => return,
            TermKind::Not(inner) => return self.add(inner, !value),
            TermKind::All(all) if value => return all.iter().for_each(|one| self.add(one, true)),
            TermKind::All(_) => {
                return self.rest.push(Conjunct::Nested(Conjunction { is_negated: true, ..Conjunction::of(term) }));
            }
            &TermKind::Input(input) if input < FIRST_REGISTER_BIT => 1 << input,
            &TermKind::Register(register) if register < 64 - FIRST_REGISTER_BIT => 1 << (FIRST_REGISTER_BIT + register),
            _ => 0,
        };
        match bit & !self.mask {
            0 => self.rest.push(Conjunct::Atom(Atom::of(term), value)),
            _ => (self.mask, self.bits) = (self.mask | bit, self.bits | if value { bit } else { 0 }),
        }
    }

    #[inline(always)]
    pub fn holds(&self, bits: u64, names: &impl Environment) -> Result<bool, Cause> {
        let has_bits = bits & self.mask == self.bits;
        Ok(self.is_negated != if self.rest.is_empty() { has_bits } else { has_bits && self.rest_holds(bits, names)? })
    }

    fn rest_holds(&self, bits: u64, names: &impl Environment) -> Result<bool, Cause> {
        for conjunct in &self.rest {
            let holds = match conjunct {
                Conjunct::Nested(nested) => nested.holds(bits, names)?,
                Conjunct::Atom(atom, value) => atom.holds(names)? == *value,
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
