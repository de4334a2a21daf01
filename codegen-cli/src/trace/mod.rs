//! Reads a trace and feeds its rows, in time order, to a [`Consumer`].
//!
//! A second thread turns bytes into batches of typed rows: `reader` drives `table` or `json`, then `decode`, or
//! `signals` for both. The caller's thread runs `feed`, which may `reorder` them, puts them on the `timeline` and, on a
//! live stream, watches the `wall` clock. To write rows back, `edit` changes their cells, `restamp` spells times and
//! `compose` makes new records.

mod arguments;
mod batch;
mod cells;
pub mod compose;
mod consumer;
mod decode;
mod edit;
mod events;
mod feed;
mod header;
mod json;
mod kinds;
mod number;
mod options;
mod reader;
mod reorder;
mod restamp;
mod schema;
mod signals;
mod stamp;
mod table;
mod timeline;
mod value;
mod wall;
mod window;

pub use arguments::{duration, pair};
pub use batch::{Batch, Place, Row};
pub use cells::split_line_end;
pub use compose::csv_quoted;
pub use consumer::{Consumer, Moment, Stretch};
pub use decode::Census;
pub use edit::Editor;
pub use events::Meaning;
pub use feed::{Needs, Trace};
pub use number::write_decimal;
pub use options::TraceOptions;
pub use reader::Head;
pub use timeline::Timeline;
