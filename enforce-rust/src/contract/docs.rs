//! A contract in words, for reports and for rustdoc.

use super::syntax::{Claim, Clause, Rust};
use crate::item::Attribute;
use enforce_compiler::collections::Gather;
use quote::quote;

/// What a clause says, without its keyword where the report gives that.
pub fn statement(clause: &Clause) -> String {
    let list = |items: &[Rust]| items.iter().map(Rust::to_string).gather::<Vec<_>>().join(", ");
    match &clause.claim {
        Claim::Requires(one) | Claim::Ensures(one) | Claim::Invariant(one) | Claim::Constraint(one) => {
            one.source.to_string()
        }
        Claim::Signals(Some(pattern), condition) => format!("{pattern} => {}", condition.source),
        Claim::Signals(None, condition) => format!("panic => {}", condition.source),
        Claim::Assignable(places) if places.is_empty() => "pure".into(),
        Claim::Assignable(places) => format!("assignable({})", list(places)),
        Claim::Decreases(measures) => format!("decreases({})", list(measures)),
        Claim::Case(_) => "case".into(),
        Claim::Helper => "helper".into(),
    }
}

/// Adds a section to the item's documentation.
pub fn describe(attributes: &mut Vec<Attribute>, clauses: &[Clause]) {
    if clauses.is_empty() {
        return;
    }
    let mut section = String::from("\n # Contract\n\n");
    list(clauses, " ", &mut section);
    add(attributes, &section);
}

pub fn add(attributes: &mut Vec<Attribute>, text: &str) {
    // An item without documentation must still look so to `missing_docs`.
    let is_documented = attributes.iter().any(|attribute| attribute.is("doc"));
    let text = format!("\n{text}");
    attributes.push(Attribute::new(if is_documented {
        quote!(doc = #text)
    } else {
        quote!(cfg_attr(doc, doc = #text))
    }));
}

fn list(clauses: &[Clause], indent: &str, section: &mut String) {
    for clause in clauses {
        let keyword = match &clause.claim {
            Claim::Requires(_) => "requires ",
            Claim::Ensures(_) => "ensures ",
            Claim::Invariant(_) => "invariant ",
            Claim::Constraint(_) => "constraint ",
            Claim::Signals(..) => "signals ",
            _ => "",
        };
        let code = statement(clause).replace('\n', " ");
        let fence = "`".repeat(code.matches('`').count() + 1);
        section.extend([indent, "- ", keyword, &fence, " ", &code, " ", &fence]);
        for predicate in &clause.only_if {
            *section += &format!(" under `cfg({predicate})`");
        }
        if let Some(message) = &clause.message {
            *section += ": ";
            for letter in message.chars() {
                section.extend(letter.is_ascii_punctuation().then_some('\\'));
                section.push(if letter.is_control() { ' ' } else { letter });
            }
        }
        section.push('\n');
        if let Claim::Case(clauses) = &clause.claim {
            list(clauses, "   ", section);
        }
    }
}
