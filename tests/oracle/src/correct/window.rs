//! Exact machines for three bounded formulas: a rate limit, a quiet period and a deadline.
//! A node is the list of the ages of the steps that still matter, oldest first.

use crate::alphabet::{Alphabet, Letter};
use crate::machine::Machine;
use crate::{Connective, Formula, Range, Relation, Unary, graph};

enum Window<'a> {
    /// `always (count[range](counted) <= most)`
    Limit { counted: &'a Formula, most: u64 },
    /// `always (barred -> !once[range] cause)`
    Quiet { barred: &'a Formula, cause: &'a Formula },
    /// `always (request -> eventually[range] reply)`
    Deadline { request: &'a Formula, reply: &'a Formula },
}

type Ages = Vec<u64>;

pub fn machine(formula: &Formula, alphabet: &Alphabet) -> Machine {
    let (window, range) = recognise(formula).filter(|(_, it)| it.from == 0 && it.to.is_some()).expect("a window");
    let (nodes, moves) = graph::explore(Some(Ages::new()), |ages| {
        let after = |letter| window.after(ages.clone()?, letter, alphabet);
        alphabet.letters().map(after).chain([ages.as_ref().and_then(|ages| window.later(ages, range))]).collect()
    });
    let owes = |ages: &Ages| matches!(window, Window::Deadline { .. }) && !ages.is_empty();
    let accepted: Vec<_> = nodes.iter().map(|ages| ages.as_ref().is_some_and(|ages| !owes(ages))).collect();
    Machine::accepting(moves, &accepted)
}

fn recognise(formula: &Formula) -> Option<(Window<'_>, Range)> {
    let Formula::Unary(Unary::Always, None, body) = formula else { return None };
    match &**body {
        Formula::Count(range, counted, Relation::AtMost, most) => {
            Some((Window::Limit { counted, most: *most }, (*range)?))
        }
        Formula::Logic(Connective::Implies, trigger, response) => match &**response {
            Formula::Unary(Unary::Eventually, range, reply) => {
                Some((Window::Deadline { request: trigger, reply }, (*range)?))
            }
            Formula::Not(forbidden) => match &**forbidden {
                Formula::Unary(Unary::Once, range, cause) => {
                    Some((Window::Quiet { barred: trigger, cause }, (*range)?))
                }
                _ => None,
            },
            _ => None,
        },
        _ => None,
    }
}

impl Window<'_> {
    /// Returns `None` if the step violates.
    fn after(&self, mut ages: Ages, letter: Letter, alphabet: &Alphabet) -> Option<Ages> {
        let holds = |formula| alphabet.holds(formula, letter, &[]);
        match *self {
            Self::Limit { counted, most } => {
                ages.extend(holds(counted).then_some(0));
                (ages.len() as u64 <= most).then_some(ages)
            }
            Self::Quiet { barred, cause } => {
                let ages = if holds(cause) { vec![0] } else { ages };
                (!holds(barred) || ages.is_empty()).then_some(ages)
            }
            Self::Deadline { reply, .. } if holds(reply) => Some(Ages::new()),
            Self::Deadline { request, .. } => Some(if holds(request) && ages.is_empty() { vec![0] } else { ages }),
        }
    }

    /// Returns `None` if the nanosecond misses a deadline.
    fn later(&self, ages: &Ages, range: Range) -> Option<Ages> {
        let kept: Ages = ages.iter().map(|age| age + 1).filter(|&age| range.contains(age)).collect();
        (kept.len() == ages.len() || !matches!(self, Self::Deadline { .. })).then_some(kept)
    }
}
