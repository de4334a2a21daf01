//! Finds, builds and runs the programs that benchmarks need.

use crate::table;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// This package's folder.
pub const BENCH: &str = env!("CARGO_MANIFEST_DIR");

// A child of this process would inherit its peak, so a small program has to stand between them.
pub const GNU_TIME: Tool =
    Tool { name: "GNU time", program: "time", probe: &["-f", "%M", "true"], install: "apt install time" };

/// An outside program, looked for on `PATH`.
pub struct Tool {
    pub name: &'static str,
    pub program: &'static str,
    /// Arguments with which the program succeeds only if it is the one that we need.
    pub probe: &'static [&'static str],
    pub install: &'static str,
}

impl Tool {
    /// Whether the tool works. If not, a row says that `benchmarks` are skipped, and how to install it.
    pub fn is_there_for(&self, benchmarks: &str) -> bool {
        let works = stdout(self.command().args(self.probe)).is_ok();
        if !works {
            table::note(benchmarks, self.name, &format!("skipped: install it with `{}`", self.install));
        }
        works
    }

    pub fn command(&self) -> Command {
        Command::new(self.program)
    }
}

/// Runs a command to its end, which must be the exit status `code`.
pub fn finish(command: &mut Command, code: i32) -> Result<Output> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.code() == Some(code), "{command:?} ended with {}, not {code}\n{errors}", output.status);
    Ok(output)
}

/// What a command prints. It must succeed.
pub fn stdout(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8(finish(command, 0)?.stdout)?)
}

/// A subcommand of the Cargo that built us, on the workspace in `folder`.
pub fn cargo(subcommand: &str, folder: impl AsRef<Path>) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.arg(subcommand).arg("--manifest-path").arg(folder.as_ref().join("Cargo.toml"));
    command
}

/// Builds the `enforce` command from this checkout, optimised, and returns its path.
pub fn build_enforce() -> Result<PathBuf> {
    let mut build = cargo("build", Path::new(BENCH).join(".."));
    build.args(["--release", "--package", "enforce-cli", "--message-format", "json-render-diagnostics"]);
    executable(&mut build)
}

/// The program that `build` makes, which must ask Cargo for JSON.
pub fn executable(build: &mut Command) -> Result<PathBuf> {
    let executable = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    stdout(build.stderr(Stdio::inherit()))?.lines().find_map(executable).context("Cargo built no executable")
}
