//! Writes the operators of logic as branches, so that each place where a clause can fail has its own operands at hand.

use super::old::Known;
use super::shown::Operand;
use super::{Writer, enclose};
use crate::contract::syntax::operators::first_of;
use crate::contract::syntax::{Condition, Form, Quantifier};
use crate::token::{Token, stream};
use enforce_compiler::collections::Gather;

use proc_macro2::{Group, TokenStream};
use quote::quote;

impl Writer<'_, '_> {
    /// Statements that report `condition` if it is false. Unless it `is_last`, they then leave the clause.
    pub(super) fn require(&mut self, condition: &Condition, is_last: bool) -> (TokenStream, Known) {
        let (values, reached) = (self.values.len(), self.reached.len());
        let mut known = Known::default();
        let code = match &condition.form {
            Form::And(parts) => {
                let mut code = TokenStream::new();
                for (place, part) in parts.iter().enumerate() {
                    let (part, known) = self.require(part, is_last && place + 1 == parts.len());
                    code.extend([part]);
                    self.reached.extend(known.if_true);
                }
                code
            }
            Form::Or(parts) => self.require_any(parts, is_last),
            Form::Implies(parts) => {
                self.branch(&parts[0], true, false, &mut |this| this.require(&parts[1], is_last).0).0
            }
            Form::Quantified(Quantifier::All, binders, body) if !self.is_guard(condition) => {
                self.with_prelude(&mut |this| this.each(binders, &mut |this| this.require(body, false).0))
            }
            _ => {
                let code;
                (code, known) = self.branch(condition, false, true, &mut |this| this.failure(is_last));
                code
            }
        };
        self.values.truncate(values);
        self.reached.truncate(reached);
        (code, known)
    }

    fn require_any(&mut self, parts: &[Condition], is_last: bool) -> TokenStream {
        match parts {
            [first, rest @ ..] if !rest.is_empty() => {
                self.branch(first, false, false, &mut |this| this.require_any(rest, is_last)).0
            }
            _ => self.require(&parts[0], is_last).0,
        }
    }

    /// Requires `condition` where the result matches `arm`, which is a pattern and perhaps a guard.
    pub(super) fn require_on(&mut self, arm: &[Token], condition: &Condition) -> TokenStream {
        let (pattern, guard) = arm.split_at(first_of(arm, 0, &["if"]));
        self.with_prelude(&mut |this| {
            let (result, pattern, guard) = (crate::weave::result(), stream(pattern), this.lower(guard));
            this.show_result();
            let code = this.require(condition, true).0;
            quote!(match &#result { #pattern #guard => { #code } #[allow(unreachable_patterns)] _ => {} })
        })
    }

    /// Statements that run those of `then` if `condition` is `wanted`. If that `decides` the clause, only a report follows.
    fn branch(
        &mut self,
        condition: &Condition,
        wanted: bool,
        decides: bool,
        then: &mut dyn FnMut(&mut Self) -> TokenStream,
    ) -> (TokenStream, Known) {
        let mut known = Known::default();
        let code = self.with_prelude(&mut |this| {
            let (test, mut operands);
            match &condition.form {
                Form::Compare(left, operator, right) if !this.is_guard(condition) => {
                    (test, operands) = this.compare([left, right], operator, decides);
                }
                _ => {
                    ((test, known), operands) = (this.evaluate_here(condition), Vec::new());
                    this.show_snapshots(false);
                }
            }
            this.reached.extend(if wanted { known.if_true.clone() } else { known.if_false.clone() });
            let then = then(this);
            let mut code = if wanted { quote!(if #test { #then }) } else { quote!(if #test {} else { #then }) };
            while let Some(Operand { name, value, is_number }) = operands.pop() {
                code = match is_number {
                    true => quote!(let #name = #value; #code),
                    false => quote!(match &#value { #name => { #code } }),
                };
            }
            code
        });
        (code, known)
    }

    /// `condition` as an expression.
    pub(super) fn evaluate(&mut self, condition: &Condition) -> (Group, Known) {
        let mut known = Known::default();
        let code = self.with_prelude(&mut |this| {
            let code;
            (code, known) = this.evaluate_here(condition);
            quote!(#code)
        });
        (enclose(code, &condition.source), known)
    }

    /// Like [`evaluate`](Self::evaluate), but a leaf's prelude is left to the caller.
    fn evaluate_here(&mut self, condition: &Condition) -> (Group, Known) {
        let reached = self.reached.len();
        let (code, known) = match &condition.form {
            _ if self.is_guard(condition) => self.guard(condition),
            // Only an `old` needs to know what comes before it.
            _ if self.olds == 0 => (self.leaf(&condition.source.0), Known::default()),
            Form::And(parts) | Form::Or(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| (part, true)).gather();
                self.sequence(&parts, matches!(condition.form, Form::And(_)))
            }
            Form::Implies(parts) => self.sequence(&[(&parts[0], false), (&parts[1], true)], false),
            Form::Not(part) => self.sequence(&[(part, false)], true),
            Form::If(parts) => {
                let (test, known) = self.evaluate(&parts[0]);
                let mut branch = |part, needs: Option<TokenStream>| {
                    self.reached.truncate(reached);
                    self.reached.extend(needs);
                    self.evaluate(part).0
                };
                let (then, otherwise) = (branch(&parts[1], known.if_true), branch(&parts[2], known.if_false));
                (quote!(if #test { #then } else { #otherwise }), Known::default())
            }
            _ => (self.leaf(&condition.source.0), Known::default()),
        };
        self.reached.truncate(reached);
        (enclose(code, &condition.source), known)
    }
}
