//! An invariant that needs no search: the sums that no step changes, as a Petri net's place invariants, and those bounds
//! on the first states that every step keeps.

use super::affine::Affine;
use super::cell::Cell;
use super::form::{Constraint, Form};
use super::hull;
use crate::engine::Decided;
use crate::unbounded::work::{Work, gather};

/// A cell that has `firsts`, of which there are some, and all that the steps lead to from there.
pub fn steady(firsts: &[&Cell], steps: &[&Affine], work: &Work) -> Decided<Cell> {
    let equations = hull::equations(firsts, gather(steps, |step| moves(step, work))?, work)?;
    let mut bounds = Vec::new();
    for bound in firsts[0].constraints.iter().flat_map(Constraint::half_spaces).map(Form::non_negative) {
        let implied = gather(firsts, |first| Ok(vec![first.implies(&bound, work)?]))?;
        bounds.extend((!implied.contains(&false)).then_some(bound));
    }
    let within = |bounds: &[Constraint]| -> Decided<Cell> {
        let cell = Cell::all(firsts[0].dimensions).and(&[&equations[..], bounds].concat(), work)?;
        Ok(cell.expect("it has the first states"))
    };
    // It goes round the steps until each has kept all the bounds.
    let (mut cell, mut keeping) = (within(&bounds)?, 0);
    for step in steps.iter().cycle() {
        let count = bounds.len();
        if let Some(enabled) = cell.and(&step.guard, work)? {
            bounds = gather(bounds, |bound| {
                let later = bound.after(&step.values)?;
                Ok(Vec::from_iter((later == bound || enabled.implies(&later, work)?).then_some(bound)))
            })?;
        }
        (cell, keeping) = if bounds.len() == count { (cell, keeping + 1) } else { (within(&bounds)?, 0) };
        if keeping == steps.len() {
            break;
        }
    }
    Ok(cell)
}

/// Vectors of which every change that a step makes is a combination.
fn moves(step: &Affine, work: &Work) -> Decided<Vec<Form>> {
    work.spend(step.values.len())?;
    let mut vectors = std::collections::BTreeMap::new();
    for (dimension, value) in step.values.iter().enumerate() {
        let change = value.less(&Form::dimension(dimension))?;
        let parts = change.terms().map(|(cause, amount)| (Some(cause), amount)).chain([(None, change.offset())]);
        for (cause, amount) in parts.filter(|&(_, amount)| amount != 0) {
            let vector = vectors.remove(&cause).unwrap_or(Form::constant(0));
            vectors.insert(cause, vector.with(dimension, amount));
        }
    }
    Ok(vectors.into_values().collect())
}
