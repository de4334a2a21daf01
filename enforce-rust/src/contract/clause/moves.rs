//! Tells from its tokens whether a body moves a parameter.
//!
//! A sure move makes a postcondition clone the parameter. After a possible one, that is left to its type.

use super::old::outside_old;
use super::reentry::is_usual_method;
use crate::contract::syntax::operators::{first_of, past_closure_head, past_fields, past_pattern};
use crate::contract::syntax::{scope, text};
use crate::item::{Function, Parameter, is_standard};
use crate::token::{Kind, Token, at, before, has, is_macro_call, is_name, past_function};

/// Whether a parameter is still there at the exit, as it was at entry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Stays,
    MayGo,
    Goes,
}

/// Whether the body moves or copies a part of `name` that `clause` reads.
pub fn fate(function: &Function, parameter: &Parameter, name: &str, clause: &[Token]) -> Fate {
    let is_standard = is_standard(&parameter.ty);
    let is_collection = is_standard && !matches!(at(&parameter.ty, 0), "Option" | "Result");
    let mut search = Search { name, is_standard, is_collection, limit: Fate::Goes, uses: Vec::new() };
    let start = function.rebinding(name).map_or(0, |statement| statement.end);
    search.read(&function.body.inside()[start..], false, false);
    let (mut fate, mut needs_value) = (Fate::Stays, function.signature.constness.is_some());
    outside_old(clause, &mut |tokens, place| {
        if tokens[place].is(name) && is_name(tokens, place) {
            let end = past_fields(tokens, place);
            let read = text(&tokens[place..end]) + ".";
            for one in &search.uses {
                if read.starts_with(&one.path) || one.is_consumed && one.path.starts_with(&read) {
                    fate = fate.max(one.fate);
                }
            }
            let is_matched = matches!(before(tokens, place), "match" | "=") || place == 0 && has(clause, "matches");
            needs_value |= !is_matched && may_move(tokens, place, end, true);
        }
        false
    });
    // What stands for a parameter that may go can only be borrowed.
    if fate == Fate::MayGo && needs_value { Fate::Stays } else { fate }
}

struct Search<'a> {
    name: &'a str,
    /// Whether the type is known to be `Clone`, so that a likely move can count as a sure one.
    is_standard: bool,
    /// Whether the methods that consume it are all known.
    is_collection: bool,
    /// The most that a use can show here. A macro may do anything with its tokens.
    limit: Fate,
    uses: Vec<Use>,
}

struct Use {
    /// The place, with a dot after it.
    path: String,
    fate: Fate,
    /// Whether a method consumed it, so that it was not only copied.
    is_consumed: bool,
}

impl Search<'_> {
    fn read(&mut self, tokens: &[Token], is_captured: bool, is_in_macro: bool) {
        let (mut place, mut is_moving, mut is_matched) = (0, is_captured, false);
        let hidden = scope::hidden(tokens, self.name, is_in_macro);
        while place < tokens.len() {
            let mut next = place + 1;
            match tokens[place].text() {
                "let" | "for" => {
                    next = past_pattern(tokens, place);
                    let pattern = &tokens[place + 1..next];
                    is_matched = first_of(pattern, 0, &["(", "[", "{", "", "_", "ref"]) < first_of(pattern, 0, &[":"]);
                }
                "|" if matches!(before(tokens, place), " " | "," | "=" | "move") => {
                    next = past_closure_head(tokens, place)
                }
                "move" => is_moving = true,
                "," | ";" => (is_moving, is_matched) = (is_captured, false),
                "fn" | "#" => next = past_function(tokens, place).unwrap_or(next),
                _ if hidden[place] => {}
                _ if is_macro_call(tokens, place) && !is_moving && !tokens[place].is("vec") => {
                    next += 2;
                    if !only_formats(tokens[place].text()) {
                        let limit = std::mem::replace(&mut self.limit, Fate::MayGo);
                        self.read(tokens[place + 2].inside(), false, true);
                        self.limit = limit;
                    }
                }
                word if word == self.name && is_name(tokens, place) => {
                    next = past_fields(tokens, place);
                    let is_matched = before(tokens, place) == "match" || is_matched && before(tokens, place) == "=";
                    let method = if at(tokens, next) == "." { at(tokens, next + 1) } else { "len" };
                    let fate = match may_move(tokens, place, next, false) {
                        _ if is_moving => Fate::Goes,
                        true if self.is_standard || !is_matched => self.limit,
                        false if self.is_collection || only_borrows(method) => Fate::Stays,
                        _ => Fate::MayGo,
                    };
                    self.uses.push(Use { path: text(&tokens[place..next]) + ".", fate, is_consumed: consumes(method) });
                }
                _ => self.read(tokens[place].inside(), is_moving, false),
            }
            place = next;
        }
    }
}

/// Whether the place from `start` to `end` is used by value. As an operand of arithmetic, a number is not.
pub fn may_move(tokens: &[Token], start: usize, end: usize, may_be_number: bool) -> bool {
    let is_comparison = |text: &str| matches!(text, "==" | "!=" | "<" | "<=" | ">" | ">=");
    let is_arithmetic = |text: &str| matches!(text, "+" | "-" | "*" | "/" | "%" | "as");
    let is_prefix = start < 2 || tokens[start - 2].kind() == Kind::Mark;
    match (before(tokens, start), at(tokens, end)) {
        (_, ".") => consumes(at(tokens, end + 1)),
        (_, "[" | "(" | ":" | "=") | ("&" | "mut", _) => false,
        ("*", _) if is_prefix => false,
        (earlier, later) if is_arithmetic(earlier) || is_arithmetic(later) => !may_be_number,
        (earlier, later) => !is_comparison(earlier) && !is_comparison(later),
    }
}

/// Whether methods of this name take `self` by value, by the standard library's custom.
fn consumes(method: &str) -> bool {
    ["into", "unwrap", "map", "ok", "or", "and_then", "expect", "await", "collect", "build"]
        .iter()
        .any(|start| method.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with('_')))
}

/// Whether it is a usual method, and takes `&self` in the standard library.
pub fn only_borrows(method: &str) -> bool {
    is_usual_method(method)
        && !matches!(method, "unwrap" | "all" | "any" | "count" | "sum" | "last" | "min" | "max" | "abs" | "pow")
}

fn only_formats(name: &str) -> bool {
    let name = name.trim_start_matches("debug_");
    ["assert", "print", "eprint", "write", "format", "panic", "matches"].iter().any(|start| name.starts_with(start))
}
