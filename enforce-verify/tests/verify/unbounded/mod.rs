//! The region engine: against the explicit one, against counting, and on the examples.

mod agreement;
mod arithmetic;
mod fast;
mod liveness;
mod models;

use enforce_verify::{Design, Finding, Options, Selection, read_fast};

/// A FAST file with one state, whose transitions are each a guard and an action.
fn counters(variables: &str, transitions: &[(&str, &str)], init: &str, bad: &str) -> String {
    let transition = |(number, (guard, action)): (usize, &(&str, &str))| {
        format!("transition t{number} := {{ from := q; to := q; guard := {guard}; action := {action}; }};\n")
    };
    let transitions = String::from_iter(transitions.iter().enumerate().map(transition));
    let regions = format!("Region init := {{{init}}}; Region bad := {{{bad}}};");
    format!("model m {{ var {variables}; states q;\n{transitions}}} strategy s {{ {regions} }}")
}

#[track_caller]
fn finding(fast: &str) -> Finding {
    let (design, mut findings) =
        (Design { models: vec![read_fast(fast).unwrap()], properties: Vec::new() }, Vec::new());
    let verification = design.prepare(&design.models[0], &Selection::default()).unwrap();
    verification.run(Options::default(), &mut |finding| findings.push(finding)).unwrap();
    findings.remove(0)
}
