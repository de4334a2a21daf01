//! Finds clauses that stand in the wrong place, or read what does not exist there.

use super::syntax::{
    Claim, Clause,
    operators::{past_fields, without_stars},
    quantified,
};
use crate::item::{Function, Receiver};
use crate::token::{Token, at, before, find, find_name, is_name};
use syn::Error;

/// What clauses are written on.
#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Function(&'a Function),
    Case(&'a Function),
    Loop,
    /// An impl block or a trait.
    Type,
}

/// Drops each clause that is in error.
pub fn retain_valid(clauses: &mut Vec<Clause>, owner: Owner<'_>, errors: &mut Vec<Error>) {
    for clause in std::mem::take(clauses) {
        match check(&clause, owner) {
            Ok(()) => clauses.push(clause),
            Err(error) => errors.push(error),
        }
    }
}

fn check(clause: &Clause, owner: Owner<'_>) -> syn::Result<()> {
    let refuse = |message: &str| Err(Error::new(clause.span, message));
    match (&clause.claim, owner) {
        (Claim::Requires(condition), Owner::Function(function) | Owner::Case(function)) => {
            timeless(&condition.source.0, "a precondition", has_parameter(function, "ret"))
        }
        (Claim::Invariant(condition), Owner::Function(function)) => {
            timeless(&condition.source.0, "an invariant", has_parameter(function, "ret"))
        }
        (Claim::Invariant(condition), Owner::Loop) => timeless(&condition.source.0, "a loop invariant", true),
        (Claim::Invariant(condition), Owner::Type) => timeless(&condition.source.0, "an invariant", false),
        (Claim::Decreases(measures), Owner::Function(_) | Owner::Loop) => {
            let may_name_ret = !matches!(owner, Owner::Function(function) if !has_parameter(function, "ret"));
            measures.iter().try_for_each(|measure| timeless(&measure.0, "a measure", may_name_ret))
        }
        (Claim::Constraint(condition), Owner::Type) => {
            resultless(&condition.source.0, "a constraint, which is about every method")?;
            well_formed(&condition.source.0)
        }
        (Claim::Signals(None, condition), Owner::Function(function) | Owner::Case(function)) => {
            if function.signature.constness.is_some() {
                return refuse("a `const fn` cannot catch a panic to check this clause");
            } else if function.has_attribute("track_caller") {
                return refuse("catching a panic to check this clause would hide the caller from `#[track_caller]`");
            }
            resultless(&condition.source.0, "a clause about a panic")?;
            well_formed(&condition.source.0)
        }
        (Claim::Ensures(condition) | Claim::Signals(_, condition), Owner::Function(_) | Owner::Case(_)) => {
            well_formed(&condition.source.0)
        }
        (Claim::Assignable(places), Owner::Function(function) | Owner::Case(function)) => {
            places.iter().try_for_each(|place| assignable(&place.0, function))
        }
        (Claim::Case(clauses), Owner::Function(function)) => {
            clauses.iter().try_for_each(|clause| check(clause, Owner::Case(function)))
        }
        (Claim::Helper, Owner::Function(_)) => Ok(()),
        (_, Owner::Function(_)) => {
            refuse("`constraint` goes on an impl block or a trait\nhelp: for one function, use `ensures`")
        }
        (_, Owner::Case(_)) => refuse("a case holds `requires`, `ensures`, `signals`, `assignable` and `pure`"),
        (_, Owner::Loop) => refuse("a loop takes `invariant` and `decreases`"),
        (_, Owner::Type) => {
            refuse("this clause goes on a function; an impl block or a trait takes `invariant` and `constraint`")
        }
    }
}

pub fn is_old(tokens: &[Token], place: usize) -> bool {
    tokens[place].is("old") && at(tokens, place + 1) == "(" && is_name(tokens, place)
}

fn has_parameter(function: &Function, name: &str) -> bool {
    function.signature.parameters().iter().any(|parameter| find_name(&parameter.pattern, name).is_some())
}

/// Checks a clause that is about one moment.
fn timeless(tokens: &[Token], what: &str, may_name_ret: bool) -> syn::Result<()> {
    if let Some(old) = find(tokens, &mut is_old) {
        let help = "help: it reads the state at entry from `ensures`, `signals` or `constraint`";
        return Err(Error::new(old.span(), format!("`old` has no meaning in {what}\n{help}")));
    } else if !may_name_ret {
        resultless(tokens, what)?;
    }
    well_formed(tokens)
}

fn resultless(tokens: &[Token], what: &str) -> syn::Result<()> {
    let binds = &mut |tokens: &[Token], place: usize| {
        tokens[place].is("ret") && (matches!(at(tokens, place + 1), "|" | "in") || before(tokens, place) == "let")
    };
    let Some(ret) = find_name(tokens, "ret").filter(|_| find(tokens, binds).is_none()) else { return Ok(()) };
    Err(Error::new(ret.span(), format!("there is no `ret` in {what}\nhelp: `ensures` reads the function's result")))
}

fn well_formed(tokens: &[Token]) -> syn::Result<()> {
    let mut outcome = Ok(());
    find(tokens, &mut |tokens, place| {
        if is_old(tokens, place) {
            let argument = tokens[place + 1].inside();
            outcome = match super::syntax::operators::split(argument, ",").len() {
                1 => resultless(argument, "`old`, which is read at entry"),
                _ => Err(Error::new(tokens[place].span(), "`old` takes one expression")),
            };
        } else if tokens[place].is_word()
            && let Some(Err(error)) = quantified(tokens, place)
        {
            outcome = Err(error);
        }
        outcome.is_err()
    });
    outcome
}

fn assignable(place: &[Token], function: &Function) -> syn::Result<()> {
    let path = without_stars(place);
    let mut end = past_fields(path, 0);
    while at(path, end) == "[" {
        end = past_fields(path, end);
    }
    let Some(root) = path.first().filter(|root| root.is_word() && end == path.len()) else {
        let message = "expected a place, such as `self.count`, `self.items[i]` or `*buffer`";
        return Err(Error::new_spanned(crate::token::stream(place), message));
    };
    if root.is("self") && function.receiver() == Receiver::None {
        return Err(Error::new(root.span(), format!("`{}` has no `self`", function.name())));
    } else if !root.is("self") {
        let help = "a frame lists places in `self` and in the parameters".to_owned();
        function.parameter(root.text().trim_start_matches("r#"), root.span(), help)?;
    }
    Ok(())
}
