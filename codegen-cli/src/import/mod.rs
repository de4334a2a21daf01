//! Other tools' properties. Each importer writes `.enf` text and nothing else, so that every command treats it as it
//! does a `.enf` file. Each line of that text remembers where it came from, so errors point into the user's own file.

mod expression;
mod hoa;
mod jtpl;
mod kernel;
mod lower;
mod never;
mod omega;
mod options;
mod output;
mod signals;
mod timed;
mod tokens;
mod uppaal;

pub use jtpl::progress;
pub use options::{Format, ImportOptions};
pub use output::{Names, Translation, from};

use enforce_compiler::{Diagnostic, Span, limits};
use output::Property;

/// The result of reading a foreign file. Its first mistake stops the reading.
type Read<T> = Result<T, Diagnostic>;

/// Properties, or automata, in one file.
const MOST_PROPERTIES: usize = 128;

/// What an importer is given.
struct Job<'a> {
    text: &'a str,
    /// The name for a property that its file does not name.
    name: &'a str,
    options: &'a ImportOptions,
}

/// Translates the `text` of the file `name`, less its extension.
pub fn translate(format: Format, text: &str, name: &str, options: &ImportOptions) -> Read<Translation> {
    if text.len() > limits::SPEC_BYTES {
        return Err(Diagnostic::error(
            Span::default(),
            format!("the spec is larger than {} MiB", limits::SPEC_BYTES >> 20),
        ));
    }
    let job = Job { text, name, options };
    let properties = match format {
        Format::Hoa => hoa::import(&job)?,
        Format::Never => never::import(&job)?,
        Format::Uppaal => vec![uppaal::import(&job)?],
        Format::LinuxDot => vec![kernel::import_automaton(&job)?],
        Format::LinuxLtl => vec![kernel::import_formula(&job)?],
        Format::Jtpl => vec![jtpl::import(&job)?],
    };
    Translation::of(properties, options.key.as_deref())
}

/// A formula that `--ltl` has accepted, as a property.
pub fn translate_formula(formula: &str) -> Read<Translation> {
    let span = Span { start: 0, end: formula.len() };
    let mut property = Property::new("Formula", span);
    let words = enforce_compiler::reword_ltl(formula, &mut |name| property.signal(name, "bool", span));
    let words = words.ok_or_else(|| Diagnostic::error(span, "this is not a formula"))?;
    property.say(format!("require {words};"), span)?;
    Translation::of(vec![property], None)
}

fn refuse<T>(span: Span, message: impl Into<String>, help: impl Into<String>) -> Read<T> {
    Err(Diagnostic::error(span, message).help(help))
}

fn check_count(properties: usize, span: Span) -> Read<()> {
    match properties < MOST_PROPERTIES {
        true => Ok(()),
        false => refuse(span, format!("the file has more than {MOST_PROPERTIES} automata"), "split it"),
    }
}
