//! Formulas, and the ranges and arithmetic inside them.
//! A guard or a regex's condition is a formula with no temporal operator.

/// A formula, read at a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// `true` or `false`.
    Constant(bool),
    /// The step is this event.
    Event(usize),
    /// A boolean signal.
    Signal(usize),
    /// A comparison on data. It is false on an event that lacks a field it reads.
    Compare(Term, Relation, Term),
    /// A clock against a duration.
    Clock(usize, Relation, u64),
    /// `count[range](operand) relation limit`.
    Count(Option<Range>, Box<Formula>, Relation, u64),
    /// Negation.
    Not(Box<Formula>),
    /// A boolean connective.
    Logic(Connective, Box<Formula>, Box<Formula>),
    /// A temporal operator with one operand.
    Unary(Unary, Option<Range>, Box<Formula>),
    /// A temporal operator with two.
    Binary(Binary, Option<Range>, Box<Formula>, Box<Formula>),
}

/// A boolean connective.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    /// `&&`
    And,
    /// `||`
    Or,
    /// `->`
    Implies,
    /// `<->`
    Iff,
}

/// A temporal operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `next`, `X`
    Next,
    /// `weak_next`
    WeakNext,
    /// `always`, `G`
    Always,
    /// `eventually`, `F`
    Eventually,
    /// `previously`, `Y`
    Previously,
    /// `once`, `O`
    Once,
    /// `historically`, `H`
    Historically,
}

/// A temporal operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// `until`, `U`
    Until,
    /// `unless`, `W`
    Unless,
    /// `release`, `R`
    Release,
    /// `since`, `S`
    Since,
}

/// A range of ages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    /// The least age.
    pub from: u64,
    /// The upper bound.
    pub to: Option<u64>,
    /// Whether the upper bound is itself in the range.
    pub inclusive: bool,
}

/// A comparison operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `==`
    Equal,
    /// `!=`
    Unequal,
    /// `>=`
    AtLeast,
    /// `>`
    Greater,
}

/// An integer expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// A literal.
    Constant(i64),
    /// A field of the event.
    Field(usize),
    /// An integer signal.
    Signal(usize),
    /// A variable.
    Variable(usize),
    /// `+`
    Sum(Box<Term>, Box<Term>),
    /// `-`
    Difference(Box<Term>, Box<Term>),
    /// `*`
    Product(Box<Term>, Box<Term>),
}

impl Formula {
    /// `left connective right`.
    pub fn logic(connective: Connective, left: Self, right: Self) -> Self {
        Self::Logic(connective, left.into(), right.into())
    }

    /// `always self`, with no range.
    pub fn always(self) -> Self {
        Self::Unary(Unary::Always, None, self.into())
    }

    /// Whether it has a range or a `count`, and so no exact verdict.
    pub fn is_bounded(&self) -> bool {
        let bounded = |it| matches!(it, &Self::Count(..) | &Self::Unary(_, Some(_), _) | &Self::Binary(_, Some(_), ..));
        self.subformulas().into_iter().any(bounded)
    }

    /// Whether its truth at a step is known at that step.
    pub fn is_about_the_past(&self) -> bool {
        !self.subformulas().into_iter().any(Self::looks_ahead)
    }

    /// Whether its outermost operator is about the future.
    pub(crate) fn looks_ahead(&self) -> bool {
        use {Binary::*, Unary::*};
        matches!(
            self,
            Self::Unary(Next | WeakNext | Always | Eventually, ..) | Self::Binary(Until | Unless | Release, ..)
        )
    }

    pub(crate) fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Constant(_) | Self::Event(_) | Self::Signal(_) | Self::Compare(..) | Self::Clock(..) => vec![],
            Self::Count(_, operand, ..) | Self::Not(operand) | Self::Unary(_, _, operand) => vec![operand],
            Self::Logic(_, left, right) | Self::Binary(_, _, left, right) => vec![left, right],
        }
    }

    /// Every subformula, each after its operands, so the formula itself is last.
    pub(crate) fn subformulas(&self) -> Vec<&Self> {
        self.operands().into_iter().flat_map(Self::subformulas).chain([self]).collect()
    }
}

impl std::ops::Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(self.into())
    }
}

impl Connective {
    pub(crate) fn apply(self, left: bool, right: bool) -> bool {
        match self {
            Self::And => left && right,
            Self::Or => left || right,
            Self::Implies => !left || right,
            Self::Iff => left == right,
        }
    }
}

impl Range {
    pub(crate) fn contains(self, age: u64) -> bool {
        age >= self.from && !self.ends_before(age)
    }

    pub(crate) fn ends_before(self, age: u64) -> bool {
        self.to.is_some_and(|to| if self.inclusive { age > to } else { age >= to })
    }
}

impl Relation {
    pub(crate) fn holds<T: Ord>(self, left: T, right: T) -> bool {
        match self {
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::AtLeast => left >= right,
            Self::Greater => left > right,
        }
    }
}

impl Term {
    /// Its value at a step, or `None` if the step lacks a field it reads.
    pub(crate) fn value(&self, step: &super::Step, variables: &[i64]) -> Option<i64> {
        let of = |term: &Self| term.value(step, variables);
        Some(match self {
            Self::Constant(value) => *value,
            Self::Field(field) => step.fields[*field]?,
            Self::Signal(signal) => step.signals[*signal],
            Self::Variable(variable) => variables[*variable],
            Self::Sum(left, right) => of(left)? + of(right)?,
            Self::Difference(left, right) => of(left)? - of(right)?,
            Self::Product(left, right) => of(left)? * of(right)?,
        })
    }

    pub(crate) fn reads_only(&self, fields: &[usize]) -> bool {
        match self {
            Self::Constant(_) | Self::Signal(_) | Self::Variable(_) => true,
            Self::Field(field) => fields.contains(field),
            Self::Sum(left, right) | Self::Difference(left, right) | Self::Product(left, right) => {
                left.reads_only(fields) && right.reads_only(fields)
            }
        }
    }
}
