//! JTPL.

use super::{convert, verdicts};

/// The verdicts on rows of an event and the signal `p`.
fn on(formula: &str, rows: &str) -> String {
    verdicts("p.jtpl", formula, "", &format!("event,p/{rows}"))
}

#[test]
fn a_call_belongs_to_what_is_before_its_event_and_an_outcome_to_what_is_after() {
    assert_eq!(on("after a called always p", "a,0/a.ok,1/other,0"), "hhv");
    assert_eq!(on("after a normal always p", "a,0/a.err,0/a.ok,0"), "hhv");
    assert_eq!(on("always p unless a called", "b,1/a,0"), "hv");
    assert_eq!(on("always p unless a terminates", "a,1/a.err,0"), "hs");
    assert_eq!(on("always p unless a called, b normal", "b,1/a,1"), "hs");
    assert_eq!(on("before a called eventually p", "b,0/a,1"), "hs");
    assert_eq!(on("before a exceptional (eventually p)", "a,0/a.err,1"), "hv");
}

#[test]
fn until_needs_its_event_and_before_excuses_a_trace_without_it() {
    assert_eq!(on("always p until a called", "b,1/a,1"), "ps");
    assert_eq!(on("before a called always p", "b,0/a,1"), "hv");
    assert_eq!(on("after a called eventually p", "a,1/a.ok,0/b,1"), "pph");
    assert_eq!(on("between a normal b called (never p | eventually !p)", "a.ok,1/c,0/b,1/a.ok,1/b,1"), "pphpv");
    assert_eq!(
        on("after a called with p (always !p & eventually true) until b called under variant n for c", "a,0/a,1/b,0"),
        "hph"
    );
}

#[test]
fn enabled_judges_the_outcome_of_a_call_that_is_made_in_the_scope() {
    let formula = "\\after Card.begin(short) \\normal \\always commit() enabled unless commit called;
        always commit not enabled unless Card.begin normal";
    assert_eq!(on(formula, "commit,/commit.err,/Card.begin.ok,/commit,/commit.err,"), "hhhhv");
    assert_eq!(on(formula, "Card.begin.ok,/commit,/commit.ok,/commit,/commit.err,"), "hhhhh");
    assert_eq!(on(formula, "commit,/commit.ok,"), "hv");
    assert_eq!(on("always next enabled with p", "next,0/next.err,1/next,1/next.err,0"), "hhhv");
}

#[test]
fn events_are_counted_and_conditions_are_jmls() {
    assert_eq!(on("at most 2 a called, b normal", "a,/b,/b.ok,/a,"), "hhhv");
    assert_eq!(on("at most 1 (a called), (b called, c called)", "a,/c,"), "hv");
    assert_eq!(on("always p != 010 + 0X10 + 0b1 + 1_000L + 0xFFFFFFFF", "a,0/a,1024"), "hv");
    assert_eq!(on("after a called at most 1 b called", "b,/b,/a,/b,/b,"), "hhhhv");
    let trace = "size(),open,log == null/3,1,0/9,0,1/2,1,1";
    assert_eq!(
        verdicts("p.jtpl", "always open == true ==> size() * 2 <= MAX && log != null", "--param MAX=6", trace),
        "hhv"
    );
}

#[test]
fn what_a_trace_cannot_show_is_refused_at_its_line() {
    convert("p.jtpl", "always p;\nalways \\old(n) < n", "").refused(&["`\\old` cannot be imported", "p.jtpl:2:8"]);
    convert("p.jtpl", "after f(int) called always f(byte) enabled", "").refused(&["`f` is overloaded"]);
    convert("p.jtpl", "always (short) (n + 1) > 0", "").refused(&["a cast cannot be imported", "p.jtpl:1:9"]);
    convert("p.jtpl", "after f starts always p", "").refused(&["`called`, `normal`", "p.jtpl:1:9"]);
}
