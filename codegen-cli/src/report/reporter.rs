//! Takes what monitors find: counts each violation and prints it, and stops the command at a limit.

use super::record::Printer;
use super::subject::{Checked, Logic, Subject};
use super::summary::{Changes, Tally, summarise};
use crate::error::{Error, Result};
use crate::trace::{Census, Moment};
use enforce_compiler::Plan;
use enforce_compiler::interpret::Binding;
use enforce_compiler::limits::DEFAULT_CAPACITY;
use enforce_compiler::plan::RegisterKind;
use enforce_runtime::store::Stats;
use enforce_runtime::{Cause, Checker, Requirement, Verdict, Violation};
use std::io::Write;

/// Where the reports of all the properties go.
pub struct Reporter<'p, W> {
    pub subjects: &'p [Subject<'p>],
    pub printer: Printer<W>,
    tallies: Vec<Tally>,
    /// Whether the trace is not cut short, so that what is pending at its end is a violation.
    pub is_complete: bool,
    /// Whether the summary has the counts of monitors.
    pub has_stats: bool,
    /// Whether the monitors see a corrected trace, so that [others](Self::report_assumptions) check the assumptions.
    pub is_of_output: bool,
}

impl<'p, W: Write> Reporter<'p, W> {
    pub fn new(subjects: &'p [Subject<'p>], printer: Printer<W>) -> Self {
        let tallies = subjects.iter().map(|subject| Tally::new(subject.plan)).collect();
        Reporter { subjects, printer, tallies, is_complete: false, has_stats: false, is_of_output: false }
    }

    /// Reports what a monitor of this property has found.
    #[inline(always)]
    pub(super) fn report(&mut self, property: usize, result: Checked<'_, 'p>, moment: Moment<'_>) -> Result<()> {
        result.or_else(|report| self.report_each(property, &mut report.iter(), false, moment))
    }

    /// The same for one that watches the input of an enforcer.
    pub(super) fn report_assumptions(
        &mut self,
        property: usize,
        result: Checked<'_, 'p>,
        moment: Moment<'_>,
    ) -> Result<()> {
        result.or_else(|report| self.report_each(property, &mut report.iter(), true, moment))
    }

    /// Ends the trace of the monitors that have a property's bindings between them, and reports how it has ended.
    pub(super) fn conclude(
        &mut self,
        property: usize,
        all: &mut [Checker<Logic<'p>>],
        moment: Moment<'_>,
    ) -> Result<()> {
        let tally = &mut self.tallies[property];
        if self.has_stats {
            // A trace says when its objects end, so this has nothing to report.
            all.iter_mut().for_each(|checker| _ = checker.collect());
            tally.stats = Some(counts(all));
        }
        tally.verdict = all.iter().map(Checker::verdict).fold(Verdict::Satisfied, Verdict::min);
        self.report_pending(property, all, false, moment)
    }

    /// Reports what these monitors leave pending. If they are `of_input`, only assumptions count.
    pub(super) fn report_pending(
        &mut self,
        property: usize,
        all: &[Checker<Logic<'p>>],
        of_input: bool,
        moment: Moment<'_>,
    ) -> Result<()> {
        let verdict = if self.is_complete { Verdict::Violated } else { Verdict::Pending };
        Checker::finish_together(all, Binding::rank, |report| {
            report.iter().try_for_each(|one| self.report_one(property, (one, verdict), of_input, moment))
        })
    }

    #[cold]
    fn report_each(
        &mut self,
        property: usize,
        violations: &mut dyn Iterator<Item = Violation<'_>>,
        of_input: bool,
        moment: Moment<'_>,
    ) -> Result<()> {
        for violation in violations {
            self.report_one(property, (violation, Verdict::Violated), of_input, moment)?;
        }
        Ok(())
    }

    fn report_one(
        &mut self,
        property: usize,
        (violation, verdict): (Violation<'_>, Verdict),
        of_input: bool,
        moment: Moment<'_>,
    ) -> Result<()> {
        let subject @ Subject { plan, .. } = &self.subjects[property];
        if self.is_of_output && violation.is_assumption() != of_input {
            return Ok(());
        }
        let error = match violation.cause() {
            Cause::Instances => crowded(plan),
            Cause::Capacity => full(plan, violation.requirement()),
            _ if violation.was_refused() => return Ok(()),
            _ => {
                self.tallies[property].add(violation, verdict);
                return self.printer.print(violation, verdict, moment, subject);
            }
        };
        self.printer.flush()?;
        Err(error.at_line(moment.place.line))
    }

    /// The counts of what the enforcer of this property did.
    pub fn changes(&mut self, property: usize) -> &mut Changes {
        &mut self.tallies[property].changes
    }

    pub fn has_violations(&self) -> bool {
        self.tallies.iter().any(|tally| tally.violations + tally.broken_assumptions > 0)
    }

    pub fn summarise(&self, census: &Census) {
        summarise(&self.printer.trace, census, &self.tallies);
    }
}

pub(super) fn counts(checkers: &[Checker<Logic<'_>>]) -> Stats {
    checkers.iter().fold(Stats::default(), |all, checker| all + checker.stats())
}

/// Says that a property has as many instances as it may.
pub fn crowded(plan: &Plan) -> Error {
    let (name, most) = (&plan.name, plan.slicing.most_instances);
    Error::new(format!("`{name}` cannot be checked any further: it has {most} live instances, its limit"))
        .help(format!("allow more in the property, as in `capacity {} instances;`", 2 * most))
}

fn full(plan: &Plan, Requirement { index, text, .. }: Requirement<'_>) -> Error {
    let mut registers = plan.registers.iter().filter(|register| register.requirement == index);
    let has_tables = registers.any(|register| matches!(register.kind, RegisterKind::Relations(_)));
    let has_queue = plan.queues().any(|(requirement, storage)| requirement == index && !storage.is_bounded);
    let limit = match has_tables && !has_queue {
        true => format!("its tables are past their capacity of {} values", plan.most_table_values()),
        false => format!("it is past its capacity of {}", plan.capacity.unwrap_or(DEFAULT_CAPACITY)),
    };
    Error::new(format!("`{}` cannot check `{text}` any further: {limit}", plan.name))
        .help("state a larger one in the property, as in `capacity 5_000_000;`")
}
