//! Numbers as people write them: with a decimal point or comma, thousands marks, or an exponent.
//! Integers and times are read exactly, never through a float.

use crate::error::{Error, Result};
use crate::text::quoted;
use std::borrow::Cow;

/// A decimal mark.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Mark {
    Point,
    Comma,
}

/// What is known of a trace's decimal mark.
#[derive(Clone, Copy, PartialEq)]
pub struct Marks {
    /// From `--decimal`.
    stated: Option<Mark>,
    /// From the numbers so far.
    seen: Option<Mark>,
}

impl Marks {
    pub fn new(stated: Option<Mark>) -> Marks {
        Marks { stated, seen: stated }
    }

    /// Whether a point is a decimal point here. From now on it is, if nothing has said otherwise.
    #[inline]
    pub fn accept_point(&mut self) -> bool {
        *self.seen.get_or_insert(Mark::Point) == Mark::Point
    }

    /// Whether a point is already known to be a decimal point.
    pub fn has_point(self) -> bool {
        self.seen == Some(Mark::Point)
    }

    /// The decimal mark, which is a point until something says otherwise.
    pub fn decimal(self) -> char {
        if self.seen == Some(Mark::Comma) { ',' } else { '.' }
    }

    /// `cell` as Rust would write it. What is no number comes back for the caller's parser to refuse.
    pub fn standard<'a>(&mut self, cell: &'a str, is_integer: bool) -> Result<Cow<'a, str>> {
        let is_space = |c| matches!(c, ' ' | '\u{a0}' | '\u{202f}');
        let cell = cell.trim();
        let is_numeric = cell.chars().all(|c| c.is_ascii_digit() || "+-.,eE".contains(c) || is_space(c));
        if !is_numeric || !cell.contains(|c| c == '.' || c == ',' || is_space(c)) {
            return Ok(cell.into());
        }
        let (decimal, thousands) = match self.mark_of(cell, is_integer)? {
            Mark::Point => ('.', ','),
            Mark::Comma => (',', '.'),
        };
        let (whole, fraction) = cell.split_once(decimal).map_or((cell, None), |(whole, rest)| (whole, Some(rest)));
        let separates = |c| c == thousands || is_space(c);
        Ok(match whole.contains(separates) {
            false if decimal == '.' => cell.into(),
            true if !is_grouped(whole, separates) => {
                return Err(Error::new(format!(
                    "{} is not a number with `{decimal}` as its decimal mark",
                    quoted(cell)
                )));
            }
            _ => format!("{}.{}", whole.replace(separates, ""), fraction.unwrap_or("0")).into(),
        })
    }

    fn mark_of(&mut self, cell: &str, is_integer: bool) -> Result<Mark> {
        let undecided = |why: &str| {
            let help = "say which mark is the decimal one with `--decimal point` or `--decimal comma`";
            Err(Error::new(format!("{} {why}", quoted(cell))).help(help))
        };
        let (Some(last), None) = (cell.chars().rfind(|c| ".,".contains(*c)), self.stated) else {
            return Ok(self.stated.unwrap_or(Mark::Point));
        };
        let (this, other) = if last == '.' { (Mark::Point, Mark::Comma) } else { (Mark::Comma, Mark::Point) };
        let mark = if cell.matches(last).count() > 1 { other } else { this };
        // `1.234` is at face value wherever a fraction can be meant, since that is how programs write it.
        let is_expected = self.seen.unwrap_or(Mark::Point) == this && !is_integer;
        if mark == this && !is_expected && is_grouped(cell, |c| c == last) {
            return undecided("is ambiguous: its mark may separate thousands or decimals");
        }
        match *self.seen.get_or_insert(mark) == mark {
            true => Ok(mark),
            false => undecided("has another decimal mark than the numbers before it"),
        }
    }
}

/// Whether `whole` is digits in groups of three, like `12,345`.
fn is_grouped(whole: &str, separates: impl Fn(char) -> bool) -> bool {
    let mut groups = whole.trim_start_matches(['-', '+']).split(separates);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// The digits of a number as programs write it, such as `12` or `0.25`, and how many of them follow the point.
#[inline]
pub fn plain(cell: &[u8]) -> Option<(u64, usize)> {
    if cell.is_empty() || cell.len() > 19 {
        return None;
    }
    let append = |number: u64, byte: &u8| {
        Some(byte.wrapping_sub(b'0')).filter(|&digit| digit < 10).map(|digit| number * 10 + u64::from(digit))
    };
    let mut whole = 0;
    for (at, byte) in cell.iter().enumerate() {
        match append(whole, byte) {
            Some(longer) => whole = longer,
            None => {
                let fraction = cell[at..].strip_prefix(b".").filter(|digits| !digits.is_empty())?;
                return Some((fraction.iter().try_fold(whole, append)?, fraction.len()));
            }
        }
    }
    Some((whole, 0))
}

/// The [`plain`] number that `input` starts with, and what follows it. It needs a few bytes to spare after the number.
#[inline(always)]
pub fn leading(input: &[u8]) -> Option<(u64, usize, &[u8])> {
    let (digits, places, rest) = match append_digits(input, 0)? {
        (whole, [b'.', fraction @ ..]) => {
            let (digits, rest) = append_digits(fraction, whole)?;
            (digits, fraction.len() - rest.len(), rest)
        }
        (whole, rest) => (whole, 0, rest),
    };
    (input.len() - rest.len() <= 19).then_some((digits, places, rest))
}

/// `number` with the one or more digits that `input` starts with, wrapping around, and what follows them.
#[inline(always)]
fn append_digits(input: &[u8], mut number: u64) -> Option<(u64, &[u8])> {
    const POWERS: [u64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let (spread, mut rest) = (|byte: u8| u64::from_ne_bytes([byte; 8]), input);
    loop {
        let word = u64::from_le_bytes(*rest.first_chunk()?) ^ spread(b'0');
        let count = ((word.wrapping_add(spread(0x76)) | word) & spread(0x80)).trailing_zeros() as usize / 8;
        if count == 0 {
            return (rest.len() < input.len()).then_some((number, rest));
        }
        // Neighbouring digits are joined into pairs, then fours, then one number.
        let pairs = (word << (64 - 8 * count)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
        let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
        number = number.wrapping_mul(POWERS[count]).wrapping_add(fours.wrapping_mul(10_000 << 32 | 1) >> 32);
        rest = &rest[count..];
        if count < 8 {
            return Some((number, rest));
        }
    }
}

/// Writes `digits` with `mark` before the last `places` of them. Zeros at the end are left out, or added, so that at
/// `least` so many places remain.
pub fn write_decimal(out: &mut String, digits: u128, places: usize, least: usize, mark: char) {
    let mut buffer = itoa::Buffer::new();
    let digits = match u64::try_from(digits) {
        Ok(short) => buffer.format(short),
        Err(_) => buffer.format(digits),
    };
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    let significant = &fraction[..fraction.bytes().rposition(|digit| digit != b'0').map_or(0, |last| last + 1)];
    let leading = if significant.is_empty() { 0 } else { places - fraction.len() };
    let zeros = |out: &mut String, count| (0..count).for_each(|_| out.push('0'));
    out.push_str(if whole.is_empty() { "0" } else { whole });
    if significant.len() + least > 0 {
        out.push(mark);
        zeros(out, leading);
        out.push_str(significant);
        zeros(out, least.saturating_sub(leading + significant.len()));
    }
}

/// An exact number: `digits` times ten to the `exponent`.
#[derive(Clone, Copy)]
pub struct Decimal {
    pub is_negative: bool,
    digits: u128,
    exponent: i32,
}

impl Decimal {
    /// Reads `-12.5` or `1.25e3`.
    pub fn parse(text: &str) -> Option<Decimal> {
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = number.strip_prefix(['-', '+']).unwrap_or(number);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let fraction = fraction.trim_end_matches('0');
        let append = |digits: u128, c: char| digits.checked_mul(10)?.checked_add(c.to_digit(10)?.into());
        let digits = whole.chars().chain(fraction.chars()).try_fold(0, append)?;
        let exponent = exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
        Some(Decimal { is_negative: number.starts_with('-'), digits, exponent })
    }

    /// Its magnitude, if that is a whole number.
    pub fn whole(self) -> Option<u128> {
        let power = 10u128.checked_pow(self.exponent.unsigned_abs())?;
        match self.exponent {
            0.. => self.digits.checked_mul(power),
            _ => self.digits.is_multiple_of(power).then(|| self.digits / power),
        }
    }

    /// The whole number nearest to this many `unit`s.
    pub fn times(self, unit: u64) -> Option<i128> {
        let product = self.digits.checked_mul(unit.into())?;
        let magnitude = match (self.exponent, 10u128.checked_pow(self.exponent.unsigned_abs())) {
            (0.., power) => product.checked_mul(power?)?,
            (_, Some(power)) => product.checked_add(power / 2)? / power,
            (_, None) => 0,
        };
        i128::try_from(magnitude).ok().map(|magnitude| if self.is_negative { -magnitude } else { magnitude })
    }
}
