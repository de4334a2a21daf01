//! Text to syntax tree. Specs in files and in macros share this one lexer and parser.

pub mod ast;
mod automaton;
mod expression;
mod items;
mod lexer;
mod number;
mod parser;
mod regex;
mod spot;

pub use items::{parse_embedded, parse_file};
pub use lexer::Tokens;
pub use number::too_long;
pub use spot::parse_ltl;
