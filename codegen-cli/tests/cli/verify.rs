//! `enforce verify`: its exit status, its counterexamples, and the manual's examples.

use crate::support::{Done, Folder};

const MUTEX: &str = include_str!("../../../examples/models/mutex.enf");
const PETERSON: &str = include_str!("../../../examples/models/peterson.enf");

fn verify(spec: &str, options: &str) -> Done {
    Folder::with_spec(spec).run(&format!("verify spec.enf {options}"))
}

#[test]
fn the_examples_end_as_they_say() {
    let mutex = verify(MUTEX, "--format json");
    let expected = ["no deadlock fails -", "Exclusion holds -", "Served fails -", "InOrder fails -", "- - 12"];
    assert_eq!((mutex.status, mutex.pick("check verdict states")), (1, expected.map(String::from).to_vec()));
    verify(PETERSON, "").fine();
    let served = verify(include_str!("../../../examples/models/client-server.enf"), "--format json");
    assert_eq!((served.status, served.pick("verdict").join(" ")), (0, "holds fails fails fails holds -".into()));
}

/// Writes a trace, and runs the command that `verify` gives for it.
#[track_caller]
fn replayed(spec: &str, options: &str) -> Done {
    let folder = Folder::with_spec(spec);
    let found = folder.run(&format!("verify {options}"));
    assert_eq!(found.status, 1, "{}{}", found.out, found.err);
    let (_, line) = found.err.split_once("replay it with: ").unwrap_or_else(|| panic!("{}", found.err));
    let (words, mut last) = (shell_words::split(line).unwrap(), None::<Done>);
    for command in words.split(|word| word == "|") {
        let arguments = Vec::from_iter(command[1..].iter().map(|word| word.replace(' ', "~"))).join(" ");
        last = Some(folder.pipe(&arguments, last.map(|done| done.out).unwrap_or_default()));
    }
    last.unwrap()
}

#[test]
fn a_monitor_replays_each_kind_of_counterexample() {
    let timed = "property Soon { event ask, answer; require always (ask -> eventually[..=1500ms] answer); }
        property Fixed { event ask, answer; match (ask answer)*; enforce insert answer; }
        property Once { event answer; require always count(answer) < 2; }
        model M {
            var n: 0..3 = 0;
            process P { state A { ask -> B; } state B { _ takes 1s; answer -> A { n = (n + 1) % 3; } } }
            require G (min(n, 1) == 1 -> X P.A); require F G P.B; invariant n < 2; satisfies Soon, Once;
        }";
    let unfair = PETERSON.replace(" under weak P", "");
    let cases = [
        (MUTEX, "spec.enf --trace t.csv"),
        (MUTEX, "spec.enf --property Served --trace t.csv"),
        (MUTEX, "spec.enf --property InOrder --trace t.jsonl"),
        (&unfair, "spec.enf --trace t.csv --engine symbolic"),
        (timed, "spec.enf --property Soon --trace t.csv"),
        (timed, "spec.enf --property Once --guard Fixed --trace t.csv"),
        (timed, "spec.enf --only min --trace t.csv"),
        (timed, "spec.enf --only F~G --trace t.jsonl"),
        (timed, "spec.enf --only invariant --trace t.csv"),
        (timed, "spec.enf --implies Fixed Soon --trace t.csv"),
        ("", "--implies Fa Ga --trace t.csv"),
    ];
    for (spec, options) in cases {
        let done = replayed(spec, options);
        assert_eq!(done.status, 1, "{options}: {}{}", done.out, done.err);
    }
}

#[test]
fn a_lasso_is_drawn_with_its_way_back() {
    let folder = Folder::with_spec(PETERSON.replace(" under weak P", ""));
    folder.run("verify spec.enf --draw run.svg");
    let drawing = folder.read("run.svg");
    let texts = roxmltree::Document::parse(&drawing)
        .unwrap()
        .descendants()
        .filter(|node| node.text() == Some("P[0] = Yielding"))
        .count();
    assert!(texts > 0 && drawing.contains("url(#Violates)"), "{drawing}");
    folder.run("verify spec.enf --draw run.hoa").refused(&["HOA"]);
}

#[test]
fn a_step_that_changes_nothing_is_printed() {
    let done = verify("model M { process P { state A { idle; go -> B; } state B { rest; } } require F P.B; }", "");
    assert!(done.out.contains("then, for ever:\n") && done.out.contains("  P: idle\n"), "{}", done.out);
}

#[test]
fn a_run_with_none_of_the_events_says_so() {
    let text = "property Comes { event go, wait; require eventually go; }
        model M { process P { state A { idle; go -> B; } state B { wait; } } }";
    let done = verify(text, "--trace run.csv");
    assert!(done.out.contains("none of its events comes") && !done.err.contains("replay it"), "{}", done.out);
}

#[test]
fn only_passes_over_a_model_that_has_no_such_check() {
    let model = |name| format!("model {name} {{ process {name} {{ state A {{ go; }} }} invariant {name}.A; }}");
    let done = verify(&(model("One") + &model("Two")), "--only Two.A");
    let out = done.fine();
    assert!(out.contains("model Two") && !out.contains("model One"), "{out}");
}

#[test]
fn a_limit_leaves_it_undecided_unless_something_fails() {
    let counter =
        "const TOP = 100000; model M { var n: 0..=TOP = 0; process P { state S { up { n = (n + 1) % TOP; } } } }";
    for limit in ["--max-states 100", "--max-memory 0", "--max-time 0s"] {
        let done = verify(counter, limit);
        assert!(done.status == 3 && done.out.contains("undecided: no deadlock"), "{limit}: {}", done.out);
    }
    assert_eq!(verify(&counter.replace("} } } }", "} } } invariant n < 5; }"), "--max-states 100").status, 1);
    assert!(verify(counter, "--max-states 100 --const TOP=7").fine().contains("7 reachable states"));
}

#[test]
fn mistakes_are_refused_before_any_search() {
    verify(MUTEX, "--property Serve").refused(&["did you mean `Served`?"]);
    verify(MUTEX, "--guard Served").refused(&["only reports"]);
    verify(MUTEX, "--const N=3").refused(&["no constant `N`"]);
    verify(MUTEX, "--only nothing").refused(&["no check"]);
    verify(&MUTEX.replace("signal inside =", "signal insides ="), "").refused(&["no signal `inside`", "`insides`"]);
    verify(&MUTEX.replace("eventually enter", "eventually[..5s] enter"), "").refused(&["takes 1s"]);
    verify(&MUTEX.replace("inside: u8", "inside: bool").replace("inside <= 1", "inside"), "").refused(&["0..=2"]);
    verify(&MUTEX.replace("var flag", "initially false; var flag"), "").refused(&["no first state"]);
    verify(crate::support::PAIRS, "").refused(&["has no model"]);
    Folder::with_spec(MUTEX.replace("-> Leaving", "-> Leavin"))
        .run("check spec.enf")
        .refused(&["did you mean `Leaving`?"]);
}
