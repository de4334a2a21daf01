//! What checked contracts call. Programs name [`Ghost`] and [`Obligation`]; the rest serves the macros.
//!
//! Apart from frames and measures, none of it runs until a clause has failed.

mod cells;
mod depth;
mod failure;
mod frame;
mod ghost;
mod items;
mod measure;
mod probe;
mod report;

pub use crate::Obligation;
pub use cells::watch;
#[cfg(feature = "std")]
pub use depth::Nested;
pub use depth::{depth, nested};
pub use failure::{fail, fail_nested};
pub use frame::{Comparable, Keep, Saved, Unsaved, must_compare};
pub use ghost::{Ghost, reveal};
pub use measure::{Descent, Measure, Rank, Ranked, Recursion};
pub use probe::{probe, seek};
pub(crate) use report::Breach;
pub use report::Values;
