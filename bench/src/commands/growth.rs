//! Time and peak memory on a CSV file in which each row adds one more of something that the command must keep.

use super::log::{Dress, Line, Style};
use super::{Bench, TARGET, cases};
use crate::race::{Contender, race};
use crate::table::{self, Row, Target, Unit};
use crate::tools::GNU_TIME;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::time::Duration;

const ROWS: usize = 1_000_000;
const BUDGET: Duration = Duration::from_millis(100);
const CAP: f64 = 300e6;

/// What grows and how far (to near its limit), the command, the property's keys and requirements, and what the summary must say. Each row is
/// an `ask` of a new user, a microsecond after the last, and `#` is their number.
#[rustfmt::skip]
const CASES: &[(&str, usize, &str, &str, &str, &str)] = &[
    ("rows only", ROWS, "monitor", "", "never ask answer;", "# rows\nP: holding"),
    ("open waits of a range with two ends", ROWS, "monitor", "", "require always (ask -> eventually[1s..1h] answer);", "P: pending, 1 obl"),
    ("a grammar's stack", ROWS, "monitor", "", "grammar { S -> (ask S answer)*; }", "P: pending, 1 obl"),
    ("values in a quantifier's table", ROWS, "monitor", "", "require always forall u. ask(u, _, _) -> !previously once ask(u, _, _);", "# rows\nP: holding"),
    ("monitors of a regex", ROWS, "monitor --stats", "user", "never ask answer;", "live #,"),
    ("monitors of a regex, each reported as pending", ROWS, "monitor", "user", "match (ask answer)*;", "# obligations"),
    ("monitors with `once[..1h]`", ROWS, "monitor --stats", "user", "require always (answer -> once[..1h] ask);", "live #,"),
    ("monitors with a deadline, each reported as pending", ROWS, "monitor", "user", "require always (ask -> eventually[..1h] answer);", "# obligations"),
    ("pairs of two keys", ROWS, "monitor --stats", "user, item", "require always (close -> !once ask);", "live #,"),
    ("rate limits", ROWS, "monitor --stats", "user", "require always count[..1h](ask) <= 5;", "live #,"),
    ("monitors with a clock and a variable", ROWS, "monitor --stats", "user", "clock x; var n: u32 = 0; automaton { accepting state S { ask { n += 1; reset x; } answer if x < 1h && n > 0; } }", "live #,"),
    ("monitors with an open wait of a range with two ends", ROWS / 2, "monitor --stats", "user", "require always (ask -> eventually[1s..1h] answer);", "live #,"),
    ("monitors with a grammar's stack", ROWS / 2, "monitor --stats", "user", "grammar { S -> (ask S answer)*; }", "live #,"),
    ("monitors with a quantifier's table", ROWS / 4, "monitor --stats", "user", "require always forall i. answer(_, i) -> once ask(_, i, _);", "live #,"),
    ("rows within `--reorder`", ROWS, "monitor --reorder 1h", "", "never ask answer;", "# rows\nP: holding"),
    ("rows held by a transaction", ROWS, "apply", "", "match (ask* answer)*; enforce transaction;", "# rows still held"),
    ("delayed rows", ROWS, "apply", "", "clock x; automaton { accepting state S { ask if x >= 1h; } } enforce delay;", "# rows delayed"),
    ("keys with a held row each", ROWS / 4, "apply", "user", "match (ask answer)*; enforce transaction;", "# rows still held"),
];

pub fn run() -> Result<()> {
    if !GNU_TIME.is_there_for("Growth") {
        return Ok(());
    }
    let (bench, style) = (Bench::new()?, Style { is_json: false, dress: Dress::Plain });
    let ask = |row: u32| Line { micros: row.into(), event: "ask", user: row, item: 1 + row, ..Line::default() };
    let log = style.write(&Vec::from_iter((0..ROWS as u32).map(ask)))?;
    let line_ends = Vec::from_iter((0..log.len()).filter(|&at| log[at] == b'\n'));
    for &(name, most, arguments, keys, body, summary) in CASES {
        fs::write(bench.path("spec.enf"), cases::property("P", keys, body).replace('#', ""))?;
        let measure = |rows: usize| -> Result<_> {
            fs::write(bench.path("log"), &log[..=line_ends[rows]])?;
            let (summary, said) = (summary.replace('#', &rows.to_string()), || fs::read_to_string(bench.path("err")));
            let ours = Contender::new("enforce", || {
                let mut time = GNU_TIME.command();
                time.args(["-f", "%M"]).arg(&bench.enforce);
                bench.run(time, &Vec::from_iter(arguments.split(' ')), style)?;
                ensure!(said()?.contains(&summary), "{name}: the summary is\n{}", said()?);
                Ok(())
            });
            let (mut bests, said) = (race(BUDGET, &(), vec![ours])?, said()?);
            let (output, lookups) = (fs::read(bench.path("out"))?, keys.split_whitespace().count());
            let lookups = lookups + usize::from(body.contains("forall"));
            let floor = Contender::new("floor", || bench.floor(style, lookups, &output).map(drop));
            bests.extend(race(BUDGET, &(), vec![floor])?);
            Ok((bests, said.lines().last().context("GNU time printed nothing")?.parse::<f64>()? * 1024.0))
        };
        let ((tenth, _), (bests, ours), name) = (measure(most / 10)?, measure(most)?, format!("{most} {name}"));
        table::times(&name, bests[0], bests[1], TARGET);
        let tenth = crate::race::Best { name: "itself at a tenth", ..tenth[0].per(most / 10) };
        table::times("the same, a row", bests[0].per(most), tenth, Target::Within(2.0));
        let (name, target) = ("the same, peak memory", Target::Within(1.0));
        Row { name, ours, beside: "the cap", theirs: CAP, unit: Unit::Bytes, target }.print();
    }
    Ok(())
}
