//! Runs a plan without generating code. A `&Interpreter` is a [`Logic`], so it runs on the drivers that programs use.

use crate::plan::{Branch, Edge, Environment, InputKind, Judgement, Literal, Machine, Plan, Test, Transitions, Value};
use enforce_runtime::store::{Keyed, KeyedLogic};
use enforce_runtime::{
    Cause, Datum, EventInfo, Failures, Flag, Logic, Mechanism, Mode, Requirement, Role, Standing, Time, Timed,
};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::Mutex;

/// A plan that is ready to run: `Checker::new(&interpreter)` or `Enforcer::new(&interpreter)`.
pub struct Interpreter<'p> {
    plan: &'p Plan,
    /// For each event, the input that is its key.
    keys: Vec<Option<usize>>,
    has_key: bool,
    has_broadcasts: bool,
    has_creation: bool,
    has_deadlines: bool,
    /// The words for what a machine's state allows, made when first needed.
    allowed: Mutex<FxHashMap<(usize, u32), String>>,
}

/// One step of a trace.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// Its position in the plan's events.
    pub event: usize,
    /// A value of the declared type for each of the plan's inputs. Only those that the event carries are read.
    pub values: &'a [Value],
}

/// One instance of an interpreted property.
#[derive(Clone, Debug)]
pub struct Instance {
    states: Box<[u32]>,
    variables: Box<[Value]>,
    /// When each clock was last reset.
    resets: Box<[Time]>,
    flags: u8,
}

/// The names as a term sees them: assignments made so far hide the variables.
struct Names<'a> {
    inputs: &'a [Value],
    variables: &'a [Value],
    assigned: &'a [(usize, Value)],
}

impl Environment for Names<'_> {
    #[inline]
    fn input(&self, input: usize) -> Datum<'_> {
        self.inputs[input].datum()
    }

    #[inline]
    fn variable(&self, variable: usize) -> Datum<'_> {
        let assigned = self.assigned.iter().rev().find(|(other, _)| *other == variable);
        assigned.map_or(&self.variables[variable], |(_, value)| value).datum()
    }
}

impl<'p> Interpreter<'p> {
    /// Prepares `plan`.
    pub fn new(plan: &'p Plan) -> Self {
        Interpreter {
            plan,
            keys: plan.events.iter().map(|event| plan.key().filter(|&key| event.has(key))).collect(),
            has_key: plan.key().is_some(),
            has_broadcasts: plan.has_broadcasts(),
            has_creation: plan.has_creation(),
            has_deadlines: plan.has_deadlines(),
            allowed: Mutex::default(),
        }
    }

    #[inline]
    fn holds(&self, condition: usize, instance: &Instance, inputs: &[Value], now: Time) -> Result<bool, Cause> {
        match &self.plan.conditions[condition].test {
            Test::Data(term) => term.holds(&Names { inputs, variables: &instance.variables, assigned: &[] }),
            Test::Clock(bound) => Ok(bound.holds(&instance.resets, now)),
        }
    }

    fn clocks_meet(&self, literals: &[Literal], instance: &Instance, now: Time) -> bool {
        literals.iter().all(|literal| self.holds(literal.condition, instance, &[], now) == Ok(literal.holds))
    }

    /// The edge that a machine takes. What its action assigns is added to `assigned`.
    #[inline]
    fn choose(
        &self,
        (machine, state): (&Machine, u32),
        instance: &Instance,
        step: Step<'_>,
        now: Time,
        assigned: &mut Vec<(usize, Value)>,
    ) -> Result<Edge, Cause> {
        let mut branch = machine.states[state as usize].on[step.event];
        let edge = loop {
            match branch {
                Branch::Edge(edge) => break machine.edges[edge as usize],
                Branch::Decision(decision) => {
                    let decision = &machine.decisions[decision as usize];
                    let answer = self.holds(decision.condition as usize, instance, step.values, now)?;
                    branch = decision.branches[usize::from(answer)];
                }
            }
        };
        let first = assigned.len();
        for (variable, term) in edge.action.iter().flat_map(|&action| &self.plan.actions[action as usize].assignments) {
            let names = Names { inputs: step.values, variables: &instance.variables, assigned: &assigned[first..] };
            let value = term.evaluate(&names).map(Value::from).inspect_err(|_| assigned.truncate(first))?;
            assigned.push((*variable, value));
        }
        Ok(edge)
    }
}

impl Logic for &Interpreter<'_> {
    type State = Instance;
    type Event<'a> = Step<'a>;
    type Key = Value;
    type Store = Keyed<Self>;
    type Timeline = Timed;

    fn initial(&self, now: Time) -> Instance {
        Instance {
            states: vec![0; self.plan.machines.len()].into(),
            variables: self.plan.variables.iter().map(|variable| variable.initial.clone()).collect(),
            resets: vec![now; self.plan.clocks.len()].into(),
            flags: 0,
        }
    }

    #[inline]
    fn step(&self, instance: &mut Instance, step: Step<'_>, now: Time, mode: Mode) -> Failures {
        let (mut failures, mut assigned, mut resets) = (Failures::NONE, Vec::new(), 0u32);
        let (mut few, mut many) = ([0; 8], Vec::new());
        let targets = few.get_mut(..instance.states.len()).unwrap_or_else(|| {
            many.resize(instance.states.len(), 0);
            &mut many
        });
        for (part, (machine, &state)) in self.plan.machines.iter().zip(&instance.states).enumerate() {
            let edge = self.choose((machine, state), instance, step, now, &mut assigned);
            match edge.map(|edge| edge.judgement) {
                Err(fault) => failures.add(part, fault),
                Ok(Judgement::Violates) => failures.add(part, Cause::Step),
                Ok(Judgement::Risky) if mode == Mode::Guard => failures.add(part, Cause::Risk),
                Ok(_) => {}
            }
            targets[part] = edge.map_or(state, |edge| edge.target);
            if let Ok(Edge { action: Some(action), .. }) = edge {
                resets = self.plan.actions[action as usize].resets.iter().fold(resets, |set, clock| set | 1 << clock);
            }
        }
        if mode == Mode::Observe || failures.is_empty() {
            instance.states.iter_mut().zip(targets).for_each(|(state, target)| *state = *target);
            assigned.into_iter().for_each(|(variable, value)| instance.variables[variable] = value);
            let clocks = instance.resets.iter_mut().enumerate();
            clocks.filter(|(clock, _)| resets >> clock & 1 == 1).for_each(|(_, reset)| *reset = now);
        }
        failures
    }

    #[inline]
    fn has_flag(&self, instance: &Instance, flag: Flag) -> bool {
        instance.flags >> flag as u8 & 1 == 1
    }

    fn raise_flag(&self, instance: &mut Instance, flag: Flag) {
        instance.flags |= 1 << flag as u8;
    }

    fn standing(&self, instance: &Instance, part: usize, now: Time) -> Standing {
        let state = &self.plan.machines[part].states[instance.states[part] as usize];
        let settled = state.settled.iter().any(|literals| self.clocks_meet(literals, instance, now));
        Standing(state.standing() | if settled { Standing::SETTLED } else { 0 })
    }

    #[inline]
    fn has_deadlines(&self) -> bool {
        self.has_deadlines
    }

    fn deadline(&self, instance: &Instance, part: usize) -> Option<Time> {
        let deadline = self.plan.machines[part].states[instance.states[part] as usize].deadline.as_ref()?;
        let open = deadline.windows.iter().filter(|window| self.clocks_meet(&window.open_if, instance, Time::MAX));
        let end = |limits: &[(usize, u64)]| {
            limits.iter().map(|&(clock, nanos)| instance.resets[clock].after(nanos)).fold(Time::MAX, Time::min)
        };
        open.map(|window| end(&window.limits)).max().filter(|&last| last < Time::MAX)
    }

    fn expire(&self, instance: &mut Instance, part: usize) {
        let state = &mut instance.states[part];
        if let Some(deadline) = &self.plan.machines[part].states[*state as usize].deadline {
            *state = deadline.target;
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
        self.plan.machines.len()
    }

    fn requirement(&self, part: usize) -> Requirement<'_> {
        let index = self.plan.machines[part].requirement;
        Requirement { index, text: &self.plan.requirements[index].text, doc: &self.plan.requirements[index].doc }
    }

    #[inline]
    fn event(&self, step: Step<'_>) -> EventInfo<'_> {
        let event = &self.plan.events[step.event];
        EventInfo { name: &event.name, controllable: event.controllable, creates: event.creation || !self.has_creation }
    }

    fn write_allowed(&self, instance: &Instance, part: usize, out: &mut dyn fmt::Write) -> fmt::Result {
        let (state, mut known) = (instance.states[part], self.allowed.lock().map_err(|_| fmt::Error)?);
        let words = || Transitions::new(self.plan, part).allowed(state as usize);
        out.write_str(known.entry((part, state)).or_insert_with(words))
    }

    fn show_event(&self, step: Step<'_>, visit: &mut dyn FnMut(Role, &str, Datum<'_>)) {
        for argument in &self.plan.events[step.event].arguments {
            let input = &self.plan.inputs[argument.input];
            if input.kind != InputKind::Key {
                visit(Role::Input, &input.name, step.values[argument.input].datum());
            }
        }
    }

    fn show_state(&self, instance: &Instance, now: Time, visit: &mut dyn FnMut(Role, &str, Datum<'_>)) {
        for (variable, value) in self.plan.variables.iter().zip(&instance.variables) {
            visit(Role::Memory, &variable.name, value.datum());
        }
        for (name, &reset) in self.plan.clocks.iter().zip(&instance.resets) {
            visit(Role::Memory, name, Datum::Duration(now.since(reset)));
        }
    }

    fn show_key(&self, key: &Value, visit: &mut dyn FnMut(Role, &str, Datum<'_>)) {
        if let Some(input) = self.plan.key() {
            visit(Role::Key, &self.plan.inputs[input].name, key.datum());
        }
    }
}

impl KeyedLogic for &Interpreter<'_> {
    type KeyRef = Value;

    #[inline]
    fn key<'a>(&self, step: &'a Step<'_>) -> Option<&'a Value> {
        self.keys[step.event].map(|input| &step.values[input])
    }

    fn has_key(&self) -> bool {
        self.has_key
    }

    fn has_broadcasts(&self) -> bool {
        self.has_broadcasts
    }

    #[inline]
    fn has_creation(&self) -> bool {
        self.has_creation
    }

    #[inline]
    fn alike(&self, one: &Instance, other: &Instance) -> bool {
        one.states == other.states && one.flags == other.flags && one.variables == other.variables
    }
}
