//! A key or a variable in three words. Short text allocates nothing.

use compact_str::CompactString;
use enforce_runtime::Datum;

/// A [`Value`](crate::plan::Value) that is kept for each of many instances. Floats are equal when their bits are.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scalar {
    Bool(bool),
    Int(Unaligned<i128>),
    Wide(Unaligned<u128>),
    Float(u64),
    Text(CompactString),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(8))]
pub(super) struct Unaligned<T: Copy>(T);

impl From<Datum<'_>> for Scalar {
    #[inline]
    fn from(datum: Datum<'_>) -> Scalar {
        match datum {
            Datum::Bool(value) => Scalar::Bool(value),
            Datum::Int(value) => Scalar::Int(Unaligned(value)),
            Datum::Wide(value) => Scalar::Wide(Unaligned(value)),
            Datum::Float(value) => Scalar::Float(value.to_bits()),
            Datum::Text(text) => Scalar::Text(text.into()),
            Datum::Duration(nanos) => Scalar::Int(Unaligned(nanos.into())),
        }
    }
}

impl Scalar {
    #[inline(always)]
    pub fn datum(&self) -> Datum<'_> {
        match self {
            Scalar::Bool(value) => Datum::Bool(*value),
            Scalar::Int(value) => Datum::Int(value.0),
            Scalar::Wide(value) => Datum::Wide(value.0),
            Scalar::Float(bits) => Datum::Float(f64::from_bits(*bits)),
            Scalar::Text(text) => Datum::Text(text),
        }
    }

    /// A number that is no greater than that of any later value of its type.
    pub fn rank(&self) -> u128 {
        match self {
            Scalar::Bool(_) | Scalar::Float(_) => 0,
            Scalar::Int(value) => value.0 as u128 ^ 1 << 127,
            Scalar::Wide(value) => value.0,
            Scalar::Text(text) => {
                let (mut first, length) = ([0; 16], text.len().min(16));
                first[..length].copy_from_slice(&text.as_bytes()[..length]);
                u128::from_be_bytes(first)
            }
        }
    }
}
