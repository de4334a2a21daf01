//! Constants, types, variables, channels, signals, and the names that a process declares.

use super::names::{Item, Scope, Ty, Value};
use super::{Lowered, Lowering, at_most};
use crate::limits;
use crate::model::{Bound, Channel, Domain, Expr, Field, Interval, Process, Variable};
use crate::syntax::ast::{self, Declaration, Initial};
use crate::syntax::forms;
use enforce_compiler::plan::Type;
use enforce_compiler::syntax::ast::{Constant, Expr as Tree, ExprKind, Name};
use enforce_compiler::{Diagnostic, Span};

const TYPES: &str = "a type is `bool`, a range such as `0..4`, an `enum`, an integer of up to 32 bits, or `int`";

impl Lowering<'_> {
    /// Takes those that a model can use. The others, such as texts, are for properties.
    pub(super) fn file_constants(&mut self, constants: &[Constant]) {
        for constant in constants {
            if let Ok((ty, value)) = self.constant(&constant.value, None) {
                self.outer.insert(constant.name.text.clone(), Item::Value(Value { ty, expr: Expr::Constant(value) }));
            }
        }
        self.hazards.clear();
    }

    /// `prefix` names the process that declares it.
    pub(super) fn declare(&mut self, declaration: &Declaration, prefix: &str) -> Lowered<()> {
        let (name, item) = match declaration {
            Declaration::Constant(constant) => {
                let (ty, value) = self.constant(&constant.value, None)?;
                (&constant.name, Item::Value(Value { ty, expr: Expr::Constant(value) }))
            }
            Declaration::Enum(name, values) => {
                let domain = Domain::Names(values.iter().map(|value| value.text.clone()).collect());
                values.iter().zip(0..).try_for_each(|(value, at)| self.define(value, Item::constant(&domain, at)))?;
                (name, Item::Type(domain))
            }
            Declaration::Variable(ast::Variable { name, ty, initial }) => {
                (name, self.variable(format!("{prefix}{}", name.text), ty, initial)?)
            }
            Declaration::Clock(name) => {
                let (text, process) = (format!("{prefix}{}", name.text), self.process);
                let clock = Variable { name: text, domain: Domain::Clock, initial: Some(0), process };
                (name, Item::Variable(self.add_variable(clock, name.span)?))
            }
            Declaration::Channel(channel) => {
                (&channel.name, self.channel(format!("{prefix}{}", channel.name.text), channel, &channel.lengths)?)
            }
        };
        self.define(name, item)
    }

    pub(super) fn define(&mut self, name: &Name, item: Item) -> Lowered<()> {
        if self.process.is_none() && matches!(item, Item::Value(_) | Item::Variable(_)) {
            let value = self.read(&item, name.span)?;
            self.model.signals.push(self.field(&name.text, value));
        }
        let scope = self.process.map_or(&mut self.shared, |process| &mut self.scopes[process]);
        scope.insert(name.text.clone(), item).map_or(Ok(()), |_| Err(declared_twice(name)))
    }

    pub(super) fn field(&self, name: &str, value: Value) -> Field {
        Field { name: name.into(), domain: self.domain_of(&value), value: value.expr, is_implied: false }
    }

    pub(super) fn domain(&mut self, ty: &Tree) -> Lowered<Domain> {
        match self.maybe_empty_domain(ty)? {
            Domain::Range(least, most) if least > most => {
                Err(Diagnostic::error(ty.span, "this range is empty").help("`0..4` ends at 3, and `0..=4` at 4"))
            }
            Domain::Range(least, most) if most.checked_sub(least).is_none_or(|gap| gap == i64::MAX) => {
                Err(Diagnostic::error(ty.span, "this range has 2^63 values or more").help("narrow it, or use `int`"))
            }
            domain => Ok(domain),
        }
    }

    /// The type of a variable or a message, which need not be bounded.
    fn stored_domain(&mut self, ty: &Tree) -> Lowered<Domain> {
        match &ty.kind {
            ExprKind::Name(name) if name == "int" && self.lookup(name).is_none() => Ok(Domain::Integer),
            _ => self.domain(ty),
        }
    }

    pub(super) fn maybe_empty_domain(&mut self, ty: &Tree) -> Lowered<Domain> {
        match &ty.kind {
            ExprKind::Extension(word @ (forms::RANGE | forms::INCLUSIVE), ends) => {
                Ok(Domain::Range(self.integer(&ends[0])?, self.integer(&ends[1])? - i64::from(*word == forms::RANGE)))
            }
            ExprKind::Name(name) => match (self.lookup(name), Type::named(name)) {
                (Some(Item::Type(domain)), _) => Ok(domain),
                (_, Some(Type::Bool)) => Ok(Domain::Bool),
                (_, Some(Type::Int(int))) if int.bits <= 32 => Ok(Domain::Range(int.min() as i64, int.max() as i64)),
                _ if name == "int" => Err(Diagnostic::error(ty.span, "only a variable or a message can be an `int`")),
                _ => Err(Diagnostic::error(ty.span, format!("`{name}` is not a type of models")).help(TYPES)),
            },
            _ => Err(Diagnostic::error(ty.span, "expected a type that is not an array").help(TYPES)),
        }
    }

    fn variable(&mut self, name: String, ty: &Tree, initial: &Initial) -> Lowered<Item> {
        if let ExprKind::Extension(forms::ARRAY, parts) = &ty.kind {
            return self.array(&parts[1], |this, at, length| {
                let initial = match initial {
                    Initial::List(values, span) if values.len() != length => {
                        return Err(Diagnostic::error(
                            *span,
                            format!("expected {length} values, found {}", values.len()),
                        ));
                    }
                    Initial::List(values, _) => &values[at],
                    same => same,
                };
                this.variable(format!("{name}[{at}]"), &parts[0], initial)
            });
        }
        let domain = self.stored_domain(ty)?;
        let initial = match initial {
            Initial::Any => None,
            Initial::List(_, span) => return Err(Diagnostic::error(*span, format!("`{name}` is not an array"))),
            Initial::Value(tree) => {
                let (_, value) = self.constant(tree, Some(&Ty::of(&domain)))?;
                let Interval { least, most } = domain.interval();
                if !(least..=most).contains(&value.into()) {
                    return Err(Diagnostic::error(tree.span, format!("`{name}` holds {least}..={most}, not {value}")));
                }
                Some(value)
            }
        };
        self.add_variable(Variable { name, domain, initial, process: self.process }, ty.span).map(Item::Variable)
    }

    fn add_variable(&mut self, variable: Variable, span: Span) -> Lowered<usize> {
        self.model.variables.push(variable);
        let places = |channel: &Channel| channel.parts.len() * channel.bound.map_or(0, |bound| bound.capacity);
        let count = self.model.variables.len() + self.model.channels.iter().map(places).sum::<usize>();
        at_most(count, limits::VARIABLES, "variables", span).map(|()| self.model.variables.len() - 1)
    }

    /// An array of what `element` makes of each position and the length.
    fn array(
        &mut self,
        length: &Tree,
        mut element: impl FnMut(&mut Self, usize, usize) -> Lowered<Item>,
    ) -> Lowered<Item> {
        let count = self.integer(length)?;
        if count < 1 {
            return Err(Diagnostic::error(length.span, "an array needs at least one element"));
        }
        let elements = (0..count as usize).map(|at| element(self, at, count as usize)).collect::<Lowered<Vec<_>>>()?;
        Ok(Item::Array(Domain::Range(0, count - 1), elements.into()))
    }

    fn channel(&mut self, name: String, channel: &ast::Channel, lengths: &[Tree]) -> Lowered<Item> {
        if let [length, inner @ ..] = lengths {
            return self.array(length, |this, at, _| this.channel(format!("{name}[{at}]"), channel, inner));
        }
        let parts = channel.parts.iter().map(|ty| self.stored_domain(ty)).collect::<Lowered<_>>()?;
        let Some(written) = &channel.capacity else { return self.lossy_channel(name, parts, channel.name.span) };
        let capacity = self.integer(written)?;
        if !(1..=limits::CAPACITY as i64).contains(&capacity) {
            let error = Diagnostic::error(written.span, format!("a capacity is from 1 to {}", limits::CAPACITY));
            return Err(error.help("for a rendezvous, join the two steps with `sync`"));
        }
        let domain = Domain::Range(0, capacity);
        let length = Variable { name: format!("len({name})"), domain, initial: Some(0), process: None };
        let bound = Some(Bound { capacity: capacity as usize, length: self.model.variables.len() });
        self.model.channels.push(Channel { name, parts, bound, is_lossy: false });
        self.add_variable(length, channel.name.span)?;
        Ok(Item::Channel(self.model.channels.len() - 1))
    }

    /// Adds the text of each member of the family to `members`, whose edges can be lowered once all names are known.
    pub(super) fn declare_process<'p>(
        &mut self,
        tree: &'p ast::Process,
        members: &mut Vec<&'p ast::Process>,
    ) -> Lowered<()> {
        let mut seen = rustc_hash::FxHashSet::default();
        if let Some(again) = tree.states.iter().find(|state| !seen.insert(&state.name.text)) {
            return Err(declared_twice(&again.name));
        } else if tree.states.is_empty() {
            let error = Diagnostic::error(tree.name.span, format!("`{}` has no state", tree.name.text));
            return Err(error.help("add one: `state Idle { work; }`"));
        }
        let states = Domain::Names(tree.states.iter().map(|state| state.name.text.clone()).collect());
        let family = self.family(&tree.name.text, &tree.family, &mut |this, name| {
            let process = Some(members.len());
            let state = Variable { name: name.into(), domain: states.clone(), initial: Some(0), process };
            let state = this.add_variable(state, tree.name.span)?;
            let accepting = (0..).zip(&tree.states).filter(|(_, state)| state.accepting).map(|(at, _)| at).collect();
            this.model.processes.push(Process { name: name.into(), state, accepting });
            this.scopes.push(Scope::from_iter(this.bound.iter().cloned()));
            this.process = process;
            tree.declarations.iter().try_for_each(|declaration| this.declare(declaration, &format!("{name}.")))?;
            this.process = None;
            members.push(tree);
            Ok(Item::Process(members.len() - 1))
        })?;
        self.define(&tree.name, family)
    }

    pub(super) fn declare_signal(&mut self, signal: &ast::Signal) -> Lowered<()> {
        let item = self.family(&signal.name.text, &signal.family, &mut |this, _| {
            let value = this.value(&signal.value)?;
            // Signals can be built from each other, so their depth is not that of their text.
            let (_, depth) = value.expr.measure();
            at_most(depth, 2 * enforce_compiler::limits::NESTING, "levels in one signal", signal.value.span)?;
            Ok(Item::Value(value))
        })?;
        self.model.assertions.append(&mut self.hazards);
        self.define(&signal.name, item)
    }
}

fn declared_twice(name: &Name) -> Diagnostic {
    Diagnostic::error(name.span, format!("`{}` is declared twice", name.text)).help("choose another name")
}
