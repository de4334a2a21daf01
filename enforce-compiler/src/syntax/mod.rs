//! Text to syntax tree. Specs in files and in macros share this one lexer and parser.
//!
//! It is public so that enforce-verify can parse the inside of a `model`, which the compiler steps over.

pub mod ast;
mod automaton;
mod expression;
mod grammar;
mod items;
mod lexer;
mod number;
mod parser;
mod pattern;
mod quantifier;
mod regex;
#[cfg(feature = "interpreter")]
mod reword;
mod spot;
mod uses;

pub use expression::{OPERATOR_WORDS, is_operator_word};
pub use items::{parse_embedded, parse_file};
pub use lexer::{Kind, Tokens};
pub use number::too_long;
pub use parser::{Parsed, Parser};
#[cfg(feature = "interpreter")]
pub use reword::reword_ltl;
pub use spot::parse_ltl;
pub use uses::Uses;
pub(crate) use uses::{BuiltIn, Slot};
