//! A property and its declarations.
//! Every integer is an `i64`, and the key, if there is one, is a `u32`.

use super::Requirement;

/// A property. `Display` prints it as `.enf` text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Property {
    /// Its name.
    pub name: String,
    /// The name of its key.
    pub key: Option<String>,
    /// Its events. With none, a step carries only signals.
    pub events: Vec<Event>,
    /// The names of the integer fields that events carry.
    pub fields: Vec<String>,
    /// Its signals.
    pub signals: Vec<Signal>,
    /// Its variables.
    pub variables: Vec<Variable>,
    /// The names of its clocks.
    pub clocks: Vec<String>,
    /// Its requirements.
    pub requirements: Vec<Requirement>,
    /// Its `enforce` line.
    pub mechanism: Option<Mechanism>,
    /// The events that `insert` may emit, or the signals that `shield` may rewrite.
    pub listed: Vec<usize>,
    /// Its `capacity` line.
    pub capacity: Option<usize>,
    /// Seeds the choice of spellings and parentheses. It never changes the meaning.
    pub style: u64,
}

/// A declared event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Its name.
    pub name: String,
    /// Whether an enforcer may refuse it.
    pub controllable: bool,
    /// Whether it starts a binding's trace.
    pub creation: bool,
    /// Whether it binds the key.
    pub keyed: bool,
    /// The fields it carries.
    pub fields: Vec<usize>,
}

impl Event {
    /// A controllable event that carries nothing.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), controllable: true, creation: false, keyed: false, fields: Vec::new() }
    }
}

/// A value that every step carries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signal {
    /// Its name.
    pub name: String,
    /// Whether it is a `bool` and not an integer.
    pub boolean: bool,
}

/// An integer in the monitor's memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its value before any step.
    pub initial: i64,
}

/// What an enforcer does with an event that would violate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mechanism {
    /// Drops it, and every later controllable event of the binding.
    Halt,
    /// Drops it.
    Suppress,
    /// Holds it until it can go out.
    Delay,
    /// Holds events until the trace is accepted again.
    Transaction,
    /// Emits listed events that make it legal.
    Insert,
    /// Rewrites its listed signals.
    Shield,
}

impl Property {
    /// Whether a binding's trace can start with `event`.
    pub(crate) fn starts_with(&self, event: Option<usize>) -> bool {
        !self.has_creation() || event.is_some_and(|event| self.events[event].creation)
    }

    pub(crate) fn has_creation(&self) -> bool {
        self.events.iter().any(|event| event.creation)
    }

    pub(crate) fn controls(&self, event: Option<usize>) -> bool {
        event.is_none_or(|event| self.events[event].controllable)
    }
}
