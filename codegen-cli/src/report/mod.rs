//! Runs properties over rows and says what they find: a record for each violation, and a summary at the end.
//!
//! `shards` takes a stretch of rows to each property in turn, in `job`s. `run` takes each row to all of them, for those
//! who need an answer before the next. Both give what they find to the `reporter`.

mod job;
mod json;
mod lives;
mod record;
mod reporter;
mod run;
mod shards;
mod subject;
mod summary;

pub use json::write_json;
pub use record::{Printer, Style};
pub use reporter::{Reporter, crowded};
pub use run::{Runs, refusable};
pub use shards::Shards;
pub use subject::Subject;
