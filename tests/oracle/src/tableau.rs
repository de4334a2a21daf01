//! The full tableau of an untimed formula with past and future, after Lichtenstein, Pnueli and Zuck.
//! A state lies between two steps and has a bit for each temporal subformula: what a past operator remembers, or
//! what a future one is promised. Each infinite word has exactly one fair run. The cost is letters × 2^operators.

use crate::alphabet::{Alphabet, Letter};
use crate::{Binary, Formula, Unary, graph};

/// Sorted states, without repeats.
pub type States = Vec<usize>;

pub struct Tableau {
    /// The distinct subformulas, each after its operands.
    subformulas: Vec<Subformula>,
    /// The bits of the future operators.
    future: usize,
    /// What each operator finds beyond an end of the trace.
    beyond: usize,
    /// The edges out of each state, by letter.
    pub edges: Vec<Vec<Vec<Edge>>>,
    /// Whether some infinite continuation keeps a state's promises.
    live: Vec<bool>,
    /// The number of temporal subformulas.
    pub operators: usize,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub target: usize,
    /// The subformulas true at this step, as bits.
    truths: u128,
    /// The operators that do not put their answer off at this step, as bits.
    pub settled: u32,
}

struct Subformula {
    formula: Formula,
    operands: Vec<usize>,
    /// Its bit in a state, or 0 if it is not temporal.
    bit: usize,
}

impl Tableau {
    pub fn new(formula: &Formula, alphabet: &Alphabet) -> Self {
        let mut tableau = Self { subformulas: vec![], future: 0, beyond: 0, edges: vec![], live: vec![], operators: 0 };
        formula.subformulas().into_iter().for_each(|subformula| tableau.add(subformula));
        let states = 1 << tableau.operators;
        tableau.edges = vec![vec![Vec::new(); alphabet.letters().len()]; states];
        let mut plain = Vec::new();
        for letter in alphabet.letters() {
            for received in 0..states {
                let (source, edge) = tableau.edge(alphabet, letter, received);
                tableau.edges[source][letter].push(edge);
                plain.push((source, edge.target, edge.settled));
            }
        }
        tableau.live = graph::fair(states, plain, tableau.operators);
        tableau
    }

    fn add(&mut self, formula: &Formula) {
        if self.subformulas.iter().any(|known| known.formula == *formula) {
            return;
        }
        assert!(self.subformulas.len() < 128, "the formula is too large for the oracle");
        let temporal = matches!(formula, Formula::Unary(..) | Formula::Binary(..));
        let bit = usize::from(temporal) << self.operators;
        self.operators += usize::from(temporal);
        if formula.looks_ahead() {
            self.future |= bit;
        }
        if let Formula::Unary(Unary::WeakNext | Unary::Always | Unary::Historically, ..)
        | Formula::Binary(Binary::Unless | Binary::Release, ..) = formula
        {
            self.beyond |= bit;
        }
        let operands = formula.operands().into_iter().map(|operand| self.index(operand)).collect();
        self.subformulas.push(Subformula { formula: formula.clone(), operands, bit });
    }

    /// The edge, and its source, on which the operators get the bits `received` from the neighbouring steps.
    fn edge(&self, alphabet: &Alphabet, letter: Letter, received: usize) -> (usize, Edge) {
        let (mut truths, mut sent, mut settled) = (0u128, 0, 0);
        for (index, Subformula { formula, operands, bit }) in self.subformulas.iter().enumerate() {
            let operand = |n: usize| truths >> operands[n] & 1 == 1;
            let given = |neighbour: bool| match formula {
                Formula::Not(_) => !operand(0),
                Formula::Logic(connective, ..) => connective.apply(operand(0), operand(1)),
                Formula::Unary(Unary::Next | Unary::WeakNext | Unary::Previously, ..) => neighbour,
                Formula::Unary(Unary::Eventually | Unary::Once, ..) => operand(0) || neighbour,
                Formula::Unary(Unary::Always | Unary::Historically, ..) => operand(0) && neighbour,
                Formula::Binary(Binary::Release, ..) => operand(1) && (operand(0) || neighbour),
                Formula::Binary(..) => operand(1) || (operand(0) && neighbour),
                atom => alphabet.holds(atom, letter, &[]),
            };
            let value = given(received & bit != 0);
            let one_step = matches!(formula, Formula::Unary(Unary::Next | Unary::WeakNext | Unary::Previously, ..));
            let passed_on = if one_step { operand(0) } else { value };
            if passed_on {
                sent |= bit;
            }
            // An `eventually` must not stay true, nor an `always` false, on promises alone.
            if one_step || !formula.looks_ahead() || value == given(self.beyond & bit != 0) {
                settled |= *bit as u32;
            }
            truths |= u128::from(value) << index;
        }
        let source = (received & !self.future) | (sent & self.future);
        let target = (sent & !self.future) | (received & self.future);
        (source, Edge { target, truths, settled })
    }

    /// The number by which `advance_where` knows a subformula.
    pub fn index(&self, formula: &Formula) -> usize {
        self.subformulas.iter().position(|known| known.formula == *formula).expect("it is a subformula")
    }

    /// The number of the whole formula.
    pub fn root(&self) -> usize {
        self.subformulas.len() - 1
    }

    /// The states before any step: no past, and any promises.
    pub fn start(&self) -> States {
        (0..self.edges.len()).filter(|state| (state ^ self.beyond) & !self.future == 0).collect()
    }

    pub fn advance(&self, states: &[usize], letter: Letter) -> States {
        self.follow(states, letter, |_| true)
    }

    /// Advances the runs on which `subformula` has `value` at this step.
    pub fn advance_where(&self, states: &[usize], letter: Letter, subformula: usize, value: bool) -> States {
        self.follow(states, letter, |edge| (edge.truths >> subformula & 1 == 1) == value)
    }

    fn follow(&self, states: &[usize], letter: Letter, wanted: impl Fn(&&Edge) -> bool) -> States {
        let edges = states.iter().flat_map(|&state| &self.edges[state][letter]);
        let mut targets: States = edges.filter(wanted).map(|edge| edge.target).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    pub fn can_go_on(&self, states: &[usize]) -> bool {
        states.iter().any(|&state| self.live[state])
    }

    pub fn can_end(&self, states: &[usize]) -> bool {
        states.iter().any(|state| (state ^ self.beyond) & self.future == 0)
    }

    /// Whether `state` promises that the future operator numbered `subformula` holds at the next step.
    pub fn promises(&self, state: usize, subformula: usize) -> bool {
        state & self.subformulas[subformula].bit != 0
    }
}
