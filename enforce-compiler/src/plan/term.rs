//! Typed expressions over a step's data and the variables, and their meaning.

use super::{ClockBound, Integer, Type, Value};
use crate::collections::Gather;
use enforce_runtime::{Cause, Datum};
use std::cmp::Ordering;

/// An expression with its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    /// The type of its value.
    pub ty: Type,
    /// What it computes.
    pub kind: TermKind,
}

/// What a [`Term`] computes. The two operands of an operator have the same type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TermKind {
    /// A constant.
    Literal(Value),
    /// A key, field or signal of the step.
    Input(usize),
    /// A variable.
    Variable(usize),
    /// The value of a register at this step: a `bool`, or a `u64` for `count`.
    Register(usize),
    /// That the step is one of these events.
    Event(Vec<usize>),
    /// A bound on clocks.
    Clock(ClockBound),
    /// A conversion to the term's type. One between integers overflows if the value does not fit.
    Cast(Box<Term>),
    /// Arithmetic as Rust checks it; on floats it never fails.
    Arithmetic(Arithmetic, Box<Term>, Box<Term>),
    /// A comparison.
    Compare(Comparison, Box<Term>, Box<Term>),
    /// Boolean negation.
    Not(Box<Term>),
    /// `&&`, which stops at the first `false`.
    All(Vec<Term>),
}

/// An arithmetic operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// A comparison operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// Where a term finds its names.
pub trait Environment {
    /// A key, field or signal.
    fn input(&self, input: usize) -> Datum<'_>;
    /// A variable.
    fn variable(&self, variable: usize) -> Datum<'_>;
    /// A register's value at this step.
    fn register(&self, register: usize) -> u64;
    /// The step's event.
    fn event(&self) -> usize;
    /// Whether the clocks meet a bound.
    fn meets(&self, bound: &ClockBound) -> bool;
}

impl Term {
    /// The value, or the arithmetic fault that prevents it.
    pub fn evaluate<'a>(&'a self, names: &'a impl Environment) -> Result<Datum<'a>, Cause> {
        Ok(match &self.kind {
            TermKind::Literal(value) => value.datum(),
            TermKind::Input(input) => names.input(*input),
            TermKind::Variable(variable) => names.variable(*variable),
            TermKind::Cast(inner) => match (self.ty, inner.evaluate(names)?) {
                (Type::Int(target), value) => target.fit(value).ok_or(Cause::Overflow)?,
                (_, Datum::Int(value)) => Datum::Float(value as f64),
                (_, Datum::Wide(value)) => Datum::Float(value as f64),
                (_, value) => value,
            },
            TermKind::Arithmetic(operator, left, right) => {
                operator.apply(self.ty, left.evaluate(names)?, right.evaluate(names)?)?
            }
            TermKind::Register(register) if self.ty != Type::Bool => Datum::Int(names.register(*register).into()),
            _ => Datum::Bool(self.holds(names)?),
        })
    }

    /// The value of a boolean term.
    #[inline(always)]
    pub fn holds(&self, names: &impl Environment) -> Result<bool, Cause> {
        match &self.kind {
            TermKind::Input(input) => Ok(matches!(names.input(*input), Datum::Bool(true))),
            TermKind::Literal(value) => Ok(matches!(value, Value::Bool(true))),
            TermKind::Register(register) => Ok(names.register(*register) != 0),
            _ => self.holds_compound(names),
        }
    }

    fn holds_compound(&self, names: &impl Environment) -> Result<bool, Cause> {
        Ok(match &self.kind {
            TermKind::Event(events) => events.contains(&names.event()),
            TermKind::Clock(bound) => names.meets(bound),
            TermKind::Compare(comparison, left, right) => {
                comparison.holds(order(left.evaluate(names)?, right.evaluate(names)?))
            }
            TermKind::Not(inner) => !inner.holds(names)?,
            TermKind::All(all) => {
                all.iter().map(|one| one.holds(names)).find(|result| *result != Ok(true)).unwrap_or(Ok(true))?
            }
            _ => matches!(self.evaluate(names)?, Datum::Bool(true)),
        })
    }

    /// The value of a boolean term at every step of `event`, if the event alone decides it.
    pub(crate) fn on_event(&self, event: usize) -> Option<bool> {
        match &self.kind {
            TermKind::Literal(Value::Bool(value)) => Some(*value),
            TermKind::Event(events) => Some(events.contains(&event)),
            TermKind::Not(inner) => inner.on_event(event).map(|value| !value),
            TermKind::All(all) if all.iter().any(|one| one.on_event(event) == Some(false)) => Some(false),
            TermKind::All(all) => all.iter().all(|one| one.on_event(event).is_some()).then_some(true),
            _ => None,
        }
    }

    pub(crate) fn reads_register(&self) -> bool {
        matches!(self.kind, TermKind::Register(_)) || self.children().into_iter().any(Term::reads_register)
    }

    /// Whether a step's data alone decide it, and it cannot fault.
    pub(crate) fn is_question(&self) -> bool {
        self.reads_only_data() && !self.can_fault()
    }

    pub(crate) fn reads_only_data(&self) -> bool {
        !matches!(self.kind, TermKind::Variable(_) | TermKind::Register(_) | TermKind::Clock(_))
            && self.children().into_iter().all(Term::reads_only_data)
    }

    /// The register of `count < n` or `count <= n`, which no step can help to meet.
    pub(crate) fn bounded_count(&self) -> Option<usize> {
        let TermKind::Compare(Comparison::AtMost | Comparison::Less, count, bound) = &self.kind else { return None };
        let (&TermKind::Register(register), TermKind::Literal(_)) = (&count.kind, &bound.kind) else { return None };
        Some(register)
    }

    /// The operands.
    pub fn children(&self) -> Vec<&Term> {
        match &self.kind {
            TermKind::Cast(inner) | TermKind::Not(inner) => vec![inner],
            TermKind::Arithmetic(_, left, right) | TermKind::Compare(_, left, right) => vec![left, right],
            TermKind::All(all) => all.iter().gather(),
            _ => Vec::new(),
        }
    }

    /// Whether evaluating it can overflow or divide by zero.
    pub fn can_fault(&self) -> bool {
        self.faults_here() || self.children().into_iter().any(Term::can_fault)
    }

    /// Whether its own operation can fault, whatever its operands do.
    pub fn faults_here(&self) -> bool {
        match (&self.kind, self.ty) {
            (TermKind::Arithmetic(..), Type::Int(_)) => true,
            (TermKind::Cast(inner), Type::Int(target)) => !matches!(inner.ty, Type::Int(from) if from.fits_in(target)),
            _ => false,
        }
    }

    pub(crate) fn inputs(&self, found: &mut Vec<usize>) {
        match self.kind {
            TermKind::Input(input) => found.push(input),
            _ => self.children().into_iter().for_each(|child| child.inputs(found)),
        }
    }
}

#[inline]
fn order(left: Datum<'_>, right: Datum<'_>) -> Option<Ordering> {
    match (left, right) {
        (Datum::Bool(left), Datum::Bool(right)) => left.partial_cmp(&right),
        (Datum::Int(left), Datum::Int(right)) => left.partial_cmp(&right),
        (Datum::Wide(left), Datum::Wide(right)) => left.partial_cmp(&right),
        (Datum::Float(left), Datum::Float(right)) => left.partial_cmp(&right),
        (Datum::Text(left), Datum::Text(right)) => left.partial_cmp(right),
        _ => unreachable!("operands have one type"),
    }
}

impl Arithmetic {
    /// The operator as it is written.
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%"][self as usize]
    }

    pub(crate) fn apply(self, ty: Type, left: Datum<'_>, right: Datum<'_>) -> Result<Datum<'static>, Cause> {
        macro_rules! checked {
            ($left:expr, $right:expr) => {
                match self {
                    Arithmetic::Add => $left.checked_add($right),
                    Arithmetic::Subtract => $left.checked_sub($right),
                    Arithmetic::Multiply => $left.checked_mul($right),
                    _ if $right == 0 => return Err(Cause::DivisionByZero),
                    Arithmetic::Divide => $left.checked_div($right),
                    Arithmetic::Remainder => $left.checked_rem($right),
                }
            };
        }
        let result = match (ty, left, right) {
            // Rust counts `MIN % -1` as an overflow, at every width.
            (Type::Int(ty), Datum::Int(left), Datum::Int(-1)) if self == Arithmetic::Remainder && left == ty.min() => {
                None
            }
            (Type::Int(ty), Datum::Int(left), Datum::Int(right)) => {
                checked!(left, right).and_then(|value| ty.fit(Datum::Int(value)))
            }
            (Type::Int(Integer::U128), Datum::Wide(left), Datum::Wide(right)) => checked!(left, right).map(Datum::Wide),
            (_, Datum::Float(left), Datum::Float(right)) => Some(Datum::Float(match self {
                Arithmetic::Add => left + right,
                Arithmetic::Subtract => left - right,
                Arithmetic::Multiply => left * right,
                Arithmetic::Divide => left / right,
                Arithmetic::Remainder => left % right,
            })),
            _ => unreachable!("operands are numbers of one type"),
        };
        result.ok_or(Cause::Overflow)
    }
}

impl Comparison {
    /// The operator as it is written.
    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    /// Whether it holds of operands in this order; NaN has none.
    #[inline]
    pub fn holds(self, order: Option<Ordering>) -> bool {
        match self {
            Comparison::Equal => order.is_some_and(Ordering::is_eq),
            Comparison::NotEqual => order.is_none_or(Ordering::is_ne),
            Comparison::Less => order.is_some_and(Ordering::is_lt),
            Comparison::AtMost => order.is_some_and(Ordering::is_le),
            Comparison::Greater => order.is_some_and(Ordering::is_gt),
            Comparison::AtLeast => order.is_some_and(Ordering::is_ge),
        }
    }

    /// The comparison that holds when this one does not, NaN aside.
    pub fn negated(self) -> Comparison {
        use Comparison::*;
        [NotEqual, Equal, AtLeast, Greater, AtMost, Less][self as usize]
    }

    /// The same comparison with its operands exchanged.
    pub fn mirrored(self) -> Comparison {
        use Comparison::*;
        [Equal, NotEqual, Greater, AtLeast, Less, AtMost][self as usize]
    }
}

/// The names of a term that has none.
pub(crate) struct NoNames;

impl Environment for NoNames {
    fn input(&self, _: usize) -> Datum<'_> {
        Datum::Bool(false)
    }

    fn variable(&self, _: usize) -> Datum<'_> {
        Datum::Bool(false)
    }

    fn register(&self, _: usize) -> u64 {
        0
    }

    fn event(&self) -> usize {
        0
    }

    fn meets(&self, _: &ClockBound) -> bool {
        false
    }
}
