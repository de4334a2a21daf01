//! Spin's never claims, as Büchi automata. Each statement but a jump reads one step of the trace.
//!
//! A claim is matched by a run that passes an `accept` label again and again, that reaches its end, or that fails an `assert`.

mod macros;

use super::expression::{Dialect, Expr, Kind as ExprKind};
use super::lower::{Scope, opposite};
use super::omega::{self, Acceptance, Automaton, Edge, State, afforded};
use super::output::Property;
use super::signals::Signals;
use super::tokens::{self, Kind, Token, Tokens};
use super::{Job, Read, check_count, refuse};
use crate::text::quoted;
use enforce_compiler::collections::Interner;
use enforce_compiler::diagram::{Diagram, Diagrams};
use enforce_compiler::{Span, limits};
use macros::Macros;
use rustc_hash::FxHashMap;

/// The node at which the claim has been matched.
const MATCHED: usize = 0;

pub fn import(job: &Job<'_>) -> Read<Vec<Property>> {
    let (mut tokens, mut macros) = (Tokens::new(job.text, &tokens::C)?, Macros::default());
    let (mut properties, mut diagrams) = (Vec::new(), omega::diagrams());
    while !tokens.at_end() {
        let keyword = tokens.peek();
        if keyword.text == "#" {
            macros.directive(&mut tokens, job.text);
        } else if tokens.eat("never") {
            check_count(properties.len(), keyword.span)?;
            macros.check_unconditional(keyword.span)?;
            let name = if tokens.peek().kind == Kind::Word { tokens.bump().text } else { job.name };
            let start = tokens.at;
            tokens.skip();
            let mut body = macros.expand(&tokens.all[start..tokens.at.max(start + 1)])?;
            properties.push(claim(job, (name, keyword.span), &mut body, &mut diagrams)?);
        } else {
            tokens.bump();
        }
    }
    if properties.is_empty() {
        let help = "a claim is `never { … }`; give the formula of an `ltl` block with `--ltl`";
        return refuse(tokens.all[0].span, "there is no never claim in this file", help);
    }
    Ok(properties)
}

fn claim(
    job: &Job<'_>,
    (name, span): (&str, Span),
    tokens: &mut Tokens<'_>,
    diagrams: &mut Diagrams,
) -> Read<Property> {
    let read = |signals: &mut Signals<'_>| {
        tokens.at = 0;
        let (nodes, labels, tests) = Default::default();
        Claim { tokens, signals, diagrams, nodes, labels, tests, loops: Vec::new() }.automaton(span)
    };
    let (mut property, (automaton, tests)) = Signals::settle(job.options, || Property::new(name, span), read)?;
    // Translators put the formula in a comment after the brace.
    let after = job.text[tokens.all[0].span.end..].trim_start().strip_prefix("/*");
    if let Some((formula, _)) = after.and_then(|comment| comment.split_once("*/")) {
        property.doc = format!("{}{}", if job.options.positive { "" } else { "Never: " }, formula.trim());
    }
    property.advice = Some("every run matches the claim or none does, so there is nothing to monitor".into());
    let monitor = afforded(automaton.monitor(!job.options.positive, diagrams), span)?;
    monitor.write(&mut property, (&[], &mut |_, test| tests[test].clone()), span, diagrams)?;
    Ok(property)
}

/// A place between two statements.
#[derive(Default)]
struct Node {
    state: State,
    is_accepting: bool,
    /// The node that this one is, once jumps are followed.
    jump: Option<usize>,
}

struct Claim<'a, 's, 'o> {
    tokens: &'a mut Tokens<'s>,
    signals: &'a mut Signals<'o>,
    diagrams: &'a mut Diagrams,
    nodes: Vec<Node>,
    /// The node of each label. It jumps to the statement that has the label, once that is found.
    labels: FxHashMap<&'s str, usize>,
    /// The propositions, as `.enf` text.
    tests: Interner<String>,
    /// Where `break` goes, for each loop that is open.
    loops: Vec<usize>,
}

impl<'s> Claim<'_, 's, '_> {
    fn automaton(mut self, span: Span) -> Read<(Automaton, Interner<String>)> {
        let (matched, start) = (self.node(span), self.node(span));
        (self.nodes[matched].is_accepting, self.nodes[matched].state.name) = (true, "matched".into());
        self.edge(matched, Diagram::TRUE, matched);
        self.tokens.expect("{")?;
        let end = self.sequence(start, false)?;
        self.tokens.expect("}")?;
        self.nodes[end].jump = Some(MATCHED);

        let undefined = self.labels.iter().filter(|(_, node)| self.nodes[**node].jump.is_none());
        if let Some((label, &node)) = undefined.min_by_key(|(_, node)| **node) {
            return refuse(
                self.nodes[node].state.span,
                format!("there is no label {}", quoted(label)),
                "add it to the claim",
            );
        }
        let ends = self.follow_jumps()?;
        let state = |Node { mut state, is_accepting, .. }| {
            state
                .edges
                .iter_mut()
                .for_each(|edge| (edge.target, edge.marks) = (ends[edge.target], u128::from(is_accepting)));
            state
        };
        let states = self.nodes.into_iter().map(state).collect();
        afforded(self.diagrams.within_budget(), span)?;
        Ok((Automaton { states, starts: vec![ends[start]], acceptance: Acceptance::Inf(1) }, self.tests))
    }

    /// For each node, where its jumps end.
    fn follow_jumps(&self) -> Read<Vec<usize>> {
        let mut ends = vec![None; self.nodes.len()];
        for first in 0..self.nodes.len() {
            let (mut path, mut node) = (vec![first], first);
            while let (None, Some(next)) = (ends[node], self.nodes[node].jump) {
                if path.len() > self.nodes.len() {
                    return refuse(
                        self.nodes[node].state.span,
                        "these jumps go round for ever",
                        "put a condition or `skip` among them",
                    );
                }
                node = next;
                path.push(node);
            }
            let end = ends[node].or(Some(node));
            path.into_iter().for_each(|passed| ends[passed] = end);
        }
        Ok(ends.into_iter().flatten().collect())
    }

    fn node(&mut self, span: Span) -> usize {
        self.nodes.push(Node { state: State { span, ..State::default() }, ..Node::default() });
        self.nodes.len() - 1
    }

    fn edge(&mut self, from: usize, guard: Diagram, target: usize) {
        self.nodes[from].state.edges.push(Edge { guard, target, marks: 0 });
    }

    fn label(&mut self, name: Token<'s>) -> usize {
        let node = self.labels.get(name.text).copied().unwrap_or_else(|| self.node(name.span));
        *self.labels.entry(name.text).or_insert(node)
    }

    fn ends_sequence(&mut self) -> bool {
        while self.tokens.eat(";") || self.tokens.eat("->") {}
        matches!(self.tokens.peek().text, "}" | "::" | "od" | "fi" | "")
    }

    /// Reads statements from the node `here` on, and returns the node after them.
    fn sequence(&mut self, mut here: usize, mut opens_option: bool) -> Read<usize> {
        let depth = self.tokens.deepen()?;
        while !self.ends_sequence() {
            let is_marked = self.labels_of(here, opens_option)?;
            here = self.statement(here, std::mem::take(&mut opens_option) || is_marked)?;
        }
        self.tokens.rise(depth);
        Ok(here)
    }

    /// Reads the labels of a statement, and returns whether Spin gives one of them a meaning.
    fn labels_of(&mut self, here: usize, opens_option: bool) -> Read<bool> {
        let mut is_marked = false;
        self.nodes[here].state.span = self.tokens.peek().span;
        while self.tokens.peek().kind == Kind::Word && self.tokens.ahead(1).text == ":" {
            let (name, _) = (self.tokens.bump(), self.tokens.bump());
            let (label, accepts) = (self.label(name), name.text.starts_with("accept"));
            if self.nodes[label].jump.replace(here).is_some() {
                return refuse(name.span, format!("the label {} is defined twice", quoted(name.text)), "rename one");
            } else if accepts && opens_option {
                return refuse(
                    name.span,
                    "the first statement of an option has no state to accept in",
                    "put the label before `do` or `if`",
                );
            }
            is_marked |= ["accept", "end", "progress"].iter().any(|prefix| name.text.starts_with(prefix));
            self.nodes[here].is_accepting |= accepts;
            self.nodes[here].state.name = name.text.chars().take(60).collect();
        }
        Ok(is_marked)
    }

    /// With `takes_a_step`, even a jump does.
    fn statement(&mut self, here: usize, takes_a_step: bool) -> Read<usize> {
        let first = self.tokens.peek();
        let after = self.node(first.span);
        let target = match first.text {
            "if" | "do" => return self.options(here, after).map(|()| after),
            "{" => {
                self.tokens.bump();
                let end = self.sequence(here, takes_a_step)?;
                return self.tokens.expect("}").map(|()| end);
            }
            "goto" | "break" => self.jump()?,
            _ => return self.step(here, after).map(|()| after),
        };
        match takes_a_step {
            true => self.edge(here, Diagram::TRUE, target),
            false => self.nodes[here].jump = Some(target),
        }
        Ok(after)
    }

    /// Where a `goto` or a `break` leads.
    fn jump(&mut self) -> Read<usize> {
        let keyword = self.tokens.bump();
        match (keyword.text, self.loops.last()) {
            ("goto", _) => self.tokens.take(Kind::Word, "a label").map(|name| self.label(name)),
            (_, Some(&exit)) => Ok(exit),
            _ => refuse(keyword.span, "this `break` is in no `do`", "use `goto`"),
        }
    }

    fn options(&mut self, here: usize, after: usize) -> Read<()> {
        let is_loop = self.tokens.bump().text == "do";
        self.loops.extend(is_loop.then_some(after));
        let mut otherwise = None;
        while self.tokens.eat("::") {
            let start = self.node(self.tokens.peek().span);
            if self.ends_sequence() {
                return Err(self.tokens.expected("a statement"));
            }
            let is_else = self.tokens.eat("else");
            let end = self.sequence(start, !is_else)?;
            self.nodes[end].jump = Some(if is_loop { here } else { after });
            if is_else {
                otherwise = Some(start);
            } else {
                let edges = self.nodes[start].state.edges.clone();
                afforded(self.diagrams.spend(8 * edges.len()), self.nodes[here].state.span)?;
                self.nodes[here].state.edges.extend(edges);
            }
        }
        if let Some(target) = otherwise {
            let edges = self.nodes[here].state.edges.iter();
            let blocked = edges.fold(Diagram::TRUE, |none, edge| self.diagrams.and_not(none, edge.guard));
            self.edge(here, blocked, target);
        }
        self.loops.truncate(self.loops.len() - usize::from(is_loop));
        self.tokens.expect(if is_loop { "od" } else { "fi" })
    }

    /// A simple statement, or an `atomic` block of a condition and what follows it in the same step.
    fn step(&mut self, here: usize, mut after: usize) -> Read<()> {
        let is_block = self.tokens.eat("atomic") || self.tokens.eat("d_step");
        if is_block {
            self.tokens.expect("{")?;
        }
        let (mut goes_on, mut is_first) = (Diagram::TRUE, true);
        while is_first || is_block && !self.ends_sequence() {
            let token = self.tokens.peek();
            match token.text {
                "skip" => _ = self.tokens.bump(),
                "printf" | "printm" => (0..2).for_each(|_| self.tokens.skip()),
                "assert" => {
                    self.tokens.bump();
                    let asserted = self.condition()?;
                    let fails = self.diagrams.and_not(goes_on, asserted);
                    self.edge(here, fails, MATCHED);
                    goes_on = self.diagrams.and(goes_on, asserted);
                }
                "goto" | "break" => {
                    after = self.jump()?;
                    self.ends_sequence();
                    break;
                }
                _ if is_first => goes_on = self.condition()?,
                _ => {
                    return refuse(
                        token.span,
                        "after its condition, a block can hold only `assert`, `skip` and a jump",
                        "join conditions with `&&`",
                    );
                }
            }
            is_first = false;
        }
        self.edge(here, goes_on, after);
        if is_block { self.tokens.expect("}") } else { Ok(()) }
    }

    fn condition(&mut self) -> Read<Diagram> {
        let first = self.tokens.peek();
        if matches!(first.text, "if" | "do" | "else" | "unless" | "run" | "c_code" | "c_expr" | "timeout") {
            return refuse(
                first.span,
                format!("`{}` cannot be imported here", first.text),
                "a claim is made of conditions, `assert` and jumps",
            );
        }
        let written = self.tokens.expression(Dialect::Promela)?;
        if matches!(self.tokens.peek().text, "=" | "++" | "--" | "?")
            || matches!(first.text, "bit" | "bool" | "byte" | "short" | "int")
        {
            let help = "write the property in a .enf file, where an automaton can have a `var`";
            return refuse(
                written.span,
                "a claim with variables of its own, or that reads a channel, cannot be imported",
                help,
            );
        }
        let lowered = self.signals.condition(&written)?;
        self.diagram(&lowered)
    }

    fn diagram(&mut self, condition: &Expr) -> Read<Diagram> {
        let (test, holds) = match &condition.kind {
            ExprKind::Bool(value) => return Ok(Diagram::constant(*value)),
            ExprKind::Not(operand) => return self.diagram(operand).map(|operand| self.diagrams.not(operand)),
            ExprKind::All(operands) | ExprKind::Any(operands) => {
                let is_all = matches!(condition.kind, ExprKind::All(_));
                let join = if is_all { Diagrams::and } else { Diagrams::or };
                let mut operands = operands.iter();
                return operands.try_fold(Diagram::constant(is_all), |all, one| {
                    self.diagram(one).map(|one| join(self.diagrams, all, one))
                });
            }
            // A comparison and its opposite are one proposition.
            ExprKind::Binary(symbol, left, right) => {
                let holds = matches!(*symbol, "==" | "<" | "<=");
                let asked =
                    ExprKind::Binary(if holds { symbol } else { opposite(symbol) }, left.clone(), right.clone());
                (format!("({})", condition.with(asked)), holds)
            }
            _ => (condition.to_string(), true),
        };
        let number = self.tests.intern(test);
        if number == limits::CONDITIONS {
            return refuse(condition.span, format!("the claim has more than {number} conditions"), "split it");
        }
        let variable = self.diagrams.variable(number as u32);
        Ok(if holds { variable } else { self.diagrams.not(variable) })
    }
}
