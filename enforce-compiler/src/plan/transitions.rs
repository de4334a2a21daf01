//! Reads a machine as people do: from each state, on each event, edges with guards in disjunctive form.

use super::{Branch, Edge, Judgement, Machine, Plan, Test};
use crate::collections::{Gather, Map};
use crate::diagram::{Diagram, Diagrams, Literal};
use enforce_runtime::zone::Zone;

/// When an edge is taken: any of these conjunctions. `[[]]` is always.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Guard(pub Vec<Vec<Literal>>);

/// The steps of one event that take one edge.
#[derive(Clone, Debug)]
pub struct Transition {
    /// The event's position in the plan.
    pub event: usize,
    /// What else must hold.
    pub guard: Guard,
    /// The edge.
    pub edge: Edge,
}

/// Computes the guards of one machine.
pub struct Transitions<'p> {
    plan: &'p Plan,
    machine: &'p Machine,
    diagrams: Diagrams,
}

impl<'p> Transitions<'p> {
    /// Prepares to read the plan's machine with this number.
    pub fn new(plan: &'p Plan, machine: usize) -> Self {
        Transitions { plan, machine: &plan.machines[machine], diagrams: Diagrams::new() }
    }

    /// The transitions that leave `state`, by event; nothing if a guard has more than `most` conjunctions.
    pub fn leaving(&mut self, state: usize, most: usize) -> Option<Vec<Transition>> {
        let mut transitions = Vec::new();
        for (event, &root) in self.machine.states[state].on.iter().enumerate() {
            for edge in root.edges_below(&self.machine.decisions) {
                let guard = self.guard(root, most, &|other| other == edge)?;
                let edge = self.machine.edges[edge as usize];
                if !guard.0.is_empty() {
                    transitions.push(Transition { event, guard, edge });
                }
            }
        }
        Some(transitions)
    }

    /// The steps that `state` allows, in words: `close, send if size <= 512`.
    pub fn allowed(&mut self, state: usize) -> String {
        let (machine, mut steps) = (self.machine, Vec::new());
        let is_fine = |edge: u32| machine.edges[edge as usize].judgement == Judgement::Fine;
        for (event, &root) in self.plan.events.iter().zip(&machine.states[state].on) {
            let guard = match self.guard(root, 6, &is_fine) {
                Some(guard) if guard.0.is_empty() => continue,
                Some(guard) => guard.text(self.plan),
                None => "other values".into(),
            };
            steps.push(match (event.name.as_str(), guard.as_str()) {
                ("", "") => "any step".into(),
                (name, "") => name.into(),
                ("", _) => guard,
                (name, _) => format!("{name} if {guard}"),
            });
        }
        steps.join(", ")
    }

    fn guard(&mut self, root: Branch, most: usize, wanted: &dyn Fn(u32) -> bool) -> Option<Guard> {
        if let Branch::Edge(edge) = root {
            return Some(Guard(if wanted(edge) { vec![Vec::new()] } else { Vec::new() }));
        }
        self.diagrams.renew_budget();
        let function = self.function(root, wanted, &mut Map::default());
        let cubes = self.diagrams.cover(function, most)?;
        Some(Guard(cubes.into_iter().filter_map(|cube| self.simplify(cube)).gather()))
    }

    fn function(&mut self, branch: Branch, wanted: &dyn Fn(u32) -> bool, done: &mut Map<u32, Diagram>) -> Diagram {
        let number = match branch {
            Branch::Edge(edge) => return Diagram::constant(wanted(edge)),
            Branch::Decision(number) => number,
        };
        if let Some(&function) = done.get(&number) {
            return function;
        }
        let decision = self.machine.decisions[number as usize];
        let [low, high] = decision.branches.map(|branch| self.function(branch, wanted, done));
        let function = self.diagrams.node(decision.condition, low, high);
        done.insert(number, function);
        function
    }

    /// Drops the clock bounds that the others imply; nothing if they contradict each other.
    fn simplify(&self, mut cube: Vec<Literal>) -> Option<Vec<Literal>> {
        let bound = |literal: &Literal| match &self.plan.conditions[literal.condition].test {
            Test::Clock(bound) => Some(bound),
            Test::Data(_) => None,
        };
        let clocks = cube.iter().filter_map(bound).fold(0, |all, bound| all | bound.clocks());
        let is_possible = |cube: &[Literal]| {
            let mut zone = Zone::everything(clocks);
            cube.iter().all(|literal| bound(literal).is_none_or(|bound| zone.require(bound.constraint(literal.holds))))
        };
        if clocks == 0 || !is_possible(&cube) {
            return (clocks == 0).then_some(cube);
        }
        for place in (0..cube.len()).rev() {
            cube[place].holds ^= true;
            match is_possible(&cube) {
                true => cube[place].holds ^= true,
                false => _ = cube.remove(place),
            }
        }
        Some(cube)
    }
}

impl Guard {
    /// The guard as a property would write it; empty if it always holds.
    pub fn text(&self, plan: &Plan) -> String {
        self.words(&plan.conditions)
    }

    pub(crate) fn words(&self, conditions: &[super::Condition]) -> String {
        let literal = |literal: &Literal| conditions[literal.condition].texts[usize::from(literal.holds)].as_str();
        let cubes: Vec<_> = self.0.iter().map(|cube| cube.iter().map(literal).gather::<Vec<_>>().join(" && ")).gather();
        if cubes.iter().any(String::is_empty) { String::new() } else { cubes.join(" || ") }
    }
}
