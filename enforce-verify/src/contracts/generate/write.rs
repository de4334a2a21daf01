//! Puts sequences of calls together as a file of Rust tests.

use super::TestOptions;
use super::animate::Test;
use super::calls::statements;
use super::operation::Operation;
use std::collections::BTreeMap;

const HEADING: &str =
    "//! Written by `enforce tests`. The woven contracts judge each call, and a comment says what a test aims at.\n\n";
const ALLOWING_PANICS: &str = r#"
/// Runs calls whose contracts foresee a panic. A broken contract still fails the test.
fn allowing_panics(calls: fn()) {
    let Err(panic) = std::panic::catch_unwind(calls) else { return };
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    if text.is_some_and(|text| text.contains(" violated")) {
        std::panic::resume_unwind(panic);
    }
}
"#;

/// A test that lacks only its number.
pub struct Written {
    name: String,
    /// The numbers with which it would hide one of the file's functions.
    taken: Vec<usize>,
    pub labels: Vec<String>,
    lines: Vec<String>,
    may_panic: bool,
}

impl Written {
    pub fn new(tested: &Operation<'_>, test: &Test<'_>, options: &TestOptions) -> Written {
        let name = snake_case(&tested.call.block.title(tested.call.function).replace("r#", "")) + "_";
        let functions = tested.source.blocks.iter().filter(|one| one.name.is_empty()).flat_map(|one| &one.functions);
        let taken = functions.filter_map(|one| one.signature.ident.to_string().strip_prefix(&name)?.parse().ok());
        let (taken, mut lines) = (taken.collect(), statements(&test.calls, options));
        if test.may_panic {
            let inside = lines.iter().map(|line| format!("    {line}"));
            lines = ["allowing_panics(|| {".into()].into_iter().chain(inside).chain(["});".into()]).collect();
        }
        Written { name, taken, labels: test.labels.clone(), lines, may_panic: test.may_panic }
    }
}

pub fn file(tests: &[&Written], unreached: &[String], options: &TestOptions) -> String {
    let mut code = HEADING.to_owned();
    let root = options.module.as_deref().unwrap_or("super");
    code.extend((!tests.is_empty()).then(|| format!("use {root}::*;\n")));
    let mut numbers = BTreeMap::<_, usize>::new();
    for Written { name, taken, labels, lines, .. } in tests {
        let number = numbers.entry(name).or_default();
        *number = (*number + 1..).find(|number| !taken.contains(number)).unwrap_or_default();
        code += "\n";
        code.extend(labels.iter().map(|label| comment(label)));
        code += &format!("#[test]\nfn {name}{number}() {{\n");
        code.extend(lines.iter().map(|line| format!("    {line}\n")));
        code += "}\n";
    }
    code.extend(tests.iter().any(|test| test.may_panic).then_some(ALLOWING_PANICS));
    if !unreached.is_empty() {
        code += "\n// Not reached:\n";
        code.extend(unreached.iter().map(|line| comment(&format!("- {line}"))));
    }
    code
}

fn comment(text: &str) -> String {
    let steers = |one: char| one.is_control() || matches!(one, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    format!("// {}\n", text.replace(steers, " "))
}

pub fn snake_case(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        if (letter.is_uppercase() || !letter.is_alphanumeric()) && !words.is_empty() && !words.ends_with('_') {
            words.push('_');
        }
        words.extend(letter.to_lowercase().filter(|one| one.is_alphanumeric()));
    }
    words.trim_end_matches('_').into()
}
