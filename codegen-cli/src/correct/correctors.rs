//! Runs the enforcers that hold, insert or rewrite rows.
//!
//! A corrector is given only a row's ticket. The row itself is copied if it does not come straight out again.

use super::merge::{Merge, Output, ticket_of};
use super::outlet::Outlet;
use crate::error::Result;
use crate::report::Subject;
use crate::trace::{Consumer, Head, Meaning, Moment, Row, Stretch};
use enforce_compiler::interpret::Interpreter;
use enforce_runtime::{Corrector, Mechanism, Time};
use std::io::Write;

/// Every corrector of a spec, and the rows that they hold.
pub struct Correctors<'p, W> {
    running: Vec<Running<'p>>,
    pub merge: Merge<'p, W>,
    /// Until a row has come, there is nothing to model a new one on.
    has_rows: bool,
}

struct Running<'p> {
    subject: &'p Subject<'p>,
    corrector: Corrector<&'p Interpreter<'p>, usize>,
}

impl<'p, W: Write> Correctors<'p, W> {
    /// Starts a corrector at time 0 for each property that needs one.
    pub fn new(subjects: &'p [Subject<'p>], outlet: Outlet<'p, W>) -> Self {
        let subjects = subjects.iter().filter(|subject| subject.plan.rules.is_some());
        let start = |subject: &'p Subject<'p>| {
            let mut corrector = Corrector::new(&subject.logic);
            corrector.start(Time::ZERO);
            Running { subject, corrector }
        };
        Correctors {
            running: subjects.clone().map(start).collect(),
            merge: Merge::new(subjects, outlet),
            has_rows: false,
        }
    }

    /// Lets time run on from `moment` until nothing more is due, and ends the output.
    pub fn finish(&mut self, moment: Moment<'_>) -> Result<()> {
        self.merge.drain(moment, |number| self.running[number].corrector.poll(moment.time))?;
        let mut rests: Vec<_> = self.running.drain(..).map(|one| one.corrector.finish()).collect();
        self.merge.drain(moment, |number| rests[number].next())?;
        self.merge.outlet.finish(moment)
    }

    #[inline]
    fn correct(&mut self, row: Row<'_>, moment: Moment<'_>) -> Result<()> {
        self.has_rows = true;
        for plan in
            self.running.iter().map(|one| one.subject.plan).filter(|plan| plan.mechanism == Some(Mechanism::Insert))
        {
            self.merge.outlet.editor.study(row, plan.slicing.keys.iter().map(|&key| plan.inputs[key].name.as_str()));
        }
        self.release_due(moment)?;
        // Only a row that none of them can refuse is an event of several, so any one's decision is that of all.
        let mut decision = None;
        for number in 0..self.running.len() {
            let Running { subject, corrector } = &mut self.running[number];
            match subject.meaning(row) {
                Meaning::Step(event) => decision = Some((number, self.offer(number, event, row, moment)?)),
                Meaning::Drop => {
                    subject.ids(row).for_each(|(key, id)| corrector.end(key, id, moment.time));
                    self.release_due(moment)?;
                }
                Meaning::Other => {}
            }
        }
        let Some((number, output)) = decision else { return self.merge.pass(row, moment) };
        let Running { subject, corrector } = &mut self.running[number];
        if let Some(output) = output {
            self.merge.outlet.settle(subject.number, &output, row, moment)?;
        } else {
            self.merge.hold(number, row, moment);
            self.merge.outlet.hold(subject.number, row, || corrector.latest_hold(), moment)?;
        }
        self.release_due(moment)
    }

    /// Gives a corrector a row and puts out what precedes it. Returns what became of the row; nothing if it is held.
    #[inline]
    fn offer(&mut self, number: usize, event: u16, row: Row<'_>, moment: Moment<'_>) -> Result<Option<Output>> {
        self.merge.require_free_id(number, row)?;
        let (Running { subject, corrector }, ticket) = (&mut self.running[number], self.merge.ticket());
        corrector.push(subject.step(event, row, moment.time).0, ticket, moment.time);
        while let Some(output) = corrector.poll(moment.time) {
            if ticket_of(&output) == Some(ticket) {
                return Ok(Some(output));
            }
            self.merge.put_out(number, &output, moment)?;
        }
        Ok(None)
    }

    #[inline(always)]
    fn release_due(&mut self, moment: Moment<'_>) -> Result<()> {
        if self.running.iter().filter_map(|one| one.corrector.deadline()).all(|due| due > moment.time) {
            return Ok(());
        }
        self.merge.drain(moment, |number| self.running[number].corrector.poll(moment.time))
    }
}

impl<W: Write> Consumer for Correctors<'_, W> {
    fn head(&mut self, head: &Head) -> Result<()> {
        self.merge.outlet.head(head)
    }

    fn rows(&mut self, stretch: Stretch<'_>) -> Result<()> {
        stretch.iter().try_for_each(|(row, moment)| {
            self.merge.outlet.monitors.observe_source(row, moment)?;
            if self.running.is_empty() { self.merge.outlet.pass(row, moment) } else { self.correct(row, moment) }
        })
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
