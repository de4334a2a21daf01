//! Moves what can block a step ahead of what can go wrong in it. An edge that is not enabled then has no fault, as in
//! `{ n += 1; send c(n); }` when `c` is full. What depends on an earlier action of the step stays where it is.

use crate::model::{Expr, Statement, Transition};
use enforce_compiler::plan::Arithmetic;

pub fn block_first(transition: &mut Transition) {
    let needed = needs(&mut transition.body, &mut Vec::new(), true);
    transition.guard = Expr::all([transition.guard.clone(), needed]);
    let mut front = 0;
    for at in 0..transition.body.len() {
        if can_receive_before(&transition.body[at], &transition.body[front..at]) {
            transition.body[front..=at].rotate_right(1);
            front += 1;
        }
    }
}

/// Whether no fault can hide in the value of an expression.
pub fn is_always_defined(expr: &Expr) -> bool {
    match expr {
        Expr::Select(..) | Expr::Can(_) => false,
        Expr::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder, both) if !matches!(both[1], Expr::Constant(_)) => {
            false
        }
        _ => expr.operands().all(is_always_defined),
    }
}

/// What must hold before a step for these statements not to block. With `is_moved`, they no longer test it.
fn needs(body: &mut [Statement], assigned: &mut Vec<usize>, is_moved: bool) -> Expr {
    let mut all = Vec::new();
    for statement in body {
        let is_known = |expr: &Expr| {
            let mut is_known = is_always_defined(expr);
            expr.variables(&mut |variable| is_known = is_known && !assigned.contains(&variable));
            is_known
        };
        match statement {
            // A constant index is out of bounds, so what follows is about another element.
            Statement::Assert(Expr::FALSE, _) => break,
            Statement::Assume(condition) => {
                let (known, rest): (Vec<_>, Vec<_>) = condition.conjuncts().iter().cloned().partition(is_known);
                all.extend(known);
                if is_moved {
                    *condition = Expr::all(rest);
                }
            }
            Statement::Switch(index, cases) if is_known(index) => {
                let earlier = assigned.len();
                let each = cases.iter_mut().map(|case| (needs(case, assigned, false), assigned.truncate(earlier)).0);
                // An index that is out of bounds is a fault.
                let options: Vec<_> = each.chain([Expr::TRUE]).collect();
                all.extend(options.iter().any(|one| *one != Expr::TRUE).then(|| Expr::select(index.clone(), options)));
            }
            _ => {}
        }
        statement.variables(&mut |variable, is_assigned| assigned.extend(is_assigned.then_some(variable)));
    }
    Expr::all(all)
}

/// Whether a statement receives from a lossy channel, and would do the same before these.
fn can_receive_before(statement: &Statement, earlier: &[Statement]) -> bool {
    fn is_obstacle(statement: &Statement, channel: usize) -> bool {
        match statement {
            Statement::Send(own, _) | Statement::Receive(own, _) => *own == channel,
            Statement::Switch(_, cases) => cases.iter().flatten().any(|one| is_obstacle(one, channel)),
            other => matches!(other, Statement::Assert(Expr::FALSE, _)),
        }
    }
    let Statement::Receive(channel, patterns) = statement else { return false };
    let mut is_free = !earlier.iter().any(|one| is_obstacle(one, *channel))
        && patterns.iter().all(|one| !matches!(one, crate::model::Pattern::Equals(value) if !is_always_defined(value)));
    statement.variables(&mut |own, is_stored| {
        let mut compare = |other, is_assigned| is_free &= own != other || !(is_stored || is_assigned);
        earlier.iter().for_each(|one| one.variables(&mut compare));
    });
    is_free
}
