//! The built-in patterns. Only the definitions that a spec names are lexed and parsed, so the rest cost it nothing.

use crate::syntax::{BuiltIn, Tokens, parse_file};

const LIBRARY: &str = include_str!("library.enf");

pub fn named(name: &str) -> Option<BuiltIn> {
    let rest = &LIBRARY[LIBRARY.find(&format!("\npattern {name}("))? + 1..];
    let text = &rest[..=rest.find(';')?];
    let tokens = Tokens::new(text, &mut Vec::new());
    let pattern = parse_file(&tokens, &mut Vec::new()).patterns.pop()?;
    Some(BuiltIn { text, tokens, pattern })
}

pub fn names() -> impl Iterator<Item = &'static str> {
    LIBRARY.lines().filter_map(|line| line.strip_prefix("pattern ")?.split('(').next())
}
