//! Total expressions over integers, with constructors that fold constants. `false` is 0 and `true` is 1.

use super::Statement;
use enforce_compiler::plan::{Arithmetic, Comparison};
use std::rc::Rc;

/// A value in a state. Operands are shared, so a clone is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A constant.
    Constant(i64),
    /// A variable.
    Variable(usize),
    /// Negation.
    Not(Rc<Expr>),
    /// Conjunction.
    All(Rc<[Expr]>),
    /// Disjunction.
    Any(Rc<[Expr]>),
    /// A comparison. If an operand is a constant, it is the second.
    Compare(Comparison, Rc<[Expr; 2]>),
    /// See [`arithmetic`].
    Arithmetic(Arithmetic, Rc<[Expr; 2]>),
    /// The option at this position, or the last one if it is out of range. `if` has `else` first.
    Select(Rc<Expr>, Rc<[Expr]>),
    /// That these statements would not block. No model is written with it; guarding one adds it.
    Can(Rc<[Statement]>),
}

/// Arithmetic as in Rust, except that dividing by zero gives zero, and leaves no remainder.
#[inline(always)]
pub fn arithmetic(operator: Arithmetic, left: i64, right: i64) -> i64 {
    match operator {
        Arithmetic::Add => left.wrapping_add(right),
        Arithmetic::Subtract => left.wrapping_sub(right),
        Arithmetic::Multiply => left.wrapping_mul(right),
        Arithmetic::Divide => left.checked_div(right).unwrap_or(0),
        Arithmetic::Remainder => left.checked_rem(right).unwrap_or(0),
    }
}

impl Expr {
    /// `false`.
    pub const FALSE: Expr = Expr::Constant(0);
    /// `true`.
    pub const TRUE: Expr = Expr::Constant(1);

    /// That all of these hold.
    pub fn all(operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::junction(operands, true)
    }

    /// That one of these holds.
    pub fn any(operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::junction(operands, false)
    }

    fn junction(operands: impl IntoIterator<Item = Expr>, is_all: bool) -> Expr {
        let mut kept = Vec::new();
        for operand in operands {
            match operand {
                Expr::Constant(value) if (value != 0) == is_all => {}
                Expr::Constant(_) => return operand,
                Expr::All(inner) if is_all => kept.extend_from_slice(&inner),
                Expr::Any(inner) if !is_all => kept.extend_from_slice(&inner),
                _ => kept.push(operand),
            }
        }
        match kept.len() {
            0 => Expr::Constant(is_all.into()),
            1 => kept.swap_remove(0),
            _ if is_all => Expr::All(kept.into()),
            _ => Expr::Any(kept.into()),
        }
    }

    /// `left` compared with `right`.
    pub fn compare(comparison: Comparison, left: Expr, right: Expr) -> Expr {
        match (&left, &right) {
            (Expr::Constant(left), Expr::Constant(right)) => {
                Expr::Constant(comparison.holds(Some(left.cmp(right))).into())
            }
            (Expr::Constant(_), _) => Expr::Compare(comparison.mirrored(), Rc::new([right, left])),
            _ => Expr::Compare(comparison, Rc::new([left, right])),
        }
    }

    /// That it has this value.
    pub fn is(self, value: i64) -> Expr {
        Expr::compare(Comparison::Equal, self, Expr::Constant(value))
    }

    /// `left` and `right` under an operator.
    pub fn arithmetic(operator: Arithmetic, left: Expr, right: Expr) -> Expr {
        match (operator, &left, &right) {
            (_, Expr::Constant(left), Expr::Constant(right)) => Expr::Constant(arithmetic(operator, *left, *right)),
            (Arithmetic::Add | Arithmetic::Subtract, _, Expr::Constant(0)) => left,
            (Arithmetic::Add, Expr::Constant(0), _) => right,
            _ => Expr::Arithmetic(operator, Rc::new([left, right])),
        }
    }

    /// It, and this much more.
    pub fn plus(self, more: i64) -> Expr {
        Expr::arithmetic(Arithmetic::Add, self, Expr::Constant(more))
    }

    /// The option at `index`. There must be one.
    pub fn select(index: Expr, mut options: Vec<Expr>) -> Expr {
        match index {
            Expr::Constant(index) => options.swap_remove(position(index, options.len())),
            _ if options.len() == 1 => options.swap_remove(0),
            _ => Expr::Select(Rc::new(index), options.into()),
        }
    }

    /// The one of two values that is `Less`, or `Greater`.
    pub fn extreme(comparison: Comparison, one: Expr, other: Expr) -> Expr {
        Expr::select(Expr::compare(comparison, one.clone(), other.clone()), vec![other, one])
    }

    /// The same expression with some variables replaced, and folded again.
    pub fn substitute(&self, replacement: &dyn Fn(usize) -> Option<Expr>) -> Expr {
        let new = |operand: &Expr| operand.substitute(replacement);
        match self {
            Expr::Constant(_) | Expr::Can(_) => self.clone(),
            Expr::Variable(variable) => replacement(*variable).unwrap_or(Expr::Variable(*variable)),
            Expr::Not(inner) => !new(inner),
            Expr::All(operands) => Expr::all(operands.iter().map(new)),
            Expr::Any(operands) => Expr::any(operands.iter().map(new)),
            Expr::Compare(comparison, both) => Expr::compare(*comparison, new(&both[0]), new(&both[1])),
            Expr::Arithmetic(operator, both) => Expr::arithmetic(*operator, new(&both[0]), new(&both[1])),
            Expr::Select(index, options) => match new(index) {
                Expr::Constant(index) => new(&options[position(index, options.len())]),
                // A table stays shared.
                index if options.iter().all(|one| matches!(one, Expr::Constant(_))) => {
                    Expr::Select(Rc::new(index), options.clone())
                }
                index => Expr::select(index, options.iter().map(new).collect()),
            },
        }
    }

    /// What it is a conjunction of, or else itself.
    pub fn conjuncts(&self) -> &[Expr] {
        if let Expr::All(all) = self { all } else { std::slice::from_ref(self) }
    }

    /// The operands. Those inside [`Expr::Can`] are not among them.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let (first, rest): (Option<&Expr>, &[Expr]) = match self {
            Expr::Constant(_) | Expr::Variable(_) | Expr::Can(_) => (None, &[]),
            Expr::Not(inner) => (Some(inner), &[]),
            Expr::All(operands) | Expr::Any(operands) => (None, operands),
            Expr::Compare(_, both) | Expr::Arithmetic(_, both) => (None, &both[..]),
            Expr::Select(index, options) => (Some(index), options),
        };
        first.into_iter().chain(rest)
    }

    /// Its number of nodes, and its depth.
    pub fn measure(&self) -> (usize, usize) {
        self.operands().map(Expr::measure).fold((1, 1), |all, one| (all.0 + one.0, all.1.max(one.1 + 1)))
    }

    /// Calls `visit` on each variable that it reads.
    pub fn variables(&self, visit: &mut dyn FnMut(usize)) {
        match self {
            Expr::Variable(variable) => visit(*variable),
            Expr::Can(body) => body.iter().for_each(|one| one.variables(&mut |variable, _| visit(variable))),
            _ => self.operands().for_each(|operand| operand.variables(visit)),
        }
    }
}

/// Which of `count` options an index selects.
#[inline(always)]
pub(crate) fn position(index: i64, count: usize) -> usize {
    (index as u64).min(count as u64 - 1) as usize
}

pub(crate) fn gcd(one: u64, other: u64) -> u64 {
    if other == 0 { one } else { gcd(other, one % other) }
}

impl std::ops::Not for Expr {
    type Output = Expr;

    fn not(self) -> Expr {
        match self {
            Expr::Constant(value) => Expr::Constant((value == 0).into()),
            Expr::Not(inner) => Rc::unwrap_or_clone(inner),
            Expr::Compare(comparison, both) => Expr::Compare(comparison.negated(), both),
            other => Expr::Not(Rc::new(other)),
        }
    }
}
