//! Finds where a body gives a parameter's name to another variable.
//!
//! Where tokens leave a doubt, the name is still the parameter's. That can only watch too much.

use super::operators::{block_of, first_of, has_here, past_closure_head, past_pattern};
use crate::token::{Kind, Token, at, before, is_name};

/// For each token, whether it is a pattern that binds `name` or is in the scope of one. The arguments of a macro have
/// no arms, whatever they look like.
pub fn hidden(tokens: &[Token], name: &str, is_in_macro: bool) -> Vec<bool> {
    let mut hidden = vec![false; tokens.len()];
    let mut hide = |pattern: (usize, usize), scope: (usize, usize)| {
        if binds(&tokens[pattern.0..pattern.1], name, false) {
            for (start, end) in [pattern, scope] {
                hidden[start.min(tokens.len())..end.max(start).min(tokens.len())].fill(true);
            }
        }
    };
    for place in 0..tokens.len() {
        match (before(tokens, place), tokens[place].text()) {
            (" " | ";" | "{", "let") => {
                let value = past_pattern(tokens, place);
                hide((place, value), (first_of(tokens, value, &[";"]), tokens.len()));
            }
            (_, "for") if at(tokens, past_pattern(tokens, place)) == "in" => {
                let block = block_of(tokens, place);
                hide((place, past_pattern(tokens, place)), (block, block + 1));
            }
            (_, "if" | "while") => {
                let block = block_of(tokens, place);
                let head = if has_here(&tokens[place..block], "=>") { &[] } else { &tokens[..block] };
                for keyword in (place..head.len()).filter(|&keyword| head[keyword].is("let")) {
                    let value = past_pattern(head, keyword);
                    hide((keyword, value), (first_of(head, value + 2, &["&&"]), block + 1));
                }
            }
            (" " | "," | ";" | "=" | "=>" | "move" | "return", "|") => {
                let body = past_closure_head(tokens, place);
                hide((place, body), (body, past_statement(tokens, body)));
            }
            (_, "=>") if !is_in_macro => {
                let pattern = arm_pattern(tokens, place);
                hide(pattern, (pattern.1, past_statement(tokens, place)));
            }
            _ => {}
        }
    }
    hidden
}

/// The place after the statement, arm or field that begins at `start`, or an earlier one.
pub fn past_statement(tokens: &[Token], start: usize) -> usize {
    let mut end = first_of(tokens, start, &[";", ",", "{"]);
    while at(tokens, end) == "{" && matches!(at(tokens, end + 1), "else" | "." | "=" | "=>") {
        end = first_of(tokens, end + 1, &[";", ",", "{"]);
    }
    tokens.len().min(end + 1)
}

/// The pattern before `arrow`, without its guard. It is empty if the tokens could be something else.
fn arm_pattern(tokens: &[Token], arrow: usize) -> (usize, usize) {
    let mut start = arrow;
    while start > 0
        && !matches!(before(tokens, start), "," | "=>")
        && (before(tokens, start) != "{" || matches!(at(tokens, start), "=>" | "if"))
    {
        start -= 1;
    }
    let end = first_of(&tokens[..arrow], start, &["if"]);
    let fits = |token: &Token| token.kind() != Kind::Mark || matches!(token.text(), "::" | "|" | "&" | "@" | "#");
    (if tokens[start..end].iter().all(fits) { start } else { end }, end)
}

/// In a struct's braces, a name before a colon is a field's.
fn binds(pattern: &[Token], name: &str, is_struct: bool) -> bool {
    (0..pattern.len()).any(|place| {
        let token = &pattern[place];
        token.is(name) && is_name(pattern, place) && !(is_struct && at(pattern, place + 1) == ":")
            || binds(token.inside(), name, token.is("{"))
    })
}
