//! Reads a time cell as a *stamp*: nanoseconds since 0, since 1970 or since midnight, according to its notation.

use super::cells::not_utf8;
use super::number::{self, Decimal, Marks};
use crate::error::{Error, Result};
use crate::text::quoted;
use jiff::civil::{self, DateTime};
use jiff::fmt::{strtime, temporal::Pieces};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use std::fmt::Write;

pub const SECOND: i128 = 1_000_000_000;
/// The length of `2026-03-29`.
pub const DATE: usize = 10;

/// Nanoseconds on the trace's own scale.
pub type Stamp = i128;

/// How a trace writes its times. Two notations cannot be compared, so a trace keeps to one.
#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    /// A number of units, each of this many nanoseconds.
    Number(u64),
    ZonedDate,
    /// A date with no zone, whose days all have 24 hours.
    LocalDate,
    TimeOfDay,
}

/// Reads the times of one trace.
#[derive(Clone)]
pub struct Stamps {
    unit: u64,
    /// The nanoseconds in the last of so many decimal places; 0 where that is no whole number.
    place_values: [u64; 20],
    pub format: Option<String>,
    /// That of the first time read.
    pub notation: Option<Notation>,
    /// That of the latest date.
    pub day: Option<Day>,
}

/// What the times of one day have in common: all but their time of day.
#[derive(Clone)]
pub struct Day {
    pub before: String,
    pub after: String,
    pub midnight: Stamp,
}

impl Day {
    /// The nanoseconds since midnight, if `cell` is of this day.
    #[inline]
    fn read(&self, cell: &[u8]) -> Option<u64> {
        // With AVX-512, `memcmp` takes over 100 ns on an empty `String`, whose address is not mapped.
        let is = |bytes: &[u8], text: &str| bytes.len() == text.len() && (text.is_empty() || bytes == text.as_bytes());
        let (before, time) = cell.split_at_checked(self.before.len())?;
        let (nanos, after) = leading_time(time)?;
        (is(before, &self.before) && is(after, &self.after)).then_some(nanos)
    }
}

/// The nanoseconds of the `06:55:46` or `06:55:46.25` that `text` starts with, and what follows it.
#[inline]
fn leading_time(text: &[u8]) -> Option<(u64, &[u8])> {
    let (&[h1, h2, b':', m1, m2, b':', s1, s2], mut rest) = text.split_first_chunk()? else { return None };
    let digit = |byte: u8| Some(u64::from(byte.wrapping_sub(b'0'))).filter(|&digit| digit < 10);
    let pair = |tens, ones, limit| Some(digit(tens)? * 10 + digit(ones)?).filter(|&number| number < limit);
    let mut nanos = (pair(h1, h2, 24)? * 3600 + pair(m1, m2, 60)? * 60 + pair(s1, s2, 60)?) * SECOND as u64;
    if let [b'.' | b',', fraction @ ..] = rest {
        let places = fraction.iter().take(9).take_while(|byte| byte.is_ascii_digit()).count();
        nanos += number::plain(&fraction[..places])?.0 * 10u64.pow(9 - places as u32);
        rest = &fraction[places..];
    }
    Some((nanos, rest))
}

impl Stamps {
    pub fn new(unit: u64, format: Option<String>) -> Stamps {
        let place_value = |places| Some(10u64.pow(places as u32)).filter(|&power| unit.is_multiple_of(power));
        let place_values = std::array::from_fn(|places| place_value(places).map_or(0, |power| unit / power));
        Stamps { unit, place_values, format, notation: None, day: None }
    }

    #[inline(always)]
    pub fn read(&mut self, cell: &[u8], marks: &mut Marks) -> Result<Stamp> {
        if let (Some(Notation::Number(_)), Some((digits, places))) = (self.notation, number::plain(cell))
            && self.place_values[places] != 0
            && (places == 0 || marks.accept_point())
        {
            return Ok(i128::from(digits) * i128::from(self.place_values[places]));
        }
        self.read_any(cell, marks)
    }

    /// Makes [`day`](Self::day) that of `cell`, or nothing.
    pub fn learn_day(&mut self, cell: &str) {
        if self.day.as_ref().is_none_or(|day| day.read(cell.as_bytes()).is_none()) {
            self.day = None;
            if cell.contains(':') {
                _ = self.read_any(cell.as_bytes(), &mut Marks::new(None));
            }
        }
    }

    /// For each number of decimal places, what to multiply a [plain](number::plain) time's digits by; 0 if it must be
    /// [read](Self::read).
    pub fn plain_place_values(&self, marks: Marks) -> [u64; 20] {
        let is_known =
            |places| matches!(self.notation, Some(Notation::Number(_))) && (places == 0 || marks.has_point());
        std::array::from_fn(|places| if is_known(places) { self.place_values[places] } else { 0 })
    }

    #[inline(never)]
    fn read_any(&mut self, cell: &[u8], marks: &mut Marks) -> Result<Stamp> {
        if let Some(stamp) = self.day.as_ref().and_then(|day| Some(day.midnight + Stamp::from(day.read(cell)?))) {
            return Ok(stamp);
        }
        let text = str::from_utf8(cell).map_err(|_| not_utf8())?.trim();
        let (notation, stamp) = match &self.format {
            _ if text.is_empty() => return Err(Error::new("the time is empty")),
            Some(format) => formatted(text, format)?,
            None => self.recognised(text, marks)?,
        };
        match *self.notation.get_or_insert(notation) {
            first if first == notation => {
                self.note_day(text, notation, stamp);
                Ok(stamp)
            }
            first => Err(Error::new(format!(
                "{} is {}, but the first time is {}",
                quoted(text),
                notation.name(),
                first.name()
            ))),
        }
    }

    fn note_day(&mut self, text: &str, notation: Notation, stamp: Stamp) -> Option<()> {
        let (before, time) = match notation {
            _ if self.format.is_some() => return None,
            Notation::Number(_) => return None,
            Notation::TimeOfDay => ("", text),
            Notation::ZonedDate | Notation::LocalDate => text.split_at_checked(DATE + 1)?,
        };
        let (nanos, after) = leading_time(time.as_bytes())?;
        let after = time[time.len() - after.len()..].into();
        self.day = Some(Day { before: before.into(), after, midnight: stamp - Stamp::from(nanos) });
        Some(())
    }

    fn recognised(&self, text: &str, marks: &mut Marks) -> Result<(Notation, Stamp)> {
        let has_iso_date = text.as_bytes().get(4) == Some(&b'-') && text.as_bytes().get(7) == Some(&b'-');
        if has_iso_date {
            return date(text)
                .map(|(local, offset)| dated(local, offset))
                .map_err(|error| not_a_time(text, &format!(": {error}")));
        }
        if text.contains(':') {
            let with_short_hour = || text.parse().or_else(|_| format!("0{text}").parse());
            return with_short_hour().map(time_of_day).map_err(|_| not_a_time(text, ""));
        }
        if text.matches('.').count() > 1 && !text.contains(',') {
            return Err(not_a_time(text, ""));
        }
        let number = Decimal::parse(&marks.standard(text, false)?).ok_or_else(|| not_a_time(text, ""))?;
        match number.times(self.unit).filter(|stamp| stamp.unsigned_abs() <= u64::MAX.into()) {
            Some(stamp) => Ok((Notation::Number(self.unit), stamp)),
            None => Err(Error::new(format!("{} is more than 584 years", quoted(text)))
                .help("if it counts smaller units, say which: `--time-unit ms`, `us` or `ns`")),
        }
    }
}

fn not_a_time(text: &str, reason: &str) -> Error {
    let parts: Vec<_> = text.split(['/', '.', '-', ' ']).take(3).map(str::parse::<u32>).collect();
    let (problem, mark) = match parts[..] {
        [Ok(..=31), Ok(..=31), Ok(_)] => {
            ("is a date whose day or month may come first", text.matches(['/', '.', '-']).next())
        }
        _ => ("is not a number, an ISO 8601 date or a time of day", None),
    };
    let mark = mark.unwrap_or("/");
    Error::new(format!("{} {problem}{reason}", quoted(text)))
        .help(format!("give its form in strftime's letters, such as `--time-format '%d{mark}%m{mark}%Y %H:%M:%S'`"))
}

/// The local time of an ISO 8601 date, and its zone if it has one.
pub fn date(text: &str) -> std::result::Result<(DateTime, Option<Offset>), jiff::Error> {
    // Go and databases put a space before the zone, and some call it UTC.
    let (text, is_utc) = text.strip_suffix("UTC").map_or((text, false), |rest| (rest.trim_end(), true));
    let joined = text.rsplit_once(' ').filter(|(_, zone)| zone.starts_with(['+', '-', 'Z']));
    let joined = joined.map(|(time, zone)| [time, zone].concat());
    let pieces = Pieces::parse(joined.as_deref().unwrap_or(text))?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    Ok((local, pieces.to_numeric_offset().or(is_utc.then_some(Offset::UTC))))
}

/// Reads a time that is written in strftime's `format`.
pub fn formatted(text: &str, format: &str) -> Result<(Notation, Stamp)> {
    let read = || {
        let parts = strtime::parse(format, text)?;
        let has_date = parts.year().is_some() || parts.month().is_some() || parts.day().is_some();
        Ok(match parts.timestamp() {
            Some(instant) => (Notation::ZonedDate, instant.as_nanosecond()),
            None if has_date => dated(parts.to_datetime()?, parts.offset()),
            None => time_of_day(parts.to_time()?),
        })
    };
    read().map_err(|error: jiff::Error| Error::new(format!("{} does not fit `--time-format`: {error}", quoted(text))))
}

const EPOCH: DateTime = civil::date(1970, 1, 1).at(0, 0, 0, 0);

/// The stamp of a date and time, in the zone with this offset or in none.
pub fn dated(local: DateTime, offset: Option<Offset>) -> (Notation, Stamp) {
    let stamp = local.duration_since(EPOCH).as_nanos();
    offset
        .map_or((Notation::LocalDate, stamp), |east| (Notation::ZonedDate, stamp - i128::from(east.seconds()) * SECOND))
}

/// The instant that is `stamp` after the start of 1970, if the calendar reaches it.
pub fn instant(stamp: Stamp) -> Option<Timestamp> {
    Timestamp::from_duration(SignedDuration::try_from_nanos_i128(stamp)?).ok()
}

fn time_of_day(time: civil::Time) -> (Notation, Stamp) {
    (Notation::TimeOfDay, time.duration_since(civil::Time::midnight()).as_nanos())
}

impl Notation {
    pub fn name(self) -> &'static str {
        match self {
            Notation::Number(_) => "a number",
            Notation::ZonedDate => "a date with a zone",
            Notation::LocalDate => "a date with no zone",
            Notation::TimeOfDay => "a time of day",
        }
    }

    /// `stamp` in this notation. A zoned date is given in UTC, and a number in the trace's unit if that is exact.
    pub fn show(self, stamp: Stamp) -> String {
        let mut text = String::new();
        self.write(stamp, &mut text);
        text
    }

    /// Adds the same to `out`.
    pub fn write(self, stamp: Stamp, out: &mut String) {
        let instant = if let Notation::Number(_) = self { None } else { instant(stamp) };
        _ = match (self, instant) {
            (Notation::ZonedDate, Some(instant)) => write!(out, "{instant}"),
            (Notation::LocalDate, Some(instant)) => write!(out, "{}", Offset::UTC.to_datetime(instant)),
            (Notation::TimeOfDay, Some(instant)) => write!(out, "{}", Offset::UTC.to_datetime(instant).time()),
            _ => {
                let is_own =
                    |&&(_, nanos): &&(&str, u64)| self == Notation::Number(nanos) && i128::from(nanos) < SECOND;
                let (name, unit) = *enforce_compiler::plan::UNITS.iter().find(is_own).unwrap_or(&("s", SECOND as u64));
                out.extend((stamp < 0).then_some('-'));
                number::write_decimal(out, stamp.unsigned_abs(), unit.ilog10() as usize, 0, '.');
                out.write_str(name)
            }
        };
    }
}
