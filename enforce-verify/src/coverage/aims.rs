//! What a step can be the first to cover, and the words for that.

use super::inputs::Edge;
use enforce_compiler::Plan;
use enforce_compiler::plan::{Branch, ClockBound, Test, Transitions};
use std::collections::BTreeSet;

/// A machine, its state, and an event.
type Start = (usize, usize, usize);

/// Guards with more conjunctions are not put in words.
const MOST_CUBES: usize = 8;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aim {
    Edge(Start, u32),
    /// A clock condition is asked where one nanosecond decides it.
    Bound {
        start: Start,
        condition: usize,
        holds: bool,
    },
    /// A part that has no states goes from one standing to another.
    Circuit {
        part: usize,
        event: usize,
        standings: [u8; 2],
        violates: bool,
    },
    /// A step on one side of a deadline or of a range's end.
    Timing {
        edge: Edge,
        state: Option<usize>,
        event: usize,
        violates: bool,
        /// Whether it violates and how the circuits stand, on this side and on the other, if those differ.
        decides: Option<[(bool, Vec<u8>); 2]>,
    },
}

/// Every edge from a state that the machine can come to without a violation.
pub fn edges(plan: &Plan) -> BTreeSet<Aim> {
    let mut all = BTreeSet::new();
    for (number, machine) in plan.machines.iter().enumerate() {
        let (mut transitions, mut states, mut open) = (Transitions::new(plan, number), BTreeSet::from([0]), vec![0]);
        while let Some(state) = open.pop() {
            // These leave out the guards that no clocks can meet.
            let possible = transitions.leaving(state, 64);
            for (event, root) in machine.states[state].on.iter().enumerate() {
                for place in root.edges_below(&machine.decisions) {
                    let edge = machine.edges[place as usize];
                    let is_drawn = possible
                        .as_ref()
                        .is_none_or(|all| all.iter().any(|one| one.event == event && one.edge == edge));
                    if is_drawn && (plan.can_begin(event) || !machine.states[state].fresh) {
                        all.insert(Aim::Edge((number, state, event), place));
                        let target = edge.target as usize;
                        open.extend((edge.is_allowed() && states.insert(target)).then_some(target));
                    }
                }
            }
        }
    }
    all
}

/// Adds the edge that a step takes, given its answers, and the bounds that it is on.
pub fn follow(plan: &Plan, start: Start, answer: &dyn Fn(&Test) -> bool, aims: &mut Vec<Aim>) {
    let machine = &plan.machines[start.0];
    let mut branch = machine.states[start.1].on[start.2];
    loop {
        let decision = match branch {
            Branch::Edge(edge) => return aims.push(Aim::Edge(start, edge)),
            Branch::Decision(decision) => machine.decisions[decision as usize],
        };
        let (condition, test) = (decision.condition as usize, &plan.conditions[decision.condition as usize].test);
        let holds = answer(test);
        if let &Test::Clock(bound) = test {
            let beside = ClockBound { at_most: bound.at_most + if holds { -1 } else { 1 }, ..bound };
            aims.extend((answer(&Test::Clock(beside)) != holds).then_some(Aim::Bound { start, condition, holds }));
        }
        branch = decision.branches[usize::from(holds)];
    }
}

impl Aim {
    pub fn is_fine_edge(&self, plan: &Plan) -> bool {
        matches!(*self, Aim::Edge((machine, ..), edge) if plan.machines[machine].edges[edge as usize].is_allowed())
    }

    pub fn describe(&self, plan: &Plan) -> String {
        let name =
            |event: usize| Some(plan.events[event].name.as_str()).filter(|one| !one.is_empty()).unwrap_or("a step");
        let part = |part: usize| if plan.parts() > 1 { format!("part {}, ", part + 1) } else { String::new() };
        let state = |machine: usize, state: usize| match plan.machines[machine].states[state].name.as_str() {
            "" => format!("state {state}"),
            name => name.to_owned(),
        };
        let from = |(machine, own, event): Start| format!("{}{}: {}", part(machine), state(machine, own), name(event));
        let ending = |violates: bool| if violates { "violated" } else { "fine" };
        match *self {
            Aim::Edge(start @ (machine, own, event), edge) => {
                let edge = plan.machines[machine].edges[edge as usize];
                let all = Transitions::new(plan, machine).leaving(own, MOST_CUBES).unwrap_or_default();
                let guard =
                    all.iter().find(|one| one.event == event && one.edge == edge).map(|one| one.guard.text(plan));
                let guard = guard.filter(|text| !text.is_empty()).map_or(String::new(), |text| format!(" if {text}"));
                let target = if edge.is_allowed() { state(machine, edge.target as usize) } else { ending(true).into() };
                format!("{}{guard} -> {target}", from(start))
            }
            Aim::Bound { start, condition, holds } => {
                format!("{} with {}, only just", from(start), plan.conditions[condition].texts[usize::from(holds)])
            }
            Aim::Circuit { part: own, event, violates, .. } => {
                format!("{}{}: {}", part(own), name(event), ending(violates))
            }
            Aim::Timing { edge, state: own, event, violates, ref decides } => {
                let place =
                    edge.part().zip(own).map_or(name(event).into(), |(machine, own)| from((machine, own, event)));
                let narrowly = if decides.is_some() { ", which decides" } else { "" };
                format!("{place} {}{narrowly}: {}", edge.describe(), ending(violates))
            }
        }
    }
}
