//! What an event can do to an instance, whatever its data.

use crate::collections::Gather;
use crate::plan::{Action, Branch, Circuit, Edge, Judgement, Keys, Machine, Plan, Register, RegisterKind, Term, Test};

pub struct Effects<'p> {
    pub plan: &'p Plan,
    /// The keys of each event.
    pub keys: Vec<Keys>,
}

impl Effects<'_> {
    pub fn events(&self) -> std::ops::Range<usize> {
        0..self.keys.len()
    }

    /// The edges that `event` can take from `state`.
    pub fn edges(&self, machine: &Machine, state: usize, event: usize) -> Vec<Edge> {
        let edges = self.first_branch(machine, state, event).edges_below(&machine.decisions);
        edges.into_iter().map(|edge| machine.edges[edge as usize]).gather()
    }

    /// Where `event` starts, past the tests that only a step after the state's deadline could fail. None comes then.
    fn first_branch(&self, machine: &Machine, state: usize, event: usize) -> Branch {
        let state = &machine.states[state];
        let is_kept = |clock: usize, at_most: i128| {
            let ends_in_time =
                |limits: &[(usize, u64)]| limits.iter().any(|&(own, end)| own == clock && i128::from(end) <= at_most);
            state.deadlines.iter().any(|deadline| {
                deadline.windows.iter().all(|window| ends_in_time(&window.limits))
                    && deadline.windows.iter().any(|window| window.open_if.is_empty())
            })
        };
        let mut branch = state.on[event];
        while let Branch::Decision(decision) = branch
            && let decision = machine.decisions[decision as usize]
            && let Test::Clock(bound) = self.plan.conditions[decision.condition as usize].test
            && bound.minus.is_none()
            && is_kept(bound.clock, bound.at_most)
        {
            branch = decision.branches[1];
        }
        branch
    }

    /// The state to which `event` always leads from `state`, with no report and no action, if there is one.
    pub fn quiet_target(&self, machine: &Machine, state: usize, event: usize) -> Option<usize> {
        let Branch::Edge(edge) = self.first_branch(machine, state, event) else { return None };
        let Edge { target, judgement, action } = machine.edges[edge as usize];
        (judgement == Judgement::Fine && action.is_none()).then_some(target as usize)
    }

    /// Whether `event` neither changes nor fails a machine in `state`.
    pub fn ignores(&self, machine: &Machine, state: usize, event: usize) -> bool {
        self.quiet_target(machine, state, event) == Some(state)
    }

    /// Whether `event` can change or fail something that the machines do not describe.
    pub fn touches_memory(&self, event: usize) -> bool {
        self.can_fail_memory(event)
            || self.plan.circuits.iter().any(|circuit| !is_quiet(circuit, event, &[true, true, false]))
            || self.plan.registers.iter().any(|register| self.touches(register, event))
    }

    /// Whether `event` can fail something that the machines do not describe, once that has no deadline.
    pub fn can_fail_memory(&self, event: usize) -> bool {
        let plan = self.plan;
        let can_fill = |register: &Register| {
            register.storage.is_some_and(|storage| !storage.is_bounded) && self.touches(register, event)
        };
        plan.registers_can_fault()
            || plan.circuits.iter().any(|circuit| !is_quiet(circuit, event, &[true]))
            || plan.registers.iter().any(can_fill)
    }

    fn touches(&self, register: &Register, event: usize) -> bool {
        use RegisterKind::*;
        match register.kind {
            Relations(query) => !self.plan.queries[query].ignores(event),
            Previous | Stack(_) => true,
            Held | Latest | Earliest | Intervals | Tally | Window => {
                let mut triggers = register.breach.iter().chain([&register.right]);
                register.left.on_event(event) != Some(true) || triggers.any(|term| term.on_event(event) != Some(false))
            }
        }
    }

    /// Whether `event` can overflow or divide by zero in a machine that is in `state`.
    pub fn can_fault(&self, machine: &Machine, state: usize, event: usize) -> bool {
        let mut actions = self.edges(machine, state, event).into_iter().filter_map(|edge| edge.action);
        actions.any(|action| self.plan.actions[action as usize].can_fault())
            || matches!(machine.states[state].on[event], Branch::Decision(_)) && self.plan.conditions_can_fault()
    }

    /// Whether some part is no machine.
    pub fn has_other_parts(&self) -> bool {
        self.plan.parts() > self.plan.machines.len()
    }

    /// Whether a step can fail in a way that no edge shows, and leave a machine where it was.
    pub fn can_stall(&self) -> bool {
        let plan = self.plan;
        plan.can_overflow()
            || plan.conditions_can_fault()
            || plan.registers_can_fault()
            || plan.actions.iter().any(Action::can_fault)
    }

    /// Whether `event` leaves a new instance as it is.
    pub fn is_ignored_at_first(&self, event: usize) -> bool {
        !self.touches_memory(event) && self.plan.machines.iter().all(|machine| self.ignores(machine, 0, event))
    }

    /// Whether a binding whose trace has not begun behaves like one in the initial state.
    pub fn starts_idle(&self) -> bool {
        self.plan.machines.iter().all(|machine| machine.states[0].live_clocks == 0)
            && self.events().all(|event| self.plan.can_begin(event) || self.is_ignored_at_first(event))
    }
}

/// Whether `circuit` is a plain queue whose first [atoms](crate::plan::Shape::queue_atoms) have these values at `event`.
fn is_quiet(circuit: &Circuit, event: usize, values: &[bool]) -> bool {
    let value = |atom: u64| circuit.atoms.get(atom.trailing_zeros() as usize)?.on_event(event);
    !circuit.atoms.iter().any(Term::can_fault)
        && circuit
            .shape()
            .queue_atoms()
            .is_some_and(|atoms| atoms.iter().zip(values).all(|(&atom, &wanted)| value(atom) == Some(wanted)))
}
