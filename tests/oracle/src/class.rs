//! Whether an untimed formula is a safety property, a co-safety property, or monitorable.
//! The first two look for a fair run in the product of the tableau with the machine of verdicts.

use crate::machine::Machine;
use crate::tableau::Tableau;
use crate::{Oracle, Verdict, graph};

/// The class of a formula, over infinite traces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    /// Every trace that breaks it has a prefix that is violated.
    pub safety: bool,
    /// Every trace that meets it has a prefix that is satisfied.
    pub cosafety: bool,
    /// After every prefix a final verdict is still possible.
    pub monitorable: bool,
}

impl Oracle {
    /// The class of a property whose only requirement is an untimed formula, and `None` for any other.
    pub fn class(&self) -> Option<Class> {
        let [Some(machine)] = &self.machines[..] else { return None };
        let tableau = machine.tableau.as_ref()?;
        let is_final = |node: usize| matches!(machine.verdicts[node], Verdict::Violated | Verdict::Satisfied);
        let undecided = self.undecided_for_ever(machine, tableau, is_final);
        let escapes = |value| {
            self.alphabet.letters().any(|letter| {
                let states = tableau.advance_where(&tableau.start(), letter, tableau.root(), value);
                states.iter().any(|state| undecided[machine.after(0, letter) * tableau.edges.len() + state])
            })
        };
        let monitorable = !machine.can_reach(is_final).contains(&false);
        Some(Class { safety: !escapes(false), cosafety: !escapes(true), monitorable })
    }

    /// For each node and state of the tableau, whether a fair run from there never gets a final verdict.
    fn undecided_for_ever(&self, machine: &Machine, tableau: &Tableau, is_final: impl Fn(usize) -> bool) -> Vec<bool> {
        let (nodes, states) = (machine.verdicts.len(), tableau.edges.len());
        let mut edges = Vec::new();
        for node in (0..nodes).filter(|&node| !is_final(node)) {
            for state in 0..states {
                for letter in self.alphabet.letters() {
                    let (from, next) = (node * states + state, machine.after(node, letter) * states);
                    edges.extend(tableau.edges[state][letter].iter().map(|it| (from, next + it.target, it.settled)));
                }
            }
        }
        graph::fair(nodes * states, edges, tableau.operators)
    }
}
