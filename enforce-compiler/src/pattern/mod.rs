//! Replaces each use of a `pattern` by its body, between parsing and checking.
//!
//! Trees are substituted, so an argument keeps its meaning whatever the body's operators and names. A definition sees
//! only what is around it: a built-in one the library, a file's its constants and patterns, a property's its names.

mod library;
mod variables;

pub use variables::as_written;

use crate::collections::{Gather, Map, PushAll, Set};
use crate::plan::split_outcome;
use crate::syntax::ast::{Expr, ExprKind, File, Name, Pattern, Property};
use crate::syntax::{BuiltIn, Slot, Uses};
use crate::{Diagnostic, Span, limits};
use std::rc::Rc;

/// What a name starts with when it means the file's constant, whatever a property declares.
pub const FILE_SCOPE: &str = "::";

/// Bytes of text that count as one node, so that long names are paid for.
const BYTES_IN_A_NODE: usize = 16;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Scope {
    BuiltIn,
    File,
    Property,
}

/// The patterns and other names of a file or a property.
#[derive(Default)]
struct Names {
    patterns: Map<String, Rc<Pattern>>,
    declared: Set<String>,
    /// The events, less their outcomes. One with arguments is no use of a pattern.
    events: Set<String>,
}

enum Definition {
    Own(Scope, Rc<Pattern>),
    BuiltIn(Rc<BuiltIn>),
}

/// The text that is being expanded: a requirement, or the body of a pattern.
struct Frame<'a> {
    scope: Scope,
    pattern: Option<&'a Pattern>,
    /// Empty while a definition is checked by itself.
    arguments: &'a [Expr],
    /// The number of the use, and its shift.
    copy: Option<(usize, usize)>,
    caller: Option<&'a Frame<'a>>,
}

#[derive(Default)]
struct Expander {
    file: Names,
    property: Names,
    built_in: Map<String, Rc<BuiltIn>>,
    uses: Uses,
    /// The use that the user wrote, and the nodes that it has made.
    outermost: (Span, usize),
    all_nodes: usize,
}

type Expanded = Result<(), Diagnostic>;

/// Expands the requirements of `file`. One with a mistake is taken out, and its property marked as damaged.
pub fn expand(file: &mut File, errors: &mut Vec<Diagnostic>) -> Uses {
    let mut expander = Expander::default();
    if !file.patterns.is_empty() {
        expander.file.declared = file.constants.iter().map(|constant| constant.name.text.clone()).gather();
        expander.define(Scope::File, std::mem::take(&mut file.patterns), errors);
    }
    for property in &mut file.properties {
        expander.property(property, errors);
    }
    expander.uses
}

impl Expander {
    fn property(&mut self, property: &mut Property, errors: &mut Vec<Diagnostic>) {
        let before = errors.len();
        let events = property.events.iter().map(|event| split_outcome(&event.name.text).0.into());
        self.property = Names { events: events.gather(), ..Names::default() };
        if !property.patterns.is_empty() || !self.file.patterns.is_empty() {
            self.property.declared = property.declared_names().map(|name| name.text.clone()).gather();
            self.define(Scope::Property, std::mem::take(&mut property.patterns), errors);
        }
        let frame = Frame { scope: Scope::Property, pattern: None, arguments: &[], copy: None, caller: None };
        property.requirements.retain_mut(|requirement| {
            let before = errors.len();
            requirement.body.formulas_mut(&mut |formula| errors.push_all(self.formula(formula, &frame, 0).err()));
            errors.len() == before
        });
        property.damaged |= errors.len() > before;
    }

    /// Adds definitions, and expands each by itself so that one that nothing uses is checked too.
    fn define(&mut self, scope: Scope, patterns: Vec<Pattern>, errors: &mut Vec<Diagnostic>) {
        let names = if scope == Scope::File { &mut self.file } else { &mut self.property };
        let patterns: Vec<_> = patterns.into_iter().map(Rc::new).gather();
        for pattern in &patterns {
            let Name { text, span } = &pattern.name;
            let is_taken = pattern.parameters.is_empty() && names.declared.contains(text);
            if is_taken || names.patterns.insert(text.clone(), pattern.clone()).is_some() {
                errors.push(Diagnostic::error(*span, format!("`{text}` is declared twice")).help("rename one"));
            }
        }
        for pattern in &patterns {
            let frame = Frame { scope, pattern: Some(pattern), arguments: &[], copy: None, caller: None };
            errors.push_all(self.formula(&mut pattern.body.clone(), &frame, 0).err());
        }
    }

    fn formula(&mut self, expr: &mut Expr, frame: &Frame<'_>, depth: usize) -> Expanded {
        let written = expr.span;
        if let Some((_, shift)) = frame.copy {
            self.spend(1, depth)?;
            for span in expr.own_spans_mut() {
                *span = span.shifted(shift);
            }
        }
        let parameters = frame.pattern.map_or(&[][..], |pattern| &pattern.parameters);
        if frame.pattern.is_some() || !self.property.patterns.is_empty() {
            variables::keep_apart(expr);
        }
        let ExprKind::Name(name) = &mut expr.kind else {
            expr.parts_mut().into_iter().try_for_each(|part| self.formula(part, frame, depth + 1))?;
            let ExprKind::Call(name, arguments) = &mut expr.kind else { return Ok(()) };
            if let Some(position) = parameters.iter().position(|parameter| parameter.name.text == name.text) {
                return self.name_event(name, frame.arguments.get(position), frame);
            } else if frame.scope == Scope::Property && self.property.events.contains(split_outcome(&name.text).0) {
                return Ok(());
            }
            let definition = self.find(&name.text, frame.scope).ok_or_else(|| self.unknown(name, frame.scope))?;
            let arguments = std::mem::take(arguments);
            return self.call(expr, written, &definition, arguments, (frame, depth));
        };
        if let Some(position) = parameters.iter().position(|parameter| parameter.name.text == *name) {
            let (Some(argument), Some((number, _))) = (frame.arguments.get(position), frame.copy) else {
                return Ok(());
            };
            self.pay_for(argument, depth)?;
            let needs_parentheses = !uncast(argument).children().is_empty();
            self.uses.fill(number, Slot { parameter: written, argument: argument.span, needs_parentheses });
            expr.kind = argument.kind.clone();
        } else if let Some(definition) = self.find_bare(name, frame.scope) {
            self.call(expr, written, &definition, Vec::new(), (frame, depth))?;
        } else if frame.scope == Scope::File && name != "_" && as_written(name) == name {
            if !self.file.declared.contains(name) {
                let known = self.file.declared.iter().chain(parameters.iter().map(|parameter| &parameter.name.text));
                let help =
                    "outside a property, a pattern sees its parameters and the file's constants; add a parameter";
                let error = Diagnostic::error(written, format!("unknown name `{name}`"));
                return Err(error.suggest(name, known.map(String::as_str), help));
            }
            name.insert_str(0, FILE_SCOPE);
        }
        Ok(())
    }

    /// Puts an argument in place of a parameter that has arguments of its own, and so stands for an event.
    fn name_event(&mut self, parameter: &mut Name, argument: Option<&Expr>, frame: &Frame<'_>) -> Expanded {
        let Some((argument, (number, shift))) = argument.zip(frame.copy) else { return Ok(()) };
        let ExprKind::Name(event) = &argument.kind else {
            let error = Diagnostic::error(argument.span, "this must be the name of an event");
            return Err(error.help(format!("the pattern gives `{}` arguments", parameter.text)));
        };
        let written = Span { start: parameter.span.start - shift, end: parameter.span.end - shift };
        self.uses.fill(number, Slot { parameter: written, argument: argument.span, needs_parentheses: false });
        parameter.text = event.clone();
        Ok(())
    }

    /// Puts the body of `definition` in place of `call`, which keeps its span.
    fn call(
        &mut self,
        call: &mut Expr,
        written: Span,
        definition: &Definition,
        arguments: Vec<Expr>,
        (caller, depth): (&Frame<'_>, usize),
    ) -> Expanded {
        let (scope, pattern, built_in) = match definition {
            Definition::Own(scope, pattern) => (*scope, &**pattern, None),
            Definition::BuiltIn(built_in) => (Scope::BuiltIn, &built_in.pattern, Some(built_in.clone())),
        };
        let name = &pattern.name.text;
        let mut callers = std::iter::successors(Some(caller), |frame| frame.caller);
        let mistake = if callers.any(|frame| frame.pattern.is_some_and(|open| std::ptr::eq(open, pattern))) {
            let error = Diagnostic::error(written, format!("the pattern `{name}` is defined by itself"));
            Some(error.help("a pattern cannot be recursive; what repeats is `until`, a regex or an automaton"))
        } else {
            wrong_count(pattern, arguments.len(), written)
        };
        if let Some(mut error) = mistake {
            match &built_in {
                Some(built_in) => error.notes.push(format!("it is the built-in `{}`", built_in.text)),
                None => error.related.push((pattern.name.span, format!("`{name}` is defined here"))),
            }
            return Err(error);
        }
        if caller.copy.is_none() {
            self.outermost = (written, 0);
        }
        self.spend(1 + pattern.body.span.range().len() / BYTES_IN_A_NODE, depth)?;
        let arguments: Vec<_> = arguments.into_iter().zip(&pattern.parameters).map(typed).gather();
        let copy = Some(self.uses.add(name, pattern.body.span, call.span, built_in));
        let mut body = pattern.body.clone();
        let frame = Frame { scope, pattern: Some(pattern), arguments: &arguments, copy, caller: Some(caller) };
        self.formula(&mut body, &frame, depth + 1)?;
        call.kind = body.kind;
        Ok(())
    }

    /// The user's names that are seen from `scope`, the nearest first.
    fn visible(&self, scope: Scope) -> impl Iterator<Item = (Scope, &Names)> {
        [(Scope::Property, &self.property), (Scope::File, &self.file)].into_iter().filter(move |(own, _)| *own <= scope)
    }

    fn find(&mut self, name: &str, scope: Scope) -> Option<Definition> {
        let own = |(scope, names): (_, &Names)| Some(Definition::Own(scope, names.patterns.get(name)?.clone()));
        if let found @ Some(_) = self.visible(scope).find_map(own) {
            return found;
        } else if !self.built_in.contains_key(name) {
            self.built_in.insert(name.into(), library::named(name)?.into());
        }
        Some(Definition::BuiltIn(self.built_in[name].clone()))
    }

    /// The pattern that a name with no arguments means, unless something nearer has that name.
    fn find_bare(&self, name: &str, scope: Scope) -> Option<Definition> {
        let unhidden = self.visible(scope).take_while(|(_, names)| !names.declared.contains(name));
        let mut found = unhidden.filter_map(|(scope, names)| Some((scope, names.patterns.get(name)?)));
        let (scope, pattern) = found.next().filter(|(_, pattern)| pattern.parameters.is_empty())?;
        Some(Definition::Own(scope, pattern.clone()))
    }

    fn unknown(&self, name: &Name, scope: Scope) -> Diagnostic {
        let Name { text, span } = name;
        if let Some(near) = crate::nearest(text, crate::syntax::OPERATOR_WORDS) {
            return Diagnostic::error(*span, format!("unknown operator `{text}`"))
                .help(format!("did you mean `{near}`?"));
        }
        let mut known: Vec<&str> = library::names().gather();
        known.push_all(self.visible(scope).flat_map(|(_, names)| names.patterns.keys().map(String::as_str)));
        known.push_all(self.visible(scope).flat_map(|(_, names)| names.events.iter().map(String::as_str)));
        let help = format!(
            "declare it as an event, define it with `pattern {text}(…) = …;`, or put an operator before the `(`"
        );
        Diagnostic::error(*span, format!("unknown pattern `{text}`")).suggest(text, known, help)
    }

    fn pay_for(&mut self, argument: &Expr, depth: usize) -> Expanded {
        let text = if let ExprKind::Name(text) | ExprKind::Text(text) = &argument.kind { text.len() } else { 0 };
        self.spend(1 + text / BYTES_IN_A_NODE, depth)?;
        let bounds = argument.range().into_iter().flat_map(|range| range.start.iter().chain(&range.end));
        argument.children().into_iter().chain(bounds).try_for_each(|part| self.pay_for(part, depth + 1))
    }

    fn spend(&mut self, nodes: usize, depth: usize) -> Expanded {
        (self.outermost.1, self.all_nodes) = (self.outermost.1 + nodes, self.all_nodes + nodes);
        let excess = if depth > limits::NESTING {
            format!("it is nested more than {} deep", limits::NESTING)
        } else if self.outermost.1 > limits::PATTERN_NODES {
            format!("it has more than {} operators and names", limits::PATTERN_NODES)
        } else if self.all_nodes > limits::ALL_PATTERN_NODES {
            format!("the patterns of this spec have more than {} operators and names", limits::ALL_PATTERN_NODES)
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(self.outermost.0, format!("this pattern is too large once it is written out: {excess}"))
            .help("an argument is copied wherever the pattern names it; split the formula into several requirements"))
    }
}

fn wrong_count(pattern: &Pattern, given: usize, call: Span) -> Option<Diagnostic> {
    let (name, wanted) = (&pattern.name.text, pattern.parameters.len());
    (given != wanted).then(|| {
        let plural = if wanted == 1 { "" } else { "s" };
        let parameters: Vec<_> = pattern.parameters.iter().map(|parameter| parameter.name.text.as_str()).gather();
        Diagnostic::error(call, format!("`{name}` takes {wanted} argument{plural}, but this gives it {given}"))
            .help(format!("write `{name}({})`", parameters.join(", ")))
    })
}

/// The argument, converted to the type that its parameter states.
fn typed((argument, parameter): (Expr, &crate::syntax::ast::Parameter)) -> Expr {
    let span = argument.span;
    match parameter.ty.as_ref().filter(|ty| !matches!(ty.text.as_str(), "formula" | "bool")) {
        Some(ty) => Expr { kind: ExprKind::Cast(Box::new(argument), Name { text: ty.text.clone(), span }), span },
        None => argument,
    }
}

/// The argument without what [`typed`] put around it.
fn uncast(argument: &Expr) -> &Expr {
    match &argument.kind {
        ExprKind::Cast(inner, ty) if ty.span == inner.span => uncast(inner),
        _ => argument,
    }
}
