//! A key, field, signal, variable or clock, borrowed for a report.

use crate::Time;
use core::fmt;

/// A value in a report. It prints as it would be written in a property, so text is quoted and escaped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Datum<'a> {
    /// A `bool`.
    Bool(bool),
    /// Any integer but a `u128`.
    Int(i128),
    /// A `u128`.
    Wide(u128),
    /// An `f64`.
    Float(f64),
    /// A `str`.
    Text(&'a str),
    /// A clock's reading, in nanoseconds.
    Duration(u64),
}

impl fmt::Display for Datum<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Datum::Bool(value) => value.fmt(f),
            Datum::Int(value) => value.fmt(f),
            Datum::Wide(value) => value.fmt(f),
            Datum::Float(value) => write!(f, "{value:?}"),
            Datum::Text(value) => write!(f, "{value:?}"),
            Datum::Duration(nanos) => write!(f, "{}s", Time::from_nanos(*nanos)),
        }
    }
}
