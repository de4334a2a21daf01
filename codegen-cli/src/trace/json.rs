//! Splits JSON Lines records.
//!
//! A log's lines have few shapes: the same keys in the same order, around other values. serde_json reads the first line
//! of each shape. Later ones are only compared with the text between its values, which is several times as fast.

use super::cells::{Cells, Format, Record, after_line_end, first_line, not_utf8, scan};
use super::schema::Column;
use crate::error::{Error, Result};
use crate::text::{named, quoted};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::ops::Range;

const MOST_SHAPES: usize = 32;
/// The shape of a longer line is kept alone, since it may be large.
const LONG_LINE: usize = 64 << 10;

/// JSON Lines, with the shapes met so far.
pub struct JsonLines {
    /// The dotted path of each column of the schema.
    paths: Vec<String>,
    shapes: Vec<Shape>,
    latest: usize,
    learnt: usize,
}

/// A line with holes for its values.
struct Shape {
    holes: Vec<Hole>,
    /// The text after the last hole.
    tail: Box<[u8]>,
    /// Each hole's dotted path.
    titles: Vec<String>,
    /// For each column of the schema, its hole.
    positions: Vec<Option<usize>>,
}

struct Hole {
    before: Box<[u8]>,
    /// The bracket that opens its value, if that is an array or an object in which no column lies.
    bracket: Option<u8>,
}

impl JsonLines {
    pub fn new(columns: &[Column]) -> JsonLines {
        let paths = columns.iter().map(|column| column.title.clone()).collect();
        JsonLines { paths, shapes: Vec::new(), latest: 0, learnt: 0 }
    }

    #[cold]
    fn split_new_shape(&mut self, input: &[u8], at_end: bool, cells: &mut Cells) -> Result<Option<Record>> {
        let Some((line, length)) = first_line(input, at_end) else { return Ok(None) };
        if line.trim_ascii().is_empty() {
            return Ok(Some(Record { length, lines: 1, is_blank: true }));
        }
        let shape = Shape::of(line, &self.paths)?;
        let record = shape.fit(input, at_end, cells).ok_or_else(|| Error::new("this is not a JSON object"))?;
        if line.len() > LONG_LINE {
            self.shapes.clear();
            self.learnt = 0;
        }
        (self.latest, self.learnt) = (self.learnt % MOST_SHAPES, self.learnt + 1);
        match self.shapes.get_mut(self.latest) {
            Some(oldest) => *oldest = shape,
            None => self.shapes.push(shape),
        }
        Ok(Some(record))
    }
}

impl Format for JsonLines {
    #[inline]
    fn split(&mut self, input: &[u8], at_end: bool, cells: &mut Cells) -> Result<Option<Record>> {
        for shape in (self.latest..self.shapes.len()).chain(0..self.latest) {
            if let Some(record) = self.shapes[shape].fit(input, at_end, cells) {
                self.latest = shape;
                return Ok(Some(record));
            }
        }
        self.split_new_shape(input, at_end, cells)
    }

    #[inline]
    fn position(&self, column: usize) -> Option<usize> {
        self.shapes[self.latest].positions[column]
    }

    fn titles(&self) -> &[String] {
        &self.shapes[self.latest].titles
    }
}

impl Shape {
    fn of(line: &[u8], paths: &[String]) -> Result<Shape> {
        let text = str::from_utf8(line).map_err(|_| not_utf8())?;
        let mut values = Vec::new();
        find_values(text, text, "", paths, &mut values).map_err(|error| not_an_object(text, &error))?;
        values.sort_by_key(|(_, range)| range.start);
        let (mut holes, mut titles, mut end) = (Vec::new(), Vec::new(), 0);
        for (title, range) in values {
            let bracket = Some(line[range.start]).filter(|first| b"[{".contains(first));
            holes.push(Hole { before: line[end..range.start].into(), bracket });
            titles.push(title);
            end = range.end;
        }
        let position = |path: &String| match named(path, titles.iter().zip(0..))[..] {
            [] => Ok(None),
            [hole] => Ok(Some(hole)),
            _ => Err(Error::new(format!("several fields are called {}", quoted(path)))),
        };
        let positions = paths.iter().map(position).collect::<Result<_>>()?;
        Ok(Shape { holes, tail: line[end..].into(), titles, positions })
    }

    /// The record that `input` starts with, if it is all there and has this shape.
    #[inline]
    fn fit(&self, input: &[u8], at_end: bool, cells: &mut Cells) -> Option<Record> {
        cells.clear();
        let mut at = 0;
        for hole in &self.holes {
            at = after(input, at, &hole.before)?;
            at = match hole.bracket {
                None => scalar(input, at, cells)?,
                Some(bracket) => nested(input, at, bracket, cells)?,
            };
        }
        let length = after_line_end(input, after(input, at, &self.tail)?, at_end)?;
        Some(Record { length, lines: 1, is_blank: false })
    }
}

/// Lists the values of `object`, a part of `line`, and of the objects in it that `paths` lead into.
fn find_values(
    line: &str,
    object: &str,
    prefix: &str,
    paths: &[String],
    found: &mut Vec<(String, Range<usize>)>,
) -> serde_json::Result<()> {
    for (key, value) in serde_json::from_str::<BTreeMap<String, &RawValue>>(object)? {
        let (path, value) = (format!("{prefix}{key}"), value.get());
        let leads_in = |inside: String| paths.iter().any(|path| path.to_lowercase().starts_with(&inside));
        if value.starts_with('{') && leads_in(path.to_lowercase() + ".") {
            find_values(line, value, &(path + "."), paths, found)?;
        } else {
            let start = value.as_ptr().addr() - line.as_ptr().addr();
            found.push((path, start..start + value.len()));
        }
    }
    Ok(())
}

fn not_an_object(line: &str, error: &serde_json::Error) -> Error {
    if line.trim_start().starts_with('[') {
        return Error::new("this is a JSON array, not one object a line").help("`jq -c '.[]'` makes JSON Lines of it");
    }
    let reason = error.to_string();
    let reason = reason.rsplit_once(" at line ").map_or(reason.as_str(), |(reason, _)| reason);
    Error::new(format!("{} is not a JSON object: {reason} at character {}", quoted(line), error.column()))
        .help("each line must be one whole object")
}

#[inline]
fn after(input: &[u8], at: usize, text: &[u8]) -> Option<usize> {
    let here = input.get(at..at + text.len())?;
    // Most keys are short, and two overlapping words compare them faster than a call to `memcmp`.
    let is_same = match text.len() {
        4..=8 => here.first_chunk::<4>() == text.first_chunk() && here.last_chunk::<4>() == text.last_chunk(),
        9..=16 => here.first_chunk::<8>() == text.first_chunk() && here.last_chunk::<8>() == text.last_chunk(),
        1 => here[0] == text[0],
        _ => here == text,
    };
    is_same.then_some(at + text.len())
}

/// Adds the string, number, boolean or `null` at `start` to `cells`, and says where it ends.
#[inline]
fn scalar(input: &[u8], start: usize, cells: &mut Cells) -> Option<usize> {
    let rest = &input[start..];
    let word = rest.first_chunk::<4>();
    // Booleans are as good as random, so telling them apart must not take a branch.
    let (is_true, is_false) = (word == Some(b"true"), (word == Some(b"fals")) & (rest.get(4) == Some(&b'e')));
    let length = match rest.first()? {
        _ if is_true | is_false => 4 + usize::from(is_false),
        b'"' => return string(input, start, cells),
        b'-' | b'0'..=b'9' => {
            rest.iter().position(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E'))?
        }
        _ if word == Some(b"null") => {
            cells.push_null();
            return Some(start + 4);
        }
        _ => return None,
    };
    cells.push(start..start + length);
    Some(start + length)
}

#[inline]
fn string(input: &[u8], open: usize, cells: &mut Cells) -> Option<usize> {
    let stop = scan(input, open + 1, *b"\"\\", b' ');
    if *input.get(stop)? == b'"' {
        cells.push(open + 1..stop);
        return Some(stop + 1);
    }
    let Some((text, length)) = leading_value::<String>(&input[open..]) else {
        // Half a surrogate pair, as a message that was cut short can have, stays as it is written.
        let (IgnoredAny, length) = leading_value(&input[open..])?;
        cells.push(open + 1..open + length - 1);
        return Some(open + length);
    };
    cells.push_unescaped(open + 1..open + length - 1, text.bytes());
    Some(open + length)
}

#[inline(never)]
fn nested(input: &[u8], start: usize, bracket: u8, cells: &mut Cells) -> Option<usize> {
    let (line, _) = first_line(&input[start..], true).filter(|(line, _)| line.first() == Some(&bracket))?;
    let (IgnoredAny, length) = leading_value(line)?;
    cells.push(start..start + length);
    Some(start + length)
}

#[inline(never)]
fn leading_value<T: serde::de::DeserializeOwned>(input: &[u8]) -> Option<(T, usize)> {
    let mut values = serde_json::Deserializer::from_slice(input).into_iter();
    Some((values.next()?.ok()?, values.byte_offset()))
}
