//! Whether a continuation that the assumptions allow can satisfy a requirement, and whether one can break it.
//!
//! A finite continuation ends where the assumptions accept. An infinite one comes to stay in a cycle, which must pass
//! through acceptance for each assumed regex or automaton. Formulas bring in the infinite ones, and the others the finite.

use super::product::{Factors, Node};
use crate::analysis::{Part, parts};
use crate::automata::{Automaton, Context, Graph, Vertex};
use crate::diagram::Diagram;

/// For each state of the product, whether the requirement can come to hold, and whether it can come to fail. Neither
/// can where an assumption is broken. `class` says whether it is safety and co-safety.
pub fn outcomes(
    context: &Context,
    factors: &Factors<'_>,
    product: &Automaton,
    nodes: &[Node],
    [is_safety, is_cosafety]: [bool; 2],
) -> [Vec<bool>; 2] {
    let graph = Graph::new(&context.diagrams, product);
    let mut ends = vec![[false; 2]; nodes.len()];
    let label = |state: usize| &product.states[state].label;

    let all = || factors.own.iter().chain(factors.assumed);
    if all().any(|part| !part.is_formula) {
        for (state, node) in nodes.iter().enumerate() {
            if node
                .trust
                .as_ref()
                .is_some_and(|trust| trust.has_begun && parts::accept(factors.assumed, &trust.assumed))
            {
                let holds = label(state).accepting && !node.has_failed();
                ends[state] = [holds, !holds];
            }
        }
    }
    let cycles = if all().any(|part| part.is_formula) { graph.cycles(&|_| true) } else { Vec::new() };
    for cycle in cycles {
        // What has been violated stays so, and is the same all round a cycle.
        let Some(trust) = &nodes[cycle[0]].trust else { continue };
        let recurs = |(number, part): (usize, &Part)| {
            let mut states = cycle.iter().flat_map(|&state| &nodes[state].trust).map(|trust| trust.assumed[number]);
            part.is_formula || states.any(|state| part.automaton.states[state].label.accepting)
        };
        if factors.assumed.iter().enumerate().all(recurs) {
            let [holds, fails] = match trust.witnesses[..] {
                [holds, fails] => {
                    let settles = label(cycle[0]).settled == Diagram::TRUE;
                    [holds.is_some() && (settles || !is_cosafety), fails.is_some()]
                }
                _ => [cycle.iter().any(|&state| label(state).accepting), true],
            };
            ends[cycle[0]][0] |= holds && !trust.has_failed;
            ends[cycle[0]][1] |= fails && (trust.has_failed || !is_safety);
        }
    }
    [0, 1].map(|outcome| {
        graph.reaching(&|vertex| matches!(vertex, Vertex::State(state) if ends[state][outcome]), &|_| true)
    })
}
