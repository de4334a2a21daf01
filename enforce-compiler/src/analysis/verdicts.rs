//! Exact verdicts for regexes and automata, over finite continuations and with clocks.

use super::reach::{Reach, Via};
use crate::automata::{Automaton, Context, Sized, State};
use crate::collections::Gather;
use crate::diagram::{Diagram, Memo};
use crate::plan::{Action, Deadline, Edge, Judgement, Window};
use enforce_runtime::zone::{Constraint, Zone, union};

/// Makes each step after which acceptance is out of reach a violation that changes nothing, and gives a deadline to
/// each state from which waiting puts it out of reach. Leaving one of the `undecided` states is as good as acceptance.
pub fn mark_hopeless(context: &mut Context, automaton: &mut Automaton, undecided: &[usize]) -> Sized<()> {
    let mut accepting: Vec<_> = automaton.states.iter().map(|state| Diagram::constant(state.label.accepting)).gather();
    if !undecided.is_empty() {
        let leaving = context.regions_of(automaton, &|_| true, &|edge| edge.is_allowed());
        for &state in undecided.iter() {
            accepting[state] = context.diagrams.or(accepting[state], leaving[state]);
        }
    }
    let live = Reach::new(context, automaton)?.leading_to(context, &accepting, Via::Any)?;
    automaton.states[0].label.doomed = !context.holds_at_start(live[0]);

    let edges = automaton.edges.to_vec();
    let hopeful: Vec<_> = edges.iter().map(|&edge| context.before(automaton.followed_clocks, edge, &live)).gather();
    let graph = crate::automata::Graph::new(&context.diagrams, automaton);
    let mut leaves: Vec<_> = (0..edges.len()).map(|edge| context.diagrams.leaf(edge)).gather();
    for state in 0..graph.states {
        // A violation stays in its own state, so each state needs leaves of its own.
        let stay = automaton.leaf(&mut context.diagrams, state, Judgement::Violates, None);
        let row = state * graph.events..(state + 1) * graph.events;
        for edge in graph.cells[row.clone()].iter().flat_map(|cell| cell.edges_below(&graph.decisions)) {
            let number = automaton.edges.intern(graph.edges[edge as usize]);
            let unchanged = context.diagrams.leaf(number);
            leaves[number] = context.diagrams.choose(hopeful[number], unchanged, stay);
        }
        Automaton::replace_edges(&mut context.diagrams, &mut automaton.cells[row], &leaves, &mut Memo::default());
        context.diagrams.within_budget()?;
    }

    let mut expired = None;
    for (state, &region) in live.iter().enumerate().filter(|(_, region)| !region.is_constant()) {
        let windows = windows(context, automaton.followed_clocks, region);
        if windows.iter().any(|window| !window.limits.is_empty()) {
            let target = *expired.get_or_insert_with(|| {
                let mut sink = State { name: "Expired".into(), ..State::new(true) };
                sink.label.doomed = true;
                automaton.add_sink(&mut context.diagrams, sink) as u32
            });
            automaton.states[state].label.deadlines.push(Deadline { windows, target });
        }
    }
    Ok(context.diagrams.within_budget()?)
}

/// The zones of a region that is closed under going back in time.
fn windows(context: &mut Context, clocks: u64, region: Diagram) -> Vec<Window> {
    let mut union = Vec::new();
    for part in context.zones(clocks, region) {
        union::insert(&mut union, &part.past());
    }
    let window = |zone: &Zone| {
        let (mut open_if, mut limits) = (Vec::new(), Vec::new());
        for constraint in zone.constraints() {
            match (constraint.plus, constraint.minus) {
                (Some(clock), None) => limits.push((clock, u64::try_from(constraint.at_most).unwrap_or(u64::MAX))),
                (Some(_), Some(_)) => open_if.push(context.literal(constraint)),
                (None, _) => {}
            }
        }
        Window { open_if, limits }
    };
    union.iter().map(window).gather()
}

/// Finds the clock values at which no continuation can violate, overflow or leave acceptance, or come to an `undecided` state.
pub fn mark_settled(context: &mut Context, automaton: &mut Automaton, undecided: &[usize]) -> Sized<()> {
    let can_fault: Vec<_> = context.plan.actions.iter().map(Action::can_fault).gather();
    let breaks = |edge: Edge| {
        edge.judgement == Judgement::Violates || edge.action.is_some_and(|action| can_fault[action as usize])
    };
    let mut breaking = context.regions_of(automaton, &|_| true, &breaks);
    for (region, state) in breaking.iter_mut().zip(&automaton.states) {
        *region = if state.label.accepting { *region } else { Diagram::TRUE };
    }
    for &state in undecided.iter() {
        breaking[state] = Diagram::TRUE;
    }
    let breakable = Reach::new(context, automaton)?.leading_to(context, &breaking, Via::Any)?;
    for (state, region) in automaton.states.iter_mut().zip(breakable) {
        state.label.settled = context.complement(automaton.followed_clocks, region);
    }
    Ok(context.diagrams.within_budget()?)
}

/// For each state, the clock values at which a deadline has passed.
pub fn overdue(context: &mut Context, automaton: &Automaton) -> Vec<Diagram> {
    let mut passed = |deadline: &Deadline| {
        let in_time = deadline.windows.iter().fold(Diagram::FALSE, |any, window| {
            let limits = window.limits.iter().map(|&(clock, nanos)| Constraint {
                plus: Some(clock),
                minus: None,
                at_most: nanos.into(),
            });
            let literals: Vec<_> =
                limits.map(|limit| context.literal(limit)).chain(window.open_if.iter().copied()).gather();
            let open = context.all_of(&literals);
            context.diagrams.or(any, open)
        });
        context.diagrams.not(in_time)
    };
    let by_state: Vec<Vec<_>> =
        automaton.states.iter().map(|state| state.label.deadlines.iter().map(&mut passed).gather()).gather();
    by_state
        .into_iter()
        .map(|all| all.into_iter().fold(Diagram::FALSE, |any, one| context.diagrams.or(any, one)))
        .gather()
}
