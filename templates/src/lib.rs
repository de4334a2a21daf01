//! Renders compiled properties as source code, through a folder of templates for each language.
//!
//! A plan is lowered to tables and neutral [`code`]. A language's [`Syntax`] prints those, its templates put the
//! declarations around them, and its drivers are copied beside the result. A [`Target`] can render any other model too.
//!
//! ```
//! use enforce_compiler::{Depth, Source, compile};
//! use enforce_templates::Target;
//!
//! let compiled = compile(Source::File("property Door { event open, close; match (open close)*; }"), Depth::Plan);
//! let files = Target::load("c", None)?.generate("door", &[&compiled.properties[0].plan])?;
//! assert_eq!(files[0].path, "door.h");
//! assert!(files[0].text.contains("door_open("));
//! # Ok::<(), enforce_templates::Error>(())
//! ```

pub mod annotate;
pub mod code;
mod gofmt;
mod lower;
mod model;
mod names;
mod syntax;
mod target;

pub use syntax::Syntax;
pub use target::{File, MARK, Target};

use enforce_compiler::Diagnostic;

/// Why nothing was generated.
#[derive(Debug)]
pub enum Error {
    /// Properties need what the language does not have.
    Refused(Vec<Diagnostic>),
    /// No folder has that language. These are the ones that there are.
    UnknownLanguage(Vec<String>),
    /// A template or a `target.toml` is wrong. The text names the file, and the line if there is one.
    Template(String),
}
