//! Unbounded models through the command: FAST's files, `check`'s warnings, and `enforce shell`.

use crate::support::{Done, Folder};

const READERS: &str = include_str!("../../../examples/models/readers.fst");
const MANUAL: &str = include_str!("../../../docs/unbounded.md");
const COUNTER: &str = "model M { var x: int = 0, y: int = 0;
    process P { state A { up { x += 2; y += 1; } double { x += y; y += 1; } } } invariant x + 1 >= y; }";

fn shell(spec: &str, input: &str) -> Done {
    Folder::with_spec(spec).pipe("shell spec.enf", input)
}

#[test]
fn the_status_of_a_fast_file_says_whether_bad_is_reachable() {
    let folder =
        Folder::with_spec("").and("safe.fst", READERS).and("unsafe.fst", READERS.replace(" && writing = 0;", ";"));
    folder.run("verify safe.fst").fine();
    assert_eq!(folder.run("verify unsafe.fst --trace run.csv").status, 1);
    assert!(folder.read("run.csv").lines().last().unwrap().starts_with("read,"));
    folder.run("verify safe.fst --engine explicit").refused(&["only the region engine"]);
    folder.run("check safe.fst").refused(&["enforce verify"]);
    folder.and("aimless.fst", READERS.replace("bad", "odd")).run("verify aimless.fst").refused(&["no region `bad`"]);
}

#[test]
fn a_search_that_is_cut_short_is_undecided_with_a_hint() {
    let done = Folder::with_spec(COUNTER).run("verify spec.enf --max-states 1 --only x");
    assert!(done.status == 3 && done.out.contains("enforce shell"), "{}", done.out);
}

#[test]
fn check_warns_of_what_the_manual_says() {
    let spec = MANUAL.split("```").filter_map(|block| block.strip_prefix("enf\n")).last().unwrap();
    let done = Folder::with_spec(spec).run("check spec.enf");
    done.fine();
    assert!(
        done.err.contains("no `close` ever takes this edge") && done.err.contains("the state `Odd`"),
        "{}",
        done.err
    );
    assert_eq!(Folder::with_spec(spec.replace("+= 2", "+= 3")).run("check spec.enf").err, "");
}

#[test]
fn the_manual_shows_the_script_that_it_runs() {
    let shown = MANUAL.split("```").find_map(|block| block.strip_prefix("rhai\n")).unwrap();
    assert!(include_str!("../../../examples/models/readers.rhai").ends_with(shown));
}

#[test]
fn the_shell_prints_values_and_keeps_definitions() {
    let input = r#"fn twice(r) {
            post(r, ["up", "P.up"])
        }
        let far = twice(init);
        far
        accelerate(init, "up")
        pre(far, "up") == post(init, "up")
        let guess = extrapolate(post(init, "up"), far);
        [is_exact(guess), (guess | init) == accelerate(init, "up"), far < guess]
        widen(init, post(init, "up"))
        is_empty(post_star(init, "widen") & bad)
        trace(model.region("x == 3 && y == 2"))"#;
    let expected = "P.A && x == 4 && y == 2\nP.A && x == 0 && y == 0 ||\nP.A && y >= 1 && x == 2 * y\ntrue\n[false, true, true]\nP.A && y >= 0 && x == 2 * y\n";
    let out = shell(COUNTER, input).fine().to_owned();
    assert!(out.starts_with(expected) && out.contains("\ntrue\n[\"start") && out.contains("P: double  x = 3"), "{out}");
}

#[test]
fn help_and_quit_need_no_brackets() {
    let done = shell("model M { process P { state A { go; } } }", "help\nquit\nassert(false)\n");
    assert!(done.fine().contains("post_star"));
}

#[test]
fn the_shell_has_regions_of_clocks_and_channels() {
    let spec = "model M { clock x; channel c: 0..2 lossy;
        process P { state A while x <= 2s { put if x >= 1s { send c(1); reset x; } } } }";
    let input = r#"let all = post_star(init);
        all
        all == (model.region("x <= 2s") & model.channel("c", "1*"))
        all <= model.channel("c", "0* 1?")"#;
    assert_eq!(shell(spec, input).fine(), "P.A && x <= 2s && c in [1*]\ntrue\nfalse\n");
}

#[test]
fn a_script_ends_with_the_status_of_what_stopped_it() {
    let run = |script: &str| Folder::with_spec(COUNTER).and("s.rhai", script).run("shell spec.enf s.rhai");
    run("assert(init <= init);").fine();
    assert_eq!(run("fn check(r) { assert(is_empty(r)) }\ncheck(init);").status, 1);
    assert_eq!(run("model.budget = 2000; post_star(init);").status, 3);
    run("\npost(init, \"down\");").refused(&["there is no step `down`", "s.rhai:2"]);
    run("model.region(\"z > 0\");").refused(&["`z`"]);
    run("init | load(\"spec.enf\").init").refused(&["different models"]);
    run("let = 3;").refused(&["s.rhai:1"]);
    run("fn f(n) { f(n) } f(0)").refused(&["Stack overflow"]);
}
