//! `enforce verify` on each kind of check, in CPU time, and `enforce shell`. The large models of `spin` are a group of their own.

pub mod spin;

use crate::table::{Row, Target, Unit};
use crate::tools::{self, GNU_TIME, Tool};
use anyhow::{Context, Result};
use spin::{Case, SPIN};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const SPOT: Tool =
    Tool { name: "Spot", program: "ltlfilt", probe: &["--version"], install: "conda install -c conda-forge spot" };

const BESIDE_SPIN: [Case; 4] = [
    Case::new("leader", &["N=10"], 10_000),
    Case::new("window", &["W=3"], 300_000),
    Case {
        liveness: Some([
            "require G (level[0] > 0 -> F level[0] == 0) under weak;",
            "[] (level[0] > 0 -> <> (level[0] == 0))",
        ]),
        ..Case::new("filter", &["N=4", "GLANCE=1"], 200_000)
    },
    Case {
        liveness: Some(["require G F taken[0] under weak;", "[] <> taken[0]"]),
        ..Case::new("philosophers", &["N=9"], 200_000)
    },
];

/// A model, its constants, and checks that Spin does not have, each with a name.
const BESIDE_A_SURVEY: [(&str, &[&str], &str, &str); 4] = [
    ("filter", &["N=5", "GLANCE=3"], "CTL", "ctl AG EF P[0].Critical;"),
    (
        "filter",
        &["N=5", "GLANCE=3"],
        "CTL under weak fairness",
        "ctl AG (P[0].Waiting -> AF P[0].Critical) under weak;",
    ),
    ("philosophers", &["N=12"], "LTL under strong fairness", "require G F Philosopher[0].Eating under strong;"),
    ("philosophers", &["N=12"], "CTL", "ctl AG EF Philosopher[0].Eating;"),
];

/// Commands on the files of `examples/models`.
const UNBOUNDED: [&str; 9] = [
    "verify ticket.enf",
    "verify ticket.enf --const N=5",
    "verify mesi.enf",
    "verify fischer.enf",
    "verify fischer.enf --const N=5",
    "verify alternating-bit.enf",
    "verify lease.enf",
    "verify readers.fst",
    "shell readers.rhai",
];
/// How often a command is run that is too quick for the clock of GNU time.
const ROUNDS: usize = 5;

#[derive(Default)]
pub struct Cost {
    seconds: f64,
    bytes: f64,
}

pub fn run() -> Result<()> {
    if !GNU_TIME.is_there_for("All") {
        return Ok(());
    }
    let enforce = &tools::build_enforce()?;
    if SPIN.is_there_for("Channels and LTL") {
        BESIDE_SPIN.iter().try_for_each(|case| case.compare(enforce, &[None]))?;
    }
    for (name, constants, kind, check) in BESIDE_A_SURVEY {
        let (floor, _) = verify(enforce, &model(name, "")?, constants, Some("explicit"))?;
        let engines = [None, Some("explicit"), Some("symbolic")];
        // The filter lock's diagrams are large, and take minutes.
        for engine in engines.into_iter().take(if name == "filter" { 2 } else { 3 }) {
            let (cost, how) = verify(enforce, &model(name, check)?, constants, engine)?;
            let name = format!("{name} {}, {kind}, {how}", constants.join(" "));
            print(&name, cost.seconds, ("deadlocks alone, explicit", floor.seconds), Target::None);
        }
    }
    if SPOT.is_there_for("Implication") {
        implications(enforce)?;
    }
    let start = quickest(Command::new(enforce).arg("--version"), 0)?;
    let examples = Path::new(tools::BENCH).join("../examples/models");
    for words in UNBOUNDED {
        let ours = quickest(Command::new(enforce).args(words.split(' ')).current_dir(&examples), 0)?;
        print(&format!("`{words}`"), ours, ("`enforce --version`", start), Target::None);
    }
    for name in ["ticket.enf", "fischer.enf"] {
        let script = tempfile::NamedTempFile::with_suffix(".rhai")?;
        std::fs::write(&script, "assert(is_empty(post_star(init) & bad));")?;
        let ours = quickest(Command::new(enforce).arg("shell").arg(examples.join(name)).arg(script.path()), 0)?;
        let theirs = quickest(Command::new(enforce).arg("verify").arg(examples.join(name)), 0)?;
        print(&format!("`post_star` in the shell, on {name}"), ours, ("`verify`", theirs), Target::None);
    }
    let [default, regions] = [None, Some("regions")].map(|engine| verify(enforce, &model("queue", "")?, &[], engine));
    print(
        "A queue with `u32` counters, by default",
        default?.0.seconds,
        ("regions", regions?.0.seconds.max(start)),
        Target::None,
    );
    Ok(())
}

/// Both tools exit with 0 if the first formula implies the second, and with 1 if not.
fn implications(enforce: &Path) -> Result<()> {
    let all =
        |count, one: fn(usize) -> String| Vec::from_iter((0..count).map(|at| format!("({})", one(at)))).join(" & ");
    let cases = [
        ("a chain of 8 responses", all(8, |at| format!("G(p{at} -> F p{})", at + 1)), "G(p0 -> F p8)", 0),
        ("10 recurrences", all(10, |at| format!("GF p{at}")), "GF(p0 & F(p1 & F p9))", 0),
        ("6 strong hypotheses", all(6, |at| format!("GF p{at} -> GF q{at}")), "GF p0 -> GF(q0 & q1)", 1),
    ];
    for (name, premise, conclusion, status) in cases {
        let ours = quickest(Command::new(enforce).args(["verify", "--implies", &premise, conclusion]), status)?;
        let theirs = quickest(SPOT.command().args(["-f", &premise, "--imply", conclusion]), status)?;
        print(&format!("Implication from {name}"), ours, ("Spot", theirs), Target::Faster(2.0));
    }
    Ok(())
}

fn print(name: &str, ours: f64, (beside, theirs): (&str, f64), target: Target) {
    Row { name, ours, beside, theirs, unit: Unit::Seconds, target }.print();
}

/// The least wall time of a command that exits with `status`.
fn quickest(command: &mut Command, status: i32) -> Result<f64> {
    (0..ROUNDS).try_fold(f64::MAX, |least, _| {
        let start = Instant::now();
        tools::finish(command, status).map(|_| least.min(start.elapsed().as_secs_f64()))
    })
}

fn read(model: &str, extension: &str) -> Result<String> {
    Ok(std::fs::read_to_string(
        Path::new(tools::BENCH).join("src/verify/models").join(model).with_extension(extension),
    )?)
}

/// The text of a model, with one more line.
fn model(name: &str, check: &str) -> Result<String> {
    Ok(format!("{}{check}\n}}\n", read(name, "enf")?.trim_end().strip_suffix('}').context("a model ends in a brace")?))
}

/// The cost of checks that must hold, and the states and the engine in words.
fn verify(enforce: &Path, text: &str, constants: &[&str], engine: Option<&str>) -> Result<(Cost, String)> {
    let (file, mut cost, mut command) =
        (tempfile::NamedTempFile::with_suffix(".enf")?, Cost::default(), Command::new(enforce));
    std::fs::write(&file, text)?;
    command
        .args(["verify", "--format", "json"])
        .arg(file.path())
        .args(engine.iter().flat_map(|name| ["--engine", name]));
    let said = cost.add(command.args(constants.iter().flat_map(|constant| ["--const", constant])))?;
    let summary: serde_json::Value = serde_json::from_str(said.lines().last().context("no summary")?)?;
    let (counter, how) = (summary["engine"].as_str().unwrap_or_default(), engine.map_or("by default", |_| "forced"));
    Ok((cost, format!("{} states, {counter} {how}", summary["states"])))
}

impl Cost {
    /// Runs a command, which must succeed, and returns what it printed.
    fn add(&mut self, command: &Command) -> Result<String> {
        let mut timed = GNU_TIME.command();
        timed.args(["-f", "%U %S %M"]).arg(command.get_program()).args(command.get_args());
        let output = tools::finish(timed.current_dir(command.get_current_dir().unwrap_or(Path::new("."))), 0)?;
        let errors = String::from_utf8_lossy(&output.stderr);
        let figures = errors.lines().last().context("GNU time printed nothing")?.split(' ').map(str::parse);
        let [user, system, kilobytes]: [f64; 3] = figures.collect::<Result<Vec<_>, _>>()?[..].try_into()?;
        (self.seconds, self.bytes) = (self.seconds + user + system, self.bytes.max(kilobytes * 1024.0));
        Ok(String::from_utf8(output.stdout)?)
    }
}
