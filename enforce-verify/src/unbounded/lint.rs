//! Finds the states and edges of an `automaton` that its variables never let a trace come to.
//!
//! The automaton becomes a model in which any event can come with any data. What has no linear meaning can go either
//! way, so the model has every run of the automaton, and what it cannot reach is certain.

use super::space::{Label, Location, Purpose, Space, Target};
use super::strategy::Solver;
use super::work::Work;
use crate::engine::{Decided, Options, Via};
use crate::limits;
use crate::model::{Domain, Expr, Interval, Model, Statement, Transition, Variable};
use crate::unbounded::region::Effect;
use enforce_compiler::plan::{Arithmetic, Branch, Comparison, Machine, Term, TermKind, Test, Type, Value};
use enforce_compiler::syntax::{Tokens, ast, parse_file};
use enforce_compiler::{Diagnostic, Plan, Span};
use std::collections::BTreeMap;
use std::rc::Rc;

/// The most paths through one machine's decisions.
const PATHS: usize = 4096;
/// A bound of a type that is further out than this is left off.
const NEAR: i128 = 1 << 16;

/// A state, an event, and the edge that they lead to.
type Way = (usize, usize, u32);

struct Translation<'p> {
    plan: &'p Plan,
    machine: &'p Machine,
    /// Variable 0 is the machine's state.
    model: Model,
    /// For each of the plan's variables, inputs and clocks in turn, its variable once it has one.
    variables: BTreeMap<usize, usize>,
    /// The transitions of each allowed edge.
    ways: BTreeMap<Way, Vec<usize>>,
}

/// Warnings about the properties that were compiled from `text`. It stops quietly at a small budget.
pub fn unreachable_parts(plans: &[&Plan], text: &str) -> Vec<Diagnostic> {
    let machines = plans.iter().filter(|plan| !plan.variables.is_empty());
    let machines = machines.flat_map(|&plan| plan.machines.iter().map(move |machine| (plan, machine)));
    let machines: Vec<_> = machines.filter(|(_, machine)| !machine.states[0].name.is_empty()).collect();
    if machines.is_empty() {
        return Vec::new();
    }
    let (file, mut warnings) = (parse_file(&Tokens::new(text, &mut Vec::new()), &mut Vec::new()), Vec::new());
    for &(plan, machine) in &machines {
        let span = plan.requirements[machine.requirement].span;
        let mut requirements = file.properties.iter().flat_map(|property| &property.requirements);
        let Some(ast::Body::Automaton(written)) = requirements.find(|one| one.span == span).map(|one| &one.body) else {
            continue;
        };
        let Some(translation) = Translation::new(plan, machine) else { continue };
        _ = translation.search((written, text), limits::LINT_WORK / machines.len() as u64, &mut warnings);
    }
    warnings.sort_by_key(|warning| warning.span);
    warnings
}

impl<'p> Translation<'p> {
    fn new(plan: &'p Plan, machine: &'p Machine) -> Option<Self> {
        let (model, variables, ways) = Default::default();
        let mut this = Translation { plan, machine, model, variables, ways };
        this.add(Domain::Names(machine.states.iter().map(|state| state.name.clone()).collect()), Some(0));
        let mut paths = 0;
        for (number, state) in machine.states.iter().enumerate() {
            let is_there = Expr::Variable(0).is(number as i64);
            state.deadlines.iter().for_each(|deadline| _ = this.step(is_there.clone(), Vec::new(), deadline.target));
            let mut pending: Vec<_> =
                state.on.iter().enumerate().map(|(event, &branch)| (event, branch, is_there.clone())).collect();
            while let Some((event, branch, guard)) = pending.pop() {
                paths = Some(paths + 1).filter(|&paths| paths <= PATHS)?;
                match branch {
                    Branch::Decision(decision) => {
                        let decision = machine.decisions[decision as usize];
                        let test = this.test(&plan.conditions[decision.condition as usize].test);
                        let sides = test.map_or([Expr::TRUE; 2], |test| [!test.clone(), test]);
                        let branches = decision.branches.into_iter().zip(sides);
                        pending
                            .extend(branches.map(|(branch, side)| (event, branch, Expr::all([guard.clone(), side]))));
                    }
                    Branch::Edge(at) => {
                        let edge = machine.edges[at as usize];
                        let body = edge.action.map(|action| this.action(action as usize)).unwrap_or_default();
                        let transition = this.step(guard, body, edge.target);
                        if edge.is_allowed() {
                            this.ways.entry((number, event, at)).or_default().push(transition);
                        }
                    }
                }
            }
        }
        Some(this)
    }

    fn add(&mut self, domain: Domain, initial: Option<i64>) -> usize {
        self.model.variables.push(Variable { name: String::new(), domain, initial, process: None });
        self.model.variables.len() - 1
    }

    fn input(&mut self, domain: Domain) -> usize {
        let input = self.add(domain, None);
        self.model.inputs.push(input);
        input
    }

    fn step(&mut self, guard: Expr, mut body: Vec<Statement>, target: u32) -> usize {
        body.push(Statement::Assign(0, Expr::Constant(target.into())));
        let (event, actors, fields, span) = Default::default();
        self.model.transitions.push(Transition { event, actors, fields, guard, body, duration: 0, span });
        self.model.transitions.len() - 1
    }

    /// The actions of the other machines, which this one cannot follow.
    fn foreign(&self) -> impl Iterator<Item = &'p enforce_compiler::plan::Action> {
        let others = self.plan.machines.iter().filter(|other| !std::ptr::eq(*other, self.machine));
        others.flat_map(|other| &other.edges).filter_map(|edge| Some(&self.plan.actions[edge.action? as usize]))
    }

    fn variable(&mut self, key: usize, make: impl FnOnce(&mut Self) -> Option<usize>) -> Option<usize> {
        let variable = self.variables.get(&key).copied().or_else(|| make(self))?;
        self.variables.insert(key, variable);
        Some(variable)
    }

    fn own(&mut self, number: usize) -> Option<usize> {
        self.variable(number, |this| {
            let variable = &this.plan.variables[number];
            let is_shared = this.foreign().any(|action| action.assignments.iter().any(|(own, _)| *own == number));
            let (domain, initial) = (domain(variable.ty).filter(|_| !is_shared)?, literal(&variable.initial)?);
            Some(this.add(domain, Some(initial)))
        })
    }

    fn clock(&mut self, clock: usize) -> Option<usize> {
        self.variable(self.plan.variables.len() + self.plan.inputs.len() + clock, |this| {
            let is_shared = this.foreign().any(|action| action.resets.contains(&clock));
            (!is_shared).then(|| this.add(Domain::Clock, Some(0)))
        })
    }

    fn test(&mut self, test: &Test) -> Option<Expr> {
        let bound = match test {
            Test::Data(term) => return self.term(term),
            Test::Clock(bound) => bound,
        };
        let minus = bound.minus.map_or(Some(Expr::Constant(0)), |clock| self.clock(clock).map(Expr::Variable))?;
        let difference = Expr::arithmetic(Arithmetic::Subtract, Expr::Variable(self.clock(bound.clock)?), minus);
        Some(Expr::compare(Comparison::AtMost, difference, Expr::Constant(bound.at_most.try_into().ok()?)))
    }

    /// Nothing if it has no meaning over the integers.
    fn term(&mut self, term: &Term) -> Option<Expr> {
        let own = domain(term.ty)?;
        Some(match &term.kind {
            TermKind::Literal(value) => Expr::Constant(literal(value)?),
            TermKind::Variable(variable) => Expr::Variable(self.own(*variable)?),
            TermKind::Input(input) => {
                Expr::Variable(self.variable(self.plan.variables.len() + input, |this| Some(this.input(own)))?)
            }
            TermKind::Cast(inner) => self.term(inner)?,
            TermKind::Arithmetic(operator, left, right) => {
                Expr::Arithmetic(*operator, Rc::new([self.term(left)?, self.term(right)?]))
            }
            TermKind::Compare(comparison, left, right) => {
                Expr::compare(*comparison, self.term(left)?, self.term(right)?)
            }
            TermKind::Not(inner) => !self.term(inner)?,
            TermKind::All(all) => Expr::all(all.iter().map(|one| self.term(one)).collect::<Option<Vec<_>>>()?),
            _ => return None,
        })
    }

    /// A step whose value does not fit is a violation that changes nothing, so here it is not taken.
    fn action(&mut self, number: usize) -> Vec<Statement> {
        let action = &self.plan.actions[number];
        let resets = action.resets.iter().filter_map(|&clock| self.clock(clock));
        let mut body: Vec<_> = resets.map(|clock| Statement::Assign(clock, Expr::Constant(0))).collect();
        for (variable, term) in &action.assignments {
            let Some(variable) = self.own(*variable) else { continue };
            let own = self.model.variables[variable].domain.clone();
            let value = self.term(term).unwrap_or_else(|| Expr::Variable(self.input(own.clone())));
            let Interval { least, most } = own.interval();
            let ends = [(Comparison::AtLeast, least), (Comparison::AtMost, most)].into_iter();
            let near = ends.filter(|(_, end)| end.abs() <= NEAR);
            let fits = near.map(|(test, end)| Expr::compare(test, value.clone(), Expr::Constant(end as i64)));
            body.push(Statement::Assume(Expr::all(fits)));
            body.push(Statement::Assign(variable, value));
        }
        body
    }

    fn search(
        self,
        (written, text): (&[ast::State], &str),
        allowance: u64,
        warnings: &mut Vec<Diagnostic>,
    ) -> Decided<()> {
        let (work, states) = (Work::new(allowance / 2, Options::default()), &self.machine.states);
        let space = Space::new(Rc::new(self.model.clone()), Purpose::default(), &work)?;
        let (mut solver, mut left) = (Solver::new(&space, Options::default()), allowance / 2);
        let mut is_unreachable = |region| {
            let answer = solver.reach(&Target { region, is_exact: true }, left / 4, &mut |_| Some(()));
            left -= solver.spent.min(left);
            answer == Ok(None)
        };
        let find = |state: usize| written.iter().find(|one| one.name.text == states[state].name);
        let mut dead = Vec::new();
        for (number, state) in (0..states.len()).filter_map(|number| Some((number, find(number)?))) {
            if is_unreachable(space.at(|at| matches!(at, Location::Running(values, _) if values[0] == number as i64))) {
                let message = format!("no trace reaches the state `{}`", state.name.text);
                warnings
                    .push(Diagnostic::warning(state.name.span, message).help("check the guards of the edges into it"));
                dead.push(number);
            }
        }
        let mut unused = BTreeMap::<Span, Vec<&str>>::new();
        for (&(state, event, edge), transitions) in self.ways.iter().filter(|(way, _)| !dead.contains(&way.0)) {
            let (mut enabled, edge) = (super::graph::Region::default(), self.machine.edges[edge as usize]);
            for (rule, label) in space.graph.edges.iter().zip(&space.labels) {
                if matches!(label, Label::Step(Via::Transition(own)) if transitions.contains(own)) {
                    enabled.add(rule.from, rule.effect.pre(&space.layout.everything(), &work)?);
                }
            }
            let (Some(from), event) = (find(state), self.plan.events[event].name.as_str()) else { continue };
            let is_like = |one: &&ast::Edge| {
                (one.events.is_empty() || one.events.iter().any(|name| name.text == event))
                    && one.target.as_ref().unwrap_or(&from.name).text == states[edge.target as usize].name
                    && edge.action.is_some() != one.statements.is_empty()
            };
            if is_unreachable(enabled) {
                let alike: Vec<_> = from.edges.iter().filter(is_like).collect();
                let action = squeezed(edge.action.map_or("", |action| &self.plan.actions[action as usize].text));
                let by_text = |one: &ast::Edge| {
                    let statements = text[one.span.range()].split_once('{').map_or("", |(_, rest)| rest);
                    squeezed(statements) == action
                };
                let spans = alike.iter().filter(|one| alike.len() == 1 || by_text(one)).map(|one| one.span);
                spans.for_each(|span| unused.entry(span).or_default().push(event));
            }
        }
        for (span, events) in unused {
            let subject = if events == [""] { "step".into() } else { format!("`{}`", events.join("` or `")) };
            let warning = Diagnostic::warning(span, format!("no {subject} ever takes this edge"));
            warnings.push(
                warning.note("with the values that the variables can have here, it is never the first that fits"),
            );
        }
        Ok(())
    }
}

/// Statements without their layout.
fn squeezed(statements: &str) -> String {
    statements.replace(|one: char| one.is_whitespace() || ";,}".contains(one), "")
}

fn domain(ty: Type) -> Option<Domain> {
    match ty {
        Type::Bool => Some(Domain::Bool),
        Type::Int(int) => {
            let least = if int.min() < -NEAR { -i64::MAX } else { int.min() as i64 };
            Some(Domain::Range(least, if int.max() > NEAR as u128 { i64::MAX } else { int.max() as i64 }))
        }
        _ => None,
    }
}

fn literal(value: &Value) -> Option<i64> {
    match *value {
        Value::Bool(value) => Some(value.into()),
        Value::Int(value) => value.try_into().ok(),
        Value::Wide(value) => value.try_into().ok(),
        _ => None,
    }
    .filter(|&value: &i64| i128::from(value).abs() <= limits::MAGNITUDE)
}
