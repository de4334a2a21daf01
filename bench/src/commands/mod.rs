//! The wall time of `enforce monitor` and `enforce apply`, feature by feature and as their memory grows. `specs` has
//! the commands that read no trace.
//!
//! The floor starts a process, parses the same file, updates a hash table for each key, and writes the same output.
//! A first run is checked against a model of the property, and every timed one must write as much.

mod cases;
mod growth;
mod log;
mod specs;

pub use growth::run as growth;

use crate::race::{Best, Contender, race};
use crate::table::{self, Target};
use crate::tools;
use anyhow::{Context, Result, ensure};
use cases::{Answer, CASES, Case};
use log::{Dress, Line, Style};
use std::collections::hash_map::{Entry, HashMap};
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;

const SMALL: usize = 2_000;
const LARGE: usize = 300_000;
const TARGET: Target = Target::Within(3.0);

/// The command, and a folder with `spec.enf`, `log`, and what it writes to `out` and `err`.
struct Bench {
    enforce: PathBuf,
    folder: TempDir,
}

pub fn run() -> Result<()> {
    let (bench, logs) = (Bench::new()?, [SMALL, LARGE].map(log::sessions));
    let mut written = HashMap::new();
    for case in CASES {
        for is_json in [false, true].into_iter().filter(|&is_json| is_json || case.dress != Dress::Nested) {
            for lines in &logs {
                let is_heavy = case.dress == Dress::Wide || case.lookups == 100;
                let lines = &lines[..lines.len().min(if is_heavy { LARGE / 6 } else { LARGE })];
                let name = format!("{}, {}, {} rows", case.name, ["CSV", "JSON Lines"][is_json as usize], lines.len());
                let style = Style { is_json, dress: case.dress };
                let log = match written.entry((style, lines.len())) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(style.write(lines)?),
                };
                fs::write(bench.path("log"), log)?;
                let bests = bench.measure(case, style, lines).context(name.clone())?;
                table::times(&name, bests[0], bests[1], TARGET);
            }
        }
    }
    specs::run(&bench)
}

impl Bench {
    fn new() -> Result<Bench> {
        Ok(Bench { enforce: tools::build_enforce()?, folder: TempDir::new()? })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn measure(&self, case: &Case, style: Style, lines: &[Line]) -> Result<Vec<Best>> {
        fs::write(self.path("spec.enf"), case.spec())?;
        let verb = if let Answer::Output(_) = case.answer { "apply" } else { "monitor" };
        let run = || self.run(Command::new(&self.enforce), &[&[verb], case.options].concat(), style);
        run()?;
        let output = fs::read(self.path("out"))?;
        match case.answer {
            Answer::Output(model) => ensure!(output == style.write(&model(lines))?, "the output is not the model's"),
            Answer::Reports(model) => {
                let (mut expected, reported) = (model(lines), violated_rows(str::from_utf8(&output)?)?);
                expected.sort_unstable();
                ensure!(reported == expected, "{} reports are not the model's {}", reported.len(), expected.len());
            }
        }
        let budget = Duration::from_millis(if lines.len() > SMALL { 100 } else { 20 });
        let floor = Contender::new("floor", || self.floor(style, case.lookups, &output));
        race(budget, &(output.len() as u64), vec![Contender::new("enforce", run), floor])
    }

    /// Runs `command` on the spec and the log, and says how many bytes it wrote.
    fn run(&self, mut command: Command, arguments: &[&str], style: Style) -> Result<u64> {
        let mut feeder = self.feeder(style)?;
        command
            .args(arguments)
            .args(["spec.enf", if feeder.is_some() { "-" } else { "log" }])
            .current_dir(&self.folder);
        command.stdin(feeder.as_mut().and_then(|cat| cat.stdout.take()).map_or(Stdio::null(), Stdio::from));
        let status =
            command.stdout(File::create(self.path("out"))?).stderr(File::create(self.path("err"))?).status()?;
        ensure!(matches!(status.code(), Some(0 | 1)), "{status}\n{}", fs::read_to_string(self.path("err"))?);
        feeder.map(|mut cat| cat.wait()).transpose()?;
        Ok(fs::metadata(self.path("out"))?.len())
    }

    fn floor(&self, style: Style, lookups: usize, output: &[u8]) -> Result<u64> {
        Command::new("true").status()?;
        match self.feeder(style)? {
            Some(mut cat) => style.floor(cat.stdout.take().context("no pipe")?, lookups).and(Ok(cat.wait()?))?,
            None => style.floor(File::open(self.path("log"))?, lookups).map(|()| Default::default())?,
        };
        fs::write(self.path("out"), output)?;
        Ok(output.len() as u64)
    }

    /// A process that writes the log to a pipe, if that is how it comes.
    fn feeder(&self, style: Style) -> Result<Option<std::process::Child>> {
        let cat = || Command::new("cat").arg(self.path("log")).stdout(Stdio::piped()).spawn();
        Ok((style.dress == Dress::Piped).then(cat).transpose()?)
    }
}

/// The row of each violation, from 0, in reports of either format.
fn violated_rows(output: &str) -> Result<Vec<usize>> {
    let before_row = if output.starts_with('{') { "\"row\":" } else { " at row " };
    let rows = output.lines().filter(|line| line.contains("violated")).map(|line| {
        let (_, rest) = line.split_once(before_row).context("a report has no row")?;
        Ok(rest.split(',').next().unwrap_or(rest).parse::<usize>()? - 1)
    });
    rows.collect()
}
