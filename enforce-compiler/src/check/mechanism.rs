//! The `enforce` line.

use super::{Checker, Symbol};
use crate::Diagnostic;
use crate::plan::{InputKind, Mechanism, Type};
use crate::syntax::ast;

impl Checker<'_> {
    pub(super) fn mechanism(&mut self, lines: &[ast::Enforce]) {
        let help = "the mechanisms are `halt`, `suppress`, `delay`, `transaction`, `insert` and `shield`";
        for (number, ast::Enforce { mechanism: ast::Name { text, span }, listed }) in lines.iter().enumerate() {
            let mechanism = match Mechanism::ALL.into_iter().find(|mechanism| mechanism.as_str() == text) {
                _ if number > 0 => {
                    self.fail(Diagnostic::error(*span, "a property has one `enforce` line").help("remove one"))
                }
                None if text == "rollback" => {
                    self.fail(Diagnostic::error(*span, "`enforce rollback` is not supported yet").help(help))
                }
                None => {
                    let error = Diagnostic::error(*span, format!("unknown mechanism `{text}`"));
                    self.fail(error.suggest(text, Mechanism::ALL.map(Mechanism::as_str), help))
                }
                known => known,
            };
            if let Some(mechanism) = mechanism {
                (self.spec.plan.mechanism, self.spec.mechanism_span) = (Some(mechanism), Some(*span));
                listed.iter().for_each(|name| _ = self.list(mechanism, name));
            }
        }
    }

    /// Adds an event that `insert` may add, or a signal that `shield` may rewrite.
    fn list(&mut self, mechanism: Mechanism, name: &ast::Name) -> Option<()> {
        let plan = &self.spec.plan;
        let (wanted, candidates): (_, Vec<_>) = if mechanism == Mechanism::Insert {
            let events = plan.events.iter().enumerate().filter(|(_, event)| event.controllable);
            ("a controllable event", events.map(|(place, event)| (place, event.name.as_str())).collect())
        } else {
            let inputs = plan.inputs.iter().enumerate();
            let signals = inputs.filter(|(_, input)| input.kind == InputKind::Signal && input.ty == Type::Bool);
            ("a `bool` signal", signals.map(|(place, input)| (place, input.name.as_str())).collect())
        };
        let error = match candidates.iter().find(|(_, text)| *text == name.text) {
            Some((place, _)) if plan.listed.contains(place) => {
                Diagnostic::error(name.span, format!("`{}` is listed twice", name.text)).help("remove one")
            }
            Some(&(place, _)) => {
                self.spec.plan.listed.push(place);
                return Some(());
            }
            None if matches!(self.symbols.get(&name.text), Some(Symbol::Refused)) => return None,
            None => Diagnostic::error(name.span, format!("`{}` is not {wanted}", name.text)).suggest(
                &name.text,
                candidates.iter().map(|(_, text)| *text),
                format!("`{mechanism}` takes {wanted} of this property, or several"),
            ),
        };
        self.fail(error)
    }
}
