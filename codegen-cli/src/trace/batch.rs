//! Rows with typed values, in batches that go back and forth between the two threads, so that no row allocates.

use super::kinds::Kind;
use super::number::Marks;
use super::stamp::{Notation, Stamp};
use enforce_compiler::plan::Value;
use std::sync::Arc;
use std::time::Instant;

/// How many values and times fill a batch.
const CELLS: usize = 24_576;
/// The command's limit on instances has a margin for one batch.
const MOST_ROWS: usize = CELLS / 2;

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
    pub kind: &'static Kind,
    /// The inputs of all the properties. Only those that its event carries are this row's.
    pub values: &'a [Value],
    /// Its bytes with their line end, if the consumer asked for them.
    pub text: &'a [u8],
}

/// Rows that arrived together.
pub struct Batch {
    pub(super) entries: Vec<Entry>,
    /// It never shrinks, so that its strings keep their room.
    values: Vec<Value>,
    pub(super) text: Vec<u8>,
    pub(super) notation: Option<Notation>,
    pub(super) marks: Marks,
    pub(super) arrived: Instant,
    /// A row's values before any is read.
    pub(super) blank_row: Arc<[Value]>,
    most_rows: usize,
}

/// The part of a row whose size is fixed.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub stamp: Stamp,
    pub place: Place,
    pub kind: &'static Kind,
    pub text_end: usize,
}

impl Batch {
    pub(super) fn new(blank_row: Arc<[Value]>) -> Batch {
        let (entries, values, text) = Default::default();
        let (marks, arrived, most_rows) = (Marks::new(None), Instant::now(), CELLS.div_ceil(blank_row.len() + 1));
        Batch { entries, values, text, notation: None, marks, arrived, blank_row, most_rows: most_rows.min(MOST_ROWS) }
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.text.clear();
    }

    /// Whether it is worth waking the other thread for, which on a virtual machine can be slow.
    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.entries.len() >= self.most_rows
    }

    /// Room for up to `rows` more rows: their values, how many fit, and the entries to add them to.
    pub(super) fn room(&mut self, rows: usize) -> (&mut [Value], usize, &mut Vec<Entry>) {
        let (used, rows) = (self.entries.len(), rows.min(self.most_rows - self.entries.len()));
        while self.values.len() < (used + rows) * self.blank_row.len() {
            self.values.extend_from_slice(&self.blank_row);
        }
        (&mut self.values[used * self.blank_row.len()..], rows, &mut self.entries)
    }

    /// The values of the row at this position, which may be the one that is being added.
    #[inline]
    pub(super) fn values_mut(&mut self, position: usize) -> &mut [Value] {
        let start = position * self.blank_row.len();
        if self.values.len() == start {
            self.values.extend_from_slice(&self.blank_row);
        }
        &mut self.values[start..start + self.blank_row.len()]
    }

    /// The row at this position.
    #[inline(always)]
    pub fn row(&self, position: usize) -> Row<'_> {
        let (Entry { place, kind, text_end, .. }, inputs) = (self.entries[position], self.blank_row.len());
        let text_start = self.entries.get(position.wrapping_sub(1)).map_or(0, |entry| entry.text_end);
        let text = self.text.get(text_start..text_end).unwrap_or_default();
        Row { place, kind, values: &self.values[position * inputs..][..inputs], text }
    }
}
