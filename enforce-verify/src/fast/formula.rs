//! FAST's formulas. Nothing is folded here, since folding would wrap, and nothing nests past the limit.

use super::tokens::Parsed;
use super::{Reader, STATE};
use crate::limits;
use crate::model::Expr;
use enforce_compiler::plan::{Arithmetic, Comparison};
use enforce_compiler::{Diagnostic, Span};
use std::rc::Rc;

const NESTING: usize = 64;
const COMPARISONS: [(&str, Comparison); 8] = [
    ("=", Comparison::Equal),
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<>", Comparison::NotEqual),
    ("<", Comparison::Less),
    ("<=", Comparison::AtMost),
    (">", Comparison::Greater),
    (">=", Comparison::AtLeast),
];

/// A bracket can hold either, so the two are parsed together.
enum Phrase {
    Condition(Expr),
    Number(Expr),
}

type Level<'t> = fn(&mut Reader<'t>) -> Parsed<Phrase>;

impl Phrase {
    fn condition(self, span: Span) -> Parsed<Expr> {
        let Phrase::Condition(expr) = self else {
            return Err(Diagnostic::error(span, "expected a condition, found a number"));
        };
        Ok(expr)
    }

    fn number(self, span: Span) -> Parsed<Expr> {
        let Phrase::Number(expr) = self else {
            return Err(Diagnostic::error(span, "expected a number, found a condition"));
        };
        Ok(expr)
    }
}

impl<'t> Reader<'t> {
    pub(super) fn condition(&mut self) -> Parsed<Expr> {
        self.condition_at(Self::implication)
    }

    pub(super) fn number(&mut self) -> Parsed<Expr> {
        self.number_at(Self::sum)
    }

    fn condition_at(&mut self, level: Level<'t>) -> Parsed<Expr> {
        let span = self.tokens.span();
        self.nested(level)?.condition(span)
    }

    fn number_at(&mut self, level: Level<'t>) -> Parsed<Expr> {
        let span = self.tokens.span();
        self.nested(level)?.number(span)
    }

    fn nested(&mut self, level: Level<'t>) -> Parsed<Phrase> {
        self.deepen(1)?;
        let phrase = level(self)?;
        self.depth -= 1;
        Ok(phrase)
    }

    fn deepen(&mut self, levels: usize) -> Parsed<()> {
        self.depth += levels;
        let error = || Diagnostic::error(self.tokens.span(), format!("this nests more than {NESTING} levels deep"));
        if self.depth <= NESTING { Ok(()) } else { Err(error()) }
    }

    fn implication(&mut self) -> Parsed<Phrase> {
        let (span, first) = (self.tokens.span(), self.junction("||", |this| this.junction("&&", Self::comparison))?);
        if !self.tokens.eat("=>") {
            return Ok(first);
        }
        Ok(Phrase::Condition(Expr::any([!first.condition(span)?, self.condition()?])))
    }

    fn junction(&mut self, symbol: &str, operand: Level<'t>) -> Parsed<Phrase> {
        let (span, first) = (self.tokens.span(), operand(self)?);
        if !self.tokens.sees(symbol) {
            return Ok(first);
        }
        let mut operands = vec![first.condition(span)?];
        while self.tokens.eat(symbol) {
            operands.push(self.condition_at(operand)?);
        }
        Ok(Phrase::Condition(if symbol == "&&" { Expr::all(operands) } else { Expr::any(operands) }))
    }

    /// `a <= b < c` says both.
    fn comparison(&mut self) -> Parsed<Phrase> {
        if self.tokens.eat("!") {
            return Ok(Phrase::Condition(!self.condition_at(Self::comparison)?));
        } else if self.tokens.eat("state") {
            let Some(comparison @ (Comparison::Equal | Comparison::NotEqual)) = self.comparator() else {
                return Err(self.tokens.expected("`= name` after `state`"));
            };
            return Ok(Phrase::Condition(Expr::compare(
                comparison,
                Expr::Variable(STATE),
                Expr::Constant(self.state()?),
            )));
        }
        let (span, mut left, mut links) = (self.tokens.span(), self.sum()?, Vec::new());
        while let Some(comparison) = self.comparator() {
            let right = self.number()?;
            links.push(Expr::compare(comparison, left.number(span)?, right.clone()));
            left = Phrase::Number(right);
        }
        Ok(if links.is_empty() { left } else { Phrase::Condition(Expr::all(links)) })
    }

    fn comparator(&mut self) -> Option<Comparison> {
        COMPARISONS.into_iter().find(|(symbol, _)| self.tokens.eat(symbol)).map(|(_, comparison)| comparison)
    }

    fn sum(&mut self) -> Parsed<Phrase> {
        let (span, first) = (self.tokens.span(), self.product()?);
        if !self.tokens.sees("+") && !self.tokens.sees("-") {
            return Ok(first);
        }
        let mut terms = vec![first.number(span)?];
        while self.tokens.eat("+") || self.tokens.sees("-") {
            terms.push(self.number_at(Self::product)?);
        }
        Ok(Phrase::Number(balanced(&terms)))
    }

    /// `2n` is `2 * n`.
    fn product(&mut self) -> Parsed<Phrase> {
        let (span, depth, mut product) = (self.tokens.span(), self.depth, self.operand()?);
        loop {
            let follows_literal = matches!(product, Phrase::Number(Expr::Constant(_)));
            let operator = match self.tokens.peek() {
                "/" => Arithmetic::Divide,
                "%" => Arithmetic::Remainder,
                "*" => Arithmetic::Multiply,
                _ if follows_literal && (self.tokens.sees_name() || self.tokens.sees("(")) => Arithmetic::Multiply,
                _ => break,
            };
            self.tokens.eat(operator.symbol());
            let (left, place, right) = (product.number(span)?, self.tokens.span(), self.number_at(Self::operand)?);
            if operator != Arithmetic::Multiply && matches!(right, Expr::Constant(0)) {
                return Err(Diagnostic::error(place, "this divides by zero"));
            }
            let joined = node(operator, left, right);
            // The product so far ends up below the next factor, however shallow it was when it was read.
            self.depth = depth;
            self.deepen(joined.measure().1)?;
            self.depth = depth;
            product = Phrase::Number(joined);
        }
        Ok(product)
    }

    fn operand(&mut self) -> Parsed<Phrase> {
        let (span, text) = (self.tokens.span(), self.tokens.peek());
        if let Some((_, closing)) = [("(", ")"), ("{", "}")].into_iter().find(|(opening, _)| self.tokens.eat(opening)) {
            let inner = self.nested(Self::implication)?;
            return self.tokens.expect(closing).map(|_| inner);
        } else if self.tokens.eat("+") {
            return self.number_at(Self::operand).map(Phrase::Number);
        } else if self.tokens.eat("-") {
            return Ok(Phrase::Number(match self.number_at(Self::operand)? {
                Expr::Constant(value) => Expr::Constant(-value),
                other => node(Arithmetic::Subtract, Expr::Constant(0), other),
            }));
        } else if self.tokens.eat("true") || self.tokens.eat("false") {
            return Ok(Phrase::Condition(Expr::Constant((text == "true").into())));
        } else if text.starts_with(|first: char| first.is_ascii_digit()) {
            let value = text.parse::<i64>().ok().filter(|&value| i128::from(value) <= limits::MAGNITUDE);
            self.tokens.bump();
            let value = value.ok_or_else(|| Diagnostic::error(span, "this is larger than 2^62"))?;
            return Ok(Phrase::Number(Expr::Constant(value)));
        }
        let name = self.tokens.name("a number, a variable or a condition")?;
        let Some(region) = self.regions.get(text).filter(|_| !self.variables.contains_key(text)).cloned() else {
            return self.variable(&name).map(|variable| Phrase::Number(Expr::Variable(variable)));
        };
        let (size, depth) = region.as_ref().map_err(Diagnostic::clone)?.measure();
        self.size += size;
        if self.size > limits::EXPANSION / 10 {
            return Err(Diagnostic::error(span, "written out, the regions are too large"));
        }
        self.deepen(depth)?;
        self.depth -= depth;
        region.map(Phrase::Condition)
    }
}

fn node(operator: Arithmetic, left: Expr, right: Expr) -> Expr {
    Expr::Arithmetic(operator, Rc::new([left, right]))
}

fn balanced(terms: &[Expr]) -> Expr {
    let (left, right) = terms.split_at(terms.len() / 2);
    if left.is_empty() { right[0].clone() } else { node(Arithmetic::Add, balanced(left), balanced(right)) }
}
