//! Types and folds arithmetic. Integers widen where nothing can be lost, and literals take the type beside them.

use super::{Checker, Symbol};
use crate::collections::Gather;
use crate::plan::{Arithmetic, Comparison, Integer, NoNames, Term, TermKind, Type, Value};
use crate::syntax::ast::{Expr, ExprKind};
use crate::{Diagnostic, Span, limits};
use enforce_runtime::{Cause, Datum};

const I128: Type = Type::Int(Integer::of(true, 128));

#[derive(Clone, Debug)]
pub enum Operand {
    Term(Term),
    /// An integer constant that has no type yet.
    Integer(i128),
    Duration(i128),
    /// A clock, perhaps minus another.
    Clocks(usize, Option<usize>),
}

/// An operand with its place.
pub type Placed = (Operand, Span);

impl Operand {
    fn describe(&self) -> String {
        match self {
            Operand::Term(term) => format!("`{}`", term.ty),
            Operand::Integer(_) => "an integer".into(),
            Operand::Duration(_) => "a duration".into(),
            Operand::Clocks(..) => "a clock".into(),
        }
    }
}

fn literal(ty: Type, value: Value) -> Term {
    Term { ty, kind: TermKind::Literal(value) }
}

impl Checker<'_> {
    /// An expression as a value of type `ty`. An integer that may not fit is checked when it is computed.
    pub(super) fn term(&mut self, expr: &Expr, ty: Type) -> Option<Term> {
        let operand = self.operand(expr)?;
        self.convert((operand, expr.span), ty)
    }

    pub(super) fn duration(&mut self, expr: &Expr) -> Option<u64> {
        let operand = self.operand(expr)?;
        match u64::try_from(self.nanos((operand, expr.span))?) {
            Ok(nanos) => Some(nanos),
            Err(_) => self.fail(Diagnostic::error(expr.span, "this duration is negative")),
        }
    }

    pub(super) fn nanos(&mut self, (operand, span): Placed) -> Option<i128> {
        match operand {
            Operand::Duration(nanos) => Some(nanos),
            Operand::Integer(_) | Operand::Term(Term { ty: Type::Float, kind: TermKind::Literal(_) }) => {
                let written = self.tokens.quote(span);
                let example = if written.starts_with(|c: char| c.is_ascii_digit()) { &written } else { "5" };
                let help = format!("write `{example}s`; the units are `ns`, `us`, `ms`, `s`, `min` and `h`");
                self.fail(Diagnostic::error(span, "a duration needs a unit").help(help))
            }
            other => {
                let error = Diagnostic::error(span, format!("expected a duration, found {}", other.describe()));
                self.fail(error.help("a duration is a constant with a unit, such as `5s`"))
            }
        }
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> Option<Operand> {
        let placed = |this: &mut Self, expr: &Expr| Some((this.operand(expr)?, expr.span));
        let term = match &expr.kind {
            ExprKind::Name(name) => return self.named_operand(name, expr.span),
            ExprKind::Bool(value) => literal(Type::Bool, Value::Bool(*value)),
            ExprKind::Float(value) => literal(Type::Float, Value::Float(*value)),
            ExprKind::Text(value) => literal(Type::Text, Value::Text(value.clone())),
            ExprKind::Duration(nanos) => return Some(Operand::Duration((*nanos).into())),
            ExprKind::Integer(value, ty) => match (i128::try_from(*value), ty) {
                (Ok(value), None) => return Some(Operand::Integer(value)),
                _ => self.fit(Datum::Wide(*value), ty.unwrap_or(Type::Int(Integer::U128)), expr.span)?,
            },
            ExprKind::Negate(inner) => return self.negation(inner, expr.span),
            ExprKind::Cast(inner, ty) if ty.text == "duration" => {
                return self.duration(inner).map(|nanos| Operand::Duration(nanos.into()));
            }
            ExprKind::Call(name, _) => {
                let error = Diagnostic::error(name.span, format!("`{}` cannot be called here", name.text));
                return self
                    .fail(error.help("a pattern or an event stands in a formula or a condition of a requirement"));
            }
            ExprKind::Cast(inner, ty) => {
                let (inner, ty) = (placed(self, inner), self.type_named(ty));
                match (inner?, ty?) {
                    ((Operand::Term(from @ Term { ty: Type::Int(_), .. }), _), Type::Float) => {
                        self.fold(Type::Float, TermKind::Cast(Box::new(from)), expr.span)?
                    }
                    (inner, ty) => self.convert(inner, ty)?,
                }
            }
            ExprKind::Arithmetic(operator, left, right) => {
                let (left, right) = (placed(self, left), placed(self, right));
                return self.arithmetic(*operator, left?, right?);
            }
            ExprKind::Compare(comparison, left, right) => {
                let [left, right] = self.compared([left, right])?;
                self.comparison(*comparison, left, right)?
            }
            ExprKind::Not(_) | ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Implies(..) | ExprKind::Iff(..) => {
                self.connective(expr)?
            }
            ExprKind::Count(operator, counted) => self.count_of(operator, counted, u64::MAX)?,
            ExprKind::Extension(..) => unreachable!("properties are parsed without an extension"),
            ExprKind::Prefix(..) | ExprKind::Infix(..) | ExprKind::Quantifier(..) => {
                let error = Diagnostic::error(expr.span, "a temporal formula is not a value");
                return self.fail(error.help("use it as a condition in a `require`"));
            }
        };
        Some(Operand::Term(term))
    }

    fn named_operand(&mut self, name: &str, span: Span) -> Option<Operand> {
        let plan_term = |ty, kind| Some(Operand::Term(Term { ty, kind }));
        match self.resolve(name, span)? {
            Symbol::Input(input) => plan_term(self.spec.plan.inputs[input].ty, TermKind::Input(input)),
            Symbol::Variable(variable) => {
                plan_term(self.spec.plan.variables[variable].ty, TermKind::Variable(variable))
            }
            Symbol::Clock(clock) => Some(Operand::Clocks(clock, None)),
            Symbol::Constant(value) => Some(value),
            Symbol::Events(_) | Symbol::Refused => {
                let error = Diagnostic::error(span, format!("`{name}` is an event, not a value"));
                self.fail(error.help(format!("to test one of its fields, write `{name} && field > 0`")))
            }
        }
    }

    fn negation(&mut self, inner: &Expr, span: Span) -> Option<Operand> {
        // The least value of a signed type has no positive twin.
        if let ExprKind::Integer(magnitude, ty) = inner.kind
            && let Some(value) = 0i128.checked_sub_unsigned(magnitude)
        {
            return ty
                .map_or(Some(Operand::Integer(value)), |ty| self.fit(Datum::Int(value), ty, span).map(Operand::Term));
        }
        let operand = self.operand(inner)?;
        let zero = match &operand {
            Operand::Term(Term { ty: ty @ Type::Int(Integer { signed: false, .. }), .. }) => {
                let error = Diagnostic::error(span, format!("a `{ty}` cannot be negated"));
                return self.fail(error.help("convert it first, with `as i64`"));
            }
            Operand::Duration(_) => Operand::Duration(0),
            _ => Operand::Integer(0),
        };
        self.arithmetic(Arithmetic::Subtract, (zero, span), (operand, inner.span))
    }

    fn connective(&mut self, expr: &Expr) -> Option<Term> {
        let boolean = |kind| Term { ty: Type::Bool, kind };
        let not = |term| boolean(TermKind::Not(Box::new(term)));
        let mut all = self.each(expr.children(), |this, operand| this.term(operand, Type::Bool))?;
        let constant = all.iter().all(|one| matches!(one.kind, TermKind::Literal(_)));
        let term = match expr.kind {
            ExprKind::Not(_) => not(all.remove(0)),
            ExprKind::And(_) => boolean(TermKind::All(all)),
            ExprKind::Or(_) => not(boolean(TermKind::All(all.into_iter().map(not).gather()))),
            ExprKind::Implies(..) => not(boolean(TermKind::All(vec![all.remove(0), not(all.remove(0))]))),
            _ => boolean(TermKind::Compare(Comparison::Equal, Box::new(all.remove(0)), Box::new(all.remove(0)))),
        };
        Some(if constant { literal(Type::Bool, Value::Bool(term.holds(&NoNames) == Ok(true))) } else { term })
    }

    pub(super) fn arithmetic(&mut self, operator: Arithmetic, left: Placed, right: Placed) -> Option<Operand> {
        use Arithmetic::*;
        use Operand::{Clocks, Duration, Integer};
        let span = left.1.to(right.1);
        let count = |operand: &Operand| match operand {
            Integer(count) | Operand::Term(Term { kind: TermKind::Literal(Value::Int(count)), .. }) => Some(*count),
            _ => None,
        };
        let (numbers, is_duration) = match (&left.0, operator, &right.0) {
            (&Clocks(plus, None), Subtract, &Clocks(minus, None)) => return Some(Clocks(plus, Some(minus))),
            (&Integer(left), _, &Integer(right)) => (Some((left, right)), false),
            (&Duration(left), Add | Subtract, &Duration(right)) => (Some((left, right)), true),
            (&Duration(left), Multiply | Divide, right) => (count(right).map(|right| (left, right)), true),
            (left, Multiply, &Duration(right)) => (count(left).map(|left| (left, right)), true),
            _ => (None, false),
        };
        if let Some((left, right)) = numbers {
            return match operator.apply(I128, Datum::Int(left), Datum::Int(right)) {
                Ok(Datum::Int(value)) if !is_duration => Some(Integer(value)),
                Ok(Datum::Int(nanos)) if nanos.unsigned_abs() <= limits::DURATION.into() => Some(Duration(nanos)),
                Ok(_) => self.fail(crate::syntax::too_long(span)),
                Err(fault) => self.fault(fault, span),
            };
        }
        let (left, right) = self.unify(left, right)?;
        if !matches!(left.ty, Type::Int(_) | Type::Float) {
            let message = format!("`{}` needs numbers, but these are `{}`", operator.symbol(), left.ty);
            return self.fail(Diagnostic::error(span, message));
        } else if matches!(
            (operator, &right.kind),
            (Divide | Remainder, TermKind::Literal(Value::Int(0) | Value::Wide(0)))
        ) {
            return self.fault(Cause::DivisionByZero, span);
        }
        self.fold(left.ty, TermKind::Arithmetic(operator, Box::new(left), Box::new(right)), span).map(Operand::Term)
    }

    pub(super) fn comparison(&mut self, comparison: Comparison, left: Placed, right: Placed) -> Option<Term> {
        let span = left.1.to(right.1);
        if let (Operand::Duration(left), Operand::Duration(right)) = (&left.0, &right.0) {
            return Some(literal(Type::Bool, Value::Bool(comparison.holds(left.partial_cmp(right)))));
        }
        let (left, right) = self.unify(left, right)?;
        if !matches!(left.ty, Type::Int(_) | Type::Float)
            && !matches!(comparison, Comparison::Equal | Comparison::NotEqual)
        {
            let error = Diagnostic::error(span, format!("values of type `{}` have no order", left.ty));
            return self.fail(error.help("compare them with `==` or `!=`"));
        }
        self.fold(Type::Bool, TermKind::Compare(comparison, Box::new(left), Box::new(right)), span)
    }

    /// Both operands at one type.
    fn unify(&mut self, left: Placed, right: Placed) -> Option<(Term, Term)> {
        let is_bool = |operand: &Operand| matches!(operand, Operand::Term(Term { ty: Type::Bool, .. }));
        if is_bool(&left.0) != is_bool(&right.0) {
            let (boolean, other) = if is_bool(&left.0) { (left, right) } else { (right, left) };
            let written = self.tokens.quote(boolean.1);
            let error = Diagnostic::error(other.1, format!("expected `bool`, found {}", other.0.describe()));
            return self.fail(error.help(format!("`{written}` is a `bool`, so it is a condition by itself")));
        }
        let ty = match (&left.0, &right.0) {
            (Operand::Term(Term { ty: Type::Int(one), .. }), Operand::Term(Term { ty: Type::Int(other), .. })) => {
                Type::Int(one.join(*other).or_else(|| {
                    let message =
                        format!("no integer type holds both `{}` and `{}`", Type::Int(*one), Type::Int(*other));
                    self.fail(Diagnostic::error(right.1, message).help("convert one of them with `as`"))
                })?)
            }
            (Operand::Term(Term { kind: TermKind::Literal(_), .. }), Operand::Term(term))
            | (Operand::Term(term), _)
            | (_, Operand::Term(term)) => term.ty,
            (Operand::Integer(_), Operand::Integer(_)) => I128,
            (Operand::Duration(_), Operand::Integer(_)) => return self.nanos(right).and(None),
            (Operand::Integer(_), Operand::Duration(_)) => return self.nanos(left).and(None),
            _ => {
                let error =
                    Diagnostic::error(left.1.to(right.1), "clocks and durations cannot be combined in this way");
                return self.fail(error.help("a condition can compare `x`, or `x - y`, with a duration"));
            }
        };
        Some((self.convert(left, ty)?, self.convert(right, ty)?))
    }

    pub(super) fn convert(&mut self, (operand, span): Placed, ty: Type) -> Option<Term> {
        match (operand, ty) {
            (Operand::Term(term), _) if term.ty == ty => Some(term),
            (Operand::Integer(value), Type::Int(_)) => self.fit(Datum::Int(value), ty, span),
            (Operand::Integer(value), Type::Float) => Some(literal(ty, Value::Float(value as f64))),
            (Operand::Term(Term { ty: Type::Int(_), kind: TermKind::Literal(value) }), Type::Int(_)) => {
                self.fit(value.datum(), ty, span)
            }
            (Operand::Term(term @ Term { ty: Type::Int(_), .. }), Type::Int(_)) => {
                Some(Term { ty, kind: TermKind::Cast(Box::new(term)) })
            }
            (other, _) => {
                let help = match (&other, ty) {
                    (Operand::Term(Term { ty: Type::Int(_), .. }), Type::Float) => "convert it with `as f64`",
                    (Operand::Term(Term { ty: Type::Float, .. }), Type::Int(_)) => {
                        "an `f64` cannot become an integer; convert the integers that it meets with `as f64`"
                    }
                    (Operand::Duration(_), Type::Int(_) | Type::Float) => "write a number with no unit",
                    (Operand::Duration(_) | Operand::Clocks(..), _) => "a condition compares a clock with a duration",
                    (_, Type::Bool) => "compare it with something",
                    (_, Type::Text) => "text is written in double quotes",
                    _ => "give both sides one type",
                };
                self.fail(Diagnostic::error(span, format!("expected `{ty}`, found {}", other.describe())).help(help))
            }
        }
    }

    fn fit(&mut self, value: Datum<'_>, ty: Type, span: Span) -> Option<Term> {
        let Type::Int(integer) = ty else { unreachable!("only integer types have a range") };
        integer.fit(value).map(|value| literal(ty, value.into())).or_else(|| {
            let error = Diagnostic::error(span, format!("`{value}` does not fit in `{ty}`"));
            self.fail(error.help(format!("`{ty}` goes from {} to {}", integer.min(), integer.max())))
        })
    }

    /// The term, computed now if its operands are literals.
    fn fold(&mut self, ty: Type, kind: TermKind, span: Span) -> Option<Term> {
        let term = Term { ty, kind };
        if !term.children().iter().all(|child| matches!(child.kind, TermKind::Literal(_))) {
            return Some(term);
        }
        match term.evaluate(&NoNames) {
            Ok(value) => Some(literal(ty, value.into())),
            Err(fault) => self.fault(fault, span),
        }
    }

    fn fault<T>(&mut self, fault: Cause, span: Span) -> Option<T> {
        self.fail(Diagnostic::error(
            span,
            if fault == Cause::Overflow { "this overflows" } else { "this divides by zero" },
        ))
    }
}
