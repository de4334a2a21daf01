//! The macro's own time for 50 and 100 properties. The floor is the same code, generated beforehand.

use super::{REBUILD_ROUNDS, Workshop, time};
use crate::race::Best;
use crate::table::{self, Target};
use crate::tools::BENCH;
use anyhow::{Result, anyhow, ensure};
use enforce_compiler::{Depth, Source, compile};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// Each copy has another number for `#`, so that no two are the same.
const SHAPES: [&str; 10] = [
    "{ event open, read, close, idle#; match (open (read | idle#)* close)*; }",
    "{ event ask, grant, revoke#; require always (ask -> (!revoke# until grant)); }",
    "{ signal load: u32, shedding: bool; require always (load > # -> eventually shedding); }",
    "{ event ask, answer; require always (ask -> eventually[..=#s] answer); }",
    "{ event call; require always (count[..#s](call) <= 8); enforce suppress; }",
    "(user: str) { event enter(user), leave(user), act#(user); match (enter act#* leave)*; }",
    "(job: u64) { event start(job), end(job); require always (start -> eventually[..=#s] end); }",
    "(c: u32, i: u32) { creation event create(c, i); event step#(i), change(c); never create step#* change+ step#; }",
    "{ event write; uncontrollable event reset; require always (write -> !once[..#s] reset); enforce delay; }",
    "{ event lock, unlock, work#; grammar { Held -> (lock Held unlock | work#)*; } }",
];

pub fn run(workshop: &Workshop) -> Result<()> {
    let folder = TempDir::new()?;
    let manifest = format!(
        "[package]\nname = 'many'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[dependencies]\nenforce-rs.path = {:?}\n",
        Path::new(BENCH).join("..")
    );
    fs::write(folder.path().join("Cargo.toml"), manifest)?;
    fs::copy(Path::new(BENCH).join("Cargo.lock"), folder.path().join("Cargo.lock"))?;
    let check = |code: &str| -> Result<f64> {
        fs::write(folder.path().join("lib.rs"), code)?;
        time(&mut workshop.cargo_on(folder.path(), "many", "check"))
    };
    check("")?; // This one also builds the dependencies.

    let mut totals = Vec::new();
    for count in [50, 100] {
        let spec = spec(count);
        let (through_macro, generated) = (format!("enforce::spec! {{ {spec} }}"), generate(&spec)?);
        let (mut ours, mut floor) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..REBUILD_ROUNDS {
            ours = ours.min(check(&through_macro)?);
            floor = floor.min(check(&generated)?);
        }
        table::times(
            &format!("`cargo check` of {count} properties"),
            Best { name: "enforce", seconds: ours },
            Best { name: "their code, generated beforehand", seconds: floor },
            Target::Within(3.0),
        );
        totals.push(ours);
    }
    let (hundred, fifty) = (Best { name: "enforce", seconds: totals[1] }, Best { name: "50", seconds: totals[0] });
    table::times("`cargo check` of 100 properties", hundred, fifty, Target::Within(2.0));
    Ok(())
}

fn spec(count: usize) -> String {
    let property = |(shape, number): (&&str, usize)| format!("property P# {shape}\n").replace('#', &number.to_string());
    SHAPES.iter().cycle().zip(1..=count).map(property).collect()
}

fn generate(spec: &str) -> Result<String> {
    let compiled = compile(Source::File(spec), Depth::Plan);
    ensure!(!compiled.has_errors(), "{:?}", compiled.diagnostics);
    let plans = Vec::from_iter(compiled.properties.iter().map(|property| &property.plan));
    Ok(enforce_rust::generate(&plans).map_err(|errors| anyhow!("{errors:?}"))?.to_string())
}
