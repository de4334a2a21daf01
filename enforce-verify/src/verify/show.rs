//! Turns a run into a counterexample: steps in the model's own words, and a trace.

use super::Session;
use crate::engine::{Goal, Via};
use crate::finding::{Counterexample, Replay, Trace};
use crate::model::{Atom, Ctl};
use crate::observe::{Alphabet, Row, Subject};
use crate::replay::{Cause, Moment, Replayed};
use enforce_compiler::plan::Value;
use std::collections::BTreeSet;

type Rows = Vec<(Row, u64)>;

impl Session<'_> {
    /// A run to a state that must not be reached.
    pub(super) fn reached(&self, run: &Replayed<'_>, goal: &Goal) -> Counterexample {
        let is_guarded = || self.system.could_move.as_ref().is_some_and(|one| one.holds(&run.last().values));
        match goal.is_stuck {
            true if is_guarded() => self.marked(run, "deadlock", "the guards refuse every step that is left"),
            true => self.marked(run, "deadlock", "no process can move"),
            false => self.marked(run, "broken", "it is false in the last state"),
        }
    }

    /// A run that shows why a formula of CTL is false.
    pub(super) fn witness(&self, run: &Replayed<'_>, formula: &Ctl) -> Counterexample {
        let reason = match formula.forbidden() {
            Some(condition) => return self.reached(run, &Goal { condition: condition.clone(), is_stuck: false }),
            None if run.moments.len() == 1 => "it is false in this first state",
            None => "it is false at the start of this run",
        };
        self.counterexample(run, reason.into(), &self.rows(run, None))
    }

    /// The trace of this one also has the variables, and a column `word` that is true in its last row only.
    pub(super) fn marked(&self, run: &Replayed<'_>, word: &str, reason: &str) -> Counterexample {
        let (mut rows, column) = (self.rows(run, None), format!("({word})"));
        let mut moments: Vec<_> = run.steps(0).map(|(_, [_, after])| after).collect();
        if let last @ Moment { cause: Cause::Wait(_), .. } = run.last() {
            rows.push((Row { event: "(wait)".into(), ..Row::default() }, last.nanos));
            moments.push(last);
        }
        let read = self.verification.design.properties.iter().flat_map(|runs| &runs.plan().inputs);
        let taken =
            BTreeSet::from_iter(read.map(|input| &input.name[..]).chain(["event", "time"]).map(str::to_lowercase));
        for (at, ((row, _), moment)) in rows.iter_mut().zip(&moments).enumerate() {
            let values = self.system.values(&moment.values).into_iter();
            let free = values.filter(|(name, _)| !taken.contains(&name.to_lowercase()));
            row.cells.extend(free.map(|(name, value)| (name, Value::Text(value))));
            row.cells.insert(column.clone(), Value::Bool(at + 1 == moments.len()));
        }
        let replay = Replay { subject: format!("G !{column:?}"), is_formula: true, ..Replay::default() };
        Counterexample { replay: Some(replay), ..self.counterexample(run, reason.into(), &rows) }
    }

    /// A run that fails a property. The trace of a lasso goes round its loop, and on to a step that leaves it pending.
    pub(super) fn broken(
        &self,
        run: &Replayed<'_>,
        (subject, atoms): (&Subject<'_>, &[Atom]),
        explanation: Option<(usize, String)>,
        replay: Replay,
    ) -> Counterexample {
        let (requirement, how) = explanation.expect("a party accepts only runs that it can explain");
        let requirement = &subject.plan.requirements[requirement];
        let mut rows = self.rows(run, Some((subject, atoms)));
        let is_seen = !replay.filters.is_empty() || rows.iter().any(|(row, _)| subject.read(row).is_some());
        let how = if is_seen { how } else { how + ", since none of its events comes" };
        let reason = match (replay.is_formula, requirement.is_assumed) {
            (true, _) => format!("it {how}"),
            (_, true) => format!("the assumption `{}` {how}", requirement.text),
            _ => format!("`{}` {how}", requirement.text),
        };
        let length = rows.len();
        // Where counters grow in a loop, its rows are not those of the next turn.
        if let Some(at) = run.returns_to.filter(|&at| run.moments[at].values == run.last().values) {
            let period = run.last().nanos - run.moments[at].nanos;
            rows.extend_from_within(length - run.steps(at + 1).count()..);
            rows[length..].iter_mut().for_each(|(_, nanos)| *nanos = nanos.saturating_add(period));
        }
        let shows = subject.failure_in(&rows, length);
        rows.truncate(shows.map_or(length, |(rows, _)| rows));
        let can_replay = shows.is_some() || !replay.is_complete || !replay.filters.is_empty() || requirement.is_assumed;
        // A monitor refuses a trace that has none of its events.
        Counterexample { replay: (can_replay && is_seen).then_some(replay), ..self.counterexample(run, reason, &rows) }
    }

    fn counterexample(&self, run: &Replayed<'_>, reason: String, rows: &Rows) -> Counterexample {
        let (steps, repeats_from) = (run.show(self.system), run.returns_to.filter(|_| !run.is_stuck).map(|at| at + 1));
        let (is_stuck, trace) = (run.is_stuck, Trace::new(rows));
        Counterexample { reason, steps, repeats_from, is_stuck, trace, ..Counterexample::default() }
    }

    /// The rows and times of a run. They have all that the file's properties can read of the model, so that one trace
    /// serves them all.
    fn rows(&self, run: &Replayed<'_>, own: Option<(&Subject<'_>, &[Atom])>) -> Rows {
        let plans = self.verification.design.properties.iter().map(|runs| (runs.plan(), &[][..]));
        let plans = plans.chain(own.map(|(subject, atoms)| (subject.plan, atoms)));
        let alphabets = plans.filter_map(|(plan, atoms)| Alphabet::new(self.system, &[plan], atoms).ok());
        let alphabets: Vec<_> = alphabets.collect();
        let row = |(via, [before, after]): (Via, [&Moment; 2])| {
            let event = match via {
                Via::Start => "(start)",
                Via::Stutter => "(stuck)",
                Via::Transition(one) => &self.system.model.transitions[one].event,
            };
            let parts = alphabets.iter().filter_map(|alphabet| alphabet.row(via, [&before.values, &after.values]));
            let event = if event.is_empty() { "(step)" } else { event }.into();
            (Row { event, cells: parts.flat_map(|row| row.cells).collect() }, after.nanos)
        };
        run.steps(0).map(row).collect()
    }
}
