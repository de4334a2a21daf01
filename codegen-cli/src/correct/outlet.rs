//! Where rows go out: `halt` and `suppress` have the last word, each property monitors what passes, and it is written.

use super::journal::{Entry, Journal};
use crate::error::{Error, Result};
use crate::plot::{Fate, Point};
use crate::report::{Runs, crowded};
use crate::trace::{Batch, Editor, Head, Moment, Place, Row, split_line_end};
use enforce_compiler::Plan;
use enforce_compiler::interpret::Binding;
use enforce_compiler::limits::DEFAULT_CAPACITY;
use enforce_runtime::{Cause, Hold, Mechanism, Output, Reason, Time, Violation};
use std::io::{self, BufWriter, Stderr, Write};

/// Standard output is the trace, so what it still violates goes to standard error.
pub type Monitors<'p> = Runs<'p, BufWriter<Stderr>>;

/// The corrected trace, and those who watch it.
pub struct Outlet<'p, W> {
    pub monitors: Monitors<'p>,
    pub editor: Editor,
    journal: Journal,
    lines: Lines<W>,
    /// How many rows each property holds.
    held: Vec<usize>,
    /// Room for a row that is changed or made, while none is.
    draft: Option<Box<Draft>>,
}

/// A row that outlives its batch. A million can be held, so its values are read again when it goes.
#[derive(Default)]
pub struct Held {
    pub place: Place,
    pub came: Time,
    pub text: Box<[u8]>,
}

struct Draft {
    text: Vec<u8>,
    room: Batch,
}

struct Lines<W> {
    out: W,
    /// The trace's line end, once one has been seen.
    end: Vec<u8>,
    /// The input's last row may have no line end, and another may go out after it.
    owes_end: bool,
}

impl<'p, W: Write> Outlet<'p, W> {
    pub fn new(monitors: Monitors<'p>, editor: Editor, journal: Journal, out: W) -> Self {
        Outlet {
            held: vec![0; monitors.reporter.subjects.len()],
            draft: None,
            monitors,
            editor,
            journal,
            lines: Lines { out, end: Vec::new(), owes_end: false },
        }
    }

    pub fn head(&mut self, head: &Head) -> Result<()> {
        self.editor.head(head);
        self.lines.out.write_all(&head.titles)?;
        self.lines.write(&head.header)?;
        self.journal.dropped.iter_mut().try_for_each(|dropped| dropped.head(head))
    }

    /// Takes a row as it comes, which goes out unless `halt` or `suppress` refuses it.
    #[inline]
    pub fn pass(&mut self, row: Row<'_>, moment: Moment<'_>) -> Result<()> {
        let (mut reasons, wants_reasons) = (Vec::new(), self.journal.is_kept());
        let passes = self.monitors.offer(row, moment, |why| reasons.extend(wants_reasons.then(|| refusal(why))))?;
        if passes {
            self.lines.write(row.text)?;
        }
        let fate = if passes { Fate::Passed } else { Fate::Dropped };
        self.note(row, fate, None, moment, |_| {
            reasons.dedup();
            reasons.join("; ")
        })
    }

    /// Notes that the corrector of `property` holds a row; with no `why`, that a `drop` row waits for those it holds.
    pub fn hold(
        &mut self,
        property: usize,
        row: Row<'_>,
        why: impl FnOnce() -> Option<Hold>,
        moment: Moment<'_>,
    ) -> Result<()> {
        self.monitors.wait(moment)?;
        self.held[property] += 1;
        if self.held[property] > DEFAULT_CAPACITY && self.plan(property).capacity.is_none() {
            return Err(overfull(self.plan(property)).at_line(row.place.line));
        } else if !self.journal.explains {
            return Ok(());
        }
        let plan = self.plan(property);
        let (until, reason) = match (why(), plan.mechanism) {
            (None, _) => (String::new(), "rows of its `id` are held"),
            (Some(Hold::ForInput), Some(Mechanism::Transaction)) => (String::new(), "its transaction is not complete"),
            (Some(Hold::Until(time)), _) => {
                (format!(" until {}", moment.timeline.show(time)), "no earlier time is safe")
            }
            (Some(Hold::ForInput), _) => (String::new(), "it needs more events first"),
        };
        let text = format!("held{until}: {}: {reason}", plan.name);
        Ok(Journal::explain(&mut self.monitors.reporter.printer, row.place, &text)?)
    }

    /// Does with a row that has just come what the corrector of `property` decided.
    #[inline]
    pub fn settle(
        &mut self,
        property: usize,
        output: &Output<Binding, usize>,
        row: Row<'_>,
        moment: Moment<'_>,
    ) -> Result<()> {
        match *output {
            Output::Dropped { reason, .. } => self.discard(property, row, reason, None, moment),
            Output::Rewritten { signals, .. } => self.rewrite(property, row, signals, moment),
            _ => self.pass(row, moment),
        }
    }

    /// Puts out a row that was held for `property`, or drops it for a `reason`. Then shows it to `visit`.
    pub fn let_go(
        &mut self,
        property: usize,
        held: Held,
        reason: Option<Reason>,
        moment: Moment<'_>,
        visit: impl FnOnce(Row<'_>),
    ) -> Result<()> {
        let (came, mut text) = (Some(Point { time: held.came, row: held.place.row }), held.text.into_vec());
        if reason.is_none() && moment.time != held.came {
            let retimed = self.editor.retime(&mut text, moment);
            retimed.map_err(|error| error.at(format_args!("releasing line {}", held.place.line)))?;
        }
        self.held[property] -= 1;
        self.with_draft(|outlet, draft| {
            let at_row = Moment { place: held.place, is_at_row: true, ..moment };
            let row = outlet.editor.read(&text, at_row, &mut draft.room)?;
            visit(row);
            if let Some(reason) = reason {
                return outlet.discard(property, row, reason, came, moment);
            }
            outlet.monitors.reporter.changes(property).delayed += 1;
            outlet.send(row, at_row)?;
            outlet.note(row, Fate::Delayed, came, moment, |_| String::new())
        })
    }

    /// Puts out a new row for this event of `property`.
    pub fn insert(
        &mut self,
        property: usize,
        event: usize,
        binding: Option<&Binding>,
        moment: Moment<'_>,
    ) -> Result<()> {
        let plan = self.plan(property);
        let (event, name) = (&plan.events[event], &plan.name);
        let own = plan.slicing.keys.iter().enumerate().filter(|&(_, &input)| event.has(input));
        let keys = own.filter_map(|(key, &input)| Some((plan.inputs[input].name.as_str(), binding?.datum(key))));
        self.with_draft(|outlet, Draft { text, room }| {
            let composed = outlet.editor.compose(text, &event.name, keys, moment);
            let new = composed.and_then(|()| outlet.editor.read(text, moment, room));
            let new = new.map_err(|error| error.at(format_args!("the `{}` that `{name}` inserts", event.name)))?;
            outlet.monitors.reporter.changes(property).inserted += 1;
            outlet.send(new, moment)?;
            outlet.lines.end_line()?;
            outlet.note(new, Fate::Inserted, None, moment, |_| format!("{name} needs `{}`", event.name))
        })
    }

    pub fn flush(&mut self) -> Result<()> {
        let dropped = self.journal.dropped.iter_mut().try_for_each(|dropped| dropped.flush());
        dropped.and(self.lines.out.flush().map_err(Error::from)).and(self.monitors.reporter.printer.flush())
    }

    /// Ends the output, and reports what it leaves pending.
    pub fn finish(&mut self, moment: Moment<'_>) -> Result<()> {
        self.flush()?;
        self.monitors.finish(moment)?;
        self.journal.plot.take().map_or(Ok(()), |plot| plot.write(moment.timeline))
    }

    fn plan(&self, property: usize) -> &'p Plan {
        self.monitors.reporter.subjects[property].plan
    }

    #[inline]
    fn with_draft(&mut self, work: impl FnOnce(&mut Self, &mut Draft) -> Result<()>) -> Result<()> {
        let mut draft =
            self.draft.take().unwrap_or_else(|| Box::new(Draft { text: Vec::new(), room: self.editor.room() }));
        work(self, &mut draft).map(|()| self.draft = Some(draft))
    }

    fn rewrite(&mut self, property: usize, row: Row<'_>, signals: u64, moment: Moment<'_>) -> Result<()> {
        let plan = self.plan(property);
        let names = || enforce_runtime::members(signals).map(|bit| plan.inputs[plan.listed[bit]].name.as_str());
        self.with_draft(|outlet, Draft { text, room }| {
            row.text.clone_into(text);
            names().for_each(|name| outlet.editor.negate(text, name));
            let new = outlet.editor.read(text, moment, room)?;
            outlet.monitors.reporter.changes(property).rewritten += 1;
            outlet.send(new, moment)?;
            outlet.note(row, Fate::Rewritten, None, moment, |editor| {
                let change = |name| format!("{name} = {}", editor.cell(new.text, name).unwrap_or_default());
                names().map(change).collect::<Vec<_>>().join(", ")
            })
        })
    }

    fn discard(
        &mut self,
        property: usize,
        row: Row<'_>,
        reason: Reason,
        came: Option<Point>,
        moment: Moment<'_>,
    ) -> Result<()> {
        let (plan, changes) = (self.plan(property), self.monitors.reporter.changes(property));
        let (fate, count) = match reason {
            Reason::Crowded => return Err(crowded(plan).at_line(row.place.line)),
            // Only a `capacity` line makes it the spec's wish that rows are lost.
            Reason::Full if plan.capacity.is_none() => return Err(overfull(plan).at_line(row.place.line)),
            Reason::Unfinished => (Fate::StillHeld, &mut changes.still_held),
            _ => (Fate::Dropped, &mut changes.dropped),
        };
        *count += 1;
        if came.is_none() {
            self.monitors.wait(moment)?;
        }
        self.note(row, fate, came, moment, |_| format!("{}: {reason}", plan.name))
    }

    /// Puts out a row that no other enforcer has a say in.
    fn send(&mut self, row: Row<'_>, moment: Moment<'_>) -> Result<()> {
        self.monitors.observe(row, moment, None)?;
        Ok(self.lines.write(row.text)?)
    }

    #[inline]
    fn note(
        &mut self,
        row: Row<'_>,
        fate: Fate,
        came: Option<Point>,
        moment: Moment<'_>,
        detail: impl FnOnce(&mut Editor) -> String,
    ) -> Result<()> {
        if !self.journal.is_kept() {
            return Ok(());
        }
        let entry = Entry { row, fate, came, moment, detail: detail(&mut self.editor) };
        self.journal.add(entry, &mut self.editor, &mut self.monitors.reporter.printer)
    }
}

fn overfull(plan: &Plan) -> Error {
    Error::new(format!("`{}` cannot be enforced any further: it holds {DEFAULT_CAPACITY} rows, its limit", plan.name))
        .help("bound each key's queue in the property, as in `capacity 5_000_000;`; rows past that are dropped")
}

fn refusal(refusal: Violation<'_>) -> String {
    let (property, requirement) = (refusal.property(), refusal.requirement().text);
    match refusal.explanation() {
        Some(explanation) if refusal.cause() == Cause::Halted => format!("{property}: {explanation}"),
        Some(explanation) => format!("{property}: {requirement} ({explanation})"),
        None => format!("{property}: {requirement}"),
    }
}

impl<W: Write> Lines<W> {
    #[inline]
    fn write(&mut self, line: &[u8]) -> io::Result<()> {
        if self.end.is_empty() {
            self.end = split_line_end(line).1.into();
        }
        self.end_line()?;
        self.owes_end = !matches!(line.last(), Some(b'\n' | b'\r'));
        self.out.write_all(line)
    }

    #[inline]
    fn end_line(&mut self) -> io::Result<()> {
        match std::mem::take(&mut self.owes_end) {
            true => self.out.write_all(if self.end.is_empty() { b"\n" } else { &self.end }),
            false => Ok(()),
        }
    }
}
