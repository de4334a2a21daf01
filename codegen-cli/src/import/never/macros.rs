//! The part of C's preprocessor that claims use: `#define` without parameters.

use crate::import::tokens::{Kind, MOST_NESTING, Token, Tokens};
use crate::import::{Read, refuse};
use crate::text::quoted;
use enforce_compiler::Span;
use rustc_hash::FxHashMap;

/// Tokens that the macros of a file may stand for.
const MOST_TOKENS: usize = 1 << 21;

const PREPROCESS: &str = "run the file through `cpp -P` first";

#[derive(Default)]
pub struct Macros<'s> {
    /// Nothing for one that has parameters, or that an `#if` decides.
    definitions: FxHashMap<&'s str, Option<Vec<Token<'s>>>>,
    open_conditions: usize,
    made: usize,
}

impl<'s> Macros<'s> {
    /// Takes the line of a directive, whose `#` is next.
    pub fn directive(&mut self, tokens: &mut Tokens<'s>, text: &str) {
        let (mut line, mut last) = (Vec::new(), tokens.bump());
        while !tokens.at_end()
            && (last.text == "\\" || !text[last.span.end..tokens.peek().span.start].contains(['\n', '\r']))
        {
            last = tokens.bump();
            line.extend((last.text != "\\").then_some(last));
        }
        match &line[..] {
            [word, name, body @ ..] if word.text == "define" => {
                let has_parameters =
                    body.first().is_some_and(|next| next.text == "(" && next.span.start == name.span.end);
                self.definitions
                    .insert(name.text, (!has_parameters && self.open_conditions == 0).then(|| body.to_vec()));
            }
            [word, name] if word.text == "undef" && self.open_conditions > 0 => {
                self.definitions.entry(name.text).and_modify(|body| *body = None);
            }
            [word, name] if word.text == "undef" => _ = self.definitions.remove(name.text),
            [word, ..] if word.text.starts_with("if") => self.open_conditions += 1,
            [word, ..] if word.text == "endif" => self.open_conditions = self.open_conditions.saturating_sub(1),
            _ => {}
        }
    }

    /// Refuses a claim that the preprocessor may leave out.
    pub fn check_unconditional(&self, claim: Span) -> Read<()> {
        match self.open_conditions {
            0 => Ok(()),
            _ => refuse(claim, "this claim depends on an `#if`", PREPROCESS),
        }
    }

    /// `written` with its macros replaced. What a macro stands for has the place of its use.
    pub fn expand(&mut self, written: &[Token<'s>]) -> Read<Tokens<'s>> {
        let mut all = Vec::new();
        for &token in written {
            self.add(token, &mut Vec::new(), &mut all)?;
        }
        self.made += all.len();
        all.push(Token { kind: Kind::End, text: "", span: written.last().map(|last| last.span).unwrap_or_default() });
        Ok(Tokens::of(all))
    }

    fn add(&mut self, token: Token<'s>, open: &mut Vec<&'s str>, all: &mut Vec<Token<'s>>) -> Read<()> {
        let body = match self.definitions.get(token.text).filter(|_| !open.contains(&token.text)) {
            None => {
                all.push(token);
                return Ok(());
            }
            Some(Some(body)) => body.clone(),
            Some(None) => {
                let message = format!("the macro {} has parameters, or depends on an `#if`", quoted(token.text));
                return refuse(token.span, message, PREPROCESS);
            }
        };
        self.made += 1 + body.iter().map(|inner| 1 + inner.text.len() / 8).sum::<usize>();
        if self.made > MOST_TOKENS || open.len() == MOST_NESTING {
            let message =
                format!("macros here are nested more than {MOST_NESTING} deep, or make more than {MOST_TOKENS} tokens");
            return refuse(token.span, message, "simplify them");
        }
        open.push(token.text);
        body.into_iter().try_for_each(|inner| self.add(Token { span: token.span, ..inner }, open, all))?;
        open.pop();
        Ok(())
    }
}
