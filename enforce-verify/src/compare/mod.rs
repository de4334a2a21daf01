//! Whether one property implies another: a search for a trace on which the first holds and the second fails.
//!
//! The traces are all sequences of `letters`, at any times. Their graph with the two properties' automata is searched
//! for a fair cycle, as a model's is. A finite trace is one that idles for ever. Plain `formulas` need no letters.

mod formulas;
mod letters;

use crate::engine::graph::{Arc, Graph, Path};
use crate::engine::{Decided, Engine, Marks, Options, Progress, Stop, cycles, first_marks};
use crate::finding::{Counterexample, Replay, ShownStep, Trace, Verdict};
use crate::observe::{Aim, Move, Party, Row, Subject, Watch, text};
use enforce_compiler::Diagnostic;
use enforce_compiler::runs::Runs;
use letters::{Letters, Pace};

/// The traces that a question is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traces {
    /// Those that end, which are judged as complete.
    Finite,
    /// Those that do not.
    Infinite,
    /// Both.
    All,
}

impl Traces {
    /// Infinite ones for formulas, finite ones for regexes and automata, and both for a mixture.
    pub fn suiting(properties: [&Runs; 2]) -> Traces {
        let kinds =
            || properties.iter().flat_map(|runs| (0..runs.plan().requirements.len()).map(|one| runs.is_formula(one)));
        match (kinds().any(|is_formula| is_formula), kinds().any(|is_formula| !is_formula)) {
            (true, false) => Traces::Infinite,
            (false, _) => Traces::Finite,
            (true, true) => Traces::All,
        }
    }
}

/// Whether every trace that meets the assumptions of both, and satisfies the `premise`, satisfies the `conclusion`. It
/// is a mistake for them to give one name two types.
pub fn implies([premise, conclusion]: [&Runs; 2], traces: Traces, options: Options<'_>) -> Result<Verdict, Diagnostic> {
    letters::check_types([premise.plan(), conclusion.plan()])?;
    let subjects = [Subject::new(premise), Subject::new(conclusion)];
    let quick = (traces == Traces::Infinite).then(|| formulas::search(&subjects)).flatten();
    Ok(crate::verify::verdict(quick.map_or_else(|| search(&subjects, traces, options), Ok)))
}

fn search(subjects: &[Subject<'_>; 2], traces: Traces, options: Options<'_>) -> Decided<Option<Counterexample>> {
    let ([premise, conclusion], letters) = (subjects, Letters::new(subjects, traces)?);
    let requirements = &conclusion.plan.requirements;
    let (assumed, required): (Vec<_>, Vec<_>) = (0..requirements.len()).partition(|&one| requirements[one].is_assumed);
    let promises =
        conclusion.runs.promises.iter().filter(|one| traces != Traces::Finite && required.contains(&one.requirement));
    let bindings = |subject: &Subject<'_>| subject.bindings(|key| letters.columns.get(key).cloned());
    let (unit, grain) = match letters.pace {
        Pace::Untimed => (0, None),
        Pace::Units(unit) => (unit, None),
        Pace::Regions(grain) => (0, Some(grain)),
    };
    let mut doubt = letters.doubt.clone().map(Stop::Beyond);
    for aim in [Aim::Violation, Aim::Unfinished].into_iter().chain(promises.copied().map(Aim::Breach)) {
        let mut parties = Vec::new();
        for (subject, held) in
            [(premise, (0..premise.plan.requirements.len()).collect()), (conclusion, assumed.clone())]
        {
            for binding in bindings(subject)?.into_iter().filter(|_| !held.is_empty()) {
                let aim = if traces == Traces::Finite { Aim::HoldsAtTheEnd } else { Aim::Holds };
                parties.push(Party::new(subject, aim, held.clone(), vec![binding], unit)?);
            }
        }
        parties.push(Party::new(conclusion, aim, required.clone(), bindings(conclusion)?, unit)?);
        let watch = Watch::new(parties, &[], grain)?;
        let mut words =
            Words { watch, letters: &letters, traces, options, arcs: Default::default(), overhead: 0, is_cut: false };
        if let Some(path) = cycles::lasso(&mut words, &[0])? {
            return words.counterexample(&path, conclusion, matches!(aim, Aim::Violation)).map(Some);
        }
        doubt = doubt.or(words.is_cut.then(too_close));
    }
    doubt.map_or(Ok(None), Err)
}

fn shown(rows: &[(Row, u64)], is_timed: bool) -> Vec<ShownStep> {
    let step = |(row, nanos): &(Row, u64)| ShownStep {
        event: row.event.clone(),
        time: is_timed.then_some(*nanos),
        changes: row.cells.iter().map(|(name, value)| (name.clone(), text(value))).collect(),
        ..ShownStep::default()
    };
    rows.iter().map(step).collect()
}

fn too_close() -> Stop {
    Stop::Beyond("steps can come too close together for their order to be followed".into())
}

/// The labels of the arcs that are no row: a wait, and the end of the trace.
const WAIT: u32 = u32::MAX;
const END: u32 = u32::MAX - 1;

/// The phases of a trace. A node is three times a state of the watch, and one of these.
const EMPTY: u32 = 0;
const GOING: u32 = 1;
const OVER: u32 = 2;

/// The graph of all traces.
struct Words<'p> {
    watch: Watch<'p>,
    letters: &'p Letters,
    traces: Traces,
    options: Options<'p>,
    /// The arcs of each node that has been expanded.
    arcs: rustc_hash::FxHashMap<u32, Vec<Arc>>,
    overhead: usize,
    /// Whether some wait could not be followed.
    is_cut: bool,
}

impl Words<'_> {
    /// The row and the time of an arc, from a state of the watch.
    fn letter(&self, label: u32, state: &crate::observe::State) -> Option<(Option<&Row>, u64)> {
        match (label, self.letters.pace) {
            (WAIT, Pace::Units(unit)) => Some((None, unit)),
            (WAIT, Pace::Regions(_)) => Some((None, self.watch.next_region(state)?)),
            (WAIT | END, _) => Some((None, 0)),
            _ => Some((Some(&self.letters.rows[label as usize]), 0)),
        }
    }

    fn expand(&mut self, node: u32) -> Decided<Vec<Arc>> {
        let (state, phase, progress) = (node / 3, node % 3, 1 << self.watch.marks());
        let rows = (0..self.letters.rows.len() as u32)
            .filter(|_| phase != OVER)
            .map(|row| (row, GOING, self.traces != Traces::Finite));
        let ends = (phase != EMPTY && self.traces != Traces::Infinite).then_some((END, OVER, true));
        let waits = (self.letters.pace != Pace::Untimed).then_some((WAIT, phase, false));
        let mut arcs = Vec::new();
        for (label, phase, goes_on) in ends.into_iter().chain(rows).chain(waits) {
            let Some((row, elapsed)) =
                self.letter(label, self.watch.state(state)).map(|(row, time)| (row.cloned(), time))
            else {
                self.is_cut = true;
                continue;
            };
            for Move { target, marks } in self.watch.step(state, row.as_ref(), elapsed)? {
                arcs.push(Arc {
                    target: target * 3 + phase,
                    label,
                    grants: marks | if goes_on { progress } else { 0 },
                });
            }
        }
        // Of the rows that have one effect, the first is enough.
        let mut seen = rustc_hash::FxHashSet::default();
        arcs.retain(|arc| seen.insert((arc.target, arc.grants)));
        Ok(arcs)
    }

    /// Follows the path again to give its steps times, since each state of the watch stands for many.
    fn counterexample(&mut self, path: &Path, conclusion: &Subject<'_>, is_violation: bool) -> Decided<Counterexample> {
        let (mut state, mut rows, mut repeats_from) = (self.watch.state(0).clone(), Vec::new(), None);
        let mut violated_at = None;
        for (at, arc) in path.arcs.iter().enumerate() {
            repeats_from = repeats_from.or((Some(at) == path.stem).then_some(rows.len()));
            let (row, elapsed) =
                self.letter(arc.label, &state).map(|(row, time)| (row.cloned(), time)).ok_or_else(too_close)?;
            for (next, _) in self.watch.successors(&state, row.as_ref(), elapsed)? {
                if self.watch.number(&next)? == arc.target / 3 {
                    state = next;
                }
            }
            rows.extend(row.map(|row| (row, state.now.as_nanos())));
            violated_at = violated_at.or(self.watch.is_violated(arc.target / 3).then_some(state.now.as_nanos()));
        }
        let steps = shown(&rows, self.letters.pace != Pace::Untimed);
        let repeats_from = repeats_from.filter(|&first| first < rows.len());
        // A monitor learns of a deadline from a later row.
        let later = violated_at.filter(|&at| conclusion.plan.has_events() && rows.iter().all(|(_, time)| *time < at));
        rows.extend(later.map(|at| (Row { event: "(later)".into(), ..Row::default() }, at)));
        let (requirement, how) =
            self.watch.explain(path.end() / 3).expect("a party accepts only runs that it can explain");
        Ok(Counterexample {
            reason: format!("`{}` {how}", conclusion.plan.requirements[requirement].text),
            steps,
            repeats_from,
            trace: Trace::new(&rows),
            replay: (is_violation || repeats_from.is_none()).then(|| Replay {
                subject: conclusion.plan.name.clone(),
                is_complete: !is_violation,
                ..Replay::default()
            }),
            ..Counterexample::default()
        })
    }
}

impl Graph for Words<'_> {
    fn arcs(&mut self, node: u32, out: &mut Vec<Arc>) -> Decided<Marks> {
        if !self.arcs.contains_key(&node) {
            let (size, arcs) = (self.arcs.len(), self.expand(node)?);
            self.overhead += size_of_val(&arcs[..]);
            self.arcs.insert(node, arcs);
            self.options.check(Progress {
                engine: Engine::Explicit,
                size,
                bytes: self.watch.bytes() + self.overhead,
            })?;
        }
        out.extend_from_slice(&self.arcs[&node]);
        Ok(0)
    }

    fn always_needed(&self) -> Marks {
        first_marks(self.watch.marks() + 1)
    }
}
