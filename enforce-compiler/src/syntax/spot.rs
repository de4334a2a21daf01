//! A bare formula, which may use Spot's and Spin's spellings. They become our tokens, and each name a boolean signal.

use super::ast::{Body, File, Name, Parameter, Property, Requirement};
use super::lexer::{Kind, Token, Tokens};
use super::parser::Parser;
use crate::collections::Set;
use crate::{Diagnostic, Span};

/// Foreign symbols as our lexer splits them, and what they mean.
const SPELLINGS: [(&[&str], &str); 13] = [
    (&["<", "-", "->"], "<->"),
    (&["<=", ">"], "<->"),
    (&["[", "]"], "G"),
    (&["<", ">"], "F"),
    (&["=", ">"], "->"),
    (&["-", "->"], "->"),
    (&["/", "\\"], "&&"),
    (&["\\", "/"], "||"),
    (&["&"], "&&"),
    (&["|"], "||"),
    (&["~"], "!"),
    (&["1"], "true"),
    (&["0"], "false"),
];

/// Parses a formula as a property named `Formula`.
pub fn parse_ltl(tokens: &Tokens<'_>, errors: &mut Vec<Diagnostic>) -> File {
    let respelled = respell(&tokens.all);
    let mut parser = Parser::new(&respelled);
    parser.spot = true;
    let start = parser.peek().span;
    let formula = match parser.expression() {
        Ok(formula) if parser.at_end() => formula,
        result => {
            errors.push(result.err().unwrap_or_else(|| parser.expected("an operator")));
            return File::default();
        }
    };
    let (mut signals, mut seen) = (Vec::new(), Set::default());
    formula.names(&mut |name, span| {
        let ty = Some(Name { text: "bool".into(), span });
        let name = Name { text: name.into(), span };
        if seen.insert(name.text.clone()) {
            signals.push(Parameter { name, ty, host_code: None, title: None });
        }
    });
    let span = parser.since(start);
    let requirements = vec![Requirement { doc: String::new(), span, body: Body::Formula(formula), is_assumed: false }];
    let name = Name { text: "Formula".into(), span };
    File { properties: vec![Property { name, signals, requirements, ..Property::default() }], ..File::default() }
}

fn respell<'s>(mut rest: &[Token<'s>]) -> Vec<Token<'s>> {
    let mut tokens: Vec<Token<'s>> = Vec::new();
    while let [first, ..] = rest {
        let is_number = tokens.last().is_some_and(|last| matches!(last.text, "<" | "<=" | ">" | ">=" | "==" | "!="));
        let spelled = |(symbols, _): &&(&[&str], &str)| {
            rest.iter().map(|token| token.text).take(symbols.len()).eq(symbols.iter().copied()) && !is_number
        };
        let length = match SPELLINGS.iter().find(spelled) {
            Some(&(symbols, text)) => {
                let kind = if text.starts_with(char::is_alphabetic) { Kind::Word } else { Kind::Symbol };
                tokens.push(Token { kind, text, span: first.span.to(rest[symbols.len() - 1].span) });
                symbols.len()
            }
            None => {
                split_operators(first.clone(), &mut tokens);
                1
            }
        };
        rest = &rest[length..];
    }
    tokens
}

/// Splits `GFp0` into `G`, `F` and `p0`. As in Spot, a name that starts with `F`, `G` or `X` must be quoted.
fn split_operators<'s>(mut token: Token<'s>, tokens: &mut Vec<Token<'s>>) {
    // Past operators join only names such as `p0`, so that `Open` and `Halt` stay names.
    let operand = token.text.trim_start_matches(['F', 'G', 'X', 'Y', 'O', 'H']);
    let numbered = operand.strip_prefix(|c: char| c.is_ascii_lowercase()).is_some_and(|n| n.parse::<u32>().is_ok());
    let letters: &[char] = if numbered { &['F', 'G', 'X', 'Y', 'O', 'H'] } else { &['F', 'G', 'X'] };
    while let Some(rest) = token.text.strip_prefix(letters)
        && token.kind == Kind::Word
        && rest.starts_with(|c: char| c.is_alphabetic() || c == '_')
    {
        let letter = Span { start: token.span.start, end: token.span.start + 1 };
        tokens.push(Token { kind: Kind::Word, text: &token.text[..1], span: letter });
        (token.text, token.span.start) = (rest, letter.end);
    }
    tokens.push(token);
}
