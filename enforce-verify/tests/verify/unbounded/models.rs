//! Unbounded `model`s: the examples, their broken variants, and what clocks and lossy channels mean.

use crate::support::{outcome, reason, run};
use enforce_compiler::{Depth, Source, compile};
use enforce_verify::{Options, Verdict, read_models, unreachable_parts, with_constant};

#[track_caller]
fn outcomes(text: &str) -> String {
    Vec::from_iter(run(text, Options::default()).0.iter().map(outcome)).join(" ")
}

#[test]
fn each_example_holds_and_its_broken_variant_has_a_trace() {
    for (text, constant, value) in [
        (include_str!("../../../../examples/models/ticket.enf"), "SLACK", "1"),
        (include_str!("../../../../examples/models/mesi.enf"), "INVALIDATES", "false"),
        (include_str!("../../../../examples/models/fischer.enf"), "WAIT", "1ms"),
        (include_str!("../../../../examples/models/alternating-bit.enf"), "CHECKS_ACKS", "false"),
        (include_str!("../../../../examples/models/lease.enf"), "HONOURED", "9s"),
    ] {
        assert_eq!(outcomes(text).replace("holds", "").trim(), "", "{constant}");
        let (findings, _) = run(&with_constant(text, constant, value).unwrap(), Options::default());
        let is_traced =
            |verdict: &Verdict| matches!(verdict, Verdict::Fails(run) if run.trace.rows.len() > 2 && !run.is_stuck);
        assert!(findings.iter().any(|finding| is_traced(&finding.verdict)), "{constant}: {findings:?}");
    }
}

#[test]
fn a_deadlock_is_a_state_from_which_no_wait_leads_to_a_step() {
    let model = |stay, guard| {
        format!("model M {{ clock x; process P {{ state A {stay} {{ go if {guard} {{ reset x; }} }} }} }}")
    };
    assert_eq!(outcomes(&model("", "x >= 2s")), "holds");
    assert_eq!(outcomes(&model("while x <= 3s", "x >= 2s")), "holds");
    assert_eq!(outcomes(&model("", "x <= 2s")), "1");
    assert_eq!(outcomes(&model("while x < 2s", "x >= 2s")), "0");
}

#[test]
fn a_process_that_waits_for_a_lost_message_is_deadlocked() {
    let text = "model M { channel c: bool lossy;
        process P { state A { ask -> B { send c(true); } } state B { hear -> A { receive c(_); } } } }";
    assert_eq!(outcomes(text), "2");
    assert_eq!(outcomes(&text.replace("hear", "again { send c(true); } hear")), "holds");
}

#[test]
fn a_clock_can_be_compared_with_a_parameter() {
    let text = "model M { clock x; var limit: int = any; initially limit > 0; allow deadlock;
        process P { state A while x <= limit * 1s { go if x >= 3s -> B; } state B; }
        invariant P.B -> limit >= 3; invariant P.B -> limit >= 4; }";
    assert_eq!(outcomes(text), "holds 2");
    assert_eq!(outcomes(&text.replace("allow", "represent x as zone; allow")), "undecided");
}

#[test]
fn faults_are_found_among_unbounded_values() {
    let text = "model M { var n: int = 0, small: 0..100 = 0;
        process P { state A { up { n += 7; } copy { small = n; } } } }";
    assert!(reason(text).contains("does not fit in `small`"));
    assert_eq!(outcomes(&text.replace("copy", "copy if n < 100")), "holds holds");
}

#[test]
fn a_bounded_channel_can_carry_unbounded_values() {
    let text = "model M { channel c: int capacity 2; var n: int = 0, last: int = -1, got: int = -1;
        process P { state A { put { send c(n); n += 1; } get { last = got; receive c(?got); } } }
        invariant got < 0 || got == last + 1; invariant got < 3; }";
    assert_eq!(outcomes(text).split(' ').map(|one| one == "holds").collect::<Vec<_>>(), [true, true, false]);
}

#[test]
fn formulas_see_counters() {
    let text = "model M { var n: int = 0; process P { state A { up if n < 50 { n += 2; } } } allow deadlock;
        require G (n == 4 -> X n == 6); require G (n == 50 -> X n != 50); require F n == 50; ctl EF n == 3; }";
    assert_eq!(outcomes(text), "holds 25 holds undecided");
}

#[test]
fn an_enforcer_can_guard_an_unbounded_model() {
    let text = "property Turns { event up, down; match (up down)*; enforce suppress; }
        model M { var n: int = 0; process P { state A { up { n += 1; } down { n -= 1; } } }
        guard Turns; invariant n == 0 || n == 1; invariant n == 0; }";
    assert!(outcomes(text).ends_with("holds holds holds 1"), "{}", outcomes(text));
}

#[test]
fn zones_forget_what_no_guard_will_read() {
    let text = include_str!("../../../../examples/models/fischer.enf").replace("N: u8 = 3", "N: u8 = 4");
    let (findings, _) = run(&text, Options { states: Some(1500), ..Options::default() });
    assert_eq!(Vec::from_iter(findings.iter().map(outcome)), ["holds", "holds"]);
}

#[test]
fn nothing_holds_past_the_table_of_a_guard() {
    let text = "property Few { event up(k: u8); var n: u32 = 0; enforce suppress;
            automaton { accepting state S { up if n < 100000 { n += 1; } } } }
        model M { var n: int = 0; process P { state A { up(k = 0) { n += 1; } } }
        guard Few; allow deadlock; invariant n < 50000; }";
    assert_eq!(outcomes(text), "undecided undecided undecided");
}

#[test]
fn an_edge_that_waits_for_a_lost_message_has_no_fault() {
    let text = "model M { channel c: bool lossy; var n: 0..=1 = 0; allow deadlock;
        process P { state A { put if n == 0 { n += 1; send c(true); } get { n -= 1; receive c(_); } } } }";
    assert_eq!(outcomes(text), "holds");
    assert_eq!(outcomes(&text.replace("send c(true);", "send c(true); send c(true);")), "2");
}

#[test]
fn mistakes_are_named() {
    for (items, state, message) in [
        ("clock x;", "A while x >= 1s;", "upper bounds"),
        ("clock x;", "A { a { x = 1s; } }", "cannot be assigned"),
        ("clock x;", "A { a takes 1s; }", "only between steps"),
        ("var n: int = 0;", "A { a { reset n; } }", "a clock"),
        ("var n: int = 0; represent n as zone;", "A;", "only a clock"),
        ("clock x, y; represent x as zone; represent y as linear;", "A;", "one representation"),
        ("channel c: int lossy;", "A;", "128 different messages"),
        ("", "A { a(n: int); }", "only a variable or a message"),
    ] {
        let errors = read_models(&format!("model M {{ {items} process P {{ state {state} }} }}")).unwrap_err();
        assert!(errors[0].message.contains(message), "{errors:?}");
    }
}

/// The text of each part of an automaton that is reported as unreachable.
fn unreachable(declarations: &str, states: &str) -> Vec<String> {
    let text = format!("property P {{ {declarations} automaton {{ {states} }} }}");
    let compiled = compile(Source::File(&text), Depth::Analysis);
    assert!(!compiled.has_errors(), "{:?}", compiled.diagnostics);
    let warnings = unreachable_parts(&[&compiled.properties[0].plan], &text);
    warnings.iter().map(|warning| text[warning.span.range()].trim_end_matches(';').into()).collect()
}

#[test]
fn unreachable_states_and_edges_of_a_property_are_found() {
    let pairs = "event up, odd, far; var n: u32 = 0;";
    let states = "accepting state A { up { n += 2; } odd if n == 7 -> B; far if n == 1000000000 -> C; } accepting state B { odd; } accepting state C { far; }";
    assert_eq!(unreachable(pairs, states), ["odd if n == 7 -> B", "B"]);

    let amounts = "event put(k: u32), take(k: u32), fail; var held: i64 = 0;";
    let states = "accepting state A { put { held += k as i64; } take if k as i64 <= held { held -= k as i64; } fail if held < 0; }";
    assert_eq!(unreachable(amounts, states), ["fail if held < 0"]);
    assert_eq!(unreachable(amounts, &states.replace("<= held", "<= held + 1")), [""; 0]);

    let timed = "event tick, early; clock x, y; var n: u8 = 0;";
    let states = "accepting state A { tick if x >= 1s && n < 9 { reset x; n += 1; } early if n == 3 && y < 3s; }";
    assert_eq!(unreachable(timed, states), ["early if n == 3 && y < 3s"]);
    assert_eq!(unreachable(timed, &states.replace("y < 3s", "y <= 3s")), [""; 0]);

    let opaque = "event set(v: f64), hit; var n: u8 = 0;";
    assert_eq!(unreachable(opaque, "accepting state A { set if v > 0.5 { n = 4; } hit if n == 4; }"), [""; 0]);
}

#[test]
fn a_long_run_through_divisions_is_written_out() {
    let text = "model Collatz { var n: int = 27; invariant n != 1;
        process P { state S { halve if n % 2 == 0 { n /= 2; } triple if n % 2 == 1 { n = 3 * n + 1; } } } }";
    assert_eq!(outcomes(text), "holds 111");
}
