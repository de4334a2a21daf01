//! Keeps the rows that correctors hold, and puts what they give back into one order of time.

use super::endings::{Endings, Object};
use super::outlet::{Held, Outlet};
use crate::error::{Error, Result};
use crate::report::Subject;
use crate::trace::{Meaning, Moment, Row};
use enforce_compiler::interpret::Binding;
use slab::Slab;
use std::io::Write;

/// What a corrector did, with the ticket of the row that it did it to.
pub type Output = enforce_runtime::Output<Binding, usize>;

/// Where the correctors' outputs meet.
pub struct Merge<'p, W> {
    /// For each corrector, its property and its next output.
    sources: Vec<(&'p Subject<'p>, Option<Output>)>,
    /// The rows that are held, by ticket. One has no text yet: it keeps the place of the next.
    held: Slab<Held>,
    next_ticket: usize,
    endings: Endings,
    pub outlet: Outlet<'p, W>,
}

impl<'p, W: Write> Merge<'p, W> {
    pub fn new(subjects: impl Iterator<Item = &'p Subject<'p>>, outlet: Outlet<'p, W>) -> Self {
        let (sources, mut held) = (subjects.map(|subject| (subject, None)).collect(), Slab::new());
        Merge { sources, next_ticket: held.insert(Held::default()), held, endings: Endings::default(), outlet }
    }

    /// The ticket of the row in hand.
    pub fn ticket(&self) -> usize {
        self.next_ticket
    }

    /// Keeps a row that the corrector with this number holds.
    pub fn hold(&mut self, number: usize, row: Row<'_>, moment: Moment<'_>) {
        self.keep(row, moment);
        objects(self.sources[number].0, row).for_each(|object| self.endings.hold(object));
    }

    fn keep(&mut self, row: Row<'_>, moment: Moment<'_>) {
        self.held[self.next_ticket] = Held { place: row.place, came: moment.time, text: row.text.into() };
        self.next_ticket = self.held.insert(Held::default());
    }

    /// Takes a row that is no corrector's event. It passes, unless it ends an `id` that has rows held.
    #[inline]
    pub fn pass(&mut self, row: Row<'_>, moment: Moment<'_>) -> Result<()> {
        let mut holder = None;
        for &(subject, _) in self.sources.iter().filter(|(subject, _)| subject.meaning(row) == Meaning::Drop) {
            for object in objects(subject, row) {
                if self.endings.end(&object, self.next_ticket) {
                    holder = Some(subject.number);
                }
            }
        }
        let Some(property) = holder else { return self.outlet.pass(row, moment) };
        self.keep(row, moment);
        self.outlet.hold(property, row, || None, moment)
    }

    /// Refuses an event of an `id` whose earlier object has yet to end in the output, where the two would be one.
    #[inline]
    pub fn require_free_id(&self, number: usize, row: Row<'_>) -> Result<()> {
        let Some(ticket) = self.endings.waiting_drop(objects(self.sources[number].0, row)) else { return Ok(()) };
        let drop = self.held[ticket].place.row;
        Err(Error::new(format!("this `id` is used again while its `drop` in row {drop} waits behind held rows"))
            .help("give each object an `id` of its own")
            .at_line(row.place.line)
            .at(&self.outlet.monitors.reporter.printer.trace))
    }

    /// Puts out all that `next` gives for each corrector: by time, then as the rows came, with new ones last.
    pub fn drain(&mut self, moment: Moment<'_>, mut next: impl FnMut(usize) -> Option<Output>) -> Result<()> {
        self.sources.iter_mut().enumerate().for_each(|(number, (_, front))| *front = next(number));
        loop {
            let row = |output| ticket_of(output).map_or(u64::MAX, |ticket| self.held[ticket].place.row);
            let waiting =
                self.sources.iter().enumerate().filter_map(|(number, (_, front))| Some((number, front.as_ref()?)));
            let Some((number, _)) = waiting.min_by_key(|&(_, output)| (output.at(), row(output))) else {
                return Ok(());
            };
            if let Some(output) = std::mem::replace(&mut self.sources[number].1, next(number)) {
                self.put_out(number, &output, moment)?;
            }
        }
    }

    /// Puts out a new row, or one that was held. The input has reached `moment`.
    pub fn put_out(&mut self, number: usize, output: &Output, moment: Moment<'_>) -> Result<()> {
        let (subject, moment) = (self.sources[number].0, Moment { time: output.at(), is_at_row: false, ..moment });
        let (ticket, reason) = match *output {
            Output::Inserted { event, ref key, .. } => {
                return self.outlet.insert(subject.number, event, key.as_ref(), moment);
            }
            Output::Dropped { payload, reason, .. } => (payload, Some(reason)),
            Output::Released { payload, .. } | Output::Rewritten { payload, .. } => (payload, None),
        };
        let mut drops = Vec::new();
        self.outlet.let_go(subject.number, self.held.remove(ticket), reason, moment, |row| {
            objects(subject, row).for_each(|object| drops.extend(self.endings.release(&object)));
        })?;
        drops
            .into_iter()
            .try_for_each(|drop| self.outlet.let_go(subject.number, self.held.remove(drop), None, moment, |_| ()))
    }
}

/// The objects that a row binds or ends.
#[inline]
fn objects<'a>(subject: &'a Subject<'a>, row: Row<'a>) -> impl Iterator<Item = Object> {
    subject.ids(row).map(|(key, value)| (subject.number, key, value.into()))
}

/// The ticket of an output's row, unless that is new.
#[inline]
pub fn ticket_of(output: &Output) -> Option<usize> {
    match *output {
        Output::Released { payload, .. } | Output::Rewritten { payload, .. } | Output::Dropped { payload, .. } => {
            Some(payload)
        }
        Output::Inserted { .. } => None,
    }
}
