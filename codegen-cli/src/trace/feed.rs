//! Takes the reading thread's batches and gives their rows to a consumer, in time order.
//! While a live stream is silent, it gives the consumer the passing of time instead.

use super::batch::{Batch, Entry, Place};
use super::consumer::{Consumer, Moment, Stretch};
use super::decode::{Census, Decoder};
use super::edit::Editor;
use super::events::{DROP, Vocabulary};
use super::number::Marks;
use super::options::TraceOptions;
use super::reader::{Message, Reader};
use super::reorder::Reorder;
use super::schema::Schema;
use super::stamp::{Stamp, Stamps};
use super::timeline::Timeline;
use super::wall::Wall;
use super::window::Window;
use crate::error::{Error, Result};
use crate::spec::Spec;
use crate::text::{count, list};
use crate::{diagnostics, files};
use enforce_runtime::Time;
use indicatif::ProgressBar;
use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

/// How many batches the reading thread may be ahead.
const BATCHES_AHEAD: usize = 2;

/// What a command needs of a trace, beyond what its properties read.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// Each row's bytes.
    pub text: bool,
    /// Each row's time, if it has one.
    pub time: bool,
    /// To be woken when something is due, and no later.
    pub punctuality: bool,
    /// A bar on a terminal, for a long file.
    pub progress: bool,
}

/// A trace that is being read.
pub struct Trace {
    /// What messages call it.
    pub name: String,
    /// How much of it has been read.
    pub progress: ProgressBar,
    /// What the reading thread started with.
    decoder: Decoder,
    messages: Receiver<Message>,
    spares: Sender<Batch>,
    timeline: Timeline,
    wall: Wall,
    held: Reorder,
    /// The times of the rows that are being given out.
    times: Vec<Time>,
    /// The latest row given out, and the time that the consumer has reached.
    reached: (Place, Time),
    has_suggested_live: bool,
}

impl Trace {
    /// Starts to read what the chosen properties of `spec` need.
    pub fn open(path: &Path, options: &TraceOptions, spec: &Spec, needs: Needs) -> Result<Trace> {
        let (plans, schema) = (spec.plans(), Schema::new(spec, options, needs.time)?);
        let vocabulary = Vocabulary::new(&plans, options)?;
        let stamps = Stamps::new(options.time_unit, options.time_format.clone());
        let timeline = Timeline::new(&plans, options, stamps.clone())?;
        let decoder = Decoder::new(schema, vocabulary, stamps, Marks::new(options.decimal))?;
        let files::Input { name, is_stream, bytes } = files::open(path)?;
        let progress = crate::progress::of_file(path, needs.progress);
        let bytes = Box::new(progress.wrap_read(bytes));
        let is_json = ["jsonl", "ndjson", "json"].contains(&files::extension(path).as_str());
        let ((to_feed, messages), (spares, to_reader)) = (mpsc::sync_channel(BATCHES_AHEAD), mpsc::channel());
        let reader =
            Reader { decoder: decoder.clone(), keeps_text: needs.text, is_json, messages: to_feed, spares: to_reader };
        let (wall, encoding) = (Wall::new(options.clock, is_stream, needs.punctuality), options.encoding);
        // It is never joined: it may be waiting for input when the command ends.
        std::thread::Builder::new().spawn(move || reader.run(Window::new(bytes, encoding)))?;
        let (held, times, reached, has_suggested_live) = Default::default();
        Ok(Trace {
            name,
            progress,
            decoder,
            messages,
            spares,
            timeline,
            wall,
            held,
            times,
            reached,
            has_suggested_live,
        })
    }

    /// Something to change this trace's rows with, and to make new ones.
    pub fn editor(&self) -> Editor {
        Editor::new(self.decoder.clone())
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.decoder.kinds.vocabulary
    }

    /// Each property's part of a row's values.
    pub fn inputs(&self) -> impl Iterator<Item = Range<usize>> {
        self.decoder.schema.properties.iter().map(|reads| reads.inputs.clone())
    }

    /// Gives `consumer` the whole trace, or the rows before a bad one.
    pub fn feed(&mut self, consumer: &mut impl Consumer) -> Result<Census> {
        let census = self.feed_all(consumer);
        self.progress.finish_and_clear();
        census
    }

    fn feed_all(&mut self, consumer: &mut impl Consumer) -> Result<Census> {
        loop {
            match self.next_message(consumer)? {
                Message::Head(head) => consumer.head(&head)?,
                Message::Rows(batch) => self.take(batch, consumer)?,
                Message::End(census) => {
                    let census = census.map_err(|error| error.at(&self.name))?;
                    self.release(Stamp::MAX, consumer)?;
                    return self.require_steps(census).map_err(|error| error.at(&self.name));
                }
            }
        }
    }

    /// The moment that the consumer has reached.
    #[inline(always)]
    pub fn now(&self) -> Moment<'_> {
        Moment { time: self.reached.1, place: self.reached.0, is_at_row: false, timeline: &self.timeline }
    }

    fn next_message(&mut self, consumer: &mut impl Consumer) -> Result<Message> {
        if let Ok(message) = self.messages.try_recv() {
            return Ok(message);
        }
        loop {
            consumer.flush()?;
            let deadline = consumer.deadline().and_then(|time| self.timeline.stamp(time));
            let first_held = self.held.first().filter(|_| self.wall.is_live);
            let due =
                deadline.into_iter().chain(first_held).min().filter(|_| self.wall.is_live || !self.has_suggested_live);
            let patience = due.and_then(|due| self.wall.until_past(due, &self.timeline));
            match (self.messages.recv_timeout(patience.unwrap_or(Duration::MAX)), due) {
                (Ok(message), _) => return Ok(message),
                (Err(RecvTimeoutError::Timeout), Some(due)) if self.wall.is_live => self.pass(due, consumer)?,
                (Err(RecvTimeoutError::Timeout), _) => {
                    self.has_suggested_live = true;
                    diagnostics::warn(
                        "something is overdue if this stream is live; `--clock live` acts on it without a row",
                    );
                }
                (Err(RecvTimeoutError::Disconnected), _) => return Err(Error::new("reading stopped").at(&self.name)),
            }
        }
    }

    /// Moves past `due`, as the wall clock has.
    fn pass(&mut self, due: Stamp, consumer: &mut impl Consumer) -> Result<()> {
        self.release(due, consumer)?;
        if let Some(deadline) =
            consumer.deadline().filter(|&time| self.timeline.stamp(time).is_some_and(|at| at <= due))
        {
            self.reached.1 = deadline.after(1);
            consumer.wait(self.now())?;
        }
        Ok(())
    }

    fn take(&mut self, mut batch: Batch, consumer: &mut impl Consumer) -> Result<()> {
        self.timeline.notation = batch.notation.unwrap_or(self.timeline.notation);
        self.timeline.has_times |= batch.notation.is_some();
        self.timeline.marks = batch.marks;
        if let Some(arrival) = self.wall.stamp(batch.arrived) {
            batch.entries.iter_mut().for_each(|entry| entry.stamp = arrival);
        }
        if self.timeline.slack == 0 {
            self.give(&batch, consumer)?
        } else {
            self.reorder(&mut batch, consumer)?
        }
        self.wall.set(&self.timeline, batch.arrived);
        // The reading thread may have finished.
        _ = self.spares.send(batch);
        Ok(())
    }

    /// Holds a batch's rows, and gives out those that no later one can precede.
    fn reorder(&mut self, batch: &mut Batch, consumer: &mut impl Consumer) -> Result<()> {
        let held = (0..batch.entries.len()).try_for_each(|position| {
            let Entry { stamp, place, .. } = batch.entries[position];
            let held = self.timeline.admit(stamp, place.line).and_then(|()| self.held.hold(batch, position));
            held.map_err(|error| error.at_line(place.line).at(&self.name))
        });
        self.release_through(batch, self.timeline.settled(), consumer).and(held)
    }

    /// Gives out the held rows that are stamped `until` or earlier.
    fn release(&mut self, until: Stamp, consumer: &mut impl Consumer) -> Result<()> {
        self.release_through(&mut Batch::new(self.decoder.schema.blank_row.clone()), until, consumer)
    }

    fn release_through(&mut self, batch: &mut Batch, until: Stamp, consumer: &mut impl Consumer) -> Result<()> {
        while self.held.first().is_some_and(|first| first <= until) {
            batch.clear();
            while !batch.is_full() && self.held.release(until, batch) {}
            self.give(batch, consumer)?;
        }
        Ok(())
    }

    /// Gives out a batch's rows, up to one whose time is wrong.
    fn give(&mut self, batch: &Batch, consumer: &mut impl Consumer) -> Result<()> {
        let placed = self.place(&batch.entries);
        if let Some(last) = self.times.len().checked_sub(1) {
            self.reached = (batch.entries[last].place, self.times[last]);
            consumer.rows(Stretch { batch, times: &self.times, timeline: &self.timeline })?;
        }
        placed.map_err(|error| error.at_line(batch.entries[self.times.len()].place.line).at(&self.name))
    }

    /// Finds the times of these rows.
    fn place(&mut self, entries: &[Entry]) -> Result<()> {
        self.times.clear();
        for &Entry { stamp, place, .. } in entries {
            if self.timeline.slack == 0 {
                self.timeline.admit(stamp, place.line)?;
            }
            let time = self.timeline.time(stamp)?;
            if time < self.reached.1 && self.wall.has_grace() {
                self.warn_of_late(place.line);
            }
            self.times.push(time.max(self.reached.1));
        }
        Ok(())
    }

    #[cold]
    fn warn_of_late(&self, line: u64) {
        let (name, now) = (&self.name, self.timeline.show(self.reached.1));
        diagnostics::warn(&format!(
            "{name}: line {line}: the row came after the wall clock had passed its time, so it counts as at {now} and \
             reports around it may be wrong; `--reorder` waits longer, and `--clock rows` waits for good"
        ));
    }

    /// A trace with no step would pass any spec, and is most likely being read the wrong way.
    fn require_steps(&self, census: Census) -> Result<Census> {
        if census.has_steps.contains(&true) {
            return Ok(census);
        }
        let wanted: Vec<_> = self.vocabulary().names().filter(|name| !name.is_empty() && *name != DROP).collect();
        let problem = format!("no row is an event of the spec ({})", list(&wanted));
        Err(match &census.other_names[..] {
            _ if census.rows == 0 => Error::new("the trace has no rows"),
            [] => Error::new(format!("{problem}: none of its {} names one", count(census.rows, "row")))
                .help("say which column holds the events with `--column event=COLUMN`"),
            found => Error::new(format!("{problem}: the trace has {}", list(found))).help(
                "match them with `--event EVENT=NAME,NAME`, or choose another column with `--column event=COLUMN`",
            ),
        })
    }
}
