//! Parses Trentelman and Huisman's temporal patterns, with the `with` and `under` clauses that JAG added.

use crate::import::expression::{Dialect, Expr, Kind as ExprKind};
use crate::import::tokens::{Kind, Lexicon, MOST_NESTING, Tokens};
use crate::import::{Read, refuse};
use enforce_compiler::Span;
use enforce_templates::annotate::Progress;

const LEXICON: Lexicon = Lexicon { line_comments: &["//"], comments_nest: false, word_marks: ["\\$", "$"] };

/// The words that start a formula, and the others.
const OPENERS: [&str; 7] = ["always", "eventually", "never", "after", "before", "between", "atmost"];
const KEYWORDS: [&str; 11] =
    ["until", "unless", "called", "normal", "exceptional", "terminates", "enabled", "not", "with", "under", "at"];
/// The words that start the parts of an `under` clause.
const HINTS: [&str; 3] = ["invariant", "variant", "for"];

pub enum Formula {
    Always(Expr),
    Eventually(Expr),
    /// All of them, or any.
    Junction(bool, Vec<Formula>),
    After(Vec<Event>, Box<Formula>),
    /// What holds up to one of the events. The word is `before`, `until` or `unless`.
    UpTo(&'static str, Box<Formula>, Vec<Event>),
    AtMost(usize, Vec<Event>),
}

pub struct Event {
    /// Its name, with any parameters.
    pub method: String,
    /// What follows the name in the event's: nothing, `.ok`, `.err` or `.done`.
    pub outcome: &'static str,
    pub with: Option<Expr>,
    pub span: Span,
}

fn tokens(text: &str) -> Read<Tokens<'_>> {
    let mut tokens = Tokens::new(text, &LEXICON)?;
    // JML writes its own keywords with a backslash, and so do some papers on JTPL.
    for token in &mut tokens.all {
        let is_keyword = |word: &&str| OPENERS.contains(word) || KEYWORDS.contains(word) || HINTS.contains(word);
        token.text = token.text.strip_prefix('\\').filter(is_keyword).unwrap_or(token.text);
    }
    Ok(tokens)
}

/// Each formula of a file, with its place.
pub fn formulas(text: &str) -> Read<Vec<(Formula, Span)>> {
    let (mut tokens, mut formulas) = (tokens(text)?, Vec::new());
    while !tokens.at_end() || formulas.is_empty() {
        let start = tokens.peek().span;
        formulas.push((formula(&mut tokens)?, tokens.since(start)));
        while tokens.eat(";") {}
    }
    Ok(formulas)
}

fn formula(tokens: &mut Tokens<'_>) -> Read<Formula> {
    tokens.nested(|tokens| {
        let (start, mut formula) = (tokens.peek().span, junction(tokens, false)?);
        if let Some(word) = ["until", "unless"].into_iter().find(|word| tokens.eat(word)) {
            formula = Formula::UpTo(word, trace_property(formula, start)?, events(tokens)?);
        }
        // An invariant and a variant help a proof, and change no verdict.
        if tokens.eat("under") {
            while !ends_hints(tokens) {
                tokens.skip();
            }
        }
        Ok(formula)
    })
}

fn ends_hints(tokens: &Tokens<'_>) -> bool {
    matches!(tokens.peek().text, ";" | ")" | "") || OPENERS.contains(&tokens.peek().text)
}

/// The `under invariant I variant V for METHOD, …` that ends a formula. What it leaves out comes from `given`.
pub fn progress(formula: &str, given: &Progress) -> Option<Progress> {
    let (mut tokens, mut progress) = (tokens(formula).ok()?, given.clone());
    tokens.at = 1 + tokens.all.windows(2).rposition(|two| two[0].text == "under" && HINTS.contains(&two[1].text))?;
    while !ends_hints(&tokens) {
        let (word, start, mut names) = (tokens.bump().text, tokens.peek().span, Vec::new());
        while !ends_hints(&tokens) && !HINTS.contains(&tokens.peek().text) {
            let is_name = tokens.peek().kind == Kind::Word && tokens.ahead(1).text != ".";
            names.extend(is_name.then(|| tokens.peek().text.to_string()));
            tokens.skip();
        }
        let text = Some(formula[tokens.since(start).range()].to_string());
        match word {
            "invariant" => progress.invariant = text,
            "variant" => progress.variant = text,
            _ => progress.methods = names,
        }
    }
    Some(progress)
}

fn junction(tokens: &mut Tokens<'_>, is_all: bool) -> Read<Formula> {
    let (symbols, mut operands) = (if is_all { ["&", "&&"] } else { ["|", "||"] }, Vec::new());
    while operands.is_empty() || symbols.into_iter().any(|symbol| tokens.eat(symbol)) {
        operands.push(if is_all { operand(tokens)? } else { junction(tokens, true)? });
    }
    Ok(if operands.len() == 1 { operands.remove(0) } else { Formula::Junction(is_all, operands) })
}

fn operand(tokens: &mut Tokens<'_>) -> Read<Formula> {
    if !tokens.sees("(") && !tokens.sees("at") && !OPENERS.contains(&tokens.peek().text) {
        let help = "a formula starts with `always`, `eventually`, `never`, `after`, `before`, `between` or `at most`";
        return Err(tokens.expected("a formula").help(help));
    }
    let first = tokens.bump();
    let inner = |tokens: &mut Tokens<'_>| {
        let start = tokens.peek().span;
        trace_property(tokens.nested(|tokens| junction(tokens, false))?, start)
    };
    Ok(match first.text {
        "(" => formula(tokens).and_then(|inner| tokens.expect(")").map(|()| inner))?,
        "always" => Formula::Always(tokens.expression(Dialect::Jml)?),
        "never" => Formula::Always(tokens.expression(Dialect::Jml)?.negated()),
        "eventually" => Formula::Eventually(tokens.expression(Dialect::Jml)?),
        "after" => Formula::After(events(tokens)?, formula(tokens)?.into()),
        "before" => {
            let closers = events(tokens)?;
            Formula::UpTo("before", inner(tokens)?, closers)
        }
        "between" => {
            let (openers, closers) = (events(tokens)?, events(tokens)?);
            Formula::After(openers, Formula::UpTo("until", inner(tokens)?, closers).into())
        }
        word => {
            (word == "at").then(|| tokens.expect("most")).transpose()?;
            let count = tokens.take(Kind::Number, "a number")?;
            let Ok(most) = count.text.parse() else {
                return refuse(count.span, "this is not a count", "write a small integer");
            };
            Formula::AtMost(most, events(tokens)?)
        }
    })
}

/// `formula`, which must be made of `always` and `eventually` alone.
fn trace_property(formula: Formula, span: Span) -> Read<Box<Formula>> {
    fn is_plain(formula: &Formula) -> bool {
        match formula {
            Formula::Junction(_, operands) => operands.iter().all(is_plain),
            _ => matches!(formula, Formula::Always(_) | Formula::Eventually(_)),
        }
    }
    let message = "what holds up to an event is made of `always`, `eventually` and `never`, with `&` and `|`";
    if is_plain(&formula) { Ok(formula.into()) } else { refuse(span, message, "put `after` outside it") }
}

fn events(tokens: &mut Tokens<'_>) -> Read<Vec<Event>> {
    let lists = tokens.list(",", |tokens| {
        if tokens.eat("(") {
            return tokens.nested(events).and_then(|inner| tokens.expect(")").map(|()| inner));
        }
        let start = tokens.peek().span;
        let method = method(tokens).ok_or_else(|| tokens.expected("a method"))?;
        let outcomes = [("called", ""), ("normal", ".ok"), ("exceptional", ".err"), ("terminates", ".done")];
        let outcome = outcomes.into_iter().find(|(word, _)| tokens.eat(word));
        let (_, outcome) =
            outcome.ok_or_else(|| tokens.expected("`called`, `normal`, `exceptional` or `terminates`"))?;
        Ok(vec![Event { method, outcome, span: tokens.since(start), with: with(tokens)? }])
    })?;
    Ok(lists.into_iter().flatten().collect())
}

fn with(tokens: &mut Tokens<'_>) -> Read<Option<Expr>> {
    tokens.eat("with").then(|| tokens.expression(Dialect::Jml)).transpose()
}

/// A name, perhaps qualified, and any parameters' types.
fn method(tokens: &mut Tokens<'_>) -> Option<String> {
    let (start, is_name) = (tokens.at, |tokens: &Tokens<'_>, distance| tokens.ahead(distance).kind == Kind::Word);
    tokens.at += is_name(tokens, 0).then_some(1)?;
    while tokens.sees(".") && is_name(tokens, 1) {
        tokens.at += 2;
    }
    let is_part =
        |&distance: &usize| is_name(tokens, distance) || matches!(tokens.ahead(distance).text, "," | "." | "[" | "]");
    let inside = if tokens.sees("(") { (1..).take_while(is_part).count() } else { 0 };
    if tokens.sees("(") && tokens.ahead(inside + 1).text == ")" {
        tokens.at += inside + 2;
    }
    Some(tokens.all[start..tokens.at].iter().map(|token| token.text).collect())
}

/// `method enabled` or `method not enabled`, if that is next.
pub fn enabled(tokens: &mut Tokens<'_>) -> Read<Option<ExprKind>> {
    let start = tokens.at;
    let (method, is_negated) = (method(tokens), tokens.eat("not"));
    match method.filter(|_| tokens.eat("enabled")) {
        Some(method) => Ok(Some(ExprKind::Enabled(method, !is_negated, with(tokens)?.map(Box::new)))),
        None => {
            tokens.at = start;
            Ok(None)
        }
    }
}

/// Whether a formula starts after the next token, which then belongs to no Java expression.
pub fn formula_follows(tokens: &Tokens<'_>) -> bool {
    let first = (1..MOST_NESTING).find(|&distance| tokens.ahead(distance).text != "(").unwrap_or(1);
    OPENERS.contains(&tokens.ahead(first).text)
        || (tokens.ahead(first).text, tokens.ahead(first + 1).text) == ("at", "most")
}
