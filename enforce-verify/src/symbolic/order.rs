//! Orders the variables so that those of one transition are close (Aloul, Markov and Sakallah's FORCE).
//!
//! Wide numbers that meet in an expression have their bits interleaved, or else a sum would need a node for each value.

use crate::model::{Claim, Ctl, Expr, Meaning, Model, Transition};
use std::collections::BTreeSet;

const ROUNDS: usize = 64;

/// The variables that a transition reads or assigns, in order of first mention.
fn support(transition: &Transition) -> Vec<usize> {
    let (mut variables, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    let mut note = |variable| variables.extend(seen.insert(variable).then_some(variable));
    transition.guard.variables(&mut note);
    transition.body.iter().for_each(|statement| statement.variables(&mut |variable, _| note(variable)));
    variables
}

/// The variables from the top of the diagrams. Those of one group have their bits interleaved.
pub fn groups(model: &Model) -> Vec<Vec<usize>> {
    let is_wide = |&variable: &usize| model.variables[variable].domain.interval().bits() > u8::BITS;
    let (mut leaders, mut meetings) = (Vec::from_iter(0..model.variables.len()), Vec::new());
    model.initially.iter().for_each(|condition| comparisons(condition, &mut meetings));
    for check in &model.checks {
        match &check.claim {
            Claim::Invariant(condition) => comparisons(condition, &mut meetings),
            Claim::Ctl(formula) => comparisons_of_ctl(formula, &mut meetings),
            Claim::Formula(formula) => formula.atoms.iter().for_each(|atom| {
                if let Meaning::State(condition) = &atom.meaning {
                    comparisons(condition, &mut meetings);
                }
            }),
            Claim::Property => {}
        }
    }
    model.signals.iter().for_each(|signal| comparisons(&signal.value, &mut meetings));
    for meeting in model.transitions.iter().map(support).chain(meetings) {
        let met = BTreeSet::from_iter(meeting.into_iter().filter(is_wide).map(|one| leaders[one]));
        if let Some(&first) = met.first().filter(|_| met.len() > 1) {
            leaders.iter_mut().filter(|leader| met.contains(leader)).for_each(|leader| *leader = first);
        }
    }
    // A group stands where its last member would, below what controls any of them.
    let (order, mut groups) = (order(model), vec![Vec::new(); leaders.len()]);
    order.iter().for_each(|&variable| groups[leaders[variable]].push(variable));
    let ending_in = |&variable: &usize| Some(&groups[leaders[variable]]).filter(|own| own.last() == Some(&variable));
    order.iter().filter_map(ending_in).cloned().collect()
}

/// Adds the variables of each comparison.
fn comparisons(condition: &Expr, all: &mut Vec<Vec<usize>>) {
    if let Expr::Not(_) | Expr::All(_) | Expr::Any(_) = condition {
        return condition.operands().for_each(|operand| comparisons(operand, all));
    }
    let mut variables = Vec::new();
    condition.variables(&mut |variable| variables.push(variable));
    all.push(variables);
}

fn comparisons_of_ctl(formula: &Ctl, all: &mut Vec<Vec<usize>>) {
    match formula {
        Ctl::State(condition) => comparisons(condition, all),
        _ => formula.operands().iter().for_each(|operand| comparisons_of_ctl(operand, all)),
    }
}

fn order(model: &Model) -> Vec<usize> {
    let count = model.variables.len();
    let mut supports: Vec<_> = model.transitions.iter().map(support).collect();
    supports.dedup();
    // It starts from the order of first mention, which puts a process beside what it uses.
    let mut seen = vec![false; count];
    let mentions = supports.iter().flatten().copied().chain(0..count);
    let mut order: Vec<_> = mentions.filter(|&variable| !std::mem::replace(&mut seen[variable], true)).collect();
    let mut best = (f64::MAX, Vec::new());
    for _ in 0..ROUNDS {
        let mut places = vec![0.0; count];
        order.iter().enumerate().for_each(|(place, &variable)| places[variable] = place as f64);
        // Each variable is pulled to the centres of its transitions, and hardest by the small ones.
        let (mut pulls, mut spread) = (Vec::from_iter(places.iter().map(|place| (place * 1e-6, 1e-6))), 0.0);
        for support in supports.iter().filter(|support| support.len() > 1) {
            let (own, weight) = (support.iter().map(|&variable| places[variable]), 1.0 / support.len() as f64);
            spread += (own.clone().fold(0.0, f64::max) - own.clone().fold(f64::MAX, f64::min)) * weight;
            let centre = own.sum::<f64>() * weight;
            support.iter().for_each(|&one| pulls[one] = (pulls[one].0 + centre * weight, pulls[one].1 + weight));
        }
        if spread < best.0 {
            best = (spread, order.clone());
        }
        order.sort_by(|&one, &other| (pulls[one].0 / pulls[one].1).total_cmp(&(pulls[other].0 / pulls[other].1)));
    }
    best.1
}
