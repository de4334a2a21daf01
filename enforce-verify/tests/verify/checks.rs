//! What each kind of check says of small models, on both engines. The first outcome is that of `no deadlock`, after that
//! of `no fault` in a model that could have one.

use crate::support::{on, outcome, outcomes, reason, run};
use enforce_verify::{Engine, Options, Verdict};

#[test]
fn the_flags_deadlock_with_both_waiting() {
    let text = include_str!("../../../examples/models/mutex.enf");
    assert_eq!(outcomes(text), "2 holds 2 2");
    let (findings, states) = run(text, Options::default());
    assert_eq!(states, Some(12.0));
    for finding in &findings[2..] {
        let Verdict::Fails(run) = &finding.verdict else { panic!("{finding:?}") };
        let mut entered =
            run.steps[1..].iter().flat_map(|step| &step.changes).filter(|(name, _)| name.starts_with('P'));
        assert!(run.is_stuck && entered.all(|(_, state)| state == "Waiting"), "{run:?}");
    }
}

#[test]
fn peterson_needs_its_fairness() {
    let text = include_str!("../../../examples/models/peterson.enf");
    assert_eq!(outcomes(text), "holds holds holds holds");
    assert_eq!(outcomes(&text.replace(" under weak P", "")), "holds holds lasso holds");
    assert_eq!(outcomes(&text.replace("turn = 1 - i", "turn = i")), "holds 6 lasso holds");
}

#[test]
fn a_server_must_accept_with_strong_fairness() {
    assert_eq!(outcomes(include_str!("../../../examples/models/client-server.enf")), "holds lasso lasso lasso holds");
}

#[test]
fn a_last_state_repeats_for_ever() {
    let model = |rest: &str| format!("model M {{ process P {{ state A {{ go -> B; }} {rest} }}");
    assert_eq!(outcomes(&model("state B; }")), "1");
    assert_eq!(outcomes(&model("accepting state B; }")), "holds");
    let checks =
        "state B; } allow deadlock; require F G P.B; require G F P.A; require G F go; ctl AG EX true; require X X P.B;";
    assert_eq!(outcomes(&model(checks)), "holds 1 1 holds holds");
    let (findings, _) = run(&model("state B; } require G F P.A under unconditional P;"), Options::default());
    assert!(outcome(&findings[1]) == "holds" && findings[1].warning.is_some());
}

#[test]
fn a_violation_counts_only_if_a_fair_run_can_follow() {
    let text = "model M { process P { state A { stay; go -> B; } state B { rest; } } invariant P.A; require X G P.A; }";
    assert_eq!(outcomes(text), "holds 1 1");
    assert_eq!(outcomes(&text.replace("invariant", "fair unconditional stay; invariant")), "holds holds holds");
    assert_eq!(outcomes(&text.replace("invariant", "fair unconditional P.B; invariant")), "holds 1 1");
}

#[test]
fn checks_can_use_patterns() {
    let text = "const MOST = 2;
        pattern Answered(p, q) = always (p -> eventually q);
        pattern Small(n) = n <= MOST;
        model M {
            const MOST = 9;
            var n: 0..4 = 0;
            process P(i: 0..2) { state A { ask -> B { n = (n + 1) % 4; } } state B { answer -> A; } }
            require forall i in 0..2 { Answered(P[i].ask, P[i].A) };
            require forall i in 0..2 { Answered(P[i].ask, P[i].A) } under weak;
            invariant Small(n);
        }";
    assert_eq!(outcomes(text), "holds lasso holds 4");
}

#[test]
fn a_fault_ends_the_checks() {
    let model = |edge: &str| {
        format!(
            "model M {{ var n: 0..3 = 0, a: [bool; 2] = false; process P {{ state S {{ up if n < 2 {{ n += 1; }} {edge} }} }} }}"
        )
    };
    let cases = [
        ("more { n += 1; }", "2", "`n += 1` does not fit in `n`"),
        ("look if a[n];", "2", "`n` is no index of `a`"),
        ("set { a[n] = true; }", "2", "`n` is no index of `a`"),
        ("cut { a[0] = 2 / (n - 1) > 0; }", "1", "divides by zero"),
        ("test { if n > 0 { assert a[0]; } }", "1", "the assertion `a[0]` fails, when P next takes test"),
    ];
    for (edge, steps, why) in cases {
        assert_eq!(outcomes(&model(edge)), steps, "{edge}");
        assert!(reason(&model(edge)).contains(why), "{}", reason(&model(edge)));
    }
    assert_eq!(
        outcomes(&model("look if n >= 2 || !a[n] { a[0] = if n == 0 { true } else { 2 / n > 1 }; }")),
        "holds holds"
    );
    assert_eq!(outcomes(&model("stay; } } invariant !a[n]; process Q { state S {")), "2");
}

#[test]
fn an_edge_that_is_not_enabled_has_no_fault() {
    let model = |edges: &str| {
        format!(
            "model M {{ channel c[2]: 0..3 capacity 2; var n: 0..=2 = 0, k: 0..3 = 0; allow deadlock; process P {{ state A {{ {edges} }} }} }}"
        )
    };
    assert_eq!(outcomes(&model("put { n += 1; send c[0](n); } get { n -= 1; receive c[0](_); }")), "holds");
    assert_eq!(
        outcomes(&model("put { n += 1; send c[k](n); } get { n -= 1; if k == 0 { receive c[k](_); } }")),
        "holds"
    );
    assert_eq!(outcomes(&model("put { n += 2; send c[0](0); }")), "1");
    assert_eq!(outcomes(&model("up if k < 2 { k += 1; } get { receive c[k](_); }")), "2");
    assert_eq!(outcomes(&model("get { receive c[2](_); }")), "0");
}

#[test]
fn wide_ranges_go_to_the_region_engine_only_if_their_values_occur() {
    let bank = |first: u32| {
        let text = format!(
            "model M {{ var a: u32 = {first}, b: u32 = 0; process P {{ state S {{ pay if a > 0 {{ a -= 1; b += 1; }} rest; }} }}
            invariant a + b == {first}; invariant b < 5; require F G !pay; require F a == 0; }}"
        );
        let (findings, states) = run(&text, Options { bytes: 1 << 20, ..Options::default() });
        assert_eq!(Vec::from_iter(findings.iter().map(outcome)).join(" "), "holds holds holds 5 holds lasso");
        states
    };
    assert_eq!([bank(9), bank(4_000_000_000)], [Some(10.0), None]);
}

#[test]
fn a_wide_check_that_no_engine_decides_does_not_cost_the_others() {
    // With so many bits the symbolic engine, which would count to the end, stays out.
    let text = "model M { var a: u32 = 0, b: u32 = 1, spare: [bool; 4096] = false;
        process P { state S { up { a = if a < 4000000000 { a + 1 } else { 0 }; } } }
        ctl AG EF a == 7; invariant a <= 4000000000; require G F up; invariant b == 1; }";
    let (findings, _) = run(text, Options { bytes: 1 << 20, ..Options::default() });
    assert_eq!(Vec::from_iter(findings.iter().map(outcome)).join(" "), "holds holds undecided holds holds holds");
}

#[test]
fn wide_numbers_that_meet_have_small_diagrams() {
    let text = "model M { channel c: u32 capacity 2; var a: u32 = any, b: u32 = 0, seen: bool = false; allow deadlock;
        process P { state S { put { send c(a); } get { receive c(?b); seen = true; } } } invariant seen -> a == b; }";
    let (findings, states) = run(text, Options { bytes: 1 << 26, ..on(Engine::Symbolic) });
    assert_eq!((outcome(findings.last().unwrap()), states), ("holds".into(), Some(6.0 * 2f64.powi(32))));
}

#[test]
fn parts_of_a_formula_that_read_alike_stay_apart() {
    let text = "const MOST = 0; pattern Small(v) = eventually v <= MOST;
        model M { const MOST = 9; var n: 0..4 = 1; process P { state A { stay; } }
        require eventually n <= MOST && Small(n); require Small(n) || eventually n <= MOST; }";
    assert_eq!(outcomes(text), "holds lasso holds");
}

#[test]
fn a_run_that_is_too_long_for_the_memory_is_not_written_out() {
    let text = "model M { var n: 0..=5000 = 0; process P { state A { up if n < 5000 { n += 1; } } } invariant n < 9; }";
    let (findings, _) = run(text, Options { bytes: 1 << 20, ..on(Engine::Explicit) });
    assert!(
        matches!(&findings[1].verdict, Verdict::Undecided(reason) if reason.contains("5000 steps")),
        "{findings:?}"
    );
    assert_eq!(outcome(&findings[2]), "9");
}

#[test]
fn a_conversion_narrows_what_a_property_reads() {
    let model = |top: u16| {
        format!(
            "property P {{ signal small: u8; require always small != 3; }}
            model M {{ var n: 0..1000 = 0; process Q {{ state S {{ _ {{ n = {top} - n % 2; }} }} }} signal small = n as u8; }}"
        )
    };
    assert_eq!([outcomes(&model(255)), outcomes(&model(256))], ["holds holds holds", "1"]);
}

#[test]
fn channels_keep_their_order_and_block() {
    let text = "model M {
        enum Kind { Ping, Pong }
        channel c[2]: (Kind, 0..4) capacity 2;
        var got: [0..4; 2] = 0;
        process Sender { var n: 1..=3 = 1; state S { put(to: 0..2) { send c[to](Ping, n); n = n % 3 + 1; } } }
        process Receiver(i: 0..2) { state S { get { receive c[i](Ping, ?got[i]); } never { receive c[i](Pong, _); } } }
        invariant len(c[0]) + len(c[1]) < 4;
        invariant got[0] != 2;
        require G !never;
        require G (len(c[0]) == 2 -> X !Sender.put[0]);
    }";
    assert_eq!(outcomes(text), "holds 4 3 holds holds");
}

#[test]
fn a_vector_passes_values_and_reads_all_guards_first() {
    let text = "model M {
        var n: 0..4 = any, copy: 0..4 = 0;
        initially n > 1;
        process A { state S { give(v = n) if n > 0 -> T { n = 0; } } accepting state T; }
        process B { state S { take(v: 0..4) if n > 0 -> T { copy = v; } } accepting state T; }
        sync pass = A.give, B.take;
        invariant A.T == B.T && (A.T -> copy > 1);
        invariant copy != 3;
    }";
    assert_eq!(outcomes(text), "holds holds 1");
    assert_eq!(run(text, Options::default()).1, Some(4.0));
}

#[test]
fn operator_words_can_be_names() {
    let text = "model M {
        var next: [0..2; 2] = [1, 0], X: 0..2 = 0, count: 0..2 = 0, sum: bool = false;
        process R { state S { release { X = next[X]; for k in 0..2 { count = max(count, abs(0 - k)); } } } }
        require always (X == 0 -> next X == 1 && next[X] == count * 0 || R.S) && always eventually R.release;
    }";
    assert_eq!(outcomes(text), "holds holds");
}

/// A model of two users of a file, with the properties that it must satisfy.
fn users(properties: &str) -> String {
    format!(
        "{properties} model M {{
            enum Mode {{ Read, Write }}
            var held: 0..=2 = 0;
            process User(u: 0..2) {{
                state Closed {{ think; open(mode: Mode) if held < 2 -> Open {{ held = min(held + 1, 2); }} }}
                state Open {{ close(size = held) -> Closed {{ held = max(held - 1, 0); }} }}
            }}
        }}"
    )
}

#[test]
fn any_kind_of_property_can_be_checked() {
    let keyed = |rest: &str| format!("property P(u: u8) {{ event open(u, mode: str), close(u, size: u8); {rest} }}");
    let plain =
        |rest: &str| format!("property P {{ event open(mode: str), close(size: u8); signal held: u8; {rest} }}");
    let counter = "var n: i64 = 0; automaton { accepting state S { open if n < LIMIT { n += 1; } close { n -= 1; } } }";
    let cases = [
        (keyed("never open open;"), "holds"),
        ("property P(u: u8, mode: str) { event open(u, mode), close(u); never open open; }".into(), "holds"),
        ("property P(u: u8, mode: str) { event open(u, mode), close(u); never open close open; }".into(), "3"),
        (keyed("match (open close)*;"), "lasso"),
        (keyed("match (open close)* open?;"), "holds"),
        (keyed(r#"require always !(mode == "Write");"#), "1"),
        (keyed("require always (close -> size == 1);"), "3"),
        (keyed("assume never close open; require always (close -> once open);"), "3"),
        (plain("never open open;"), "2"),
        (plain("grammar { Body -> (open Body close)*; }"), "lasso"),
        (plain("grammar { Pairs -> (open close)*; }"), "2"),
        ("property P { event open(u: u8), close(u: u8); require always forall v. close(v) -> previously (!close(v) since open(v)); }".into(), "holds"),
        ("property P { event open(u: u8), close(u: u8); require always forall v. open(v) -> !once close(v); }".into(), "3"),
        (plain("require always (close -> held + 1 == size);"), "holds"),
        (plain("require eventually close;"), "lasso"),
        (plain("require always (close -> count(open) >= 1);"), "holds"),
        (plain("require always count(close) < 3;"), "6"),
        (plain(&counter.replace("LIMIT", "2")), "holds"),
        (plain(&counter.replace("LIMIT", "1")), "2"),
        (
            "property P(u: u8) { creation event close(u); event open(u); match close (open close)* open?; }".into(),
            "holds",
        ),
    ];
    for (property, expected) in cases {
        assert_eq!(outcomes(&users(&property)), format!("holds {expected}"), "{property}");
    }
    assert_eq!(outcomes(&users(&keyed("match (open close)*;")).replace("enum", "fair weak User; enum")), "holds holds");
}

#[test]
fn time_passes_on_the_edges_that_take_it() {
    let model = |checks: &str| {
        format!(
            "model M {{
                process Server {{
                    var waited: 0..=3 = 0;
                    state Idle {{ ask -> Busy; wait takes 1s; }}
                    state Busy {{ work takes 1s if waited < 3 {{ waited = min(waited + 1, 3); }} answer if waited > 1 -> Idle {{ waited = 0; }} }}
                }}
                {checks}
            }}"
        )
    };
    let cases = [
        ("G (ask -> F[..=3s] answer)", "holds"),
        ("G (ask -> F[..3s] answer)", "4"),
        ("G (ask -> F[2s..=3s] answer)", "holds"),
        ("G (ask -> F[3s..=4s] answer)", "7"),
        ("G (answer -> O[2s..] ask)", "holds"),
        ("G count[..4s](ask) <= 2", "holds"),
        ("G count[..=4s](ask) <= 2", "9"),
        ("G F (ask && F[..=3s] answer) || F G Server.Idle", "holds"),
        ("G F (ask && F[..=2s] answer) || F G Server.Idle", "lasso"),
    ];
    for (formula, expected) in cases {
        assert_eq!(outcomes(&model(&format!("require {formula};"))), format!("holds {expected}"), "{formula}");
    }
}

#[test]
fn a_limit_is_never_a_pass() {
    let text = "model M { var n: u16 = 0; process P { state S { up { n = (n * 5 + 1) % 65536; } } } require G F n == 0; ctl AG EF n == 0; }";
    for engine in [Engine::Explicit, Engine::Symbolic] {
        let limits = [
            Options { states: Some(20), ..on(engine) },
            Options { bytes: 10_000, ..on(engine) },
            Options { deadline: Some(std::time::Instant::now()), ..on(engine) },
        ];
        for options in limits {
            let (findings, states) = run(text, options);
            assert_eq!((Vec::from_iter(findings.iter().map(outcome)), states), (vec!["undecided".to_owned(); 3], None));
        }
    }
}

#[test]
fn the_symbolic_engine_takes_over_from_the_explicit() {
    let text = "model M { var on: [bool; 40] = any; process P(i: 0..40) { state S { flip { on[i] = !on[i]; } } } }";
    let (findings, states) = run(text, Options { bytes: 1 << 20, ..Options::default() });
    assert_eq!((outcome(&findings[0]), states), ("holds".into(), Some(2f64.powi(40))));
}
