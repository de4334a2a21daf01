//! The successors of a packed state.
//!
//! A process's state and small variables index a table of its transitions, compiled for just those values when first
//! needed. Most tests and indices are then constants, and transitions that cannot start are not there at all.

use super::code::{self, Known, Op, Test};
use super::layout::Layout;
use crate::engine::{Decided, Stop, Via};
use crate::model::{Expr, Halt, Model, Starts};
use std::cell::OnceCell;

struct Action {
    guard: Test,
    ops: Vec<Op>,
    via: u32,
}

/// The transitions that one process leads.
struct Table {
    transitions: Starts,
    by_key: Vec<OnceCell<Box<[Action]>>>,
}

pub struct Stepper<'a> {
    pub model: &'a Model,
    pub layout: Layout,
    tables: Vec<Table>,
    is_defined: Test,
}

/// States side by side, with the number of the [`Via`] of each.
#[derive(Default)]
pub struct Successors {
    pub states: Vec<u64>,
    pub vias: Vec<u32>,
}

impl Successors {
    pub fn clear(&mut self) {
        self.states.clear();
        self.vias.clear();
    }
}

impl<'a> Stepper<'a> {
    pub fn new(model: &'a Model, is_observed: bool) -> Self {
        let layout = Layout::new(model, is_observed);
        let mut led = vec![Vec::new(); layout.keys.len()];
        model.transitions.iter().enumerate().for_each(|(number, one)| led[one.actors[0]].push(number));
        let tables = layout.keys.iter().zip(led).map(|(key, own)| Table {
            transitions: Starts::new(model, own, |variable| key.variables.contains(&variable)),
            by_key: (0..=key.field.mask).map(|_| OnceCell::new()).collect(),
        });
        let tables = tables.collect();
        let is_defined =
            Test::new(&layout, &Expr::all(model.assertions.iter().map(|(condition, _)| condition.clone())));
        Stepper { model, layout, tables, is_defined }
    }

    /// Appends the successors of `state`, unless it has a fault. A constant length makes each copy a few moves.
    #[inline(always)]
    pub fn expand(&self, state: &[u64], out: &mut Successors) -> Decided<()> {
        for (process, (key, table)) in self.layout.keys.iter().zip(&self.tables).enumerate() {
            for action in table.by_key[key.field.get(state) as usize].get_or_init(|| self.specialise(process, state)) {
                if action.guard.holds(state) {
                    let start = out.states.len();
                    match *state {
                        [word] => out.states.push(word),
                        _ => out.states.extend_from_slice(state),
                    }
                    match code::run(&action.ops, &mut out.states[start..]) {
                        Ok(()) => out.vias.push(action.via),
                        Err(Halt::Blocked) => out.states.truncate(start),
                        Err(Halt::Fault(_)) => return Err(Stop::Fault),
                    }
                }
            }
        }
        if self.is_defined.holds(state) { Ok(()) } else { Err(Stop::Fault) }
    }

    #[cold]
    fn specialise(&self, process: usize, state: &[u64]) -> Box<[Action]> {
        let layout = &self.layout;
        let known: Known =
            layout.keys[process].variables.iter().map(|&one| (one, layout.fields[one].get(state))).collect();
        let action = |&number: &usize| {
            let transition = &self.model.transitions[number];
            let guard = Some(code::given(&known, &transition.guard)).filter(|guard| *guard != Expr::FALSE)?;
            let ops = code::compile(layout, &transition.body, &mut known.clone());
            Some(Action { guard: Test::new(layout, &guard), ops, via: Via::Transition(number).number() })
        };
        self.tables[process].transitions.at(|variable| known[&variable]).iter().filter_map(action).collect()
    }

    /// Calls `visit` on each valuation that the variables' first values allow, and says if it is a first state.
    pub fn first_states(&self, visit: &mut dyn FnMut(&[u64], bool) -> Decided<()>) -> Decided<()> {
        let variables = &self.model.variables;
        let ends = |variable: usize| variables[variable].domain.interval();
        let values: Vec<_> =
            (0..variables.len()).map(|one| variables[one].initial.unwrap_or(ends(one).least as i64)).collect();
        let free: Vec<_> = (0..variables.len()).filter(|&one| variables[one].initial.is_none()).collect();
        let (mut state, is_first) =
            (self.layout.pack(&values), Test::new(&self.layout, &Expr::all(self.model.initially.clone())));
        loop {
            visit(&state, is_first.holds(&state))?;
            // Counts through the free variables, as through the digits of a number.
            let mut advance = |&variable: &usize| {
                let field = self.layout.fields[variable];
                let next = Some(field.get(&state) + 1).filter(|&next| i128::from(next) <= ends(variable).most);
                field.set(&mut state, next.unwrap_or(field.least));
                next.is_some()
            };
            if !free.iter().any(&mut advance) {
                return Ok(());
            }
        }
    }
}
