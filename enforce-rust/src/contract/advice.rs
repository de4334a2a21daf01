//! Orders a function's checks: invariants and preconditions, the values at entry, the body, and the checks at its exits.

use super::clause::{Check, Checks};
use super::syntax::{Claim, Clause, Condition};
use super::validate::{Owner, retain_valid};
use super::{Setting, Written, all_of, docs, frame, invariant, joined, loops, recursion, traits};
use crate::item::Function;
use crate::weave::Advice;
use enforce_runtime::Obligation;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Error;

/// The advice that checks the function's contract, and a function to put beside it. Its loops are rewritten in place.
pub fn advice(
    function: &mut Function,
    mut written: Written,
    setting: &Setting<'_>,
    errors: &mut Vec<Error>,
) -> (Advice, Option<Function>) {
    let mut clauses = std::mem::take(&mut written.clauses);
    if let Some(first) = clauses.first().filter(|_| traits::is_hidden(function)) {
        let message = "`#[contract_trait]` did not see this clause, so it would not be inherited\n\
                       help: write the attribute by its own name, as `requires` or `enforce::requires`";
        errors.push(Error::new(first.span, message));
    }
    retain_valid(&mut clauses, Owner::Function(function), errors);
    let (mut advice, mut checks) = (Advice::default(), Checks::new(function, function.name()));
    let is_wrapper = setting.inheritance.as_ref().is_some_and(|inheritance| inheritance.is_wrapper);
    checks.hides_caller = is_wrapper;

    let ty = setting.ty.filter(|_| !clauses.iter().any(|clause| matches!(clause.claim, Claim::Helper)));
    let invariants_at_exit = invariant::check(&mut checks, &clauses, ty, &mut advice);
    let excuse = setting.inheritance.as_ref().filter(|_| has_precondition(&clauses)).map(|one| one.excuse());
    let cases = preconditions(&mut checks, &clauses, excuse.as_ref(), &mut advice);
    let applies = excuse.map(|(held, is_excused)| match all_of(&switches(&clauses)) {
        // Unless the other side answers for the call, a precondition that is off is taken to hold.
        Some(is_on) => quote!(#held && (#is_on || !#is_excused)),
        None => quote!(#held),
    });
    exits(&mut checks, &clauses, applies.as_ref(), &mut advice, errors);
    for (case, applies) in cases {
        exits(&mut checks, case, Some(&applies), &mut advice, errors);
    }
    advice.on_result.extend([invariants_at_exit]);
    (advice.entry, advice.read_at_exit) = (checks.at_entry, checks.read_at_exit);

    frame::share_reads(function, &clauses);
    loops::rewrite(function, &mut written, errors);
    let twin = recursion::unchecked_twin(function, &clauses);
    recursion::measure(function, &clauses, &mut advice, errors);
    // A wrapper passes its caller on to the impl, so its body stays out of a closure.
    advice.sees_caller &= !is_wrapper;
    docs::describe(&mut function.attributes, &clauses);
    advice.items.extend([written.uses]);
    (advice, twin)
}

pub fn has_precondition(clauses: &[Clause]) -> bool {
    clauses.iter().any(|clause| match &clause.claim {
        Claim::Case(clauses) => has_precondition(clauses),
        claim => matches!(claim, Claim::Requires(_)),
    })
}

/// Checks the preconditions, and that some case applies. Gives each case with the `bool` that says whether it does.
fn preconditions<'c>(
    checks: &mut Checks<'_>,
    clauses: &'c [Clause],
    excuse: Option<&(Ident, TokenStream)>,
    advice: &mut Advice,
) -> Vec<(&'c [Clause], TokenStream)> {
    let so_far = excuse.map(|(held, _)| quote!(#held));
    let check = |clause| Check { applies: so_far.as_ref(), excuse, ..Check::new(Obligation::Precondition, clause) };
    advice.on_call.extend(so_far.as_ref().map(|held| quote!(let mut #held = true;)));
    for (clause, condition) in requirements(clauses) {
        advice.on_call.extend([checks.check(&check(clause), condition)]);
        advice.sees_caller = true;
    }

    let (mut cases, mut conditions, mut texts, mut none, mut written) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for clause in clauses {
        let Claim::Case(case) = &clause.claim else { continue };
        let (applies, mut parts, mut text) = (checks.fresh("case"), check(clause).conditions(), Vec::new());
        for (clause, condition) in requirements(case) {
            parts.push(checks.holds(clause, condition));
            conditions.push(condition);
            text.push(match &clause.message {
                Some(message) => format!("{} ({message})", condition.source),
                None => condition.source.to_string(),
            });
        }
        let holds = all_of(&parts).unwrap_or(quote!(true));
        advice.on_call.extend([quote!(let #applies: bool = #holds;)]);
        texts.push(text.join(", "));
        none.push(quote!(!#applies));
        written.push(clause);
        // With a precondition off, the case may apply, so it admits the call. It may not, so it demands nothing.
        let is_known = all_of(&switches(case)).map(|is_on| quote!(&& #is_on));
        cases.push((&case[..], quote!(#applies #is_known)));
    }
    if !written.is_empty() {
        let whole = Clause::summing_up(&written, Claim::Case(Vec::new()), Some("no case applies".into()));
        let check = Check { applies: so_far.as_ref(), excuse, ..Check::new(Obligation::Precondition, &whole) };
        let (is_on, fail) = (check.and_then(), checks.fail_together(&check, &texts.join("; "), &conditions));
        let none = joined(&none, quote!(&&));
        advice.on_call.extend([quote!(if #is_on #none { #fail })]);
        advice.sees_caller = true;
    }
    cases
}

/// The conjunction under which all the preconditions among `clauses` are on.
fn switches(clauses: &[Clause]) -> Vec<TokenStream> {
    let mut all = Vec::new();
    for (clause, _) in requirements(clauses) {
        all.append(&mut Check::new(Obligation::Precondition, clause).conditions());
    }
    all
}

fn requirements(clauses: &[Clause]) -> Vec<(&Clause, &Condition)> {
    let mut all = Vec::new();
    for clause in clauses {
        if let Claim::Requires(condition) = &clause.claim {
            all.push((clause, condition));
        }
    }
    all
}

fn exits(
    checks: &mut Checks<'_>,
    clauses: &[Clause],
    applies: Option<&TokenStream>,
    advice: &mut Advice,
    errors: &mut Vec<Error>,
) {
    for clause in clauses {
        let (code, condition) = match &clause.claim {
            Claim::Ensures(condition) | Claim::Signals(Some(_), condition) => (&mut advice.on_result, condition),
            Claim::Signals(None, condition) => {
                let error =
                    Error::new(clause.span, "a clause about a panic needs `std` to catch it").into_compile_error();
                advice.on_call.extend(quote!(::enforce::runtime::without_std!({ #error }, {});));
                (&mut advice.on_panic, condition)
            }
            _ => continue,
        };
        code.extend([checks.check(&Check { applies, ..Check::new(Obligation::Postcondition, clause) }, condition)]);
    }
    errors.extend(frame::check(checks, clauses, applies, &mut advice.on_result).err());
}
