//! From model to answer, beside Spin: the CPU time and the peak memory of all that each has to run.
//!
//! Spin has its default settings, with partial-order reduction, and its verifier is compiled with `-O2`. Only its depth
//! limit is raised, to just above what each search needs, since with the default it gives up after 10,000 steps.

use super::{Cost, model, verify};
use crate::table::{self, Row, Target, Unit};
use crate::tools::{self, GNU_TIME, Tool};
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;

pub const SPIN: Tool = Tool { name: "Spin", program: "spin", probe: &["-V"], install: "apt install spin gcc" };

/// A model in both notations.
pub struct Case {
    pub model: &'static str,
    pub constants: &'static [&'static str],
    /// Spin's depth limit.
    pub depth: usize,
    /// A check that holds under weak fairness: as a line of the model, and as Spin's formula.
    pub liveness: Option<[&'static str; 2]>,
}

const LARGE: [Case; 4] = [
    Case::new("philosophers", &["N=13"], 1_400_000),
    Case::new("philosophers", &["N=15"], 13_000_000),
    Case::new("filter", &["N=5", "GLANCE=3"], 200_000),
    Case::new("filter", &["N=5", "GLANCE=1"], 2_000_000),
];

pub fn run() -> Result<()> {
    if !SPIN.is_there_for("All") || !GNU_TIME.is_there_for("All") {
        return Ok(());
    }
    let enforce = tools::build_enforce()?;
    LARGE.iter().try_for_each(|case| case.compare(&enforce, &[None, Some("explicit")]))?;
    table::note("All", "Spin", "neither tool finds a deadlock or a failed assertion");
    Ok(())
}

impl Case {
    pub const fn new(model: &'static str, constants: &'static [&'static str], depth: usize) -> Case {
        Case { model, constants, depth, liveness: None }
    }

    /// Prints the time and the memory of each engine, beside Spin's.
    pub fn compare(&self, enforce: &Path, engines: &[Option<&str>]) -> Result<()> {
        let (theirs, their_states) = self.spin()?;
        let beside = &format!("Spin, {their_states} states");
        for &engine in engines {
            let text = model(self.model, self.liveness.map_or("", |[ours, _]| ours))?;
            let (ours, how) = verify(enforce, &text, self.constants, engine)?;
            let kind = if self.liveness.is_some() { ", LTL under weak fairness" } else { "" };
            let name = &format!("{} {}{kind}, {how}", self.model, self.constants.join(" "));
            let (unit, target) = (Unit::Seconds, Target::Faster(2.0));
            Row { name, ours: ours.seconds, beside, theirs: theirs.seconds, unit, target }.print();
            let (name, unit, target) = ("the same, peak memory", Unit::Bytes, Target::Within(1.0));
            Row { name, ours: ours.bytes, beside, theirs: theirs.bytes, unit, target }.print();
        }
        Ok(())
    }

    /// The cost of Spin's three steps, and the states that it stored.
    fn spin(&self) -> Result<(Cost, String)> {
        let (folder, mut cost) = (tempfile::tempdir()?, Cost::default());
        let claim = self.liveness.map(|[_, theirs]| format!("ltl claim {{ {theirs} }}\n")).unwrap_or_default();
        std::fs::write(folder.path().join("model.pml"), super::read(self.model, "pml")? + &claim)?;
        let constants = self.constants.iter().map(|one| format!("-D{one}"));
        cost.add(SPIN.command().args(constants).args(["-a", "model.pml"]).current_dir(&folder))?;
        // By default it is fair to only six processes.
        let room = self.liveness.map(|_| "-DNFAIR=3");
        cost.add(Command::new("gcc").args(["-O2", "-o", "pan", "pan.c"]).args(room).current_dir(&folder))?;
        let cycles = self.liveness.iter().flat_map(|_| ["-a", "-f"]);
        let said =
            cost.add(Command::new("./pan").arg(format!("-m{}", self.depth)).args(cycles).current_dir(&folder))?;
        ensure!(
            said.contains("errors: 0") && !said.contains("too small"),
            "Spin did not finish without errors:\n{said}"
        );
        let states = said.lines().find_map(|line| line.trim().split_once(" states, stored"));
        Ok((cost, states.context("Spin counted no states")?.0.into()))
    }
}
