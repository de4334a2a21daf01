//! The logs that `cli` reads, each with its specifications and with the barest typed parse of its JSON Lines.

use super::rtlola;
use crate::timescales::formula::Formula;
use crate::timescales::properties::Case;
use crate::timescales::traces::{self, Fault, Signals};
use anyhow::{Context, Result};
use serde::Deserialize;
use std::fmt::Display;
use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

/// How many sessions are open at once. RTLola visits every open one on each row, so more would only slow it down.
const OPEN_SESSIONS: usize = 16;

/// A log whose last row is its first violation. Its first column is `time`, which counts the rows from 0.
pub struct Log {
    pub name: String,
    pub spec: String,
    pub lola: String,
    pub rows: usize,
    /// Parses the log's JSON Lines into structs, and counts them.
    pub parse: fn(&Path) -> Result<usize>,
    columns: Vec<&'static str>,
    /// The value in a row and a column.
    cell: Box<dyn Fn(usize, usize) -> Cell>,
}

enum Cell {
    Flag(bool),
    Number(u64),
    Word(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Csv,
    JsonLines,
}

/// A Timescales trace with the signals that the formula reads.
pub fn timescales(case: &Case, good_rows: usize) -> Result<Log> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Line {
        time: u64,
        p: bool,
        q: bool,
        r: bool,
        s: bool,
    }
    let formula = Formula::parse(case.formula);
    let signals: Vec<_> = (0..Signals::NAMES.len()).filter(|&signal| formula.reads(signal)).collect();
    let columns: Vec<_> = signals.iter().map(|&signal| Signals::NAMES[signal]).collect();
    let rows = traces::violating(case, good_rows, Fault::Inside, 0).rows;
    Ok(Log {
        name: case.label(),
        spec: format!("property P {{ signal {}: bool; require always {}; }}", columns.join(": bool, "), case.formula),
        lola: rtlola::past_formula(&formula, &columns),
        rows: (case.first_violation)(&rows).context("the generated monitor missed the fault")? + 1,
        parse: |path| count_lines(path, |line| serde_json::from_str::<Line>(line).map(consume)),
        columns,
        cell: Box::new(move |row, column| Cell::Flag(rows[row].values()[signals[column]])),
    })
}

/// Interleaved sessions with ever new numbers, and at the end a read in one that was never opened.
pub fn sessions(good_rows: usize) -> Result<Log> {
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "parsing is the work")]
    struct Line<'a> {
        time: u64,
        event: &'a str,
        session: u64,
    }
    let (mut random, mut open) = (fastrand::Rng::with_seed(0), [None; OPEN_SESSIONS]);
    let step = |row| {
        let slot = &mut open[random.usize(..OPEN_SESSIONS)];
        match (*slot, random.usize(..10)) {
            (None, _) => ("open", *slot.insert(row as u64)),
            (Some(session), 0) => {
                *slot = None;
                ("close", session)
            }
            (Some(session), 1..=6) => ("read", session),
            (Some(session), _) => ("write", session),
        }
    };
    let rows: Vec<_> = (0..good_rows).map(step).chain([("read", good_rows as u64)]).collect();
    Ok(Log {
        name: "Sessions, untimed and keyed".into(),
        spec: include_str!("sessions.enf").into(),
        lola: include_str!("sessions.lola").into(),
        rows: rows.len(),
        parse: |path| count_lines(path, |line| serde_json::from_str::<Line>(line).map(consume)),
        columns: vec!["event", "session"],
        cell: Box::new(
            move |row, column| if column == 0 { Cell::Word(rows[row].0) } else { Cell::Number(rows[row].1) },
        ),
    })
}

fn consume<T>(value: T) {
    black_box(value);
}

fn count_lines(path: &Path, parse: impl Fn(&str) -> serde_json::Result<()>) -> Result<usize> {
    let (mut reader, mut line, mut lines) = (BufReader::with_capacity(1 << 16, File::open(path)?), String::new(), 0);
    while reader.read_line(&mut line)? > 0 {
        parse(&line)?;
        line.clear();
        lines += 1;
    }
    Ok(lines)
}

impl Log {
    /// Writes the log into `folder`, over any earlier one.
    pub fn save(&self, format: Format, folder: &Path) -> Result<PathBuf> {
        let path = folder.join("log");
        let mut out = BufWriter::new(File::create(&path)?);
        if format == Format::Csv {
            writeln!(out, "time,{}", self.columns.join(","))?;
        }
        let (open, quote, close) = if format == Format::Csv { ("", "", "") } else { ("{\"time\":", "\"", "}") };
        for row in 0..self.rows {
            write!(out, "{open}{row}")?;
            for (column, name) in self.columns.iter().enumerate() {
                let mut put = |value: &dyn Display| match format {
                    Format::Csv => write!(out, ",{value}"),
                    Format::JsonLines => write!(out, ",\"{name}\":{value}"),
                };
                match (self.cell)(row, column) {
                    Cell::Flag(flag) => put(&flag)?,
                    Cell::Number(number) => put(&number)?,
                    Cell::Word(word) => put(&format_args!("{quote}{word}{quote}"))?,
                }
            }
            writeln!(out, "{close}")?;
        }
        out.flush()?;
        Ok(path)
    }
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Format::Csv => "CSV",
            Format::JsonLines => "JSON Lines",
        }
    }
}
