//! One interpreted step: read the registers, choose each machine's edge, and only then change anything.

use super::conjunction::{Conjunction, FIRST_REGISTER_BIT};
use super::flat::Flat;
use super::instance::{Cell, Instance, meets, with_circuit, with_register};
use super::layout::{Layout, starts_wait};
use super::scalar::Scalar;
use super::{Interpreter, Step};
use crate::plan::{
    Bound, Branch, ClockBound, Edge, Environment, Judgement, Machine, Plan, Table, Term, TermKind, Test, Type, Value,
};
use enforce_runtime::bounded::Register;
use enforce_runtime::{Cause, Datum, Failures, Mode, Moment, Time, Wait};
use smallvec::SmallVec;

static FALSE: Term = Term { ty: Type::Bool, kind: TermKind::Literal(Value::Bool(false)) };

/// The plan's boolean terms, prepared.
pub struct Tests<'p> {
    boolean_inputs: Vec<usize>,
    conditions: Vec<Result<Conjunction<'p>, ClockBound>>,
    /// For each register.
    operands: Vec<[Conjunction<'p>; 3]>,
    /// For each circuit.
    atoms: Vec<Vec<Conjunction<'p>>>,
    has_relays: bool,
    pub flat: Option<Flat<'p>>,
}

impl<'p> Tests<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let inputs = 0..plan.inputs.len().min(FIRST_REGISTER_BIT);
        let conditions = plan.conditions.iter().map(|condition| match &condition.test {
            Test::Data(term) => Ok(Conjunction::of(term)),
            Test::Clock(bound) => Err(*bound),
        });
        Tests {
            boolean_inputs: inputs.filter(|&input| plan.inputs[input].ty == Type::Bool).collect(),
            conditions: conditions.collect(),
            operands: plan
                .registers
                .iter()
                .map(|register| {
                    [&register.left, &register.right, register.breach.as_ref().unwrap_or(&FALSE)].map(Conjunction::of)
                })
                .collect(),
            atoms: plan.circuits.iter().map(|circuit| circuit.atoms.iter().map(Conjunction::of).collect()).collect(),
            has_relays: plan.registers.iter().any(|register| register.kind.is_relay()),
            flat: Flat::of(plan),
        }
    }
}

/// The names as a term sees them. The assignments of the action in hand hide the variables.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub step: &'a Step<'a>,
    /// The cells after the registers, and where the variables start among them.
    memory: &'a [Cell],
    variables: usize,
    /// The registers' values.
    values: &'a [u64],
    pub now: Time,
    assigned: &'a [Assignment],
}

/// A variable, and its new value.
type Assignment = (usize, Scalar);

impl<'a> Names<'a> {
    #[inline(always)]
    pub fn new(layout: &Layout, memory: &'a [Cell], values: &'a [u64], step: &'a Step<'a>, now: Time) -> Self {
        Names { step, memory, variables: layout.variables - layout.clocks, values, now, assigned: &[] }
    }
}

/// What the registers make of the step in hand.
#[derive(Default)]
pub(super) struct Readings {
    /// The boolean inputs and registers, as a [`Conjunction`] reads them.
    bits: u64,
    pub values: SmallVec<[u64; 8]>,
    /// For each register, its operands and whether there is a breach.
    operands: SmallVec<[[bool; 3]; 8]>,
}

impl Environment for Names<'_> {
    #[inline(always)]
    fn input(&self, input: usize) -> Datum<'_> {
        self.step.values[input].datum()
    }

    fn variable(&self, variable: usize) -> Datum<'_> {
        let assigned = self.assigned.iter().rev().find(|(other, _)| *other == variable);
        assigned.map_or(self.memory[self.variables + variable].variable(), |(_, value)| value).datum()
    }

    #[inline(always)]
    fn register(&self, register: usize) -> u64 {
        self.values[register]
    }

    #[inline(always)]
    fn event(&self) -> usize {
        self.step.event
    }

    #[inline(always)]
    fn meets(&self, bound: &ClockBound) -> bool {
        meets(bound, self.memory, self.now)
    }
}

impl Interpreter<'_> {
    /// Takes a step if it fails nothing.
    #[inline(always)]
    pub(super) fn try_step(&self, instance: &mut Instance, step: &Step<'_>, moment: Moment) -> bool {
        match &self.tests.flat {
            Some(flat) => flat.try_step(&self.layout, instance, step, moment),
            None => self.take_step(instance, step, moment, Mode::Guard).is_empty(),
        }
    }

    #[inline(never)]
    pub(super) fn take_any_step(
        &self,
        instance: &mut Instance,
        step: &Step<'_>,
        moment: Moment,
        mode: Mode,
    ) -> Failures {
        match &self.tests.flat {
            Some(flat) if flat.try_step(&self.layout, instance, step, moment) => Failures::NONE,
            _ => self.take_step(instance, step, moment, mode),
        }
    }

    #[inline(never)]
    fn take_step(&self, instance: &mut Instance, step: &Step<'_>, moment: Moment, mode: Mode) -> Failures {
        let (plan, layout, now) = (self.plan, &self.layout, moment.now);
        let (mut failures, mut readings) = (Failures::NONE, Readings::default());
        self.read_registers(instance, step, now, &mut readings, &mut failures);
        let (names, bits) =
            (Names::new(layout, &instance.cells[layout.clocks..], &readings.values, step, now), readings.bits);
        let (mut edges, mut assigned) = (SmallVec::<[Edge; 4]>::new(), SmallVec::new());
        for (part, (machine, state)) in plan.machines.iter().zip(layout.states(instance)).enumerate() {
            let edge =
                self.choose(machine, state, bits, &names).and_then(|edge| self.assign(edge, &names, &mut assigned));
            match edge.map(|edge| edge.judgement) {
                Err(fault) => failures.add(part, fault),
                Ok(Judgement::Violates) => failures.add(part, Cause::Step),
                Ok(Judgement::Risky) if mode == Mode::Guard => failures.add(part, Cause::Risk),
                Ok(_) => {}
            }
            edges.push(edge.unwrap_or(Edge { target: state as u32, judgement: Judgement::Fine, action: None }));
        }
        // For each circuit its atoms, and the bounds of one after another.
        let (mut atoms, mut bounds) = (SmallVec::<[u64; 2]>::new(), Vec::new());
        for ((tests, circuit), part) in self.tests.atoms.iter().zip(&plan.circuits).zip(plan.machines.len()..) {
            let values = tests.iter().map(|atom| or_fault(atom.holds(bits, &names), &mut failures, || part));
            atoms.push(values.enumerate().fold(0, |all, (bit, value)| all | u64::from(value) << bit));
            for bound in &circuit.bounds {
                bounds.push(or_fault(least(bound, &names), &mut failures, || part));
            }
        }
        if mode == Mode::Guard && !failures.is_empty() {
            return failures;
        }

        if self.tests.has_relays {
            self.record_relays(instance, step, now);
        }
        let wait = Wait { since: now, origin: moment.origin(step.event) };
        for ((machine, seat), edge) in plan.machines.iter().zip(&layout.machines).zip(&edges) {
            if starts_wait(&machine.states[seat.state(instance)], &machine.states[edge.target as usize]) {
                seat.start_wait(instance, wait);
            }
            seat.set_state(instance, edge.target as usize);
            for &clock in edge.action.map_or(&[][..], |action| &plan.actions[action as usize].resets) {
                instance.cells[layout.clocks + clock] = Cell::Clock(wait);
            }
        }
        for (variable, value) in &mut assigned {
            if let Cell::Variable(kept) = &mut instance.cells[layout.variables + *variable] {
                std::mem::swap(kept, value);
            }
        }
        for ((cell, planned), &operands) in instance.cells.iter_mut().zip(&plan.registers).zip(&readings.operands) {
            cell.record(planned.setting, operands, now);
        }
        let mut bounds = &bounds[..];
        for (number, (planned, &atoms)) in plan.circuits.iter().zip(&atoms).enumerate() {
            let (cell, own) = (&mut instance.cells[layout.circuits + number], &bounds[..planned.bounds.len()]);
            bounds = &bounds[own.len()..];
            match with_circuit!(cell, |circuit| circuit.step(&planned.shape(), atoms, own, step.event, moment)) {
                Ok(false) => continue,
                Ok(true) => failures.add(plan.machines.len() + number, Cause::Step),
                Err(_) => failures.add(plan.machines.len() + number, Cause::Capacity),
            }
            failures.is_taken = true;
        }
        failures
    }

    /// Computes each register's value at this step.
    #[inline(always)]
    pub(super) fn read_registers(
        &self,
        instance: &mut Instance,
        step: &Step<'_>,
        now: Time,
        Readings { bits, values, operands }: &mut Readings,
        failures: &mut Failures,
    ) {
        for &input in &self.tests.boolean_inputs {
            *bits |= u64::from(matches!(step.values[input], Value::Bool(true))) << input;
        }
        self.plan.registers.iter().for_each(|_| values.push(0));
        if self.tests.has_relays {
            self.read_relays(instance, step, now, values, failures);
        }
        let ((registers, memory), mut bit) = (instance.cells.split_at_mut(self.layout.clocks), 1 << FIRST_REGISTER_BIT);
        for (number, (planned, tests)) in self.plan.registers.iter().zip(&self.tests.operands).enumerate() {
            let (names, part) = (Names::new(&self.layout, memory, values, step, now), || self.plan.part_of(planned));
            let left = or_fault(tests[0].holds(*bits, &names), failures, part);
            let right = or_fault(tests[1].holds(*bits, &names), failures, part);
            let breach = or_fault(tests[2].holds(*bits, &names), failures, part);
            let (cell, setting) = (&mut registers[number], planned.setting);
            let value = with_register!(cell, |register| register.value(setting, left, right, now), values[number]);
            let has_room = !self.can_overflow
                || with_register!(cell, |register| register.has_room(setting, left, right, now), true);
            if !has_room {
                failures.add(part(), Cause::Capacity);
            }
            operands.push([left, right && has_room, breach]);
            (values[number], *bits, bit) = (value, *bits | (bit * u64::from(value != 0)), bit << 1);
        }
    }

    /// The edge that a machine takes.
    #[inline(always)]
    fn choose(&self, machine: &Machine, state: usize, bits: u64, names: &Names<'_>) -> Result<Edge, Cause> {
        let mut branch = machine.states[state].on[names.step.event];
        loop {
            let decision = match branch {
                Branch::Edge(edge) => return Ok(machine.edges[edge as usize]),
                Branch::Decision(decision) => &machine.decisions[decision as usize],
            };
            branch = decision.branches[usize::from(match &self.tests.conditions[decision.condition as usize] {
                Ok(test) => test.holds(bits, names)?,
                Err(bound) => names.meets(bound),
            })];
        }
    }

    /// Adds what the edge's action assigns to `assigned`, unless it faults.
    #[inline(always)]
    fn assign(&self, edge: Edge, names: &Names<'_>, assigned: &mut SmallVec<[Assignment; 2]>) -> Result<Edge, Cause> {
        let (Some(action), first) = (edge.action, assigned.len()) else { return Ok(edge) };
        for (variable, term) in &self.plan.actions[action as usize].assignments {
            let value = term.evaluate(&Names { assigned: &assigned[first..], ..*names }).map(Scalar::from);
            let value = value.inspect_err(|_| assigned.truncate(first))?;
            assigned.push((*variable, value));
        }
        Ok(edge)
    }
}

/// The step's answers to the questions of `table`.
#[inline]
pub(super) fn answers(table: &Table, step: &Step<'_>) -> u64 {
    let names = Names { step, memory: &[], variables: 0, values: &[], now: Time::ZERO, assigned: &[] };
    let asked = enforce_runtime::zone::members(table.asked[step.event]);
    asked.fold(0, |all, bit| all | u64::from(table.questions[bit].holds(&names) == Ok(true)) << bit)
}

/// At how many steps a count's operand must hold.
fn least(bound: &Bound, names: &Names<'_>) -> Result<i128, Cause> {
    if !bound.is_carried.holds(names)? {
        return Ok(0);
    }
    let value = match bound.value.evaluate(names)? {
        Datum::Int(value) => value,
        Datum::Wide(value) => value.try_into().unwrap_or(i128::MAX),
        _ => unreachable!("a bound is an integer"),
    };
    Ok(value.saturating_add(bound.is_strict.into()))
}

/// A term that faults is reported on its part, and counts as false or 0.
#[inline(always)]
fn or_fault<T: Default>(value: Result<T, Cause>, failures: &mut Failures, part: impl FnOnce() -> usize) -> T {
    value.unwrap_or_else(|fault| {
        failures.add(part(), fault);
        T::default()
    })
}
