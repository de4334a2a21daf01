//! `enforce prove` and `enforce tests` on files of about 100 contracted methods, beside z3 alone on the obligations.

use crate::race::{Contender, race};
use crate::table::{self, Target};
use crate::tools::{self, Tool};
use anyhow::{Context, Result};
use std::fmt::Write;
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

const Z3: Tool = Tool { name: "z3", program: "z3", probe: &["--version"], install: "apt install z3" };
const PURSE: &str = include_str!("../../examples/electronic_purse/main.rs");

pub fn run() -> Result<()> {
    if !Z3.is_there_for("All") {
        return Ok(());
    }
    let (enforce, folder) = (tools::build_enforce()?, TempDir::new()?);
    let [code, script] = ["code.rs", "all.smt2"].map(|name| folder.path().join(name));
    for (name, text) in [("12 purses, 108 methods", purses()?), ("one type with 100 methods", counters()?)] {
        std::fs::write(&code, text)?;
        // It succeeds only if all is proved.
        let proved = tools::stdout(Command::new(&enforce).arg("prove").arg(&code).arg("--emit-smt").arg(&script))?;
        let mut written = String::new();
        let field = vec![
            Contender::new("enforce", || tools::stdout(Command::new(&enforce).arg("prove").arg(&code)).map(drop)),
            Contender::new("enforce", || {
                tools::stdout(Command::new(&enforce).arg("tests").arg(&code)).map(|all| written = all)
            }),
            Contender::new("z3 on the obligations", || tools::stdout(Z3.command().arg(&script)).map(drop)),
        ];
        let bests = race(Duration::from_secs(2), &(), field)?;
        let (obligations, tests) = (proved.lines().count(), written.matches("#[test]").count());
        table::times(&format!("`prove` on {name}: {obligations} obligations"), bests[0], bests[2], Target::None);
        table::times(&format!("`tests` on {name}: {tests} tests"), bests[1], bests[2], Target::None);
    }
    Ok(())
}

fn purses() -> Result<String> {
    let (shared, rest) = PURSE.split_once("#[derive(Clone, Debug, PartialEq)]\nstruct").context("no purse")?;
    let (purse, _) = rest.split_once("fn main").context("no `main`")?;
    let copy = |number| {
        format!("#[derive(Clone, Debug, PartialEq)] struct{}", purse.replace("Purse", &format!("Purse{number}")))
    };
    Ok([shared.to_owned()].into_iter().chain((0..12).map(copy)).collect())
}

/// Ten counters, and 100 methods that each change one of them.
fn counters() -> Result<String> {
    let each = |text: &str| Vec::from_iter((0..10).map(|number| text.replace('$', &format!("c{number}")))).join(", ");
    let (fields, invariants, zeros) = (each("$: u32"), each("self.$ <= 1000"), each("ret.$ == 0"));
    let mut text = format!("struct Counters {{ {fields} }} #[invariant({invariants})] impl Counters {{");
    writeln!(text, "#[ensures({zeros})] fn new() -> Self {{ todo!() }}")?;
    for number in 0..100 {
        let (own, least, most) = (format!("self.c{}", number % 10), number / 10, 300 + number);
        let (room, sign) = if least % 2 == 1 { (own.clone(), '-') } else { (format!("1000 - {own}"), '+') };
        writeln!(
            text,
            "#[requires(amount > {least}, amount <= {most})]
            #[case(requires(amount <= {room}), ensures(ret, {own} == old({own}) {sign} amount), assignable({own}))]
            #[case(requires(!(amount <= {room})), ensures(!ret), pure)]
            fn change{number}(&mut self, amount: u32) -> bool {{ todo!() }}"
        )?;
    }
    Ok(text + "}")
}
