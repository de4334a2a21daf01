//! The logical structure of a condition. Below comparisons it stays as Rust, which rustc checks.

use super::Rust;
use super::operators::{block_of, first_of, has_here, operators, split};
use crate::token::{Kind, Token, at, unwrapped};
use syn::Error;

/// How deep the structure is read. What lies deeper is [`Form::Other`].
const DEEPEST: usize = 64;

/// A condition, or a part of one.
pub struct Condition {
    /// All of it, as written.
    pub source: Rust,
    /// Its outermost operator.
    pub form: Form,
}

/// The outermost operator of a condition.
pub enum Form {
    /// `a -> b`, which binds loosest and groups to the right.
    Implies(Box<[Condition; 2]>),
    /// `a || b || …`.
    Or(Vec<Condition>),
    /// `a && b && …`.
    And(Vec<Condition>),
    /// `!a`.
    Not(Box<Condition>),
    /// `if a { b } else { c }`.
    If(Box<[Condition; 3]>),
    /// `forall(x in xs, a)` or `exists(x in xs, a)`.
    Quantified(Quantifier, Vec<Binder>, Box<Condition>),
    /// An operand, one of `==`, `!=`, `<`, `<=`, `>` and `>=`, and another operand. `old(…)` in them reads as a call.
    Compare(Rust, Rust, Rust),
    /// Any other expression.
    Other,
}

/// Which items a condition must hold for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// `forall`.
    All,
    /// `exists`.
    Any,
}

/// The `pattern in items` of a quantifier.
pub struct Binder {
    /// What each item is bound to.
    pub pattern: Rust,
    /// What yields them.
    pub items: Rust,
}

impl Condition {
    pub(crate) fn parse(tokens: &[Token]) -> syn::Result<Condition> {
        Condition::nested(tokens, 0)
    }

    fn nested(tokens: &[Token], depth: usize) -> syn::Result<Condition> {
        let form = if depth < DEEPEST { form(unwrapped(tokens), depth + 1)? } else { Form::Other };
        Ok(Condition { source: Rust(tokens.to_vec()), form })
    }
}

fn form(tokens: &[Token], depth: usize) -> syn::Result<Form> {
    let (places, part) = (operators(tokens), |tokens| Condition::nested(tokens, depth));
    let (mut loosest, mut level) = (Vec::new(), 4);
    for place in places {
        let its_level = match tokens[place].text() {
            "->" => 0,
            "||" => 1,
            "&&" => 2,
            "==" | "!=" | "<" | "<=" | ">" | ">=" => 3,
            "," | ";" | "=" | "=>" | ".." | "..=" => return Ok(Form::Other),
            _ => continue,
        };
        if place + 1 == tokens.len() {
            return Err(Error::new(
                tokens[place].span(),
                format!("expected an operand after `{}`", tokens[place].text()),
            ));
        } else if its_level < level {
            (loosest, level) = (vec![place], its_level);
        } else if its_level == level {
            loosest.push(place);
        }
    }
    let Some(&first) = loosest.first() else { return operand(tokens, depth) };
    let (left, right) = (&tokens[..first], &tokens[first + 1..]);
    let all = || {
        let (mut parts, mut start) = (Vec::new(), 0);
        for &end in &loosest {
            parts.push(part(&tokens[start..end])?);
            start = end + 1;
        }
        parts.push(part(&tokens[start..])?);
        syn::Result::Ok(parts)
    };
    Ok(match level {
        0 => Form::Implies(Box::new([part(left)?, part(right)?])),
        1 => Form::Or(all()?),
        2 => Form::And(all()?),
        _ if loosest.len() > 1 => Form::Other,
        _ => Form::Compare(Rust(left.to_vec()), Rust(vec![tokens[first].clone()]), Rust(right.to_vec())),
    })
}

/// A condition with no operator of logic at its top.
fn operand(tokens: &[Token], depth: usize) -> syn::Result<Form> {
    let part = |tokens| Condition::nested(tokens, depth);
    let is_expression =
        |block: &Token| block.is("{") && !block.inside().is_empty() && split(block.inside(), ";").len() == 1;
    Ok(match tokens {
        [only] if only.is("(") && !only.inside().is_empty() => part(only.inside())?.form,
        [not, rest @ ..] if not.is("!") && !rest.is_empty() && operators(rest).is_empty() => {
            Form::Not(Box::new(part(rest)?))
        }
        [word, test @ .., then, _, otherwise]
            if word.is("if")
                && block_of(tokens, 0) == tokens.len() - 3
                && !test.is_empty()
                && !has_here(test, "let")
                && is_expression(then)
                && is_expression(otherwise) =>
        {
            Form::If(Box::new([part(test)?, part(then.inside())?, part(otherwise.inside())?]))
        }
        [_, _] => match quantified(tokens, 0).transpose()? {
            Some((quantifier, binders, body)) => Form::Quantified(quantifier, binders, Box::new(part(body)?)),
            None => Form::Other,
        },
        [first, ..] if first.kind() == Kind::Mark && matches!(first.text(), "->" | "==" | "!=" | ">" | "<=" | ">=") => {
            return Err(Error::new(first.span(), format!("expected an operand before `{}`", first.text())));
        }
        _ => Form::Other,
    })
}

type Quantified<'a> = (Quantifier, Vec<Binder>, &'a [Token]);

/// The quantifier at `place`, with its binders and its condition. Without an `in` it is a call of the user's own.
pub(crate) fn quantified(tokens: &[Token], place: usize) -> Option<syn::Result<Quantified<'_>>> {
    let quantifier = match (at(tokens, place), at(tokens, place + 1)) {
        ("forall", "(") => Quantifier::All,
        ("exists", "(") => Quantifier::Any,
        _ => return None,
    };
    let parts = split(tokens[place + 1].inside(), ",");
    let mut binders = Vec::new();
    for part in &parts {
        let (pattern @ [_, ..], [_, items @ ..]) = part.split_at(first_of(part, 0, &["in"])) else { break };
        if items.is_empty() {
            break;
        }
        binders.push(Binder { pattern: Rust(pattern.to_vec()), items: Rust(items.to_vec()) });
    }
    let usage = || format!("expected `{}(pattern in items, condition)`", at(tokens, place));
    match parts[binders.len()..] {
        _ if binders.is_empty() => None,
        [body @ [_, ..]] => Some(Ok((quantifier, binders, body))),
        _ => Some(Err(Error::new(tokens[place].span(), usage()))),
    }
}
