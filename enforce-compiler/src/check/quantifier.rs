//! Formulas with quantifiers: checks one, has it compiled, and leaves a condition on its register in its place.

use super::operand::Operand;
use super::query::{Argument, Claim, Claims, Node, Obstacle};
use super::{Checker, Formula, FormulaId, Symbol};
use crate::collections::{Gather, PushAll};

use crate::pattern::as_written;
use crate::plan::{Ages, Comparison, RegisterKind, Term, TermKind, Type, Value};
use crate::syntax::ast::{Expr, ExprKind, Infix, Prefix, Quantifier};
use crate::{Diagnostic, Span, limits};

/// While a term is checked, quantified variables pass for the `var`s from this one on.
const FIRST_QUANTIFIED: usize = 1 << 30;

/// One formula on its way to claims.
#[derive(Default)]
struct Reading {
    claims: Claims,
    /// Where each variable is declared.
    declared: Vec<(Span, u8)>,
    /// Whether the outer `forall`s leave their variables free, so that the claim says which values break it.
    is_open: bool,
}

impl Checker<'_> {
    pub(super) fn quantified(&mut self, expr: &Expr) -> Option<FormulaId> {
        let mut reading = Reading::default();
        let closed = self.claim(expr, &mut reading, true)?;
        reading.is_open = true;
        let open = self.claim(expr, &mut reading, true)?;
        let query = match reading.claims.plan([closed, open], self.spec.plan.events.len()) {
            Ok(query) => query,
            Err(obstacle) => return self.fail(explain(obstacle, &reading.declared, expr.span, self)),
        };
        let events = 0..self.spec.plan.events.len();
        let [fails, varies] = [Some(false), None].map(|value| {
            let events: Vec<_> = events.clone().filter(|&event| query.on_event(event) == value).gather();
            let is_one = if events.is_empty() { None } else { Some(self.spec.formulas.add(Formula::Events(events))) };
            is_one.map(|is_one| self.spec.formulas.not(is_one))
        });
        let mut all = Vec::from_iter(fails);
        if let Some(is_decided) = varies {
            let kind = RegisterKind::Relations(self.spec.plan.queries.len());
            let register = self.spec.add_relay(kind, self.spec.plan.requirements.len(), None);
            self.spec.plan.queries.push(query);
            let (term, text) =
                (Term { ty: Type::Bool, kind: TermKind::Register(register) }, self.tokens.quote(expr.span));
            let condition = self.spec.conditions.data(term, [format!("!({text})"), text], 0);
            let holds = self.spec.formulas.add(Formula::Condition(condition));
            all.push(self.spec.formulas.or(vec![is_decided, holds]));
        }
        Some(self.spec.formulas.and(all))
    }

    /// `is_outer` says that the whole formula is false wherever this part is, for some values of the outer variables.
    fn claim(&mut self, expr: &Expr, reading: &mut Reading, is_outer: bool) -> Option<Claim> {
        let claims = match &expr.kind {
            ExprKind::Quantifier(quantifier, body) => return self.bind(quantifier, body, reading, is_outer),
            ExprKind::Call(name, arguments) => {
                let (events, pairs) = self.atom(name, arguments)?;
                let mut all = vec![reading.claims.add(Node::Events(events))];
                all.push_all(self.each(pairs, |this, (input, argument)| {
                    let value = (this.operand(argument)?, argument.span);
                    let term = this.comparison(Comparison::Equal, input, value)?;
                    this.test_claim(term, argument.span, &mut reading.claims, true)
                })?);
                return Some(reading.claims.and(all));
            }
            ExprKind::Name(name) if self.is_proposition(expr) => {
                let Some(Symbol::Events(events)) = self.symbol(name) else { return self.step_claim(expr, reading) };
                return Some(reading.claims.add(Node::Events(events.clone())));
            }
            ExprKind::Prefix(operator, _) if !is_past(operator.kind) => return self.fail(looks_ahead(operator.span)),
            ExprKind::Infix(operator, ..) if operator.kind != Infix::Since => {
                return self.fail(looks_ahead(operator.span));
            }
            _ if !self.is_proposition(expr) => return self.step_claim(expr, reading),
            _ => self.each(expr.children().into_iter().enumerate(), |this, (place, operand)| {
                let is_outer = is_outer
                    && matches!(
                        (&expr.kind, place),
                        (ExprKind::And(_) | ExprKind::Or(_), _) | (ExprKind::Implies(..), 1)
                    );
                this.claim(operand, reading, is_outer)
            }),
        };
        let ages = match &expr.kind {
            ExprKind::Prefix(operator, _) => self.ages(operator.range.as_deref()),
            ExprKind::Infix(operator, ..) => self.ages(operator.range.as_deref()),
            _ => Some(Ages::ALL),
        };
        Some(connect(&mut reading.claims, &expr.kind, claims?, ages?))
    }

    /// Whether `expr` is an event, or has formulas as its operands.
    fn is_proposition(&self, expr: &Expr) -> bool {
        use ExprKind::*;
        match &expr.kind {
            Name(name) => matches!(self.symbol(name), Some(Symbol::Events(_))),
            Compare(Comparison::Equal | Comparison::NotEqual, left, right) => {
                self.is_proposition(left) || self.is_proposition(right)
            }
            Not(_) | And(_) | Or(_) | Implies(..) | Iff(..) | Prefix(..) | Infix(..) | Quantifier(..) | Call(..) => {
                true
            }
            _ => false,
        }
    }

    fn bind(&mut self, quantifier: &Quantifier, body: &Expr, reading: &mut Reading, is_outer: bool) -> Option<Claim> {
        let (is_outer, mut hidden) = (is_outer && quantifier.is_universal, Vec::new());
        let variables = self.each(&quantifier.variables, |this, (name, ty)| {
            let is_repeated = hidden.iter().any(|(other, _)| *other == name.text);
            let inferred = ty.is_none().then(|| this.inferred_type(&name.text, body));
            hidden.push((name.text.clone(), this.symbols.insert(name.text.clone(), Symbol::Refused)));
            let ty = match inferred {
                _ if is_repeated => {
                    this.fail(Diagnostic::error(name.span, "this variable is listed twice").help("remove one"))
                }
                Some(ty) => ty.or_else(|| this.is_untyped(name, body)),
                None => this.type_named(ty.as_ref()?),
            }?;
            let known = reading.declared.iter().find(|(span, _)| *span == name.span).map(|&(_, variable)| variable);
            let variable =
                known.or_else(|| reading.claims.variable(as_written(&name.text), ty, is_outer)).or_else(|| {
                    let message = format!("a formula has at most {} quantified variables", limits::QUANTIFIED);
                    this.fail(Diagnostic::error(name.span, message).help("split it into several requirements"))
                })?;
            if known.is_none() {
                reading.declared.push((name.span, variable));
            }
            let term = Term { ty, kind: TermKind::Variable(FIRST_QUANTIFIED + usize::from(variable)) };
            this.symbols.insert(name.text.clone(), Symbol::Constant(Operand::Term(term)));
            Some(variable)
        });
        let body = self.claim(body, reading, is_outer);
        for (name, symbol) in hidden.into_iter().rev() {
            match symbol {
                Some(symbol) => self.symbols.insert(name, symbol),
                None => self.symbols.remove(&name),
            };
        }
        let (claims, variables) = (&mut reading.claims, variables?);
        if is_outer && reading.is_open {
            return body;
        }
        let body = claims.polarised(body?, !quantifier.is_universal);
        let some = variables.into_iter().rev().fold(body, |body, variable| claims.exists(variable, body));
        Some(claims.polarised(some, !quantifier.is_universal))
    }

    /// Reports a variable that no event gives a type, unless a mistake in an atom of `body` is the likelier cause.
    fn is_untyped(&mut self, name: &crate::syntax::ast::Name, body: &Expr) -> Option<Type> {
        fn has_bad_atom(this: &Checker<'_>, expr: &Expr) -> bool {
            match &expr.kind {
                ExprKind::Call(name, arguments) => !this.is_atom(name, arguments.len()),
                _ => expr.children().into_iter().any(|child| has_bad_atom(this, child)),
            }
        }
        let error = Diagnostic::error(name.span, format!("`{}` needs a type", as_written(&name.text)));
        let help = format!("make it an argument of an event, or write it as `{}: u64`", as_written(&name.text));
        if has_bad_atom(self, body) { None } else { self.fail(error.help(help)) }
    }

    /// A boolean or a comparison.
    fn step_claim(&mut self, expr: &Expr, reading: &mut Reading) -> Option<Claim> {
        let mut clock = None;
        expr.names(&mut |name, span| {
            clock = clock.or(matches!(self.symbol(name), Some(Symbol::Clock(_))).then_some(span))
        });
        if let Some(span) = clock {
            let error = Diagnostic::error(span, "a clock cannot be read under a quantifier");
            return self.fail(error.help("give the operator a range, as in `once[..5s]`"));
        }
        let term = self.term(expr, Type::Bool)?;
        self.test_claim(term, expr.span, &mut reading.claims, false)
    }

    /// In an atom a float is a value to remember, and not a number to compare.
    fn test_claim(&mut self, term: Term, span: Span, claims: &mut Claims, is_in_atom: bool) -> Option<Claim> {
        if term.reads_register() {
            let error = Diagnostic::error(span, "`count` cannot be used under a quantifier");
            return self.fail(error.help("to count for each value, make that value a key of the property"));
        }
        let (mut inputs, events) = (Vec::new(), &self.spec.plan.events);
        term.inputs(&mut inputs);
        let carriers = (0..events.len()).filter(|&event| inputs.iter().all(|&input| events[event].has(input)));
        let carried = (!inputs.is_empty()).then(|| claims.add(Node::Events(carriers.gather())));
        let test = match &term.kind {
            TermKind::Literal(value) => claims.constant(*value == Value::Bool(true)),
            TermKind::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), left, right)
                if (left.ty != Type::Float || is_in_atom)
                    && [left, right].iter().any(|side| quantified(side).is_some())
                    && [left, right].iter().all(|side| quantified(side).is_some() || is_given(side)) =>
            {
                let [left, right] = [left, right].map(|side| argument(side, claims));
                let same = claims.same(left, right);
                claims.polarised(same, *comparison == Comparison::Equal)
            }
            _ if quantified(&term).is_some() => {
                let truth = Term { ty: Type::Bool, kind: TermKind::Literal(Value::Bool(true)) };
                let [variable, truth] = [&term, &truth].map(|side| argument(side, claims));
                claims.same(variable, truth)
            }
            _ => {
                let (mut term, mut leaves) = (term, Vec::new());
                take_operands(&mut term, &mut leaves);
                let arguments = leaves.iter().map(|leaf| argument(leaf, claims)).gather();
                claims.test(term, leaves.iter().map(|leaf| leaf.ty).gather(), arguments)
            }
        };
        Some(claims.and(carried.into_iter().chain([test]).gather()))
    }
}

fn connect(claims: &mut Claims, kind: &ExprKind, operands: Vec<Claim>, ages: Ages) -> Claim {
    let (first, last, truth) = (operands[0], operands[operands.len() - 1], claims.constant(true));
    let [not_first, not_last] = [first, last].map(|operand| claims.not(operand));
    match kind {
        ExprKind::Not(_) => not_first,
        ExprKind::And(_) => claims.and(operands),
        ExprKind::Or(_) => claims.or(operands),
        ExprKind::Implies(..) => claims.or(vec![not_first, last]),
        ExprKind::Infix(..) => claims.since(first, last, ages),
        ExprKind::Prefix(operator, _) if operator.kind == Prefix::Previously => claims.previously(first, ages),
        ExprKind::Prefix(operator, _) => {
            let is_once = operator.kind == Prefix::Once;
            let once = claims.since(truth, if is_once { first } else { not_first }, ages);
            claims.polarised(once, is_once)
        }
        _ => {
            let ways = vec![claims.or(vec![not_first, last]), claims.or(vec![first, not_last])];
            let same = claims.and(ways);
            claims.polarised(same, !matches!(kind, ExprKind::Compare(Comparison::NotEqual, ..)))
        }
    }
}

fn is_past(operator: Prefix) -> bool {
    matches!(operator, Prefix::Previously | Prefix::Once | Prefix::Historically)
}

fn looks_ahead(span: Span) -> Diagnostic {
    Diagnostic::error(span, "a formula under a quantifier cannot look ahead")
        .help("put `always` before the quantifier; to demand something later of each value, make that value a key")
}

fn explain(obstacle: Obstacle, declared: &[(Span, u8)], whole: Span, checker: &Checker<'_>) -> Diagnostic {
    let Obstacle::Unlimited(variable) = obstacle else {
        return Diagnostic::error(whole, "this formula is past the size budget")
            .help("split it into several requirements");
    };
    let span = declared.iter().find(|(_, other)| *other == variable).map_or(whole, |(span, _)| *span);
    let name = if span == whole { "x".into() } else { checker.tokens.quote(span) };
    Diagnostic::error(span, format!("`{name}` is compared where it could have endlessly many values"))
        .note("only `==` and `!=` with a known value can be decided for values that no event has carried")
        .help(format!(
            "join the comparison with `&&` to an event that has the variable, as in `once bid({name}) && {name} > 5`"
        ))
}

fn quantified(term: &Term) -> Option<u8> {
    let TermKind::Variable(variable) = term.kind else { return None };
    variable.checked_sub(FIRST_QUANTIFIED).map(|variable| variable as u8)
}

/// Whether the step alone gives the term a value, without fail.
fn is_given(term: &Term) -> bool {
    quantified(term).is_none() && !term.faults_here() && term.children().into_iter().all(is_given)
}

fn argument(term: &Term, claims: &mut Claims) -> Argument {
    quantified(term).map_or_else(|| claims.given(term.clone()), Argument::Free)
}

/// Moves the names in `term` to `leaves`, and leaves inputs that number them.
fn take_operands(term: &mut Term, leaves: &mut Vec<Term>) {
    match &mut term.kind {
        TermKind::Input(_) | TermKind::Variable(_) => {
            let operand = Term { ty: term.ty, kind: TermKind::Input(leaves.len()) };
            leaves.push(std::mem::replace(term, operand));
        }
        TermKind::Cast(inner) | TermKind::Not(inner) => take_operands(inner, leaves),
        TermKind::Arithmetic(_, left, right) | TermKind::Compare(_, left, right) => {
            for side in [left, right] {
                take_operands(side, leaves);
            }
        }
        TermKind::All(all) => all.iter_mut().for_each(|one| take_operands(one, leaves)),
        _ => {}
    }
}
