//! What only an infinite run can break, on the region engine.

use super::agreement::{channel_model, counter_model, counter_test};
use crate::random::{Model, formula, hypotheses};
use crate::support::{holds, on, outcome, run, seeds};
use enforce_verify::{Engine, Options, Verdict};
use fastrand::Rng;

/// The outcomes of the last checks, one for each `require` or `satisfies`.
#[track_caller]
fn outcomes(model: &str, checks: &[&str]) -> String {
    let (findings, _) = run(&format!("{model} {}; }}", checks.join("; ")), Options::default());
    Vec::from_iter(findings[findings.len() - checks.len()..].iter().map(outcome)).join(" ")
}

#[test]
fn a_counter_ranks_the_steps_of_a_loop_or_lets_it_go_on() {
    let nested = "model M { var x: int = any, y: int = any; process P {
        state Outer { enter if x > 0 -> Inner { x += 1; y = x; } done if x <= 0 -> Done; }
        state Inner { down if y > 0 { y -= 1; } leave if y <= 0 -> Outer { x -= STEP; } }
        accepting state Done; }";
    assert_eq!(outcomes(&nested.replace("STEP", "2"), &["require F P.Done", "require G F P.Inner"]), "holds 1");
    let level = nested.replace("STEP", "1").replace("y = x;", "y = 1;");
    assert_eq!(outcomes(&level, &["require F P.Done"]), "lasso");
    let growing = "model M { var x: int = any, y: int = any; process P {
        state A { go if x > 0 { x += y; y CHANGE; } done if x <= 0 -> Done; } accepting state Done; }";
    assert_eq!(outcomes(&growing.replace("CHANGE", "+= 1"), &["require F P.Done"]), "lasso");
    assert_eq!(outcomes(&growing.replace("CHANGE", "-= 1"), &["require F P.Done"]), "holds");
}

#[test]
fn fairness_is_about_what_the_counters_enable() {
    let ticket = include_str!("../../../../examples/models/ticket.enf").replace("N: u8 = 3", "N: u8 = 2");
    let served = "require G (P[0].Waiting -> F P[0].Critical)";
    assert_eq!(
        outcomes(ticket.trim_end().trim_end_matches('}'), &[served, "require G F P[0].Critical"]),
        "holds lasso"
    );
    let lock = "model M { var free: int = 1, uses: int = 0; process P(i: 0..2) {
        state Out { enter if free > 0 -> In { free -= 1; uses += 1; } } state In { leave -> Out { free += 1; } } }";
    let checks = ["weak", "strong P", "unconditional P[0].In"].map(|one| format!("require G F P[0].In under {one}"));
    assert_eq!(outcomes(lock, &checks.each_ref().map(String::as_str)), "lasso holds holds");
}

#[test]
fn a_run_on_which_time_stops_is_not_judged() {
    let model = "model M { clock x; process P {
        state A STAY { spin; go if x >= 2s -> B; } state B { back -> A { reset x; } } }";
    let checks = ["require G F P.B", "require G (go -> X back)", "require G F P.B under weak go"];
    assert_eq!(outcomes(&model.replace("STAY", "while x <= 3s"), &checks), "holds holds holds");
    assert_eq!(outcomes(&model.replace("STAY", ""), &checks), "lasso holds holds");
    let late = model.replace("STAY", "").replace("spin;", "").replace(">= 2s", "<= 2s");
    assert_eq!(outcomes(&late, &checks), "1 holds 1");
}

#[test]
fn a_lossy_channel_owes_no_message() {
    let model = "model M { channel c: bool lossy;
        process S { state A { put { send c(true); } STOP } state B { rest; } }
        process R { state A { get { receive c(_); } } }";
    let checks = ["require G F get under strong get", "require G F get -> G F put", "require F G !get"];
    assert_eq!(outcomes(&model.replace("STOP", "stop -> B;"), &checks), "lasso holds lasso");
}

#[test]
fn answers_agree_with_the_explicit_engine() {
    let mut tally = [0; 3];
    for seed in seeds(6) {
        let random = &mut Rng::with_seed(seed);
        let with = |text: String, checks: &str| format!("{} {checks} }}", text.trim_end_matches('}'));
        let (text, finite) = match seed % 3 {
            0 => {
                let checks = format!("require {} under {};", formula(random, 1), hypotheses(random));
                let text = Model::new(random).text(&checks);
                (text.clone(), text)
            }
            1 => {
                let (one, other) = (counter_test(random), counter_test(random));
                let checks =
                    format!("require G F {one} under strong P.e00; require F G ({other} || P.S1) under weak P.e10;");
                let text = with(counter_model(random), &checks);
                (text.clone(), text.replace(": int", ": -12..=12"))
            }
            _ => {
                let text = with(channel_model(random), "require F G (P.S0 || m == 0); require G F (Q.S1 || P.S2);");
                let losing = "allow deadlock; process L { state L { c { receive c(_); } d { receive d(_); } } }";
                (text.clone(), text.replace("lossy", "capacity 4").replace("allow deadlock;", losing))
            }
        };
        let required =
            |text, engine| run(text, on(engine)).0.into_iter().filter(|one| one.title.starts_with("require"));
        for (ours, expected) in required(&text, Engine::Regions).zip(required(&finite, Engine::Explicit)) {
            if matches!(ours.verdict, Verdict::Undecided(_)) {
                tally[2] += 1;
            } else {
                assert_eq!(holds(&ours), holds(&expected), "seed {seed}, {}:\n{text}", ours.title);
                tally[usize::from(holds(&ours))] += 1;
            }
        }
    }
    assert!(tally[0] > 0 && tally[1] > 0 && tally[2] * 20 <= tally[0] + tally[1], "{tally:?}");
}
