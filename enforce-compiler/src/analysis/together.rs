//! The calls that no one machine of a gate rules out, but all of them together do. It searches their product.

use super::gate;
use crate::automata::{Automaton, Context, State, step_together};
use crate::collections::{Gather, Interner, PushAll};
use crate::diagram::TupleMemo;
use crate::plan::{Action, Hopeless, Judgement, Machine};

/// Each case becomes an arm in generated code.
const MOST_STATES: usize = 256;

/// Those cases, each with the state of every machine. `automata` are the `machines` before they were written down.
pub fn hopeless(
    context: &mut Context,
    automata: &[Automaton],
    machines: &mut [Machine],
) -> Vec<(Vec<usize>, Hopeless)> {
    let can_be_stuck = |machine: &Machine| !machine.prospects.can_need_steps.is_empty();
    let has_deadline = automata.iter().flat_map(|one| &one.states).any(|state| !state.label.deadlines.is_empty());
    if !context.plan.is_gate() || machines.len() < 2 || has_deadline || !machines.iter().any(can_be_stuck) {
        return Vec::new();
    }
    let actions = context.plan.actions.len();
    let found = product(context, automata).map(|(product, tuples)| (gate::prospects(context, &product), tuples));
    context.plan.actions.truncate(actions);
    let Some((prospects, tuples)) = found else { return Vec::new() };
    machines[0].prospects.can_be_hopeless.push_all(prospects.can_be_hopeless);
    let is_known = |(states, case): &(Vec<usize>, Hopeless)| {
        let mut own = machines.iter().zip(states).flat_map(|(machine, &state)| {
            machine.prospects.hopeless.iter().filter(move |own| (own.state, own.event) == (state, case.event))
        });
        own.any(|own| own.guard == case.guard)
    };
    prospects
        .hopeless
        .into_iter()
        .map(|case| (tuples[case.state].clone(), case))
        .filter(|case| !is_known(case))
        .gather()
}

/// The automaton that allows what all do, and the states that each of its own stands for; nothing if it is too large.
fn product(context: &mut Context, automata: &[Automaton]) -> Option<(Automaton, Vec<Vec<usize>>)> {
    let (mut product, mut tuples) = (Automaton::new(context.plan.events.len()), Interner::default());
    product.followed_clocks = automata.iter().fold(0, |all, one| all | one.followed_clocks);
    context.diagrams.renew_budget();
    let Context { spec, diagrams, .. } = context;
    let (refused, mut memo) = (product.leaf(diagrams, 0, Judgement::Violates, None), TupleMemo::default());
    let machines: Vec<_> = automata.iter().gather();
    tuples.intern(vec![0; automata.len()]);
    while let Some(states) = tuples.get(product.states.len()).cloned() {
        product.states.push(State::new(true));
        for event in 0..product.events {
            let cell = step_together(diagrams, &machines, (&states, event), &mut memo, &mut |diagrams, edges| {
                if edges.iter().any(|edge| edge.judgement != Judgement::Fine) {
                    return refused;
                }
                let actions = edges.iter().filter_map(|edge| edge.action);
                let resets = actions.flat_map(|action| spec.plan.actions[action as usize].resets.clone()).gather();
                let action = spec.plan.add_action(Action { resets, ..Action::default() });
                let target = tuples.intern(edges.iter().map(|edge| edge.target as usize).gather());
                product.leaf(diagrams, target, Judgement::Fine, Some(action))
            });
            product.cells.push(cell);
        }
        (tuples.len() <= MOST_STATES && diagrams.within_budget().is_ok()).then_some(())?;
    }
    Some((product, tuples.into_vec()))
}
