//! What a monitor says about a trace: verdicts, reports, and what is pending at the end.
//! Every binding follows its own slice from the first row, as in Chen and Roșu's definition.

use std::collections::BTreeSet;

use crate::binding::{Binding, Reports};
use crate::{Key, Oracle, Trace, Verdict};

/// One violation of one requirement by one binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Report {
    /// The row that is the offending step, or that revealed the missed deadline.
    pub row: usize,
    /// The requirement.
    pub requirement: usize,
    /// The binding, or `None` for the empty one.
    pub key: Option<Key>,
    /// For a missed deadline, the last instant at which it could have been met.
    pub deadline: Option<u64>,
}

/// What a monitor says about a trace. It leaves out the reports of bounded formulas.
///
/// A verdict is `None` where the language leaves it open: with a bounded formula, and before the first step of a
/// formula such as `!a`, which is about that step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Judgement {
    /// The verdict before any row.
    pub initial: Option<Verdict>,
    /// The verdict after each row.
    pub verdicts: Vec<Option<Verdict>>,
    /// The reports that a monitor must make.
    pub must: BTreeSet<Report>,
    /// The further reports that it may make.
    pub may: BTreeSet<Report>,
    /// The requirements, with their bindings, that are pending after the last row.
    pub pending: BTreeSet<(usize, Option<Key>)>,
}

impl Judgement {
    /// Whether `reports` has all that must be made, nothing that may not, and no repeats.
    pub fn allows(&self, reports: &[Report]) -> bool {
        let made: BTreeSet<_> = reports.iter().copied().collect();
        made.len() == reports.len()
            && made.is_superset(&self.must)
            && made.difference(&self.must).all(|report| self.may.contains(report))
    }
}

impl Oracle {
    /// Monitors a trace, whatever the property's `enforce` line says.
    pub fn judge(&self, trace: &Trace) -> Judgement {
        let mut bindings = Binding::all(self, trace);
        let mut judgement = Judgement { initial: self.verdict(&bindings), ..Judgement::default() };
        for (index, row) in trace.rows.iter().enumerate() {
            let mut reports = Reports::default();
            bindings.iter_mut().for_each(|binding| binding.read(index, row, &mut reports));
            judgement.record(&reports);
            judgement.verdicts.push(self.verdict(&bindings));
        }
        for binding in bindings.iter().filter(|binding| binding.is_distinct()) {
            judgement.pending.extend(binding.pending().map(|requirement| (requirement, binding.key)));
        }
        judgement
    }

    fn verdict(&self, bindings: &[Binding]) -> Option<Verdict> {
        let bounds = bindings.iter().map(|binding| {
            if self.property.key.is_some() && binding.steps.is_empty() {
                // It is not judged, but its first events could still break the property.
                (Verdict::Holding, Verdict::Holding)
            } else {
                binding.verdict_bounds()
            }
        });
        let (worst, best) = bounds.reduce(|all, one| (all.0.min(one.0), all.1.min(one.1)))?;
        (worst == best).then_some(worst)
    }
}

impl Judgement {
    /// Keeps the smallest bindings: a report by the empty one stands for the same report by any other.
    fn record(&mut self, reports: &Reports) {
        let hidden_by = |others: &[Report], report: Report| {
            report.key.is_some() && others.contains(&Report { key: None, ..report })
        };
        for &report in reports.must.iter().chain(&reports.may) {
            if hidden_by(&reports.must, report) {
                continue;
            }
            let certain = reports.must.contains(&report) && !hidden_by(&reports.may, report);
            if certain { &mut self.must } else { &mut self.may }.insert(report);
        }
    }
}
