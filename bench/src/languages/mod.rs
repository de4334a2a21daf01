//! The cost of an event in each generated language, beside the same work by hand, and of the commands that write code.
//!
//! Each program in `languages/` prints a line for each kind of work: its name, and the nanoseconds of an event in our best
//! round and in the floor's. It fails on a violation, or if the two let different numbers of events pass.

mod commands;

use crate::race::{Best, Contender, race};
use crate::table::{self, Target};
use crate::timescales::formula::Formula;
use crate::timescales::properties::{self, Case};
use crate::timescales::{reelay, traces};
use crate::tools::{self, BENCH, Tool};
use anyhow::Result;
use std::collections::BTreeMap;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

const ROWS: usize = 200_000;
const SPEC: &str = include_str!("../../languages/costs.enf");

/// What the programs call each kind of keyed work, what it is, and its floor. Times are irregular.
const WORK: [(&str, &str, &str); 9] = [
    ("few", "1,000 keys", "a map update"),
    ("woven", "the same behind a decorator", "a decorator with a lock"),
    ("many", "a million keys", "a map update"),
    ("churn", "keys that come and go", "a map insert or delete"),
    ("deadlines", "500 deadlines pending", "a map insert or delete"),
    ("loose", "a rate limit on text keys", "by hand"),
    ("tight", "the same, with half refused", "by hand"),
    ("delay", "`delay` on text keys", "a rate limit by hand"),
    ("iterators", "the unsafe iterator", "a map update"),
];

/// Each language's name, its compiler, how to ask that for its version, and the script that builds and runs it.
const LANGUAGES: [(&str, &str, &[&str], &str); 6] = [
    ("c", "gcc", &["--version"], "gcc -std=c99 -O2 ${2:+-DONLY_ROW} main.c -o main && ./main"),
    ("python", "python3", &["-c", "import reelay"], "python3 main.py $2"),
    ("java", "javac", &["-version"], "javac costs/*.java Main.java && java Main"),
    (
        "typescript",
        "tsc",
        &["-v"],
        "tsc --strict --target es2022 --module nodenext --skipLibCheck main.ts && node main.js",
    ),
    ("go", "go", &["version"], "echo 'module bench\ngo 1.19' > go.mod && rm main.c && go run ."),
    ("csharp", "mcs", &["--version"], "mcs -optimize Costs/*.cs Main.cs -out:main.exe && mono main.exe"),
];

pub fn run() -> Result<()> {
    let enforce = tools::build_enforce()?;
    let cases = Vec::from_iter(properties::families().map(|family| family[1]).filter(Case::is_past));
    for (language, program, probe, script) in LANGUAGES {
        if !(Tool { name: program, program, probe, install: "see docs/targets.md; Python needs reelay" })
            .is_there_for(language)
        {
            continue;
        }
        // C and Python have targets for every formula. The others run the largest.
        for (number, case) in
            cases.iter().enumerate().skip(if matches!(language, "c" | "python") { 0 } else { cases.len() - 1 })
        {
            let mut rows = traces::satisfying(case, ROWS);
            rows.truncate(ROWS);
            let bits = rows.iter().map(|row| row.values().iter().rev().fold(0, |all, &bit| 2 * all + u8::from(bit)));
            let is_last = number + 1 == cases.len();
            let figures = measure(&enforce, (language, script), case, &Vec::from_iter(bits), is_last)?;
            let best = |name, work: &str, place: usize| Best { name, seconds: figures[work][place] * 1e-9 };
            let rust = Contender::new("generated Rust", || Ok((case.first_violation)(black_box(&rows))));
            let (beside, target) = match language {
                "python" => (best("Reelay from Python", "row", 1), Target::Faster(1.0)),
                _ => (
                    race(Duration::from_millis(50), &None, vec![rust])?[0].per(ROWS),
                    if language == "c" { Target::Within(1.2) } else { Target::None },
                ),
            };
            table::times(&format!("{language}, {}", case.label()), best("", "row", 0), beside, target);
            for (work, title, floor) in WORK.into_iter().filter(|(work, ..)| is_last && figures.contains_key(*work)) {
                let target = if (language, work) == ("java", "few") { Target::Within(2.0) } else { Target::None };
                table::times(&format!("{language}, {title}"), best("", work, 0), best(floor, work, 1), target);
            }
        }
    }
    commands::run(&enforce)
}

/// The figures of each kind of work, or with `has_keys` false at least those of a row.
fn measure(
    enforce: &Path,
    (language, script): (&str, &str),
    case: &Case,
    rows: &[u8],
    has_keys: bool,
) -> Result<BTreeMap<String, Vec<f64>>> {
    let (folder, formula) = (tempfile::tempdir()?, case.formula);
    let spec =
        format!("{SPEC}property Formula {{ signal p: bool, q: bool, r: bool, s: bool; require always {formula}; }}");
    std::fs::write(folder.path().join("spec.enf"), spec)?;
    std::fs::write(folder.path().join("rows"), rows)?;
    std::fs::write(folder.path().join("pattern"), reelay::pattern(&Formula::parse(formula)))?;
    let script = format!(
        "cp \"$0\"/languages/*.* . && \"$1\" gen spec.enf --lang {language} --package costs --out . && {script}"
    );
    let mut command = Command::new("sh");
    command.args(["-c", &script, BENCH]).arg(enforce).args((!has_keys).then_some("--row")).current_dir(folder.path());
    let figures = |line: &str| {
        let (work, figures) = line.split_once(' ').unwrap_or_default();
        Ok((work.to_string(), figures.split(' ').map(str::parse).collect::<Result<_, _>>()?))
    };
    tools::stdout(&mut command)?.lines().map(figures).collect()
}
