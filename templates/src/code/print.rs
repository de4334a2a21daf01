//! Prints code through a syntax, with the parentheses that any of the languages needs.

use super::expression::Node;
use super::liveness::Uses;
use super::{Expr, Function, Statement, Type};
use crate::Syntax;
use crate::names::cased;
use enforce_compiler::plan::Value;

/// A syntax, with the placeholders that stand for the same thing in all its forms.
pub struct Printer<'a> {
    /// The syntax.
    pub syntax: &'a Syntax,
    /// Each such placeholder, with its text.
    pub common: Vec<(&'static str, String)>,
}

impl Printer<'_> {
    /// The form called `form`, with a name in each case and these other placeholders.
    pub fn fill(&self, form: &str, name: &str, places: &[(&str, &str)]) -> String {
        self.expand(self.syntax.form(form), name, &|place, _| {
            places.iter().find(|(known, _)| *known == place).map(|(_, text)| text.to_string())
        })
    }

    /// Replaces the placeholders of `text`. `find` is told whether one is set off by brackets or commas.
    pub(crate) fn expand(&self, text: &str, name: &str, find: &dyn Fn(&str, bool) -> Option<String>) -> String {
        let mut pieces = text.split('{');
        let mut out = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            let filled = piece.split_once('}').and_then(|(place, rest)| {
                let is_apart = (out.ends_with(['(', '[']) || out.ends_with(", ")) && rest.starts_with([')', ']', ',']);
                let common = || self.common.iter().find(|(known, _)| *known == place).map(|(_, text)| text.clone());
                Some(find(place, is_apart).or_else(common).or_else(|| cased(place, name))? + rest)
            });
            out += &filled.unwrap_or_else(|| format!("{{{piece}"));
        }
        out
    }

    /// A type, by its form `type.NAME`, or else by that name.
    pub fn type_name(&self, name: &str) -> String {
        let form = format!("type.{name}");
        if self.syntax.has(&form) { self.fill(&form, "", &[]) } else { name.into() }
    }

    /// An expression.
    pub fn expression(&self, expression: &Expr) -> String {
        self.ranked(expression).0
    }

    /// An expression, with its operator if it may need parentheses.
    fn ranked(&self, expression: &Expr) -> (String, Option<&'static str>) {
        let (form, name, operands) = match &*expression.node {
            Node::Literal(value) => return (self.literal(expression.ty, value), None),
            Node::Form { form, name, operands } => (*form, name, operands),
        };
        let form = match form {
            "both" if !self.syntax.has(form) => "and",
            "blend" if !self.syntax.has(form) => "select",
            "either" if !self.syntax.has(form) => "or",
            _ => form,
        };
        let typed = operands.first().map(|first| format!("{form}.{}", first.ty.name()));
        let text = self.syntax.form(typed.as_deref().filter(|typed| self.syntax.has(typed)).unwrap_or(form));
        if text == "{0}" {
            return self.ranked(&operands[0]);
        }
        let printed = self.expand(text, name, &|place, is_apart| match place {
            "type" => Some(self.type_name(expression.ty.name())),
            "operands" => Some(operands.iter().map(|one| self.expression(one)).collect::<Vec<_>>().join(", ")),
            _ => {
                let position: usize = place.parse().ok()?;
                let (text, inner) = self.ranked(operands.get(position)?);
                let is_bare = is_apart || inner.is_none_or(|inner| binds_tighter(inner, form, position));
                Some(if is_bare { text } else { format!("({text})") })
            }
        });
        (printed, has_operator(text).then_some(form))
    }

    fn literal(&self, ty: Type, value: &Value) -> String {
        let number = |text: &str, signed: &str| {
            self.fill(&format!("literal.{}", ty.name()), "", &[("0", text), ("signed", signed)])
        };
        let wide = |text: String, is_negative: bool, magnitude: u128| {
            let [high, low] = [magnitude >> 64, magnitude].map(|half| (half as u64).to_string());
            let sign = self.fill(&is_negative.to_string(), "", &[]);
            self.fill("literal.wide", "", &[("0", &text), ("negative", &sign), ("high", &high), ("low", &low)])
        };
        match *value {
            Value::Int(value) if ty == Type::Wide && i64::try_from(value).is_ok() => {
                self.expression(&Expr::form(ty, "to_wide", &[&Expr::literal(Type::Int, Value::Int(value))]))
            }
            Value::Int(value) if ty == Type::Wide => wide(value.to_string(), value < 0, value.unsigned_abs()),
            Value::Wide(value) => wide(value.to_string(), false, value),
            Value::Bool(value) => self.fill(&value.to_string(), "", &[]),
            Value::Int(value) if ty == Type::Int && value == i64::MIN.into() => self.fill("least", "", &[]),
            Value::Int(value) => number(&value.to_string(), &(value as i64).to_string()),
            Value::Float(value) if value.is_finite() => format!("{value:?}"),
            Value::Float(value) => self.fill(&value.to_string().to_lowercase(), "", &[]),
            Value::Text(ref text) if ty == Type::Text => self.syntax.string(text),
            Value::Text(_) => self.fill("null", "", &[]),
        }
    }

    /// The first line of a function, without what opens its body.
    pub fn signature(&self, function: &Function) -> String {
        let parameter = |one: &Expr| {
            self.fill(
                "parameter",
                one.name(),
                &[("0", &self.expression(one)), ("type", &self.type_name(one.ty.name()))],
            )
        };
        let all: Vec<_> = function.parameters.iter().map(parameter).collect();
        let more: String = all.iter().map(|one| format!(", {one}")).collect();
        let result = self.type_name(function.result.name());
        let places = [("parameters", &*all.join(", ")), ("more", &more), ("type", &result)];
        let form =
            if function.is_static && self.syntax.has("static_function") { "static_function" } else { "function" };
        self.fill(form, &function.name, &places).trim_end().into()
    }

    /// The lines of a function's body.
    pub fn body(&self, function: &Function) -> Vec<String> {
        let uses = Uses::of(&function.body);
        let unused = function.parameters.iter().filter(|one| !uses.read.contains(one.name()));
        let mut lines: Vec<_> = unused.map(|one| self.fill("unused", "", &[("0", &self.expression(one))])).collect();
        self.block(&function.body, &uses, &mut lines);
        lines.retain(|line| !line.trim().is_empty());
        lines
    }

    fn block(&self, block: &[Statement], uses: &Uses, lines: &mut Vec<String>) {
        let line = |form: &str, one: &Expr| self.fill(form, "", &[("0", &self.expression(one))]);
        let store = |form: &str, target: &Expr, value: &Expr| {
            let (ty, target, value) =
                (self.type_name(target.ty.name()), self.expression(target), self.expression(value));
            self.fill(form, "", &[("0", &target), ("1", &value), ("type", &ty)])
        };
        let nested = |head: String, inner: &[Statement], lines: &mut Vec<String>| {
            lines.extend(head.lines().map(String::from));
            let first = lines.len();
            self.block(inner, uses, lines);
            lines[first..].iter_mut().for_each(|line| line.insert_str(0, self.syntax.form("indent")));
        };
        for statement in block {
            match statement {
                Statement::Declare(local, value) => {
                    let form = if uses.assigned.contains(local.name()) { "declare" } else { "define" };
                    lines.push(store(if value.number().is_some() { "declare_number" } else { form }, local, value));
                }
                Statement::Assign(target, value) => lines.push(store("assign", target, value)),
                Statement::Do(value) => lines.push(line(if value.is_pure() { "do" } else { "discard" }, value)),
                Statement::Return(value) => lines.push(line("return", value)),
                Statement::Comment(text) => {
                    let comment = |text: &String| self.fill("comment", "", &[("0", text)]);
                    lines.extend(self.syntax.comment(text, "comment").iter().map(comment));
                }
                Statement::Each(inner) => self.block(inner, uses, lines),
                Statement::While(test, body) => {
                    nested(line("while", test), body, lines);
                    lines.push(self.syntax.form("end").into());
                }
                Statement::If(test, yes, no) => {
                    nested(line("if", test), yes, lines);
                    let mut rest = no;
                    while let [Statement::If(test, yes, no)] = &rest[..] {
                        nested(line("else_if", test), yes, lines);
                        rest = no;
                    }
                    if !rest.is_empty() {
                        nested(self.syntax.form("else").into(), rest, lines);
                    }
                    lines.push(self.syntax.form("end").into());
                }
            }
        }
    }
}

/// Whether a form has a space outside its brackets, or starts with an operator or a cast.
fn has_operator(form: &str) -> bool {
    let mut depth = 0;
    let is_gap = |character: char| {
        depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        character == ' ' && depth == 0
    };
    form.starts_with(['!', '(']) || form.chars().any(is_gap)
}

/// Whether `inner` needs no parentheses as this operand of `outer`, in any language or under any linter.
fn binds_tighter(inner: &str, outer: &str, position: usize) -> bool {
    let is_comparison = |form| matches!(form, "==" | "!=" | "<" | "<=" | ">" | ">=");
    match outer {
        "and" | "or" => inner == outer || inner == "not" || is_comparison(inner),
        "select" => position == 0 && (inner == "not" || is_comparison(inner)),
        "+" | "-" => inner == "*" || position == 0 && matches!(inner, "+" | "-"),
        "|" | "both" | "either" => inner == outer,
        _ => is_comparison(outer) && matches!(inner, "+" | "-" | "*" | "after"),
    }
}
