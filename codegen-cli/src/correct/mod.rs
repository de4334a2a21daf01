//! Corrects a trace. `correctors` decides when each row goes out, `outlet` writes it and shows it to the monitors, and
//! `journal` tells the user what became of it.

mod correctors;
mod dropped;
mod journal;
mod outlet;

pub use correctors::Correctors;
pub use dropped::DroppedRows;
pub use journal::Journal;
pub use outlet::Outlet;
