//! Prints findings, for people or as an object a line.

use crate::report::{Style, write_json};
use crate::text::{count, printable};
use enforce_compiler::plan::duration_text;
use enforce_verify::{Counterexample, Finding, ShownStep, Summary, Verdict};
use serde_json::{Map, Value, json};
use std::io::{self, Write};

/// People are shown this many steps from each end of a longer run.
const END_STEPS: usize = 40;
const COLUMNS: usize = 120;

pub struct Printer<'a, W> {
    pub out: W,
    pub style: Style,
    /// What the file is called, and its text.
    pub source: (&'a str, &'a str),
}

/// `P[0]: send(to = 1)`.
pub fn describe_step(step: &ShownStep) -> String {
    let time = step.time.map(|nanos| format!("at {} ", duration_text(nanos.into()))).unwrap_or_default();
    let actors = if step.actors.is_empty() { String::new() } else { step.actors.join(", ") + ": " };
    format!("{time}{actors}{}", step.event).trim_end().into()
}

impl<W: Write> Printer<'_, W> {
    pub fn start(&mut self, model: &str) -> io::Result<()> {
        if let Style::Json = self.style { Ok(()) } else { writeln!(self.out, "model {model}") }
    }

    pub fn finding(&mut self, model: Option<&str>, finding: &Finding) -> io::Result<()> {
        let (word, reason, run) = match &finding.verdict {
            Verdict::Holds => ("holds", None, None),
            Verdict::Fails(run) => ("fails", Some(run.reason.clone() + &self.place(run)), Some(run)),
            Verdict::Undecided(reason) => ("undecided", Some(reason.clone()), None),
        };
        if let Style::Json = self.style {
            let mut object = json!({
                "model": model, "check": finding.title, "verdict": word, "expected": if finding.should_fail { "fails" } else { "holds" },
                "reason": reason, "warning": finding.warning, "counterexample": run.map(|run| run_as_json(run)),
            });
            object.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
            return write_json(&mut self.out, &object).and_then(|()| self.out.flush());
        }
        let remark = match (finding.should_fail, finding.is_as_stated()) {
            (true, Some(true)) => ", as stated",
            (true, Some(false)) => ", but is stated to fail",
            _ => "",
        };
        writeln!(self.out, "  {word}{remark}: {}", printable(&finding.title))?;
        let doc = finding.doc.lines().filter(|_| run.is_some() || finding.should_fail).map(String::from);
        for line in doc.chain(reason).chain(finding.warning.iter().map(|warning| format!("warning: {warning}"))) {
            writeln!(self.out, "      {}", printable(&line))?;
        }
        run.map_or(Ok(()), |run| self.run(run))?;
        self.out.flush()
    }

    fn place(&self, run: &Counterexample) -> String {
        let (name, text) = self.source;
        run.span.map(|span| format!(" ({name}:{})", text[..span.start].matches('\n').count() + 1)).unwrap_or_default()
    }

    fn run(&mut self, run: &Counterexample) -> io::Result<()> {
        let is_shown = |&number: &usize| number < END_STEPS || number + END_STEPS >= run.steps.len();
        let names = |number: usize| printable(&describe_step(&run.steps[number])).into_owned();
        let width =
            (0..run.steps.len()).filter(is_shown).map(|number| names(number).chars().count()).max().unwrap_or(0);
        for (number, step) in run.steps.iter().enumerate() {
            if run.repeats_from == Some(number) {
                writeln!(self.out, "      then, for ever:")?;
            }
            if is_shown(&number) {
                let changes: Vec<_> = step.changes.iter().map(|(name, value)| format!("{name}\0=\0{value}")).collect();
                let head = format!("{number:>9}  {:width$}  ", names(number));
                let indent = " ".repeat(head.chars().count());
                let lines = textwrap::Options::new(COLUMNS.max(indent.len() + 40))
                    .initial_indent(&head)
                    .subsequent_indent(&indent);
                let text = textwrap::fill(&changes.join(", "), lines.break_words(false)).replace('\0', " ");
                // With nothing to wrap, there would be no line for the step.
                let text = if changes.is_empty() { head } else { text };
                text.lines().try_for_each(|line| writeln!(self.out, "{}", printable(line.trim_end())))?;
            } else if number == END_STEPS {
                writeln!(
                    self.out,
                    "      … {}; `--trace` writes them all",
                    count(run.steps.len() - 2 * END_STEPS, "more step")
                )?;
            }
        }
        if run.is_stuck { writeln!(self.out, "      and there is no next step") } else { Ok(()) }
    }

    pub fn summary(&mut self, model: &str, summary: Summary) -> io::Result<()> {
        let engine = ["explicit", "symbolic", "regions"][summary.engine as usize];
        let exact =
            summary.states.filter(|&states| states < (1u64 << f64::MANTISSA_DIGITS) as f64).map(|states| states as u64);
        match (self.style, exact, summary.states) {
            (Style::Json, ..) => {
                let states = exact.map_or(json!(summary.states), |exact| json!(exact));
                write_json(&mut self.out, &json!({ "model": model, "states": states, "engine": engine }))?;
            }
            (_, Some(states), _) => {
                writeln!(self.out, "  {}, by the {engine} engine", count(states, "reachable state"))?
            }
            (_, _, Some(states @ ..f64::INFINITY)) => {
                writeln!(self.out, "  about {states:.3e} reachable states, by the {engine} engine")?
            }
            _ => {}
        }
        self.out.flush()
    }
}

fn run_as_json(run: &Counterexample) -> Value {
    let step = |step: &ShownStep| {
        let changes: Map<_, _> = step.changes.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
        json!({ "processes": step.actors, "event": step.event, "nanos": step.time, "changes": changes })
    };
    json!({ "steps": Vec::from_iter(run.steps.iter().map(step)), "repeats_from": run.repeats_from, "stuck": run.is_stuck })
}
