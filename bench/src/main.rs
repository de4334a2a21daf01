//! Runs enforce beside its peers and beside plain Rust, and prints a Markdown table for each group of benchmarks.
//!
//! A missed target is a result. Contenders that disagree are an error.

mod builds;
mod cli;
mod commands;
mod contract;
mod deadlines;
mod delay;
mod interfaces;
mod keys;
mod languages;
mod prove;
mod ranges;
mod spot;
mod step;
mod timescales;
mod tools;
mod unbounded;
mod verify;

use anyhow::{Context, Result, bail};
use harness::{race, table};

type Group = (&'static str, fn() -> Result<()>);

const GROUPS: &[Group] = &[
    ("step", step::run),
    ("spot", spot::run),
    ("build", builds::run),
    ("contract", contract::run),
    ("prove", prove::run),
    ("timescales", timescales::run),
    ("cli", cli::run),
    ("ranges", ranges::run),
    ("commands", commands::run),
    ("growth", commands::growth),
    ("deadlines", deadlines::run),
    ("delay", delay::run),
    ("languages", languages::run),
    ("unbounded", unbounded::run),
    ("keys", keys::run),
    ("interfaces", interfaces::run),
    ("verify", verify::run),
    ("spin", verify::spin::run),
];

fn main() -> Result<()> {
    let asked: Vec<String> = std::env::args().skip(1).collect();
    let names = Vec::from_iter(GROUPS.iter().map(|&(name, _)| name));
    if let Some(unknown) = asked.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no group `{unknown}`; choose from {}, or name none to run them all", names.join(", "));
    }
    if cfg!(debug_assertions) {
        bail!("unoptimised figures mean nothing; run with `--release`");
    }
    for &(name, run) in GROUPS {
        if asked.is_empty() || asked.iter().any(|wanted| wanted == name) {
            table::begin(name);
            run().with_context(|| format!("in the group `{name}`"))?;
        }
    }
    Ok(())
}
