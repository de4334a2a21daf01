//! What names, indices and members stand for, and how a binder takes each value of its type.

use super::{Lowered, Lowering};
use crate::model::{Domain, Expr, Interval};
use crate::syntax::{ast, forms};
use enforce_compiler::syntax::ast::{Expr as Tree, ExprKind};
use enforce_compiler::{Diagnostic, Span};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub type Scope = FxHashMap<String, Item>;

#[derive(Clone, PartialEq)]
pub enum Ty {
    Bool,
    Integer,
    Duration,
    Enum(Rc<[String]>),
}

#[derive(Clone)]
pub struct Value {
    pub ty: Ty,
    pub expr: Expr,
}

#[derive(Clone)]
pub enum Item {
    Value(Value),
    Variable(usize),
    Channel(usize),
    Process(usize),
    Type(Domain),
    /// An element for each value of the domain.
    Array(Domain, Rc<[Item]>),
    /// The element at a position that only the state knows.
    Picked(Expr, Rc<[Item]>),
    /// Transitions, each with the choices of its label that no index has yet narrowed.
    Steps(Rc<[(usize, Vec<i64>)]>),
}

impl Ty {
    pub fn of(domain: &Domain) -> Ty {
        match domain {
            Domain::Bool => Ty::Bool,
            Domain::Range(..) | Domain::Integer => Ty::Integer,
            Domain::Names(names) => Ty::Enum(names.clone()),
            Domain::Clock => Ty::Duration,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Ty::Bool => "a condition".into(),
            Ty::Integer => "an integer".into(),
            Ty::Duration => "a duration".into(),
            Ty::Enum(names) => format!("a value such as `{}`", names[0]),
        }
    }
}

impl Item {
    pub fn constant(domain: &Domain, value: i64) -> Item {
        Item::Value(Value { ty: Ty::of(domain), expr: Expr::Constant(value) })
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Item::Value(_) => "a value",
            Item::Variable(_) => "a variable",
            Item::Channel(_) => "a channel",
            Item::Process(_) => "a process",
            Item::Type(_) => "a type",
            Item::Array(..) => "an array or a family",
            Item::Picked(_, elements) => elements[0].describe(),
            Item::Steps(_) => "a step",
        }
    }
}

impl Lowering<'_> {
    pub(super) fn lookup(&self, name: &str) -> Option<Item> {
        if let Some(constant) = name.strip_prefix(enforce_compiler::pattern::FILE_SCOPE) {
            return self.outer.get(constant).cloned();
        }
        let bound = self.bound.iter().rfind(|(other, _)| other == name).map(|(_, item)| item);
        let own = || self.scopes[self.process?].get(name);
        bound.or_else(own).or_else(|| self.shared.get(name)).or_else(|| self.outer.get(name)).cloned().or_else(|| {
            let steps: Rc<[Item]> = self.labels.iter().filter_map(|labels| labels.get(name).cloned()).collect();
            (!steps.is_empty()).then(|| Item::Array(Domain::Range(0, steps.len() as i64 - 1), steps))
        })
    }

    /// What a name, an element or a member stands for; or else the value of the expression.
    pub(super) fn item(&mut self, tree: &Tree) -> Lowered<Item> {
        self.spend(1, tree.span)?;
        match &tree.kind {
            ExprKind::Name(name) => self.lookup(name).ok_or_else(|| self.unknown(name, tree.span)),
            ExprKind::Extension(forms::INDEX, operands) => {
                let (array, index) = (self.item(&operands[0])?, self.value(&operands[1])?);
                self.element(&array, &index, [operands[0].span, operands[1].span])
            }
            ExprKind::Extension(forms::MEMBER, operands) => {
                let owner = self.item(&operands[0])?;
                self.member(&owner, &self.tokens.quote(operands[1].span), [operands[0].span, operands[1].span])
            }
            _ => self.value(tree).map(Item::Value),
        }
    }

    fn unknown(&self, name: &str, span: Span) -> Diagnostic {
        let scopes = [&self.shared, &self.outer].into_iter().chain(self.process.map(|own| &self.scopes[own]));
        let known = scopes.chain(&self.labels).flat_map(Scope::keys).chain(self.bound.iter().map(|(name, _)| name));
        let owner = (0..self.scopes.len()).find(|&process| self.own_member(process, name).is_some());
        let error = Diagnostic::error(span, format!("unknown name `{name}`"));
        match owner {
            Some(owner) => error.help(format!("name its process: `{}.{name}`", self.model.processes[owner].name)),
            None if name == "any" => {
                error.help("only a first value can be `any`; an edge chooses one with `label(v: 0..4) { n = v; }`")
            }
            None => error.suggest(name, known.map(String::as_str), "declare it, before any declaration that uses it"),
        }
    }

    pub(super) fn not_a(&self, wanted: &str, item: &Item, span: Span) -> Diagnostic {
        Diagnostic::error(span, format!("expected {wanted}, but `{}` is {}", self.tokens.quote(span), item.describe()))
    }

    fn element(&mut self, array: &Item, index: &Value, spans: [Span; 2]) -> Lowered<Item> {
        match (array, &index.expr) {
            (Item::Array(domain, elements), _) => {
                self.expect_type(index, &Ty::of(domain), spans[1])?;
                let Interval { least, most } = domain.interval();
                let (name, is_inside) = (self.tokens.quote(spans[0]), self.within(&index.expr, domain));
                self.hazard(is_inside, spans[1], |text| {
                    format!("`{text}` is no index of `{name}`, which has {least}..={most}")
                });
                Ok(match index.expr.clone().plus(-least as i64) {
                    Expr::Constant(at) => elements[crate::model::position(at, elements.len())].clone(),
                    at => Item::Picked(at, elements.clone()),
                })
            }
            (Item::Picked(at, arrays), _) => {
                let earlier = self.hazards.len();
                self.spend(arrays.len(), spans[0])?;
                let elements = arrays.iter().map(|array| self.element(array, index, spans)).collect::<Lowered<_>>()?;
                // The arrays are alike, so one test of the index does for all.
                self.hazards.truncate(earlier + 1);
                Ok(Item::Picked(at.clone(), elements))
            }
            (Item::Steps(steps), Expr::Constant(choice)) => {
                let chosen = steps.iter().filter(|(_, choices)| choices.first() == Some(choice));
                let chosen: Rc<[_]> = chosen.map(|(step, choices)| (*step, choices[1..].to_vec())).collect();
                let message = format!("`{}` has no choice with this value", self.tokens.quote(spans[0]));
                if chosen.is_empty() { Err(Diagnostic::error(spans[1], message)) } else { Ok(Item::Steps(chosen)) }
            }
            _ => Err(self.not_a("an array", array, spans[0])),
        }
    }

    fn member(&mut self, owner: &Item, name: &str, spans: [Span; 2]) -> Lowered<Item> {
        let mut of_each = |owners: &[Item]| {
            self.spend(owners.len(), spans[0])?;
            owners.iter().map(|one| self.member(one, name, spans)).collect::<Lowered<_>>()
        };
        match owner {
            Item::Array(domain, owners) => Ok(Item::Array(domain.clone(), of_each(owners)?)),
            Item::Picked(at, owners) => Ok(Item::Picked(at.clone(), of_each(owners)?)),
            &Item::Process(process) => self.own_member(process, name).ok_or_else(|| {
                let owner = &self.model.processes[process];
                let known = self.states(process).iter().chain(self.scopes[process].keys());
                let known = known.chain(self.labels.get(process).into_iter().flat_map(Scope::keys));
                let error = Diagnostic::error(spans[1], format!("`{}` has no `{name}`", owner.name));
                error.suggest(name, known.map(String::as_str), "name one of its states, variables or labels")
            }),
            _ => Err(self.not_a("a process", owner, spans[0])),
        }
    }

    fn own_member(&self, process: usize, name: &str) -> Option<Item> {
        let state = self.states(process).iter().position(|state| state == name).map(|state| {
            let expr = Expr::Variable(self.model.processes[process].state).is(state as i64);
            Item::Value(Value { ty: Ty::Bool, expr })
        });
        state.or_else(|| self.scopes[process].get(name).or_else(|| self.labels.get(process)?.get(name)).cloned())
    }

    pub(super) fn states(&self, process: usize) -> &[String] {
        match &self.model.variables[self.model.processes[process].state].domain {
            Domain::Names(states) => states,
            _ => unreachable!("the variable of a process's state has their names"),
        }
    }

    /// Runs `lower` with `name` bound to each value of the type `ty`, which may have none.
    pub(super) fn each<T>(
        &mut self,
        name: &str,
        ty: &Tree,
        mut lower: impl FnMut(&mut Self) -> Lowered<T>,
    ) -> Lowered<Vec<T>> {
        let domain = self.maybe_empty_domain(ty)?;
        let Interval { least, most } = domain.interval();
        self.spend((most - least + 1).max(0) as usize, ty.span)?;
        let mut with = |value| {
            self.bound.push((name.into(), Item::constant(&domain, value as i64)));
            let lowered = lower(self);
            self.bound.pop();
            lowered
        };
        (least..=most).map(&mut with).collect()
    }

    /// The array of what `lower` makes of each member of a family, whose name it is given.
    pub(super) fn family(
        &mut self,
        name: &str,
        binders: &[ast::Binder],
        lower: &mut dyn FnMut(&mut Self, &str) -> Lowered<Item>,
    ) -> Lowered<Item> {
        let [first, rest @ ..] = binders else { return lower(self, name) };
        super::at_most(binders.len(), enforce_compiler::limits::NESTING, "parameters on one item", first.name.span)?;
        let domain = self.domain(&first.ty)?;
        let mut values = domain.interval().least as i64..;
        let members = self.each(&first.name.text, &first.ty, |this| {
            let index = values.next().map(|value| domain.show(value)).unwrap_or_default();
            this.family(&format!("{name}[{index}]"), rest, lower)
        })?;
        Ok(Item::Array(domain, members.into()))
    }

    /// The text of `span`, with the bound names replaced by their values.
    pub(super) fn text_in_force(&self, span: Span) -> String {
        let (text, mut replaced) = (self.tokens.quote(span), String::new());
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        for piece in text.split_inclusive(|c| !is_word(c)) {
            let word = piece.trim_end_matches(|c| !is_word(c));
            let is_member = replaced.ends_with('.') && !replaced.ends_with("..");
            match self.bound.iter().rfind(|(name, _)| name == word && !is_member) {
                Some((_, Item::Value(value))) => {
                    replaced += &(self.domain_of(value).show(value.expr.value(&[])) + &piece[word.len()..]);
                }
                _ => replaced += piece,
            }
        }
        replaced
    }
}
