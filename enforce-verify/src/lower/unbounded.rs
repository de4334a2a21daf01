//! What only unbounded models have: lossy channels, bounds on clocks in states, and `represent` lines.

use super::names::Item;
use super::{Lowered, Lowering};
use crate::limits;
use crate::model::{Channel, Domain, Expr, Representation, Statement};
use crate::syntax::ast;
use enforce_compiler::plan::Comparison;
use enforce_compiler::syntax::ast::Expr as Tree;
use enforce_compiler::{Diagnostic, Span};

impl Lowering<'_> {
    pub(super) fn lossy_channel(&mut self, name: String, parts: Vec<Domain>, span: Span) -> Lowered<Item> {
        let size = |part: &Domain| if part.interval().is_bounded() { part.interval().size() } else { u128::MAX };
        if parts.iter().map(size).fold(1, u128::saturating_mul) > limits::MESSAGES {
            let message = format!("a lossy channel has at most {} different messages", limits::MESSAGES);
            return Err(Diagnostic::error(span, message).help("give its parts smaller types"));
        }
        self.model.channels.push(Channel { name, parts, bound: None, is_lossy: true });
        super::at_most(self.model.channels.len(), limits::VARIABLES, "channels", span)?;
        Ok(Item::Channel(self.model.channels.len() - 1))
    }

    /// Lowers each `while`, and makes the first state and every step keep to them.
    pub(super) fn stays(&mut self, members: &[&ast::Process]) {
        for (process, tree) in members.iter().enumerate() {
            self.process = Some(process);
            for (state, stay) in (0..).zip(&tree.states).filter_map(|(at, state)| Some((at, state.stay.as_ref()?))) {
                self.recovering(|this| this.stay(Expr::Variable(this.model.processes[process].state).is(state), stay));
            }
        }
        self.process = None;
        let all = Expr::all(self.model.stays.iter().cloned());
        if all != Expr::TRUE {
            self.model.transitions.iter_mut().for_each(|one| one.body.push(Statement::Assume(all.clone())));
            self.model.initially.push(all);
        }
        if let Some(timed) = self.model.transitions.iter().find(|one| one.duration > 0 && self.model.has_clocks()) {
            let error = Diagnostic::error(timed.span, "in a model with clocks, time passes only between steps");
            self.errors.push(error.help("in place of `takes`, wait in a state: `state Busy while x <= 2s`"));
        }
    }

    fn stay(&mut self, is_there: Expr, tree: &Tree) -> Lowered<()> {
        let bounds = self.condition(tree)?;
        let is_clock = |variable: usize| self.model.variables[variable].domain == Domain::Clock;
        let limits = |clock: &Expr, limit: &Expr| {
            let mut is_steady = true;
            limit.variables(&mut |variable| is_steady &= !is_clock(variable));
            is_steady && matches!(*clock, Expr::Variable(variable) if is_clock(variable))
        };
        let is_bound = |one: &Expr| match one {
            Expr::Compare(Comparison::Less | Comparison::AtMost, both) => limits(&both[0], &both[1]),
            Expr::Compare(Comparison::Greater | Comparison::AtLeast, both) => limits(&both[1], &both[0]),
            _ => false,
        };
        if !bounds.conjuncts().iter().all(is_bound) || !self.hazards.is_empty() {
            let error = Diagnostic::error(tree.span, "`while` takes upper bounds on clocks, which always have a value");
            return Err(error.help("write `while x <= 2s && y < 5s`"));
        }
        self.model.stays.push(Expr::any([!is_there, bounds]));
        Ok(())
    }

    pub(super) fn represent(&mut self, place: &Tree, how: Representation) -> Lowered<()> {
        let mut items = vec![self.item(place)?];
        while let Some(item) = items.pop() {
            let variable = match item {
                Item::Variable(variable) => variable,
                Item::Process(process) => self.model.processes[process].state,
                Item::Array(_, elements) => {
                    items.extend_from_slice(&elements);
                    continue;
                }
                other => return Err(self.not_a("a variable", &other, place.span)),
            };
            let is_clock = |variable: usize| self.model.variables[variable].domain == Domain::Clock;
            let clashes = self.model.representations.iter().any(|&(other, own)| is_clock(other) && own != how);
            let objection = match how {
                Representation::Zone if !is_clock(variable) => "only a clock can be in a zone",
                Representation::Values if is_clock(variable) => "a clock is in a zone, or is linear",
                _ if is_clock(variable) && clashes => "all of a model's clocks have one representation",
                _ => {
                    self.model.representations.push((variable, how));
                    continue;
                }
            };
            return Err(Diagnostic::error(place.span, objection));
        }
        Ok(())
    }
}
