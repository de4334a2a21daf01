//! The plain meaning of expressions and statements, on one state. Engines have their own; this one replays what they
//! find. Its arithmetic is checked, and where a number overflows there is no result.

use super::{Expr, Model, Pattern, Statement, arithmetic, position};
use enforce_compiler::plan::Arithmetic;
use std::collections::VecDeque;

/// Why statements did not run to their end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The transition is not enabled.
    Blocked,
    /// It ends in this one of the model's faults.
    Fault(usize),
}

/// What lossy channels hold. By default every message is lost.
#[derive(Default)]
pub(crate) struct Post {
    /// For each channel.
    pub queues: Vec<VecDeque<Vec<i64>>>,
    /// The messages that each `receive` takes in turn. Those before one in its queue are lost.
    pub arriving: VecDeque<Vec<i64>>,
}

impl Expr {
    /// Its value where the variables have these, or 0 if a number overflows, which none does in a bounded model.
    pub fn value(&self, state: &[i64]) -> i64 {
        self.checked(state).unwrap_or(0)
    }

    /// Whether it is true where the variables have these values.
    pub fn holds(&self, state: &[i64]) -> bool {
        self.value(state) != 0
    }

    pub(crate) fn checked(&self, state: &[i64]) -> Option<i64> {
        let value = |operand: &Expr| operand.checked(state);
        Some(match self {
            Expr::Constant(constant) => *constant,
            Expr::Variable(variable) => state[*variable],
            Expr::Not(inner) => (value(inner)? == 0).into(),
            Expr::All(operands) | Expr::Any(operands) => {
                let usual = Some(matches!(self, Expr::All(_)));
                let mut truths = operands.iter().map(|operand| value(operand).map(|value| value != 0));
                truths.find(|truth| *truth != usual).unwrap_or(usual)?.into()
            }
            Expr::Compare(comparison, both) => comparison.holds(Some(value(&both[0])?.cmp(&value(&both[1])?))).into(),
            Expr::Arithmetic(operator, both) => match (operator, value(&both[0])?, value(&both[1])?) {
                (Arithmetic::Add, left, right) => left.checked_add(right)?,
                (Arithmetic::Subtract, left, right) => left.checked_sub(right)?,
                (Arithmetic::Multiply, left, right) => left.checked_mul(right)?,
                (_, i64::MIN, -1) => return None,
                (_, left, right) => arithmetic(*operator, left, right),
            },
            Expr::Select(index, options) => value(&options[position(value(index)?, options.len())])?,
            Expr::Can(body) => {
                (execute(body, None, &mut state.to_vec(), &mut Post::default())? != Err(Halt::Blocked)).into()
            }
        })
    }
}

impl Model {
    /// The state after a transition.
    pub(crate) fn take(&self, transition: usize, state: &[i64], post: &mut Post) -> Option<Result<Vec<i64>, Halt>> {
        let transition = &self.transitions[transition];
        if transition.guard.checked(state)? == 0 {
            return Some(Err(Halt::Blocked));
        }
        let mut next = state.to_vec();
        Some(execute(&transition.body, self.assigns_at_once.then_some(state), &mut next, post)?.map(|()| next))
    }

    /// What each transition comes to once every message is lost.
    pub(crate) fn outcomes(&self, state: &[i64]) -> impl Iterator<Item = Option<Result<Vec<i64>, Halt>>> {
        (0..self.transitions.len()).map(|transition| self.take(transition, state, &mut Post::default()))
    }
}

/// Statements read the state `before` them if there is one. If they halt, `state` means nothing.
fn execute(body: &[Statement], before: Option<&[i64]>, state: &mut [i64], post: &mut Post) -> Option<Result<(), Halt>> {
    for statement in body {
        let value = |expr: &Expr| expr.checked(before.unwrap_or(state));
        match statement {
            Statement::Assign(variable, new) => state[*variable] = value(new)?,
            Statement::Switch(index, cases) => {
                if let Err(halt) = execute(&cases[position(value(index)?, cases.len())], before, state, post)? {
                    return Some(Err(halt));
                }
            }
            Statement::Assume(condition) if value(condition)? == 0 => return Some(Err(Halt::Blocked)),
            Statement::Assert(condition, fault) if value(condition)? == 0 => return Some(Err(Halt::Fault(*fault))),
            Statement::Assume(_) | Statement::Assert(..) => {}
            Statement::Send(channel, parts) => {
                let message = parts.iter().map(value).collect::<Option<_>>()?;
                if let Some(queue) = post.queues.get_mut(*channel) {
                    queue.push_back(message);
                }
            }
            Statement::Receive(channel, patterns) => {
                let Some(message) = post.arriving.pop_front() else { return Some(Err(Halt::Blocked)) };
                for (pattern, &part) in patterns.iter().zip(&message) {
                    if matches!(pattern, Pattern::Equals(wanted) if value(wanted)? != part) {
                        return Some(Err(Halt::Blocked));
                    }
                }
                let place = post.queues[*channel].iter().position(|one| *one == message)?;
                post.queues[*channel].drain(..=place);
                for (pattern, part) in patterns.iter().zip(message) {
                    if let Pattern::Into(variable) = pattern {
                        state[*variable] = part;
                    }
                }
            }
        }
    }
    Some(Ok(()))
}
