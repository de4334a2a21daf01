//! Contracts of functions that come back to themselves: `decreases`, and a `const fn` that its own clause calls.
//!
//! With `std`, a thread remembers the measure of the innermost call, so any way back is seen. A `const fn` and `no_std`
//! have no such memory, so there the measure is checked at each call that the body makes by the function's name.

use super::clause::{Check, Checks, calls_itself};
use super::syntax::operators::split;
use super::syntax::{Claim, Clause, Rust};
use super::{all_of, docs, runtime};
use crate::item::{Attribute, Function, Receiver};
use crate::token::{self, Token, at, before, parentheses, past_function};
use crate::weave::{self, Advice, local};
use enforce_runtime::Obligation;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Error;

pub fn measure(function: &mut Function, clauses: &[Clause], advice: &mut Advice, errors: &mut Vec<Error>) {
    let mut found = None;
    for clause in clauses {
        let Claim::Decreases(measures) = &clause.claim else { continue };
        let repeated = "a function has one `decreases`\nhelp: `decreases(a, b)` lets `b` grow when `a` falls";
        errors.extend(found.map(|_| Error::new(clause.span, repeated)));
        found = found.or(Some((clause, measures)));
    }
    let Some((clause, measures)) = found else { return };

    let (mut checks, check) = (Checks::new(function, function.name()), Check::new(Obligation::Measure, clause));
    let (own, inner, descent) = (local("measure"), local("inner"), local("descent"));
    let (ranks, text, count, runtime) =
        (ranks(&mut checks, clause, measures), docs::statement(clause), measures.len(), runtime());
    let ranks = match all_of(&check.conditions()) {
        Some(is_on) => quote!(if #is_on { #ranks } else { #runtime::Measure::NONE }),
        None => ranks,
    };
    let at_call = self::descent(&checks, &check, &text, &own, &inner);
    let mut calls = Calls { function, check: quote!(let #inner = #ranks; #at_call), seen: 0, unseen: None };
    let body = calls.rewrite(function.body.inside());
    let unseen = calls.unseen.or((calls.seen == 0).then_some(clause.span)).map(|span| {
        let message = "in a `const fn`, or without `std`, `decreases` checks only calls written as `f(…)`, `self.f(…)` or `Self::f(…)`";
        Error::new(span, message)
    });

    advice.on_call.extend(quote!(let #own = #ranks;));
    if checks.is_const() {
        let at_entry = self::descent(&checks, &check, &text, &quote!(#runtime::Measure::NONE), &own);
        advice.on_call.extend(at_entry);
        errors.extend(unseen);
    } else {
        let (description, unseen) =
            (checks.description(&check, &text, &["measure", "before"]), unseen.map(Error::into_compile_error));
        advice.on_call.extend(quote! {
            ::enforce::runtime::without_std!({ #unseen }, {});
            let #descent = ::enforce::runtime::recursion!(#count).descend(#own, #description);
        });
        match function.signature.is_async {
            true => advice.around_future = quote!(#descent.over),
            false => advice.on_call.extend(quote!(let #descent = #descent.enter();)),
        }
        advice.sees_caller = true;
    }
    function.set_body(body);
}

/// An expression of the runtime's `Measure`.
pub fn ranks(checks: &mut Checks<'_>, clause: &Clause, measures: &[Rust]) -> TokenStream {
    let (runtime, mut ranks) = (runtime(), TokenStream::new());
    for measure in measures {
        let value =
            parentheses(checks.expression(clause, &measure.0), Span::mixed_site().located_at(measure.0[0].span()));
        ranks.extend([match checks.is_const() {
            true => quote!(#runtime::Rank::signed(#value as i128),),
            false => quote!(#runtime::Ranked::rank(#value),),
        }]);
    }
    quote!(#runtime::Measure::new([#ranks]))
}

/// The statement that checks that the measure `now` is below `last`.
pub fn descent(
    checks: &Checks<'_>,
    check: &Check<'_>,
    text: &str,
    last: &dyn quote::ToTokens,
    now: &Ident,
) -> TokenStream {
    let fail = checks.fail(check, text, quote!(__fail), &[("measure", &quote!(#now)), ("before", &quote!(#last))]);
    quote!(if !#now.is_below(&#last) { #fail })
}

/// Puts a check into each call that a body makes to its own function.
struct Calls<'a> {
    function: &'a Function,
    check: TokenStream,
    seen: usize,
    unseen: Option<Span>,
}

impl Calls<'_> {
    fn rewrite(&mut self, tokens: &[Token]) -> TokenStream {
        token::rewrite(tokens, &mut |tokens, place| self.rewrite_at(tokens, place))
    }

    fn rewrite_at(&mut self, tokens: &[Token], start: usize) -> Option<(usize, TokenStream)> {
        let (signature, is_method) = (&self.function.signature, self.function.receiver() != Receiver::None);
        let owner = if is_method { ("self", ".") } else { ("Self", "::") };
        let name = if (at(tokens, start), at(tokens, start + 1)) == owner { start + 2 } else { start };
        if let Some(end) = past_function(tokens, start) {
            return Some((end, token::stream(&tokens[start..end])));
        } else if signature.ident != at(tokens, name) || !is_method && before(tokens, start) == "." {
            return None;
        }
        let arguments = tokens.get(name + 1).filter(|next| next.is("(")).map(|list| split(list.inside(), ","));
        let are_named = signature.parameters().iter().all(|one| one.name().is_some() && one.attributes.is_empty());
        let (Some(arguments), true) =
            (arguments, are_named && (name > start || !is_method && before(tokens, start) != "::"))
        else {
            self.unseen = Some(tokens[name].span());
            return None;
        };
        (arguments.len() == signature.parameters().len()).then_some(())?;
        self.seen += 1;
        let [mut values, mut holding, mut naming, mut names] = [quote!(), quote!(), quote!(), quote!()];
        for (place, parameter) in signature.parameters().iter().enumerate() {
            let (value, held) = (self.rewrite(arguments[place]), local(&format!("argument_{place}")));
            let (name, ty) = (parameter.name(), weave::inferred(&parameter.ty));
            values.extend([quote!(#value,)]);
            holding.extend([quote!(let #held: #ty = #value;)]);
            naming.extend([quote!(let #name = #held;)]);
            names.extend([quote!(#name,)]);
        }
        let (callee, check) = (token::stream(&tokens[start..=name]), &self.check);
        let checked = quote!({ #holding #naming #check #callee(#names) });
        Some((
            name + 2,
            match signature.constness {
                Some(_) => quote!((#checked)),
                None => quote!(::enforce::runtime::without_std!(#checked, { #callee(#values) })),
            },
        ))
    }
}

/// The copy without checks that the clauses of a `const fn` call in its place, if they do.
pub fn unchecked_twin(function: &Function, clauses: &[Clause]) -> Option<Function> {
    let calls = |clause: &Clause| clause.has_token(&mut |tokens, place| calls_itself(function, tokens, place));
    if function.signature.constness.is_none() || !clauses.iter().any(calls) {
        return None;
    }
    let (mut twin, name) = (function.clone(), format_ident!("__unchecked_{}", function.name()));
    let rename =
        &mut |tokens: &[Token], place| calls_itself(function, tokens, place).then(|| (place + 1, quote!(#name)));
    twin.set_body(token::rewrite(function.body.inside(), rename));
    twin.attributes.retain(|attribute| attribute.is("cfg"));
    twin.attributes.push(Attribute::new(quote!(doc(hidden))));
    twin.attributes.push(Attribute::new(quote!(allow(warnings))));
    twin.signature.ident = name;
    Some(twin)
}
