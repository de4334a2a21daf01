//! Invariants and history constraints: on the receiver at entry and exit, and on each new value in the result.

use super::clause::{Check, Checks};
use super::made::{Spellings, Visit};
use super::syntax::{Claim, Clause, Condition};
use super::validate::{Owner, retain_valid};
use super::{Written, docs, macro_member};
use crate::item::{Container, ContainerKind, Function, Member, Receiver};
use crate::token::{self, Concatenate, Token, at, find, find_name, is_macro_call};
use crate::weave::{self, Advice, local};
use crate::words::calls;
use enforce_compiler::collections::Gather;
use enforce_runtime::Obligation;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Error;

/// The contract of an impl block or a trait.
pub struct TypeContract {
    clauses: Vec<Clause>,
    spellings: Spellings,
    /// The names of the `const fn`s.
    constants: Vec<String>,
    /// The `const fn`s that the clauses call. They have no depth to count, so a check in one would never end.
    helpers: Vec<String>,
}

impl TypeContract {
    pub fn new(container: &mut Container, written: &mut Written, errors: &mut Vec<Error>) -> Option<TypeContract> {
        let mut clauses = std::mem::take(&mut written.clauses);
        retain_valid(&mut clauses, Owner::Type, errors);
        if container.kind == ContainerKind::Module {
            errors.push(Error::new(clauses.first()?.span, "a contract goes on a function, an impl block or a trait"));
            return None;
        }
        clauses.first()?;
        docs::describe(&mut container.attributes, &clauses);
        warn_of_macros(container, written, errors);
        let spellings = Spellings::new(container);
        let (mut constants, mut unread, mut helpers) = (Vec::new(), Vec::new(), Vec::new());
        for function in container.functions() {
            if function.signature.constness.is_some() {
                constants.push(function);
            }
        }
        for clause in &clauses {
            if let Claim::Invariant(condition) | Claim::Constraint(condition) = &clause.claim {
                unread.push(token::stream(&condition.source.0));
            }
        }
        while let Some(code) = unread.pop() {
            for function in &constants {
                if !helpers.contains(&function.name()) && calls(code.clone(), &function.signature.ident, true) {
                    helpers.push(function.name());
                    unread.push(function.body.contents());
                }
            }
        }
        Some(TypeContract { constants: constants.iter().map(|one| one.name()).gather(), clauses, spellings, helpers })
    }

    /// Whether a `const fn` can evaluate `condition`, as far as its calls show.
    fn is_constant(&self, condition: &Condition) -> bool {
        let is_foreign_call = &mut |tokens: &[Token], place: usize| {
            let name = tokens[place].text();
            let is_call =
                tokens[place].is_word() && at(tokens, place + 1) == "(" && name.starts_with(char::is_lowercase);
            let is_own = matches!(at(tokens, place.wrapping_sub(2)), "self" | "Self")
                && self.constants.iter().any(|one| one == name);
            is_call && !is_own || is_macro_call(tokens, place) && name != "matches"
        };
        find(&condition.source.0, is_foreign_call).is_none()
    }
}

/// Adds the checks at entry to `advice`, and gives those for the exit.
pub fn check(checks: &mut Checks<'_>, own: &[Clause], ty: Option<&TypeContract>, advice: &mut Advice) -> TokenStream {
    let (function, mut at_exit) = (checks.function, TokenStream::new());
    for clause in own {
        let Claim::Invariant(condition) = &clause.claim else { continue };
        advice.on_call.extend([checks.check(&Check::new(Obligation::InvariantAtEntry, clause), condition)]);
        if is_readable_at_exit(function, condition) {
            at_exit.extend([checks.check(&Check::new(Obligation::InvariantAtExit, clause), condition)]);
        }
    }
    let Some(ty) = ty.filter(|ty| !ty.helpers.contains(&checks.name)) else { return at_exit };
    let (receiver, this, mut on_made) = (function.receiver(), local("this"), TokenStream::new());
    let keeps_self = receiver != Receiver::None && function.keeps_self();
    let (output, is_pinned, alias) = (&function.signature.output, function.keeps_pinned_self(), function.self_alias());
    let mut visit =
        Visit { spellings: &ty.spellings, checks: &quote!(), is_const: checks.is_const(), has_several: false };
    let makes_self = !visit.all(output, &quote!()).is_empty();
    let mut on_pinned = TokenStream::new();
    for clause in &ty.clauses {
        let on = |obligation, is_this: bool| Check {
            subject: is_this.then(|| this.clone()),
            ..Check::new(obligation, clause)
        };
        match &clause.claim {
            Claim::Invariant(condition) => {
                if receiver == Receiver::Owned {
                    let code = checks.check(&on(Obligation::InvariantAtEntry, true), condition);
                    advice.on_call.extend(quote!({ let #this: &Self = &#alias; #code }));
                } else if receiver != Receiver::None {
                    advice.on_call.extend([checks.check(&on(Obligation::InvariantAtEntry, false), condition)]);
                }
                if keeps_self {
                    at_exit.extend([checks.check(&on(Obligation::InvariantAtExit, false), condition)]);
                } else if is_pinned {
                    on_pinned.extend([checks.check(&on(Obligation::InvariantAtExit, true), condition)]);
                }
                if makes_self && (receiver != Receiver::None || !checks.is_const() || ty.is_constant(condition)) {
                    on_made.extend([checks.check(&on(Obligation::InvariantAtExit, true), condition)]);
                }
            }
            Claim::Constraint(condition) if keeps_self || is_pinned => {
                at_exit.extend([checks.check(&on(Obligation::Constraint, false), condition)]);
            }
            // A value that is taken and given back has a history too.
            Claim::Constraint(condition) if receiver == Receiver::Owned && makes_self && !visit.has_several => {
                on_made.extend([checks.check(&on(Obligation::Constraint, true), condition)]);
            }
            Claim::Constraint(_) if receiver == Receiver::Unique => {
                let why =
                    format!("`{}` returns a borrow of `self`, so the constraint cannot be checked on it", checks.name);
                advice.items = warning("unchecked_constraint", &why, function.signature.ident.span());
            }
            _ => {}
        }
    }
    if !on_made.is_empty() {
        let result = weave::result();
        at_exit.extend([Visit { checks: &on_made, ..visit }.all(output, &quote!(&#result))]);
    }
    if !on_pinned.is_empty() {
        checks.read_at_exit.extend([quote!(#alias)]);
        at_exit.extend([quote!({ let #this: &Self = &#alias; #on_pinned })]);
    }
    at_exit
}

/// What is consumed, or still lent to the result, cannot be read. The next call checks it at its entry.
fn is_readable_at_exit(function: &Function, condition: &Condition) -> bool {
    let reads = |name: &str| find_name(&condition.source.0, name).is_some();
    let is_lent = |one| function.lends(one) && one.name().is_some_and(|name| reads(name.text()));
    (function.keeps_self() || function.keeps_pinned_self() || !reads("self"))
        && !function.signature.parameters().iter().any(is_lent)
}

/// The methods that a macro writes are out of sight, since it is expanded later.
fn warn_of_macros(container: &mut Container, written: &mut Written, errors: &mut Vec<Error>) {
    for member in &mut container.members {
        let Some((mut attributes, call)) = macro_member(member) else { continue };
        written.take(&mut attributes, errors);
        if !written.clauses.iter().any(|clause| matches!(clause.claim, Claim::Helper)) {
            let why = "the contract cannot be checked on a method that this macro writes";
            let warning = warning("unchecked_macro", why, call[0].span());
            written.uses.extend([quote!(const _: () = #warning;)]);
        }
        written.clauses.clear();
        let (attributes, call) = (attributes.iter().concatenate(), token::stream(call));
        *member = Member::Other(token::read(quote!(#attributes #call)));
    }
}

/// A block that warns, which stable Rust lets a macro do only by way of a deprecated item.
fn warning(name: &str, why: &str, span: Span) -> TokenStream {
    let (name, note) = (proc_macro2::Ident::new(name, span), format!("{why}; mark it `#[helper]` to accept that"));
    quote!({ #[deprecated(note = #note)] const fn #name() {} #name(); })
}
