//! A bounded search of the product of several machines, for questions about the whole property. Clock conditions
//! count as independent here, so it may find a tuple that no trace reaches, but it misses none.

use crate::automata::{Automaton, Context, step_together};
use crate::collections::{Gather, Interner};
use crate::diagram::{Diagram, TupleMemo};

const ALLOWANCE: u64 = 2_000_000;

/// Whether at least one step leads all machines into states that are `wanted`; unknown if the search gives up.
pub fn reaches(context: &mut Context, machines: &[&Automaton], wanted: &dyn Fn(&[usize]) -> bool) -> Option<bool> {
    let diagrams = &mut context.diagrams;
    let mut reserve = diagrams.reserve_budget(ALLOWANCE);
    let (mut tuples, mut memo, mut found) = (Interner::default(), TupleMemo::default(), false);
    let mut stack = vec![tuples.intern(vec![0; machines.len()])];
    while let Some(tuple) = stack.pop().filter(|_| !found && diagrams.within_budget().is_ok()) {
        let states = tuples[tuple].clone();
        for event in 0..context.events {
            step_together(diagrams, machines, (&states, event), &mut memo, &mut |diagrams, edges| {
                if edges.iter().all(|edge| edge.is_allowed()) {
                    let targets: Vec<_> = edges.iter().map(|edge| edge.target as usize).gather();
                    found |= wanted(&targets);
                    if tuples.insert(targets) {
                        stack.push(tuples.len() - 1);
                    }
                }
                if found {
                    // With no budget left, the splitting stops early.
                    reserve += diagrams.reserve_budget(0);
                }
                Diagram::FALSE
            });
        }
    }
    let complete = diagrams.within_budget().is_ok();
    diagrams.restore_budget(reserve);
    (found || complete).then_some(found)
}
