//! `enforce gen`, `convert` and `annotate` on large inputs, each beside the least that it must do.

use crate::race::{Contender, race};
use crate::table::{self, Target};
use crate::tools;
use anyhow::Result;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

const PROPERTIES: usize = 100;
const STATES: usize = 2000;
const METHODS: usize = 2000;

pub fn run(enforce: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let files = [
        ("hundred.enf", (0..PROPERTIES).map(property).collect()),
        ("ring.hoa", ring()),
        (
            "door.enf",
            "property Door { event open, close, other from \"*\"; match (other* open other* close)* other*; }".into(),
        ),
        ("Large.java", class(10 * METHODS)),
        ("Small.java", class(METHODS)),
    ];
    files.iter().try_for_each(|(name, text): &(_, String)| fs::write(folder.path().join(name), text))?;
    let compare = |name: &str, ours: &str, (beside, floor): (&'static str, &str), times: usize| {
        let run = |line: &str, times| {
            (0..times).try_for_each(|_| {
                tools::finish(Command::new(enforce).args(line.split(' ')).current_dir(&folder), 0).map(drop)
            })
        };
        let field = vec![Contender::new("", || run(ours, 1)), Contender::new(beside, || run(floor, times))];
        race(Duration::from_millis(200), &(), field).map(|bests| table::times(name, bests[0], bests[1], Target::None))
    };
    for language in ["c", "python", "java"] {
        let line = format!("gen hundred.enf --lang {language} --out {language}");
        compare(
            &format!("`gen` of {PROPERTIES} properties as {language}"),
            &line,
            ("`check`", "check hundred.enf"),
            1,
        )?;
    }
    let converted = tools::stdout(Command::new(enforce).args(["convert", "ring.hoa"]).current_dir(&folder))?;
    fs::write(folder.path().join("ring.enf"), converted)?;
    compare(
        &format!("`convert` of {STATES} states of HOA"),
        "convert ring.hoa",
        ("`check` of the result", "check ring.enf"),
        1,
    )?;
    let name = format!("`annotate` of {} methods", 10 * METHODS);
    compare(&name, "annotate door.enf Large.java", ("ten files of a tenth", "annotate door.enf Small.java"), 10)
}

/// One of five kinds, no two alike.
fn property(number: usize) -> String {
    let (bound, most) = (number + 2, number % 7 + 2);
    let body = [
        format!("(user: str) {{ event get(user); require always (count[..{bound}s](get) <= {most}); enforce delay; }}"),
        format!(
            "(call: u64) {{ event ask(call), answer(call); require always (ask -> eventually[..={bound}ms] answer); }}"
        ),
        format!("(c: id, i: id) {{ event make(c, i), change(c), use(i); never make use{{0,{most}}} change+ use; }}"),
        format!(
            " {{ signal p: bool, q: bool, load: u32; require always (load > {bound} -> (p since[1s..={bound}s] q)); }}"
        ),
        format!(" {{ event lock, unlock, read; match (lock read{{0,{most}}} unlock)*; enforce insert lock, unlock; }}"),
    ];
    format!("property P{number}{}\n", body[number % body.len()])
}

/// A Büchi automaton that counts steps with `p`, and is set back by `q`.
fn ring() -> String {
    let state = |state: usize| {
        let (next, mark) = ((state + 1) % STATES, if state == 0 { "{0}" } else { "" });
        format!("State: {state} {mark} [0&!1] {next} [!0&1] {} [!0&!1] {state}\n", state / 2)
    };
    let head = format!("HOA: v1 States: {STATES} Start: 0 AP: 2 \"p\" \"q\" Acceptance: 1 Inf(0) --BODY--");
    format!("{head}\n{}--END--\n", String::from_iter((0..STATES).map(state)))
}

fn class(methods: usize) -> String {
    let method =
        |number| format!("    public int work{number}(int by) {{\n        return total += by * {number};\n    }}\n\n");
    let methods = String::from_iter((0..methods).map(method));
    format!(
        "class Door {{\n    int total;\n    public void open() {{\n    }}\n    public void close() {{\n    }}\n{methods}}}\n"
    )
}
