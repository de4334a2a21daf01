//! `enforce apply`: prints the rows that the spec's enforcers let through, byte for byte.

use super::Outcome;
use crate::error::{Error, Result};
use crate::files;
use crate::report::{DroppedRows, Printer, Runs, Style, refusable, summarise};
use crate::spec::SpecOptions;
use crate::trace::{Consumer, Head, Meaning, Moment, Row, Trace, TraceOptions};
use enforce_compiler::interpret::Interpreter;
use enforce_compiler::{Depth, Plan};
use enforce_runtime::{Cause, Time, Violation};
use std::io::{self, BufWriter, Stderr, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(override_usage = "enforce apply [OPTIONS] <SPEC> <TRACE>")]
#[command(after_help = "Examples:\n  enforce apply quota.enf requests.csv --dropped refused.csv > allowed.csv\n  \
    tail -f app.jsonl | enforce apply quota.enf -")]
pub struct Apply {
    #[command(flatten)]
    spec: SpecOptions,
    #[command(flatten)]
    trace: TraceOptions,
    /// Write the dropped rows to this file, each with its reason
    #[arg(long, value_name = "FILE")]
    dropped: Option<PathBuf>,
    /// The trace is not cut short, so what its output leaves pending is a violation
    #[arg(long)]
    complete: bool,
}

struct Corrector<'p, W> {
    /// Standard output is the trace, so what it still violates goes to standard error.
    runs: Runs<'p, BufWriter<Stderr>>,
    out: W,
    dropped: Option<DroppedRows>,
    /// The input's last row may have no line end, and `--reorder` may put another after it.
    owes_line_end: bool,
}

impl Apply {
    pub fn run(mut self) -> Result<Outcome> {
        let path = self.trace.take_path(&mut self.spec)?;
        let inputs = [self.spec.inputs(), vec![&path]].concat();
        let out = files::stdout(&inputs)?;
        let spec = self.spec.load(Depth::Plan)?;
        let plans = spec.plans();
        require_enforcer(&plans)?;
        let mut trace = Trace::open(&path, &self.trace, &spec, true)?;
        require_one_decider(&plans, &trace)?;
        let dropped = self.dropped.as_deref().map(|path| DroppedRows::create(path, &inputs)).transpose()?;
        let interpreters: Vec<_> = plans.iter().map(|plan| Interpreter::new(plan)).collect();
        let printer =
            Printer { out: BufWriter::new(io::stderr()), style: Some(Style::Text), trace: trace.name.clone() };
        let mut corrector =
            Corrector { runs: Runs::new(&plans, &interpreters, printer), out, dropped, owes_line_end: false };
        let census = trace.feed(&mut corrector)?;
        corrector.flush()?;
        corrector.runs.finish(trace.now(), self.complete)?;
        summarise(&trace.name, &census, corrector.runs.tallies());
        Ok(Outcome::of(corrector.runs.has_violations()))
    }
}

fn require_enforcer(plans: &[&Plan]) -> Result<()> {
    let subject = match plans {
        _ if plans.iter().any(|plan| plan.mechanism.is_some()) => return Ok(()),
        [only] => format!("`{}`", only.name),
        _ => "the spec".into(),
    };
    Err(Error::new(format!("{subject} has no `enforce` line, so there is nothing to apply"))
        .help("add `enforce suppress;` or `enforce halt;` to a property, or report violations with `enforce monitor`"))
}

/// An enforcer records a row as it passes it, and counts on the rows that it cannot refuse. So a row that one may
/// drop must mean nothing to any other.
fn require_one_decider(plans: &[&Plan], trace: &Trace) -> Result<()> {
    for name in trace.vocabulary.names() {
        let Ok(meanings) = trace.vocabulary.meanings(name) else { continue };
        let all = plans.iter().zip(meanings);
        let concerned: Vec<_> =
            all.filter(|(plan, meaning)| plan.mechanism.is_some() && *meaning != Meaning::Other).collect();
        if let [(one, _), (other, _), ..] = concerned[..]
            && concerned.iter().any(|&(plan, meaning)| refusable(plan, meaning).is_some())
        {
            let rows = if name.is_empty() { "every row".into() } else { format!("`{name}`") };
            return Err(Error::new(format!("`{}` and `{}` both enforce {rows}", one.name, other.name))
                .help("choose one with `--property`, or put their requirements in one property"));
        }
    }
    Ok(())
}

fn reason(refusal: Violation<'_>) -> String {
    let (property, requirement) = (refusal.property(), refusal.requirement().text);
    match refusal.explanation() {
        Some(explanation) if refusal.cause() == Cause::Halted => format!("{property}: {explanation}"),
        Some(explanation) => format!("{property}: {requirement} ({explanation})"),
        None => format!("{property}: {requirement}"),
    }
}

impl<W: Write> Consumer for Corrector<'_, W> {
    fn head(&mut self, head: &Head) -> Result<()> {
        self.out.write_all(&head.titles)?;
        self.out.write_all(&head.header)?;
        self.dropped.iter_mut().try_for_each(|dropped| dropped.head(head))
    }

    #[inline]
    fn row(&mut self, row: Row<'_>, moment: Moment<'_>) -> Result<()> {
        let (mut reasons, wants_reasons) = (Vec::new(), self.dropped.is_some());
        if self.runs.offer(row, moment, |refusal| reasons.extend(wants_reasons.then(|| reason(refusal))))? {
            if std::mem::replace(&mut self.owes_line_end, !matches!(row.text.last(), Some(b'\n' | b'\r'))) {
                self.out.write_all(b"\n")?;
            }
            self.out.write_all(row.text)?;
        } else if let Some(dropped) = &mut self.dropped {
            reasons.dedup();
            dropped.add(row.text, &format!("row {}: {}", row.place.row, reasons.join("; ")))?;
        }
        Ok(())
    }

    fn deadline(&self) -> Option<Time> {
        self.runs.deadline()
    }

    fn wait(&mut self, moment: Moment<'_>) -> Result<()> {
        self.runs.wait(moment)
    }

    fn flush(&mut self) -> Result<()> {
        self.dropped.iter_mut().try_for_each(DroppedRows::flush)?;
        self.out.flush()?;
        self.runs.printer.flush()
    }
}
