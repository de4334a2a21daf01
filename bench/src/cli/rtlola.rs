//! Writes past formulas as RTLola streams, and runs `rtlola-cli`.
//!
//! A `since` compares the rows at which its operands last held and failed, so its cost does not grow with its bounds.

use crate::timescales::formula::{Ages, Formula};
use crate::timescales::traces::Signals;
use crate::tools::{self, Tool};
use anyhow::{Context, Result};
use std::path::Path;

pub const RTLOLA: Tool =
    Tool { name: "`rtlola-cli`", program: "rtlola-cli", probe: &["--version"], install: "cargo install rtlola-cli" };

/// A row number from before any trace, and further back than any bound.
const NEVER: &str = "-1000000000";

/// The row of the first violation, from 1.
pub fn first_violation(spec: &Path, trace: &Path) -> Result<usize> {
    let mut monitor = RTLOLA.command();
    monitor.args(["monitor", "--offline", "relative", "--verbosity", "violations", "--csv-in"]).args([trace, spec]);
    let printed = tools::stdout(&mut monitor)?;
    // A report starts with its time, as in `[41.000000000][Trigger]`.
    let (seconds, _) = printed.trim_start_matches('[').split_once('.').context("RTLola reported nothing")?;
    Ok(seconds.parse::<usize>()? + 1)
}

/// A specification that triggers on each row where `formula` is false.
pub fn past_formula(formula: &Formula, inputs: &[&str]) -> String {
    let mut spec = Spec { lines: inputs.iter().map(|input| format!("input {input}: Bool")).collect() };
    let each_row = format!("@({})", inputs.join(" && "));
    spec.lines.push(format!("output row: Int64 {each_row} := row.offset(by: -1).defaults(to: -1) + 1"));
    let holds = spec.expression(formula);
    format!("{}\ntrigger !{holds} \"violated\"\n", spec.lines.join("\n"))
}

struct Spec {
    lines: Vec<String>,
}

impl Spec {
    fn expression(&mut self, formula: &Formula) -> String {
        match formula {
            Formula::True => "true".into(),
            Formula::Signal(signal) => Signals::NAMES[*signal].into(),
            Formula::Not(operand) => format!("(!{})", self.expression(operand)),
            Formula::And(left, right) => format!("({} && {})", self.expression(left), self.expression(right)),
            Formula::Or(left, right) => format!("({} || {})", self.expression(left), self.expression(right)),
            Formula::Reach(_, left, Ages { least, most }, right) => {
                let mut witness = self.last_row_of(right);
                if *least > 0 {
                    witness = format!("{witness}.offset(by: -{least}).defaults(to: {NEVER})");
                }
                let mut tests =
                    vec![most.map_or(format!("{witness} >= 0"), |most| format!("row - {witness} <= {most}"))];
                if **left != Formula::True {
                    tests.push(format!("{} <= {witness}", self.last_row_of(&left.clone().negated())));
                }
                format!("({})", tests.join(" && "))
            }
        }
    }

    /// The name of a stream that holds the last row at which `formula` was true. Equal formulas share one.
    fn last_row_of(&mut self, formula: &Formula) -> String {
        let test = format!(":= if {} then row", self.expression(formula));
        let known = self.lines.iter().position(|line| line.contains(&test));
        let name = format!("last{}", known.unwrap_or(self.lines.len()));
        if known.is_none() {
            self.lines.push(format!("output {name}: Int64 {test} else {name}.offset(by: -1).defaults(to: {NEVER})"));
        }
        name
    }
}
