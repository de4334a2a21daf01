//! The properties of a spec, side by side, a row at a time.

use super::lives::{Lives, numbered};
use super::reporter::Reporter;
use super::subject::{Logic, Subject};
use crate::error::Result;
use crate::memory;
use crate::trace::{Meaning, Moment, Row};
use enforce_compiler::Plan;
use enforce_runtime::{Checker, Decision, Enforcer, Time, Verdict, Violation};
use std::io::Write;
use std::slice;

/// Every chosen property, running.
pub struct Runs<'p, W> {
    /// Monitoring steps the checker inside each, which ignores the `enforce` line.
    enforcers: Vec<Enforcer<Logic<'p>>>,
    lives: Vec<Option<Lives>>,
    /// Where those see a corrected trace, the monitors that check the assumptions on the input.
    sources: Vec<(&'p Subject<'p>, Checker<Logic<'p>>, Option<Lives>)>,
    pub reporter: Reporter<'p, W>,
    now: Time,
    /// No deadline is earlier. Until it passes, a property need not hear of the rows that it ignores.
    due: Time,
}

impl<'p, W: Write> Runs<'p, W> {
    /// Starts each property at time 0.
    pub fn new(reporter: Reporter<'p, W>) -> Self {
        let start = |subject: &'p Subject<'p>| {
            let mut enforcer = Enforcer::new(&subject.logic);
            enforcer.start(Time::ZERO);
            enforcer
        };
        let assuming = reporter.subjects.iter().filter(|one| reporter.is_of_output && one.plan.assumed_parts() != 0);
        let sources = assuming.map(|subject| (subject, subject.checker(), Lives::of(subject))).collect();
        let enforcers = reporter.subjects.iter().map(start).collect();
        let lives = reporter.subjects.iter().map(Lives::of).collect();
        Runs { enforcers, lives, sources, reporter, now: Time::ZERO, due: Time::ZERO }
    }

    /// Takes a row that has happened to every property but `except`.
    #[inline]
    pub fn observe(&mut self, row: Row<'_>, moment: Moment<'_>, except: Option<usize>) -> Result<()> {
        self.now = self.now.max(moment.time);
        if self.now > self.due {
            return self.take_to_all(Some(row), moment, except);
        }
        for &number in row.kind.concerned.iter().filter(|&&number| except != Some(number)) {
            let (subject, checker) = (&self.reporter.subjects[number], &mut self.enforcers[number]);
            let result = subject.check(checker, numbered(&mut self.lives[number], subject, row)?, self.now);
            self.due = self.due.min(due(subject, checker));
            self.reporter.report(number, result, moment)?;
        }
        Ok(())
    }

    /// Lets time pass with no step.
    #[inline]
    pub fn wait(&mut self, moment: Moment<'_>) -> Result<()> {
        self.now = self.now.max(moment.time);
        if self.now > self.due { self.take_to_all(None, moment, None) } else { Ok(()) }
    }

    fn take_to_all(&mut self, row: Option<Row<'_>>, moment: Moment<'_>, except: Option<usize>) -> Result<()> {
        self.due = Time::MAX;
        for subject in self.reporter.subjects {
            let (number, checker) = (subject.number, &mut self.enforcers[subject.number]);
            while subject.has_deadlines
                && memory::may_swamp(subject.plan, checker.stats())
                && let Some(last) = checker.deadline().filter(|&last| last < self.now)
            {
                self.reporter.report(number, checker.poll(last.after(1)), moment)?;
            }
            let result = match row.filter(|_| except != Some(number)) {
                Some(row) => subject.check(checker, numbered(&mut self.lives[number], subject, row)?, self.now),
                None => checker.poll(self.now),
            };
            self.due = self.due.min(due(subject, checker));
            self.reporter.report(number, result, moment)?;
        }
        Ok(())
    }

    /// Checks the assumptions on a row of the input.
    #[inline]
    pub fn observe_source(&mut self, row: Row<'_>, moment: Moment<'_>) -> Result<()> {
        self.sources.iter_mut().try_for_each(|(subject, source, lives)| {
            let row = numbered(lives, subject, row)?;
            self.reporter.report_assumptions(subject.number, subject.check(source, row, moment.time), moment)
        })
    }

    /// Offers a row to the property that can refuse it by `halt` or `suppress`, and then to the others if it goes out.
    /// Otherwise shows `refused` each reason. Says whether it goes out.
    #[inline]
    pub fn offer(&mut self, row: Row<'_>, moment: Moment<'_>, refused: impl FnMut(Violation<'_>)) -> Result<bool> {
        let mut concerned = row.kind.concerned.iter().map(|&number| &self.reporter.subjects[number]);
        let decider = concerned
            .find_map(|one| Some((one, refusable(one.plan, one.meaning(row)).filter(|_| one.plan.rules.is_none())?)));
        let Some((subject, event)) = decider else { return self.observe(row, moment, None).map(|()| true) };
        let (number, seen) = (subject.number, numbered(&mut self.lives[subject.number], subject, row)?);
        let (step, at) = subject.step(event, seen, self.now.max(moment.time));
        let decision = self.enforcers[number].push_at(step, (), at);
        self.due = self.due.min(due(subject, &self.enforcers[number]));
        match decision {
            Decision::Passed(()) => {}
            Decision::Violated((), report) => self.reporter.report(number, Err(report), moment)?,
            Decision::Refused((), report) => {
                self.reporter.changes(number).dropped += 1;
                report.iter().filter(Violation::was_refused).for_each(refused);
                self.reporter.report(number, Err(report), moment)?;
                return self.wait(moment).map(|()| false);
            }
        }
        self.observe(row, moment, Some(number)).map(|()| true)
    }

    pub fn deadline(&self) -> Option<Time> {
        self.enforcers.iter().filter_map(|enforcer| enforcer.deadline()).min()
    }

    /// Prepares for [`Self::verdict_after`].
    pub fn expect_verdicts(&mut self) {
        self.enforcers.iter_mut().for_each(|enforcer| enforcer.expect_verdicts());
    }

    /// Takes a row, and gives the worst verdict of any property.
    pub fn verdict_after(&mut self, row: Row<'_>, moment: Moment<'_>) -> Result<Verdict> {
        self.now = moment.time;
        self.take_to_all(Some(row), moment, None)?;
        Ok(self.enforcers.iter().map(|enforcer| enforcer.verdict()).min().unwrap_or(Verdict::Satisfied))
    }

    /// Ends the trace and reports what is pending.
    pub fn finish(&mut self, moment: Moment<'_>) -> Result<()> {
        self.take_to_all(None, moment, None)?;
        for (number, enforcer) in self.enforcers.iter_mut().enumerate() {
            self.reporter.conclude(number, slice::from_mut(enforcer), moment)?;
            if let Some((_, source, _)) = self.sources.iter().find(|(subject, ..)| subject.number == number) {
                self.reporter.report_pending(number, slice::from_ref(source), true, moment)?;
            }
        }
        self.reporter.printer.flush()
    }
}

#[inline(always)]
fn due(subject: &Subject<'_>, checker: &Checker<Logic<'_>>) -> Time {
    subject.has_deadlines.then(|| checker.deadline()).flatten().unwrap_or(Time::MAX)
}

/// The event that a row is, if the enforcer of `plan` may refuse or hold it.
#[inline]
pub fn refusable(plan: &Plan, meaning: Meaning) -> Option<u16> {
    let Meaning::Step(event) = meaning else { return None };
    (plan.mechanism.is_some() && plan.events[usize::from(event)].controllable).then_some(event)
}
