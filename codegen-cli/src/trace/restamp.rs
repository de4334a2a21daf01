//! Writes a stamp as a time cell, after the model of another cell of the trace: in the same unit or zone, with the
//! same marks, and with at least as many decimal places. Reading the result gives the stamp back exactly.

use super::stamp::{self, Notation, SECOND, Stamp};
use crate::error::{Error, Result};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::Offset;

const DAY: Stamp = 86_400 * SECOND;
/// The length of `2026-03-29`.
const DATE: usize = 10;

/// How a trace writes its times.
pub struct Style<'a> {
    pub notation: Notation,
    /// From `--time-format`.
    pub format: Option<&'a str>,
    /// The decimal mark of numbers.
    pub decimal: char,
}

impl Style<'_> {
    /// `stamp`, written like `model`.
    pub fn write(&self, stamp: Stamp, model: &str) -> Result<String> {
        let time = || self.notation.show(stamp);
        let off_the_calendar = || Error::new(format!("{} is past the end of the calendar", time()));
        match (self.notation, self.format) {
            (Notation::TimeOfDay, _) if stamp >= DAY => {
                Err(Error::new(format!("{} is on the next day", time()))
                    .help("a trace that passes midnight needs dates"))
            }
            (_, Some(format)) => formatted(stamp, model, format).ok_or_else(|| {
                Error::new(format!("`--time-format` cannot write {} exactly", time()))
                    .help("`%S%.f` reads and writes seconds with any fraction, or none")
            }),
            (Notation::Number(unit), _) => Ok(number(stamp, unit, places(model, self.decimal), self.decimal)),
            (Notation::TimeOfDay, _) => Ok(time_of_day(stamp, model)),
            _ => date(stamp, model).ok_or_else(off_the_calendar),
        }
    }
}

/// The digits after `mark`, if nothing else follows them.
fn places(model: &str, mark: char) -> usize {
    let fraction = model.rsplit_once(mark).map_or("", |(_, fraction)| fraction);
    if fraction.bytes().all(|byte| byte.is_ascii_digit()) { fraction.len() } else { 0 }
}

/// So many `unit`s, with the fewest places from `least` on that round to `stamp`. Minutes and hours may never end.
fn number(stamp: Stamp, unit: u64, least: usize, mark: char) -> String {
    let (nanos, unit) = (stamp.unsigned_abs(), u128::from(unit));
    let nearest = |number: u128, divisor: u128| (number + divisor / 2) / divisor;
    let (mut places, mut power) = (0, 1);
    while nearest(nearest(nanos * power, unit) * unit, power) != nanos {
        (places, power) = (places + 1, power * 10);
    }
    let (digits, sign) = (nearest(nanos * power, unit), if stamp < 0 { "-" } else { "" });
    let fraction = if places == 0 { String::new() } else { format!("{:0places$}", digits % power) };
    match places.max(least) {
        0 => format!("{sign}{digits}"),
        places => format!("{sign}{}{mark}{fraction:0<places$}", digits / power),
    }
}

fn time_of_day(nanos: Stamp, model: &str) -> String {
    let (minutes, rest) = (nanos / (60 * SECOND), nanos % (60 * SECOND));
    let width = if model.find(':') == Some(1) { 1 } else { 2 };
    let text = format!("{:0width$}:{:02}", minutes / 60, minutes % 60);
    if rest == 0 && model.matches(':').count() == 1 {
        return text;
    }
    let (mark, zero) = (if model.contains(',') { ',' } else { '.' }, if rest < 10 * SECOND { "0" } else { "" });
    format!("{text}:{zero}{}", number(rest, SECOND as u64, places(model, mark), mark))
}

fn date(stamp: Stamp, model: &str) -> Option<String> {
    let offset = stamp::date(model).ok()?.1.unwrap_or(Offset::UTC);
    let day = offset.to_datetime(stamp::instant(stamp)?).date();
    let nanos = (stamp + Stamp::from(offset.seconds()) * SECOND).rem_euclid(DAY);
    let Some(rest) = model.get(DATE + 1..).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) else {
        return Some(format!("{day}T{}{}", time_of_day(nanos, ""), model.get(DATE..)?));
    };
    let zone = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ":.,".contains(c));
    Some(format!("{day}{}{}{zone}", model.get(DATE..=DATE)?, time_of_day(nanos, rest.strip_suffix(zone)?)))
}

fn formatted(stamp: Stamp, model: &str, format: &str) -> Option<String> {
    let (instant, offset) = (stamp::instant(stamp)?, strtime::parse(format, model).ok()?.offset());
    let offset = offset.unwrap_or(Offset::UTC);
    let mut parts = BrokenDownTime::from(offset.to_datetime(instant));
    parts.set_offset(Some(offset));
    let text = parts.to_string(format).ok()?;
    (stamp::formatted(&text, format).ok()?.1 == stamp).then_some(text)
}
