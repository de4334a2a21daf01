//! Rows with typed values, in batches that go back and forth between the two threads, so that no row allocates.

use super::events::Meaning;
use super::number::Marks;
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
    pub stamp: Stamp,
    /// What it is to each property.
    pub meanings: &'a [Meaning],
    /// The inputs of each property in turn. Only those that its event carries are this row's.
    pub values: &'a [Value],
    /// Its bytes with their line end, if the consumer asked for them.
    pub text: &'a [u8],
}

/// A row that outlives the batch that it came in.
pub struct OwnedRow {
    place: Place,
    stamp: Stamp,
    meanings: Box<[Meaning]>,
    values: Box<[Value]>,
    text: Box<[u8]>,
}

impl OwnedRow {
    pub fn of(Row { place, stamp, meanings, values, text }: Row<'_>) -> OwnedRow {
        OwnedRow { place, stamp, meanings: meanings.into(), values: values.into(), text: text.into() }
    }

    pub fn row(&self) -> Row<'_> {
        Row { place: self.place, stamp: self.stamp, meanings: &self.meanings, values: &self.values, text: &self.text }
    }
}

/// Rows that arrived together.
pub struct Batch {
    pub entries: Vec<Entry>,
    pub meanings: Vec<Meaning>,
    /// It never shrinks, so that its strings keep their room.
    pub values: Vec<Value>,
    pub text: Vec<u8>,
    pub notation: Option<Notation>,
    pub marks: Marks,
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
        let (marks, arrived) = (Marks::new(None), Instant::now());
        Batch { entries, meanings, values, text, notation: None, marks, arrived, properties, inputs }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.meanings.clear();
        self.text.clear();
    }

    /// Whether it is worth waking the other thread for, which on a virtual machine can be slow.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.entries.len() * (self.inputs + 2) >= 32_768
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
