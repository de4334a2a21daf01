//! Splits text into Rust's tokens. It knows enough of them to step over the Rust blocks inside a property.

use super::Uses;
use crate::collections::Gather;

use crate::{Diagnostic, Span, limits};

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Word,
    Number,
    Text(String),
    Symbol,
    Doc(String),
    /// A token that only Rust blocks hold, or a stray character.
    Other,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub span: Span,
}

/// A source as tokens.
pub struct Tokens<'s> {
    /// The last is [`Kind::End`].
    pub all: Vec<Token<'s>>,
    /// The uses of patterns that were made of them.
    pub uses: Uses,
}

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 16] =
    ["<->", "..=", "->", "..", "&&", "||", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "::"];

impl<'s> Tokens<'s> {
    pub fn new(source: &'s str, errors: &mut Vec<Diagnostic>) -> Self {
        let mut lexer = Lexer { source, at: if source.starts_with('\u{feff}') { 3 } else { 0 }, errors };
        let mut tokens = Vec::new();
        loop {
            lexer.skip_while(char::is_whitespace);
            let start = lexer.at;
            let Some(first) = lexer.rest().chars().next() else { break };
            if tokens.len() == limits::TOKENS {
                let message = format!("the spec has more than {} tokens", limits::TOKENS);
                lexer.error(start, start + first.len_utf8(), &message, "split it into several files");
                return Tokens::new("", &mut Vec::new());
            } else if let Some(kind) = lexer.token(first) {
                let text = &source[start..lexer.at];
                let text = if kind == Kind::Word { text.trim_start_matches("r#") } else { text };
                tokens.push(Token { kind, text, span: Span { start, end: lexer.at } });
            }
        }
        let end = tokens.last().map_or(0, |last| last.span.end);
        tokens.push(Token { kind: Kind::End, text: "", span: Span { start: end, end } });
        Tokens { all: tokens, uses: Uses::default() }
    }

    /// The text of `span` on one line, without comments.
    pub fn quote(&self, span: Span) -> String {
        self.uses.quote(span, self).unwrap_or_else(|| self.quote_with(span, &|_| None))
    }

    /// The same, with the text that `replacement` gives for some tokens.
    pub fn quote_with(&self, span: Span, replacement: &dyn Fn(Span) -> Option<String>) -> String {
        let first = self.all.partition_point(|token| token.span.start < span.start);
        let (mut text, mut end) = (String::new(), span.start);
        for token in self.all[first..].iter().take_while(|token| token.span.end <= span.end) {
            if !matches!(token.kind, Kind::Doc(_)) {
                if token.span.start > end && !text.is_empty() {
                    text.push(' ');
                }
                match &token.kind {
                    Kind::Text(value) => text.push_str(&format!("{value:?}")),
                    _ => text.push_str(replacement(token.span).as_deref().unwrap_or(token.text)),
                }
                end = token.span.end;
            }
        }
        text
    }
}

struct Lexer<'s, 'e> {
    source: &'s str,
    at: usize,
    errors: &'e mut Vec<Diagnostic>,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'s> Lexer<'s, '_> {
    fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    fn skip_while(&mut self, test: impl Fn(char) -> bool) -> &'s str {
        let rest = self.rest();
        let length = rest.find(|c| !test(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn error(&mut self, start: usize, end: usize, message: &str, help: &str) {
        self.errors.push(Diagnostic::error(Span { start, end }, message).help(help));
    }

    /// Reads one token; nothing for a comment.
    fn token(&mut self, first: char) -> Option<Kind> {
        let rest = self.rest();
        Some(match first {
            '/' if rest.starts_with("//") => {
                let line = self.skip_while(|c| c != '\n' && c != '\r');
                Kind::Doc(line.strip_prefix("///").filter(|doc| !doc.starts_with('/'))?.trim().into())
            }
            '/' if rest.starts_with("/*") => return self.block_comment(),
            '"' => self.text(),
            '\'' => self.character(),
            '0'..='9' => self.number(),
            _ if is_word(first) => self.word(),
            _ if first.is_ascii_punctuation() => {
                self.at += SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)).map_or(1, |symbol| symbol.len());
                Kind::Symbol
            }
            _ => {
                self.at += first.len_utf8();
                Kind::Other
            }
        })
    }

    fn block_comment(&mut self) -> Option<Kind> {
        let (start, mut depth) = (self.at, 0);
        loop {
            match self.rest().as_bytes() {
                [b'/', b'*', ..] => (depth, self.at) = (depth + 1, self.at + 2),
                [b'*', b'/', ..] => (depth, self.at) = (depth - 1, self.at + 2),
                [] => {
                    self.error(start, start + 2, "this comment never ends", "close it with `*/`");
                    return None;
                }
                _ => self.at += self.rest().chars().next().map_or(1, char::len_utf8),
            }
            if depth == 0 {
                let doc = self.source[start..self.at - 2].strip_prefix("/**").filter(|doc| !doc.starts_with('*'))?;
                let lines: Vec<_> = doc.trim().lines().map(|line| line.trim().trim_start_matches("* ")).gather();
                return Some(Kind::Doc(lines.join("\n")));
            }
        }
    }

    fn word(&mut self) -> Kind {
        let (start, word) = (self.at, self.skip_while(is_word));
        let after_hashes = self.rest().trim_start_matches('#');
        let hashes = self.rest().len() - after_hashes.len();
        if matches!(word, "r" | "br" | "cr") && after_hashes.starts_with('"') {
            let (body, closer) = (&after_hashes[1..], format!("\"{}", "#".repeat(hashes)));
            let Some(length) = body.find(&closer) else { return self.endless_text(start) };
            self.at += hashes + 1 + length + closer.len();
            return Kind::Text(body[..length].replace("\r\n", "\n"));
        }
        if word == "r" && hashes == 1 && after_hashes.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            self.at += 1;
            self.skip_while(is_word);
        }
        Kind::Word
    }

    fn number(&mut self) -> Kind {
        let starts_digits = |text: &str, marks: &[char]| {
            text.strip_prefix(marks).is_some_and(|after| after.starts_with(|c: char| c.is_ascii_digit()))
        };
        let mut piece = self.skip_while(is_word);
        let hexadecimal = piece.starts_with("0x");
        if starts_digits(self.rest(), &['.']) {
            self.at += 1;
            piece = self.skip_while(is_word);
        }
        if !hexadecimal && piece.ends_with(['e', 'E']) && starts_digits(self.rest(), &['+', '-']) {
            self.at += 1;
            self.skip_while(is_word);
        }
        Kind::Number
    }

    /// A character or a lifetime.
    fn character(&mut self) -> Kind {
        let mut after = self.rest().char_indices().skip(1);
        self.at += match (after.next(), after.next()) {
            (Some((_, '\\')), Some(_)) => after.take(10).find(|&(_, c)| c == '\'').map_or(1, |(end, _)| end + 1),
            (Some(_), Some((end, '\''))) => end + 1,
            _ => 1,
        };
        Kind::Other
    }

    fn text(&mut self) -> Kind {
        let (start, mut value) = (self.at, String::new());
        self.at += 1;
        loop {
            value.push_str(&self.skip_while(|c| c != '"' && c != '\\').replace("\r\n", "\n"));
            match self.rest().as_bytes() {
                [b'"', ..] => break,
                [b'\\', _, ..] => value.extend(self.escape()),
                _ => return self.endless_text(start),
            }
        }
        self.at += 1;
        Kind::Text(value)
    }

    fn endless_text(&mut self, start: usize) -> Kind {
        self.error(start, start + 1, "this string never ends", "close it with `\"`");
        self.at = self.source.len();
        Kind::Text(String::new())
    }

    fn escape(&mut self) -> Option<char> {
        let (start, letter) = (self.at, self.rest()[1..].chars().next()?);
        self.at += 1 + letter.len_utf8();
        let rest = self.rest();
        let mut code = |digits: &str, length: usize| {
            let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
            self.at += length;
            Some(character)
        };
        let escaped = match letter {
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            '0' => Some('\0'),
            '\\' | '"' | '\'' => Some(letter),
            'x' => rest.get(..2).and_then(|digits| code(digits, 2)),
            'u' => rest.strip_prefix('{').and_then(|after| {
                let (digits, _) = after.split_at_checked(after.bytes().take(9).position(|byte| byte == b'}')?)?;
                code(digits, digits.len() + 2)
            }),
            '\n' | '\r' => {
                self.skip_while(char::is_whitespace);
                return None;
            }
            _ => None,
        };
        if escaped.is_none() {
            self.error(start, self.at, "unknown escape in a string", "write a backslash as `\\\\`");
        }
        escaped
    }
}
