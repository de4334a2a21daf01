//! `enforce monitor`: reports the violations in a trace.

use super::Outcome;
use crate::error::{Error, Result};
use crate::files;
use crate::progress::Above;
use crate::report::{Printer, Reporter, Runs, Shards, Style, Subject};
use crate::spec::SpecOptions;
use crate::trace::{Census, Consumer, Moment, Needs, Stretch, Trace, TraceOptions};
use enforce_compiler::Depth;
use enforce_runtime::Time;
use std::io::{BufWriter, Write};
use std::mem::ManuallyDrop;

#[derive(clap::Args)]
#[command(override_usage = "enforce monitor [OPTIONS] <SPEC|--ltl FORMULA> <TRACE>")]
#[command(after_help = "Examples:\n  enforce monitor protocol.enf trace.csv\n  \
    enforce monitor guessing.enf sshd.csv --column event=EventId --event fail=E9,E10\n  \
    tail -f app.jsonl | enforce monitor replies.enf - --clock arrival")]
pub struct Monitor {
    #[command(flatten)]
    spec: SpecOptions,
    #[command(flatten)]
    trace: TraceOptions,
    /// How to print violations
    #[arg(long, value_enum, default_value_t)]
    format: Style,
    /// Print only the verdict after each row, one word a line
    #[arg(long, conflicts_with = "format")]
    verdicts: bool,
    /// The trace is not cut short, so what is pending at its end is a violation
    #[arg(long)]
    complete: bool,
    /// Say how many monitors each property made, kept and collected
    #[arg(long)]
    stats: bool,
    /// Split the properties and their keys among this many threads [default: every core, once that is faster]
    #[arg(long, value_name = "N", conflicts_with = "verdicts", value_parser = clap::value_parser!(u8).range(1..))]
    threads: Option<u8>,
}

/// Prints the verdict after each row.
struct Verdicts<'p, W>(Runs<'p, W>);

impl Monitor {
    pub fn run(mut self) -> Result<Outcome> {
        let path = self.trace.take_path(&mut self.spec)?;
        let out = files::stdout(&[self.spec.inputs(), vec![&path]].concat())?;
        let spec = self.spec.load(Depth::Plan)?.interpreted(false);
        let mut trace = Trace::open(&path, &self.trace, &spec, Needs { progress: true, ..Needs::default() })?;
        let out = BufWriter::with_capacity(out.capacity(), Above(out.into_parts().0, trace.progress.clone()));
        let subjects = Subject::all(&spec.plans(), &trace);
        let mut reporter =
            Reporter::new(&subjects, Printer::new(out, (!self.verdicts).then_some(self.format), &trace.name));
        (reporter.is_complete, reporter.has_stats) = (self.complete, self.stats);
        // Freeing a million monitors one by one would take a good part of the time.
        if self.verdicts {
            let mut verdicts = ManuallyDrop::new(Verdicts(Runs::new(reporter)));
            verdicts.0.expect_verdicts();
            let census = trace.feed(&mut *verdicts).and_then(|census| verdicts.0.finish(trace.now()).map(|()| census));
            conclude(census, &mut verdicts.0.reporter)
        } else {
            let mut shards = ManuallyDrop::new(Shards::new(reporter, self.threads.map(usize::from)));
            let census = trace.feed(&mut *shards).and_then(|census| shards.finish(trace.now()).map(|()| census));
            conclude(census, &mut shards.reporter)
        }
    }
}

fn conclude(census: Result<Census>, reporter: &mut Reporter<'_, impl Write>) -> Result<Outcome> {
    // What was found in earlier rows stands.
    match census.inspect_err(|_| _ = reporter.printer.flush()) {
        Ok(census) => reporter.summarise(&census),
        // The status still says what was found, for `enforce monitor … | head`.
        Err(Error::ClosedPipe) => {}
        Err(error) => return Err(error),
    }
    Ok(Outcome::of(reporter.has_violations()))
}

impl<W: Write> Consumer for Verdicts<'_, W> {
    fn rows(&mut self, stretch: Stretch<'_>) -> Result<()> {
        stretch.iter().try_for_each(|(row, moment)| {
            let (verdict, out) = (self.0.verdict_after(row, moment)?, &mut self.0.reporter.printer.out);
            out.write_all(verdict.as_str().as_bytes())?;
            Ok(out.write_all(b"\n")?)
        })
    }

    fn deadline(&self) -> Option<Time> {
        self.0.deadline()
    }

    fn wait(&mut self, moment: Moment<'_>) -> Result<()> {
        self.0.wait(moment)
    }

    fn flush(&mut self) -> Result<()> {
        self.0.reporter.printer.flush()
    }
}
