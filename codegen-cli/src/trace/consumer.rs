//! What a command is given of a trace: its rows in stretches, and the passing of time between them.

use super::batch::{Batch, Place, Row};
use super::reader::Head;
use super::timeline::Timeline;
use crate::error::Result;
use enforce_runtime::Time;

/// What a command does with a trace.
pub trait Consumer {
    /// Takes what comes before a table's rows.
    fn head(&mut self, _head: &Head) -> Result<()> {
        Ok(())
    }

    fn rows(&mut self, stretch: Stretch<'_>) -> Result<()>;

    /// The last instant that meets the next deadline.
    fn deadline(&self) -> Option<Time>;

    /// Lets time pass with no row.
    fn wait(&mut self, moment: Moment<'_>) -> Result<()>;

    /// Writes out what it holds, since the next row may be long in coming.
    fn flush(&mut self) -> Result<()>;
}

/// One or more rows, in time order.
#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    pub(super) batch: &'a Batch,
    /// One for each row.
    pub times: &'a [Time],
    pub(super) timeline: &'a Timeline,
}

/// A point in a trace.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub time: Time,
    /// The latest row.
    pub place: Place,
    /// Whether this is that row's own moment, and not one after it.
    pub is_at_row: bool,
    pub timeline: &'a Timeline,
}

impl<'a> Stretch<'a> {
    /// The row at this position.
    #[inline(always)]
    pub fn at(self, position: usize) -> (Row<'a>, Moment<'a>) {
        let row = self.batch.row(position);
        (row, Moment { time: self.times[position], place: row.place, is_at_row: true, timeline: self.timeline })
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (Row<'a>, Moment<'a>)> {
        (0..self.times.len()).map(move |position| self.at(position))
    }
}
