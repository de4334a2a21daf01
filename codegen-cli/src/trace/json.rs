//! Splits JSON Lines records.
//!
//! A log's lines differ in their values, but the text from one value to the next, its *joint*, is one of a few. serde_json
//! reads each line that has a new joint. The others are only compared with the joints that have followed each member,
//! which is several times as fast, whichever members are left out and in whatever order they come.

use super::cells::{Cells, Format, Record, after_line_end, first_line, not_utf8, scan};
use super::schema::Column;
use crate::error::{Error, Result};
use crate::text::quoted;
use rustc_hash::FxHashMap;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::ops::Range;

/// Past this many joints after one member, or bytes in all, what has been learnt is forgotten.
const MOST_JOINTS: usize = 128;
const MOST_BYTES: usize = 256 << 10;
/// The member before a line's first, and after its last.
const EDGE: usize = 0;

/// JSON Lines, with the members met so far.
pub struct JsonLines {
    /// The dotted path of each column of the schema, as it is and in lower case.
    paths: Vec<[String; 2]>,
    members: Vec<Member>,
    /// Their positions, by their keys. So the text of a joint says which comes next, and no choice is ever taken back.
    numbers: FxHashMap<Keys, usize>,
    bytes: usize,
    /// In the latest record, the member of each cell, and the cell of each column.
    met: Vec<usize>,
    positions: Vec<Option<usize>>,
}

/// The keys that lead to a value, from the outermost.
type Keys = Vec<String>;

/// A value in which no column lies.
#[derive(Default)]
struct Member {
    keys: Keys,
    /// The columns that it is, in some letter case.
    columns: Vec<usize>,
    joints: Vec<Joint>,
}

#[derive(PartialEq)]
struct Joint {
    text: Box<[u8]>,
    /// The member whose value comes next.
    next: usize,
    /// The bracket that opens that value, if it is an array or an object.
    bracket: Option<u8>,
}

impl JsonLines {
    pub fn new(columns: &[Column]) -> JsonLines {
        let paths = columns.iter().map(|column| [column.title.clone(), column.title.to_lowercase()]).collect();
        let (numbers, met, positions) = (FxHashMap::default(), Vec::new(), vec![None; columns.len()]);
        JsonLines { paths, members: vec![Member::default()], numbers, bytes: 0, met, positions }
    }

    /// The record that `input` starts with, if it is all there and has no new joint; and whether a column came twice.
    #[inline(always)]
    fn fit(&mut self, input: &[u8], at_end: bool, cells: &mut Cells) -> Option<(Record, bool)> {
        cells.clear();
        self.met.clear();
        self.positions.fill(None);
        let (mut joints, mut at, mut has_rivals) = (self.members[EDGE].joints.iter(), 0, false);
        loop {
            let joint = joints.next()?;
            let Some(start) = after(input, at, &joint.text) else { continue };
            let member = &self.members[joint.next];
            let end = match joint.bracket {
                _ if joint.next == EDGE => match after_line_end(input, start, at_end) {
                    Some(length) => return Some((Record { length, lines: 1, is_blank: false }, has_rivals)),
                    None => continue,
                },
                None => scalar(input, start, !member.columns.is_empty(), cells),
                Some(bracket) => nested(input, start, bracket, cells),
            };
            let Some(end) = end else { continue };
            for &column in &member.columns {
                has_rivals |= self.positions[column].replace(self.met.len()).is_some();
            }
            self.met.push(joint.next);
            (joints, at) = (member.joints.iter(), end);
        }
    }

    /// Gives each column the member that is spelt exactly so, if any is. Of a key that is repeated, the last counts.
    #[cold]
    fn settle_rivals(&mut self) -> Result<()> {
        for (column, [path, _]) in self.paths.iter().enumerate() {
            let members = self.met.iter().map(|&member| &self.members[member]).enumerate();
            let mut rivals = Vec::from_iter(members.filter(|(_, member)| member.columns.contains(&column)));
            if rivals.len() > 1 && rivals.iter().any(|(_, member)| member.keys.join(".") == *path) {
                rivals.retain(|(_, member)| member.keys.join(".") == *path);
            }
            if rivals.iter().any(|(_, member)| member.keys != rivals[0].1.keys) {
                return Err(Error::new(format!("several fields are called {}", quoted(path))));
            }
            self.positions[column] = rivals.last().map(|&(cell, _)| cell);
        }
        Ok(())
    }

    /// Learns the joints of a line.
    #[cold]
    fn learn(&mut self, line: &[u8]) -> Result<()> {
        let (text, mut values) = (str::from_utf8(line).map_err(|_| not_utf8())?, Vec::new());
        self.find_values(text, text, &[], &mut values).map_err(|error| not_an_object(text, &error))?;
        if self.bytes > MOST_BYTES {
            (self.members, self.numbers, self.bytes) = (vec![Member::default()], FxHashMap::default(), 0);
        }
        let (mut previous, mut end) = (EDGE, 0);
        for (keys, range) in &values {
            let next = *self.numbers.entry(keys.clone()).or_insert_with(|| {
                let path = keys.join(".").to_lowercase();
                let columns = (0..self.paths.len()).filter(|&column| self.paths[column][1] == path).collect();
                self.members.push(Member { keys: keys.clone(), columns, joints: Vec::new() });
                self.members.len() - 1
            });
            let bracket = Some(line[range.start]).filter(|first| b"[{".contains(first));
            self.add_joint(previous, Joint { text: line[end..range.start].into(), next, bracket });
            (previous, end) = (next, range.end);
        }
        self.add_joint(previous, Joint { text: line[end..].into(), next: EDGE, bracket: None });
        Ok(())
    }

    fn add_joint(&mut self, member: usize, joint: Joint) {
        let joints = &mut self.members[member].joints;
        if !joints.contains(&joint) {
            self.bytes += if joints.len() < MOST_JOINTS { joint.text.len() } else { MOST_BYTES };
            joints.push(joint);
        }
    }

    /// Lists the values of `object`, which is at `outer` in `line`, and of the objects in it that paths lead into.
    fn find_values(
        &self,
        line: &str,
        object: &str,
        outer: &[String],
        found: &mut Vec<(Keys, Range<usize>)>,
    ) -> serde_json::Result<()> {
        let mut parser = serde_json::Deserializer::from_str(object);
        let members = parser.deserialize_map(InOrder)?;
        parser.end()?;
        for (key, value) in members {
            let (keys, value) = (Vec::from_iter(outer.iter().cloned().chain([key])), value.get());
            let leads_in = |inside: String| self.paths.iter().any(|[_, path]| path.starts_with(&inside));
            if value.starts_with('{') && leads_in(keys.join(".").to_lowercase() + ".") {
                self.find_values(line, value, &keys, found)?;
            } else {
                let start = value.as_ptr().addr() - line.as_ptr().addr();
                found.push((keys, start..start + value.len()));
            }
        }
        Ok(())
    }
}

impl Format for JsonLines {
    #[inline]
    fn split(&mut self, input: &[u8], at_end: bool, cells: &mut Cells) -> Result<Option<Record>> {
        for has_learnt in [false, true] {
            if let Some((record, has_rivals)) = self.fit(input, at_end, cells) {
                return if has_rivals { self.settle_rivals().map(|()| Some(record)) } else { Ok(Some(record)) };
            }
            match first_line(input, at_end) {
                None => return Ok(None),
                Some((line, length)) if line.trim_ascii().is_empty() => {
                    return Ok(Some(Record { length, lines: 1, is_blank: true }));
                }
                Some((line, _)) if !has_learnt => self.learn(line)?,
                Some(_) => {}
            }
        }
        Err(Error::new("this is not a JSON object"))
    }

    #[inline]
    fn position(&self, column: usize) -> Option<usize> {
        self.positions[column]
    }

    fn titles(&self) -> Vec<String> {
        self.met.iter().map(|&member| self.members[member].keys.join(".")).collect()
    }
}

/// Reads all the members of an object, repeated ones too.
struct InOrder;

impl<'a> Visitor<'a> for InOrder {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> std::result::Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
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
fn scalar(input: &[u8], start: usize, is_read: bool, cells: &mut Cells) -> Option<usize> {
    let rest = &input[start..];
    let word = rest.first_chunk::<4>();
    // Booleans are as good as random, so telling them apart must not take a branch.
    let (is_true, is_false) = (word == Some(b"true"), (word == Some(b"fals")) & (rest.get(4) == Some(&b'e')));
    let length = match rest.first()? {
        _ if is_true | is_false => 4 + usize::from(is_false),
        b'"' => return string(input, start, is_read, cells),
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
fn string(input: &[u8], open: usize, is_read: bool, cells: &mut Cells) -> Option<usize> {
    let stop = scan(input, open + 1, *b"\"\\", b' ');
    if *input.get(stop)? == b'"' {
        cells.push(open + 1..stop);
        return Some(stop + 1);
    }
    let Some((text, length)) = is_read.then(|| leading_value::<String>(&input[open..])).flatten() else {
        // What nobody reads stays as it is written. So does half a surrogate pair, as a message that was cut short has.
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
