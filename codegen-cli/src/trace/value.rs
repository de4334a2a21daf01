//! Reads a cell as a value of a key's, a field's or a signal's type.

use super::cells::not_utf8;
use super::number::{self, Decimal, Marks};
use crate::error::{Error, Result};
use crate::text::quoted;
use enforce_compiler::plan::{Integer, Type, Value};
use enforce_runtime::Datum;

/// A data frame with gaps writes its booleans as floats.
const BOOLEANS: [(&str, &str); 7] =
    [("false", "true"), ("0", "1"), ("no", "yes"), ("off", "on"), ("f", "t"), ("n", "y"), ("0.0", "1.0")];

/// Overwrites `value`, which is of type `ty`, with what `cell` says.
#[inline(always)]
pub fn read(cell: &[u8], ty: Type, marks: &mut Marks, value: &mut Value) -> Result<()> {
    match (value, ty) {
        (Value::Bool(value), _) => *value = boolean(cell)?,
        (Value::Text(value), _) => {
            value.clear();
            value.push_str(text(cell)?);
        }
        (Value::Int(value), Type::Int(ty)) if ty.bits < 128 => match number::plain(cell) {
            Some((digits, 0)) if u128::from(digits) <= ty.max() => *value = digits.into(),
            _ => {
                if let Datum::Int(read) = integer(cell, ty, marks)? {
                    *value = read;
                }
            }
        },
        (value, Type::Int(ty)) => *value = integer(cell, ty, marks)?.into(),
        (value, _) => *value = Value::Float(float(cell, marks)?),
    }
    Ok(())
}

#[inline]
fn text(cell: &[u8]) -> Result<&str> {
    str::from_utf8(cell).map_err(|_| not_utf8())
}

#[inline]
fn boolean(cell: &[u8]) -> Result<bool> {
    // The value is as good as random, so the usual spellings are told apart with no branch.
    if let [digit @ (b'0' | b'1')] = cell {
        return Ok(*digit == b'1');
    }
    let (is_true, word) = (cell.len() == 4, cell.last_chunk::<4>());
    let expected = std::hint::select_unpredictable(is_true, (b"true", b't', 4), (b"alse", b'f', 5));
    match word == Some(expected.0) && cell[0] == expected.1 && cell.len() == expected.2 {
        true => Ok(is_true),
        false => spelt_boolean(cell),
    }
}

#[inline(never)]
fn spelt_boolean(cell: &[u8]) -> Result<bool> {
    let is = |word: &str| cell.trim_ascii().eq_ignore_ascii_case(word.as_bytes());
    match BOOLEANS.iter().find(|(no, yes)| is(no) || is(yes)) {
        Some((_, yes)) => Ok(is(yes)),
        None => Err(not_a(cell, Type::Bool).help("write true or false, 1 or 0, yes or no")),
    }
}

/// Makes `word` the opposite of the boolean in `cell`, spelt in the same way and the same letter case.
pub fn negate(cell: &str, word: &mut String) {
    let opposite = |&(no, yes): &(&'static str, &'static str)| {
        [(no, yes), (yes, no)].into_iter().find(|(word, _)| cell.eq_ignore_ascii_case(word)).map(|(_, other)| other)
    };
    BOOLEANS.iter().find_map(opposite).unwrap_or(cell).clone_into(word);
    let capitals = match cell.starts_with(char::is_uppercase) {
        true if cell.contains(char::is_lowercase) => 1,
        true => word.len(),
        false => 0,
    };
    word[..capitals].make_ascii_uppercase();
}

#[inline(never)]
fn integer(cell: &[u8], ty: Integer, marks: &mut Marks) -> Result<Datum<'static>> {
    let text = text(cell)?;
    let (is_negative, magnitude) = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(hex) => (false, u128::from_str_radix(hex, 16).ok()),
        None => {
            Decimal::parse(&marks.standard(text, true)?).map_or((false, None), |one| (one.is_negative, one.whole()))
        }
    };
    let magnitude = magnitude.ok_or_else(|| not_a(cell, Type::Int(ty)))?;
    let value =
        if is_negative { 0i128.checked_sub_unsigned(magnitude).map(Datum::Int) } else { Some(Datum::Wide(magnitude)) };
    value.and_then(|value| ty.fit(value)).ok_or_else(|| {
        let range = format!("`{}` holds {} to {}", Type::Int(ty), ty.min(), ty.max());
        Error::new(format!("{} is out of range: {range}", quoted(cell))).help("declare a wider type in the spec")
    })
}

#[inline(never)]
fn float(cell: &[u8], marks: &mut Marks) -> Result<f64> {
    // Both operands are exact below 2^53, so their quotient is correctly rounded.
    if let Some((digits @ ..0x20_0000_0000_0000, places)) = number::plain(cell)
        && (places == 0 || marks.accept_point())
    {
        return Ok(digits as f64 / 10u64.pow(places as u32) as f64);
    }
    match marks.standard(text(cell)?, false)?.parse::<f64>() {
        Ok(value) if value.is_infinite() && cell.iter().any(u8::is_ascii_digit) => {
            Err(Error::new(format!("{} is out of range for `f64`", quoted(cell))))
        }
        Ok(value) => Ok(value),
        Err(_) => Err(not_a(cell, Type::Float)),
    }
}

#[cold]
fn not_a(cell: &[u8], ty: Type) -> Error {
    match cell.trim_ascii() {
        [] => Error::new(format!("the cell is empty, but must hold a value of type `{ty}`")),
        _ => Error::new(format!("{} is not a value of type `{ty}`", quoted(cell))),
    }
}
