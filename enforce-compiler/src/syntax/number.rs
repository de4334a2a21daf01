//! Reads number literals: Rust's integers and floats, and durations.

use super::ast::ExprKind;
use crate::plan::{Type, UNITS};
use crate::{Diagnostic, Span, limits};

pub fn parse(written: &str, span: Span) -> Result<ExprKind, Diagnostic> {
    let text = written.replace('_', "");
    let (radix, body) = match text.get(..2) {
        Some("0x") => (16, &text[2..]),
        Some("0o") => (8, &text[2..]),
        Some("0b") => (2, &text[2..]),
        _ => (10, &text[..]),
    };
    let (digits, suffix) = body.split_at(suffix_start(body, radix));
    let malformed = || Diagnostic::error(span, format!("`{written}` is not a number"));
    let fractional = radix == 10 && digits.contains(['.', 'e', 'E']);

    if let Some(&(_, unit)) = UNITS.iter().find(|(name, _)| *name == suffix && radix == 10) {
        return duration(digits, unit, span).map(ExprKind::Duration);
    }
    match (Type::named(suffix), suffix) {
        (None, "") | (Some(Type::Float), _) if fractional || !suffix.is_empty() => {
            digits.parse().ok().filter(|value: &f64| value.is_finite()).map(ExprKind::Float).ok_or_else(malformed)
        }
        (ty @ Some(Type::Int(_)), _) | (ty @ None, "") => match u128::from_str_radix(digits, radix) {
            Ok(value) => Ok(ExprKind::Integer(value, ty)),
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
                Err(Diagnostic::error(span, "this integer is too large").help("the widest type is `u128`"))
            }
            Err(_) => Err(malformed()),
        },
        _ => Err(Diagnostic::error(span, format!("unknown unit `{suffix}`"))
            .help("the units are `ns`, `us`, `ms`, `s`, `min` and `h`")),
    }
}

fn suffix_start(body: &str, radix: u32) -> usize {
    let starts_exponent = |at: usize| {
        let mut after = body[at..].chars();
        radix == 10 && matches!((after.next(), after.next()), (Some('e' | 'E'), Some('0'..='9' | '+' | '-')))
    };
    let is_suffix = |&(at, c): &(usize, char)| !c.is_digit(radix.max(10)) && !".+-".contains(c) && !starts_exponent(at);
    body.char_indices().find(is_suffix).map_or(body.len(), |(at, _)| at)
}

/// Exact: `0.1s` never passes through a float.
fn duration(digits: &str, unit: u64, span: Span) -> Result<u64, Diagnostic> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    if digits.contains(['e', 'E']) {
        return Err(Diagnostic::error(span, "a duration cannot have an exponent").help("use a different unit"));
    }
    let too_fine = || Diagnostic::error(span, "this duration is not whole nanoseconds").help("round it to `1ns`");
    let scale = u32::try_from(fraction.len()).ok().filter(|&places| places <= 18).ok_or_else(too_fine)?;
    let scaled = format!("{whole}{fraction}").parse::<u128>().ok().and_then(|value| value.checked_mul(unit.into()));
    match scaled.map(|scaled| (scaled / 10u128.pow(scale), scaled % 10u128.pow(scale))) {
        Some((nanos, 0)) if nanos <= limits::DURATION.into() => Ok(nanos as u64),
        Some((_, 1..)) => Err(too_fine()),
        _ => Err(too_long(span)),
    }
}

pub fn too_long(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this duration is too long").help("the limit is 2^62 ns, about 146 years")
}
