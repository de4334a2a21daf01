//! Puts sequences of calls together as a file of Rust tests.

use super::TestOptions;
use super::animate::Test;
use super::calls::statements;
use std::collections::BTreeMap;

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

#[derive(Default)]
pub struct File {
    pub tests: usize,
    body: String,
    /// How many tests have each name.
    names: BTreeMap<String, usize>,
    has_panics: bool,
}

impl File {
    pub fn add(&mut self, test: &Test<'_>, options: &TestOptions) {
        let Some((last, _)) = test.calls.last() else { return };
        let (block, function) = (last.call.block, last.call.function);
        let name = snake_case(&block.title(function).replace("r#", ""));
        let count = self.names.entry(name.clone()).or_default();
        // A test must not hide one of the file's functions.
        let is_free =
            |number: &usize| last.source.blocks.iter().all(|one| one.function(&format!("{name}_{number}")).is_none());
        *count = (*count + 1..).find(is_free).unwrap_or_default();
        let (number, mut lines) = (*count, statements(&test.calls, options));
        if test.may_panic {
            let inside = lines.iter().map(|line| format!("    {line}"));
            lines = ["allowing_panics(|| {".into()].into_iter().chain(inside).chain(["});".into()]).collect();
            self.has_panics = true;
        }
        self.body += "\n";
        self.body.extend(test.labels.iter().map(|label| comment(label)));
        self.body += &format!("#[test]\nfn {name}_{number}() {{\n");
        self.body.extend(lines.iter().map(|line| format!("    {line}\n")));
        self.body += "}\n";
        self.tests += 1;
    }

    pub fn finish(self, options: &TestOptions, unreached: &[String]) -> String {
        let mut code = "//! Written by `enforce tests`. The woven contracts judge each call, and a comment says what a test aims at.\n\n".to_owned();
        let root = options.module.as_deref().unwrap_or("super");
        code.extend((self.tests > 0).then(|| format!("use {root}::*;\n")));
        code.extend([self.body.as_str(), if self.has_panics { ALLOWING_PANICS } else { "" }]);
        if !unreached.is_empty() {
            code += "\n// Not reached:\n";
            code.extend(unreached.iter().map(|line| comment(&format!("- {line}"))));
        }
        code
    }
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
