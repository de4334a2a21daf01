//! One interpreted step: read the registers, choose each machine's edge, and only then change anything.

use super::instance::{Instance, Memory, with_register};
use super::{Interpreter, Step};
use crate::plan::{Branch, ClockBound, Edge, Environment, Judgement, Machine, Term, Test, Value};
use enforce_runtime::bounded::Register;
use enforce_runtime::{Cause, Datum, Failures, Mode, Moment, Time};
use smallvec::SmallVec;

/// The names as a term sees them. The assignments of the action in hand hide the variables.
#[derive(Clone, Copy)]
struct Names<'a> {
    step: Step<'a>,
    memory: &'a Memory,
    now: Time,
    assigned: &'a [(usize, Value)],
}

impl Environment for Names<'_> {
    #[inline(always)]
    fn input(&self, input: usize) -> Datum<'_> {
        self.step.values[input].datum()
    }

    fn variable(&self, variable: usize) -> Datum<'_> {
        let assigned = self.assigned.iter().rev().find(|(other, _)| *other == variable);
        assigned.map_or(&self.memory.variables[variable], |(_, value)| value).datum()
    }

    #[inline(always)]
    fn register(&self, register: usize) -> u64 {
        self.memory.registers[register].value
    }

    #[inline(always)]
    fn event(&self) -> usize {
        self.step.event
    }

    #[inline(always)]
    fn meets(&self, bound: &ClockBound) -> bool {
        bound.holds(&self.memory.resets, self.now)
    }
}

impl Names<'_> {
    /// A term that faults is reported on its part, and counts as false.
    #[inline(always)]
    fn holds(&self, term: &Term, failures: &mut Failures, part: impl FnOnce() -> usize) -> bool {
        term.holds(self).unwrap_or_else(|fault| {
            failures.add(part(), fault);
            false
        })
    }
}

impl Interpreter<'_> {
    #[inline]
    pub(super) fn take_step(&self, instance: &mut Instance, step: Step<'_>, moment: Moment, mode: Mode) -> Failures {
        let (plan, now, mut failures) = (self.plan, moment.now, Failures::NONE);
        if let Some(memory) = &mut instance.memory {
            self.read_registers(memory, step, now, &mut failures);
        }
        let names = Names { step, memory: instance.memory(), now, assigned: &[] };
        let (mut edges, mut assigned) = (SmallVec::<[Edge; 4]>::new(), Vec::new());
        for (part, (machine, &state)) in plan.machines.iter().zip(&instance.states).enumerate() {
            let edge = self.choose(machine, state, &names, &mut assigned).unwrap_or_else(|fault| {
                failures.add(part, fault);
                Edge { target: state, judgement: Judgement::Fine, action: None }
            });
            match edge.judgement {
                Judgement::Violates => failures.add(part, Cause::Step),
                Judgement::Risky if mode == Mode::Guard => failures.add(part, Cause::Risk),
                _ => {}
            }
            edges.push(edge);
        }
        let mut atoms = SmallVec::<[u64; 2]>::new();
        for (circuit, part) in plan.circuits.iter().zip(plan.machines.len()..) {
            atoms.push(
                circuit
                    .atoms
                    .iter()
                    .enumerate()
                    .fold(0, |bits, (bit, atom)| bits | u64::from(names.holds(atom, &mut failures, || part)) << bit),
            );
        }
        if mode == Mode::Guard && !failures.is_empty() {
            return failures;
        }

        instance.states.iter_mut().zip(&edges).for_each(|(state, edge)| *state = edge.target);
        let Some(memory) = &mut instance.memory else { return failures };
        assigned.into_iter().for_each(|(variable, value)| memory.variables[variable] = value);
        for &clock in
            edges.iter().filter_map(|edge| edge.action).flat_map(|action| &plan.actions[action as usize].resets)
        {
            (memory.resets[clock], memory.origins[clock]) = (now, moment.origin(step.event));
        }
        for (slot, planned) in memory.registers.iter_mut().zip(&plan.registers) {
            let [left, right] = slot.operands;
            with_register!(&mut slot.register, |register| register.record(planned.setting, left, right, now));
        }
        for (number, (circuit, planned)) in memory.circuits.iter_mut().zip(&plan.circuits).enumerate() {
            match circuit.step(&planned.shape(), atoms[number], step.event, moment) {
                Ok(false) => continue,
                Ok(true) => failures.add(plan.machines.len() + number, Cause::Step),
                Err(_) => failures.add(plan.machines.len() + number, Cause::Capacity),
            }
            failures.is_taken = true;
        }
        failures
    }

    #[inline]
    fn read_registers(&self, memory: &mut Memory, step: Step<'_>, now: Time, failures: &mut Failures) {
        for (number, planned) in self.plan.registers.iter().enumerate() {
            let (names, part) = (Names { step, memory, now, assigned: &[] }, || self.plan.part_of(planned));
            let (left, right) =
                (names.holds(&planned.left, failures, part), names.holds(&planned.right, failures, part));
            let slot = &mut memory.registers[number];
            slot.value =
                with_register!(&mut slot.register, |register| register.value(planned.setting, left, right, now));
            let fits = !self.can_overflow
                || with_register!(&slot.register, |register| register.has_room(planned.setting, left, right, now));
            slot.operands = [left, right && fits];
            if !fits {
                failures.add(part(), Cause::Capacity);
            }
        }
    }

    /// The edge that a machine takes. What its action assigns is added to `assigned`.
    #[inline]
    fn choose(
        &self,
        machine: &Machine,
        state: u32,
        names: &Names<'_>,
        assigned: &mut Vec<(usize, Value)>,
    ) -> Result<Edge, Cause> {
        let mut branch = machine.states[state as usize].on[names.step.event];
        let edge = loop {
            match branch {
                Branch::Edge(edge) => break machine.edges[edge as usize],
                Branch::Decision(decision) => {
                    let decision = &machine.decisions[decision as usize];
                    branch =
                        decision.branches[usize::from(match &self.plan.conditions[decision.condition as usize].test {
                            Test::Data(term) => term.holds(names)?,
                            Test::Clock(bound) => names.meets(bound),
                        })];
                }
            }
        };
        let Some(action) = edge.action else { return Ok(edge) };
        let first = assigned.len();
        for (variable, term) in &self.plan.actions[action as usize].assignments {
            let value = term.evaluate(&Names { assigned: &assigned[first..], ..*names }).map(Value::from);
            let value = value.inspect_err(|_| assigned.truncate(first))?;
            assigned.push((*variable, value));
        }
        Ok(edge)
    }
}
