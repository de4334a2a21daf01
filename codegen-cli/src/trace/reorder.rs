//! Under `--reorder`, holds the rows that a later one may yet precede. Most come in order, and only wait in a queue.

use super::batch::{Batch, Entry};
use super::stamp::Stamp;
use crate::error::{Error, Result};
use enforce_compiler::plan::Value;
use std::collections::{BTreeMap, VecDeque};

const MOST_ROWS: usize = 1_000_000;
const MOST_BYTES: usize = 128 << 20;
const MOST_SPARES: usize = 1024;

/// The rows that are held.
#[derive(Default)]
pub struct Reorder {
    in_order: VecDeque<Held>,
    /// By stamp and number.
    late: BTreeMap<(Stamp, u64), Held>,
    /// What they have on the heap.
    bytes: usize,
    /// Rows that have gone out, for their room.
    spares: Vec<Held>,
}

struct Held {
    entry: Entry,
    values: Box<[Value]>,
    text: Vec<u8>,
}

impl Reorder {
    /// Takes the row at this position out of `batch`.
    pub fn hold(&mut self, batch: &mut Batch, position: usize) -> Result<()> {
        let entry = batch.entries[position];
        let mut row =
            self.spares.pop().unwrap_or_else(|| Held { entry, values: batch.blank_row[..].into(), text: vec![] });
        row.entry = entry;
        row.values.swap_with_slice(batch.values_mut(position));
        batch.row(position).text.clone_into(&mut row.text);
        self.bytes += row.bytes();
        match self.in_order.back() {
            Some(last) if last.order() > row.order() => _ = self.late.insert(row.order(), row),
            _ => self.in_order.push_back(row),
        }
        let limit = match self.in_order.len() + self.late.len() {
            rows if rows > MOST_ROWS => format!("{MOST_ROWS} rows"),
            _ if self.bytes + 2 * size_of::<Held>() * self.late.len() > MOST_BYTES => {
                format!("{} MiB", MOST_BYTES >> 20)
            }
            _ => return Ok(()),
        };
        Err(Error::new(format!("`--reorder` holds {limit}, its limit")).help("allow less time, or sort the trace"))
    }

    /// The earliest stamp.
    pub fn first(&self) -> Option<Stamp> {
        self.in_order.front().into_iter().chain(self.late.values().next()).map(|row| row.entry.stamp).min()
    }

    /// Moves the earliest row to `batch` if it is stamped `until` or earlier, and says whether it is.
    pub fn release(&mut self, until: Stamp, batch: &mut Batch) -> bool {
        let front = self.in_order.front().map(Held::order);
        let first = match self.late.first_entry() {
            Some(late) if Some(*late.key()) < front => (late.key().0 <= until).then(|| late.remove()),
            _ => front.filter(|&(stamp, _)| stamp <= until).and_then(|_| self.in_order.pop_front()),
        };
        let Some(mut row) = first else { return false };
        self.bytes -= row.bytes();
        row.values.swap_with_slice(batch.values_mut(batch.entries.len()));
        batch.text.extend_from_slice(&row.text);
        batch.entries.push(Entry { text_end: batch.text.len(), ..row.entry });
        if self.spares.len() < MOST_SPARES {
            self.spares.push(row);
        }
        true
    }
}

impl Held {
    fn order(&self) -> (Stamp, u64) {
        (self.entry.stamp, self.entry.place.row)
    }

    /// An allocator adds about two words to each block.
    fn bytes(&self) -> usize {
        let texts = self.values.iter().map(|value| if let Value::Text(text) = value { text.len() } else { 0 });
        let blocks = texts.chain([size_of_val(&*self.values), self.text.len()]);
        blocks.map(|bytes| if bytes == 0 { 0 } else { bytes.max(16) + 16 }).sum()
    }
}
