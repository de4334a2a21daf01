//! What enforce adds to a debug build: from clean beside `contracts`, and for a crate with 50 properties.
//!
//! The crates are in `users/`. Each is built on its own, so no other's features reach its dependencies.

mod growth;

use crate::race::Best;
use crate::table::{self, Target};
use crate::tools::{self, BENCH};
use anyhow::{Result, ensure};
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use tempfile::TempDir;

const CLEAN_ROUNDS: usize = 2;
const REBUILD_ROUNDS: usize = 3;

pub fn run() -> Result<()> {
    tools::stdout(&mut tools::cargo("fetch", BENCH))?;
    let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..CLEAN_ROUNDS {
        ours = ours.min(clean_build("with-enforce")?);
        theirs = theirs.min(clean_build("with-contracts")?);
    }
    let clean = Best { name: "enforce's clean build", seconds: ours };
    table::times("Clean debug build", clean, Best { name: "`contracts`", seconds: theirs }, Target::Within(3.0));

    let fifty = Workshop::new("fifty-properties")?;
    for subcommand in ["check", "build"] {
        let added = Best { name: "enforce", seconds: added_by_properties(&fifty, subcommand)? };
        table::times(&format!("Added to `cargo {subcommand}` by 50 properties"), added, clean, Target::Within(0.1));
    }
    growth::run(&fifty)
}

/// Times the build, then runs the program to see that its check is really there.
fn clean_build(package: &'static str) -> Result<f64> {
    let workshop = Workshop::new(package)?;
    let seconds = time(&mut workshop.cargo("build"))?;
    const PANICKED: i32 = 101;
    let printed = tools::finish(&mut workshop.cargo("run"), PANICKED)?.stdout;
    ensure!(printed == b"sent 5 bytes\n", "{package} did not stop at its second `send`");
    Ok(seconds)
}

/// The time for the crate alone with its properties, less the time without.
fn added_by_properties(workshop: &Workshop, subcommand: &str) -> Result<f64> {
    let rebuild = |features| {
        tools::stdout(&mut workshop.cargo("clean"))?;
        time(workshop.cargo(subcommand).args(["--features", features]))
    };
    rebuild("")?; // This one also builds the dependencies.
    let (mut with, mut without) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..REBUILD_ROUNDS {
        with = with.min(rebuild("properties")?);
        without = without.min(rebuild("")?);
    }
    Ok(with - without)
}

fn time(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    tools::stdout(command)?;
    Ok(start.elapsed().as_secs_f64())
}

/// A package with a target folder of its own, empty at first.
struct Workshop {
    package: &'static str,
    target: TempDir,
}

impl Workshop {
    fn new(package: &'static str) -> Result<Self> {
        Ok(Workshop { package, target: TempDir::new()? })
    }

    fn cargo(&self, subcommand: &str) -> Command {
        self.cargo_on(Path::new(BENCH), self.package, subcommand)
    }

    /// Another package, which shares the dependencies that are built here.
    fn cargo_on(&self, workspace: &Path, package: &str, subcommand: &str) -> Command {
        let mut command = tools::cargo(subcommand, workspace);
        command.args(["--offline", "--package", package, "--target-dir"]).arg(self.target.path());
        // A wrapper such as sccache would make a clean build a cached one.
        command.env("RUSTC_WRAPPER", "");
        // Cargo neither lints a crate from a registry nor builds it incrementally, but would ours, which come by path.
        command.env("CARGO_INCREMENTAL", "0").env("RUSTFLAGS", "--cap-lints=allow");
        command
    }
}
