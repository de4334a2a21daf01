//! Counters: sets of integer vectors as linear constraints and congruences, with exact arithmetic.

mod affine;
mod cell;
mod form;
mod hull;
mod omega;
mod steady;

pub use affine::Affine;
pub use cell::Cell;
pub use form::{Constraint, Form, Relation, fitting};
pub use omega::{project, simplify};
pub use steady::steady;
