//! One binding following its own slice of a trace, through every requirement.
//! A property with no key has only the empty binding.

use crate::alphabet::Letter;
use crate::machine::Machine;
use crate::obligation::Obligations;
use crate::pointwise::{Position, Truth, Word, before_any_step};
use crate::{Action, Assignment, Key, Oracle, Report, Requirement, Row, Step, Trace, Verdict};

#[derive(Clone)]
pub struct Binding<'a> {
    oracle: &'a Oracle,
    pub key: Option<Key>,
    /// Its trace so far.
    pub steps: Vec<Position>,
    /// Whether a step of its trace has bound the key. Until then it only repeats the empty binding.
    bound: bool,
    /// The time its clocks have reached, once they run.
    now: Option<u64>,
    variables: Vec<i64>,
    /// One for each requirement that has exact verdicts.
    runs: Vec<Run<'a>>,
}

#[derive(Clone)]
struct Run<'a> {
    requirement: usize,
    machine: &'a Machine,
    node: usize,
    violated: bool,
    obligations: Option<Obligations<'a>>,
}

/// What a row gives rise to.
#[derive(Default)]
pub struct Reports {
    pub must: Vec<Report>,
    pub may: Vec<Report>,
}

impl<'a> Binding<'a> {
    pub fn new(oracle: &'a Oracle, key: Option<Key>) -> Self {
        let property = &oracle.property;
        let run = |(requirement, machine): (usize, &'a Option<Machine>)| {
            let machine = machine.as_ref()?;
            let obligations = match (&property.requirements[requirement], &machine.tableau) {
                (Requirement::Require(formula), Some(tableau)) => Some(Obligations::new(formula, tableau)),
                _ => None,
            };
            Some(Run { requirement, machine, node: 0, violated: machine.is_violated(0), obligations })
        };
        Self {
            oracle,
            key,
            steps: Vec::new(),
            bound: false,
            now: property.key.is_none().then_some(0),
            variables: property.variables.iter().map(|variable| variable.initial).collect(),
            runs: oracle.machines.iter().enumerate().filter_map(run).collect(),
        }
    }

    /// The empty binding, then one for each key in `trace`, all before any step.
    pub fn all(oracle: &'a Oracle, trace: &Trace) -> Vec<Self> {
        let keys = trace.rows.iter().map(|row| row.step.as_ref()?.key).chain([None]);
        keys.collect::<std::collections::BTreeSet<_>>().into_iter().map(|key| Self::new(oracle, key)).collect()
    }

    /// Lets time pass until the row, then takes its step if that is in this binding's trace.
    pub fn read(&mut self, index: usize, row: &Row, reports: &mut Reports) {
        self.wait(index, row.time, reports);
        if let Some(step) = row.step.as_ref().filter(|step| self.takes(step)) {
            self.step(index, row.time, step, reports);
        }
    }

    pub fn wait(&mut self, row: usize, time: u64, reports: &mut Reports) {
        let Some(now) = self.now else { return };
        assert!(now <= time, "time never goes back");
        for run in &mut self.runs {
            for instant in now..time {
                if run.machine.later(run.node) == run.node {
                    break;
                }
                if run.machine.is_at_deadline(run.node) {
                    run.violated = true;
                    reports.must.push(Report {
                        row,
                        requirement: run.requirement,
                        key: self.key,
                        deadline: Some(instant),
                    });
                }
                run.node = run.machine.later(run.node);
            }
        }
        self.now = Some(time);
    }

    fn step(&mut self, row: usize, time: u64, step: &Step, reports: &mut Reports) {
        let Oracle { property, alphabet, .. } = self.oracle;
        let letter = alphabet.read(step, &self.variables);
        self.steps.push(Position { row, time, letter });
        self.bound |= step.key.is_some();
        self.now = Some(time);
        for run in &mut self.runs {
            let report = Report { row, requirement: run.requirement, key: self.key, deadline: None };
            let next = run.machine.after(run.node, letter);
            let violates = run.machine.is_violated(next);
            match &property.requirements[run.requirement] {
                Requirement::Require(_) => run.report_obligations(letter, violates, report, reports),
                Requirement::Never(_) => reports.must.extend(violates.then_some(report)),
                Requirement::Match(_) | Requirement::Automaton(_) if violates => {
                    reports.must.push(report);
                    run.violated = true;
                    continue;
                }
                Requirement::Match(_) => {}
                Requirement::Automaton(automaton) => {
                    let here = run.machine.configurations[run.node].as_ref();
                    let edge = here.and_then(|here| here.edge(automaton, alphabet, letter));
                    assign(&edge.expect("a step with no edge violates").actions, step, &mut self.variables);
                }
            }
            run.violated |= violates;
            run.node = next;
        }
    }

    /// Whether the step binds nothing, or what this binding does.
    pub fn agrees_with(&self, step: &Step) -> bool {
        step.key.is_none() || step.key == self.key
    }

    fn takes(&self, step: &Step) -> bool {
        self.agrees_with(step) && (!self.steps.is_empty() || self.oracle.property.starts_with(step.event))
    }

    /// Whether taking the step now would violate, or let uncontrollable events force a violation.
    pub fn objects_to(&self, step: &Step) -> bool {
        let letter = self.oracle.alphabet.read(step, &self.variables);
        self.takes(step) && self.runs.iter().any(|run| run.machine.losing[run.machine.after(run.node, letter)])
    }

    /// Whether it has a trace of its own.
    pub fn is_distinct(&self) -> bool {
        !self.steps.is_empty() && self.bound == self.key.is_some()
    }

    pub fn word(&self, open_from: Option<u64>) -> Word<'_> {
        Word { alphabet: &self.oracle.alphabet, steps: &self.steps, open_from }
    }

    /// The worst and the best that the language allows its verdict to be.
    pub fn verdict_bounds(&self) -> (Verdict, Verdict) {
        let bounds = self.runs.iter().map(|run| {
            let verdict = if run.violated { Verdict::Violated } else { run.machine.verdicts[run.node] };
            match &self.oracle.property.requirements[run.requirement] {
                Requirement::Require(formula) if self.steps.is_empty() && verdict == Verdict::Pending => {
                    match before_any_step(formula) {
                        Truth::False => (Verdict::Pending, Verdict::Pending),
                        Truth::Unknown => (Verdict::Pending, Verdict::Holding),
                        Truth::True => (Verdict::Holding, Verdict::Holding),
                    }
                }
                _ => (verdict, verdict),
            }
        });
        let bounded = self.oracle.machines.iter().any(Option::is_none);
        let worst = if bounded { Verdict::Violated } else { Verdict::Satisfied };
        bounds.fold((worst, Verdict::Satisfied), |all, one| (all.0.min(one.0), all.1.min(one.1)))
    }

    /// The requirements that would fail if the trace ended here, judged on what remains of them.
    pub fn pending(&self) -> impl Iterator<Item = usize> {
        let pending = |run: &&Run| match (&run.obligations, run.machine.verdicts[run.node]) {
            (Some(obligations), Verdict::Violated) => obligations.are_pending(),
            (_, verdict) => verdict == Verdict::Pending,
        };
        self.runs.iter().filter(pending).map(|run| run.requirement)
    }
}

impl Run<'_> {
    fn report_obligations(&mut self, letter: Letter, violates: bool, report: Report, reports: &mut Reports) {
        let obligations = self.obligations.as_mut().expect("a formula has obligations");
        let were_compatible = obligations.are_compatible();
        if obligations.step(letter) || (violates && !self.violated) {
            reports.must.push(report);
        } else if were_compatible && !obligations.are_compatible() {
            reports.may.push(report);
        }
    }
}

fn assign(actions: &[Action], step: &Step, variables: &mut [i64]) {
    for action in actions {
        let Action::Assign(variable, assignment, term) = action else { continue };
        let value = term.value(step, variables).expect("an action reads only fields that its event has");
        match assignment {
            Assignment::Set => variables[*variable] = value,
            Assignment::Add => variables[*variable] += value,
            Assignment::Subtract => variables[*variable] -= value,
        }
    }
}
