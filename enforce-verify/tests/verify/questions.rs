//! Whether one property implies another.

use crate::formulas::{Formula, Lasso};
use crate::support::seeds;
use enforce_compiler::Source;
use enforce_compiler::runs;
use enforce_verify::{Options, Traces, Verdict, implies};

fn of_formulas(texts: [&str; 2], traces: Traces) -> Verdict {
    let [one, other] = texts.map(|text| runs::compile(Source::Ltl(text)).0.remove(0));
    implies([&one, &other], traces, Options::default()).unwrap()
}

fn word(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Holds => "yes",
        Verdict::Fails(_) => "no",
        Verdict::Undecided(_) => "undecided",
    }
}

/// The answers both ways, for two properties that start with the same `declarations`.
#[track_caller]
fn both_ways(declarations: &str, one: &str, other: &str) -> String {
    let text = format!("property A{declarations} {one} }} property B{declarations} {other} }}");
    let (compiled, errors) = runs::compile(Source::File(&text));
    assert_eq!(errors, [], "{text}");
    let ask = |both| word(&implies(both, Traces::suiting(both), Options::default()).unwrap());
    format!("{} {}", ask([&compiled[0], &compiled[1]]), ask([&compiled[1], &compiled[0]]))
}

#[test]
fn an_answer_on_formulas_is_that_of_the_definitions() {
    let mut answers = [0; 2];
    for seed in seeds(60) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (one, other) = (Formula::new(random, 2, false), Formula::new(random, 2, false));
        let verdict = of_formulas([&one.to_string(), &other.to_string()], Traces::Infinite);
        let tells_apart = |lasso: &Lasso| one.holds_of(lasso) && !other.holds_of(lasso);
        // A trace that tells them apart is also one of all traces, which are searched letter by letter.
        assert!(
            word(&verdict) == "yes" || word(&of_formulas([&one.to_string(), &other.to_string()], Traces::All)) == "no"
        );
        match &verdict {
            Verdict::Fails(run) => {
                let signals = |step: &enforce_verify::ShownStep| {
                    ["a", "b"].map(|name| step.changes.contains(&(name.into(), "true".into())))
                };
                let steps = run.steps.iter().map(|step| (signals(step), 1)).collect();
                assert!(tells_apart(&Lasso { steps, stem: run.repeats_from.unwrap() }), "{one} and {other}: {run:?}");
            }
            _ => assert!(
                word(&verdict) == "yes" && !(0..10).any(|_| tells_apart(&Lasso::new(random))),
                "{one} and {other}"
            ),
        }
        answers[usize::from(word(&verdict) == "yes")] += 1;
    }
    assert!(answers.iter().all(|&count| count >= 5), "{answers:?}");
}

#[test]
fn formulas_with_many_signals_are_compared_on_sets_of_states() {
    let chain = Vec::from_iter((0..6).map(|at| format!("G (p{at} && a{at} && b{at} -> F p{})", at + 1))).join(" && ");
    let answer = |other| word(&of_formulas([&chain, other], Traces::Infinite));
    assert_eq!([answer("G (a0 && b0 && a1 && b1) -> G (p0 -> F p2)"), answer("G (p0 -> F p2)")], ["yes", "no"]);
}

#[test]
fn finite_and_infinite_traces_differ() {
    let answers =
        |texts| [Traces::Finite, Traces::Infinite, Traces::All].map(|traces| word(&of_formulas(texts, traces)));
    assert_eq!(answers(["G F a", "F G a"]), ["yes", "no", "no"]);
    assert_eq!(answers(["!X a", "X !a"]), ["no", "yes", "no"]);
    assert_eq!(answers(["G a", "a"]), ["yes"; 3]);
    assert_eq!(answers(["true", "G a -> F a"]), ["yes"; 3]);
    assert_eq!(answers(["false", "a"]), ["yes"; 3]);
}

#[test]
fn any_kinds_of_requirement_can_be_compared() {
    let events = " { event a, b;";
    assert_eq!(
        both_ways(events, "match (a b)*;", "automaton { accepting state S { a -> T; } state T { b -> S; } }"),
        "yes yes"
    );
    assert_eq!(both_ways(events, "match (a b)*;", "never a a;"), "yes no");
    assert_eq!(both_ways(events, "never a a;", "require always (a -> weak_next b);"), "yes yes");
    assert_eq!(both_ways(events, "match (a b)*;", "require always (a -> eventually b);"), "yes no");
    assert_eq!(
        both_ways(events, "assume never a a; require always (a -> eventually b);", "require always (a -> next b);"),
        "yes yes"
    );
    assert_eq!(
        both_ways("(k: u8) { event a(k), b(k);", "match (a b)*;", "require always (b -> previously a);"),
        "yes no"
    );
}

#[test]
fn data_is_compared_by_its_values() {
    let pay = " { event pay(n: u32, to: str), other;";
    assert_eq!(both_ways(pay, "require always !(n > 100);", "require always !(n >= 500);"), "yes no");
    assert_eq!(both_ways(pay, "require always !(n > 100);", "require always (pay -> n < 101);"), "yes yes");
    assert_eq!(both_ways(pay, r#"require always (pay -> to == "x");"#, r#"require always !(to == "y");"#), "yes no");
    assert_eq!(both_ways(pay, "require always !(n > 100);", "require always !(n / 2 > 100);"), "undecided no");
}

#[test]
fn time_is_compared_at_every_instant() {
    let within = |range: &str| format!("require always (a -> eventually[{range}] b);");
    let events = " { event a, b, c;";
    assert_eq!(both_ways(events, &within("..=2s"), &within("..=3s")), "yes no");
    assert_eq!(both_ways(events, &within("..2s"), &within("..=2s")), "yes no");
    assert_eq!(both_ways(events, &within("..=1s"), "require always (a -> eventually b);"), "yes no");
    let gap = "clock x; automaton { accepting state S { b, c; a -> T { reset x; } } accepting state T { b, c; a if x >= 2s { reset x; } } }";
    assert_eq!(both_ways(events, "require always count[..2s](a) <= 1;", gap), "yes yes");
    assert_eq!(both_ways(events, "require always count[..=2s](a) <= 1;", gap), "yes no");
}
