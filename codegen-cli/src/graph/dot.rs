//! Prints pictures in Graphviz's DOT, each as a cluster.

use super::picture::{Arrow, Picture, arrow_style, node_colours};
use std::fmt::{self, Write};

pub fn write(out: &mut String, pictures: &[Picture]) -> fmt::Result {
    writeln!(out, "digraph {{")?;
    writeln!(out, "  graph [fontname=\"Helvetica\", fontsize=12, color=\"#cccccc\", style=rounded];")?;
    writeln!(out, "  node [fontname=\"Helvetica\", fontsize=12, shape=box, style=\"rounded,filled\"];")?;
    writeln!(out, "  edge [fontname=\"Helvetica\", fontsize=11];")?;
    for (machine, picture) in pictures.iter().enumerate() {
        writeln!(out, "  subgraph cluster_{machine} {{\n    label=\"{}\";", label(&picture.title, "", "\\n"))?;
        writeln!(out, "    m{machine}_start [shape=point, width=0.1];\n    m{machine}_start -> m{machine}_0;")?;
        for (number, node) in picture.nodes.iter().enumerate() {
            let ((fill, outline), label) = (node_colours(node.verdict), label(&node.lines, "", "\\n"));
            writeln!(out, "    m{machine}_{number} [label=\"{label}\", fillcolor=\"{fill}\", color=\"{outline}\"];")?;
        }
        for Arrow { from, to, lines, judgement } in &picture.arrows {
            let ((colour, is_dashed), label) = (arrow_style(*judgement), label(lines, " ", " \\l"));
            let look =
                format!("color=\"{colour}\", fontcolor=\"{colour}\"{}", if is_dashed { ", style=dashed" } else { "" });
            writeln!(out, "    m{machine}_{from} -> m{machine}_{to} [label=\"{label}\", {look}];")?;
        }
        writeln!(out, "  }}")?;
    }
    writeln!(out, "}}")
}

/// Graphviz reads backslashes and HTML entities even in a quoted string.
fn label(lines: &[String], before: &str, after: &str) -> String {
    let escape = |line: &String| {
        let mut text = String::from(before);
        for (at, c) in line.char_indices() {
            match c {
                '\\' | '"' => text.extend(['\\', c]),
                '&' if !line[at + 1..].starts_with([' ', '&']) => text.push_str("&amp;"),
                _ => text.push(c),
            }
        }
        text + after
    };
    lines.iter().map(escape).collect()
}
