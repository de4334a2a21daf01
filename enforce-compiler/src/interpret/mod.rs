//! Runs a plan without generating code. A `&Interpreter` is a [`Logic`], so it runs on the drivers that programs use.

mod binding;
mod conjunction;
mod flat;
mod instance;
mod keys;
mod layout;
#[cfg(feature = "runs")]
pub(crate) mod likeness;
mod relays;
mod scalar;
mod skim;
mod step;

pub use binding::Binding;
pub use instance::Instance;

use crate::plan::{Deadline, InputKind, Literal, Machine, Plan, Rules, Shape, State, Table, Test, Transitions, Value};
use enforce_runtime::store::{Keys, Slicing};
use enforce_runtime::{
    Correctable, Datum, EventInfo, Failures, Flag, Logic, Mechanism, Mode, Moment, Requirement, Role, Standing, Time,
    Timed, Wait,
};
use instance::with_circuit;
use layout::{Due, Layout};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::Mutex;

/// A plan that is ready to run: `Checker::new(&interpreter)` or `Enforcer::new(&interpreter)`.
pub struct Interpreter<'p> {
    plan: &'p Plan,
    layout: Layout,
    tests: step::Tests<'p>,
    rules: Option<Rules<'p>>,
    slicing: Slicing<'p>,
    has_creation: bool,
    has_deadlines: bool,
    can_overflow: bool,
    assumed_parts: u128,
    /// The words for what a machine's state allows, made when first needed.
    allowed: Mutex<FxHashMap<(usize, usize), String>>,
}

/// One step of a trace.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// Its position in the plan's events.
    pub event: usize,
    /// A value of the declared type for each of the plan's inputs. Only those that the event carries are read.
    pub values: &'a [Value],
}

impl<'p> Interpreter<'p> {
    /// Prepares `plan`.
    pub fn new(plan: &'p Plan) -> Self {
        Interpreter {
            plan,
            layout: Layout::of(plan),
            tests: step::Tests::new(plan),
            rules: plan.rules.as_ref().map(Table::rules),
            slicing: plan.slicing.view(),
            has_creation: plan.has_creation(),
            has_deadlines: plan.has_deadlines(),
            can_overflow: plan.can_overflow(),
            assumed_parts: plan.assumed_parts(),
            allowed: Mutex::default(),
        }
    }

    /// The state of a part that is a machine, or else the cell of its circuit.
    #[inline]
    fn state(&self, instance: &Instance, part: usize) -> Result<&'p State, usize> {
        let machine =
            self.plan.machines.get(part).ok_or_else(|| self.layout.circuits + part - self.plan.machines.len())?;
        Ok(&machine.states[self.layout.machines[part].state(instance)])
    }

    #[inline]
    fn shape(&self, cell: usize) -> Shape<'p> {
        self.plan.circuits[cell - self.layout.circuits].shape()
    }

    /// The step that last reset a clock.
    #[inline]
    fn reset(&self, instance: &Instance, clock: usize) -> Wait {
        instance.cells[self.layout.clocks + clock].clock()
    }

    fn clocks_meet(&self, literals: &[Literal], instance: &Instance, now: Time) -> bool {
        literals.iter().all(|literal| match &self.plan.conditions[literal.condition].test {
            Test::Clock(bound) => instance::meets(bound, &instance.cells[self.layout.clocks..], now) == literal.holds,
            Test::Data(_) => unreachable!("states test only clocks"),
        })
    }

    /// The earliest of a state's deadlines: its last instant, and the clock that it runs out on.
    fn earliest(&self, state: &'p State, instance: &Instance) -> Option<((Time, usize), &'p Deadline)> {
        let last = |deadline: &'p Deadline| {
            let open = deadline.windows.iter().filter(|window| self.clocks_meet(&window.open_if, instance, Time::MAX));
            let end = |&(clock, nanos): &(usize, u64)| (self.reset(instance, clock).since.after(nanos), clock);
            let last = open.map(|window| window.limits.iter().map(end).min().unwrap_or((Time::MAX, 0))).max()?;
            (last.0 < Time::MAX).then_some((last, deadline))
        };
        state.deadlines.iter().filter_map(last).min_by_key(|((last, _), _)| *last)
    }
}

impl Logic for &Interpreter<'_> {
    type State = Instance;
    type Event<'a> = Step<'a>;
    type Key = Binding;
    type Store = keys::AnyStore<Self>;
    type Timeline = Timed;

    #[inline]
    fn initial(&self, now: Time) -> Instance {
        self.layout.initial(now)
    }

    #[inline]
    fn step(&self, instance: &mut Instance, step: Step<'_>, moment: Moment, mode: Mode) -> Failures {
        self.take_any_step(instance, &step, moment, mode)
    }

    #[inline(always)]
    fn quick_step(&self, instance: &mut Instance, step: Step<'_>, moment: Moment, _: bool) -> bool {
        let stopped = self.has_flag(instance, Flag::Halted) || self.has_flag(instance, Flag::Full);
        !stopped && self.is_reversible() && self.try_step(instance, &step, moment)
    }

    #[inline]
    fn is_reversible(&self) -> bool {
        self.plan.circuits.is_empty()
    }

    fn snapshot(&self, instance: &Instance) -> Instance {
        instance.without_queues()
    }

    fn trial(&self, instance: &Instance, now: Time) -> Instance {
        instance.trial(&self.plan.registers, now)
    }

    #[inline]
    fn has_flag(&self, instance: &Instance, flag: Flag) -> bool {
        instance.head >> flag as u8 & 1 == 1
    }

    fn raise_flag(&self, instance: &mut Instance, flag: Flag) {
        instance.head |= 1 << flag as u8;
    }

    fn standing(&self, instance: &Instance, part: usize, now: Time) -> Standing {
        match self.state(instance, part) {
            Ok(state) => {
                let settled = state.settled.iter().any(|literals| self.clocks_meet(literals, instance, now));
                Standing(state.standing() | if settled { Standing::SETTLED } else { 0 })
            }
            Err(cell) => {
                with_circuit!(&instance.cells[cell], |circuit| circuit.standing(&self.shape(cell)))
            }
        }
    }

    #[inline]
    fn has_clocks(&self) -> bool {
        self.plan.declared_clocks > 0
    }

    fn relax(&self, instance: &mut Instance, now: Time) {
        for (seat, Machine { prospects, .. }) in self.layout.machines.iter().zip(&self.plan.machines) {
            let has_lapsed = |&(clock, horizon): &(usize, u64)| now.since(self.reset(instance, clock).since) > horizon;
            if prospects.idle_states.contains(&seat.state(instance)) && prospects.horizons.iter().all(has_lapsed) {
                seat.set_state(instance, 0);
            }
        }
    }

    #[inline]
    fn has_deadlines(&self) -> bool {
        self.has_deadlines
    }

    #[inline]
    fn deadline(&self, instance: &Instance, part: usize) -> Option<Time> {
        match self.layout.machines.get(part).map(|seat| seat.dues[seat.state(instance)]) {
            Some(Due::Never) => return None,
            Some(Due::After(clock, nanos)) => {
                return Some(instance.cells[clock as usize].clock().since.after(nanos))
                    .filter(|&last| last < Time::MAX);
            }
            _ => {}
        }
        match self.state(instance, part) {
            Ok(state) => self.earliest(state, instance).map(|((last, _), _)| last),
            Err(cell) => {
                with_circuit!(&instance.cells[cell], |circuit| circuit.deadline(&self.shape(cell)))
            }
        }
    }

    fn expire(&self, instance: &mut Instance, part: usize) -> Option<Wait> {
        let ((_, clock), deadline) = match self.state(instance, part) {
            Ok(state) => self.earliest(state, instance)?,
            Err(cell) => {
                return with_circuit!(&mut instance.cells[cell], |circuit| circuit.expire(&self.shape(cell)));
            }
        };
        self.layout.machines[part].set_state(instance, deadline.target as usize);
        Some(self.reset(instance, clock))
    }

    fn pending(&self, instance: &Instance, part: usize) -> Option<Wait> {
        match self.state(instance, part).map(|state| self.earliest(state, instance)) {
            Ok(Some(((_, clock), _))) => Some(self.reset(instance, clock)),
            Ok(None) => Some(self.layout.machines[part].wait(instance)),
            Err(cell) => {
                with_circuit!(&instance.cells[cell], |circuit| circuit.pending(&self.shape(cell)))
            }
        }
    }

    fn name(&self) -> &str {
        &self.plan.name
    }

    #[inline]
    fn mechanism(&self) -> Option<Mechanism> {
        self.plan.mechanism
    }

    #[inline]
    fn parts(&self) -> usize {
        self.plan.parts()
    }

    #[inline]
    fn assumed_parts(&self) -> u128 {
        self.assumed_parts
    }

    fn can_fault_when_settled(&self) -> bool {
        self.plan.can_fault_when_settled()
    }

    fn requirement(&self, part: usize) -> Requirement<'_> {
        let index = self.plan.requirement_of(part);
        Requirement { index, text: &self.plan.requirements[index].text, doc: &self.plan.requirements[index].doc }
    }

    #[inline]
    fn event_number(&self, step: Step<'_>) -> usize {
        step.event
    }

    #[inline]
    fn event_info(&self, number: usize) -> EventInfo<'_> {
        let event = &self.plan.events[number];
        EventInfo { name: &event.name, controllable: event.controllable, creates: event.creation || !self.has_creation }
    }

    fn write_allowed(&self, instance: &Instance, part: usize, out: &mut dyn fmt::Write) -> fmt::Result {
        let Some(state) = self.layout.machines.get(part).map(|seat| seat.state(instance)) else { return Ok(()) };
        if let Some(written) = self.write_grammar(instance, part, out) {
            return written;
        }
        let words = || Transitions::new(self.plan, part).allowed(state);
        out.write_str(self.allowed.lock().map_err(|_| fmt::Error)?.entry((part, state)).or_insert_with(words))
    }

    fn show_event(&self, step: Step<'_>, visit: &mut dyn FnMut(Role, &str, Datum<'_>)) {
        for argument in &self.plan.events[step.event].arguments {
            let input = &self.plan.inputs[argument.input];
            if input.kind != InputKind::Key {
                visit(Role::Input, &input.name, step.values[argument.input].datum());
            }
        }
    }

    fn show_witness(
        &self,
        instance: &Instance,
        (step, now): (Step<'_>, Time),
        part: usize,
        visit: &mut dyn FnMut(Role, &str, Datum<'_>),
    ) {
        self.show_witnesses(instance, (&step, now), part, visit);
    }

    fn show_state(&self, instance: &Instance, now: Time, visit: &mut dyn FnMut(Role, &str, Datum<'_>)) {
        for (variable, value) in self.plan.variables.iter().zip(&instance.cells[self.layout.variables..]) {
            visit(Role::Memory, &variable.name, value.variable().datum());
        }
        for (clock, name) in self.plan.clocks[..self.plan.declared_clocks].iter().enumerate() {
            visit(Role::Memory, name, Datum::Duration(now.since(self.reset(instance, clock).since)));
        }
    }

    fn show_keys(&self, binding: &Binding, keys: Keys, visit: &mut dyn FnMut(Role, &str, Datum<'_>)) {
        for key in enforce_runtime::members(keys) {
            let name = &self.plan.inputs[self.plan.slicing.keys[key]].name;
            visit(Role::Key, name, binding.datum(key));
        }
    }
}

/// The plan must have a mechanism that [corrects](Mechanism::corrects).
impl Correctable for &Interpreter<'_> {
    type Memory = enforce_runtime::correct::Growing;
    type Lanes<T> = enforce_runtime::correct::Many<Self, T, 0>;

    #[inline]
    fn rules(&self) -> &Rules<'_> {
        self.rules.as_ref().expect("only a plan with rules has a corrector")
    }

    #[inline]
    fn answers(&self, step: Step<'_>) -> u64 {
        self.plan.rules.as_ref().map_or(0, |table| step::answers(table, &step))
    }
}
