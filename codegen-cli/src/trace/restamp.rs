//! Writes a stamp as a time cell, after the model of another cell of the trace: in the same unit or zone, with the
//! same marks, and with at least as many decimal places. Reading the result gives the stamp back exactly.

use super::number::write_decimal;
use super::stamp::{self, DATE, Notation, SECOND, Stamp, Stamps};
use crate::error::{Error, Result};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::Offset;

const DAY: Stamp = 86_400 * SECOND;

/// How a trace writes its times.
pub struct Style<'a> {
    pub notation: Notation,
    /// What has read the model last.
    pub stamps: &'a Stamps,
    /// The decimal mark of numbers.
    pub decimal: char,
}

impl Style<'_> {
    /// Adds `stamp` to `out`, written like `model`.
    pub fn write(&self, stamp: Stamp, model: &str, out: &mut String) -> Result<()> {
        let time = || self.notation.show(stamp);
        match (self.notation, &self.stamps.format, &self.stamps.day) {
            (Notation::TimeOfDay, ..) if stamp >= DAY => {
                let help = "a trace that passes midnight needs dates";
                return Err(Error::new(format!("{} is on the next day", time())).help(help));
            }
            (_, Some(format), _) => out.push_str(&formatted(stamp, model, format).ok_or_else(|| {
                Error::new(format!("`--time-format` cannot write {} exactly", time()))
                    .help("`%S%.f` reads and writes seconds with any fraction, or none")
            })?),
            (Notation::Number(unit), ..) => number(stamp, unit, places(model, self.decimal), self.decimal, out),
            (Notation::TimeOfDay, ..) => time_of_day(stamp as u64, model, out),
            (_, _, Some(day)) if (0..DAY).contains(&(stamp - day.midnight)) => {
                out.push_str(&day.before);
                time_of_day(
                    (stamp - day.midnight) as u64,
                    &model[day.before.len()..model.len() - day.after.len()],
                    out,
                );
                out.push_str(&day.after);
            }
            _ => date(stamp, model, out)
                .ok_or_else(|| Error::new(format!("{} is past the end of the calendar", time())))?,
        }
        Ok(())
    }
}

/// The digits after `mark`, if nothing else follows them.
fn places(model: &str, mark: char) -> usize {
    let digits = model.bytes().rev().take_while(u8::is_ascii_digit).count();
    if model[..model.len() - digits].ends_with(mark) { digits } else { 0 }
}

/// So many `unit`s, with the fewest places from `least` on that round to `stamp`. Minutes and hours may never end.
fn number(stamp: Stamp, unit: u64, least: usize, mark: char, out: &mut String) {
    out.extend((stamp < 0).then_some('-'));
    if unit <= SECOND as u64 {
        return write_decimal(out, stamp.unsigned_abs(), unit.ilog10() as usize, least, mark);
    }
    let (nanos, unit) = (stamp.unsigned_abs(), u128::from(unit));
    let nearest = |number: u128, divisor: u128| (number + divisor / 2) / divisor;
    let (mut places, mut power) = (0, 1);
    while nearest(nearest(nanos * power, unit) * unit, power) != nanos {
        (places, power) = (places + 1, power * 10);
    }
    write_decimal(out, nearest(nanos * power, unit), places, least, mark);
}

fn time_of_day(nanos: u64, model: &str, out: &mut String) {
    let (minutes, rest) = (nanos / (60 * SECOND as u64), nanos % (60 * SECOND as u64));
    let digit = |digit: u64| char::from(b'0' + digit as u8);
    out.extend((minutes >= 600 || model.as_bytes().get(1) != Some(&b':')).then(|| digit(minutes / 600)));
    out.extend([digit(minutes / 60 % 10), ':', digit(minutes % 60 / 10), digit(minutes % 10)]);
    if rest > 0 || model.matches(':').count() != 1 {
        let mark = if model.contains(',') { ',' } else { '.' };
        out.push_str(if rest < 10 * SECOND as u64 { ":0" } else { ":" });
        write_decimal(out, rest.into(), 9, places(model, mark), mark);
    }
}

fn date(stamp: Stamp, model: &str, out: &mut String) -> Option<()> {
    let offset = stamp::date(model).ok()?.1.unwrap_or(Offset::UTC);
    let (separator, time, zone) =
        match model.get(DATE + 1..).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
            Some(rest) => {
                let zone = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ":.,".contains(c));
                (model.get(DATE..=DATE)?, rest.strip_suffix(zone)?, zone)
            }
            None => ("T", "", model.get(DATE..)?),
        };
    out.push_str(&format!("{}{separator}", offset.to_datetime(stamp::instant(stamp)?).date()));
    time_of_day((stamp + Stamp::from(offset.seconds()) * SECOND).rem_euclid(DAY) as u64, time, out);
    out.push_str(zone);
    Some(())
}

fn formatted(stamp: Stamp, model: &str, format: &str) -> Option<String> {
    let (instant, offset) = (stamp::instant(stamp)?, strtime::parse(format, model).ok()?.offset());
    let offset = offset.unwrap_or(Offset::UTC);
    let mut parts = BrokenDownTime::from(offset.to_datetime(instant));
    parts.set_offset(Some(offset));
    let text = parts.to_string(format).ok()?;
    (stamp::formatted(&text, format).ok()?.1 == stamp).then_some(text)
}
