//! The mechanisms that hold, add or rewrite events: `delay`, `transaction`, `insert` and `shield`.
//!
//! They must look ahead, so they run on [`Rules`], one table for the whole property, and not on its machines. The
//! [`Game`] says what can still come of a position; `lane` holds one binding's events, and `dates` plans them when
//! clocks have upper bounds.

#[cfg(feature = "alloc")]
mod corrector;
#[cfg(feature = "alloc")]
mod dates;
mod game;
#[cfg(feature = "alloc")]
mod lane;
#[cfg(feature = "alloc")]
mod lanes;
#[cfg(feature = "alloc")]
mod output;
#[cfg(feature = "alloc")]
mod position;
#[cfg(feature = "alloc")]
mod prospects;
#[cfg(feature = "alloc")]
mod repair;
mod rules;

pub use crate::zone::Constraint;
#[cfg(feature = "alloc")]
pub use corrector::{Correctable, Corrector};
pub use game::Game;
#[cfg(feature = "alloc")]
pub use output::{Hold, Output, Reason};
#[cfg(feature = "alloc")]
pub(crate) use repair::shortest_path;
pub use rules::{Driver, Letter, Limit, Move, Prediction, Rules};
