//! Runs the stages over a source, property by property.

use crate::collections::{Gather, Order};
use crate::syntax::{self, Tokens};
use crate::{Analysis, Diagnostic, Host, Plan, Severity, Span, analysis, check, limits, pattern};

/// Text to compile.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// A `.enf` file, or the inside of `spec!`.
    File(&'a str),
    /// A bare formula, perhaps in Spot's or Spin's spelling, whose names are boolean signals.
    Ltl(&'a str),
    /// One property without its keyword, whose events may be the host's functions.
    Embedded(&'a str, &'a Host),
}

/// How much to find out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Plans and errors.
    Plan,
    /// Also each property's [`Analysis`], and warnings.
    Analysis,
}

/// All that came of a source.
#[derive(Debug, Default)]
pub struct Compiled {
    /// The properties, in order. One that was refused keeps its declarations but has no machine, so that code which
    /// names it can still be built without further errors.
    pub properties: Vec<CompiledProperty>,
    /// Errors and warnings, in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
}

/// One property.
#[derive(Debug)]
pub struct CompiledProperty {
    /// Its plan.
    pub plan: Plan,
    /// What kind of property it is, at [`Depth::Analysis`].
    pub analysis: Option<Analysis>,
}

impl Compiled {
    /// Whether anything was refused.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

/// Compiles every property of `source`, and reports every mistake that it can tell apart.
pub fn compile(source: Source<'_>, depth: Depth) -> Compiled {
    let (properties, diagnostics) = compile_with(source, |spec, found| analysis::finish(spec, depth, found));
    Compiled { properties, diagnostics }
}

/// What `finish` makes of each checked property.
pub(crate) fn compile_with<T>(
    source: Source<'_>,
    mut finish: impl FnMut(check::Spec, &mut Vec<Diagnostic>) -> T,
) -> (Vec<T>, Vec<Diagnostic>) {
    let (Source::File(text) | Source::Ltl(text) | Source::Embedded(text, _)) = source;
    let mut diagnostics = Vec::new();
    if text.len() > limits::SPEC_BYTES {
        let message = format!("the spec is larger than {} MiB", limits::SPEC_BYTES >> 20);
        diagnostics.push(Diagnostic::error(Span::default(), message).help("split it into several files"));
        return (Vec::new(), diagnostics);
    }
    let mut tokens = Tokens::new(text, &mut diagnostics);
    // An unclosed string or comment swallows the rest, so what the parser then misses is no news.
    let mut parse_errors = Vec::new();
    let (mut file, host) = match source {
        Source::File(_) => (syntax::parse_file(&tokens, &mut parse_errors), None),
        Source::Ltl(_) => (syntax::parse_ltl(&tokens, &mut parse_errors), None),
        Source::Embedded(_, host) => {
            let names: Vec<_> = host.functions.iter().map(|function| function.name.clone()).gather();
            (syntax::parse_embedded(&tokens, &names, &mut parse_errors), Some(host))
        }
    };
    if diagnostics.is_empty() {
        diagnostics = parse_errors;
    }
    if file.properties.is_empty() && file.models.is_empty() && diagnostics.is_empty() {
        let help = "write `property Name { event a, b; require always (a -> eventually b); }`";
        diagnostics.push(Diagnostic::error(Span::default(), "there is no property here").help(help));
    }
    tokens.uses = pattern::expand(&mut file, &mut diagnostics);
    let mut checked = check::check_file(&file, &tokens, host, &mut diagnostics);
    // A host's function can be first named in a pattern.
    for one in checked.iter_mut().flat_map(|spec| &mut spec.plan.events) {
        one.span = tokens.uses.origin(one.span);
    }
    let properties = checked.into_iter().map(|spec| finish(spec, &mut diagnostics)).gather();
    for diagnostic in diagnostics.iter_mut() {
        tokens.uses.relocate(diagnostic);
    }
    diagnostics.order_by_key(|diagnostic| diagnostic.span.start);
    diagnostics
        .dedup_by(|one, other| (one.span, &one.message, &one.notes) == (other.span, &other.message, &other.notes));
    (properties, diagnostics)
}
