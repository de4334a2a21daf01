//! Corrects a trace. `correctors` decides when each row goes out, `merge` puts them in order, `outlet` writes each
//! and shows it to the monitors, and `journal` tells the user what became of it.

mod correctors;
mod dropped;
mod endings;
mod journal;
mod merge;
mod outlet;

pub use correctors::Correctors;
pub use dropped::DroppedRows;
pub use journal::Journal;
pub use outlet::Outlet;
