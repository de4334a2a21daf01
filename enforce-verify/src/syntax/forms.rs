//! The operands and types that only models have. Each is an `ExprKind::Extension` under one of the names below.

use enforce_compiler::Span;
use enforce_compiler::syntax::ast::{Expr, ExprKind, Name};
use enforce_compiler::syntax::{Kind, Parsed, Parser};

/// `array[index]`.
pub const INDEX: &str = "[]";
/// `process.name`.
pub const MEMBER: &str = ".";
/// `if condition { then } else { otherwise }`.
pub const IF: &str = "if";
/// The type `start..end`.
pub const RANGE: &str = "..";
/// The type `start..=end`.
pub const INCLUSIVE: &str = "..=";
/// The type `[element; length]`.
pub const ARRAY: &str = "[;]";
/// `word name in type { body }`.
pub const QUANTIFIERS: [&str; 3] = ["forall", "exists", "sum"];
/// `word(arguments)`.
pub const FUNCTIONS: [&str; 4] = ["len", "min", "max", "abs"];
/// `word operand`.
pub const BRANCHING: [&str; 6] = ["AG", "AF", "AX", "EG", "EF", "EX"];
/// `word(left until right)`.
pub const PATHS: [&str; 2] = ["A", "E"];

/// These are operators wherever they stand. The letters and `next` can also be names.
const RESERVED: [&str; 8] =
    ["always", "eventually", "previously", "once", "historically", "weak_next", "true", "false"];
const SHARED: [&str; 7] = ["next", "X", "G", "F", "Y", "O", "H"];
const INFIX: [&str; 8] = ["until", "unless", "release", "since", "U", "W", "R", "S"];

/// Parses the operand at the cursor, unless it is one that properties have too.
pub fn operand(parser: &mut Parser<'_, '_>) -> Parsed<Option<Expr>> {
    let (token, follower) = (parser.peek(), parser.ahead(1).text);
    if token.kind != Kind::Word || RESERVED.contains(&token.text) {
        return Ok(None);
    }
    let among = |words: &[&'static str]| words.iter().copied().find(|&word| word == token.text);
    let takes_operand = follows_operator(parser, 1) || INFIX.contains(&follower) && !follows_operator(parser, 2);
    let (word, operands) = if let Some(word) = among(&QUANTIFIERS).filter(|_| parser.ahead(2).text == "in") {
        parser.bump();
        let name = name_operand(parser.name("a name")?);
        parser.bump();
        (word, vec![name, ty(parser)?, braced(parser)?])
    } else if let Some(word) = among(&BRANCHING).filter(|_| takes_operand) {
        parser.bump();
        (word, vec![parser.comparison()?])
    } else if let Some(word) = among(&FUNCTIONS).or(among(&PATHS)).filter(|_| follower == "(") {
        parser.bump();
        (word, arguments(parser, Parser::expression)?)
    } else if token.text == IF {
        return conditional(parser).map(Some);
    } else if takes_operand && (among(&SHARED).is_some() || token.text == "count") || follower == "(" {
        return Ok(None);
    } else {
        let path = path(parser)?;
        let help = match parser.peek().text {
            "::" => "a model has no paths: write a variant by its name alone, and a limit as a number",
            "(" => "a model has no methods: use an operator, `min(a, b)`, `max(a, b)`, `abs(a)` or `len(channel)`",
            _ => return Ok(Some(path)),
        };
        return Err(parser.expected("an operator").help(help));
    };
    Ok(Some(form(parser, token.span, word, operands)))
}

/// Whether the token this far ahead starts an operand or a range of ages, and not an index or another operator.
fn follows_operator(parser: &Parser<'_, '_>, distance: usize) -> bool {
    let mut inside = (distance + 1..).map(|distance| parser.ahead(distance).text);
    let is_range = |end: &str| end.starts_with('.');
    match parser.ahead(distance).text {
        "[" => inside.find(|text| ["", "[", "]", "{", RANGE, INCLUSIVE].contains(text)).is_some_and(is_range),
        _ => parser.starts_operand(distance),
    }
}

/// A name, with its indices and members.
pub fn path(parser: &mut Parser<'_, '_>) -> Parsed<Expr> {
    parser.nested(|parser| {
        let mut path = name_operand(parser.name("a name")?);
        loop {
            let (word, part) = if parser.eat("[") {
                (INDEX, parser.expression().and_then(|index| parser.expect("]").map(|()| index))?)
            } else if parser.eat(".") {
                (MEMBER, name_operand(parser.name("a state, a variable or a label")?))
            } else {
                return Ok(path);
            };
            parser.deepen()?;
            path = form(parser, path.span, word, vec![path, part]);
        }
    })
}

fn conditional(parser: &mut Parser<'_, '_>) -> Parsed<Expr> {
    parser.nested(|parser| {
        let start = parser.bump();
        let (condition, then) = (parser.expression()?, braced(parser)?);
        parser.expect("else")?;
        let otherwise = if parser.sees(IF) { conditional(parser)? } else { braced(parser)? };
        Ok(form(parser, start, IF, vec![condition, then, otherwise]))
    })
}

/// A name, a range or an array.
pub fn ty(parser: &mut Parser<'_, '_>) -> Parsed<Expr> {
    parser.nested(|parser| {
        let start = parser.peek().span;
        if parser.eat("[") {
            let element = ty(parser)?;
            parser.expect(";").map_err(|error| error.help("an array's type is written as in Rust: `[bool; 4]`"))?;
            let length = parser.expression()?;
            parser.expect("]")?;
            return Ok(form(parser, start, ARRAY, vec![element, length]));
        }
        let first = parser.sum()?;
        let Some(word) = [RANGE, INCLUSIVE].into_iter().find(|word| parser.eat(word)) else { return Ok(first) };
        let end = parser.sum()?;
        Ok(form(parser, start, word, vec![first, end]))
    })
}

/// One or more of `item`, in parentheses.
pub fn arguments<'t, 's, T>(
    parser: &mut Parser<'t, 's>,
    item: impl FnMut(&mut Parser<'t, 's>) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    parser.expect("(")?;
    let items = parser.list(")", item)?;
    parser.expect(")").map(|()| items)
}

fn braced(parser: &mut Parser<'_, '_>) -> Parsed<Expr> {
    parser.expect("{")?;
    let inner = parser.expression()?;
    parser.expect("}").map(|()| inner)
}

fn name_operand(name: Name) -> Expr {
    Expr { kind: ExprKind::Name(name.text), span: name.span }
}

fn form(parser: &Parser<'_, '_>, start: Span, word: &'static str, operands: Vec<Expr>) -> Expr {
    Expr { kind: ExprKind::Extension(word, operands), span: parser.since(start) }
}
