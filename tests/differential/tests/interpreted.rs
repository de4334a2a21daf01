//! The compiler and the interpreter agree with the oracle on seeded properties. `ENFORCE_SEEDS` runs more of them.

use enforce_compiler::{Depth, Plan, Severity, Source, compile};
use enforce_differential::{interpret, is_beyond_oracle, is_comparable, seeds};
use enforce_oracle::generate::{self, Family};
use enforce_oracle::{Mechanism, Oracle, Property, Refusal, Ruling, Trace};

fn agrees(family: Family) {
    let mut skipped = 0;
    for property in seeds().map(|seed| generate::property(family, seed)) {
        let (oracle, compiled) =
            (Oracle::new(&property), compile(Source::File(&property.to_string()), Depth::Analysis));
        if is_beyond_oracle(&property, &compiled) || !is_comparable(&compiled.properties[0].plan) {
            skipped += 1;
            continue;
        }
        assert!(!compiled.has_errors(), "{property}\n{:?}", compiled.diagnostics);
        let (plan, analysis) = (&compiled.properties[0].plan, compiled.properties[0].analysis.as_ref().unwrap());
        if let Some(class) = oracle.class() {
            let said = (analysis.safety, analysis.cosafety, analysis.monitorable);
            assert_eq!(said, (class.safety, class.cosafety, Some(class.monitorable)), "{property}");
        }
        for trace in (0..5).map(|seed| generate::trace(&oracle, seed)) {
            interpret(plan, &oracle, &trace).assert_agrees(&oracle, &trace);
        }
    }
    assert!(skipped * 5 < seeds().end, "{skipped} properties were not compared");
}

macro_rules! families {
    ($($test:ident: $family:ident,)*) => {$(
        #[test]
        fn $test() {
            agrees(Family::$family);
        }
    )*};
}

families! {
    formulas_over_events_agree: Events,
    formulas_over_signals_agree: Signals,
    formulas_over_data_agree: Data,
    regexes_agree: Regex,
    timed_automata_agree: TimedAutomaton,
    automata_with_variables_agree: Variables,
    several_requirements_agree: Several,
    keyed_properties_agree: Keyed,
    enforcers_agree: Enforcer,
    enforcers_with_uncontrollable_events_agree: Uncontrollable,
    keyed_enforcers_agree: KeyedEnforcer,
    bounded_past_formulas_agree: BoundedPast,
    bounded_future_formulas_agree: BoundedFuture,
    nested_bounded_formulas_agree: BoundedNested,
    ranges_with_two_ends_agree: TwoEnded,
    counts_of_the_future_agree: CountAhead,
}

/// Checks that the reports of a property with one piece are exactly its failed obligations, and counts them.
fn reports_each_failure_once(plan: &Plan, oracle: &Oracle, trace: &Trace) -> usize {
    let mut due = Vec::from_iter(oracle.failures(trace).iter().map(|one| (one.due.row, one.due.deadline)));
    let mut reported = interpret(plan, oracle, trace).reported();
    due.dedup();
    reported.sort_unstable();
    assert_eq!(reported, due, "{}\n{trace:?}", oracle.property());
    due.len()
}

#[test]
fn with_a_capacity_each_failed_obligation_is_reported_once() {
    let mut compared = 0;
    let families = [Family::TwoEnded, Family::BoundedFuture, Family::BoundedNested];
    for property in seeds().flat_map(|seed| families.map(|family| generate::property(family, seed))) {
        let text = property.to_string();
        let with_room = format!("{} capacity 1000; }}", &text[..text.rfind('}').unwrap()]);
        let (oracle, compiled) = (Oracle::new(&property), compile(Source::File(&with_room), Depth::Plan));
        let plan = &compiled.properties[0].plan;
        // A machine with no clock has exact verdicts, so it can report before the steps show the failure.
        let has_range_ahead = !plan.circuits.is_empty() || !plan.clocks.is_empty();
        if !compiled.has_errors() && property.key.is_none() && plan.parts() == 1 && has_range_ahead {
            let traces = (0..5).map(|seed| generate::trace(&oracle, seed));
            compared += traces.map(|trace| reports_each_failure_once(plan, &oracle, &trace)).sum::<usize>();
        }
    }
    assert!(compared > 200, "only {compared} reports were compared");
}

#[test]
fn a_past_form_with_few_triggers_reports_each_failed_obligation_once() {
    let mut compared = 0;
    for property in seeds().map(|seed| generate::property(Family::TwoEnded, seed)) {
        let compiled = compile(Source::File(&property.to_string()), Depth::Plan);
        let (oracle, plan) = (Oracle::new(&property), &compiled.properties[0].plan);
        let is_watch =
            plan.circuits.is_empty() && plan.clocks.is_empty() && plan.registers.iter().any(|one| one.breach.is_some());
        if is_watch && property.key.is_none() && plan.parts() == 1 && property.has_one_demand() {
            let is_crowded = |trace: &Trace| trace.rows.windows(9).any(|rows| rows[8].time - rows[0].time <= 10);
            let traces = (0..5).map(|seed| generate::trace(&oracle, seed)).filter(|trace| !is_crowded(trace));
            compared += traces.map(|trace| reports_each_failure_once(plan, &oracle, &trace)).sum::<usize>();
        }
    }
    assert!(compared > 20, "only {compared} reports were compared");
}

#[test]
fn the_compiler_refuses_what_the_oracle_does() {
    let mut refusals = 0;
    for family in Family::ALL.into_iter().filter(|family| !family.is_bounded()) {
        for property in seeds().map(|seed| generate::candidate(family, seed)) {
            let compiled = compile(Source::File(&property.to_string()), Depth::Plan);
            let error = compiled.diagnostics.iter().find(|error| error.severity == Severity::Error);
            let reasons: &[&str] = match Oracle::new(&property).ruling() {
                Ruling::Unknown => continue,
                Ruling::Accepted if is_beyond_oracle(&property, &compiled) => continue,
                _ if !is_comparable(&compiled.properties[0].plan) => continue,
                Ruling::Accepted => &[],
                // The compiler refuses a first step only if it violates whatever its data are.
                Ruling::Refused(Refusal::NeedsCreation) if !compiled.properties[0].plan.conditions.is_empty() => {
                    continue;
                }
                Ruling::Refused(Refusal::AlreadyViolated) => &["violated before any step"],
                Ruling::Refused(Refusal::AlreadySatisfied) => &["satisfied before any step"],
                Ruling::Refused(Refusal::NeedsCreation) => &["as a first step"],
                // The compiler lets the empty trace satisfy several requirements together.
                Ruling::Refused(Refusal::NoFiniteTrace) if property.requirements.len() > 1 => continue,
                // An enforcer can fail for several reasons at once.
                Ruling::Refused(_) => &["no finite trace", "can force a violation", "time alone"],
            };
            let agrees =
                error.map_or(reasons.is_empty(), |error| reasons.iter().any(|why| error.message.contains(why)));
            assert!(agrees, "expected {reasons:?}, found {error:?}\n{property}");
            refusals += usize::from(error.is_some());
        }
    }
    assert!(refusals > 0);
}

/// An enforcer has ranges as clocks where it must foresee uncontrollable events, so this is another translation.
#[test]
fn enforcers_of_bounded_formulas_never_let_a_violation_out() {
    let mut enforced = 0;
    for (family, seed) in [Family::BoundedPast, Family::BoundedFuture, Family::BoundedNested, Family::TwoEnded]
        .into_iter()
        .flat_map(|family| seeds().map(move |seed| (family, seed)))
    {
        let mut property = Property { mechanism: Some(Mechanism::Suppress), ..generate::property(family, seed) };
        property.events.iter_mut().take(seed as usize % 2).for_each(|event| event.controllable = event.creation);
        let compiled = compile(Source::File(&property.to_string()), Depth::Plan);
        if compiled.has_errors() || !is_comparable(&compiled.properties[0].plan) {
            continue;
        }
        let (plan, oracle) =
            (&compiled.properties[0].plan, Oracle::new(&Property { mechanism: None, ..property.clone() }));
        for trace in (0..5).map(|seed| generate::trace(&oracle, seed)) {
            let run = interpret(plan, &oracle, &trace);
            run.assert_agrees(&oracle, &trace);
            let output = Trace { rows: run.passed_rows(&trace) };
            assert!(oracle.failures(&output).is_empty(), "{property}\n{output:?}");
            let all_controllable = property.events.iter().all(|event| event.controllable);
            assert!(
                !all_controllable || output == trace || run.has_reports(),
                "correct input is changed\n{property}\n{trace:?}"
            );
        }
        enforced += 1;
    }
    assert!(enforced > 50, "only {enforced} could be enforced");
}
