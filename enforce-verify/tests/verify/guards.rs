//! Models that an enforcer guards. The outcomes start with `no deadlock`, and under one that refuses, `no new deadlock`.

use crate::support::{outcomes, reason};

/// Two workers that take no lock.
fn workers(guard: &str, rest: &str) -> String {
    format!(
        "property Guard {guard}
        model M {{
            process W(i: 0..2) {{ state Out {{ enter -> In; }} state In {{ leave -> Out; }} }}
            guard Guard;
            {rest}
        }}"
    )
}

const EXCLUSION: &str = "invariant !(W[0].In && W[1].In);";

#[test]
fn a_refused_step_is_not_enabled() {
    for mechanism in ["suppress", "delay"] {
        let guard = format!("{{ event enter; uncontrollable event leave; never enter enter; enforce {mechanism}; }}");
        assert_eq!(outcomes(&workers(&guard, EXCLUSION)), "holds holds holds");
        assert_eq!(outcomes(&workers(&guard, EXCLUSION).replace("guard Guard;", "")), "holds 2 2");
        assert_eq!(
            outcomes(&workers(&guard, "require G F W[1].In under weak; require G F W[1].In under strong;")),
            "holds holds lasso holds"
        );
    }
}

#[test]
fn a_refused_step_has_no_fault() {
    let text = "property Turns { event up, down; match (up down)*; enforce suppress; }
        model M { var n: 0..=1 = 0; process P { state A { up { n += 1; } down { n -= 1; } } } guard Turns; }";
    assert_eq!(outcomes(text), "holds holds holds");
    assert_eq!(outcomes(&text.replace("(up down)*", "(up up? down)*")), "1");
}

#[test]
fn a_guard_can_bring_a_deadlock() {
    let once = "(i: u8) { event enter(i); require always count(enter) <= 1; enforce suppress; }";
    assert_eq!(outcomes(&workers(once, "")), "holds 4");
    assert_eq!(outcomes(&workers(once, "allow deadlock;")), "4");
    assert!(reason(&workers(once, "")).contains("the guards refuse"));
    let halt = "{ event enter; uncontrollable event leave; never enter enter; enforce halt; }";
    assert_eq!(outcomes(&workers(halt, EXCLUSION)), "holds 3 holds");
}

#[test]
fn a_guard_reads_fields_before_a_step_and_signals_after() {
    let text = "property Guard { event add(before: u8); signal n: u8; require always (n <= 4 && before != 1); enforce suppress; }
        model M {
            var n: 0..8 = 0;
            process P { state S { add(by: 1..=2, before = n) { n = (n + by) % 8; } reset { n = 0; } } }
            guard Guard;
            invariant n <= 4;
            invariant n != 4;
            require G (n == 1 -> X n == 0);
        }";
    assert_eq!(outcomes(text), "holds holds holds 2 holds");
}

#[test]
fn a_guard_on_signals_also_judges_the_first_state() {
    let text = "property Guard { signal n: u8; require always n != 2; enforce suppress; }
        model M { var n: 0..4 = any; process P { state S { _ { n = (n + 1) % 4; } _ { n = 0; } } } guard Guard; invariant n != 2; }";
    assert_eq!(outcomes(text), "holds holds holds");
}

#[test]
fn a_timed_guard_waits_for_time() {
    let guard = "{ event enter; require always count[..2s](enter) <= 1; enforce delay; }";
    let rest = "process Clock { state S { tick takes 1s; } } require G count[..4s](enter) <= 2; require G count[..=4s](enter) <= 2;";
    assert_eq!(outcomes(&workers(guard, rest)), "holds holds holds 8");
}

#[test]
fn a_guard_past_its_table_decides_nothing() {
    let guard = "{ event enter; var n: u64 = 0; automaton { accepting state S { enter if n < 1000000 { n += 1; } } } enforce suppress; }";
    let (findings, _) = crate::support::run(&workers(guard, ""), crate::support::on(enforce_verify::Engine::Explicit));
    assert!(findings.iter().all(|finding| finding.is_as_stated().is_none()), "{findings:?}");
}

#[test]
fn properties_read_what_a_corrector_lets_out() {
    let paired = "property Paired { event enter, leave; never enter enter; }";
    let with = |mechanism: &str| {
        format!(
            "{paired} {}",
            workers(&format!("{{ event enter, leave; match (enter leave)*; enforce {mechanism}; }}"), "")
        )
    };
    assert_eq!(outcomes(&with("insert leave")), "holds holds");
    assert_eq!(outcomes(&with("transaction")), "holds holds");
    assert_eq!(outcomes(&with("transaction").replace("never enter enter", "never leave enter")), "holds 4");

    let shielded = "property Guard { signal a: bool, b: bool; require always !(a && b); enforce shield b; }
        property Apart { signal a: bool, b: bool; require always (a -> !b); }
        property Never { signal b: bool; require always !b; }
        model M { var a: bool = false, b: bool = false; process P { state S { _ { a = !a; } _ { b = !b; } } } guard Guard; }";
    assert_eq!(outcomes(shielded), "holds holds 1");
}
