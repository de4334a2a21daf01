//! Reads a trace and feeds its rows, in time order, to a [`Consumer`].
//!
//! A second thread turns bytes into batches of typed rows: `reader` drives `table` or `json`, then `decode`. The
//! caller's thread runs `feed`, which puts them on the `timeline` and, on a live stream, watches the `wall` clock.

mod batch;
mod cells;
mod decode;
mod events;
mod feed;
mod header;
mod json;
mod number;
mod options;
mod reader;
mod schema;
mod stamp;
mod table;
mod timeline;
mod value;
mod wall;
mod window;

pub use batch::Row;
pub use decode::Census;
pub use events::Meaning;
pub use feed::{Consumer, Moment, Trace};
pub use options::TraceOptions;
pub use reader::Head;
