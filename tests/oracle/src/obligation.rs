//! Splits a formula into the obligations that are reported one by one.
//! For an untimed formula, follows each through the tableau until no infinite continuation can meet it.

use crate::alphabet::Letter;
use crate::tableau::{States, Tableau};
use crate::{Connective, Formula, Unary};

/// A part of a formula that raises obligations.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub formula: &'a Formula,
    /// The `always` that raises it at every step. Without one, only the first step does.
    pub under: Option<&'a Formula>,
}

impl Piece<'_> {
    pub fn is_raised_at(&self, position: usize) -> bool {
        self.under.is_some() || position == 0
    }
}

pub fn pieces(formula: &Formula) -> Vec<Piece<'_>> {
    let split = |conjunct| match conjunct {
        &Formula::Unary(Unary::Always, None, ref body) => {
            conjuncts(body).into_iter().map(|formula| Piece { formula, under: Some(conjunct) }).collect()
        }
        formula => vec![Piece { formula, under: None }],
    };
    conjuncts(formula).into_iter().flat_map(split).collect()
}

fn conjuncts(formula: &Formula) -> Vec<&Formula> {
    match formula {
        Formula::Logic(Connective::And, left, right) => [conjuncts(left), conjuncts(right)].concat(),
        _ => vec![formula],
    }
}

/// The obligations of an untimed formula that have not failed.
#[derive(Clone)]
pub struct Obligations<'a> {
    tableau: &'a Tableau,
    pieces: Vec<Piece<'a>>,
    steps: usize,
    /// Where all the runs on the trace so far end.
    runs: States,
    /// For each obligation, where the runs that meet it end. Equal ones share their fate, so are kept once.
    open: Vec<States>,
}

impl<'a> Obligations<'a> {
    pub fn new(formula: &'a Formula, tableau: &'a Tableau) -> Self {
        Self { tableau, pieces: pieces(formula), steps: 0, runs: tableau.start(), open: Vec::new() }
    }

    /// Takes a step. Returns whether an obligation failed, and drops those that did.
    pub fn step(&mut self, letter: Letter) -> bool {
        let tableau = self.tableau;
        for states in &mut self.open {
            *states = tableau.advance(states, letter);
        }
        for piece in self.pieces.iter().filter(|piece| piece.is_raised_at(self.steps)) {
            self.open.push(tableau.advance_where(&self.runs, letter, tableau.index(piece.formula), true));
        }
        self.runs = tableau.advance(&self.runs, letter);
        self.steps += 1;
        self.open.sort_unstable();
        self.open.dedup();
        let raised = self.open.len();
        self.open.retain(|states| tableau.can_go_on(states));
        self.open.len() < raised
    }

    /// Whether one infinite continuation meets them all, and all those still to be raised.
    pub fn are_compatible(&self) -> bool {
        let standing: Vec<_> = self.pieces.iter().flat_map(|it| it.under).map(|it| self.tableau.index(it)).collect();
        // A word has one fair run, so runs that end in the same live state are the same run.
        self.runs.iter().any(|state| {
            self.tableau.can_go_on(&[*state])
                && self.open.iter().all(|states| states.contains(state))
                && standing.iter().all(|&always| self.tableau.promises(*state, always))
        })
    }

    /// Whether one would fail if the trace ended here.
    pub fn are_pending(&self) -> bool {
        self.open.iter().any(|states| !self.tableau.can_end(states))
    }
}
