//! When a pattern matches a value. Its names are bound in the scope.

use super::{Fork, Known, Scope, outside};
use crate::contracts::smt::{self, Term};
use crate::contracts::source::{last_name, place};
use crate::contracts::value::Value;
use enforce_compiler::plan::Integer;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{Expr, Pat, RangeLimits};

impl Scope<'_> {
    /// Binds the names in a parameter's pattern, as far as it is understood.
    pub fn destructure(&mut self, pattern: &Pat, value: &Value) {
        let known = self.names.len();
        _ = self.matches(pattern, value);
        self.names[known..].iter_mut().for_each(|name| name.old = None);
    }

    pub(super) fn matches(&mut self, pattern: &Pat, value: &Value) -> Known<Term> {
        let numbered = |patterns: Vec<&Pat>, count: usize| {
            let rest = patterns.iter().position(|one| matches!(one, Pat::Rest(_))).unwrap_or(usize::MAX);
            let field =
                |place: usize| if place > rest { (count + place).saturating_sub(patterns.len()) } else { place };
            let given = patterns.iter().enumerate().filter(|(place, _)| *place != rest);
            given.map(|(place, &one)| (field(place).to_string(), one.clone())).collect::<Vec<_>>()
        };
        match pattern {
            Pat::Wild(_) => Ok(smt::truth(true)),
            Pat::Paren(syn::PatParen { pat, .. }) | Pat::Reference(syn::PatReference { pat, .. }) => {
                self.matches(pat, value)
            }
            Pat::Type(typed) => self.matches(&typed.pat, &self.typed(value.clone(), &typed.ty)),
            Pat::Guard(guarded) => {
                let test = self.matches(&guarded.pat, value)?;
                let guard = self.guarded(&test, self.is_in_old, |scope| scope.boolean(&guarded.guard))?;
                Ok(smt::all([test, guard]))
            }
            Pat::Ident(name) if name.ident.to_string().starts_with(char::is_uppercase) => {
                self.is_constant(&name.ident.clone().into(), value)
            }
            Pat::Ident(name) => {
                self.bind(name.ident.to_string(), value.clone());
                name.subpat.as_ref().map_or(Ok(smt::truth(true)), |(_, inner)| self.matches(inner, value))
            }
            Pat::Path(path) => self.is_constant(&path.path, value),
            Pat::Lit(literal) => {
                let literal = self.value(&Expr::Lit(literal.clone()))?;
                self.equal(value, &literal, pattern)
            }
            Pat::Range(range) => self.contains(range, value),
            Pat::Or(or) => {
                let (known, mut parts) = (self.names.len(), Vec::new());
                for case in &or.cases {
                    parts.push((place(case), self.matches(case, value)?));
                }
                if self.names.len() > known {
                    return outside(pattern, "a name that is bound in alternatives");
                }
                let any = smt::any(parts.iter().map(|(_, term)| term));
                self.forks.push(Fork::Disjuncts(true, parts));
                Ok(any)
            }
            Pat::Tuple(tuple) => {
                self.fields(None, value, pattern, |count| numbered(tuple.elems.iter().collect(), count))
            }
            Pat::TupleStruct(tuple) => {
                self.fields(Some(&tuple.path), value, pattern, |count| numbered(tuple.elems.iter().collect(), count))
            }
            Pat::Struct(record) => self.fields(Some(&record.path), value, pattern, |_| {
                record.fields.iter().map(|one| (one.member.to_token_stream().to_string(), (*one.pat).clone())).collect()
            }),
            _ => outside(pattern, "this pattern"),
        }
    }

    fn is_constant(&mut self, path: &syn::Path, value: &Value) -> Known<Term> {
        if let Value::Data(data) = value
            && let Some(variant) = data.variant(&last_name(path))
        {
            return Ok(data.is(variant));
        }
        let constant = self.path(path)?;
        self.equal(value, &constant, path)
    }

    /// `patterns` gives the pattern for each field, given how many the variant has.
    fn fields(
        &mut self,
        path: Option<&syn::Path>,
        value: &Value,
        whole: &Pat,
        patterns: impl FnOnce(usize) -> Vec<(String, Pat)>,
    ) -> Known<Term> {
        let Value::Data(data) = value else { return outside(whole, "a pattern for this type") };
        let Some(variant) = data.variant("").or_else(|| data.variant(&last_name(path?))) else {
            return outside(whole, "a pattern for another variant");
        };
        let mut parts = vec![data.is(variant)];
        for (name, pattern) in patterns(variant.fields.len()) {
            let Some(field) = variant.field(&name) else { return outside(whole, "this pattern") };
            parts.push(self.matches(&pattern, field)?);
        }
        Ok(smt::all(parts))
    }

    pub(super) fn contains(&mut self, range: &syn::ExprRange, value: &Value) -> Known<Term> {
        let below = if matches!(range.limits, RangeLimits::Closed(_)) { "<=" } else { "<" };
        let mut parts = Vec::new();
        for (end, operator, past) in [(&range.start, ">=", -1), (&range.end, below, if below == "<" { -1 } else { 1 })]
        {
            let Some(end) = end else { continue };
            let (Value::Int(term, _), Value::Int(bound, _)) = (value, self.operand(end, value.integer_type())?) else {
                return outside(range, "a range of this type");
            };
            parts.push(smt::apply(operator, term, &bound));
            self.forks.push(Fork::Order([(place(range), term.clone()), (place(end), bound)], past));
        }
        Ok(smt::all(parts))
    }

    /// For a pattern that may have a guard.
    pub(super) fn matches_tokens(&mut self, pattern: TokenStream, value: &Value) -> Known<Term> {
        match syn::parse2::<syn::Arm>(quote!(#pattern => (),)) {
            Ok(arm) => self.matches(&arm.pat, value),
            Err(_) => outside(&pattern, "this pattern"),
        }
    }

    pub(super) fn matches_macro(&mut self, code: &syn::Macro) -> Known<Term> {
        let parts = |input: ParseStream<'_>| {
            Ok((input.parse::<Expr>()?, input.parse::<syn::Token![,]>()?, input.parse::<TokenStream>()?))
        };
        let Ok((subject, _, pattern)) = code.parse_body_with(parts) else { return outside(code, "this macro") };
        let mut pattern: Vec<_> = pattern.into_iter().collect();
        pattern.pop_if(|last| last.to_string() == ",");
        let (value, known) = (self.value(&subject)?, self.names.len());
        let test = self.matches_tokens(pattern.into_iter().collect(), &value);
        self.names.truncate(known);
        test
    }

    pub(super) fn arms(&mut self, code: &syn::ExprMatch, expected: Option<Integer>) -> Known<Value> {
        let (subject, known) = (self.value(&code.expr)?, self.names.len());
        let (mut arms, mut is_open) = (Vec::new(), smt::truth(true));
        for arm in &code.arms {
            let test = self.guarded(&is_open, self.is_in_old, |scope| scope.matches(&arm.pat, &subject))?;
            let is_taken = smt::all([&is_open, &test]);
            let value = self.guarded(&is_taken, self.is_in_old, |scope| scope.operand(&arm.body, expected))?;
            self.forks.push(Fork::Premise(place(&arm.pat), is_taken));
            self.names.truncate(known);
            is_open = smt::all([is_open, smt::not(&test)]);
            arms.push((test, value));
        }
        let Some((_, last)) = arms.pop() else { return outside(code, "a `match` without arms") };
        Ok(arms.iter().rfold(last, |otherwise, (test, then)| Value::choose(test, then, &otherwise)))
    }
}
