//! What `halt` and `suppress` must refuse, and whether they can do their job at all.
//!
//! Both can only refuse controllable events, so the game is one of safety: a step is risky if uncontrollable events
//! could lead from it to a violation. They can violate the product only by violating one machine, so each is solved alone.

use super::reach::{Reach, Via};
use super::witness::{self, Goal};
use super::{Part, product, verdicts};
use crate::automata::{Automaton, Context, Sized};
use crate::diagram::{Diagram, Memo};
use crate::plan::Judgement;

/// Why `halt` and `suppress` cannot enforce a property.
pub struct Obstacle {
    pub reason: String,
    pub notes: Vec<String>,
    pub help: &'static str,
}

/// Marks the risky steps of every part, or says why that is not enough.
pub fn prepare(context: &mut Context<'_>, parts: &mut [Part]) -> Sized<Result<(), Obstacle>> {
    for Part { requirement, automaton, .. } in parts.iter_mut() {
        let blame = format!("the requirement is `{}`", context.plan.requirements[*requirement].text);
        let obstacle = |reason: &str, trace: Option<String>, help| {
            let notes = [blame].into_iter().chain(trace.map(|trace| format!("this trace violates it: {trace}")));
            Ok(Err(Obstacle { reason: reason.into(), notes: notes.collect(), help }))
        };
        if !mark_risky(context, automaton)? {
            let trace = witness::trace(context, automaton, Via::Uncontrollable, Goal::Violation);
            let help = "make one of those events controllable, or remove the `enforce` line to only report it";
            return obstacle("uncontrollable events can force a violation", trace, help);
        }
        if automaton.states.iter().any(|state| state.label.deadline.is_some()) {
            let reach = Reach::new(context, automaton)?;
            let overdue = verdicts::overdue(context, automaton, &reach)?;
            if reach.is_reachable(context, &overdue, Via::Admitted)? {
                let trace = witness::trace(context, automaton, Via::Admitted, Goal::Waiting(&overdue));
                let help = "refusing events cannot meet a deadline; remove the `enforce` line to only report it";
                return obstacle("time alone can violate it", trace, help);
            }
        }
    }
    if can_be_satisfied(context, parts)? {
        return Ok(Ok(()));
    }
    let example = witness::trace(context, &parts[0].automaton, Via::Admitted, Goal::Step);
    let note = example
        .map(|step| format!("a trace that starts with {step} stays pending, or is violated, however it goes on"));
    let help = "let some finite trace satisfy all its requirements, for example with `weak_next` or `unless`";
    Ok(Err(Obstacle { reason: "no finite trace satisfies it".into(), notes: Vec::from_iter(note), help }))
}

/// Says whether the start is safe.
fn mark_risky(context: &mut Context<'_>, automaton: &mut Automaton) -> Sized<bool> {
    let uncontrollable: Vec<_> =
        (0..context.events).map(|event| Via::Uncontrollable.has_event(context, event)).collect();
    if !uncontrollable.contains(&true) {
        return Ok(true);
    }
    let forced =
        context.regions_of(automaton, &|event| uncontrollable[event], &|edge| edge.judgement == Judgement::Violates);
    let losing = Reach::new(context, automaton)?.leading_to(context, &forced, Via::Uncontrollable)?;
    let mut leaves = Vec::new();
    for number in 0..automaton.edges.len() {
        let edge = automaton.edges[number];
        let is_fine = edge.judgement == Judgement::Fine;
        let risk = if is_fine { context.before(edge, &losing) } else { Diagram::FALSE };
        let risky = automaton.leaf(&mut context.diagrams, edge.target as usize, Judgement::Risky, edge.action);
        let unchanged = context.diagrams.leaf(number);
        leaves.push(context.diagrams.choose(risk, risky, unchanged));
    }
    let mut memo = Memo::default();
    for (cell, _) in automaton.cells.chunks_mut(1).zip(uncontrollable.iter().cycle()).filter(|(_, fixed)| !**fixed) {
        Automaton::replace_edges(&mut context.diagrams, cell, &leaves, &mut memo);
    }
    context.diagrams.within_budget()?;
    Ok(!context.holds_at_start(losing[0]))
}

/// Whether the enforcer lets some accepted trace through. For a formula the empty trace does not count.
fn can_be_satisfied(context: &mut Context<'_>, parts: &[Part]) -> Sized<bool> {
    let accepts = |part: &Part, state: usize| {
        let label = &part.automaton.states[state].label;
        label.accepting || label.settled == Diagram::TRUE
    };
    if parts.iter().all(|part| !part.is_formula && accepts(part, 0)) {
        return Ok(true);
    }
    for part in parts {
        let goal: Vec<_> =
            (0..part.automaton.states.len()).map(|state| Diagram::constant(accepts(part, state))).collect();
        if !Reach::new(context, &part.automaton)?.is_reachable(context, &goal, Via::Admitted)? {
            return Ok(false);
        }
    }
    let machines: Vec<_> = parts.iter().map(|part| &part.automaton).collect();
    let all_accept = |states: &[usize]| parts.iter().zip(states).all(|(part, &state)| accepts(part, state));
    Ok(product::reaches(context, &machines, Via::Admitted, &all_accept) != Some(false))
}
