//! Prints pictures as one SVG, in panels side by side.

use super::layout::{Area, FONT_SIZE, LINE_HEIGHT, Layout, Point};
use super::picture::{Picture, arrow_style, node_colours};
use crate::svg;
use enforce_compiler::plan::Judgement;
use std::fmt::{self, Write};

const MARGIN: f64 = 16.0;
/// A row of panels ends before it grows wider than this.
const ROW_WIDTH: f64 = 1600.0;
const INK: &str = "#111111";

pub fn write(out: &mut String, pictures: &[Picture]) -> fmt::Result {
    let (mut body, mut corner, mut size) = (String::new(), (MARGIN, MARGIN), (0.0f64, 0.0f64));
    for picture in pictures {
        let (layout, title) = (Layout::of(picture), Area::of_text(&picture.title, (MARGIN, MARGIN)));
        let (width, height) =
            (title.width.max(layout.bounds.width + 2.0 * MARGIN), title.height + layout.bounds.height + MARGIN);
        if corner.0 > MARGIN && corner.0 + width > ROW_WIDTH {
            corner = (MARGIN, size.1);
        }
        let panel = Area { centre: (corner.0 + width / 2.0, corner.1 + height / 2.0), width, height };
        rectangle(&mut body, panel, 8.0, "fill=\"none\" stroke=\"#cccccc\"")?;
        text(&mut body, &picture.title, (panel.centre.0, corner.1 + title.height / 2.0), INK, Set::Headed)?;
        let shift = (panel.centre.0 - layout.bounds.centre.0, corner.1 + title.height - layout.bounds.top_left().1);
        writeln!(body, "<g transform=\"translate({:.1} {:.1})\">", shift.0, shift.1)?;
        machine(&mut body, picture, &layout)?;
        writeln!(body, "</g>")?;
        corner.0 += width + MARGIN;
        size = (size.0.max(corner.0), size.1.max(corner.1 + height + MARGIN));
    }
    svg::open(out, size, FONT_SIZE, "middle")?;
    for judgement in [Judgement::Fine, Judgement::Risky, Judgement::Violates] {
        writeln!(
            out,
            "<marker id=\"{judgement:?}\" markerUnits=\"userSpaceOnUse\" markerWidth=\"9\" markerHeight=\"8\" \
             refX=\"9\" refY=\"4\" orient=\"auto\"><path d=\"M0 0L9 4L0 8z\" fill=\"{}\"/></marker>",
            arrow_style(judgement).0
        )?;
    }
    writeln!(out, "{body}</svg>")
}

fn machine(out: &mut String, picture: &Picture, layout: &Layout) -> fmt::Result {
    writeln!(out, "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"4\" fill=\"{INK}\"/>", layout.start.0, layout.start.1)?;
    for (node, &area) in picture.nodes.iter().zip(&layout.nodes) {
        let (fill, outline) = node_colours(node.verdict);
        rectangle(out, area, 8.0, &format!("fill=\"{fill}\" stroke=\"{outline}\" stroke-width=\"1.5\""))?;
        text(out, &node.lines, area.centre, INK, Set::Headed)?;
    }
    let judgements = picture.arrows.iter().map(|arrow| arrow.judgement).chain([Judgement::Fine]);
    layout.curves.iter().zip(judgements).try_for_each(|(points, judgement)| curve(out, points, judgement))?;
    picture.arrows.iter().zip(&layout.labels).try_for_each(|(arrow, &label)| {
        rectangle(out, label, 3.0, "fill=\"white\"")?;
        text(out, &arrow.lines, (label.top_left().0 + 3.0, label.centre.1), arrow_style(arrow.judgement).0, Set::Left)
    })
}

fn rectangle(out: &mut String, area: Area, radius: f64, paint: &str) -> fmt::Result {
    let ((x, y), Area { width, height, .. }) = (area.top_left(), area);
    writeln!(
        out,
        "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"{radius}\" {paint}/>"
    )
}

fn curve(out: &mut String, points: &[Point], judgement: Judgement) -> fmt::Result {
    out.push_str("<path d=\"");
    for (number, (x, y)) in points.iter().enumerate() {
        write!(out, "{}{x:.1} {y:.1}", ["M", "C"].get(number).unwrap_or(&" "))?;
    }
    let (colour, is_dashed) = arrow_style(judgement);
    let dashes = if is_dashed { " stroke-dasharray=\"5 3\"" } else { "" };
    writeln!(
        out,
        "\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.2\"{dashes} marker-end=\"url(#{judgement:?})\"/>"
    )
}

/// How lines of text are set.
enum Set {
    /// Centred, with the first in bold.
    Headed,
    Left,
}

fn text(out: &mut String, lines: &[String], anchor: Point, colour: &str, set: Set) -> fmt::Result {
    let first_baseline = anchor.1 - (lines.len() as f64 - 1.0) * LINE_HEIGHT / 2.0 + FONT_SIZE * 0.35;
    for (number, line) in lines.iter().enumerate() {
        let (x, y) = (anchor.0, first_baseline + number as f64 * LINE_HEIGHT);
        let look = match (&set, number) {
            (Set::Headed, 0) => " font-weight=\"bold\"",
            (Set::Headed, _) => "",
            (Set::Left, _) => " text-anchor=\"start\"",
        };
        svg::text(out, (x, y), colour, look, line)?;
    }
    Ok(())
}
