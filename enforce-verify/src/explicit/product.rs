//! The product of a model and an observer, with the marks of the observer and of fairness on its arcs.

use super::Explicit;
use super::code::{self, Number, Test};
use super::stepper::{Stepper, Successors};
use super::store::Store;
use crate::engine::graph::{Arc, Graph, Path};
use crate::engine::{Decided, Engine, Marks, Progress, Run, Step, Stop, Via, first_marks};
use crate::model::{Fairness, Meaning, Strength};
use crate::observe::Observer;
use smallvec::SmallVec;

/// How many nodes are expanded between two looks at the budget.
const PERIOD: usize = 4096;
/// How many successors a breadth-first search stores together.
pub const BATCH: usize = 256;

pub struct Product<'a, 'o, 'p> {
    pub stepper: Stepper<'a>,
    pub store: Store,
    pub observer: Option<&'o mut Observer<'p>>,
    /// The successors in the product, and the observer's marks on the way to each.
    pub next: Successors,
    marks: Vec<Marks>,
    /// The successors in the model alone.
    moves: Successors,
    /// For each of the observer's kinds of step, what it reads before one and after.
    probes: Vec<[Vec<Number>; 2]>,
    values: Vec<i64>,
    hypotheses: Hypotheses,
    pub engine: Explicit<'a>,
    overhead: usize,
    ticks: usize,
}

/// Fairness as marks. A weak condition is granted where it is not enabled, and a strong one requested where it is.
#[derive(Default)]
struct Hypotheses {
    /// For each [`Via`], the conditions that it is part of.
    taken: Vec<Marks>,
    of_states: Vec<(Test, Marks)>,
    weak: Marks,
    strong: Marks,
    all: Marks,
}

impl<'a, 'o, 'p> Product<'a, 'o, 'p> {
    pub fn new(engine: Explicit<'a>, observer: Option<&'o mut Observer<'p>>, fairness: &[Fairness]) -> Decided<Self> {
        let system = engine.system;
        let stepper = Stepper::new(&system.model, observer.is_some());
        let own_marks = observer.as_ref().map_or(0, |observer| observer.marks());
        if own_marks + fairness.len() > Marks::BITS as usize {
            return Err(Stop::Unsuited(format!(
                "the explicit engine follows at most {} conditions of fairness",
                Marks::BITS
            )));
        }
        let (taken, all) = (vec![0; system.model.transitions.len() + 2], first_marks(own_marks + fairness.len()));
        let mut hypotheses = Hypotheses { taken, all, ..Hypotheses::default() };
        for (hypothesis, mark) in fairness.iter().zip((own_marks..).map(|bit| 1 << bit)) {
            match &hypothesis.subject {
                Meaning::Taken(steps) => {
                    steps.iter().for_each(|&one| hypotheses.taken[Via::Transition(one).number() as usize] |= mark)
                }
                Meaning::State(condition) => hypotheses.of_states.push((Test::new(&stepper.layout, condition), mark)),
            }
            hypotheses.weak |= if hypothesis.strength == Strength::Weak { mark } else { 0 };
            hypotheses.strong |= if hypothesis.strength == Strength::Strong { mark } else { 0 };
        }
        let kinds = observer.iter().flat_map(|observer| &observer.alphabet.kinds);
        let compiled = |side: &Vec<_>| side.iter().map(|probe| code::number(&stepper.layout, probe)).collect();
        let probes = kinds.map(|kind| kind.probes.each_ref().map(compiled)).collect();
        let store = Store::new(stepper.layout.words());
        let (next, marks, moves, values) = Default::default();
        Ok(Product {
            stepper,
            store,
            observer,
            next,
            marks,
            moves,
            probes,
            values,
            hypotheses,
            engine,
            overhead: 0,
            ticks: 0,
        })
    }

    /// Stores the first nodes, and returns their numbers.
    pub fn starts(&mut self) -> Decided<Vec<u32>> {
        // The stepper lends itself to the walk, so the states are gathered before they are observed.
        let (mut firsts, Explicit { options, pause, .. }) = (Store::new(self.stepper.layout.words()), self.engine);
        self.stepper.first_states(&mut |state, is_first| {
            self.ticks += 1;
            if self.ticks.is_multiple_of(PERIOD) {
                options.check(Progress { engine: Engine::Explicit, size: firsts.len(), bytes: 2 * firsts.bytes() })?;
                pause([self.ticks, firsts.len(), firsts.bytes()], self.observer.as_deref_mut())?;
            }
            firsts.insert(if is_first { state } else { &[] }, options.bytes / 2, drop)
        })?;
        let mut starts = Vec::new();
        for first in (0..firsts.len()).map(|number| firsts.get(number)) {
            self.clear();
            self.moves.states.extend_from_slice(first);
            self.moves.vias.push(Via::Start.number());
            self.observe(first)?;
            self.store_next(|number| starts.push(number))?;
        }
        Ok(starts)
    }

    pub fn clear(&mut self) {
        self.next.clear();
        self.marks.clear();
        self.moves.clear();
    }

    /// Appends the successors of a node to [`Self::next`].
    pub fn expand(&mut self, node: usize) -> Decided<()> {
        match *self.store.get(node) {
            [word] => self.expand_state(&[word]),
            [low, high] => self.expand_state(&[low, high]),
            ref words => self.expand_state(&SmallVec::<[u64; 16]>::from_slice(words)),
        }
    }

    #[inline(always)]
    fn expand_state(&mut self, state: &[u64]) -> Decided<()> {
        self.moves.clear();
        self.stepper.expand(state, &mut self.moves)?;
        if self.moves.vias.is_empty() {
            self.moves.states.extend_from_slice(state);
            self.moves.vias.push(Via::Stutter.number());
        }
        self.observe(state)
    }

    /// Pairs each of the model's moves from `state` with each of the observer's.
    #[inline(always)]
    fn observe(&mut self, state: &[u64]) -> Decided<()> {
        let Some(observer) = &mut self.observer else {
            self.next.states.extend_from_slice(&self.moves.states);
            self.next.vias.extend_from_slice(&self.moves.vias);
            self.marks.resize(self.next.vias.len(), 0);
            return Ok(());
        };
        let field = self.stepper.layout.observer;
        for (after, &via) in self.moves.states.chunks_exact(state.len()).zip(&self.moves.vias) {
            let kind = observer.alphabet.kind_of[via as usize];
            let [of_before, of_after] = &self.probes[kind as usize];
            self.values.clear();
            self.values.extend(of_before.iter().map(|probe| probe(state)));
            self.values.extend(of_after.iter().map(|probe| probe(after)));
            for step in observer.step(field.get(state) as u32, kind, &self.values)? {
                let start = self.next.states.len();
                after.iter().for_each(|&word| self.next.states.push(word));
                field.set(&mut self.next.states[start..], step.target.into());
                self.next.vias.push(via);
                self.marks.push(step.marks);
            }
        }
        Ok(())
    }

    /// Stores [`Self::next`], within the budget.
    #[inline(always)]
    pub fn store_next(&mut self, numbered: impl FnMut(u32)) -> Decided<()> {
        self.store.insert(&self.next.states, self.engine.options.bytes.saturating_sub(self.other_bytes()), numbered)?;
        self.engine.options.check_states(self.store.len() as f64)?;
        self.tick(self.next.vias.len())
    }

    fn other_bytes(&self) -> usize {
        self.overhead + self.observer.as_ref().map_or(0, |observer| observer.bytes())
    }

    /// Counts a node and its new arcs as work.
    #[inline(always)]
    pub fn tick(&mut self, arcs: usize) -> Decided<()> {
        let period = self.ticks / PERIOD;
        self.ticks += 1 + arcs;
        if period == self.ticks / PERIOD { Ok(()) } else { self.check_budget() }
    }

    fn check_budget(&mut self) -> Decided<()> {
        let (size, bytes) = (self.store.len(), self.store.bytes() + self.other_bytes());
        self.engine.options.check(Progress { engine: Engine::Explicit, size, bytes })?;
        (self.engine.pause)([self.ticks, size, bytes], self.observer.as_deref_mut())
    }

    pub fn has_hypotheses(&self) -> bool {
        self.hypotheses.all != 0
    }

    /// Adds the marks of fairness to the arcs of a node, given what is enabled there, and returns what it requests.
    #[inline(always)]
    fn grant(&self, node: u32, enabled: Marks, arcs: &mut [Arc]) -> Marks {
        let Hypotheses { taken, of_states, weak, strong, .. } = &self.hypotheses;
        let met = of_states.iter().filter(|(test, _)| test.holds(self.store.get(node as usize)));
        let here = met.fold(weak & !enabled, |all, (_, mark)| all | mark);
        arcs.iter_mut().for_each(|arc| arc.grants |= here | taken[arc.label as usize]);
        strong & enabled
    }

    /// The same, where the arcs are all the model's moves.
    pub fn mark(&self, node: u32, arcs: &mut [Arc]) -> Marks {
        self.grant(node, arcs.iter().fold(0, |all, arc| all | self.hypotheses.taken[arc.label as usize]), arcs)
    }

    pub fn step(&self, via: Via, node: usize) -> Step {
        let (layout, state) = (&self.stepper.layout, self.store.get(node));
        Step { via, state: layout.unpack(state), observer: layout.observer.get(state) as u32 }
    }

    pub fn check_run(&self, steps: usize) -> Decided<()> {
        self.engine.options.check_run(steps, self.stepper.layout.fields.len())
    }

    pub fn run(&self, path: &Path) -> Decided<Run> {
        self.check_run(path.arcs.len())?;
        let rest = path.arcs.iter().map(|arc| self.step(Via::numbered(arc.label), arc.target as usize));
        let steps = [self.step(Via::Start, path.start as usize)].into_iter().chain(rest).collect();
        Ok(Run { steps, returns_to: path.stem })
    }
}

impl Graph for Product<'_, '_, '_> {
    fn arcs(&mut self, node: u32, out: &mut Vec<Arc>) -> Decided<Marks> {
        self.clear();
        self.expand(node as usize)?;
        let first = out.len();
        self.store_next(|target| out.push(Arc { target, label: 0, grants: 0 }))?;
        for ((arc, &via), &marks) in out[first..].iter_mut().zip(&self.next.vias).zip(&self.marks) {
            (arc.label, arc.grants) = (via, marks);
        }
        let enabled = self.moves.vias.iter().fold(0, |all, &via| all | self.hypotheses.taken[via as usize]);
        Ok(self.grant(node, enabled, &mut out[first..]))
    }

    fn always_needed(&self) -> Marks {
        self.hypotheses.all & !self.hypotheses.strong
    }

    fn set_overhead(&mut self, bytes: usize) {
        self.overhead = bytes;
    }
}
