//! `enforce check` and `enforce graph`, which read only a spec. No floor compiles one, so a small spec is timed beside
//! starting a process, a large one beside a tenth of itself, and a picture beside Graphviz.

use super::cases::{Case, MIXED};
use super::{Bench, TARGET};
use crate::race::{Best, Contender, race};
use crate::table::{self, Target};
use crate::tools::{self, Tool};
use anyhow::Result;
use std::fs;
use std::process::Command;
use std::time::Duration;

const GRAPHVIZ: Tool = Tool { name: "Graphviz", program: "dot", probe: &["-V"], install: "apt install graphviz" };
const BUDGET: Duration = Duration::from_millis(100);

/// A command, what it is given so many of, and a word that it writes once for each.
struct Work {
    arguments: &'static str,
    parts: &'static str,
    spec: fn(usize) -> String,
    word: &'static str,
    most: usize,
}

const WORKS: &[Work] = &[
    Work { arguments: "check", parts: "properties", spec: properties, word: "class:", most: 1000 },
    Work { arguments: "graph --format hoa", parts: "states", spec: ring, word: "State:", most: 10_000 },
    Work { arguments: "graph --format dot", parts: "states", spec: ring, word: "holding\\n", most: 1000 },
    Work { arguments: "graph --format mermaid", parts: "states", spec: ring, word: ":::holding", most: 90 },
    Work { arguments: "graph --format svg", parts: "states", spec: ring, word: ">holding<", most: 90 },
];

pub fn run(bench: &Bench) -> Result<()> {
    for work @ Work { arguments, parts, most, .. } in WORKS {
        let small = work.time(bench, 4)?;
        table::times(&format!("`{arguments}`, 4 {parts}"), small[0], small[1], TARGET);
        let tenth = Best { name: "itself at a tenth", ..work.time(bench, most / 10)?[0].per(most / 10) };
        let (ours, name) = (work.time(bench, *most)?[0], format!("`{arguments}`, {most} {parts}"));
        if !arguments.ends_with("svg") {
            table::times(&format!("{name}, each"), ours.per(*most), tenth, Target::Within(2.0));
        } else if GRAPHVIZ.is_there_for(&name) {
            fs::write(bench.path("graph.dot"), output(bench, "graph --format dot")?)?;
            let draw = || tools::stdout(GRAPHVIZ.command().arg("-Tsvg").arg(bench.path("graph.dot")));
            let theirs = Contender::new(GRAPHVIZ.name, || Ok(draw()?.matches(work.word).count()));
            table::times(&name, ours, race(BUDGET, most, vec![theirs])?[0], TARGET);
        }
    }
    Ok(())
}

impl Work {
    /// Its time on a spec of so many `parts`, and that of starting a process.
    fn time(&self, bench: &Bench, parts: usize) -> Result<Vec<Best>> {
        fs::write(bench.path("spec.enf"), (self.spec)(parts))?;
        let ours = Contender::new("enforce", || Ok(output(bench, self.arguments)?.matches(self.word).count()));
        let floor = Contender::new("floor", || tools::stdout(&mut Command::new("true")).map(|_| parts));
        race(BUDGET, &parts, vec![ours, floor])
    }
}

fn output(bench: &Bench, arguments: &str) -> Result<String> {
    tools::stdout(Command::new(&bench.enforce).args(arguments.split(' ')).arg(bench.path("spec.enf")))
}

fn properties(count: usize) -> String {
    Case { copies: (count / MIXED.properties.len()) as u32, ..MIXED }.spec()
}

/// An automaton that goes round, and that `undo` takes back to the start of each stage of five. No two states are alike.
fn ring(states: usize) -> String {
    let state = |this: usize| {
        let (next, stage, last) = ((this + 1) % states, this - this % 5, if this == 0 { "rest;" } else { "" });
        format!("accepting state S{this} {{ go -> S{next}; undo -> S{stage}; {last} }}\n")
    };
    format!("property Ring {{ event go, undo, rest; automaton {{\n{} }} }}", String::from_iter((0..states).map(state)))
}
