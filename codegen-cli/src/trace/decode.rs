//! Turns a record's cells into a row: its event, its time, and the values that its event carries.
//! No other cell is read.

use super::batch::{Batch, Entry, Place};
use super::cells::{Cells, Format};
use super::events::Vocabulary;
use super::kinds::Kinds;
use super::number::Marks;
use super::schema::{Read, Schema};
use super::stamp::{Stamp, Stamps};
use super::value;
use crate::error::{Error, Result};
use crate::text::quoted;
use enforce_compiler::plan::Value;

/// One more than a list shows, so that it can say that there are more.
const NAMES_SAMPLED: usize = 13;

/// What a trace held.
#[derive(Clone, Default)]
pub struct Census {
    pub rows: u64,
    /// For each property, whether any row was its event.
    pub has_steps: Vec<bool>,
    /// The rows that meant nothing to any property.
    pub others: u64,
    /// The first few of their names.
    pub other_names: Vec<String>,
    /// How many of them had no name, and the line of the first.
    pub nameless: Option<(u64, u64)>,
    /// The first few that look like a slip for an event: the name, the event, and the first line.
    pub lookalikes: Vec<(String, String, u64)>,
    /// The lines above a table's header that were not blank.
    pub title_lines: u64,
}

impl Census {
    pub(super) fn sample_other(&mut self, name: &str, lookalike: Option<&str>, line: u64) {
        if self.other_names.len() < NAMES_SAMPLED && !self.other_names.iter().any(|other| other == name) {
            self.other_names.push(name.into());
        }
        if self.lookalikes.len() < NAMES_SAMPLED && !self.lookalikes.iter().any(|(other, ..)| other == name) {
            self.lookalikes.extend(lookalike.map(|event| (name.into(), event.into(), line)));
        }
    }
}

/// Makes rows of records.
#[derive(Clone)]
pub struct Decoder {
    pub schema: Schema,
    pub marks: Marks,
    pub stamps: Stamps,
    pub census: Census,
    pub kinds: Kinds,
    /// The latest row's, which a row with no time shares.
    pub stamp: Stamp,
}

/// A record, with the means to find its columns.
pub struct Fields<'a, F: ?Sized> {
    pub format: &'a F,
    pub cells: &'a Cells,
    pub input: &'a [u8],
}

impl<F: Format + ?Sized> Fields<'_, F> {
    #[inline(always)]
    fn get(&self, column: usize) -> Option<&[u8]> {
        self.cells.get(self.input, self.format.position(column)?)
    }

    /// A cell that must be there.
    #[inline(always)]
    fn require(&self, column: usize, schema: &Schema) -> Result<&[u8]> {
        self.get(column).ok_or_else(|| self.blame(column, schema, Error::new("the value is null")))
    }

    /// Names the column in an error.
    #[cold]
    fn blame(&self, column: usize, schema: &Schema, error: Error) -> Error {
        match self.format.position(column) {
            Some(position) => error.at(format_args!("column {}", quoted(&self.format.titles()[position]))),
            None => schema.columns[column].missing(&self.format.titles()),
        }
    }
}

impl Decoder {
    pub fn new(schema: Schema, vocabulary: Vocabulary, stamps: Stamps, marks: Marks) -> Result<Decoder> {
        let census = Census { has_steps: vec![false; schema.properties.len()], ..Census::default() };
        Ok(Decoder { kinds: Kinds::new(vocabulary, &schema)?, schema, marks, stamps, census, stamp: 0 })
    }

    /// Adds the record at `line` to `batch`. Its text, if that is kept, is already there.
    #[inline(always)]
    pub fn add_row<F: Format + ?Sized>(&mut self, fields: &Fields<'_, F>, line: u64, batch: &mut Batch) -> Result<()> {
        let Decoder { schema, marks, stamps, stamp, .. } = self;
        if let Some(column) = schema.time
            && (schema.needs_time || fields.get(column).is_some_and(|cell| !cell.is_empty()))
        {
            let cell = fields.require(column, schema)?;
            *stamp = stamps.read(cell, marks).map_err(|error| fields.blame(column, schema, error))?;
        }
        self.add_untimed_row(fields, line, batch)
    }

    /// The same without reading its time.
    #[inline(always)]
    pub fn add_untimed_row<F: Format + ?Sized>(
        &mut self,
        fields: &Fields<'_, F>,
        line: u64,
        batch: &mut Batch,
    ) -> Result<()> {
        let Decoder { schema, marks, census, kinds, stamp, .. } = self;
        let name = schema.event.and_then(|column| fields.get(column)).unwrap_or_default().trim_ascii();
        let (kind, values) = (kinds.of(name, line, schema, census)?, batch.values_mut(batch.entries.len()));
        for read in &kind.reads {
            read_value(fields, read, schema, marks, values)?;
        }
        // A `drop` without a property's key ends some other object.
        for id in &kind.ids {
            match fields.get(id.column) {
                Some([_, ..]) => read_value(fields, id, schema, marks, values)?,
                _ => values[id.slot] = id.ty.zero(),
            }
        }
        census.rows += 1;
        census.others += u64::from(kind.concerned.is_empty());
        if kind.concerned.is_empty() && name.is_empty() {
            census.nameless.get_or_insert((0, line)).0 += 1;
        }
        batch.entries.push(Entry {
            stamp: *stamp,
            place: Place { row: census.rows, line },
            kind,
            text_end: batch.text.len(),
        });
        Ok(())
    }
}

#[inline(always)]
fn read_value<F: Format + ?Sized>(
    fields: &Fields<'_, F>,
    read: &Read,
    schema: &Schema,
    marks: &mut Marks,
    values: &mut [Value],
) -> Result<()> {
    let result = match fields.require(read.column, schema)? {
        [] if read.is_key => Err(Error::new("the key is empty, but this row's event binds it")),
        cell => value::read(cell, read.ty, marks, &mut values[read.slot]),
    };
    result.map_err(|error| fields.blame(read.column, schema, error))
}
