//! The time to compile large LTL formulas, beside Spot. Telling `violated` and `satisfied` apart from the rest takes
//! two of Spot's monitors: one for the formula and one for its negation.

mod families;
mod monitor;

use crate::race::{Best, Contender, race};
use crate::table::{self, Target};
use crate::tools::{self, Tool};
use anyhow::{Context, Result, ensure};
use families::{FAMILIES, Family};
use monitor::Monitor;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

const SPOT: Tool =
    Tool { name: "Spot", program: "ltl2tgba", probe: &["--version"], install: "conda install -c conda-forge spot" };

/// With these options Spot does an easier job than enforce: its monitors are neither deterministic nor minimal.
const LEAST_EFFORT: &[&str] = &["--low", "--any"];
const BUDGET: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(10);

pub fn run() -> Result<()> {
    if !SPOT.is_there_for("All") {
        return Ok(());
    }
    let enforce = tools::build_enforce()?;
    for family in &FAMILIES {
        check_verdicts(&enforce, family).with_context(|| format!("on {}", family.name))?;
        let (name, formula) = (format!("{} {}", family.name, family.n), (family.formula)(family.n));
        let check = || tools::stdout(Command::new(&enforce).args(["check", "--ltl", &formula])).map(drop);
        let ours = race(BUDGET, &(), vec![Contender::new("enforce", check)])?[0];
        table::times(&name, ours, time_spot(&formula, &[])?, Target::Faster(2.0));
        let name = format!("{name}, Spot nondeterministic (`{}`)", LEAST_EFFORT.join(" "));
        table::times(&name, ours, time_spot(&formula, LEAST_EFFORT)?, Target::None);
    }
    Ok(())
}

fn translate(formula: &str, options: &[&str]) -> Command {
    let mut command = SPOT.command();
    // Spot 2.16 returns a real monitor only with `new-oblig=0`.
    command.args(["-M", "-D", "-x", "new-oblig=0"]).args(options).args(["-f", formula, "-f", &format!("!({formula})")]);
    command
}

/// One run, since it may take seconds. If Spot does not finish, the name says so and the time is a lower bound.
fn time_spot(formula: &str, options: &[&str]) -> Result<Best> {
    let start = Instant::now();
    let mut spot = translate(formula, options).arg("--quiet").stderr(Stdio::null()).spawn()?;
    let name = match spot.wait_timeout(PATIENCE)? {
        Some(status) if status.success() => "Spot",
        Some(_) => "Spot, until it failed",
        None => "Spot, stopped unfinished",
    };
    let seconds = start.elapsed().as_secs_f64();
    spot.kill()?;
    spot.wait()?;
    Ok(Best { name, seconds })
}

/// Checks that both tools reach final verdicts at the same steps of random traces. It uses a small member of the
/// family, whose monitors Spot is sure to finish.
fn check_verdicts(enforce: &Path, family: &Family) -> Result<()> {
    let formula = (family.formula)(family.n.min(4));
    let hoa = tools::stdout(&mut translate(&formula, LEAST_EFFORT))?;
    let (first, second) = hoa.split_once("--END--").context("Spot printed no automaton")?;
    let (positive, negative) = (Monitor::parse(first)?, Monitor::parse(second)?);
    let names: Vec<_> = positive.propositions.iter().map(String::as_str).collect();
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let density = random.f64();
        let step = |_| names.iter().copied().filter(|_| random.f64() < density).collect();
        let steps: Vec<Vec<&str>> = (0..30).map(step).collect();
        let verdicts = verdicts(enforce, &formula, &names, &steps)?;
        let before = |last| verdicts.lines().take_while(|&verdict| verdict != last).count();
        let ours = (before("violated"), before("satisfied"));
        let spots = (positive.accepted(&steps), negative.accepted(&steps));
        ensure!(
            ours == spots,
            "steps before `violated` and `satisfied`: {ours:?}, but {spots:?} for Spot on {steps:?}"
        );
    }
    Ok(())
}

/// Enforce's verdict after each step, one a line.
fn verdicts(enforce: &Path, formula: &str, names: &[&str], steps: &[Vec<&str>]) -> Result<String> {
    let row = |step: &Vec<&str>| Vec::from_iter(names.iter().map(|name| step.contains(name).to_string())).join(",");
    let trace = tempfile::NamedTempFile::new()?;
    std::fs::write(&trace, format!("{}\n{}\n", names.join(","), Vec::from_iter(steps.iter().map(row)).join("\n")))?;
    let output = Command::new(enforce).args(["monitor", "--verdicts", "--ltl", formula]).arg(trace.path()).output()?;
    ensure!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
