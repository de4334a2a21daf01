//! The oracle's separate methods, checked against each other on generated properties.
//! A mistake in one of them would otherwise be blamed on the compiler.

use enforce_oracle::generate::{self, Family};
use enforce_oracle::*;

fn cases(families: &[Family]) -> impl Iterator<Item = (Oracle, Trace)> {
    families.iter().flat_map(|&family| {
        (0..40).map(move |seed| {
            let oracle = Oracle::new(&generate::property(family, seed));
            let trace = generate::trace(&oracle, seed);
            (oracle, trace)
        })
    })
}

fn prefix(trace: &Trace, rows: usize) -> Trace {
    Trace { rows: trace.rows[..rows].to_vec() }
}

#[test]
fn a_property_depends_only_on_its_seed() {
    for family in Family::ALL {
        assert_eq!(generate::property(family, 1).to_string(), generate::property(family, 1).to_string());
    }
}

#[test]
fn the_tableau_agrees_with_the_pointwise_definitions() {
    for (oracle, trace) in cases(&[Family::Events, Family::Signals, Family::Data]) {
        let Requirement::Require(formula) = &oracle.property().requirements[0] else { unreachable!() };
        for (row, verdict) in oracle.judge(&trace).verdicts.into_iter().enumerate() {
            let truth = oracle.truth(formula, &prefix(&trace, row + 1), None);
            if let (Some(Verdict::Pending | Verdict::Holding), Some(&(_, holds))) = (verdict, truth.first()) {
                assert_eq!(verdict == Some(Verdict::Holding), holds, "row {row} of {}", oracle.property());
            }
        }
    }
}

/// Whether `regex` matches these steps, by trying every way to split them.
fn matches(regex: &Regex, span: (usize, usize), holds: &dyn Fn(&Formula, usize) -> bool) -> bool {
    let (from, to) = span;
    let step = |condition: &Formula| to == from + 1 && holds(condition, from);
    let split = |first: &Regex, rest: &Regex, least: usize| {
        (from + least..=to).any(|middle| matches(first, (from, middle), holds) && matches(rest, (middle, to), holds))
    };
    match regex {
        Regex::Any => step(&Formula::Constant(true)),
        Regex::Event(event) => step(&Formula::Event(*event)),
        Regex::Except(event) => step(&!Formula::Event(*event)),
        Regex::Condition(condition) => step(condition),
        Regex::Complement(inner) => !matches(inner, span, holds),
        Regex::Star(inner) => from == to || split(inner, regex, 1),
        Regex::Plus(inner) => split(inner, &Regex::Star(inner.clone()), 0),
        Regex::Optional(inner) => from == to || matches(inner, span, holds),
        Regex::Repeat(inner, least, most) => {
            let rest = || Regex::Repeat(inner.clone(), least.saturating_sub(1), most - 1);
            (*least == 0 && from == to) || (*most > 0 && split(inner, &rest(), 0))
        }
        Regex::Sequence(first, second) => split(first, second, 0),
        Regex::Both(left, right) => matches(left, span, holds) && matches(right, span, holds),
        Regex::Either(left, right) => matches(left, span, holds) || matches(right, span, holds),
    }
}

#[test]
fn derivatives_agree_with_backtracking() {
    for (oracle, mut trace) in cases(&[Family::Regex]) {
        trace.rows.retain(|row| row.step.is_some());
        trace.rows.truncate(7);
        let holds = |condition: &Formula, row: usize| oracle.truth(condition, &trace, None)[row].1;
        let judgement = oracle.judge(&trace);
        for row in 0..trace.rows.len() {
            let (expected, found) = match &oracle.property().requirements[0] {
                Requirement::Match(regex) => {
                    (matches(regex, (0, row + 1), &holds), judgement.verdicts[row] >= Some(Verdict::Holding))
                }
                Requirement::Never(regex) => (
                    (0..=row).any(|from| matches(regex, (from, row + 1), &holds)),
                    judgement.must.iter().any(|report| report.row == row),
                ),
                _ => unreachable!(),
            };
            assert_eq!(expected, found, "row {row} of {}", oracle.property());
        }
    }
}

#[test]
fn what_an_enforcer_lets_through_is_never_reported() {
    for (oracle, trace) in cases(&[Family::Enforcer, Family::Uncontrollable, Family::KeyedEnforcer]) {
        let passed = trace.rows.iter().zip(oracle.enforce(&trace));
        let rows = passed.map(|(row, passes)| Row { time: row.time, step: row.step.clone().filter(|_| passes) });
        assert!(oracle.judge(&Trace { rows: rows.collect() }).allows(&[]), "{}", oracle.property());
    }
}

#[test]
fn a_report_that_is_due_is_never_unfounded() {
    for (oracle, trace) in cases(&[Family::BoundedPast, Family::BoundedFuture, Family::BoundedNested]) {
        for failure in oracle.failures(&trace) {
            assert!(failure.is_covered_by(&failure.due));
            assert!(!oracle.is_unfounded(&trace, &failure.due, 0), "{failure:?} of {}", oracle.property());
        }
    }
}
