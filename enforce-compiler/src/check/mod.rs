//! Syntax tree to checked spec: resolves names, checks types and folds constants.

mod atoms;
mod automaton;
mod conditions;
mod declarations;
mod events;
mod formula;
mod formulas;
mod grammar;
mod mechanism;
mod operand;
mod quantifier;
mod query;
mod regex;
mod registers;
mod spec;
mod temporal;

pub use conditions::Conditions;
pub use formulas::{Formula, FormulaId, Formulas};
pub use grammar::{Phrase, Rule};
pub use spec::{Body, Demands, EdgeSpec, Piece, Regex, Spec, StateSpec};

use crate::collections::{Map, PushAll, Set};
use crate::plan::{Integer, Plan, Requirement, Type, Value};
use crate::syntax::{Tokens, ast};
use crate::{Diagnostic, Span, limits};
use operand::Operand;

/// The item that an embedded property is written on.
#[derive(Clone, Debug, Default)]
pub struct Host {
    /// The functions that the property may name as events.
    pub functions: Vec<HostFunction>,
}

/// A function that can be an event.
#[derive(Clone, Debug)]
pub struct HostFunction {
    /// Its name.
    pub name: String,
    /// The names that its parameters bind.
    pub parameters: Vec<String>,
}

#[derive(Clone, Debug)]
enum Symbol {
    /// One event, or for `f.done` every way of returning.
    Events(Vec<usize>),
    Input(usize),
    Variable(usize),
    Clock(usize),
    Constant(Operand),
    /// Its declaration was refused, so its uses are no further mistakes.
    Refused,
}

/// Each method returns nothing when it, or something before it, has reported a mistake.
struct Checker<'a> {
    tokens: &'a Tokens<'a>,
    host: Option<&'a Host>,
    errors: &'a mut Vec<Diagnostic>,
    file_symbols: &'a Map<String, Symbol>,
    symbols: Map<String, Symbol>,
    spec: Spec,
    /// For each variable, the requirement that assigns it.
    variable_owners: Vec<Option<usize>>,
    /// How many conditions must be tested before the expression in hand, because they can keep it from being computed.
    guards: usize,
}

/// Checks each property. One with mistakes keeps the declarations that were right, and is not `sound`.
pub fn check_file(
    file: &ast::File,
    tokens: &Tokens<'_>,
    host: Option<&Host>,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Spec> {
    let no_symbols = Map::default();
    let mut top = Checker::new(tokens, None, errors, &no_symbols);
    for constant in &file.constants {
        top.declare_constant(constant);
    }
    let file_symbols = top.symbols;

    let (mut specs, mut names) = (Vec::new(), Set::default());
    for property in &file.properties {
        if names.insert(&property.name.text) {
            specs.push(Checker::new(tokens, host, errors, &file_symbols).property(property));
        } else {
            let message = format!("there is already a property named `{}`", property.name.text);
            errors.push(Diagnostic::error(property.name.span, message).help("rename one of them"));
        }
    }
    specs
}

impl<'a> Checker<'a> {
    fn new(
        tokens: &'a Tokens<'a>,
        host: Option<&'a Host>,
        errors: &'a mut Vec<Diagnostic>,
        file_symbols: &'a Map<String, Symbol>,
    ) -> Self {
        let (symbols, spec) = (Map::default(), Spec::default());
        Checker { tokens, host, errors, file_symbols, symbols, spec, variable_owners: Vec::new(), guards: 0 }
    }

    fn property(mut self, property: &ast::Property) -> Spec {
        let errors = self.errors.len();
        let ast::Property { name, doc, visibility, .. } = property;
        self.spec.plan = Plan {
            name: name.text.clone(),
            span: name.span,
            doc: doc.clone(),
            visibility: *visibility,
            ..Plan::default()
        };
        self.declare(property);
        self.mechanism(&property.mechanisms);
        self.spec.plan.capacity = self.capacity(&property.capacities);
        self.spec.plan.instances = self.capacity(&property.instances);
        if let ([line, ..], []) = (&property.instances[..], &property.keys[..]) {
            let error = Diagnostic::error(line.span, "a property without keys has one instance");
            self.errors.push(error.help("remove this line"));
        }

        let mut complete = !property.damaged;
        for requirement in &property.requirements {
            let doc =
                if requirement.doc.is_empty() && !requirement.is_assumed { doc } else { &requirement.doc }.clone();
            let (text, span) = (self.tokens.quote(requirement.span), requirement.span);
            let body = match &requirement.body {
                ast::Body::Formula(formula) => self.demands(formula).map(Body::Formula),
                ast::Body::Match(regex) => self.regex(regex).map(Body::Match),
                ast::Body::Never(regex) => self.regex(regex).map(Body::Never),
                ast::Body::Automaton(states) => self.automaton(states, span).map(Body::Automaton),
                ast::Body::Grammar(rules) => self.grammar(rules, span).map(Body::Grammar),
            };
            complete &= body.is_some();
            self.spec.bodies.push_all(body);
            self.spec.plan.requirements.push(Requirement { text, doc, span, is_assumed: requirement.is_assumed });
        }
        if property.requirements.iter().all(|one| one.is_assumed) && complete {
            let error = Diagnostic::error(name.span, format!("`{}` has no requirement", name.text));
            self.errors.push(error.help("add a `require`, `match`, `never` or `automaton`"));
        }
        self.limit(name.span, "conditions", self.spec.conditions.len(), limits::CONDITIONS);
        self.limit(name.span, "operators about the past", self.spec.formulas.ranged_past(), limits::REGISTERS);
        Spec { sound: complete && self.errors.len() == errors, embedded: self.host.is_some(), ..self.spec }
    }

    fn capacity(&mut self, lines: &[ast::Expr]) -> Option<usize> {
        let error = |line: &ast::Expr, message: String, help| Diagnostic::error(line.span, message).help(help);
        if let Some(second) = lines.get(1) {
            return self.fail(error(second, "a property has one such `capacity`".into(), "remove one"));
        }
        match self.constant(lines.first()?, Type::Int(Integer::of(false, 64)))? {
            Value::Int(entries @ 1..) if entries <= limits::CAPACITY as i128 => Some(entries as usize),
            _ => self.fail(error(
                &lines[0],
                format!("a capacity is from 1 to {}", limits::CAPACITY),
                "it is the most entries in a queue, or the most live instances",
            )),
        }
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.errors.push(error);
        None
    }

    /// How many names to look through for a suggestion.
    fn candidates(&self) -> usize {
        if self.errors.len() < limits::SUGGESTIONS { usize::MAX } else { 0 }
    }

    fn limit(&mut self, span: Span, what: &str, count: usize, most: usize) -> bool {
        if count > most {
            let message = format!("`{}` has {count} {what}, and the limit is {most}", self.spec.plan.name);
            self.errors.push(Diagnostic::error(span, message).help("split it into several properties"));
        }
        count <= most
    }

    fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.symbols.get(name).or_else(|| self.file_symbols.get(name.trim_start_matches(crate::pattern::FILE_SCOPE)))
    }

    fn resolve(&mut self, name: &str, span: Span) -> Option<Symbol> {
        match self.symbol(name) {
            Some(Symbol::Refused) => None,
            Some(symbol) => Some(symbol.clone()),
            None => {
                let functions = self.host.iter().flat_map(|host| &host.functions).map(|function| &function.name);
                let known = self.symbols.keys().chain(self.file_symbols.keys()).chain(functions).map(String::as_str);
                let help = match self.host {
                    Some(_) => "a name is a function of this item, or is declared in the property".into(),
                    None => format!("declare it, for example with `event {name};`"),
                };
                let error = Diagnostic::error(span, format!("unknown name `{name}`")).suggest(
                    name,
                    known.take(self.candidates()),
                    help,
                );
                self.symbols.insert(name.into(), Symbol::Refused);
                self.fail(error)
            }
        }
    }

    /// Checks every item, so that each reports its mistakes, and fails if any did.
    fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut check: impl FnMut(&mut Self, I) -> Option<T>,
    ) -> Option<Vec<T>> {
        let (mut all, mut is_sound) = (Vec::new(), true);
        for item in items {
            match check(self, item) {
                Some(checked) => all.push(checked),
                None => is_sound = false,
            }
        }
        is_sound.then_some(all)
    }
}
