//! One step of several automata at once, from which each search of their product is made.

use super::Automaton;
use crate::collections::Gather;
use crate::diagram::{Diagram, Diagrams, LEAF, TupleMemo};
use crate::plan::Edge;

/// The diagram of `event` when `machines` are in `states`. `join` makes a leaf of the edges that one step takes.
pub fn step_together(
    diagrams: &mut Diagrams,
    machines: &[&Automaton],
    (states, event): (&[usize], usize),
    memo: &mut TupleMemo,
    join: &mut dyn FnMut(&mut Diagrams, &[Edge]) -> Diagram,
) -> Diagram {
    let cells: Vec<_> = machines.iter().zip(states).map(|(machine, &state)| machine.row(state)[event]).gather();
    diagrams.combine(&cells, LEAF, memo, &mut |diagrams, leaves| {
        let edges = machines.iter().zip(leaves).map(|(machine, &leaf)| machine.edges[diagrams.number(leaf)]);
        let edges: Vec<_> = edges.gather();
        join(diagrams, &edges)
    })
}
