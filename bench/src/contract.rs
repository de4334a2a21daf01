//! What contracts cost beside `assert!` and the `contracts` crate: in a call, which `checked-calls/` times, and in
//! `cargo check`.

use crate::race::{Contender, race};
use crate::table::{self, Target};
use crate::tools::{self, BENCH};
use anyhow::Result;
use std::fs;
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

pub fn run() -> Result<()> {
    for profile in ["release", "dev"] {
        let mut build = tools::cargo("rustc", BENCH);
        build.args(["--package", "checked-calls", "--profile", profile, "--message-format", "json-render-diagnostics"]);
        // Left to chance, where the code lies can make one of two identical calls a quarter slower.
        build.args(["--", "-Cllvm-args=-align-all-functions=6", "-Cllvm-args=-align-loops=64"]);
        print!("{}", tools::stdout(&mut Command::new(tools::executable(&mut build)?))?);
    }
    checking()
}

/// Two crates of 1,000 functions, each with a precondition and a postcondition. `$` is the function's number.
const SHAPES: [(&str, &str); 2] = [
    ("on numbers", "#[requires(x < $ + 1)] #[ensures(ret >= x)] pub fn f$(x: u32, y: u32) -> u32 { x + y + $ }"),
    (
        "on methods",
        "impl Stack {
            /// Adds an item.
            #[requires(self.items.len() < self.limit + $, \"there is room\")]
            #[ensures(ret.is_some() -> self.items.len() == old(self.items.len()) + 1)]
            pub fn push$(&mut self, item: u32) -> Option<usize> {
                if self.items.contains(&item) { return None; }
                self.items.push(item);
                Some(self.items.len() - 1)
            }
        }",
    ),
];

fn checking() -> Result<()> {
    let folder = TempDir::new()?;
    fs::write(folder.path().join("Cargo.toml"), "[workspace]\nresolver = \"3\"\nmembers = [\"ours\", \"theirs\"]\n")?;
    fs::copy(format!("{BENCH}/Cargo.lock"), folder.path().join("Cargo.lock"))?;
    let packages = [
        ("ours", "enforce", format!("enforce-rs = {{ path = {:?} }}", format!("{BENCH}/.."))),
        ("theirs", "contracts", "contracts = \"0.6\"".into()),
    ];
    for (package, _, dependency) in &packages {
        fs::create_dir_all(folder.path().join(package).join("src"))?;
        let manifest = format!("[package]\nname = \"{package}\"\nedition = \"2024\"\n[dependencies]\n{dependency}\n");
        fs::write(folder.path().join(package).join("Cargo.toml"), manifest)?;
        fs::write(folder.path().join(package).join("src/lib.rs"), "")?;
    }
    for (shape, function) in SHAPES {
        let functions: String = (0..1000).map(|number| function.replace('$', &number.to_string()) + "\n").collect();
        let contenders = packages.iter().zip(["enforce", "`contracts`"]).map(|((package, library, _), name)| {
            let source =
                format!("use {library}::*;\npub struct Stack {{ pub items: Vec<u32>, pub limit: usize }}\n{functions}");
            let folder = folder.path();
            let mut contender = Contender::new(name, move || {
                fs::write(folder.join(package).join("src/lib.rs"), &source)?;
                let mut check = tools::cargo("check", folder);
                check.args(["--offline", "--package", package, "--target-dir"]).arg(folder.join("target"));
                tools::stdout(check.env("CARGO_INCREMENTAL", "0").env("RUSTC_WRAPPER", "")).map(drop)
            });
            // The first round also builds the dependencies.
            contender.time(&()).map(|_| contender)
        });
        let bests = race(Duration::from_secs(5), &(), contenders.collect::<Result<_>>()?)?;
        table::times(&format!("`cargo check` of 1,000 contracts {shape}"), bests[0], bests[1], Target::Within(1.0));
    }
    Ok(())
}
