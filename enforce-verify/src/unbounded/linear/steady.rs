//! An invariant that needs no search: the sums that no step changes, as a Petri net's place invariants, and those signs
//! and bounds of the first states that every step keeps.

use super::affine::Affine;
use super::cell::Cell;
use super::form::{Constraint, Form};
use super::hull;
use crate::engine::Decided;
use crate::unbounded::work::{Work, gather};
use std::collections::{BTreeMap, BTreeSet};

/// A cell that has `firsts`, of which there are some, and all that the steps lead to from there.
pub fn steady(firsts: &[&Cell], steps: &[&Affine], work: &Work) -> Decided<Cell> {
    let equations = hull::equations(firsts, gather(steps, |step| moves(step, work))?, work)?;
    let mut bounds = Vec::new();
    let (faces, signs) = (firsts[0].constraints.iter().flat_map(Constraint::half_spaces), 0..firsts[0].dimensions);
    for bound in BTreeSet::from_iter(faces.chain(signs.map(Form::dimension))).into_iter().map(Form::non_negative) {
        let implied = gather(firsts, |first| Ok(vec![first.implies(&bound, work)?]))?;
        bounds.extend((!implied.contains(&false)).then_some(bound));
    }
    // It goes round the steps until each has kept all the bounds.
    let (all, mut keeping) = (Cell::all(firsts[0].dimensions), 0);
    for step in steps.iter().cycle() {
        work.spend(1 + bounds.len() / 8)?;
        // The bounds on other counters would only slow the solver.
        let (count, used) = (bounds.len(), used_by(step));
        let is_near = |bound: &Constraint| bound.form.terms().any(|(dimension, _)| used.contains(&dimension));
        let premises = Vec::from_iter(bounds.iter().filter(|bound| is_near(bound)).chain(&step.guard).cloned());
        if let Some(enabled) = all.and(&premises, work)? {
            bounds = gather(bounds, |bound| {
                let is_kept = !is_near(&bound) || enabled.implies(&bound.after(&step.values)?, work)?;
                Ok(Vec::from_iter(is_kept.then_some(bound)))
            })?;
        }
        keeping = if bounds.len() == count { keeping + 1 } else { 0 };
        if keeping == steps.len() {
            break;
        }
    }
    Ok(all.and(&[equations, bounds].concat(), work)?.expect("it has the first states"))
}

/// The dimensions that a step changes, or reads for its guard or a change.
fn used_by(step: &Affine) -> BTreeSet<usize> {
    let changes = || step.values.iter().enumerate().filter(|(dimension, value)| **value != Form::dimension(*dimension));
    let forms = changes().map(|(_, value)| value).chain(step.guard.iter().map(|one| &one.form));
    forms.flat_map(Form::terms).map(|(read, _)| read).chain(changes().map(|(changed, _)| changed)).collect()
}

/// Vectors of which every change that a step makes is a combination.
fn moves(step: &Affine, work: &Work) -> Decided<Vec<Form>> {
    work.spend(step.values.len())?;
    let mut vectors = BTreeMap::new();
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
