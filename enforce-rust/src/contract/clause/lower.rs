//! Rewrites the Rust at a clause's leaves: `->`, quantifiers, `ghost`, `old`, `ret` and `self`, at any depth.

use super::old::Time;
use super::{Writer, reentry};
use crate::contract::runtime;
use crate::contract::syntax::operators::{implication, is_place, operators};
use crate::contract::syntax::{Binder, Condition, Form, Quantifier, quantified};
use crate::contract::validate::is_old;
use crate::item::Function;
use crate::token::{self, Token, at, before, find, has, is_macro_call, is_name, parentheses, rewrite};
use crate::weave::{self, local};
use enforce_runtime::Obligation;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::Lifetime;

impl Writer<'_, '_> {
    pub(super) fn lower(&mut self, tokens: &[Token]) -> TokenStream {
        rewrite(tokens, &mut |tokens, place| self.lower_at(tokens, place))
    }

    /// A leaf of the condition, enclosed if it could leave the function.
    pub(super) fn leaf(&mut self, tokens: &[Token]) -> TokenStream {
        let code = self.lower(tokens);
        if !may_leave(tokens) {
            return code;
        }
        let (function, block) = (self.checks.function, token::read(quote!({ #code })).remove(0));
        match function.signature.constness {
            Some(_) => weave::labelled(function, &quote!(bool), quote!(), &block, &quote!())
                .unwrap_or_else(syn::Error::into_compile_error),
            None if has(tokens, "await") => quote!(async #block.await),
            None => quote!((|| -> bool #block)()),
        }
    }

    /// If a `return` in the condition could leave the function, all of it as one leaf, which that then leaves.
    pub(super) fn confined(&self, condition: &Condition) -> Option<Condition> {
        may_leave(&condition.source.0).then(|| Condition { source: condition.source.clone(), form: Form::Other })
    }

    fn lower_at(&mut self, tokens: &[Token], place: usize) -> Option<(usize, TokenStream)> {
        if let Some(implication) = implication(tokens, place, &mut |part| self.lower(part)) {
            return Some(implication);
        }
        let word = &tokens[place];
        if !word.is_word() {
            return None;
        } else if self.checks.is_const() && calls_itself(self.checks.function, tokens, place) {
            return Some((
                place + 1,
                format_ident!("__unchecked_{}", self.checks.name, span = word.span()).into_token_stream(),
            ));
        } else if !captured(tokens, place).is_empty() {
            return Some((place + 3, self.format(tokens, place)));
        } else if !is_name(tokens, place) {
            return None;
        } else if at(tokens, place + 1) == "("
            && let Some(call) = self.pseudo_function(tokens, place)
        {
            return Some((place + 2, call));
        }
        if word.is("ret") && self.check.obligation == Obligation::Postcondition {
            let mut result = weave::result();
            result.set_span(result.span().located_at(word.span()));
            return Some((place + 1, result.into_token_stream()));
        }
        let subject = self.check.subject.as_ref().filter(|_| word.is("self") && self.time == Time::Now);
        if subject.is_none() && self.is_at_exit && self.time != Time::Entry {
            if let Some(recalled) = self.recall(tokens, place) {
                return Some(recalled);
            } else if self.checks.parameter(word.text()).is_some_and(|parameter| !parameter.is_inert()) {
                word.to_tokens(&mut self.checks.read_at_exit);
            }
        }
        word.is("self").then(|| {
            let mut this = subject.cloned().unwrap_or_else(|| self.checks.function.self_alias());
            this.set_span(this.span().located_at(word.span()));
            (place + 1, this.into_token_stream())
        })
    }

    /// Passes `format!` the names that its string captures, so that they mean what they do in the rest of the clause.
    fn format(&mut self, tokens: &[Token], place: usize) -> TokenStream {
        let (given, start) = (tokens[place + 2].inside(), token::stream(&tokens[place..place + 2]));
        let mut arguments = self.lower(&given[..given.len() - usize::from(before(given, given.len()) == ",")]);
        for name in captured(tokens, place) {
            let value = self.lower(&[Token::new(name.clone())]);
            arguments.extend([quote!(, #name = #value)]);
        }
        quote!(#start(#arguments))
    }

    fn pseudo_function(&mut self, tokens: &[Token], place: usize) -> Option<TokenStream> {
        let (argument, span) = (tokens[place + 1].inside(), Span::mixed_site().located_at(tokens[place].span()));
        let code = if is_old(tokens, place) {
            return Some(self.old(tokens, place));
        } else if tokens[place].is("ghost") && is_place(argument) {
            let (runtime, ghost) = (runtime(), self.lower(argument));
            quote!(*#runtime::reveal(&#ghost))
        } else {
            let (quantifier, binders, body) = quantified(tokens, place)?.ok()?;
            let (label, is_all) = (Lifetime::new("'items", Span::mixed_site()), quantifier == Quantifier::All);
            let search = self.each(&binders, &mut |this| {
                let body = parentheses(this.lower(body), span);
                if is_all {
                    quote!(if #body {} else { break #label false; })
                } else {
                    quote!(if #body { break #label true; })
                }
            });
            quote!(#label: { #search #is_all })
        };
        Some(parentheses(code, span).into_token_stream())
    }

    /// Runs the statements of `body` for each binding of a quantifier's variables.
    pub(super) fn each(&mut self, binders: &[Binder], body: &mut dyn FnMut(&mut Self) -> TokenStream) -> TokenStream {
        let Some((Binder { pattern, items }, inner)) = binders.split_first() else { return body(self) };
        let (items, values) = (token::unwrapped(&items.0), self.values.len());
        let was_quantified = std::mem::replace(&mut self.is_quantified, true);
        let (head, start) = if self.checks.is_const() {
            self.counted(items, pattern)
        } else {
            // A loop over a collection would move it.
            let is_variable = !token::before(items, items.len()).starts_with(char::is_uppercase);
            let (borrow, items) = ((is_place(items) && is_variable).then(|| quote!(.iter())), self.lower(items));
            let items = parentheses(items, Span::mixed_site());
            (quote!(for #pattern in #items #borrow), quote!())
        };
        self.show_bound(&pattern.0);
        let body = self.each(inner, body);
        self.values.truncate(values);
        self.is_quantified = was_quantified;
        quote!(#head { #start #body })
    }

    /// The head and the first statements of a loop over a range or a slice, in a `const fn`, which has no `for`.
    fn counted(&mut self, items: &[Token], pattern: &dyn ToTokens) -> (TokenStream, TokenStream) {
        let (next, end, goes_on) = (local("next"), local("end"), local("goes_on"));
        let dots = operators(items).into_iter().find(|&place| matches!(items[place].text(), ".." | "..="));
        let Some(dots) = dots else {
            let is_iter = at(items, items.len().wrapping_sub(2)) == "iter";
            let (slice, rest) = (self.lower(&items[..items.len() - if is_iter { 3 } else { 0 }]), local("rest"));
            let head = quote!(let mut #rest: &[_] = &#slice; while let [#next, #end @ ..] = #rest);
            return (head, quote!(let #pattern = #next; #rest = #end;));
        };
        let (low, high) = (self.lower(&items[..dots]), self.lower(&items[dots + 1..]));
        let reaches = if items[dots].is("..") { quote!(#next < #end) } else { quote!(#next <= #end) };
        let head = quote!(let (mut #next, #end) = (#low, #high); let mut #goes_on = #reaches; while #goes_on);
        (head, quote!(let #pattern = #next; #goes_on = #next < #end && { #next += 1; #reaches };))
    }
}

/// The names that a `format!` at `place` takes from around it.
pub fn captured(tokens: &[Token], place: usize) -> Vec<Ident> {
    let mut names = Vec::new();
    if tokens[place].is("format")
        && is_macro_call(tokens, place)
        && let given = tokens[place + 2].inside()
        && let Some(TokenTree::Literal(text)) = token::stream(given).into_iter().next()
    {
        for name in crate::words::formatted_names(&text) {
            let is_given =
                &mut |tokens: &[Token], place: usize| name == tokens[place].text() && at(tokens, place + 1) == "=";
            if name != "self" && !names.contains(&name) && find(given, is_given).is_none() {
                names.push(name);
            }
        }
    }
    names
}

/// Whether the word at `place` calls `function`, as far as that can be told without types.
pub fn calls_itself(function: &Function, tokens: &[Token], place: usize) -> bool {
    let is_own = |owner: &str| {
        let has_own_type =
            |one: &crate::item::Parameter| one.name().is_some_and(|name| name.is(owner)) && has(&one.ty, "Self");
        matches!(owner, "self" | "Self")
            || owner == "ret" && has(&function.signature.output, "Self")
            || function.signature.parameters().iter().any(has_own_type)
    };
    let name: &Ident = &function.signature.ident;
    matches!(at(tokens, place + 1), "(" | "::")
        && *name == tokens[place].text()
        && match before(tokens, place) {
            "." | "::" => is_own(at(tokens, place.wrapping_sub(2))),
            earlier => earlier != "fn" && function.signature.receiver().is_none(),
        }
}

fn may_leave(tokens: &[Token]) -> bool {
    let leaves = &mut |tokens: &[Token], place: usize| match tokens[place].text() {
        "return" | "?" | "break" | "continue" => true,
        name => is_macro_call(tokens, place) && !reentry::is_standard_macro(name),
    };
    find(tokens, leaves).is_some()
}
