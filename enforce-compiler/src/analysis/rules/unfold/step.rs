//! One step of the machines from a known memory, on data of which only some conditions are decided.

use super::{State, Stop, Unfolder};
use crate::analysis::enforce::Obstacle;
use crate::analysis::rules::moves;
use crate::automata::Context;
use crate::diagram::{Diagram, LEAF};
use crate::plan::{Comparison, Judgement, NoNames, Term, TermKind, Test, Type, Value};

pub const BOUND_IT: &str = "a mechanism that looks ahead needs variables with few values; `suppress`, `halt` and a gate in \
    `#[property]` take any";

pub struct Step<'a> {
    pub(super) unfolder: &'a Unfolder<'a>,
    pub(super) context: &'a mut Context,
    pub(super) from: &'a State,
    event: usize,
    decided: &'a [(u32, bool)],
    /// The values of the variables: as they were, and within an action as it has set them.
    variables: Vec<Value>,
    /// The requirement that is to blame for what cannot be folded.
    requirement: usize,
}

impl<'a> Step<'a> {
    /// The next state, and the clocks that are reset.
    pub(super) fn run(
        unfolder: &'a Unfolder<'a>,
        context: &'a mut Context,
        (from, event): (&'a State, usize),
        decided: &'a [(u32, bool)],
    ) -> Result<(State, u64), Stop> {
        let mut step =
            Step { unfolder, context, from, event, decided, variables: from.variables.clone(), requirement: 0 };
        let (mut next, mut resets) = (from.clone(), 0);
        for (number, part) in unfolder.parts.iter().enumerate() {
            let state = from.machines[number];
            step.requirement = part.requirement;
            (step.follow(unfolder.overdue[number][state])? == Diagram::FALSE).then_some(()).ok_or(Stop::Violation)?;
            let leaf = step.follow(part.automaton.row(state)[event])?;
            let edge = part.automaton.edges[step.context.diagrams.number(leaf)];
            (edge.judgement == Judgement::Fine).then_some(()).ok_or(Stop::Violation)?;
            (next.machines[number], resets) = (edge.target as usize, resets | step.context.resets(edge));
            let assignments = edge.action.map(|action| step.context.plan.actions[action as usize].assignments.clone());
            for (variable, term) in assignments.unwrap_or_default() {
                step.variables[variable] = step.assigned(variable, &term)?;
                next.variables[variable] = step.variables[variable].clone();
            }
            step.variables.clone_from(&from.variables);
        }
        for register in 0..next.rings.len() {
            resets |= step.record(register, &mut next.rings[register])?;
        }
        Ok((next, resets))
    }

    /// The leaf that a diagram leads to.
    fn follow(&mut self, mut diagram: Diagram) -> Result<Diagram, Stop> {
        while self.context.diagrams.top(diagram) != LEAF {
            let condition = self.context.diagrams.top(diagram);
            let holds = match self.context.conditions[condition as usize].test.clone() {
                Test::Data(term) if term.is_question() => self.decide(condition)?,
                Test::Data(term) if self.unfolder.keeps_limits && moves::is_limit(&self.context.plan, &term) => {
                    self.decide(condition)?
                }
                Test::Data(term) => self.truth(&term)?,
                Test::Clock(_) => self.decide(condition)?,
            };
            diagram = self.context.diagrams.branches(diagram)[usize::from(holds)];
        }
        Ok(diagram)
    }

    fn decide(&self, condition: u32) -> Result<bool, Stop> {
        self.decided.iter().find(|(known, _)| *known == condition).map(|&(_, holds)| holds).ok_or(Stop::Ask(condition))
    }

    /// Whether `plus - minus <= at_most`, where a missing clock reads zero.
    pub(super) fn clocks_meet(&mut self, clocks: (Option<usize>, Option<usize>), at_most: i128) -> Result<bool, Stop> {
        match self.context.spec.conditions.clock(clocks, at_most, &self.unfolder.clocks) {
            Ok(literal) => Ok(self.decide(literal.condition as u32)? == literal.holds),
            Err(constant) => Ok(constant),
        }
    }

    /// The value of a boolean term.
    pub(super) fn truth(&mut self, term: &Term) -> Result<bool, Stop> {
        match &term.kind {
            TermKind::Event(events) => Ok(events.contains(&self.event)),
            TermKind::Clock(bound) => self.clocks_meet((Some(bound.clock), bound.minus), bound.at_most),
            TermKind::Register(register) => self.is_at_least(*register, 1),
            TermKind::Not(inner) => Ok(!self.truth(inner)?),
            TermKind::All(all) => all.iter().try_fold(true, |so_far, one| Ok(so_far && self.truth(one)?)),
            TermKind::Compare(comparison, left, right) if left.ty == Type::Bool => {
                Ok(comparison.holds(self.truth(left)?.partial_cmp(&self.truth(right)?)))
            }
            TermKind::Compare(comparison, left, right) => match (&left.kind, &right.kind) {
                (&TermKind::Register(count), _) => self.compare_count(count, *comparison, right),
                (_, &TermKind::Register(count)) => self.compare_count(count, comparison.mirrored(), left),
                _ => self.ask(term),
            },
            _ => self.ask(term),
        }
    }

    /// Compares a `count` with a bound, by as few of its dates as that takes.
    fn compare_count(&mut self, count: usize, comparison: Comparison, bound: &Term) -> Result<bool, Stop> {
        let Some(Value::Int(bound)) = value_of(&self.with_memory(bound)?)? else {
            return Err(
                self.unfit("it cannot foresee a `count` that is compared with data", "compare it with a constant")
            );
        };
        let mut reaches = |least: i128| self.is_at_least(count, least.clamp(0, u32::MAX.into()) as usize);
        Ok(match comparison {
            Comparison::Less | Comparison::AtLeast => reaches(bound)? == (comparison == Comparison::AtLeast),
            Comparison::AtMost | Comparison::Greater => reaches(bound + 1)? == (comparison == Comparison::Greater),
            _ => (reaches(bound)? && !reaches(bound + 1)?) == (comparison == Comparison::Equal),
        })
    }

    /// The value of a comparison or a boolean name, which is a question if the memory does not decide it.
    fn ask(&mut self, term: &Term) -> Result<bool, Stop> {
        let question = self.with_memory(term)?;
        if let Some(value) = value_of(&question)? {
            return Ok(value == Value::Bool(true));
        }
        // Nothing can guard against the data of an uncontrollable event, so its faults are only reported.
        let can_fault = question.can_fault() && self.context.plan.events[self.event].controllable;
        let mut answer = |question: Term| {
            let condition = self.context.conditions.data(question, Default::default(), 0);
            self.decide(condition as u32)
        };
        // A question that faults is false, so one that compares it with itself tells whether it does.
        let is_defined = TermKind::Compare(Comparison::Equal, question.clone().into(), question.clone().into());
        if can_fault && !answer(Term { ty: Type::Bool, kind: is_defined })? {
            return Err(Stop::Violation);
        }
        answer(question)
    }

    /// The term with a literal for all that is not the step's data.
    fn with_memory(&mut self, term: &Term) -> Result<Term, Stop> {
        let mut operand = |inner: &Term| match inner.ty {
            Type::Bool => {
                Ok(Box::new(Term { ty: Type::Bool, kind: TermKind::Literal(Value::Bool(self.truth(inner)?)) }))
            }
            _ => self.with_memory(inner).map(Box::new),
        };
        let kind = match &term.kind {
            TermKind::Cast(inner) => TermKind::Cast(operand(inner)?),
            TermKind::Arithmetic(operator, left, right) => {
                TermKind::Arithmetic(*operator, operand(left)?, operand(right)?)
            }
            TermKind::Compare(comparison, left, right) => {
                TermKind::Compare(*comparison, operand(left)?, operand(right)?)
            }
            TermKind::Variable(variable) => TermKind::Literal(self.variables[*variable].clone()),
            TermKind::Register(_) => {
                return Err(
                    self.unfit("it cannot foresee arithmetic on a `count`", "compare each count with a constant")
                );
            }
            other => other.clone(),
        };
        Ok(Term { ty: term.ty, kind })
    }

    fn assigned(&mut self, variable: usize, term: &Term) -> Result<Value, Stop> {
        if term.ty == Type::Bool {
            return self.truth(term).map(Value::Bool);
        }
        value_of(&self.with_memory(term)?)?.ok_or_else(|| {
            let name = &self.context.plan.variables[variable].name;
            self.unfit(&format!("it cannot foresee `{name}`, which takes its value from an event's data"), BOUND_IT)
        })
    }

    pub(super) fn unfit(&self, reason: &str, help: &'static str) -> Stop {
        Stop::Unfit(Obstacle::new(self.context, self.requirement, reason, None, help))
    }
}

/// The value of a term without memory, unless it reads the step's data.
fn value_of(term: &Term) -> Result<Option<Value>, Stop> {
    let mut inputs = Vec::new();
    term.inputs(&mut inputs);
    inputs.is_empty().then(|| term.evaluate(&NoNames).map(Value::from).map_err(|_| Stop::Violation)).transpose()
}
