//! Checked requirements to deterministic automata whose guards are decision diagrams.

pub mod explicit;
pub mod formula;
mod graph;
mod minimise;
pub mod regex;

pub use graph::{Graph, Vertex};
pub use minimise::minimise;

use crate::check::{Conditions, Formula, FormulaId, Formulas};
use crate::diagram::{Diagram, Diagrams, Exhausted, Memo, Treat};
use crate::interner::Interner;
use crate::limits;
use crate::plan::{Deadline, Edge, Judgement, Plan};

/// What the automata of one property share.
pub struct Context<'p> {
    pub plan: &'p Plan,
    pub diagrams: Diagrams,
    pub conditions: Conditions,
    pub formulas: Formulas,
    /// How many events there are. It may be one more than the plan has, for "anything else".
    pub events: usize,
}

/// What grew past its limit.
#[derive(Clone, Copy, Debug)]
pub enum TooLarge {
    States(usize),
    Operators,
    Machines,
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
    pub followed_clocks: Vec<bool>,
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
    pub deadline: Option<Deadline>,
}

impl State {
    pub fn new(accepting: bool) -> State {
        let label = Label { accepting, settled: Diagram::FALSE, doomed: false, fresh: false, deadline: None };
        State { name: String::new(), label }
    }
}

impl Automaton {
    pub fn new(events: usize) -> Automaton {
        Automaton {
            events,
            states: Vec::new(),
            cells: Vec::new(),
            edges: Interner::default(),
            followed_clocks: Vec::new(),
        }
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
        self.cells.extend(std::iter::repeat_n(stay, self.events));
        self.states.push(state);
        number
    }

    /// Replaces each edge in `cells` by its diagram in `replacements`.
    pub fn replace_edges(diagrams: &mut Diagrams, cells: &mut [Diagram], replacements: &[Diagram], memo: &mut Memo) {
        for cell in cells {
            *cell = diagrams.rewrite(*cell, &|_| Treat::Keep, &|edge| replacements[edge], memo);
        }
    }
}

impl Context<'_> {
    /// When a formula about one step holds of `event`.
    pub fn step_condition(&mut self, formula: FormulaId, event: usize) -> Diagram {
        fn build(diagrams: &mut Diagrams, formulas: &Formulas, formula: FormulaId, event: usize) -> Diagram {
            let formula = &formulas[formula];
            let operands: Vec<_> =
                formula.operands().iter().map(|&one| build(diagrams, formulas, one, event)).collect();
            match formula {
                Formula::Condition(condition) => diagrams.variable(*condition as u32),
                _ => connect(diagrams, formula, &operands, event),
            }
        }
        build(&mut self.diagrams, &self.formulas, formula, event)
    }

    /// For each event, the first one that none of these formulas tells from it.
    pub fn event_classes(&self, formulas: &[FormulaId]) -> Vec<usize> {
        let mut memberships = vec![Vec::new(); self.events];
        for &formula in formulas {
            if let Formula::Events(events) = &self.formulas[formula] {
                events.iter().for_each(|&event| memberships[event].push(formula));
            }
        }
        let mut firsts = rustc_hash::FxHashMap::default();
        memberships.into_iter().enumerate().map(|(event, sets)| *firsts.entry(sets).or_insert(event)).collect()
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
