//! Properties and traces as plain data.
//! Everything refers to a declaration by its index in the property's list of that kind.

mod formula;
mod property;
mod requirement;
mod trace;

pub use formula::{Binary, Connective, Formula, Range, Relation, Term, Unary};
pub use property::{Event, Mechanism, Property, Signal, Variable};
pub use requirement::{Action, Assignment, Automaton, Edge, Regex, Requirement, State};
pub use trace::{Key, Row, Step, Trace};
