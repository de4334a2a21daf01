//! A contract as it is written: a plain tree, and its parser. Nothing here knows the function, or emits code.

mod condition;
pub(crate) mod operators;
pub(super) mod scope;
mod text;

pub(crate) use condition::quantified;
pub use condition::{Binder, Condition, Form, Quantifier};
pub(crate) use text::text;

use crate::item::{Attribute, Meta};
use crate::token::{self, Kind, Token, at, unwrapped};
use operators::{first_of, split};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::fmt;
use syn::Error;

/// One thing that a contract says. An attribute with several conditions gives a clause for each.
pub struct Clause {
    /// What it says.
    pub claim: Claim,
    /// The `cfg` predicates under which it is checked: `debug_assertions`, `test`, or those of a `cfg_attr`.
    pub only_if: Vec<Rust>,
    /// The user's own words.
    pub message: Option<String>,
    /// The place of its keyword.
    pub span: Span,
}

/// The kinds of clause.
pub enum Claim {
    /// `requires(condition)`.
    Requires(Condition),
    /// `ensures(condition)`.
    Ensures(Condition),
    /// `invariant(condition)`.
    Invariant(Condition),
    /// `constraint(condition)`.
    Constraint(Condition),
    /// `signals(pattern => condition)`, with any `if` as part of the pattern. There is none for `panic`.
    Signals(Option<Rust>, Condition),
    /// `assignable(places)`. `pure` has none.
    Assignable(Vec<Rust>),
    /// `decreases(measures)`, the most significant first.
    Decreases(Vec<Rust>),
    /// `case(clauses)`.
    Case(Vec<Clause>),
    /// `helper`.
    Helper,
}

impl Clause {
    /// One that stands for several in a report. It is on whenever one of them is, or else with the first.
    pub(crate) fn summing_up(several: &[&Clause], claim: Claim, message: Option<String>) -> Clause {
        let is_always_on = several.iter().any(|one| one.only_if.is_empty());
        let only_if = if is_always_on { Vec::new() } else { several[0].only_if.clone() };
        Clause { claim, only_if, message, span: several[0].span }
    }

    /// Whether a token of its conditions passes `test`.
    pub(crate) fn has_token(&self, test: &mut dyn FnMut(&[Token], usize) -> bool) -> bool {
        match &self.claim {
            Claim::Requires(one)
            | Claim::Ensures(one)
            | Claim::Invariant(one)
            | Claim::Constraint(one)
            | Claim::Signals(_, one) => token::find(&one.source.0, &mut |tokens, place| test(tokens, place)).is_some(),
            Claim::Case(clauses) => clauses.iter().any(|clause| clause.has_token(test)),
            _ => false,
        }
    }
}

/// A piece of the user's Rust. It prints as it would be formatted.
#[derive(Clone)]
pub struct Rust(pub(crate) Vec<Token>);

impl Rust {
    /// Its tokens, with `!(a) || b` for each `a -> b`.
    pub fn without_implications(&self) -> TokenStream {
        fn lower(tokens: &[Token]) -> TokenStream {
            token::rewrite(tokens, &mut |tokens, place| operators::implication(tokens, place, &mut lower))
        }
        lower(&self.0)
    }
}

impl ToTokens for Rust {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        token::append(tokens, &self.0);
    }
}

impl fmt::Display for Rust {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text(&self.0))
    }
}

/// The contract in the outer attributes that `item` begins with. Other attributes, and what follows them, are ignored.
///
/// ```
/// use enforce_rust::contract::syntax::{Claim, Form, parse};
///
/// let clauses = parse(r#"#[inline] #[ensures(n > 0 -> ret < n, "it shrinks")]"#.parse().unwrap()).unwrap();
/// let Claim::Ensures(condition) = &clauses[0].claim else { panic!() };
/// let Form::Implies(parts) = &condition.form else { panic!() };
/// assert_eq!(parts[1].source.to_string(), "ret < n");
/// ```
///
/// # Errors
///
/// At the first clause that is malformed.
pub fn parse(item: TokenStream) -> syn::Result<Vec<Clause>> {
    let mut clauses = Vec::new();
    for attribute in Attribute::take(&mut &token::read(item)[..]) {
        if is_contract(attribute.meta()) {
            parse_meta(attribute.meta(), &[], &mut clauses)?;
        }
    }
    Ok(clauses)
}

/// A clause's keyword without its prefix, and the `cfg` predicate that the prefix stands for.
fn keyword(name: &str) -> Option<(&str, Option<&'static str>)> {
    Some(match name {
        "requires" | "ensures" | "invariant" | "constraint" | "signals" | "assignable" | "pure" | "decreases"
        | "case" | "helper" | "contract" => (name, None),
        "debug_requires" | "debug_ensures" | "debug_invariant" => (&name[6..], Some("debug_assertions")),
        "test_requires" | "test_ensures" | "test_invariant" => (&name[5..], Some("test")),
        _ => return None,
    })
}

pub(crate) fn is_contract(meta: Meta<'_>) -> bool {
    let arguments = meta.arguments.map(Token::inside).unwrap_or_default();
    match meta.name() {
        _ if at(arguments, 0) == "@" => false,
        "cfg_attr" => {
            matches!(&split(arguments, ",")[..], [_, all @ ..] if !all.is_empty() && all.iter().all(|one| is_contract(Meta::new(one))))
        }
        // Test frameworks have a `case` too.
        "case" => meta.may_be_ours() && keyword(at(arguments, 0)).is_some(),
        name => keyword(name).is_some() && meta.may_be_ours(),
    }
}

pub(crate) fn parse_meta(meta: Meta<'_>, only_if: &[Rust], clauses: &mut Vec<Clause>) -> syn::Result<()> {
    let arguments = meta.arguments.map(Token::inside).unwrap_or_default();
    if meta.name() != "cfg_attr" {
        return parse_clause(meta.name(), meta.span(), arguments, only_if, clauses);
    }
    let parts = split(arguments, ",");
    let Some((predicate, parts)) = parts.split_first() else { return Ok(()) };
    let mut only_if = only_if.to_vec();
    only_if.push(Rust(predicate.to_vec()));
    for part in parts {
        parse_meta(Meta::new(part), &only_if, clauses)?;
    }
    Ok(())
}

pub(crate) fn parse_clause(
    name: &str,
    span: Span,
    arguments: &[Token],
    only_if: &[Rust],
    clauses: &mut Vec<Clause>,
) -> syn::Result<()> {
    let Some((keyword, predicate)) = keyword(name) else {
        let help = "help: a clause is `requires`, `ensures`, `invariant`, `constraint`, `signals`, `assignable`, `pure`, \
                    `decreases` or `case`";
        return Err(Error::new(span, format!("expected a clause\n{help}")));
    };
    let mut only_if = only_if.to_vec();
    if let Some(predicate) = predicate {
        only_if.push(Rust(vec![Token::new(proc_macro2::Ident::new(predicate, Span::call_site()))]));
    }
    let mut parts = split(arguments, ",");
    let message = take_message(&mut parts)?;
    let usage = |example: &str| Error::new(span, format!("expected `{name}{example}`"));
    let (mut claims, mut listed, mut inner) = (Vec::new(), Vec::new(), Vec::new());
    if let ("decreases", [[tuple]]) = (keyword, &parts[..])
        && tuple.is("(")
    {
        parts = split(tuple.inside(), ",");
    }
    for &part in &parts {
        match keyword {
            _ if part.is_empty() => {
                return Err(Error::new(span, format!("`{name}` has a comma with nothing before it")));
            }
            "contract" => parse_meta(nested(part)?, &only_if, &mut inner)?,
            "case" => parse_meta(nested(part)?, &[], &mut inner)?,
            "pure" | "helper" => return Err(usage("")),
            "assignable" | "decreases" => listed.push(Rust(unwrapped(part).to_vec())),
            "signals" => claims.push(signal(part)?),
            "requires" => claims.push(Claim::Requires(Condition::parse(part)?)),
            "ensures" => claims.push(Claim::Ensures(Condition::parse(part)?)),
            "invariant" => claims.push(Claim::Invariant(Condition::parse(part)?)),
            _ => claims.push(Claim::Constraint(Condition::parse(part)?)),
        }
    }
    for clause in &mut inner {
        clause.message = clause.message.take().or(message.clone());
    }
    match keyword {
        "contract" => clauses.append(&mut inner),
        "case" => claims.push(Claim::Case(inner)),
        "helper" => claims.push(Claim::Helper),
        "pure" | "assignable" => claims.push(Claim::Assignable(listed)),
        "decreases" if parts.is_empty() => return Err(usage("(measure)")),
        "decreases" => claims.push(Claim::Decreases(listed)),
        "signals" if parts.is_empty() => return Err(usage("(Err(pattern) => condition)")),
        _ if parts.is_empty() => return Err(usage("(condition)")),
        _ => {}
    }
    for claim in claims {
        clauses.push(Clause { claim, only_if: only_if.clone(), message: message.clone(), span });
    }
    Ok(())
}

fn take_message(parts: &mut Vec<&[Token]>) -> syn::Result<Option<String>> {
    match parts.last().map(|last| unwrapped(last)) {
        Some([last]) if last.kind() == Kind::Literal && last.text().starts_with(['"', 'r']) => {
            parts.pop();
            Ok(Some(syn::parse2::<syn::LitStr>(quote!(#last))?.value()))
        }
        _ => Ok(None),
    }
}

/// A clause of `contract` or `case`.
fn nested(tokens: &[Token]) -> syn::Result<Meta<'_>> {
    let (meta, tokens) = (Meta::new(tokens), unwrapped(tokens));
    match tokens.get(meta.path.len() + usize::from(meta.arguments.is_some())) {
        Some(extra) if meta.path.is_empty() => {
            Err(Error::new(extra.span(), "expected a clause, as in `requires(n > 0)`"))
        }
        Some(extra) => Err(Error::new(extra.span(), "expected a clause's parentheses, then a comma")),
        None => Ok(meta),
    }
}

fn signal(tokens: &[Token]) -> syn::Result<Claim> {
    match tokens.split_at(first_of(tokens, 0, &["=>"])) {
        (exit @ [_, ..], [_, condition @ ..]) if !condition.is_empty() => {
            let is_panic = matches!(exit, [word] if word.text().eq_ignore_ascii_case("panic"));
            Ok(Claim::Signals((!is_panic).then(|| Rust(exit.to_vec())), Condition::parse(condition)?))
        }
        _ => Err(Error::new(tokens[0].span(), "expected `Err(pattern) => condition` or `panic => condition`")),
    }
}
