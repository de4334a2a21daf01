//! Checked requirements to deterministic automata whose guards are decision diagrams.

pub mod circuit;
pub mod explicit;
pub mod formula;
pub mod grammar;
mod graph;
mod minimise;
mod product;
pub mod regex;
pub mod timed;

pub use graph::{Graph, Vertex, spread};
pub use minimise::minimise;
pub use product::step_together;

use crate::check::{Formula, FormulaId, Formulas, Spec};
use crate::collections::{Gather, Interner, Map, PushAll};
use crate::diagram::{Diagram, Diagrams, Exhausted, Memo, Treat};
use crate::limits;
use crate::plan::{Deadline, Edge, Judgement};

/// The variables of diagrams are the conditions, and from here on the claims and memories of temporal operators.
pub const FIRST_CLAIM: u32 = 1 << 24;

/// What the automata of one property share. It dereferences to the spec.
pub struct Context {
    pub spec: Spec,
    pub diagrams: Diagrams,
    /// How many events there are. It may be one more than the plan has, for "anything else".
    pub events: usize,
}

impl std::ops::Deref for Context {
    type Target = Spec;

    fn deref(&self) -> &Spec {
        &self.spec
    }
}

impl std::ops::DerefMut for Context {
    fn deref_mut(&mut self) -> &mut Spec {
        &mut self.spec
    }
}

/// See [`Context::mark`].
pub struct Mark([usize; 4]);

/// What grew past its limit.
#[derive(Clone, Copy, Debug)]
pub enum TooLarge {
    States(usize),
    Operators,
    Machines,
    Circuit,
    GrammarConditions,
    Work,
}

impl From<Exhausted> for TooLarge {
    fn from(_: Exhausted) -> Self {
        TooLarge::Work
    }
}

pub type Sized<T> = Result<T, TooLarge>;

/// A complete deterministic automaton. State 0 is initial.
#[derive(Clone)]
pub struct Automaton {
    pub events: usize,
    pub states: Vec<State>,
    /// For each state and event, a diagram over conditions whose leaves number `edges`.
    pub cells: Vec<Diagram>,
    pub edges: Interner<Edge>,
    /// The clocks that nothing else resets, so that the analyses can follow them. Others count as plain conditions.
    pub followed_clocks: u64,
}

#[derive(Clone)]
pub struct State {
    pub name: String,
    pub label: Label,
}

/// All that tells two states apart before any step.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Label {
    pub accepting: bool,
    /// The clock values at which no continuation can break the requirement.
    pub settled: Diagram,
    pub doomed: bool,
    pub fresh: bool,
    pub deadlines: Vec<Deadline>,
}

impl State {
    pub fn new(accepting: bool) -> State {
        let label = Label { accepting, settled: Diagram::FALSE, doomed: false, fresh: false, deadlines: Vec::new() };
        State { name: String::new(), label }
    }
}

impl Automaton {
    pub fn new(events: usize) -> Automaton {
        Automaton { events, states: Vec::new(), cells: Vec::new(), edges: Interner::default(), followed_clocks: 0 }
    }

    pub fn row(&self, state: usize) -> &[Diagram] {
        &self.cells[state * self.events..][..self.events]
    }

    pub fn leaf(
        &mut self,
        diagrams: &mut Diagrams,
        target: usize,
        judgement: Judgement,
        action: Option<u32>,
    ) -> Diagram {
        diagrams.leaf(self.edges.intern(Edge { target: target as u32, judgement, action }))
    }

    pub fn check_size(&self, states: usize) -> Sized<()> {
        let most = limits::STATES.min(limits::TABLE_CELLS / self.events);
        if states <= most { Ok(()) } else { Err(TooLarge::States(most)) }
    }

    /// Adds a state from which every step violates.
    pub fn add_sink(&mut self, diagrams: &mut Diagrams, state: State) -> usize {
        let number = self.states.len();
        let stay = self.leaf(diagrams, number, Judgement::Violates, None);
        self.cells.push_all(std::iter::repeat_n(stay, self.events));
        self.states.push(state);
        number
    }

    /// Before any step a formula has no claims, so its verdict is final only if every first step agrees on it.
    fn judge_initial(&mut self, diagrams: &mut Diagrams) {
        let mut every_step = |test: &dyn Fn(Edge) -> bool| {
            let (differs, mut memo) = (|edge: usize| Diagram::constant(!test(self.edges[edge])), Memo::default());
            self.row(0)
                .iter()
                .all(|&cell| diagrams.rewrite(cell, &|_| Treat::Exists, &differs, &mut memo) == Diagram::FALSE)
        };
        let violates = |edge: Edge| edge.judgement == Judgement::Violates;
        let settles = |edge: Edge| !violates(edge) && self.states[edge.target as usize].label.settled == Diagram::TRUE;
        let verdicts = (every_step(&violates), Diagram::constant(every_step(&settles)));
        (self.states[0].label.doomed, self.states[0].label.settled) = verdicts;
    }

    /// Replaces each edge in `cells` by its diagram in `replacements`.
    pub fn replace_edges(diagrams: &mut Diagrams, cells: &mut [Diagram], replacements: &[Diagram], memo: &mut Memo) {
        for cell in cells {
            *cell = diagrams.rewrite(*cell, &|_| Treat::Keep, &|edge| replacements[edge], memo);
        }
    }
}

impl Context {
    pub fn new(spec: Spec, unnamed_events: usize) -> Context {
        Context { events: spec.plan.events.len() + unnamed_events, spec, diagrams: Diagrams::new() }
    }

    /// How far the plan has got, so that a translation which fails can be taken back.
    pub fn mark(&self) -> Mark {
        let Spec { plan, conditions, .. } = &self.spec;
        Mark([plan.clocks.len(), plan.actions.len(), plan.registers.len(), conditions.len()])
    }

    pub fn return_to(&mut self, Mark([clocks, actions, registers, conditions]): Mark) {
        self.plan.clocks.truncate(clocks);
        self.clock_owners.truncate(clocks);
        self.plan.actions.truncate(actions);
        self.plan.registers.truncate(registers);
        self.conditions.truncate(conditions);
    }

    /// When a formula about one step holds of `event`.
    pub fn step_condition(&mut self, formula: FormulaId, event: usize) -> Diagram {
        fn build(diagrams: &mut Diagrams, formulas: &Formulas, formula: FormulaId, event: usize) -> Diagram {
            let formula = &formulas[formula];
            let operands: Vec<_> = formula.operands().iter().map(|&one| build(diagrams, formulas, one, event)).gather();
            match formula {
                Formula::Condition(condition) => diagrams.variable(*condition as u32),
                _ => connect(diagrams, formula, &operands, event),
            }
        }
        build(&mut self.diagrams, &self.spec.formulas, formula, event)
    }

    /// For each event, the first one that none of these formulas tells from it.
    pub fn event_classes(&self, formulas: &[FormulaId]) -> Vec<usize> {
        let mut memberships = vec![Vec::new(); self.events];
        for &formula in formulas {
            if let Formula::Events(events) = &self.formulas[formula] {
                for &event in events.iter() {
                    memberships[event].push(formula);
                }
            }
        }
        let mut firsts = Map::default();
        memberships.into_iter().enumerate().map(|(event, sets)| *firsts.or_insert(sets, event)).gather()
    }
}

/// The value of a formula that is neither temporal nor a condition, from those of its operands.
fn connect(diagrams: &mut Diagrams, formula: &Formula, operands: &[Diagram], event: usize) -> Diagram {
    match formula {
        Formula::Events(events) => Diagram::constant(events.contains(&event)),
        Formula::Not(_) => diagrams.not(operands[0]),
        Formula::Iff(_) => diagrams.iff(operands[0], operands[1]),
        Formula::True | Formula::And(_) => diagrams.all(operands),
        _ => unreachable!("callers handle conditions and temporal operators"),
    }
}
