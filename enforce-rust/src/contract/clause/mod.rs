//! Turns one condition into the statements that check it.
//!
//! The condition is evaluated once, in Rust's order, and all that a report needs is on the branch where it has failed.
//! `logic` writes its branches and `lower` its leaves, `old` reads values at entry, and `shown` picks those to report.

mod logic;
mod lower;
mod moves;
mod old;
mod reentry;
mod shown;

pub use lower::calls_itself;
pub use moves::only_borrows;
pub use old::holds_unique;
pub use reentry::is_usual_method;

use super::syntax::{Claim, Clause, Condition, Rust};
use super::{all_of, runtime};
use crate::item::{Function, Parameter};
use crate::token::{self, Token, find, parentheses};
use crate::weave::local;
use enforce_compiler::collections::Gather;
use enforce_runtime::Obligation;
use old::Snapshot;
use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::quote;
use shown::Value;
use syn::Lifetime;

/// What all the checks of one function share.
pub struct Checks<'a> {
    pub function: &'a Function,
    pub name: String,
    /// Whether the function is `#[track_caller]` only for the sake of its preconditions, at its exits too.
    pub hides_caller: bool,
    /// The statements that keep values from the entry.
    pub at_entry: TokenStream,
    /// The parameters that the exits read.
    pub read_at_exit: TokenStream,
    locals: usize,
}

/// How one clause is to be checked.
pub struct Check<'c> {
    pub obligation: Obligation,
    pub clause: &'c Clause,
    /// A `bool` that was set at entry, and says whether the clause applies.
    pub applies: Option<&'c TokenStream>,
    /// What stands for `self`, if that is not the receiver.
    pub subject: Option<Ident>,
    /// A `bool` to clear on failure, and an expression that says whether the failure is excused.
    pub excuse: Option<&'c (Ident, TokenStream)>,
}

/// The state of one clause while its code is written.
struct Writer<'a, 'c> {
    checks: &'c mut Checks<'a>,
    check: &'c Check<'c>,
    /// The clause, with any pattern of `signals`.
    source: Vec<Token>,
    is_at_exit: bool,
    /// Whether the clause may call a function that has a contract.
    is_nested: bool,
    time: old::Time,
    /// The conjunction, of `bool`s set at entry, without which the part at hand is not reached.
    reached: Vec<TokenStream>,
    /// The local that says whether the clause is on, once a snapshot has needed it.
    switch: Option<Ident>,
    /// How many `old`s are still to be read.
    olds: usize,
    /// The statements that the leaf at hand begins with, and what it has read at entry.
    prelude: TokenStream,
    snapshots: Vec<Snapshot>,
    is_quantified: bool,
    /// The values in scope that a failure would report.
    values: Vec<Value>,
    needs_label: bool,
}

impl<'c> Check<'c> {
    pub fn new(obligation: Obligation, clause: &'c Clause) -> Self {
        Check { obligation, clause, applies: None, subject: None, excuse: None }
    }

    /// Whether the clause applies and its `cfg` predicates hold, as a conjunction.
    pub fn conditions(&self) -> Vec<TokenStream> {
        let mut all = Vec::new();
        for predicate in &self.clause.only_if {
            all.push(quote!(::core::cfg!(#predicate)));
        }
        all.extend(self.applies.cloned());
        all
    }

    /// The same, each with `&&` after it.
    pub fn and_then(&self) -> Option<TokenStream> {
        all_of(&self.conditions()).map(|all| quote!(#all &&))
    }
}

impl<'a> Checks<'a> {
    pub fn new(function: &'a Function, name: String) -> Self {
        Checks { function, name, hides_caller: false, at_entry: quote!(), read_at_exit: quote!(), locals: 0 }
    }

    pub fn is_const(&self) -> bool {
        self.function.signature.constness.is_some()
    }

    pub fn fresh(&mut self, name: &str) -> Ident {
        self.locals += 1;
        local(&format!("{name}_{}", self.locals))
    }

    /// The statements that check `condition`.
    pub fn check(&mut self, check: &Check<'_>, condition: &Condition) -> TokenStream {
        let pattern = if let Claim::Signals(Some(pattern), _) = &check.clause.claim { &pattern.0[..] } else { &[] };
        let mut source = pattern.to_vec();
        source.extend_from_slice(&condition.source.0);
        let mut writer = Writer::new(self, check, source);
        let whole = writer.confined(condition);
        let condition = whole.as_ref().unwrap_or(condition);
        writer.show_variables(condition);
        let mut code = match pattern {
            [] => writer.require(condition, true).0,
            _ => writer.require_on(pattern, condition),
        };
        if writer.needs_label {
            let label = label();
            code = quote!(#label: { #code });
        }
        match writer.is_on() {
            Some(is_on) if writer.is_nested => quote!(if #is_on { ::enforce::runtime::nested!({ #code }); }),
            Some(is_on) => quote!(if #is_on { #code }),
            None => code,
        }
    }

    /// The value of a precondition, which is true when it is off.
    pub fn holds(&mut self, clause: &Clause, condition: &Condition) -> TokenStream {
        let check = Check::new(Obligation::Precondition, clause);
        let mut writer = Writer::new(self, &check, condition.source.0.clone());
        let whole = writer.confined(condition);
        let value = writer.evaluate(whole.as_ref().unwrap_or(condition)).0;
        let value = if writer.is_nested { quote!(::enforce::runtime::nested!(#value)) } else { quote!(#value) };
        writer.is_on().map_or_else(|| value.clone(), |is_on| quote!((!(#is_on) || #value)))
    }

    /// An expression of the present state, such as a measure.
    pub fn expression(&mut self, clause: &Clause, expression: &[Token]) -> TokenStream {
        let check = Check::new(Obligation::Precondition, clause);
        Writer::new(self, &check, expression.to_vec()).lower(expression)
    }

    /// The statements that report a failure of `conditions` together, with their variables.
    pub fn fail_together(&mut self, check: &Check<'_>, text: &str, conditions: &[&Condition]) -> TokenStream {
        let mut writer = Writer::new(self, check, Vec::new());
        for condition in conditions {
            writer.show_variables(condition);
        }
        writer.is_nested = false;
        writer.report(text)
    }

    /// What the runtime needs to know of a clause, in one literal, since rustc pays for each token.
    pub fn description(&self, check: &Check<'_>, text: &str, names: &[&str]) -> String {
        let message = check.clause.message.as_deref().unwrap_or_default();
        check.obligation.describe(&self.name, text, names, message)
    }

    /// The statement that reports a failure. `function` is the path in `enforce` that takes it.
    pub fn fail(
        &self,
        check: &Check<'_>,
        text: &str,
        function: TokenStream,
        values: &[(&str, &TokenStream)],
    ) -> TokenStream {
        if self.is_const() {
            let message = check.clause.message.as_deref().unwrap_or_default();
            let headline = check.obligation.headline(&self.name, message, text).to_string();
            return quote!(::core::panic!("{}", #headline););
        }
        let (mut names, mut list) = (Vec::new(), TokenStream::new());
        for (name, value) in values {
            names.push(*name);
            list.extend([quote!(#value,)]);
        }
        let description = self.description(check, text, &names);
        let call = quote!(::enforce::#function(#description, (#list)));
        // A closure does not inherit `#[track_caller]`.
        if self.hides_caller && check.obligation.is_at_exit() { quote!((|| #call)();) } else { quote!(#call;) }
    }

    fn parameter(&self, name: &str) -> Option<&'a Parameter> {
        let signature = &self.function.signature;
        let binds = |parameter: &&Parameter| crate::token::find_name(&parameter.pattern, name).is_some();
        if name == "self" { signature.receiver() } else { signature.parameters().iter().find(binds) }
    }
}

fn label() -> Lifetime {
    Lifetime::new("'clause", Span::mixed_site())
}

impl<'a, 'c> Writer<'a, 'c> {
    fn new(checks: &'c mut Checks<'a>, check: &'c Check<'c>, mut source: Vec<Token>) -> Self {
        // What a format string names is read too.
        let mut captured = Vec::new();
        find(&source, &mut |tokens, place| {
            captured.extend(lower::captured(tokens, place));
            false
        });
        for name in captured {
            source.extend(token::read(quote!(, &#name)));
        }
        let is_at_exit = check.obligation.is_at_exit();
        Writer {
            is_nested: !checks.is_const() && reentry::may_reenter(&source, checks),
            olds: if is_at_exit { old::count(&source) } else { 0 },
            time: old::Time::Now,
            reached: Vec::new(),
            switch: None,
            prelude: TokenStream::new(),
            snapshots: Vec::new(),
            is_quantified: false,
            values: Vec::new(),
            needs_label: false,
            checks,
            check,
            source,
            is_at_exit,
        }
    }

    /// The expression that says whether the clause is on, unless it always is.
    fn is_on(&self) -> Option<TokenStream> {
        if let Some(switch) = &self.switch {
            return Some(quote!(#switch));
        }
        let mut conditions = self.check.conditions();
        if self.is_nested {
            let (runtime, limit) = (runtime(), self.check.obligation.deepest());
            conditions.push(quote!(#runtime::depth() <= #limit));
        }
        all_of(&conditions)
    }

    fn failure(&mut self, is_last: bool) -> TokenStream {
        let mut code = self.report(&super::docs::statement(self.check.clause));
        if !is_last && !self.checks.is_const() {
            let label = label();
            code.extend(quote!(break #label;));
            self.needs_label = true;
        }
        code
    }

    fn report(&self, text: &str) -> TokenStream {
        let function = if self.is_nested { quote!(runtime::contract::fail_nested) } else { quote!(__fail) };
        let values: Vec<_> = self.values.iter().map(|value| (&value.name[..], &value.code)).gather();
        let fail = self.checks.fail(self.check, text, function, &values);
        match self.check.excuse {
            Some((held, is_excused)) => quote!(#held = false; if !#is_excused { #fail }),
            None => fail,
        }
    }
}

/// Parentheses that errors show in the user's clause, and that lints know to be a macro's.
fn enclose(code: TokenStream, source: &Rust) -> Group {
    parentheses(code, Span::mixed_site().located_at(source.0[0].span()))
}
