//! Finds the operators of an expression in its tokens, which syn cannot parse once they hold a `->`.
//!
//! It tells `a < b` from `f::<A, B>`, `a | b` from `|a, b|`, and an implication from a return type.

use crate::token::{Kind, Token, at, before, outside_angles, parentheses, past_angles, past_function};
use proc_macro2::{Span, TokenStream};
use quote::quote;

/// The places of the binary operators and separators that are outside all brackets, and outside the heads of `if`,
/// `match` and loops.
pub fn operators(tokens: &[Token]) -> Vec<usize> {
    scan(tokens, false)
}

/// Like [`operators`], but also in those heads, and with the last token of each closure's head and each keyword after
/// which an expression begins.
pub fn boundaries(tokens: &[Token]) -> Vec<usize> {
    scan(tokens, true)
}

fn scan(tokens: &[Token], is_thorough: bool) -> Vec<usize> {
    let (mut places, mut place, mut wants_operand) = (Vec::new(), 0, true);
    while place < tokens.len() {
        let (token, mut next) = (&tokens[place], place + 1);
        wants_operand = match token.kind() {
            Kind::Mark => match token.text() {
                "." | "::" | "!" | "#" => true,
                "?" => false,
                "<" | "<<" if wants_operand => {
                    next = past_angles(tokens, place);
                    false
                }
                "|" | "||" if wants_operand => {
                    next = past_closure_head(tokens, place);
                    places.extend(is_thorough.then_some(next - 1));
                    true
                }
                "->" if matches!(at(tokens, place.wrapping_sub(2)), "fn" | "Fn" | "FnMut" | "FnOnce") => true,
                text => {
                    if !wants_operand || matches!(text, "," | ";" | "=>") {
                        places.push(place);
                    }
                    true
                }
            },
            Kind::Word => match token.text() {
                "as" => {
                    next = past_type(tokens, next);
                    false
                }
                "let" => {
                    next = past_pattern(tokens, place);
                    false
                }
                "fn" => {
                    next = past_function(tokens, place).unwrap_or(next);
                    true
                }
                // After an operand, `if` is the guard of an arm.
                "if" | "match" | "while" | "for" if !is_thorough && wants_operand => {
                    next = block_of(tokens, place) + 1;
                    false
                }
                "if" | "match" | "while" | "return" | "in" => {
                    places.extend(is_thorough.then_some(place));
                    true
                }
                text => matches!(text, "move" | "mut" | "else"),
            },
            _ => false,
        };
        place = next;
    }
    places
}

/// The parts between each `separator` of the expression. One at the end adds no part.
pub fn split<'a>(tokens: &'a [Token], separator: &str) -> Vec<&'a [Token]> {
    let (mut parts, mut start) = (Vec::new(), 0);
    if has_here(tokens, separator) {
        for place in operators(tokens) {
            if tokens[place].is(separator) {
                parts.push(&tokens[start..place]);
                start = place + 1;
            }
        }
    }
    if start < tokens.len() {
        parts.push(&tokens[start..]);
    }
    parts
}

/// A rule for `rewrite` by which `a -> b` is `!(a) || b`, with each part as `lower` gives it. Nothing binds looser than
/// `||`, so only the start of `a` has to be found.
pub fn implication(
    tokens: &[Token],
    place: usize,
    lower: &mut dyn FnMut(&[Token]) -> TokenStream,
) -> Option<(usize, TokenStream)> {
    (place == 0 && has_here(tokens, "->")).then_some(())?;
    let boundaries = boundaries(tokens);
    let (mut code, mut copied) = (TokenStream::new(), 0);
    for number in 0..boundaries.len() {
        let (arrow, mut start) = (boundaries[number], 0);
        if !tokens[arrow].is("->") {
            continue;
        }
        for &place in &boundaries[..number] {
            let begins = match tokens[place].text() {
                "if" | "while" | "=" => !has_here(&tokens[place..arrow], "{"),
                "|" | "||" => !operators(&tokens[copied..]).contains(&place.wrapping_sub(copied)),
                text => matches!(text, "," | ";" | "=>" | "->" | "return"),
            };
            start = if begins { place + 1 } else { start };
        }
        let (earlier, left) = (lower(&tokens[copied..start]), lower(&tokens[start..arrow]));
        let left = parentheses(left, Span::mixed_site().located_at(tokens[arrow].span()));
        code.extend([quote!(#earlier !#left ||)]);
        copied = arrow + 1;
    }
    (copied > 0).then_some(())?;
    code.extend([lower(&tokens[copied..])]);
    Some((tokens.len(), code))
}

/// The place of the first of `texts` from `start` on, outside all brackets, or the end.
pub fn first_of(tokens: &[Token], start: usize, texts: &[&str]) -> usize {
    let mut place = start;
    while place < tokens.len() {
        let mut number = 0;
        while number < texts.len() {
            if tokens[place].is(texts[number]) {
                return place;
            }
            number += 1;
        }
        place += 1;
    }
    tokens.len()
}

/// Whether `text` is there outside all brackets.
pub fn has_here(tokens: &[Token], text: &str) -> bool {
    first_of(tokens, 0, &[text]) < tokens.len()
}

pub fn past_closure_head(tokens: &[Token], start: usize) -> usize {
    let mut place = start + 1;
    if tokens[start].is("|") {
        place = tokens.len().min(first_of(tokens, place, &["|"]) + 1);
    }
    if at(tokens, place) == "->" { outside_angles(tokens, place, "{") } else { place }
}

/// The place of the `=`, `in` or `;` after the pattern of the `let` or `for` at `keyword`.
pub fn past_pattern(tokens: &[Token], keyword: usize) -> usize {
    first_of(tokens, keyword, &["=", "in", ";", ">=", ">>="])
}

fn past_type(tokens: &[Token], mut place: usize) -> usize {
    while matches!(at(tokens, place), "&" | "*" | "const" | "mut" | "dyn") || at(tokens, place + 1) == "::" {
        place += if at(tokens, place + 1) == "::" { 2 } else { 1 };
    }
    if at(tokens, place + 1) == "<" { past_angles(tokens, place + 1) } else { place + 1 }
}

/// The place of the block of the `if`, `match` or loop at `keyword`, or the end.
pub fn block_of(tokens: &[Token], keyword: usize) -> usize {
    let (mut place, mut awaited) = (keyword, 0);
    while place < tokens.len() {
        match tokens[place].text() {
            "if" | "match" | "while" | "loop" => awaited += 1,
            "for" => (place, awaited) = (past_pattern(tokens, place), awaited + 1),
            "let" => place = past_pattern(tokens, place),
            // These braces are an operand of the head.
            "{" if matches!(
                before(tokens, place),
                "if" | "match"
                    | "while"
                    | "in"
                    | "unsafe"
                    | "const"
                    | "else"
                    | "!"
                    | "="
                    | "&&"
                    | "||"
                    | "=="
                    | "!="
                    | "<"
            ) => {}
            "{" if awaited == 1 => return place,
            "{" => awaited -= 1,
            _ => {}
        }
        place += 1;
    }
    tokens.len()
}

/// The place after the variable at `start` and the fields that follow it, as in `self.items`.
pub fn past_fields(tokens: &[Token], start: usize) -> usize {
    let mut end = start + 1;
    while at(tokens, end) == "." && end + 1 < tokens.len() && !matches!(at(tokens, end + 2), "(" | "::") {
        if matches!(tokens[end + 1].text(), "await" | "$") {
            break;
        }
        end += 2;
    }
    end
}

/// Whether `tokens` only name a place: a variable or a path, with fields after it and `*` before it.
pub fn is_place(tokens: &[Token]) -> bool {
    let (tokens, mut start) = (without_stars(tokens), 0);
    while at(tokens, start + 1) == "::" {
        start += 2;
    }
    start < tokens.len() && tokens[start].is_word() && past_fields(tokens, start) == tokens.len()
}

pub fn without_stars(tokens: &[Token]) -> &[Token] {
    if at(tokens, 0) == "*" { without_stars(&tokens[1..]) } else { tokens }
}
