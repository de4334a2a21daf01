//! Prints pictures as a Mermaid flowchart, each as a subgraph.

use super::picture::{Arrow, Picture, arrow_style, node_colours};
use enforce_runtime::Verdict;
use std::fmt::{self, Write};

pub fn write(out: &mut String, pictures: &[Picture]) -> fmt::Result {
    writeln!(out, "flowchart TB")?;
    for verdict in [Verdict::Violated, Verdict::Pending, Verdict::Holding, Verdict::Satisfied] {
        let (fill, outline) = node_colours(verdict);
        writeln!(out, "  classDef {verdict} fill:{fill},stroke:{outline},color:#111111")?;
    }
    // Mermaid styles a link by its number in the whole chart.
    let mut links = 0;
    for (machine, picture) in pictures.iter().enumerate() {
        // A subgraph's title has room for one line, so the requirement goes on the node that marks the start.
        writeln!(out, "  subgraph m{machine} [\"{}\"]\n    direction TB", label(&picture.title[..1]))?;
        writeln!(out, "    m{machine}_start[\"{}\"] --> m{machine}_0", label(&picture.title[1..]))?;
        writeln!(out, "    style m{machine}_start fill:none,stroke:none")?;
        links += 1;
        for (number, node) in picture.nodes.iter().enumerate() {
            writeln!(out, "    m{machine}_{number}(\"{}\"):::{}", label(&node.lines), node.verdict)?;
        }
        for Arrow { from, to, lines, judgement } in &picture.arrows {
            let (colour, is_dashed) = arrow_style(*judgement);
            let link = if is_dashed { "-.->" } else { "-->" };
            writeln!(out, "    m{machine}_{from} {link}|\"{}\"| m{machine}_{to}", label(lines))?;
            if is_dashed {
                writeln!(out, "    linkStyle {links} stroke:{colour},color:{colour}")?;
            }
            links += 1;
        }
        writeln!(out, "  end\n  style m{machine} fill:none,stroke:#cccccc")?;
    }
    Ok(())
}

/// Labels may hold HTML, Markdown, formulas, icons and directives, so all punctuation but the plainest is an entity.
fn label(lines: &[String]) -> String {
    let escape = |c: char| match c.is_ascii_punctuation() && !",!=?(){}/'".contains(c) {
        true => format!("#{};", u32::from(c)),
        false => c.into(),
    };
    lines.iter().map(|line| line.chars().map(escape).collect::<String>()).collect::<Vec<_>>().join("<br>")
}
