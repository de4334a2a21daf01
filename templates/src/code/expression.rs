//! Expressions. Each is a literal, or one of a syntax's *forms* with a name and operands. Constants are folded,
//! because strict compilers object to a test that cannot fail.

use enforce_compiler::plan::{Comparison, Value};
use std::rc::Rc;

/// How a value is represented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A truth value.
    Bool,
    /// A position, a count or a few bits: at least 32 bits, with a sign.
    Index,
    /// A time, or any integer but a `u64`: 64 bits with a sign.
    Int,
    /// A `u64`.
    Unsigned,
    /// An `i128` or a `u128`.
    Wide,
    /// An `f64`.
    Float,
    /// A `str`.
    Text,
    /// Any other type, by its name in the syntax.
    Named(&'static str),
}

impl Type {
    /// Its name in a syntax.
    pub fn name(self) -> &'static str {
        match self {
            Type::Bool => "bool",
            Type::Index => "index",
            Type::Int => "i64",
            Type::Unsigned => "u64",
            Type::Wide => "wide",
            Type::Float => "f64",
            Type::Text => "str",
            Type::Named(name) => name,
        }
    }
}

/// An expression with its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// The type of its value.
    pub ty: Type,
    pub(super) node: Rc<Node>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Node {
    Literal(Value),
    Form { form: &'static str, name: String, operands: Vec<Expr> },
}

const COMPARISONS: [(&str, Comparison); 6] = {
    use Comparison::*;
    [("==", Equal), ("!=", NotEqual), ("<", Less), ("<=", AtMost), (">", Greater), (">=", AtLeast)]
};

impl Expr {
    /// A constant.
    pub fn literal(ty: Type, value: Value) -> Expr {
        Expr { ty, node: Rc::new(Node::Literal(value)) }
    }

    /// A time or a duration. One past the end of time is as good as the end.
    pub fn time(nanos: impl Into<i128>) -> Expr {
        Expr::literal(Type::Int, Value::Int(nanos.into().clamp((-i64::MAX).into(), i64::MAX.into())))
    }

    /// A form that has a name in it.
    pub fn named(ty: Type, form: &'static str, name: impl Into<String>, operands: &[&Expr]) -> Expr {
        let operands = operands.iter().map(|&operand| operand.clone()).collect();
        Expr { ty, node: Rc::new(Node::Form { form, name: name.into(), operands }) }
    }

    /// A form that has none.
    pub fn form(ty: Type, form: &'static str, operands: &[&Expr]) -> Expr {
        Expr::named(ty, form, "", operands)
    }

    /// A local variable or a parameter.
    pub fn local(ty: Type, name: impl Into<String>) -> Expr {
        Expr::named(ty, "local", name, &[])
    }

    /// The same name in another form.
    pub fn in_form(&self, form: &'static str) -> Expr {
        Expr::named(self.ty, form, self.name(), &[])
    }

    /// Whether it is of this form.
    pub fn is_form(&self, wanted: &str) -> bool {
        matches!(*self.node, Node::Form { form, .. } if form == wanted)
    }

    /// The name in it; empty if there is none.
    pub fn name(&self) -> &str {
        if let Node::Form { name, .. } = &*self.node { name } else { "" }
    }

    /// Its value, if it is a constant truth value.
    pub fn truth(&self) -> Option<bool> {
        if let Node::Literal(Value::Bool(value)) = *self.node { Some(value) } else { None }
    }

    /// Its value, if it is a constant integer.
    pub fn number(&self) -> Option<i128> {
        if let Node::Literal(Value::Int(value)) = *self.node { Some(value) } else { None }
    }

    /// Whether it or an expression inside it passes `test`.
    pub fn any(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        test(self) || matches!(&*self.node, Node::Form { operands, .. } if operands.iter().any(|one| one.any(test)))
    }

    /// The value in another type of number. Between `Int` and `Unsigned`, the bits stay as they are.
    pub fn to(&self, ty: Type) -> Expr {
        match (self.truth().map(i128::from).or(self.number()), ty) {
            _ if self.ty == ty => self.clone(),
            (Some(value), Type::Float) => Expr::literal(ty, Value::Float(value as f64)),
            (Some(value), Type::Wide) => Expr::literal(ty, Value::Int(value)),
            (Some(value), Type::Unsigned) => Expr::literal(ty, Value::Int((value as u64).into())),
            (Some(value), _) => Expr::literal(ty, Value::Int((value as i64).into())),
            (None, Type::Index) if self.ty == Type::Bool => Expr::form(ty, "bit", &[self]),
            _ if self.ty == Type::Bool => self.to(Type::Index).to(ty),
            (None, Type::Float) => Expr::form(ty, "to_f64", &[self]),
            (None, Type::Unsigned) => Expr::form(ty, "to_u64", &[self]),
            (None, Type::Wide) => Expr::form(ty, "to_wide", &[self]),
            (None, Type::Index) => Expr::form(ty, "to_index", &[self]),
            (None, _) => Expr::form(ty, "to_i64", &[self]),
        }
    }

    /// `other`, in the type of this one if it is a plain number.
    pub(super) fn matching(&self, other: impl Into<Expr>) -> Expr {
        let other = other.into();
        if other.number().is_some() { other.to(self.ty) } else { other }
    }

    /// An operator whose operands and result have one type, and which cannot overflow.
    pub fn apply(&self, operator: &'static str, other: impl Into<Expr>) -> Expr {
        let other = self.matching(other);
        match (self.number(), operator, other.number()) {
            (_, "+" | "-" | "|" | "<<" | ">>" | "after", Some(0)) | (_, "*", Some(1)) => self.clone(),
            (Some(0), "*" | "<<", _) => self.clone(),
            (Some(0), "+" | "|", _) | (_, "&", Some(0)) => other,
            (Some(left), "+", Some(right)) => Expr::literal(self.ty, Value::Int(left + right)),
            _ => Expr::form(self.ty, operator, &[self, &other]),
        }
    }

    /// `+`.
    pub fn plus(&self, other: impl Into<Expr>) -> Expr {
        self.apply("+", other)
    }

    /// `-`.
    pub fn minus(&self, other: impl Into<Expr>) -> Expr {
        self.apply("-", other)
    }

    /// The instant that much later, or the end of time.
    pub fn after(&self, nanos: impl Into<i128>) -> Expr {
        self.apply("after", Expr::time(nanos))
    }

    /// Whether any of these bits is set.
    pub fn has(&self, bits: impl Into<Expr>) -> Expr {
        self.apply("&", bits).is("!=", 0)
    }

    /// A comparison, by its symbol.
    pub fn is(&self, symbol: &'static str, other: impl Into<Expr>) -> Expr {
        let other = self.matching(other);
        let (_, comparison) = COMPARISONS.into_iter().find(|(known, _)| *known == symbol).expect("a comparison");
        match (self.number(), other.number()) {
            (Some(left), Some(right)) => comparison.holds(Some(left.cmp(&right))).into(),
            (Some(_), None) => other.is(comparison.mirrored().symbol(), self),
            (None, Some(0)) if self.ty == Type::Unsigned && matches!(symbol, "<" | ">=") && self.is_pure() => {
                (symbol == ">=").into()
            }
            _ if *self == other && self.ty != Type::Float && self.is_pure() => {
                comparison.holds(Some(std::cmp::Ordering::Equal)).into()
            }
            _ => Expr::form(Type::Bool, symbol, &[self, &other]),
        }
    }

    /// Whether evaluating it records no fault.
    pub fn is_pure(&self) -> bool {
        !self.any(&|one| one.is_form("checked") || one.is_form("narrowed"))
    }

    /// Negation.
    pub fn not(&self) -> Expr {
        match &*self.node {
            Node::Literal(value) => (*value == Value::Bool(false)).into(),
            Node::Form { form: "not", operands, .. } => operands[0].clone(),
            Node::Form { form, operands, .. } => match COMPARISONS.iter().find(|(symbol, _)| symbol == form) {
                Some((_, comparison)) if operands[0].ty != Type::Float => {
                    operands[0].is(comparison.negated().symbol(), &operands[1])
                }
                _ => Expr::form(Type::Bool, "not", &[self]),
            },
        }
    }

    /// `and` or `or`, which stop early, or `both` or `either`, which need not.
    pub fn join(&self, form: &'static str, other: impl Into<Expr>) -> Expr {
        let (other, neutral) = (other.into(), matches!(form, "and" | "both"));
        match (self.truth(), other.truth()) {
            (Some(value), _) if value == neutral => other,
            (Some(_), _) => self.clone(),
            (_, Some(value)) if value == neutral => self.clone(),
            (_, Some(_)) if self.is_pure() => other,
            _ if *self == other => other,
            _ => {
                // Linters object to a test that is repeated, or that another rules out.
                let (known, all) = (self.joined(neutral), other.joined(neutral));
                let [fixes, excludes] = if neutral { ["==", "!="] } else { ["!=", "=="] };
                let is_decided = |one: &Expr, symbol: &str| {
                    one.is_form(symbol) && known.iter().any(|it| it.is_form(fixes) && one.differs_in_number(it))
                };
                if all.iter().any(|one| is_decided(one, fixes)) && self.is_pure() && other.is_pure() {
                    return (!neutral).into();
                }
                let new = Vec::from_iter(
                    all.iter()
                        .copied()
                        .filter(|one| !one.is_pure() || !known.contains(one) && !is_decided(one, excludes)),
                );
                let parts = if new.len() == all.len() { vec![&other] } else { new };
                parts.into_iter().fold(self.clone(), |all, one| Expr::form(Type::Bool, form, &[&all, one]))
            }
        }
    }

    /// What it is a conjunction of, or else a disjunction.
    fn joined(&self, is_conjunction: bool) -> Vec<&Expr> {
        let forms = if is_conjunction { ["and", "both"] } else { ["or", "either"] };
        let (mut parts, mut open) = (Vec::new(), vec![self]);
        while let Some(next) = open.pop() {
            match &*next.node {
                Node::Form { form, operands, .. } if forms.contains(form) => open.extend(operands.iter().rev()),
                _ => parts.push(next),
            }
        }
        parts
    }

    /// Whether both compare one thing, with different numbers.
    fn differs_in_number(&self, other: &Expr) -> bool {
        let (Node::Form { operands: ours, .. }, Node::Form { operands: theirs, .. }) = (&*self.node, &*other.node)
        else {
            return false;
        };
        let differ = |(one, other): (i128, i128)| one != other && ours[0] == theirs[0];
        ours[1].number().zip(theirs[1].number()).is_some_and(differ)
    }

    /// `&&`.
    pub fn and(&self, other: impl Into<Expr>) -> Expr {
        self.join("and", other)
    }

    /// `||`.
    pub fn or(&self, other: impl Into<Expr>) -> Expr {
        self.join("or", other)
    }

    /// Whether all hold.
    pub fn all(each: impl IntoIterator<Item = Expr>) -> Expr {
        each.into_iter().fold(true.into(), |all: Expr, one| all.and(one))
    }

    /// Whether any holds.
    pub fn some(each: impl IntoIterator<Item = Expr>) -> Expr {
        each.into_iter().fold(false.into(), |all: Expr, one| all.or(one))
    }

    /// `yes` if this holds, and otherwise `no`. Both may be evaluated.
    pub fn select(&self, yes: impl Into<Expr>, no: impl Into<Expr>) -> Expr {
        let yes = yes.into();
        let no = yes.matching(no);
        match self.truth() {
            Some(true) => yes,
            Some(false) => no,
            None => Expr::form(yes.ty, "select", &[self, &yes, &no]),
        }
    }

    /// The same for times, where the test is hard to predict and so should not branch.
    pub fn blend(&self, yes: Expr, no: Expr) -> Expr {
        if self.truth().is_some() {
            self.select(yes, no)
        } else {
            Expr::form(Type::Int, "blend", &[self, &yes, &yes.matching(no)])
        }
    }
}

impl From<&Expr> for Expr {
    fn from(expression: &Expr) -> Expr {
        expression.clone()
    }
}

impl From<bool> for Expr {
    fn from(value: bool) -> Expr {
        Expr::literal(Type::Bool, Value::Bool(value))
    }
}

impl From<i32> for Expr {
    fn from(value: i32) -> Expr {
        Expr::literal(Type::Index, Value::Int(value.into()))
    }
}

impl From<usize> for Expr {
    /// No queue grows to the greatest index, so that stands for any count above it.
    fn from(value: usize) -> Expr {
        i32::try_from(value).unwrap_or(i32::MAX).into()
    }
}
