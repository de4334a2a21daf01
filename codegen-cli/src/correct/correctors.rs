//! Runs the enforcers that hold, insert or rewrite rows, and merges what they put out into one order of time.
//!
//! A corrector is given only a row's number. The row itself is copied if it does not come straight out again.

use super::outlet::{Monitors, Outlet};
use crate::error::{Error, Result};
use crate::plot::Point;
use crate::trace::{Consumer, Head, Meaning, Moment, OwnedRow, Row};
use enforce_compiler::Plan;
use enforce_compiler::interpret::{Interpreter, Step};
use enforce_compiler::plan::Value;
use enforce_runtime::{Corrector, Mechanism, Time};
use rustc_hash::FxHashMap;
use std::io::Write;
use std::ops::Range;

/// Asking a corrector why it holds a row costs a look at all that it holds, so past this many it is not asked.
const MOST_EXPLAINED: usize = 256;

/// What a corrector did, with the number of the row that it did it to.
type Output = enforce_runtime::Output<Value, u64>;

/// Every corrector of a spec, and the rows that they hold.
pub struct Correctors<'p, W> {
    running: Vec<Running<'p>>,
    merge: Merge<'p, W>,
    /// Until a row has come, there is nothing to model a new one on.
    has_rows: bool,
}

struct Running<'p> {
    /// Its position among the plans.
    property: usize,
    plan: &'p Plan,
    /// Its part of a row's values.
    inputs: Range<usize>,
    corrector: Corrector<&'p Interpreter<'p>, u64>,
}

/// Where the correctors' outputs meet.
struct Merge<'p, W> {
    /// For each corrector, its property and the output that it has yet to put out.
    fronts: Vec<(usize, Option<Output>)>,
    /// The rows that are held, by number, and when each came.
    held: FxHashMap<u64, (OwnedRow, Point)>,
    outlet: Outlet<'p, W>,
}

impl<'p, W: Write> Correctors<'p, W> {
    /// Starts a corrector at time 0 for each plan that needs one.
    pub fn new(plans: &[&'p Plan], interpreters: &'p [Interpreter<'p>], outlet: Outlet<'p, W>) -> Self {
        let mut running = Vec::new();
        for (property, (&plan, interpreter)) in plans.iter().zip(interpreters).enumerate() {
            if plan.rules.is_some() {
                let mut corrector = Corrector::new(interpreter);
                corrector.start(Time::ZERO);
                running.push(Running { property, plan, inputs: outlet.monitors.inputs(property), corrector });
            }
        }
        let fronts = running.iter().map(|one| (one.property, None)).collect();
        Correctors { running, merge: Merge { fronts, held: FxHashMap::default(), outlet }, has_rows: false }
    }

    /// Lets time run on from `moment` until nothing more is due, and ends the output.
    pub fn finish(mut self, moment: Moment<'_>, is_complete: bool) -> Result<Monitors<'p>> {
        let mut rests: Vec<_> = self.running.into_iter().map(|one| one.corrector.finish()).collect();
        self.merge.drain(moment, |number| rests[number].next())?;
        self.merge.outlet.finish(moment, is_complete)
    }

    fn correct(&mut self, row: Row<'_>, moment: Moment<'_>) -> Result<()> {
        self.has_rows = true;
        for Running { plan, .. } in self.running.iter().filter(|one| one.plan.mechanism == Some(Mechanism::Insert)) {
            self.merge.outlet.editor.study(row, plan.key().map(|key| plan.inputs[key].name.as_str()));
        }
        self.release_due(moment)?;
        // Only a row that none of them can refuse is an event of several, so any one's decision is that of all.
        let mut decision = None;
        for number in 0..self.running.len() {
            let running = &mut self.running[number];
            match row.meanings[running.property] {
                Meaning::Step(event) => {
                    decision = Some((number, running.offer(event.into(), row, moment, &mut self.merge)?));
                }
                Meaning::Drop => {
                    let trace = &self.merge.outlet.monitors.printer.trace;
                    return Err(running.cannot_end_id().at_line(row.place.line).at(trace));
                }
                Meaning::Other => {}
            }
        }
        match decision {
            None => return self.merge.outlet.pass(row, moment),
            Some((number, None)) => self.hold(number, row, moment)?,
            Some((number, Some(output))) => {
                self.merge.outlet.settle(self.running[number].property, &output, row, None, moment)?;
            }
        }
        self.release_due(moment)
    }

    fn release_due(&mut self, moment: Moment<'_>) -> Result<()> {
        self.merge.drain(moment, |number| self.running[number].corrector.poll(moment.time))
    }

    fn hold(&mut self, number: usize, row: Row<'_>, moment: Moment<'_>) -> Result<()> {
        let (Running { property, corrector, .. }, Merge { held, outlet, .. }) =
            (&self.running[number], &mut self.merge);
        held.insert(row.place.row, (OwnedRow::of(row), Point::of(moment)));
        let why = || (held.len() <= MOST_EXPLAINED).then(|| corrector.held().pop()).flatten().map(|(_, hold)| hold);
        outlet.hold(*property, row, why, moment)
    }
}

impl<W: Write> Consumer for Correctors<'_, W> {
    fn head(&mut self, head: &Head) -> Result<()> {
        self.merge.outlet.head(head)
    }

    #[inline]
    fn row(&mut self, row: Row<'_>, moment: Moment<'_>) -> Result<()> {
        if self.running.is_empty() { self.merge.outlet.pass(row, moment) } else { self.correct(row, moment) }
    }

    fn deadline(&self) -> Option<Time> {
        let due = self.running.iter().filter_map(|one| one.corrector.deadline()).min();
        let last_quiet = due.map(|due| Time::from_nanos(due.as_nanos().saturating_sub(1)));
        let deadline = last_quiet.into_iter().chain(self.merge.outlet.monitors.deadline()).min();
        deadline.filter(|_| self.has_rows || self.running.is_empty())
    }

    fn wait(&mut self, moment: Moment<'_>) -> Result<()> {
        self.release_due(moment)?;
        self.merge.outlet.monitors.wait(moment)
    }

    fn flush(&mut self) -> Result<()> {
        self.merge.outlet.flush()
    }
}

impl Running<'_> {
    /// Gives the corrector a row and puts out what precedes it. Returns what became of the row; nothing if it is held.
    fn offer(
        &mut self,
        event: usize,
        row: Row<'_>,
        moment: Moment<'_>,
        merge: &mut Merge<'_, impl Write>,
    ) -> Result<Option<Output>> {
        self.corrector.push(Step { event, values: &row.values[self.inputs.clone()] }, row.place.row, moment.time);
        while let Some(output) = self.corrector.poll(moment.time) {
            if order(&output).1 == row.place.row {
                return Ok(Some(output));
            }
            merge.put_out(self.property, &output, moment)?;
        }
        Ok(None)
    }

    #[cold]
    fn cannot_end_id(&self) -> Error {
        Error::new(format!("the enforcer of `{}` cannot end an `id` at a `drop` row", self.plan.name))
            .help("declare `drop` as one of its events, or its key as `str` so that such rows only pass")
    }
}

impl<W: Write> Merge<'_, W> {
    /// Puts out all that `next` gives for each corrector, earliest first.
    #[inline]
    fn drain(&mut self, moment: Moment<'_>, mut next: impl FnMut(usize) -> Option<Output>) -> Result<()> {
        self.fronts.iter_mut().enumerate().for_each(|(number, (_, front))| *front = next(number));
        loop {
            let waiting = self.fronts.iter().enumerate();
            let first = waiting.filter_map(|(number, (_, front))| Some((order(front.as_ref()?), number))).min();
            let Some((_, number)) = first else { return Ok(()) };
            if let Some(output) = std::mem::replace(&mut self.fronts[number].1, next(number)) {
                self.put_out(self.fronts[number].0, &output, moment)?;
            }
        }
    }

    /// Puts out a new row, or one that was held. The input has reached `moment`.
    fn put_out(&mut self, property: usize, output: &Output, moment: Moment<'_>) -> Result<()> {
        let (time, number) = order(output);
        let moment = Moment { time, is_at_row: false, ..moment };
        if let Output::Inserted { event, key, .. } = output {
            return self.outlet.insert(property, *event, key.as_ref(), moment);
        }
        let (row, came) = self.held.remove(&number).expect("a corrector gives back each row once");
        self.outlet.settle(property, output, row.row(), Some(came), moment)
    }
}

/// An output's time, and the number of its row. A new row comes after the input's.
#[inline]
fn order(output: &Output) -> (Time, u64) {
    match *output {
        Output::Released { payload, at } | Output::Rewritten { payload, at, .. } => (at, payload),
        Output::Dropped { payload, at, .. } => (at, payload),
        Output::Inserted { at, .. } => (at, u64::MAX),
    }
}
