//! The part of a machine that is drawn: the states that a trace can reach without a violation, and the steps from them.
//! The states in which reports go on after a violation are left out.

use super::Format;
use crate::error::{Error, Result};
use enforce_compiler::Plan;
use enforce_compiler::plan::{Branch, Judgement, Machine, State, Transition, Transitions};
use std::collections::{BTreeSet, HashMap};

/// How much a format can still take and be of use.
pub struct Budget {
    name: &'static str,
    way_out: &'static str,
    most_states: usize,
    most_arrows: usize,
    /// Conjunctions in one guard.
    most_cases: usize,
    states: usize,
    arrows: usize,
}

impl Budget {
    pub fn of(format: Format) -> Budget {
        let (name, most_states, most_arrows, most_cases) = match format {
            Format::Svg => ("SVG", 100, 300, 32),
            Format::Mermaid => ("Mermaid", 100, 300, 32),
            Format::Dot => ("DOT", 2000, 20_000, 256),
            Format::Hoa => ("HOA", 200_000, 2_000_000, 4096),
        };
        let way_out = match format {
            Format::Svg | Format::Mermaid => "choose one property with `--property`, or use `--format dot` or `hoa`",
            Format::Dot => "choose one property with `--property`, or use `--format hoa`",
            Format::Hoa => "choose one property with `--property`, or split its requirements",
        };
        Budget { name, way_out, most_states, most_arrows, most_cases, states: 0, arrows: 0 }
    }

    fn exceeded(&self, plan: &Plan, limit: usize, what: &str) -> Error {
        let message = format!("`{}` is too big to draw as {}: more than {limit} {what}", plan.name, self.name);
        Error::new(message).help(self.way_out)
    }
}

/// What is drawn of one machine.
pub struct Steps<'p> {
    pub plan: &'p Plan,
    /// The property and the requirement, in words.
    pub title: [String; 2],
    /// The initial state first. An edge that violates has no target; any other's is a position in this list.
    pub states: Vec<(&'p State, Vec<Transition>)>,
}

impl<'p> Steps<'p> {
    pub fn of(plan: &'p Plan, machine: usize, budget: &mut Budget) -> Result<Steps<'p>> {
        let (mut guards, mut states) = (Transitions::new(plan, machine), Vec::new());
        let (mut found, mut positions) = (vec![0], HashMap::from([(0, 0)]));
        while let Some(&state) = found.get(states.len()) {
            let leaving = guards.leaving(state as usize, budget.most_cases);
            let mut leaving = leaving.ok_or_else(|| budget.exceeded(plan, budget.most_cases, "cases in one guard"))?;
            leaving.sort_by_key(|step| (step.event, step.edge.target));
            let mut targets = BTreeSet::new();
            for edge in leaving.iter_mut().map(|step| &mut step.edge) {
                let goes_on = edge.judgement != Judgement::Violates;
                targets.insert(goes_on.then_some(edge.target));
                if goes_on {
                    edge.target = *positions.entry(edge.target).or_insert_with(|| {
                        found.push(edge.target);
                        found.len() as u32 - 1
                    });
                }
            }
            (budget.states, budget.arrows) = (budget.states + 1, budget.arrows + targets.len());
            if budget.states > budget.most_states {
                return Err(budget.exceeded(plan, budget.most_states, "states in the drawing"));
            } else if budget.arrows > budget.most_arrows {
                return Err(budget.exceeded(plan, budget.most_arrows, "arrows in the drawing"));
            }
            states.push((&plan.machines[machine].states[state as usize], leaving));
        }
        Ok(Steps { plan, title: title(plan, machine), states })
    }
}

/// `plan` with each machine's violating edges made one. They differ only in where reports go on, and together they
/// have a shorter guard.
pub fn with_one_violating_edge(plan: &Plan) -> Plan {
    let mut plan = plan.clone();
    for Machine { states, decisions, edges, .. } in &mut plan.machines {
        let violates = |edge: u32| edges[edge as usize].judgement == Judgement::Violates;
        let Some(first) = (0..edges.len() as u32).find(|&edge| violates(edge)) else { continue };
        let roots = states.iter_mut().flat_map(|state| &mut state.on);
        for branch in roots.chain(decisions.iter_mut().flat_map(|decision| &mut decision.branches)) {
            if matches!(*branch, Branch::Edge(edge) if violates(edge)) {
                *branch = Branch::Edge(first);
            }
        }
    }
    plan
}

fn title(plan: &Plan, machine: usize) -> [String; 2] {
    let requirement = plan.machines[machine].requirement;
    let parts = |machines: &[Machine]| machines.iter().filter(|other| other.requirement == requirement).count();
    let name = match parts(&plan.machines) {
        1 => plan.name.clone(),
        all => format!("{}, part {} of {all}", plan.name, parts(&plan.machines[..=machine])),
    };
    [name, plan.requirements[requirement].text.clone()]
}
