//! What every SVG that the command writes has in common: its frame, its font, and text that stays text.

use crate::text::printable;
use std::fmt::{self, Write};

/// Opens a picture with a white ground. Its text is aligned by `anchor`, unless it says otherwise.
pub fn open(out: &mut String, (width, height): (f64, f64), font_size: f64, anchor: &str) -> fmt::Result {
    let (width, height) = (width.ceil(), height.ceil());
    writeln!(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\" \
         font-size=\"{font_size}\" text-anchor=\"{anchor}\" xml:space=\"preserve\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
    )
}

/// Writes one line of text. `look` has any further attributes, each after a space.
pub fn text(out: &mut String, (x, y): (f64, f64), colour: &str, look: &str, text: &str) -> fmt::Result {
    let text = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    writeln!(out, "<text x=\"{x:.1}\" y=\"{y:.1}\" fill=\"{colour}\"{look}>{text}</text>")
}
