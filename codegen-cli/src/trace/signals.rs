//! Reads the rows of a table of signals in one pass each, with no list of cells in between.
//!
//! With no `event` column every row is read in the same way, so each cell can be parsed as it is met, which also finds
//! its end. A row that is in any way unusual, or wrong, is left to `table` and `decode`.

use super::batch::{Batch, Entry, Place};
use super::cells::scan;
use super::decode::Decoder;
use super::number::{self, Marks};
use super::schema::Read;
use super::stamp::{Stamp, Stamps};
use super::table::Table;
use super::value;
use super::window::Window;
use enforce_compiler::plan::{Type, Value};

/// How many rows are read in the general way after a try that read none.
const PAUSE: u32 = 16;

/// What to do with each cell of a row.
pub struct Signals {
    /// In the order of the cells.
    uses: Vec<Use>,
    separator: u8,
    has_crlf: bool,
    /// The length of a line that has only separators, and so is blank.
    blank_length: usize,
    pause: u32,
}

/// One reading of a cell.
struct Use {
    purpose: Purpose,
    /// The byte after the cell.
    end: u8,
    /// Whether the next is about the next cell.
    moves_on: bool,
    /// For a boolean, its usual spellings, by the low bits of their first bytes. The value is as good as random, so it
    /// must decide no branch.
    spellings: [Spelling; 8],
    slot: usize,
}

#[derive(Clone, Copy)]
enum Purpose {
    Time,
    Value(Read),
    Nothing,
}

/// A cell and the byte after it, as the first bytes of a word.
#[derive(Clone, Copy)]
struct Spelling {
    word: u64,
    mask: u64,
    truth: bool,
    /// How far on the next use starts.
    advance: u8,
}

impl Use {
    fn new(purpose: Purpose, end: u8, moves_on: bool) -> Use {
        let (mut spellings, mut slot) = ([Spelling { word: 1, mask: 0, truth: false, advance: 0 }; 8], 0);
        if let Purpose::Value(read @ Read { ty: Type::Bool, .. }) = purpose {
            for (text, truth) in [("false", false), ("true", true), ("0", false), ("1", true)] {
                let pack = |word: u64, byte: u8| word << 8 | u64::from(byte);
                let any_case = |byte: u8| if byte.is_ascii_alphabetic() { !0x20 } else { !0 };
                let mask = text.bytes().rev().map(any_case).fold(0xff, pack);
                let word = text.bytes().rev().fold(end.into(), pack) & mask;
                spellings[word as usize % 8] =
                    Spelling { word, mask, truth, advance: (text.len() as u8 + 1) * u8::from(moves_on) };
            }
            slot = read.slot;
        }
        Use { purpose, end, moves_on, spellings, slot }
    }
}

/// What reading a cell needs to know of the rows before.
struct Conventions<'a> {
    stamps: &'a mut Stamps,
    marks: Marks,
    place_values: [u64; 20],
}

impl Signals {
    /// Nothing if rows have events, or some column is missing.
    pub fn of(table: &Table, Decoder { schema, kinds, .. }: &Decoder, has_crlf: bool) -> Option<Signals> {
        schema.event.is_none().then_some(())?;
        let (mut by_cell, separator) = (vec![Vec::new(); table.titles.len()], table.splitter.separator);
        if let Some(cell) = schema.time.and_then(|column| table.positions[column]) {
            by_cell[cell].push(Purpose::Time);
        }
        for &read in &kinds.nameless.reads {
            by_cell[table.positions[read.column]?].push(Purpose::Value(read));
        }
        let mut uses = Vec::new();
        for (cell, mut purposes) in (1..).zip(by_cell) {
            let end = if cell < table.titles.len() {
                separator
            } else if has_crlf {
                b'\r'
            } else {
                b'\n'
            };
            let last = purposes.pop().unwrap_or(Purpose::Nothing);
            uses.extend(purposes.into_iter().map(|one| Use::new(one, end, false)).chain([Use::new(last, end, true)]));
        }
        Some(Signals { uses, separator, has_crlf, blank_length: table.titles.len(), pause: 0 })
    }

    /// Adds rows to `batch` until it is full, or one is not for this reader.
    #[inline(never)]
    pub fn read(&mut self, decoder: &mut Decoder, window: &mut Window, batch: &mut Batch, keeps_text: bool) {
        if self.pause > 0 {
            self.pause -= 1;
            return;
        }
        let Decoder { schema, marks, stamps, census, kinds, stamp: latest } = decoder;
        let (input, text_start, first) = (window.bytes(), batch.text.len(), batch.entries.len());
        let mut conventions = Conventions { place_values: stamps.plain_place_values(*marks), stamps, marks: *marks };
        let (mut values, rows, entries) = batch.room(input.len() / self.blank_length);
        let (mut rest, mut stamp, inputs) = (input, *latest, schema.blank_row.len());
        for (line, row) in (window.line..window.line + rows as u64).zip(census.rows + 1..) {
            let (own, later) = values.split_at_mut(inputs);
            let Some(next) = self.row(rest, own, &mut stamp, &mut conventions) else { break };
            (rest, values) = (next, later);
            entries.push(Entry {
                stamp,
                place: Place { row, line },
                kind: kinds.nameless,
                text_end: if keeps_text { text_start + input.len() - rest.len() } else { 0 },
            });
        }
        let (rows, length) = ((batch.entries.len() - first) as u64, input.len() - rest.len());
        batch.text.extend_from_slice(&input[..if keeps_text { length } else { 0 }]);
        census.rows += rows;
        census.has_steps.iter_mut().for_each(|has_steps| *has_steps |= rows > 0);
        *latest = batch.entries.last().map_or(*latest, |entry| entry.stamp);
        self.pause = if rows == 0 { PAUSE } else { 0 };
        window.consume(length, rows);
    }

    /// Reads the row that `input` starts with, and returns what follows it.
    #[inline(always)]
    fn row<'a>(
        &self,
        input: &'a [u8],
        values: &mut [Value],
        stamp: &mut Stamp,
        conventions: &mut Conventions<'_>,
    ) -> Option<&'a [u8]> {
        let mut rest = input;
        for one in &self.uses {
            let word = u64::from_le_bytes(*rest.first_chunk()?);
            let spelling = &one.spellings[word as usize % 8];
            if word & spelling.mask == spelling.word
                && let Some(Value::Bool(value)) = values.get_mut(one.slot)
            {
                (*value, rest) = (spelling.truth, &rest[usize::from(spelling.advance % 8)..]);
                continue;
            }
            let after = if let Purpose::Time = one.purpose
                && let Some((digits, places, [end, after @ ..])) = number::leading(rest)
                && let Some(&place_value @ 1..) = conventions.place_values.get(places)
                && *end == one.end
            {
                *stamp = i128::from(digits) * i128::from(place_value);
                after
            } else {
                self.cell(one, rest, values, stamp, conventions)?
            };
            rest = if one.moves_on { after } else { rest };
        }
        (input.len() - rest.len() > self.blank_length).then_some(())?;
        if self.has_crlf { rest.strip_prefix(b"\n") } else { Some(rest) }
    }

    /// Reads any cell that has no quote or space at either end, and returns what follows the byte after it.
    #[inline(never)]
    fn cell<'a>(
        &self,
        one: &Use,
        input: &'a [u8],
        values: &mut [Value],
        stamp: &mut Stamp,
        Conventions { stamps, marks, .. }: &mut Conventions<'_>,
    ) -> Option<&'a [u8]> {
        let (cell, rest) = input.split_at(scan(input, 0, [self.separator, b'\n', b'\r'], 0));
        cell.first().zip(cell.last()).is_none_or(|(&first, &last)| first.min(last) > b'"').then_some(())?;
        let mut new_marks = *marks;
        match one.purpose {
            Purpose::Nothing => {}
            Purpose::Time => *stamp = stamps.notation.and_then(|_| stamps.read(cell, &mut new_marks).ok())?,
            Purpose::Value(read) if read.is_key && cell.is_empty() => return None,
            Purpose::Value(read) => value::read(cell, read.ty, &mut new_marks, &mut values[read.slot]).ok()?,
        }
        // Which cell settles the decimal mark depends on the order in which they are read.
        rest.split_first().filter(|&(&end, _)| end == one.end && new_marks == *marks).map(|(_, after)| after)
    }
}
