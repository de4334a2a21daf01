//! `enforce verify`: runs the checks of a file's models, or compares two properties.

use super::Outcome;
use crate::error::{self, Error, Result};
use crate::report::Style;
use crate::verification::{Evidence, Printer, Watcher, read_design, refuse};
use crate::{diagnostics, files, spec};
use clap::ValueEnum;
use enforce_compiler::Source;
use enforce_compiler::runs::{self, Runs};
use enforce_verify::{Design, Engine, Finding, Options, Selection, Traces, Verdict, limits};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  enforce verify examples/models/peterson.enf\n  \
    enforce verify examples/models/mutex.enf --property Served --trace run.csv --draw run.svg\n  \
    enforce verify --implies 'G a' 'G F a'")]
pub struct Verify {
    /// A .enf file, FAST's .fst, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "question")]
    path: Option<PathBuf>,
    /// Check only this model
    #[arg(long, value_name = "NAME", conflicts_with = "question")]
    model: Option<String>,
    /// Check only this property
    #[arg(long, value_name = "NAME", conflicts_with = "question")]
    property: Option<String>,
    /// Run only the checks that have this text in their title
    #[arg(long, value_name = "TEXT", conflicts_with = "question")]
    only: Option<String>,
    /// Let this property's enforcer guard the model
    #[arg(long, value_name = "NAME", conflicts_with = "question")]
    guard: Vec<String>,
    /// Give a `const` of the file another value
    #[arg(long = "const", value_name = "NAME=VALUE", requires = "path")]
    constants: Vec<String>,
    /// Ask whether A implies B: two properties of FILE, or with no FILE two formulas
    #[arg(long, num_args = 2, value_names = ["A", "B"], group = "question", action = clap::ArgAction::Set)]
    implies: Vec<String>,
    /// Ask whether each implies the other
    #[arg(long, num_args = 2, value_names = ["A", "B"], group = "question", action = clap::ArgAction::Set)]
    equivalent: Vec<String>,
    /// The traces to compare on [default: infinite for formulas, finite for regexes and automata, or else all]
    #[arg(long, value_enum, requires = "question")]
    traces: Option<TraceLength>,
    /// The engine to use [default: regions if the model is unbounded, or else whichever of the others is faster]
    #[arg(long, value_enum, conflicts_with = "question")]
    engine: Option<EngineName>,
    /// Give up a search past this many states
    #[arg(long, value_name = "N")]
    max_states: Option<u64>,
    /// Give up a search past this many MiB
    #[arg(long, value_name = "MIB", default_value_t = limits::MEMORY >> 20)]
    max_memory: usize,
    /// Give up after this long, such as 90s or 5min
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    max_time: Option<Duration>,
    /// Write the first counterexample as a trace: .csv or .jsonl
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Draw the first counterexample: .svg, .dot or .mmd
    #[arg(long, value_name = "FILE")]
    draw: Option<PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Style,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    Explicit,
    Symbolic,
    Regions,
}

#[derive(Clone, Copy, ValueEnum)]
enum TraceLength {
    Finite,
    Infinite,
    All,
}

fn duration(text: &str) -> std::result::Result<Duration, jiff::Error> {
    text.parse::<jiff::SignedDuration>()?.try_into()
}

/// Prints findings as they come, and keeps them.
struct Report<'a, W> {
    printer: Printer<'a, W>,
    watcher: &'a Watcher,
    findings: Vec<Finding>,
    /// A closed output does not change the exit status, so it waits until the end.
    printed: std::io::Result<()>,
}

impl<'a, W: Write> Report<'a, W> {
    fn print(&mut self, print: impl FnOnce(&mut Printer<'a, W>) -> std::io::Result<()>) {
        if self.printed.is_ok() {
            self.printed = self.watcher.aside(|| print(&mut self.printer));
        }
    }

    fn add(&mut self, model: Option<&str>, finding: Finding) {
        if finding.is_as_stated() == Some(false) {
            self.watcher.note_failure();
        }
        self.print(|printer| printer.finding(model, &finding));
        self.findings.push(finding);
    }
}

impl Verify {
    pub fn run(self) -> Result<Outcome> {
        let drawing =
            self.draw.as_deref().map(|path| super::graph::format_of(path).map(|format| (path, format))).transpose()?;
        let evidence = Evidence { spec: self.path.as_deref(), trace: self.trace.as_deref(), drawing };
        evidence.check()?;
        let (name, text) = self.source()?;
        let design = self.path.as_ref().map(|path| read_design(path, &name, &text)).transpose()?;

        let watcher = Watcher::new(self.max_time);
        let options = Options {
            engine: self.engine.map(|name| [Engine::Explicit, Engine::Symbolic, Engine::Regions][name as usize]),
            states: self.max_states,
            // A table that doubles is held twice for a moment.
            bytes: self
                .max_memory
                .saturating_mul(1 << 20)
                .min(crate::memory::addresses().map_or(usize::MAX, |all| all / 2)),
            deadline: self.max_time.and_then(|limit| Instant::now().checked_add(limit)),
            progress: &|progress| watcher.show(progress),
        };
        let printer =
            Printer { out: files::stdout(evidence.spec.as_slice())?, style: self.format, source: (&name, &text) };
        let mut report = Report { printer, watcher: &watcher, findings: Vec::new(), printed: Ok(()) };
        match (&design, [&self.implies[..], &self.equivalent].concat().as_slice()) {
            (_, [one, other]) => self.compare(design.as_ref(), [one, other], options, &mut report)?,
            (Some(design), _) => self.check(design, options, &mut report)?,
            (None, _) => unreachable!("the arguments have a file or a question"),
        }
        let Report { findings, printed, .. } = report;
        drop(watcher);
        printed.or_else(|error| if error.kind() == std::io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?;

        let failures = findings
            .iter()
            .filter_map(|one| if let Verdict::Fails(run) = &one.verdict { Some((one, run)) } else { None });
        if let Some((finding, run)) = failures.min_by_key(|(finding, _)| finding.should_fail) {
            evidence.write(&finding.title, run)?;
        }
        let any = |answer| findings.iter().any(|finding| finding.is_as_stated() == answer);
        Ok(if any(None) && !any(Some(false)) { Outcome::Undecided } else { Outcome::of(any(Some(false))) })
    }

    /// What messages call the file, and its text with the constants that were given.
    fn source(&self) -> Result<(String, String)> {
        let Some(path) = &self.path else { return Ok(Default::default()) };
        let (name, mut text) = spec::read(path)?;
        for setting in &self.constants {
            let malformed = || Error::new(format!("`--const {setting}` gives no value")).help("write `--const N=4`");
            let (constant, value) = setting.split_once('=').ok_or_else(malformed)?;
            text = enforce_verify::with_constant(&text, constant.trim(), value)
                .ok_or_else(|| error::unknown("constant", constant, &[]))?;
        }
        Ok((name, text))
    }

    fn check(&self, design: &Design, options: Options<'_>, report: &mut Report<'_, impl Write>) -> Result<()> {
        let (name, text) = report.printer.source;
        self.property.iter().chain(&self.guard).try_for_each(|wanted| property(design, wanted).map(drop))?;
        let names: Vec<_> = design.models.iter().map(|model| model.name.text.as_str()).collect();
        let chosen =
            design.models.iter().filter(|model| self.model.as_ref().is_none_or(|wanted| *wanted == model.name.text));
        let selection =
            Selection { property: self.property.clone(), matching: self.only.clone(), guards: self.guard.clone() };
        let prepared = chosen.map(|model| Ok((&model.name.text, design.prepare(model, &selection)?)));
        let mut prepared =
            prepared.collect::<std::result::Result<Vec<_>, Vec<_>>>().map_err(|errors| refuse(&errors, name, text))?;
        match (&self.model, prepared.is_empty()) {
            (Some(wanted), true) => return Err(error::unknown("model", wanted, &names)),
            (None, true) => {
                return Err(Error::new(format!("`{name}` has no model")).help("add a `model`, or ask `--implies A B`"));
            }
            _ => {}
        }
        if let Some(wanted) = &self.only {
            prepared.retain(|(_, verification)| verification.has_checks());
            if prepared.is_empty() {
                return Err(Error::new(format!("no check in `{name}` has `{wanted}` in its title")));
            }
        }
        for (model, verification) in prepared {
            diagnostics::show(&verification.warnings, name, text);
            report.print(|printer| printer.start(model));
            let summary = verification.run(options, &mut |finding| report.add(Some(model), finding));
            let summary = summary.map_err(|error| refuse(&[error], name, text))?;
            report.print(|printer| printer.summary(model, summary));
        }
        Ok(())
    }

    fn compare(
        &self,
        design: Option<&Design>,
        names: [&String; 2],
        options: Options<'_>,
        report: &mut Report<'_, impl Write>,
    ) -> Result<()> {
        let formulas =
            names.iter().filter(|_| design.is_none()).map(|text| formula(text)).collect::<Result<Vec<_>>>()?;
        let both = match design {
            Some(design) => [property(design, names[0])?, property(design, names[1])?],
            None => [&formulas[0], &formulas[1]],
        };
        let traces = self
            .traces
            .map_or(Traces::suiting(both), |length| [Traces::Finite, Traces::Infinite, Traces::All][length as usize]);
        for (from, to) in [(0, 1), (1, 0)].into_iter().take(if self.equivalent.is_empty() { 1 } else { 2 }) {
            let (name, text) = if design.is_some() { report.printer.source } else { ("<formula>", names[to].as_str()) };
            let mut verdict = enforce_verify::implies([both[from], both[to]], traces, options)
                .map_err(|error| refuse(&[error], name, text))?;
            if let (Verdict::Fails(run), None) = (&mut verdict, design) {
                run.replay.iter_mut().for_each(|replay| (replay.subject, replay.is_formula) = (text.into(), true));
            }
            let length = ["finite traces", "infinite traces", "all traces"][traces as usize];
            let title = format!("`{}` implies `{}` on {length}", names[from], names[to]);
            report.add(None, Finding::new(&title, verdict));
        }
        Ok(())
    }
}

fn property<'d>(design: &'d Design, name: &str) -> Result<&'d Runs> {
    let names: Vec<_> = design.properties.iter().map(|runs| runs.plan().name.as_str()).collect();
    design
        .properties
        .iter()
        .find(|runs| runs.plan().name == name)
        .ok_or_else(|| error::unknown("property", name, &names))
}

fn formula(text: &str) -> Result<Runs> {
    let (mut compiled, errors) = runs::compile(Source::Ltl(text));
    compiled.pop().filter(|_| errors.is_empty()).ok_or_else(|| refuse(&errors, "<formula>", text))
}
