//! The expressions of Promela, UPPAAL, JML and the kernel's automata, which are all near to C's. The same tree holds
//! them once they are lowered, and prints as `.enf`.

use super::tokens::{Kind as Token, Tokens};
use super::{Read, jtpl, refuse};
use enforce_compiler::Span;
use enforce_compiler::plan::duration_text;
use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    C,
    Promela,
    Uppaal,
    Jml,
}

#[derive(Clone)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone)]
pub enum Kind {
    Bool(bool),
    Number(i64),
    /// A number with the letters after it.
    Quantity(i64, String),
    Nanos(i128),
    Name(String),
    /// `a.b`, or Promela's `process@label`: the operand, and what follows it.
    Member(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// JTPL's `method enabled` or `method not enabled`, and what follows `with`.
    Enabled(String, bool, Option<Box<Expr>>),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
}

pub const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

/// From the loosest to the tightest. UPPAAL's words bind more loosely than its symbols in its older versions, and as they
/// do in its newer ones. Only what both read alike is taken.
const LEVELS: [&[&str]; 15] = [
    &["<==>", "<=!=>"],
    &["==>", "<==", "imply"],
    &["or"],
    &["and"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<?", ">?"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const FIRST_SYMBOL: usize = 4;

impl Tokens<'_> {
    pub fn expression(&mut self, dialect: Dialect) -> Read<Expr> {
        let whole = self.climb(0, dialect)?;
        match self.peek().text {
            "?" if dialect != Dialect::Promela && self.ahead(1).kind != Token::End => {
                refuse(self.peek().span, "`?:` cannot be imported", "write its two cases with `&&` and `||`")
            }
            "'" => refuse(whole.span, "a clock with a rate cannot be imported", "every clock here runs with time"),
            _ => Ok(whole),
        }
    }

    fn operator(&self, dialect: Dialect) -> Option<(&'static str, usize)> {
        let token = self.peek();
        if token.kind == Token::Word && dialect != Dialect::Uppaal
            || dialect == Dialect::Jml && jtpl::formula_follows(self)
        {
            return None;
        }
        let mut levels = LEVELS.iter().enumerate();
        levels.find_map(|(level, symbols)| Some((*symbols.iter().find(|symbol| **symbol == token.text)?, level)))
    }

    fn climb(&mut self, loosest: usize, dialect: Dialect) -> Read<Expr> {
        self.nested(|tokens| {
            let start = tokens.peek().span;
            let mut left = tokens.operand(dialect)?;
            while let Some((symbol, level)) = tokens.operator(dialect).filter(|&(_, level)| level >= loosest) {
                tokens.bump();
                let right = match symbol {
                    "==>" => tokens.climb(level, dialect)?,
                    "and" => tokens.climb(FIRST_SYMBOL + 1, dialect)?,
                    _ => tokens.climb(level + 1, dialect)?,
                };
                if let ("and", Some(("||", _))) | ("||", Some(("and", _))) = (symbol, tokens.operator(dialect)) {
                    return tokens.disputed(symbol, start);
                }
                let is_logical = dialect == Dialect::Jml;
                let kind = match (symbol, left.kind) {
                    ("&&" | "and", Kind::All(mut all)) => Kind::All({
                        all.push(right);
                        all
                    }),
                    ("||" | "or", Kind::Any(mut any)) => Kind::Any({
                        any.push(right);
                        any
                    }),
                    (_, kind) => {
                        tokens.deepen()?;
                        joined(symbol, Expr { kind, span: left.span }, right, is_logical)
                    }
                };
                left = Expr { kind, span: tokens.since(start) };
            }
            Ok(left)
        })
    }

    /// Refuses the next operator, which comes after `first` in what begins at `start`.
    fn disputed<T>(&self, first: &str, start: Span) -> Read<T> {
        let next = self.peek();
        let message = format!("UPPAAL's versions differ on whether `{first}` or `{}` binds more tightly", next.text);
        refuse(Span { start: start.start, end: next.span.end }, message, "add parentheses")
    }

    fn operand(&mut self, dialect: Dialect) -> Read<Expr> {
        let token = self.peek();
        let mut prefixed = |level| {
            self.bump();
            self.climb(level, dialect).map(Box::new)
        };
        let kind = match token.text {
            "!" => Kind::Not(prefixed(LEVELS.len())?),
            "not" if dialect == Dialect::Uppaal => match (prefixed(LEVELS.len())?, self.operator(dialect)) {
                (_, Some((_, FIRST_SYMBOL..))) => return self.disputed("not", token.span),
                (operand, _) => Kind::Not(operand),
            },
            "+" => prefixed(LEVELS.len())?.kind,
            "-" => {
                Kind::Binary("-", Box::new(Expr { kind: Kind::Number(0), span: token.span }), prefixed(LEVELS.len())?)
            }
            "(" if dialect == Dialect::Jml && matches!(self.ahead(1).text, "byte" | "short" | "int" | "long") => {
                return refuse(self.ahead(1).span, "a cast cannot be imported", "remove it: integers have 64 bits");
            }
            "(" => {
                self.bump();
                let inner = self.expression(dialect)?;
                self.expect(")")?;
                return Ok(inner);
            }
            "true" | "false" => Kind::Bool(self.bump().text == "true"),
            word if word.starts_with('\\')
                || dialect == Dialect::Uppaal && matches!(word, "forall" | "exists" | "sum") =>
            {
                return refuse(
                    token.span,
                    format!("`{word}` cannot be imported"),
                    "a condition is about the values of one step",
                );
            }
            _ if token.kind == Token::Number && dialect == Dialect::Jml => java_number(self.bump().text, token.span)?,
            _ if token.kind == Token::Number => number(self.bump().text, token.span)?,
            _ => match if dialect == Dialect::Jml { jtpl::enabled(self)? } else { None } {
                Some(enabled) => enabled,
                None => return self.reference(dialect),
            },
        };
        Ok(Expr { kind, span: self.since(token.span) })
    }

    /// A name, with any members, indices and arguments.
    pub fn reference(&mut self, dialect: Dialect) -> Read<Expr> {
        let name = self.take(Token::Word, "a name or a number")?;
        let mut whole = Expr { kind: Kind::Name(name.text.into()), span: name.span };
        loop {
            let is_member = self.sees(".") || self.sees("@") && dialect == Dialect::Promela;
            let is_call = self.sees("(") && !(dialect == Dialect::Jml && jtpl::formula_follows(self));
            if !is_member && !is_call && !self.sees("[") {
                return Ok(whole);
            }
            self.deepen()?;
            let (mark, operand) = (self.bump().text, Box::new(whole));
            let kind = match mark {
                "(" if self.eat(")") => Kind::Call(operand, Vec::new()),
                "(" => {
                    let arguments = self.list(",", |tokens| tokens.expression(dialect))?;
                    self.expect(")").map(|()| Kind::Call(operand, arguments))?
                }
                "[" => {
                    let index = self.expression(dialect)?;
                    self.expect("]").map(|()| Kind::Index(operand, Box::new(index)))?
                }
                _ => Kind::Member(operand, format!("{mark}{}", self.take(Token::Word, "a name")?.text)),
            };
            whole = Expr { kind, span: self.since(name.span) };
        }
    }
}

/// With `is_logical`, `&` and `|` are on booleans.
fn joined(symbol: &'static str, left: Expr, right: Expr, is_logical: bool) -> Kind {
    match symbol {
        "&&" | "and" => Kind::All(vec![left, right]),
        "||" | "or" => Kind::Any(vec![left, right]),
        "&" if is_logical => Kind::All(vec![left, right]),
        "|" if is_logical => Kind::Any(vec![left, right]),
        "==>" | "imply" => Kind::Any(vec![left.negated(), right]),
        "<==" => Kind::Any(vec![left, right.negated()]),
        _ => Kind::Binary(symbol, Box::new(left), Box::new(right)),
    }
}

fn number(text: &str, span: Span) -> Read<Kind> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let hexadecimal = text.strip_prefix("0x").and_then(|digits| i64::from_str_radix(digits, 16).ok());
    match (hexadecimal, digits.parse()) {
        (Some(value), _) => Ok(Kind::Number(value)),
        (_, Ok(value)) if unit.is_empty() => Ok(Kind::Number(value)),
        (_, Ok(value)) if unit.chars().all(char::is_alphabetic) => Ok(Kind::Quantity(value, unit.into())),
        _ => refuse(span, "this is not an integer of 64 bits", "only integers can be imported"),
    }
}

/// In Java a leading zero means octal, and an `int` that is not decimal can set the sign bit.
fn java_number(text: &str, span: Span) -> Read<Kind> {
    let plain = text.to_ascii_lowercase().replace('_', "");
    let (digits, is_long) = plain.strip_suffix('l').map_or((plain.as_str(), false), |digits| (digits, true));
    let bits = [("0x", 16), ("0b", 2), ("0", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| u64::from_str_radix(digits.strip_prefix(prefix)?, radix).ok());
    match bits {
        Some(bits) if is_long || bits > u32::MAX.into() => Ok(Kind::Number(bits as i64)),
        Some(bits) => Ok(Kind::Number((bits as i32).into())),
        None => number(digits, span),
    }
}

impl Expr {
    pub fn with(&self, kind: Kind) -> Expr {
        Expr { kind, span: self.span }
    }

    pub fn negated(self) -> Expr {
        match self.kind {
            Kind::Bool(value) => self.with(Kind::Bool(!value)),
            _ => Expr { span: self.span, kind: Kind::Not(Box::new(self)) },
        }
    }

    /// The operands of its operator.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            Kind::Not(one) => vec![one],
            Kind::All(all) | Kind::Any(all) => all.iter().collect(),
            Kind::Binary(_, left, right) => vec![left, right],
            _ => Vec::new(),
        }
    }

    /// Itself and all below its operators.
    pub fn parts(&self) -> Vec<&Expr> {
        let (mut parts, mut done) = (vec![self], 0);
        while let Some(&part) = parts.get(done) {
            parts.extend(part.operands());
            done += 1;
        }
        parts
    }

    fn tightness(&self) -> u8 {
        match &self.kind {
            Kind::Any(_) => 0,
            Kind::All(_) => 1,
            Kind::Not(_) => 2,
            Kind::Binary("+" | "-", ..) => 4,
            Kind::Binary("*" | "/" | "%", ..) => 5,
            Kind::Binary(..) => 3,
            _ => 6,
        }
    }

    /// Its text, in parentheses unless it binds at least as tightly as an operand of `&&`.
    pub fn conjunct(&self) -> String {
        self.at_least(1)
    }

    fn at_least(&self, tightness: u8) -> String {
        if self.tightness() < tightness { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = self.tightness();
        let list = |all: &[Expr], tightness, glue| {
            all.iter().map(|one| one.at_least(tightness)).collect::<Vec<_>>().join(glue)
        };
        match &self.kind {
            Kind::Bool(value) => write!(out, "{value}"),
            Kind::Number(value) => write!(out, "{value}"),
            Kind::Quantity(value, unit) => write!(out, "{value}{unit}"),
            Kind::Nanos(nanos) => write!(out, "{}", duration_text(*nanos)),
            Kind::Name(name) | Kind::Enabled(name, ..) => write!(out, "{name}"),
            Kind::Member(operand, member) => write!(out, "{operand}{member}"),
            Kind::Index(operand, index) => write!(out, "{operand}[{index}]"),
            Kind::Call(function, arguments) => write!(out, "{function}({})", list(arguments, 0, ", ")),
            Kind::Not(operand) => write!(out, "!{}", operand.at_least(6)),
            Kind::All(all) => write!(out, "{}", list(all, own, " && ")),
            Kind::Any(any) => write!(out, "{}", list(any, own, " || ")),
            Kind::Binary(symbol, left, right) => {
                write!(out, "{} {symbol} {}", left.at_least(own.max(4)), right.at_least(own + 1))
            }
        }
    }
}
