//! What `assume` changes in the commands.

use crate::support::{Folder, apply, monitor};

const WARNED: &str = "property P { event ok, warn, fail; assume always (warn -> next fail); require always !fail; }";

fn trace(events: &str) -> String {
    events.split(' ').zip(1..).fold("time,event\n".into(), |rows, (event, time)| rows + &format!("{time},{event}\n"))
}

fn verdicts(items: &str, events: &str) -> String {
    let folder = Folder::with_spec(format!("property P {{ event a, b, c; {items} }}"));
    let done = folder.pipe("monitor spec.enf - --verdicts", trace(events));
    assert!(done.status < 2, "{}", done.err);
    done.out.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_violation_is_reported_once_it_is_certain() {
    let done = monitor(WARNED, trace("ok warn fail"), "");
    assert_eq!(done.pick("row verdict cause"), ["2 violated step", "3 violated step"]);
}

#[test]
fn a_broken_assumption_has_its_own_words_and_violates_nothing() {
    let spec = "property P { event a, b, c; assume never a a; require always !c; }";
    let done = monitor(spec, trace("a a b"), "");
    assert_eq!(done.pick("row verdict cause requirement"), ["2 broken assumption assume never a a"]);
    assert_eq!(done.status, 1);
    assert!(done.err.ends_with("P: holding, 1 broken assumption\n"), "{}", done.err);
    let text = Folder::with_spec(spec).pipe("monitor spec.enf -", trace("a a")).out;
    assert!(text.contains("`P` has a broken assumption at row 2\n   assumption: assume never a a\n"), "{text}");
}

#[test]
fn every_kind_of_requirement_can_be_assumed() {
    let automaton = "automaton { accepting state S { a -> T; c; } state T { b -> S; } }";
    let formula = "always (a -> next b)";
    for kind in [&format!("{formula};"), &format!("require {formula};"), "match (a b | c)*;", automaton] {
        assert_eq!(verdicts(&format!("assume {kind} require eventually b;"), "c a b"), "pending satisfied satisfied");
    }
    assert_eq!(verdicts("assume never a _* b; require eventually b;", "c a"), "pending violated");
}

#[test]
fn an_assumed_eventually_is_a_promise() {
    assert_eq!(verdicts("assume always (a -> eventually b); require eventually b;", "c a"), "pending satisfied");
}

#[test]
fn nothing_is_concluded_from_a_broken_assumption() {
    assert_eq!(verdicts("assume never b | c; require always !c;", "a b a c"), "satisfied holding holding violated");
}

#[test]
fn an_assumption_with_a_range_is_only_checked() {
    let spec = "property P { event a, b, c; assume always (a -> eventually[..=1s] b); require always !b; }";
    assert_eq!(monitor(spec, trace("a c c"), "").pick("row verdict cause"), ["3 broken deadline"]);
    assert_eq!(verdicts("assume always (a -> eventually[1s..=2s] b); require always !b;", "a"), "holding");
}

#[test]
fn an_unfinished_assumption_is_reported_at_the_end() {
    let done = monitor("property P { event a, b; assume match a b; require eventually b; }", trace("a"), "");
    assert_eq!(done.pick("verdict cause requirement"), ["pending unfinished assume match a b"]);
}

#[test]
fn no_step_is_refused_for_breaking_an_assumption() {
    for mechanism in ["halt", "suppress", "delay", "transaction"] {
        let spec = format!("property P {{ event a, b, c; assume never a a; never c; enforce {mechanism}; }}");
        let done = apply(&spec, &trace("a a b"), "");
        assert_eq!(done.out, trace("a a b"));
        assert!(done.err.ends_with("P: holding, 1 broken assumption\n"), "{}", done.err);
    }
}

#[test]
fn held_rows_go_out_once_acceptance_is_certain_and_the_assumption_follows_the_input() {
    let spec = "property P { event a, b, c; assume match a (c b)?; match a b; enforce delay; }";
    let done = apply(spec, &trace("a c b"), "");
    assert_eq!(done.fine(), "time,event\n2,a\n3,b\n");
}

#[test]
fn assumptions_alone_or_impossible_are_refused() {
    let check = |items: &str| Folder::with_spec(format!("property P {{ event a, b; {items} }}")).run("check spec.enf");
    check("assume always a;").refused(&["`P` has no requirement"]);
    check("assume a && b; never a;").refused(&["`P` assumes what no trace does"]);
    assert!(!check("assume never a a; never b;").err.contains("warning"));
}
