//! Loop invariants and measures. Rust lets no macro sit on a loop, so the function's attribute finds them in its body.
//!
//! An invariant is checked each time before the loop decides whether to go on, and a measure as each round begins.

use super::clause::{Check, Checks};
use super::syntax::operators::{block_of, past_pattern};
use super::syntax::{Claim, Clause};
use super::validate::{Owner, retain_valid};
use super::{Written, docs, has_contract, recursion, runtime};
use crate::item::{Attribute, Function, Parameter};
use crate::token::{self, Concatenate, Kind, Token, at, find_name, past_function, rewritten};
use crate::weave::local;
use enforce_runtime::Obligation;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Error;

pub fn rewrite(function: &mut Function, written: &mut Written, errors: &mut Vec<Error>) {
    if token::has(function.body.inside(), "#") {
        let mut loops = Loops { checks: Checks::new(function, function.name()), written, errors };
        let body = rewritten(function.body.inside(), &mut |tokens, place| loops.rewrite_at(tokens, place));
        if let Some(body) = body {
            function.set_body(body);
        }
    }
}

struct Loops<'a> {
    checks: Checks<'a>,
    written: &'a mut Written,
    errors: &'a mut Vec<Error>,
}

impl Loops<'_> {
    fn rewrite(&mut self, tokens: &[Token]) -> TokenStream {
        token::rewrite(tokens, &mut |tokens, place| self.rewrite_at(tokens, place))
    }

    fn rewrite_at(&mut self, all: &[Token], place: usize) -> Option<(usize, TokenStream)> {
        if let Some(end) = past_function(all, place) {
            return Some((end, token::stream(&all[place..end])));
        }
        let mut tokens = &all[place..];
        let mut attributes = Attribute::take(&mut tokens);
        let keyword = if has_contract(&attributes) && tokens.first()?.kind() == Kind::Lifetime { 2 } else { 0 };
        if !has_contract(&attributes) || !matches!(at(tokens, keyword), "loop" | "while" | "for") {
            return None;
        }
        let end = block_of(tokens, keyword);
        let (label, block) = (&tokens[..keyword], tokens.get(end)?);
        self.written.take(&mut attributes, self.errors);
        let mut clauses = std::mem::take(&mut self.written.clauses);
        retain_valid(&mut clauses, Owner::Loop, self.errors);

        let is_for = tokens[keyword].is("for");
        let pattern = if is_for { &tokens[keyword + 1..past_pattern(tokens, keyword)] } else { &[] };
        let head = self.rewrite(tokens.get(keyword + 1 + pattern.len() + usize::from(is_for)..end)?);
        let body = block.around(self.rewrite(block.inside()));
        let [declarations, before_test, in_round] = self.checks(&clauses, pattern);
        // The body keeps its own block, so that it cannot shadow what the checks read.
        let round = quote!({ #in_round #body });
        let (items, label, pattern) = (local("items"), token::stream(label), token::stream(pattern));
        let attributes = attributes.iter().concatenate();
        let code = match tokens[keyword].text() {
            "loop" => quote!(#label loop { #before_test #round }),
            "while" => quote!(#label loop { #before_test if #head #round else { break } }),
            _ if before_test.is_empty() => quote!(#label for #pattern in #head #round),
            _ => quote! {
                match ::core::iter::IntoIterator::into_iter(#head) {
                    mut #items => #label loop {
                        #before_test
                        match ::core::iter::Iterator::next(&mut #items) {
                            ::core::option::Option::Some(#pattern) => #round
                            ::core::option::Option::None => break,
                        }
                    }
                }
            },
        };
        Some((all.len() - tokens.len() + end + 1, quote!(#attributes { #declarations #code })))
    }

    /// The statements for before the loop, before its test, and the start of a round.
    fn checks(&mut self, clauses: &[Clause], pattern: &[Token]) -> [TokenStream; 3] {
        let [mut declarations, mut before_test, mut in_round] = [quote!(), quote!(), quote!()];
        let variables = if pattern.is_empty() { Vec::new() } else { Parameter::new(pattern).names() };
        for clause in clauses {
            if let Claim::Invariant(condition) = &clause.claim {
                let reads_item =
                    variables.iter().any(|name| find_name(&condition.source.0, &name.to_string()).is_some());
                let code = self.checks.check(&Check::new(Obligation::LoopInvariant, clause), condition);
                (if reads_item { &mut in_round } else { &mut before_test }).extend([code]);
            } else if let Claim::Decreases(measures) = &clause.claim {
                let (check, runtime) = (Check::new(Obligation::Measure, clause), runtime());
                let (last, now, conditions) = (self.checks.fresh("last"), local("measure"), check.and_then());
                let measure = recursion::ranks(&mut self.checks, clause, measures);
                let descent = recursion::descent(&self.checks, &check, &docs::statement(clause), &last, &now);
                declarations.extend(quote!(let mut #last = #runtime::Measure::NONE;));
                in_round.extend(quote!(if #conditions true { let #now = #measure; #descent #last = #now; }));
            }
        }
        [declarations, before_test, in_round]
    }
}
