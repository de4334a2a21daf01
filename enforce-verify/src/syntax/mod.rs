//! The inside of a `model` item, read with the compiler's lexer and expression parser.

pub mod ast;
pub mod forms;
mod items;
mod process;

use enforce_compiler::Diagnostic;
use enforce_compiler::syntax::{Parser, Tokens};

/// Parses the model whose keyword is at `position`.
pub fn parse_model(tokens: &Tokens<'_>, position: usize, errors: &mut Vec<Diagnostic>) -> Option<ast::Model> {
    let mut parser = Parser::new(&tokens.all);
    (parser.at, parser.extension) = (position, forms::operand);
    let model = items::model(&mut parser).map_err(|error| parser.errors.push(error)).ok();
    let model = model.filter(|_| parser.errors.is_empty());
    errors.append(&mut parser.errors);
    model
}

/// The text of a file, with `value` as that of each `const` called `name`. Nothing if there is none.
pub fn with_constant(text: &str, name: &str, value: &str) -> Option<String> {
    let (tokens, mut changed) = (Tokens::new(text, &mut Vec::new()).all, None);
    for at in (1..tokens.len()).rev().filter(|&at| tokens[at - 1].text == "const" && tokens[at].text == name) {
        let [equals, end] = ["=", ";"].map(|symbol| tokens[at..].iter().find(|token| token.text == symbol));
        let old = Some(equals?.span.end..end?.span.start).filter(|old| old.start <= old.end)?;
        changed.get_or_insert_with(|| text.to_owned()).replace_range(old, &format!(" {value}"));
    }
    changed
}
