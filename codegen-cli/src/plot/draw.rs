//! Draws the plot. Labels that would overlap are stacked away from their line, and read downwards in the trace's order.

use super::axis::Axis;
use super::{Fate, Mark};
use crate::svg::{self, text};
use crate::text::{printable, shortened};
use crate::trace::Timeline;
use std::fmt::{self, Write};
use textwrap::core::display_width;

/// The width of a character, and the height of a line of them.
const CHARACTER: f64 = 7.3;
const LINE: f64 = 17.0;
const MARGIN: f64 = 16.0;
/// Where the axis starts, after the names of the two lines.
const LEFT: f64 = 100.0;
/// From the input's line to the output's.
const GAP: f64 = 100.0;
const LONGEST_LABEL: usize = 40;
const INK: &str = "#111111";
const FAINT: &str = "#6b7280";

/// A row's label on one of the two lines.
struct Label<'a> {
    mark: &'a Mark,
    text: String,
    x: f64,
    width: f64,
    /// How many labels it is from its line.
    level: usize,
}

pub fn write(out: &mut String, title: &str, marks: &[Mark], timeline: &Timeline) -> fmt::Result {
    let (axis, length) = (Axis::of(marks, timeline), (marks.len() as f64 * 16.0).max(680.0));
    let x = |point| LEFT + axis.place(point) * length;
    let mut inputs: Vec<_> = marks.iter().filter(|mark| mark.fate != Fate::Inserted).collect();
    inputs.sort_by_key(|mark| std::cmp::Reverse((mark.came.time, mark.row)));
    let outputs = marks.iter().filter(|mark| !matches!(mark.fate, Fate::Dropped | Fate::StillHeld));
    let above = stack(inputs.into_iter().map(|mark| (mark, &mark.name, x(mark.came))));
    let below = stack(outputs.map(|mark| (mark, mark.new_values.as_ref().unwrap_or(&mark.name), x(mark.left))));
    let depth = |labels: &[Label<'_>]| labels.iter().map(|label| label.level + 1).max().unwrap_or(0) as f64 * LINE;
    let input = 3.5 * LINE + depth(&above);
    let (output, foot) = (input + GAP, input + GAP + depth(&below) + 2.0 * LINE);
    let ticks = axis.ticks((length / CHARACTER) as usize);
    let ends = above.iter().chain(&below).map(|label| label.x + label.width);
    let ends = ends.chain(ticks.iter().map(|(share, label)| LEFT + share * length + width(label) / 2.0));
    let right = ends.fold((LEFT + length).max(MARGIN + width(title)), f64::max);

    svg::open(out, (right + MARGIN, foot + 2.5 * LINE), 12.0, "start")?;
    text(out, (MARGIN, 1.5 * LINE), INK, " font-weight=\"bold\"", title)?;
    for (share, label) in &ticks {
        let x = LEFT + share * length;
        line(out, (x, 2.5 * LINE), (x, foot - LINE), "#eceef1", "")?;
        text(out, (x, foot), FAINT, " text-anchor=\"middle\"", label)?;
    }
    for (name, y) in [("input", input), ("output", output)] {
        text(out, (MARGIN, y + 4.0), INK, "", name)?;
        line(out, (LEFT - MARGIN, y), (right, y), INK, "")?;
    }
    let mut by_fate: Vec<_> = marks.iter().collect();
    by_fate.sort_by_key(|mark| mark.fate as u8);
    for mark in by_fate {
        let end = if mark.fate == Fate::StillHeld { right - 6.0 } else { x(mark.left) };
        course(out, mark.fate, (x(mark.came), input), (end, output))?;
    }
    above.iter().try_for_each(|label| label.write(out, input - 10.0 - label.level as f64 * LINE))?;
    below.iter().try_for_each(|label| label.write(out, output + 19.0 + label.level as f64 * LINE))?;
    legend(out, marks, foot + 1.6 * LINE)?;
    writeln!(out, "</svg>")
}

/// Gives each label the level nearest to its line at which it overlaps no earlier one.
fn stack<'a>(items: impl Iterator<Item = (&'a Mark, &'a String, f64)>) -> Vec<Label<'a>> {
    let mut labels: Vec<Label<'a>> = Vec::new();
    for (mark, name, x) in items {
        let name = shortened(name, LONGEST_LABEL);
        let text = if mark.fate == Fate::Inserted { format!("+ {name}") } else { format!("#{} {name}", mark.row) };
        let (x, width) = (x - CHARACTER / 2.0, width(&text) + CHARACTER);
        let overlaps = |other: &&Label<'_>| other.x < x + width && x < other.x + other.width;
        let taken: Vec<_> = labels.iter().filter(overlaps).map(|other| other.level).collect();
        let level = (0..).find(|level| !taken.contains(level)).unwrap_or_default();
        labels.push(Label { mark, text, x, width, level });
    }
    labels
}

impl Label<'_> {
    fn write(&self, out: &mut String, y: f64) -> fmt::Result {
        let colour = if self.mark.fate == Fate::Passed { INK } else { look(self.mark.fate).1 };
        text(out, (self.x, y), colour, "", &self.text)
    }
}

/// A fate's name and colour, and the path of the sign at the end of a row's course.
fn look(fate: Fate) -> (&'static str, &'static str, &'static str) {
    const DOT: &str = "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0z";
    match fate {
        Fate::Passed => ("passed", FAINT, DOT),
        Fate::Delayed => ("delayed", "#1d63c9", DOT),
        Fate::Rewritten => ("rewritten", "#8b3fc7", "m-3.5-3.5h7v7h-7z"),
        Fate::Inserted => ("inserted", "#16803c", "m0-5l5 5l-5 5l-5-5z"),
        Fate::Dropped => ("dropped", "#cf222e", "m-4-4l8 8m0-8l-8 8"),
        Fate::StillHeld => ("still held", "#b45309", "m-4-4l8 4l-8 4z"),
    }
}

/// A row's way from the input's line to the output's. One that is only on one of them ends or starts between.
fn course(out: &mut String, fate: Fate, from: (f64, f64), to: (f64, f64)) -> fmt::Result {
    let (colour, dashes) = (look(fate).1, " stroke-dasharray=\"4 3\"");
    let (from, to, dashes) = match fate {
        Fate::Inserted => ((to.0, to.1 - 0.35 * GAP), to, dashes),
        Fate::Dropped | Fate::StillHeld => (from, (to.0, from.1 + 0.35 * GAP), dashes),
        _ => (from, to, ""),
    };
    line(out, from, to, colour, dashes)?;
    if fate != Fate::Inserted {
        writeln!(out, "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"3.5\" fill=\"{colour}\"/>", from.0, from.1)?;
    }
    sign(out, fate, to)
}

fn legend(out: &mut String, marks: &[Mark], y: f64) -> fmt::Result {
    let mut fates: Vec<_> = marks.iter().map(|mark| mark.fate).collect();
    fates.sort_by_key(|&fate| fate as u8);
    let mut x = LEFT;
    for same in fates.chunk_by(PartialEq::eq) {
        let words = format!("{} {}", same.len(), look(same[0]).0);
        sign(out, same[0], (x, y - 4.0))?;
        text(out, (x + 10.0, y), INK, "", &words)?;
        x += width(&words) + 32.0;
    }
    Ok(())
}

fn sign(out: &mut String, fate: Fate, (x, y): (f64, f64)) -> fmt::Result {
    let (_, colour, path) = look(fate);
    writeln!(out, "<path d=\"M{x:.1} {y:.1}{path}\" fill=\"{colour}\" stroke=\"{colour}\" stroke-width=\"1.5\"/>")
}

fn line(out: &mut String, from: (f64, f64), to: (f64, f64), colour: &str, look: &str) -> fmt::Result {
    let ((x1, y1), (x2, y2)) = (from, to);
    writeln!(out, "<path d=\"M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}\" stroke=\"{colour}\" stroke-width=\"1.2\"{look}/>")
}

fn width(text: &str) -> f64 {
    display_width(&printable(text)) as f64 * CHARACTER
}
