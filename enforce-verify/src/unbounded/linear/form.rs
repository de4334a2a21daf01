//! Linear forms and constraints. Every operation is checked: a number past 64 bits stops the search.

use crate::engine::{Decided, Stop};
use smallvec::{SmallVec, smallvec};

/// A constant, and then the coefficient of each dimension up to the last that is not zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Form(pub(super) SmallVec<[i64; 12]>);

/// What a [`Constraint`] says of its form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Relation {
    Zero,
    NonNegative,
    MultipleOf(i64),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constraint {
    pub relation: Relation,
    pub form: Form,
}

/// The number, if it and its negation fit in 64 bits.
#[inline]
pub fn fitting(number: i128) -> Decided<i64> {
    if number.unsigned_abs() <= i64::MAX as u128 { Ok(number as i64) } else { Err(too_large()) }
}

#[cold]
fn too_large() -> Stop {
    Stop::Beyond("a number grew past 64 bits".into())
}

pub fn gcd(one: i64, other: i64) -> i64 {
    crate::model::gcd(one.unsigned_abs(), other.unsigned_abs()) as i64
}

impl Form {
    pub fn constant(value: i64) -> Form {
        Form(smallvec![value])
    }

    pub fn dimension(dimension: usize) -> Form {
        Form::constant(0).with(dimension, 1)
    }

    pub fn offset(&self) -> i64 {
        self.0[0]
    }

    pub fn coefficients(&self) -> &[i64] {
        &self.0[1..]
    }

    /// The memory of a constraint on it.
    pub fn bytes(&self) -> usize {
        size_of::<Constraint>() + if self.0.spilled() { self.0.capacity() * size_of::<i64>() } else { 0 }
    }

    pub fn as_constant(&self) -> Option<i64> {
        (self.0.len() == 1).then(|| self.0[0])
    }

    #[inline]
    pub fn at(&self, dimension: usize) -> i64 {
        self.0.get(dimension + 1).copied().unwrap_or(0)
    }

    /// The dimensions that it reads, with their coefficients.
    pub fn terms(&self) -> impl Iterator<Item = (usize, i64)> {
        self.coefficients().iter().copied().enumerate().filter(|&(_, coefficient)| coefficient != 0)
    }

    pub fn with(mut self, dimension: usize, coefficient: i64) -> Form {
        self.0.resize(self.0.len().max(dimension + 2), 0);
        self.0[dimension + 1] = coefficient;
        self.trimmed()
    }

    pub(super) fn trimmed(mut self) -> Form {
        self.0.truncate(1 + self.coefficients().iter().rposition(|&one| one != 0).map_or(0, |last| last + 1));
        self
    }

    pub fn negated(mut self) -> Form {
        self.0.iter_mut().for_each(|number| *number = -*number);
        self
    }

    pub fn plus(mut self, more: i64) -> Decided<Form> {
        self.0[0] = fitting(i128::from(self.0[0]) + i128::from(more))?;
        Ok(self)
    }

    /// `own` times it, plus `times` times `other`.
    pub fn combined(&self, own: i64, other: &Form, times: i64) -> Decided<Form> {
        let (one, other) = (&self.0[..], &other.0[..]);
        let mut sum: SmallVec<_> = smallvec![0; one.len().max(other.len())];
        for (at, number) in sum.iter_mut().enumerate() {
            let term = |form: &[i64], factor| i128::from(form.get(at).copied().unwrap_or(0)) * i128::from(factor);
            *number = fitting(term(one, own) + term(other, times))?;
        }
        Ok(Form(sum).trimmed())
    }

    pub fn times(&self, factor: i64) -> Decided<Form> {
        self.combined(factor, &Form::constant(0), 0)
    }

    pub fn less(&self, other: &Form) -> Decided<Form> {
        self.combined(1, other, -1)
    }

    /// The form with `values` in place of its first dimensions.
    pub fn after(&self, values: &[Form]) -> Decided<Form> {
        self.terms().try_fold(Form::constant(self.offset()), |sum, (dimension, coefficient)| {
            match values.get(dimension) {
                Some(value) => sum.combined(1, value, coefficient),
                None => sum.combined(1, &Form::dimension(dimension), coefficient),
            }
        })
    }

    /// The form with each dimension moved to a place of its own.
    pub fn renamed(&self, place: impl Fn(usize) -> usize) -> Form {
        self.terms().fold(Form::constant(self.offset()), |form, (from, number)| form.with(place(from), number))
    }

    /// Its value at a point, whose missing coordinates are zero.
    #[inline]
    pub fn value(&self, point: &[i64]) -> Decided<i128> {
        let mut terms = self.coefficients().iter().zip(point).map(|(&one, &other)| i128::from(one) * i128::from(other));
        terms.try_fold(self.offset().into(), i128::checked_add).ok_or_else(too_large)
    }

    pub fn zero(self) -> Constraint {
        Constraint { relation: Relation::Zero, form: self }
    }

    pub fn non_negative(self) -> Constraint {
        Constraint { relation: Relation::NonNegative, form: self }
    }

    pub fn positive(self) -> Decided<Constraint> {
        Ok(self.plus(-1)?.non_negative())
    }

    pub fn multiple_of(self, modulus: i64) -> Constraint {
        Constraint { relation: Relation::MultipleOf(modulus), form: self }
    }
}

impl Constraint {
    #[inline]
    pub fn holds(&self, point: &[i64]) -> Decided<bool> {
        let value = self.form.value(point)?;
        Ok(match self.relation {
            Relation::Zero => value == 0,
            Relation::NonNegative => value >= 0,
            Relation::MultipleOf(modulus) => value % i128::from(modulus) == 0,
        })
    }

    pub fn after(&self, values: &[Form]) -> Decided<Constraint> {
        Ok(Constraint { relation: self.relation, form: self.form.after(values)? })
    }

    /// The ways in which it can be false, which exclude each other.
    pub fn negations(&self) -> impl Iterator<Item = Decided<Constraint>> {
        let count = match self.relation {
            Relation::Zero => 2,
            Relation::NonNegative => 1,
            Relation::MultipleOf(modulus) => modulus - 1,
        };
        (1..=count).map(|way| match self.relation {
            Relation::MultipleOf(modulus) => Ok(self.form.clone().plus(way)?.multiple_of(modulus)),
            _ if way == 1 => self.form.clone().negated().positive(),
            _ => self.form.clone().positive(),
        })
    }

    /// The forms that it says are not negative.
    pub fn half_spaces(&self) -> Vec<Form> {
        match self.relation {
            Relation::Zero => vec![self.form.clone(), self.form.clone().negated()],
            Relation::NonNegative => vec![self.form.clone()],
            Relation::MultipleOf(_) => Vec::new(),
        }
    }

    /// The same constraint without `dimension`, wherever `equation` is zero.
    pub(super) fn without(&self, dimension: usize, equation: &Form) -> Decided<Constraint> {
        let (own, pivot) = (self.form.at(dimension), equation.at(dimension));
        if own == 0 {
            return Ok(self.clone());
        }
        let relation = match self.relation {
            Relation::MultipleOf(modulus) => {
                Relation::MultipleOf(fitting(i128::from(modulus) * i128::from(pivot.abs()))?)
            }
            other => other,
        };
        Ok(Constraint { relation, form: self.form.combined(pivot.abs(), equation, -own * pivot.signum())? })
    }
}
