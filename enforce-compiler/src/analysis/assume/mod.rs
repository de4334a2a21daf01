//! Earlier verdicts from assumptions.
//!
//! A requirement's machines are replaced by their `product` with those of the assumptions, in which `futures` finds
//! what can still come of each state. Whatever cannot be followed exactly counts as possible, so no verdict is wrong.

mod futures;
mod product;

use super::{Part, Parts};
use crate::automata::{Automaton, Context, Graph, Sized, formula};
use crate::check::{Body, Demands, Formula, FormulaId, Formulas};
use crate::collections::{Gather, Order};
use crate::diagram::{Diagram, Memo};
use crate::limits;
use crate::plan::{Ages, Judgement, Test};
use product::{Factors, Product};

/// Takes the machines of the requirements and the assumptions out of `parts`, in the plan's order.
pub fn machines(context: &mut Context, parts: &mut Parts, bodies: &[Body]) -> Vec<Part> {
    // An enforcer's machines follow its output, of which nothing is assumed.
    let assumed = if context.plan.mechanism.is_none() { usable(context, parts) } else { Vec::new() };
    let mut all = std::mem::take(&mut parts.machines);
    if !assumed.is_empty() {
        let reserve = context.diagrams.reserve_budget(limits::JOINT_WORK);
        let decide_earlier = |own: &[Part]| {
            let in_circuit = parts.circuits.iter().any(|(circuit, _)| circuit.requirement == own[0].requirement);
            let earlier = (!in_circuit && are_plain(context, own)).then(|| foresee(context, own, &assumed, bodies));
            match earlier {
                Some(Ok(Some(automaton))) => vec![Part { automaton, ..own[0].clone() }],
                _ => own.to_vec(),
            }
        };
        all = all.chunk_by(|one, other| one.requirement == other.requirement).flat_map(decide_earlier).gather();
        context.diagrams.restore_budget(reserve);
    }
    all.append(&mut parts.assumed_machines);
    all.order_by_key(|part| part.requirement);
    all
}

/// The machines of the assumptions that conclusions can be drawn from.
pub fn usable(context: &Context, parts: &Parts) -> Vec<Part> {
    let in_circuit = |own: &[Part]| parts.assumed_circuits.iter().any(|one| one.requirement == own[0].requirement);
    let assumptions = parts.assumed_machines.chunk_by(|one, other| one.requirement == other.requirement);
    assumptions.filter(|own| !in_circuit(own) && are_plain(context, own)).flatten().cloned().gather()
}

/// Whether each step's event and data alone decide where the machines go, and they change nothing else.
fn are_plain(context: &Context, parts: &[Part]) -> bool {
    parts.iter().all(|Part { automaton, is_undecided, .. }| {
        let graph = Graph::new(&context.diagrams, automaton);
        let mut tests = graph.decisions.iter().map(|decision| &context.conditions[decision.condition as usize].test);
        tests.all(|test| matches!(test, Test::Data(term) if term.is_question()))
            && !is_undecided
            && graph.edges.iter().all(|edge| edge.action.is_none())
            && automaton.states.iter().all(|one| one.label.deadlines.is_empty() && one.label.settled.is_constant())
    })
}

/// One machine for the requirement of `own`; nothing if it would decide no earlier than they do.
fn foresee(context: &mut Context, own: &[Part], assumed: &[Part], bodies: &[Body]) -> Sized<Option<Automaton>> {
    let (mut witnesses, mut class) = (Vec::new(), [true, false]);
    if let Body::Formula(demands) = &bodies[own[0].requirement] {
        if has_range(&context.formulas, demands) {
            return Ok(None);
        }
        witnesses = monitors_of_both_outcomes(context, demands, assumed, bodies)?;
        class = formula::class_by_syntax(&context.formulas, demands);
    }
    let factors = Factors { own, assumed, witnesses: &witnesses };
    let Product { mut automaton, nodes, plain } = Product::of(context, &factors)?;
    let [can_hold, can_fail] = futures::outcomes(context, &factors, &automaton, &nodes, class);

    let mut is_earlier = false;
    for (number, state) in automaton.states.iter_mut().enumerate() {
        if can_hold[number] && !can_fail[number] && state.label.settled != Diagram::TRUE {
            (state.label.settled, is_earlier) = (Diagram::TRUE, true);
        }
    }
    let (edges, mut leaves) = (automaton.edges.to_vec(), Vec::new());
    for edge in edges {
        // After a violation, reports go on as if nothing were assumed.
        let target = edge.target as usize;
        let is_lost = can_fail[target] && !can_hold[target];
        is_earlier |= is_lost && edge.is_allowed() && !nodes[target].has_failed();
        leaves.push(match is_lost || !edge.is_allowed() {
            true => automaton.leaf(&mut context.diagrams, plain[target], Judgement::Violates, None),
            false => automaton.leaf(&mut context.diagrams, target, Judgement::Fine, None),
        });
    }
    Automaton::replace_edges(&mut context.diagrams, &mut automaton.cells, &leaves, &mut Memo::default());
    context.diagrams.within_budget()?;
    Ok(is_earlier.then_some(automaton))
}

fn has_range(formulas: &Formulas, demands: &Demands) -> bool {
    demands.pieces().any(|piece| formulas.has_range(piece.formula))
}

/// The monitors of the assumed formulas together with `demands`, and with their negation. Unlike a product of
/// monitors, they know what an `eventually` promises.
fn monitors_of_both_outcomes(
    context: &mut Context,
    demands: &Demands,
    assumed: &[Part],
    bodies: &[Body],
) -> Sized<Vec<Automaton>> {
    let mut known = Vec::new();
    for parts in assumed.chunk_by(|one, other| one.requirement == other.requirement) {
        match &bodies[parts[0].requirement] {
            Body::Formula(demands) if !has_range(&context.formulas, demands) => {
                known.push(whole(&mut context.formulas, demands));
            }
            _ => {}
        }
    }
    let holds = whole(&mut context.formulas, demands);
    let outcomes = [holds, context.formulas.not(holds)];
    let monitor = |outcome| {
        let first = vec![context.formulas.and([&known[..], &[outcome]].concat())];
        Ok(formula::translate(context, &Demands { first, always: Vec::new() }, true, false)?.automaton)
    };
    outcomes.into_iter().map(monitor).gather()
}

/// The formula that was split into `demands`.
fn whole(formulas: &mut Formulas, demands: &Demands) -> FormulaId {
    let mut pieces = demands.first.clone();
    if !demands.always.is_empty() {
        let (invariant, anything) = (formulas.and(demands.always.clone()), formulas.constant(true));
        let breach = formulas.not(invariant);
        let some_breach = formulas.add(Formula::Until([anything, breach], Ages::ALL));
        pieces.push(formulas.not(some_breach));
    }
    formulas.and(pieces)
}
