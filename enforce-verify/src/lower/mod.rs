//! Syntax tree to [`Model`]: resolves names, checks types, and writes out all that a constant can decide.

mod checks;
mod declarations;
mod expression;
mod formula;
mod names;
mod statements;
mod transitions;
mod unbounded;

use crate::limits;
use crate::model::{Expr, Fault, Model, Named};
use crate::syntax::{ast, parse_model};
use enforce_compiler::pattern;
use enforce_compiler::syntax::Uses;
use enforce_compiler::syntax::ast::{Body, Constant, Expr as Tree, File, Name, Property, Requirement};
use enforce_compiler::syntax::{Tokens, parse_file};
use enforce_compiler::{Diagnostic, Span};
use names::{Item, Scope};
use rustc_hash::FxHashMap;

type Lowered<T> = Result<T, Diagnostic>;

/// The models of a `.enf` file, or the mistakes in them. Those in the rest of the file are the compiler's to report.
pub fn read_models(text: &str) -> Result<Vec<Model>, Vec<Diagnostic>> {
    let (mut models, mut errors) = (Vec::<Model>::new(), Vec::new());
    let mut tokens = Tokens::new(text, &mut Vec::new());
    let mut file = parse_file(&tokens, &mut Vec::new());
    let mut trees: Vec<_> = file.models.iter().filter_map(|&at| parse_model(&tokens, at, &mut errors)).collect();
    tokens.uses = expand_patterns(&mut file, &mut trees, &mut errors);
    for tree in trees.iter().take(if errors.is_empty() { trees.len() } else { 0 }) {
        if models.iter().any(|other| other.name.text == tree.name.text) {
            let message = format!("there is already a model named `{}`", tree.name.text);
            errors.push(Diagnostic::error(tree.name.span, message).help("rename one of them"));
        }
        let mut lowering = Lowering::new(&tokens);
        lowering.model(tree, &file.constants);
        errors.append(&mut lowering.errors);
        models.push(lowering.model);
    }
    errors.iter_mut().for_each(|error| tokens.uses.relocate(error));
    errors.sort_by_key(|error| error.span);
    errors.dedup_by_key(|error| error.span);
    if errors.is_empty() { Ok(models) } else { Err(errors) }
}

/// Writes out the patterns in the models' checks, which pass through the compiler as the requirements of one property.
fn expand_patterns(file: &mut File, trees: &mut [ast::Model], errors: &mut Vec<Diagnostic>) -> Uses {
    let requirement = |formula: &mut Tree| Requirement {
        doc: String::new(),
        span: formula.span,
        body: Body::Formula(formula.clone()),
        is_assumed: false,
    };
    let requirements = trees.iter_mut().flat_map(ast::Model::formulas).map(requirement).collect();
    file.properties = vec![Property { requirements, ..Property::default() }];
    let uses = pattern::expand(file, errors);
    for (formula, expanded) in
        trees.iter_mut().flat_map(ast::Model::formulas).zip(file.properties.remove(0).requirements)
    {
        if let Body::Formula(expanded) = expanded.body {
            *formula = expanded;
        }
    }
    uses
}

struct Lowering<'a> {
    tokens: &'a Tokens<'a>,
    model: Model,
    errors: Vec<Diagnostic>,
    /// The file's constants, which the model's own names hide.
    outer: Scope,
    shared: Scope,
    /// For each process: its parameters and its own declarations.
    scopes: Vec<Scope>,
    /// For each process, the steps that each of its labels is part of.
    labels: Vec<Scope>,
    /// The process whose text this is.
    process: Option<usize>,
    /// The parameters, choices and counters in force, the innermost last.
    bound: Vec<(String, Item)>,
    /// What must hold for the expressions since the last statement to have a value, each with its fault.
    hazards: Vec<(Expr, usize)>,
    faults: FxHashMap<Fault, usize>,
    work: usize,
}

impl<'a> Lowering<'a> {
    fn new(tokens: &'a Tokens<'a>) -> Self {
        Lowering {
            tokens,
            model: Model::default(),
            errors: Vec::new(),
            outer: Scope::default(),
            shared: Scope::default(),
            scopes: Vec::new(),
            labels: Vec::new(),
            process: None,
            bound: Vec::new(),
            hazards: Vec::new(),
            faults: FxHashMap::default(),
            work: 0,
        }
    }

    /// Each stage runs only if those before it found no mistake, so that one mistake makes one error.
    fn model(&mut self, tree: &ast::Model, constants: &[Constant]) {
        self.model.name = named(&tree.name);
        self.model.guards = tree.guards.iter().map(named).collect();
        self.model.allows_deadlock = tree.allows_deadlock;
        self.file_constants(constants);
        let mut members = Vec::new();
        let declared =
            tree.declarations.iter().try_for_each(|declaration| self.declare(declaration, "")).and_then(|()| {
                tree.processes.iter().try_for_each(|process| self.declare_process(process, &mut members))?;
                tree.signals.iter().try_for_each(|signal| self.declare_signal(signal))
            });
        self.errors.extend(declared.err());
        if tree.processes.is_empty() {
            let error = Diagnostic::error(tree.name.span, format!("`{}` has no process", tree.name.text));
            self.errors.push(error.help("add one: `process P { state Idle { work; } }`"));
        }
        if self.errors.is_empty() {
            self.transitions(&members, &tree.vectors);
        }
        if self.errors.is_empty() {
            self.stays(&members);
            tree.representations.iter().for_each(|(place, how)| self.recovering(|this| this.represent(place, *how)));
            self.checks(tree);
        }
    }

    /// Runs `lower`, and goes on after a mistake in it.
    fn recovering(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<()>) {
        let bound = self.bound.len();
        if self.work <= limits::EXPANSION
            && let Err(error) = lower(self)
        {
            self.errors.push(error);
            self.bound.truncate(bound);
            self.hazards.clear();
        }
    }

    fn spend(&mut self, work: usize, span: Span) -> Lowered<()> {
        self.work = self.work.saturating_add(work);
        at_most(self.work, limits::EXPANSION, "operands and statements", span)
    }

    /// Notes that the expression in hand has a value only where `condition` holds.
    fn hazard(&mut self, condition: Expr, span: Span, message: impl FnOnce(&str) -> String) {
        if condition != Expr::TRUE {
            let fault = Fault { message: message(&self.tokens.quote(span)), span: self.tokens.uses.origin(span) };
            let number = *self.faults.entry(fault.clone()).or_insert_with(|| {
                self.model.faults.push(fault);
                self.model.faults.len() - 1
            });
            self.hazards.push((condition, number));
        }
    }

    /// Runs `lower` on text that is computed only where `condition` holds.
    fn only_if<T>(&mut self, condition: impl Fn() -> Expr, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let earlier = self.hazards.len();
        let lowered = lower(self)?;
        for (needed, fault) in self.hazards.split_off(earlier) {
            let (condition, span) = (condition(), self.model.faults[fault].span);
            self.spend(if let Expr::All(all) = &condition { all.len() } else { 1 }, span)?;
            let needed = Expr::any([!condition, needed]);
            self.hazards.extend((needed != Expr::TRUE).then_some((needed, fault)));
        }
        Ok(lowered)
    }
}

fn named(name: &Name) -> Named {
    Named { text: name.text.clone(), span: name.span }
}

fn at_most(count: usize, limit: usize, what: &str, span: Span) -> Lowered<()> {
    if count <= limit {
        return Ok(());
    }
    let error = Diagnostic::error(span, format!("written out, the model has more than {limit} {what}"));
    Err(error.help("make its arrays, families and ranges smaller"))
}
