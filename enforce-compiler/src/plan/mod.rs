//! The plan: everything that was decided about a property, as data.

mod bounded;
mod codes;
mod condition;
mod faults;
mod gate;
mod grammar;
mod layout;
mod machine;
mod query;
mod slicing;
mod table;
mod term;
mod transitions;
mod value;

pub use crate::diagram::Literal;
pub use bounded::{Ages, Bound, Circuit, Node, Operator, Register, RegisterKind, Setting, Shape, Storage};
pub use codes::Codes;
pub use condition::{ClockBound, Condition, Test, UNITS, duration_text};
pub use enforce_runtime::Mechanism;
pub use gate::{Hopeless, Prospects};
pub use grammar::{Grammar, Letter, marks};
pub use layout::{BitField, Layout};
pub use machine::{Branch, Deadline, Decision, Edge, Judgement, Machine, State, Window};
pub use query::Query;
pub use slicing::{Domain, EntryKind, Index, Keys, Purpose, Route, Sensitivity, Slicing, StoreKind, Visit, event_bit};
pub use table::{
    Advice, Chance, Constraint, Driver, Kind, Lapse, Limit, Move, Prediction, Rules, Solution, Solved, Table,
};
pub(crate) use term::NoNames;
pub use term::{Arithmetic, Comparison, Environment, Term, TermKind};
pub use transitions::{Guard, Transition, Transitions};
pub use value::{Integer, Type, Value};

use crate::Span;

/// A compiled property. Its lists refer to each other by position.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The property's name.
    pub name: String,
    /// Where the name is written.
    pub span: Span,
    /// Its doc comment.
    pub doc: String,
    /// Where its Rust visibility is written.
    pub visibility: Option<Span>,
    /// Keys, fields and signals. A field that several events have is listed once.
    pub inputs: Vec<Input>,
    /// At least one. A property that declares none has one with an empty name, which every step is.
    pub events: Vec<Event>,
    /// The monitor's own memory.
    pub variables: Vec<Variable>,
    /// The clocks' names: those declared, then those that ranges compile to.
    pub clocks: Vec<String>,
    /// How many of the clocks are declared.
    pub declared_clocks: usize,
    /// The operators about the past that run outside the machines, each after those that it reads.
    pub registers: Vec<Register>,
    /// The grammars and the formulas with quantifiers. Each gives its value to a register.
    pub grammars: Vec<Grammar>,
    /// See [`grammars`](Self::grammars).
    pub queries: Vec<Query>,
    /// What the machines test.
    pub conditions: Vec<Condition>,
    /// What their edges do.
    pub actions: Vec<Action>,
    /// The requirements, as written.
    pub requirements: Vec<Requirement>,
    /// The machines, in the order of their requirements. All take every step, and all read the memory as it was before.
    pub machines: Vec<Machine>,
    /// The pieces of formulas for which clocks do not suffice.
    pub circuits: Vec<Circuit>,
    /// The `capacity` line.
    pub capacity: Option<usize>,
    /// The `capacity N instances` line.
    pub instances: Option<usize>,
    /// The calls that only several machines of a gate together rule out, each with the state of every machine.
    pub hopeless_together: Vec<(Vec<usize>, Hopeless)>,
    /// How a trace is sliced by the keys.
    pub slicing: Slicing,
    /// The `enforce` line.
    pub mechanism: Option<Mechanism>,
    /// The events that it may insert, or the inputs that it may rewrite, in the listed order.
    pub listed: Vec<usize>,
    /// The steps after which `enforce rollback` restores a value.
    pub rollback: Option<u64>,
    /// What a mechanism that [corrects](Mechanism::corrects) runs on.
    pub rules: Option<Table>,
}

/// A value that steps carry.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its name.
    pub name: String,
    /// What a trace calls it, if `from` says so.
    pub title: Option<String>,
    /// Where it is first declared.
    pub span: Span,
    /// Its type.
    pub ty: Type,
    /// Key, field or signal.
    pub kind: InputKind,
}

/// How steps come to carry an [`Input`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// It selects the instance, on the events that bind it.
    Key,
    /// Some events have it.
    Field,
    /// Every step has it.
    Signal,
}

/// A kind of step.
#[derive(Clone, Debug, Default)]
pub struct Event {
    /// Its name, perhaps with an outcome: `connect.ok`.
    pub name: String,
    /// What a trace calls it, if `from` says so. `*` is every name that no other event has.
    pub title: Option<String>,
    /// Where it is declared, or else first named.
    pub span: Span,
    /// Its doc comment.
    pub doc: String,
    /// Whether an enforcer may refuse it.
    pub controllable: bool,
    /// Whether it was declared with `creation`.
    pub creation: bool,
    /// What it carries: its keys and fields as it lists them, then every signal.
    pub arguments: Vec<Argument>,
}

/// An [`Input`] of one event.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// Its position in [`Plan::inputs`].
    pub input: usize,
    /// Where it is declared for this event.
    pub span: Span,
    /// The Rust block that computes it, with its braces.
    pub host_code: Option<Span>,
}

/// A `var`.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Its first value.
    pub initial: Value,
}

/// What an edge does besides changing state.
#[derive(Clone, Debug, Default)]
pub struct Action {
    /// The clocks that it resets.
    pub resets: Vec<usize>,
    /// Variables with their new values, in order: a later term sees the earlier assignments.
    pub assignments: Vec<(usize, Term)>,
    /// The statements, as written.
    pub text: String,
}

/// A requirement, for reports.
#[derive(Clone, Debug)]
pub struct Requirement {
    /// Its text on one line; for an automaton or a grammar, that word.
    pub text: String,
    /// Its doc comment, or else the property's unless it is assumed.
    pub doc: String,
    /// Where it is written.
    pub span: Span,
    /// Whether it says what the source is known to do, and so has no share in the verdict.
    pub is_assumed: bool,
}

/// The outcomes that follow the dot in an event's name.
pub const OUTCOMES: [&str; 5] = ["ok", "err", "done", "panic", "cancel"];

impl Plan {
    /// Whether any event was declared with `creation`.
    pub fn has_creation(&self) -> bool {
        self.events.iter().any(|event| event.creation)
    }

    /// Whether the property declares events. If it does not, every row or tick is a step.
    pub fn has_events(&self) -> bool {
        self.events.iter().any(|event| !event.name.is_empty())
    }

    /// The parts that belong to assumptions, as bits.
    pub fn assumed_parts(&self) -> u128 {
        let is_assumed = |&part: &usize| self.requirements[self.requirement_of(part)].is_assumed;
        (0..self.parts()).filter(is_assumed).fold(0, |all, part| all | 1 << part)
    }

    /// Whether steps need a time.
    pub fn is_timed(&self) -> bool {
        !self.clocks.is_empty()
            || self.queries.iter().any(|query| query.is_timed)
            || self.circuits.iter().flat_map(|circuit| &circuit.operators).any(|one| one.ages != Ages::ALL)
            || self.registers.iter().any(|one| one.setting.ages != Ages::ALL)
    }

    /// Whether time alone can violate the property.
    pub fn has_deadlines(&self) -> bool {
        self.machines.iter().flat_map(|machine| &machine.states).any(|state| !state.deadlines.is_empty())
            || self.circuits.iter().any(Circuit::has_deadlines)
    }

    /// Whether an instance begins with its first event, and not when the monitor is started.
    pub fn starts_at_first_event(&self) -> bool {
        self.has_keys() || self.has_creation()
    }

    /// Whether an instance's trace can begin with this event.
    pub fn can_begin(&self, event: usize) -> bool {
        !self.has_creation() || self.events.get(event).is_some_and(|event| event.creation)
    }

    /// Whether a clock can be read before it is reset, so that it matters when the monitor was started.
    pub fn depends_on_start(&self) -> bool {
        !self.starts_at_first_event() && self.machines.iter().any(|one| one.states[0].live_clocks != 0)
    }

    /// The position of an action that does the same as this one, which is added if there is none.
    pub(crate) fn add_action(&mut self, mut action: Action) -> u32 {
        action.resets.sort_unstable();
        action.resets.dedup();
        let same = |other: &Action| (&other.resets, &other.assignments) == (&action.resets, &action.assignments);
        self.actions.iter().position(same).unwrap_or_else(|| {
            self.actions.push(action);
            self.actions.len() - 1
        }) as u32
    }
}

impl Event {
    /// Whether the event carries this input.
    pub fn has(&self, input: usize) -> bool {
        self.arguments.iter().any(|argument| argument.input == input)
    }

    /// The name before the dot, and the outcome after it.
    pub fn function_and_outcome(&self) -> (&str, Option<&str>) {
        split_outcome(&self.name)
    }
}

pub(crate) fn split_outcome(name: &str) -> (&str, Option<&str>) {
    name.split_once('.').map_or((name, None), |(function, outcome)| (function, Some(outcome)))
}
