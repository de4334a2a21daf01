//! Finds the places that a body names behind a parameter, and whether it may write them.

use super::clause::is_usual_method;
use super::syntax::operators::past_fields;
use super::syntax::{scope, text};
use crate::item::Attribute;
use crate::token::{Kind, Token, at, before, is_macro_call, is_name, past_function};
use proc_macro2::TokenStream;
use quote::quote;

/// A place that the body names and may not change.
pub struct Watched {
    pub path: Vec<Token>,
    /// Whether the body may change it other than by the `calls`, and other than through a `Cell`.
    pub may_be_written: bool,
    /// The methods without arguments that the body calls on it, each with the `cfg` attributes over the call. If it
    /// cannot be compared, they must take `&self`.
    pub calls: Vec<(TokenStream, Token)>,
    /// For each use, the predicates of the `cfg`s over it.
    predicates: Vec<TokenStream>,
}

impl Watched {
    /// The attribute for code that names the place, which may not exist in a build that leaves out all its uses.
    pub fn condition(&self) -> TokenStream {
        let predicates = &self.predicates;
        if predicates.iter().any(TokenStream::is_empty) { quote!() } else { quote!(#[cfg(any(#(all(#predicates)),*))]) }
    }
}

pub fn find(body: &[Token], root: &str, is_unique: bool) -> Vec<Watched> {
    let mut search = Search { root, is_unique, watched: Vec::new() };
    search.read(body, &quote!(), false);
    search.watched
}

struct Search<'a> {
    root: &'a str,
    is_unique: bool,
    watched: Vec<Watched>,
}

impl Search<'_> {
    fn read(&mut self, tokens: &[Token], outer: &TokenStream, is_in_macro: bool) {
        let hidden = scope::hidden(tokens, self.root, is_in_macro);
        let (mut place, mut predicates, mut conditional_until) = (0, outer.clone(), 0);
        while place < tokens.len() {
            let mut next = place + 1;
            if place >= conditional_until && !predicates.is_empty() {
                predicates = outer.clone();
            }
            if let Some(end) = past_function(tokens, place) {
                next = end;
            } else if let Some(attribute) = Attribute::take(&mut &tokens[place..]).first().filter(|one| one.is("cfg")) {
                let predicate = attribute.arguments();
                predicates.extend(quote!(all(#predicate),));
                (next, conditional_until) = (place + 2, scope::past_statement(tokens, place));
            } else if !hidden[place] && tokens[place].is(self.root) && is_name(tokens, place) && at(tokens, next) != ":"
            {
                next = past_fields(tokens, place);
                self.add(tokens, place, next, &predicates);
            } else if !hidden[place] && tokens[place].kind() == Kind::Group {
                self.read(tokens[place].inside(), &predicates, place > 1 && is_macro_call(tokens, place - 2));
            }
            place = next;
        }
    }

    fn add(&mut self, tokens: &[Token], start: usize, end: usize, predicates: &TokenStream) {
        let path = &tokens[start..end];
        let known = self.watched.iter().position(|one| text(&one.path) == text(path)).unwrap_or_else(|| {
            let path = path.to_vec();
            self.watched.push(Watched { path, may_be_written: false, calls: Vec::new(), predicates: Vec::new() });
            self.watched.len() - 1
        });
        let watched = &mut self.watched[known];
        watched.predicates.push(predicates.clone());
        match &tokens[end..] {
            _ if !self.is_unique || is_read(tokens, start, end) => {}
            [dot, method, arguments, ..] if dot.is(".") && arguments.is("(") && arguments.inside().is_empty() => {
                let condition = (!predicates.is_empty()).then(|| quote!(#[cfg(all(#predicates))]));
                watched.calls.push((quote!(#condition), method.clone()));
            }
            _ => watched.may_be_written = true,
        }
    }
}

/// Whether the place from `start` to `end` is plainly only read.
fn is_read(tokens: &[Token], start: usize, mut end: usize) -> bool {
    while at(tokens, end) == "[" {
        end = past_fields(tokens, end);
    }
    let is_operator = |text: &str| {
        matches!(text, "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "/" | "%" | "||" | "as" | "if" | "while")
    };
    let is_assignment = tokens.get(end).is_some_and(Token::is_assignment);
    match (before(tokens, start), at(tokens, end)) {
        (_, ".") => {
            is_usual_method(at(tokens, end + 1))
                && !matches!(at(tokens, end + 1), "all" | "any" | "count" | "sum" | "last")
        }
        (_, "(") | ("mut", _) => false,
        (_, "as") if matches!(at(tokens, end + 1), "*" | "&" | "_") => false,
        (earlier, later) => {
            !is_assignment && (earlier == "&" || is_operator(earlier) || is_operator(later) || later == "*")
        }
    }
}
