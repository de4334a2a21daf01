//! What properties need from one function. `advice` turns that into code.

mod advice;
mod entry;
mod insert;
mod rollback;
mod values;

pub use advice::advice;
pub use entry::NEVER_WAITS;
pub use insert::{Callee, Insertion, KeyPassing};

use crate::item::{Function, Receiver};
use crate::words::find_word;
use proc_macro2::{Ident, Span, TokenStream};

/// One property's interest in one function.
pub struct Hook {
    /// The property's type.
    pub property: TokenStream,
    pub access: Access,
    pub call: Option<EventUse>,
    pub outcomes: Vec<(Outcome, EventUse)>,
    /// If the macro can see that the property is a gate, the events that it can refuse though a wait has no limit.
    pub gate: Option<Vec<String>>,
    /// The steps after which `enforce rollback` restores the value.
    pub rollback: Option<u64>,
    /// What `enforce insert` may call before this function.
    pub insertion: Option<Insertion>,
}

/// The longest that a call may wait at its gates, as the user's expression.
pub struct Limit(pub TokenStream);

/// How the function reaches the property's state.
pub enum Access {
    Static,
    /// A field of `self`. `unique` says that the field can be borrowed mutably where `self` can.
    Field {
        place: TokenStream,
        unique: bool,
    },
    /// A field of the value that a constructor returns.
    Constructed(TokenStream),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Ok,
    Err,
    Done,
    Panic,
    Cancel,
}

pub struct EventUse {
    pub name: String,
    pub span: Span,
    pub arguments: Vec<Argument>,
    /// Whether the event can be refused, if the macro can see that.
    pub refusable: Option<bool>,
    /// What the function returns if it is.
    pub fallback: Option<TokenStream>,
}

#[derive(Clone)]
pub struct Argument {
    pub field: Ident,
    pub value: TokenStream,
    /// Whether a return reads it afresh, as it does a signal. Otherwise an outcome has its value at entry.
    pub is_live: bool,
    /// Whether it may be text, which an event borrows. `#[event]` cannot tell.
    pub may_be_text: bool,
}

impl Outcome {
    pub fn named(name: &str) -> Option<Outcome> {
        let place = enforce_compiler::plan::OUTCOMES.iter().position(|outcome| *outcome == name)?;
        Some([Outcome::Ok, Outcome::Err, Outcome::Done, Outcome::Panic, Outcome::Cancel][place])
    }

    pub fn is_return(self) -> bool {
        self <= Outcome::Done
    }
}

impl Argument {
    /// The `ret` in the value, if it reads the result.
    pub fn result(&self) -> Option<Ident> {
        find_word(self.value.clone(), &|word| word == "ret")
    }

    fn reads_self(&self, function: &Function) -> bool {
        let this = function.self_alias();
        find_word(self.value.clone(), &|word| *word == this).is_some()
    }
}

impl EventUse {
    /// Whether the macro has seen the event's declaration, as `#[property]` has and `#[event]` has not.
    fn is_declared(&self) -> bool {
        self.refusable.is_some()
    }

    pub fn result(&self) -> Option<Ident> {
        self.arguments.iter().find_map(Argument::result)
    }
}

impl Hook {
    pub fn new(property: TokenStream, access: Access) -> Hook {
        Hook { property, access, call: None, outcomes: Vec::new(), gate: None, rollback: None, insertion: None }
    }

    pub fn is_for(&self, property: &TokenStream) -> bool {
        self.property.to_string() == property.to_string()
    }

    pub fn may_be_gate(&self) -> bool {
        self.gate.is_some() || self.events().any(|event| !event.is_declared())
    }

    /// Whether no other call can reach the state until this one ends.
    pub fn is_alone(&self, function: &Function) -> bool {
        matches!(self.access, Access::Field { unique: true, .. }) && function.has_self_alone()
    }

    /// Whether it may call a method that takes `&mut self`.
    pub fn inserts_mutably(&self) -> bool {
        self.insertion.iter().flat_map(|insertion| &insertion.listed).any(|callee| callee.receiver == Receiver::Unique)
    }

    /// The call, then the outcomes.
    fn events(&self) -> impl Iterator<Item = &EventUse> {
        self.call.iter().chain(self.outcomes.iter().map(|(_, event)| event))
    }

    /// Gives the function's fallback to each event that could be refused and has none of its own.
    pub fn fall_back_on(&mut self, fallback: &TokenStream) {
        let events = self.call.iter_mut().chain(self.outcomes.iter_mut().map(|(_, event)| event));
        for event in events.filter(|event| event.refusable != Some(false)) {
            event.fallback.get_or_insert_with(|| fallback.clone());
        }
    }

    /// Whether `self` may be gone, borrowed or unwinding at an exit that this hook watches.
    pub fn needs_handle(&self, function: &Function) -> bool {
        let aborts = self.outcomes.iter().any(|(outcome, _)| !outcome.is_return());
        matches!(self.access, Access::Field { .. })
            && !self.outcomes.is_empty()
            && function.receiver() != Receiver::Shared
            && (aborts || !function.keeps_self())
    }
}
