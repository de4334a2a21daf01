//! Rows with typed values, in batches that go back and forth between the two threads, so that no row allocates.

use super::events::Meaning;
use super::stamp::{Notation, Stamp};
use enforce_compiler::plan::Value;
use std::time::Instant;

/// Where a row is in its trace. Both count from 1.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// Among the data rows.
    pub row: u64,
    pub line: u64,
}

/// One row.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub place: Place,
    pub(super) stamp: Stamp,
    /// What it is to each property.
    pub meanings: &'a [Meaning],
    /// The inputs of each property in turn. Only those that its event carries are this row's.
    pub values: &'a [Value],
    /// Its bytes with their line end, if the consumer asked for them.
    pub text: &'a [u8],
}

/// Rows that arrived together.
pub struct Batch {
    pub entries: Vec<Entry>,
    pub meanings: Vec<Meaning>,
    /// It never shrinks, so that its strings keep their room.
    pub values: Vec<Value>,
    pub text: Vec<u8>,
    pub notation: Option<Notation>,
    pub arrived: Instant,
    properties: usize,
    inputs: usize,
}

/// The part of a row whose size is fixed.
pub struct Entry {
    pub place: Place,
    pub stamp: Stamp,
    pub text_end: usize,
}

impl Batch {
    /// An empty batch for rows of so many meanings and values.
    pub fn new(properties: usize, inputs: usize) -> Batch {
        let (entries, meanings, values, text) = Default::default();
        Batch { entries, meanings, values, text, notation: None, arrived: Instant::now(), properties, inputs }
    }

    /// A batch of one row, which can outlive the batch that it came in.
    pub fn of(row: Row<'_>) -> Batch {
        Batch {
            entries: vec![Entry { place: row.place, stamp: row.stamp, text_end: row.text.len() }],
            meanings: row.meanings.into(),
            values: row.values.into(),
            text: row.text.into(),
            ..Batch::new(row.meanings.len(), row.values.len())
        }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.meanings.clear();
        self.text.clear();
    }

    /// Whether it has grown to what a core's cache holds comfortably.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.entries.len() * (self.inputs + 2) >= 8192
    }

    /// The values of the row that is being added.
    #[inline]
    pub fn next_values(&mut self, blank_row: &[Value]) -> (&mut [Value], &mut Vec<Meaning>) {
        let start = self.entries.len() * self.inputs;
        if self.values.len() == start {
            self.values.extend_from_slice(blank_row);
        }
        (&mut self.values[start..start + self.inputs], &mut self.meanings)
    }

    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let mut text_start = 0;
        self.entries.iter().enumerate().map(move |(number, entry)| Row {
            place: entry.place,
            stamp: entry.stamp,
            meanings: &self.meanings[number * self.properties..][..self.properties],
            values: &self.values[number * self.inputs..][..self.inputs],
            text: &self.text[std::mem::replace(&mut text_start, entry.text_end)..entry.text_end],
        })
    }
}
