//! `enforce apply`: prints a trace as the spec's enforcers correct it.

use super::Outcome;
use crate::correct::{Correctors, DroppedRows, Journal, Outlet};
use crate::error::{Error, Result};
use crate::files;
use crate::plot::Plot;
use crate::report::{Printer, Reporter, Runs, Style, Subject, refusable};
use crate::spec::SpecOptions;
use crate::trace::{Meaning, Needs, Trace, TraceOptions};
use enforce_compiler::{Depth, Plan};
use enforce_runtime::Mechanism;
use std::io::{self, BufWriter};
use std::mem::ManuallyDrop;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(override_usage = "enforce apply [OPTIONS] <SPEC> <TRACE>")]
#[command(after_help = "Examples:\n  enforce apply quota.enf requests.csv --dropped refused.csv > allowed.csv\n  \
    enforce apply maintenance.enf maintenance.csv --explain --plot timeline.svg\n  \
    tail -f app.jsonl | enforce apply quota.enf -")]
pub struct Apply {
    #[command(flatten)]
    spec: SpecOptions,
    #[command(flatten)]
    trace: TraceOptions,
    /// Write the rows that were dropped or are still held to this file, each with its reason
    #[arg(long, value_name = "FILE")]
    dropped: Option<PathBuf>,
    /// Say on standard error why each row is held and until when, or why it was dropped
    #[arg(long)]
    explain: bool,
    /// Draw a timeline of the input against the output, for the first 200 rows
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// The trace is not cut short, so what its output leaves pending is a violation
    #[arg(long)]
    complete: bool,
}

impl Apply {
    pub fn run(mut self) -> Result<Outcome> {
        let path = self.trace.take_path(&mut self.spec)?;
        let inputs = [self.spec.inputs(), vec![&path]].concat();
        let out = files::stdout(&inputs)?;
        let spec = self.spec.load(Depth::Plan)?.interpreted(true);
        let plans = spec.plans();
        require_enforcer(&plans)?;
        let moves_rows = plans.iter().any(|plan| plan.rules.is_some() && plan.mechanism != Some(Mechanism::Shield));
        let needs =
            Needs { text: true, time: moves_rows || self.plot.is_some(), punctuality: moves_rows, progress: false };
        let mut trace = Trace::open(&path, &self.trace, &spec, needs)?;
        require_one_decider(&plans, &trace)?;
        let plot = self.plot.as_deref().map(|path| Plot::create(path, &inputs, &plans)).transpose()?;
        if let (Some(plot), Some(dropped)) = (&self.plot, &self.dropped)
            && files::are_same(plot, dropped)
        {
            return Err(Error::new("`--plot` and `--dropped` name the same file"));
        }
        let dropped = self.dropped.as_deref().map(|path| DroppedRows::create(path, &inputs)).transpose()?;
        let subjects = Subject::all(&plans, &trace);
        let printer = Printer::new(BufWriter::new(io::stderr()), Some(Style::Text), &trace.name);
        let mut reporter = Reporter::new(&subjects, printer);
        (reporter.is_complete, reporter.is_of_output) = (self.complete, true);
        let journal = Journal { dropped, plot, explains: self.explain };
        let outlet = Outlet::new(Runs::new(reporter), trace.editor(), journal, out);
        // Freeing a million monitors one by one would take a good part of the time.
        let mut correctors = ManuallyDrop::new(Correctors::new(&subjects, outlet));
        let census = trace.feed(&mut *correctors).and_then(|census| correctors.finish(trace.now()).map(|()| census));
        let outlet = &mut correctors.merge.outlet;
        // What was written for earlier rows stands.
        let census = census.inspect_err(|_| _ = outlet.flush())?;
        outlet.monitors.reporter.summarise(&census);
        Ok(Outcome::of(outlet.monitors.reporter.has_violations()))
    }
}

fn require_enforcer(plans: &[&Plan]) -> Result<()> {
    let subject = match plans {
        _ if plans.iter().any(|plan| plan.mechanism.is_some()) => return Ok(()),
        [only] => format!("`{}`", only.name),
        _ => "the spec".into(),
    };
    Err(Error::new(format!("{subject} has no `enforce` line, so there is nothing to apply"))
        .help("add one such as `enforce suppress;` or `enforce delay;`, or report violations with `enforce monitor`"))
}

/// An enforcer records a row as it passes it, and counts on the rows that it cannot refuse. So a row that one may
/// drop, hold or rewrite must mean nothing to any other.
fn require_one_decider(plans: &[&Plan], trace: &Trace) -> Result<()> {
    let decides = |&(plan, meaning): &(&&Plan, Meaning)| {
        refusable(plan, meaning).is_some() || plan.mechanism == Some(Mechanism::Shield)
    };
    for name in trace.vocabulary().names() {
        let Ok(meanings) = trace.vocabulary().meanings(name) else { continue };
        let all = plans.iter().zip(meanings);
        let concerned: Vec<_> =
            all.filter(|(plan, meaning)| plan.mechanism.is_some() && *meaning != Meaning::Other).collect();
        if let [(one, _), (other, _), ..] = concerned[..]
            && concerned.iter().any(decides)
        {
            let rows = if name.is_empty() { "every row".into() } else { format!("`{name}`") };
            return Err(Error::new(format!("`{}` and `{}` both enforce {rows}", one.name, other.name))
                .help("choose one with `--property`, or put their requirements in one property"));
        }
    }
    Ok(())
}
