//! Traces that take every edge of a property's machines, with timings on both sides of each bound.
//!
//! The search is breadth-first over the interpreter's instances, so each trace is a real run. It stops at a violation.

mod aims;
mod inputs;

pub use crate::observe::text;

use crate::limits;
use aims::Aim;
use enforce_compiler::Plan;
use enforce_compiler::interpret::{Instance, Interpreter, Step};
use enforce_compiler::plan::Value;
use enforce_compiler::runs::Likeness;
use enforce_runtime::{Checker, Logic, Mode, Moment, Place, Time, Verdict};
use inputs::{Inputs, Timing};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The traces for one property.
pub struct Coverage {
    /// None of them is the beginning of another.
    pub traces: Vec<TestTrace>,
    /// How many edges its machines have before a violation.
    pub edges: usize,
    /// Those that no trace takes, in words.
    pub unreached: Vec<String>,
}

/// A trace, and why it is there.
pub struct TestTrace {
    /// What it is the first to cover, in words.
    pub covers: Vec<String>,
    /// Each step, with the verdict after it.
    pub steps: Vec<(TestStep, Verdict)>,
}

/// One row of a trace.
#[derive(Clone)]
pub struct TestStep {
    /// Nanoseconds from the start.
    pub time: u64,
    /// Its position in the plan's events.
    pub event: usize,
    /// A value for each of the plan's inputs.
    pub values: Vec<Value>,
}

struct Node {
    /// The node before it, and the step from there.
    from: Option<(usize, TestStep)>,
    /// Nothing after a violation.
    instance: Option<Instance>,
}

struct Outcome {
    after: Instance,
    is_late: bool,
    violates: bool,
}

struct Search<'p> {
    plan: &'p Plan,
    interpreter: &'p Interpreter<'p>,
    inputs: Inputs<'p>,
    nodes: Vec<Node>,
    /// The edges that are yet to be taken.
    wanted: BTreeSet<Aim>,
    /// The node at which each aim was first met.
    met: BTreeMap<Aim, usize>,
}

/// Finds the traces. The same plan always gives the same ones.
pub fn cover(plan: &Plan) -> Coverage {
    let (interpreter, wanted) = (&Interpreter::new(plan), aims::edges(plan));
    let (edges, nodes) = (wanted.len(), vec![Node { from: None, instance: Some(interpreter.initial(Time::ZERO)) }]);
    let mut search = Search { plan, interpreter, inputs: Inputs::new(plan), nodes, wanted, met: BTreeMap::new() };
    // Without waits there are far fewer instances, so a long count is reached first.
    search.explore(false);
    if plan.is_timed() {
        search.explore(true);
    }
    let unreached = search.wanted.iter().map(|aim| aim.describe(plan)).collect();
    Coverage { traces: search.traces(), edges, unreached }
}

impl Search<'_> {
    fn explore(&mut self, waits: bool) {
        let mut queue: VecDeque<_> = BTreeSet::from_iter(self.met.values().copied().chain([0])).into_iter().collect();
        let (mut seen, mut steps, mut last_news) = (FxHashSet::default(), 0, 0);
        while let Some(number) = queue.pop_front() {
            let Some(before) = self.nodes[number].instance.clone() else { continue };
            let then = self.nodes[number].from.as_ref().map_or(0, |(_, step)| step.time);
            let likeness = self.likeness(&before, then);
            let mut timings = vec![(0, Timing::AtOnce)];
            if waits && (number > 0 || !self.plan.starts_at_first_event()) {
                timings.extend(self.inputs.waits(self.interpreter, &before, &likeness, then));
            }
            let rows =
                self.inputs.rows(&likeness.values).filter(|(event, _)| number > 0 || self.plan.can_begin(*event));
            for (event, values) in rows.collect::<Vec<_>>() {
                for together in timings.chunk_by(|one, other| one.0 == other.0) {
                    let step = TestStep { time: then + together[0].0, event, values: values.clone() };
                    let (instance, aims) = self.take(&before, &likeness, &step, together);
                    let known = self.met.len();
                    for aim in aims {
                        self.wanted.remove(&aim);
                        self.met.entry(aim).or_insert(self.nodes.len());
                    }
                    let is_news = self.met.len() > known;
                    let is_new = instance.as_ref().is_some_and(|after| seen.insert(self.likeness(after, step.time)));
                    steps += 1;
                    last_news = if is_news { steps } else { last_news };
                    if is_news || is_new {
                        queue.extend(is_new.then_some(self.nodes.len()));
                        self.nodes.push(Node { from: Some((number, step)), instance });
                    }
                }
            }
            let patience = if self.wanted.is_empty() { limits::COVERAGE_STEPS / 16 } else { limits::COVERAGE_STEPS };
            if steps - last_news > patience || steps > 8 * limits::COVERAGE_STEPS {
                return;
            }
        }
    }

    fn likeness(&self, instance: &Instance, now: u64) -> Likeness {
        let mut likeness = Likeness::default();
        self.interpreter.describe(instance, Time::from_nanos(now), &mut likeness);
        likeness
    }

    /// The instance after a step, unless it is violated, and what the step covers. `timings` are the reasons for its wait.
    fn take(
        &self,
        before: &Instance,
        like: &Likeness,
        step: &TestStep,
        timings: &[(u64, Timing)],
    ) -> (Option<Instance>, Vec<Aim>) {
        let (logic, now) = (self.interpreter, Time::from_nanos(step.time));
        let taken = Step { event: step.event, values: &step.values };
        let Outcome { after, is_late, violates } = self.outcome(before, taken, now);
        let answer = logic.answers_at(before, taken, now);
        let mut aims = Vec::new();
        for (machine, &state) in like.words[..self.plan.machines.len()].iter().enumerate() {
            aims::follow(self.plan, (machine, state as usize, step.event), &answer, &mut aims);
        }
        // A step that comes too late shows the deadline, and none of the edges that would have been fine.
        aims.retain(|aim| !is_late || !aim.is_fine_edge(self.plan));
        let circuits = self.plan.machines.len()..self.plan.parts();
        for part in circuits.clone() {
            let standings = [before, &after].map(|instance| logic.standing(instance, part, now).0);
            aims.push(Aim::Circuit { part, event: step.event, standings, violates });
        }
        let standings = |instance: &Instance, now| {
            Vec::from_iter(circuits.clone().map(|part| logic.standing(instance, part, now).0))
        };
        for &(wait, timing) in timings {
            let Timing::Edge(edge) = timing else { continue };
            // A circuit has no edges to say which rows a bound is about. They are those that fare otherwise across it.
            let across = if edge.is_past() { (wait > 0).then(|| step.time - 1) } else { Some(step.time + 1) };
            let decides = across.filter(|_| !circuits.is_empty()).map(Time::from_nanos).and_then(|across| {
                let other = self.outcome(before, taken, across);
                let both = [(violates, standings(&after, now)), (other.violates, standings(&other.after, across))];
                (both[0] != both[1] && !(violates && other.violates)).then_some(both)
            });
            let part = edge.part().filter(|&part| part < self.plan.machines.len());
            let state = part.map(|part| like.words[part] as usize);
            aims.push(Aim::Timing { edge, state, event: step.event, violates, decides });
        }
        ((!violates).then_some(after), aims)
    }

    fn outcome(&self, before: &Instance, step: Step<'_>, now: Time) -> Outcome {
        let (logic, mut after) = (self.interpreter, before.clone());
        let is_late = (0..self.plan.parts()).any(|part| logic.deadline(before, part).is_some_and(|last| last < now));
        let failures = logic.step(&mut after, step, Moment { now, place: Place::Row(0) }, Mode::Observe);
        Outcome { after, is_late, violates: is_late || failures.causes().next().is_some() }
    }

    /// A trace to each node at which something was met, unless it is on the way to another.
    fn traces(&self) -> Vec<TestTrace> {
        let mut covers = BTreeMap::<usize, Vec<String>>::new();
        self.met.iter().for_each(|(aim, &node)| covers.entry(node).or_default().push(aim.describe(self.plan)));
        let mut traces = Vec::new();
        while let Some((mut node, mut own)) = covers.pop_last() {
            let mut steps = Vec::new();
            while let Some((earlier, step)) = &self.nodes[node].from {
                steps.push(step.clone());
                node = *earlier;
                own.splice(..0, covers.remove(&node).unwrap_or_default());
            }
            let mut checker = Checker::new(self.interpreter);
            if !self.plan.starts_at_first_event() {
                checker.start(Time::ZERO);
            }
            let judge = |step: TestStep| {
                _ = checker.push(Step { event: step.event, values: &step.values }, Time::from_nanos(step.time));
                (step, checker.verdict())
            };
            own.dedup();
            traces.push(TestTrace { covers: own, steps: steps.into_iter().rev().map(judge).collect() });
        }
        traces.reverse();
        traces
    }
}
