//! Rust's tokens in a form that is cheap to look at, copy and slice.
//!
//! Macros run unoptimised, and each use of a token stream is a call into rustc. So a group is read once, when it is
//! first needed, and one that nothing changed is handed back as it came.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt};
use std::cell::OnceCell;
use std::rc::Rc;

/// A word, a literal, a lifetime, a whole operator such as `..=`, or a group.
#[derive(Clone)]
pub struct Token(Rc<Parts>);

struct Parts {
    kind: Kind,
    /// For a group, its opening bracket. That is empty around a fragment that `macro_rules!` substituted.
    text: String,
    first: TokenTree,
    rest: Vec<TokenTree>,
    inside: OnceCell<Vec<Token>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Literal,
    Lifetime,
    Mark,
    Group,
}

pub fn read(stream: TokenStream) -> Vec<Token> {
    let (mut all, mut is_joint): (Vec<Token>, _) = (Vec::new(), false);
    for tree in stream {
        if is_joint
            && let Some(last) = all.last_mut().and_then(|last| Rc::get_mut(&mut last.0))
            && let Some(continuation) = continuation(&last.text, &tree)
        {
            last.kind = if last.text == "'" { Kind::Lifetime } else { Kind::Mark };
            last.text += &continuation;
            is_joint = joins(&tree);
            last.rest.push(tree);
        } else {
            is_joint = joins(&tree);
            all.push(Token::new(tree));
        }
    }
    all
}

fn joins(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Punct(mark) if matches!(mark.spacing(), Spacing::Joint))
}

/// The text of `next`, if it is part of the operator or lifetime that begins with `start`.
fn continuation(start: &str, next: &TokenTree) -> Option<String> {
    let TokenTree::Punct(mark) = next else { return (start == "'").then(|| next.to_string()) };
    let continues = match mark.as_char() {
        '=' => {
            matches!(start, "=" | "!" | "<" | ">" | "+" | "-" | "*" | "/" | "%" | "^" | "&" | "|" | ".." | "<<" | ">>")
        }
        '>' => matches!(start, "-" | "=" | ">"),
        same @ (':' | '&' | '|' | '.' | '<') => start.len() == 1 && start.starts_with(same),
        _ => false,
    };
    continues.then(|| mark.as_char().into())
}

impl Token {
    pub fn new(tree: impl Into<TokenTree>) -> Token {
        let first = tree.into();
        let (kind, text) = match &first {
            TokenTree::Ident(word) => (Kind::Word, word.to_string()),
            TokenTree::Literal(literal) => (Kind::Literal, literal.to_string()),
            TokenTree::Punct(mark) => (Kind::Mark, mark.as_char().into()),
            TokenTree::Group(group) => match group.delimiter() {
                Delimiter::Parenthesis => (Kind::Group, "(".into()),
                Delimiter::Bracket => (Kind::Group, "[".into()),
                Delimiter::Brace => (Kind::Group, "{".into()),
                Delimiter::None => (Kind::Group, String::new()),
            },
        };
        Token(Rc::new(Parts { kind, text, first, rest: Vec::new(), inside: OnceCell::new() }))
    }

    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub fn is(&self, text: &str) -> bool {
        self.0.text.len() == text.len() && self.0.text == text
    }

    pub fn is_word(&self) -> bool {
        matches!(self.0.kind, Kind::Word)
    }

    /// Whether it is `=`, or an operator such as `+=`.
    pub fn is_assignment(&self) -> bool {
        self.0.kind == Kind::Mark
            && self.0.text.ends_with('=')
            && !matches!(self.text(), "==" | "!=" | "<=" | ">=" | "..=")
    }

    pub fn is_fragment(&self) -> bool {
        self.0.text.is_empty()
    }

    pub fn span(&self) -> Span {
        self.0.first.span()
    }

    pub fn ident(&self) -> Option<&Ident> {
        if let TokenTree::Ident(word) = &self.0.first { Some(word) } else { None }
    }

    /// What a group holds. Any other token holds nothing.
    pub fn inside(&self) -> &[Token] {
        match &self.0.first {
            TokenTree::Group(group) => self.0.inside.get_or_init(|| read(group.stream())),
            _ => &[],
        }
    }

    pub fn contents(&self) -> TokenStream {
        if let TokenTree::Group(group) = &self.0.first { group.stream() } else { TokenStream::new() }
    }

    /// A group like this one, around other tokens.
    pub fn around(&self, contents: TokenStream) -> Token {
        let TokenTree::Group(group) = &self.0.first else { return self.clone() };
        Token::new(crate::words::with_contents(group, contents))
    }
}

impl ToTokens for Token {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.append(self.0.first.clone());
        for tree in &self.0.rest {
            tokens.append(tree.clone());
        }
    }
}

pub fn stream(tokens: &[Token]) -> TokenStream {
    let mut all = TokenStream::new();
    append(&mut all, tokens);
    all
}

pub trait Concatenate: Iterator<Item: ToTokens> + Sized {
    /// All the items' tokens. It takes far less to compile than `collect`.
    fn concatenate(self) -> TokenStream {
        let mut all = TokenStream::new();
        for item in self {
            item.to_tokens(&mut all);
        }
        all
    }
}

impl<I: Iterator<Item: ToTokens>> Concatenate for I {}

pub fn append(all: &mut TokenStream, tokens: &[Token]) {
    for token in tokens {
        token.to_tokens(all);
    }
}

pub fn parentheses(contents: TokenStream, span: Span) -> Group {
    let mut group = Group::new(Delimiter::Parenthesis, contents);
    group.set_span(span);
    group
}

/// The text at `place`, or a space past the end.
pub fn at(tokens: &[Token], place: usize) -> &str {
    if place < tokens.len() { &tokens[place].0.text } else { " " }
}

/// The text before `place`, or a space at the start.
pub fn before(tokens: &[Token], place: usize) -> &str {
    at(tokens, place.wrapping_sub(1))
}

/// Whether the word at `place` stands by itself: it is no field, method or macro, nor part of a path.
pub fn is_name(tokens: &[Token], place: usize) -> bool {
    tokens[place].is_word()
        && !matches!(before(tokens, place), "." | "::")
        && !matches!(at(tokens, place + 1), "::" | "!")
}

pub fn is_macro_call(tokens: &[Token], place: usize) -> bool {
    let is_negation = |word: &Token| matches!(word.text(), "if" | "while" | "match" | "return" | "in");
    matches!(&tokens[place..], [name, bang, group, ..]
        if bang.is("!") && (name.is_word() || name.is_fragment()) && !is_negation(name) && group.kind() == Kind::Group)
}

/// `tokens` without the invisible brackets of a fragment that is all of them.
pub fn unwrapped(tokens: &[Token]) -> &[Token] {
    match tokens {
        [only] if only.is_fragment() => unwrapped(only.inside()),
        _ => tokens,
    }
}

/// How many angle brackets a token opens, where it is known to be part of a type.
pub fn angles(token: &Token) -> isize {
    match token.0.text.as_bytes() {
        [b'<'] => 1,
        [b'<', b'<'] => 2,
        [b'>'] | [b'>', b'='] => -1,
        [b'>', b'>', ..] => -2,
        _ => 0,
    }
}

/// The place after the angle brackets that open at `start`.
pub fn past_angles(tokens: &[Token], start: usize) -> usize {
    let (mut depth, mut place) = (0, start);
    while place < tokens.len() && (place == start || depth > 0) {
        (depth, place) = (depth + angles(&tokens[place]), place + 1);
    }
    place
}

/// The first `text` from `start` on that is outside angle brackets, or the end.
pub fn outside_angles(tokens: &[Token], start: usize, text: &str) -> usize {
    let mut place = start;
    while place < tokens.len() && !tokens[place].is(text) {
        place = past_angles(tokens, place);
    }
    place
}

/// The parts of a list of types, parameters or generics.
pub fn listed(mut tokens: &[Token]) -> Vec<&[Token]> {
    let mut parts = Vec::new();
    while !tokens.is_empty() {
        let end = outside_angles(tokens, 0, ",");
        parts.push(&tokens[..end]);
        tokens = tokens.get(end + 1..).unwrap_or_default();
    }
    parts
}

/// The first token, at any depth, that passes `test`, which is given its siblings and its place among them.
pub fn find<'a>(tokens: &'a [Token], test: &mut dyn FnMut(&'a [Token], usize) -> bool) -> Option<&'a Token> {
    let mut place = 0;
    while place < tokens.len() {
        if test(tokens, place) {
            return Some(&tokens[place]);
        } else if let Kind::Group = tokens[place].0.kind
            && let Some(found) = find(tokens[place].inside(), test)
        {
            return Some(found);
        }
        place += 1;
    }
    None
}

pub fn has(tokens: &[Token], text: &str) -> bool {
    find(tokens, &mut |tokens, place| tokens[place].is(text)).is_some()
}

pub fn find_name<'a>(tokens: &'a [Token], name: &str) -> Option<&'a Token> {
    find(tokens, &mut |tokens, place| tokens[place].is(name) && is_name(tokens, place))
}

/// Given a place among siblings, the place after the tokens to replace, and their replacement.
pub type Rule<'a> = dyn FnMut(&[Token], usize) -> Option<(usize, TokenStream)> + 'a;

/// `tokens` after `rule` has been applied at every depth, outermost first. Nothing if it never applied.
pub fn rewritten(tokens: &[Token], rule: &mut Rule<'_>) -> Option<TokenStream> {
    let (mut output, mut place, mut copied): (Option<TokenStream>, _, _) = (None, 0, 0);
    while place < tokens.len() {
        let token = &tokens[place];
        let change = match rule(tokens, place) {
            None if matches!(token.0.kind, Kind::Group) => {
                rewritten(token.inside(), rule).map(|inside| (place + 1, token.around(inside).into_token_stream()))
            }
            change => change,
        };
        let Some((end, replacement)) = change else {
            place += 1;
            continue;
        };
        let output = output.get_or_insert_default();
        append(output, &tokens[copied..place]);
        output.extend([replacement]);
        (place, copied) = (end, end);
    }
    let mut output = output?;
    append(&mut output, &tokens[copied..]);
    Some(output)
}

pub fn rewrite(tokens: &[Token], rule: &mut Rule<'_>) -> TokenStream {
    rewritten(tokens, rule).unwrap_or_else(|| stream(tokens))
}

/// If a nested function begins at `place`, or the attributes of one or of an impl or a trait, the place after it. It has
/// its own `self` and parameters, and so do its contracts.
pub fn past_function(tokens: &[Token], place: usize) -> Option<usize> {
    let mut keyword = place;
    if tokens[place].is("#") {
        while matches!(at(tokens, keyword), "#" | "[" | "pub" | "(" | "const" | "async" | "unsafe" | "extern")
            || before(tokens, keyword) == "extern" && at(tokens, keyword) != "fn" && keyword < tokens.len()
        {
            keyword += 1;
        }
    }
    let is_function = at(tokens, keyword) == "fn" && tokens.get(keyword + 1).is_some_and(Token::is_word);
    let is_item = is_function || keyword > place && matches!(at(tokens, keyword), "impl" | "trait");
    is_item.then(|| tokens.len().min(outside_angles(tokens, keyword, "{") + 1))
}
