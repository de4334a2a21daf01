//! The prospects of a call that waits at a gate.
//!
//! A call's data are fixed while it waits, but the steps that pass it may have any. So the steps that would let it go
//! are grouped by what they ask of its data, and each group is the goal of one backward search. Registers
//! count as free conditions: a call that is found hopeless is, but not the converse.

use super::idle;
use super::reach::{Reach, Via};
use super::region::followed;
use crate::automata::{Automaton, Context, Graph, Sized, TooLarge, Vertex};
use crate::collections::{Gather, Map};
use crate::diagram::{Diagram, Memo, Treat};
use crate::plan::{ClockBound, Edge, Environment, Guard, Hopeless, Judgement, Plan, Prospects};
use crate::plan::{Literal, RegisterKind, Term, TermKind, Test};
use enforce_runtime::Datum;

/// The most conjunctions in one guard.
const MOST_CUBES: usize = 256;

/// The prospects of each event in a minimal automaton whose risky steps are marked.
///
/// A corrector needs none of this, so a search past its budget refuses no property. No call is then found hopeless.
pub fn prospects(context: &mut Context, automaton: &Automaton) -> Prospects {
    if !(context.plan.is_gate() || context.plan.has_keys() && context.plan.is_timed()) {
        return Prospects::default();
    }
    let conditions = context.conditions.len();
    context.diagrams.renew_budget();
    let found = if context.plan.is_gate() { search(context, automaton) } else { idle::find(context, automaton) };
    context.diagrams.renew_budget();
    found.unwrap_or_else(|_| {
        context.conditions.truncate(conditions);
        Prospects { can_need_steps: (0..automaton.events).gather(), ..Prospects::default() }
    })
}

fn search(context: &mut Context, automaton: &Automaton) -> Sized<Prospects> {
    let mut prospects = idle::find(context, automaton)?;
    let gated = without_risky_steps(context, automaton);
    let (reach, graph) = (Reach::new(context, &gated)?, Graph::new(&context.diagrams, &gated));
    let mut states = graph.postorder(0..1, &|vertex| !matches!(vertex, Vertex::Edge(edge) if !edge.is_allowed()));
    states.retain(|&vertex| vertex < graph.states);
    let can_expire = gated.states.iter().any(|state| !state.label.deadlines.is_empty());

    for event in 0..gated.events {
        if !context.plan.events[event].controllable {
            continue;
        }
        let hopeless = hopeless(context, &gated, &reach, event)?;
        let mut memo = Memo::default();
        let regions: Vec<_> = hopeless.iter().map(|&one| context.region_of(&gated, one, &|_| true, &mut memo)).gather();
        let is_ever = regions.iter().any(|&region| region != Diagram::FALSE);
        if is_ever && can_expire || reach.is_reachable(context, &regions, Via::Any)? {
            prospects.can_be_hopeless.push(event);
        }
        if can_expire || !time_releases(context, &gated, &states, event) {
            prospects.can_need_steps.push(event);
        }
        for (state, when) in hopeless.into_iter().enumerate().filter(|&(_, when)| when != Diagram::FALSE) {
            let guard = Guard(context.diagrams.cover(when, MOST_CUBES).ok_or(TooLarge::Work)?);
            prospects.hopeless.push(Hopeless { state, event, guard });
        }
        context.diagrams.within_budget()?;
    }
    Ok(prospects)
}

/// The automaton in which the steps that a gate holds back all violate.
fn without_risky_steps(context: &mut Context, automaton: &Automaton) -> Automaton {
    let (mut gated, mut leaves) = (automaton.clone(), Vec::new());
    for &Edge { target, judgement, action } in automaton.edges.iter() {
        let judgement = if judgement == Judgement::Fine { judgement } else { Judgement::Violates };
        leaves.push(gated.leaf(&mut context.diagrams, target as usize, judgement, action));
    }
    Automaton::replace_edges(&mut context.diagrams, &mut gated.cells, &leaves, &mut Memo::default());
    gated
}

/// For each state, the clock values and data with which `event` will never be allowed.
fn hopeless(context: &mut Context, automaton: &Automaton, reach: &Reach, event: usize) -> Sized<Vec<Diagram>> {
    let allowed = allowed(context, automaton, event, &|context, condition| match &context.conditions[condition].test {
        Test::Clock(_) if followed(&context.conditions, automaton, condition as u32).is_some() => Treat::Keep,
        Test::Data(term) if term.is_question() => Treat::Keep,
        Test::Data(term) if term.bounded_count().is_some() && at_rest(&context.plan, term, event) == Some(false) => {
            Treat::Replace(Diagram::FALSE)
        }
        _ => Treat::Exists,
    });
    let mut goals: Map<Vec<Literal>, Vec<Diagram>> = Map::default();
    for (state, &when) in allowed.iter().enumerate() {
        for cube in context.diagrams.cover(when, MOST_CUBES).ok_or(TooLarge::Work)? {
            let is_clock = |literal: &Literal| matches!(context.conditions[literal.condition].test, Test::Clock(_));
            let (clocks, data): (Vec<_>, _) = cube.into_iter().partition(is_clock);
            let goal = &mut goals.or_insert_with(data, || vec![Diagram::FALSE; allowed.len()])[state];
            let region = context.all_of(&clocks);
            *goal = context.diagrams.or(*goal, region);
        }
    }
    let mut hopeless = vec![Diagram::TRUE; allowed.len()];
    for (data, goal) in goals.into_sorted() {
        context.diagrams.spend(automaton.cells.len())?;
        let data = context.all_of(&data);
        for (hopeless, region) in hopeless.iter_mut().zip(reach.leading_to(context, &goal, Via::Any)?) {
            let hope = context.diagrams.and(data, region);
            *hopeless = context.diagrams.and_not(*hopeless, hope);
        }
    }
    Ok(hopeless)
}

/// Whether each of these states allows `event`, whatever its data, when enough time has passed.
fn time_releases(context: &mut Context, automaton: &Automaton, states: &[usize], event: usize) -> bool {
    let allowed = allowed(context, automaton, event, &|context, condition| {
        let value = match &context.conditions[condition].test {
            Test::Clock(bound) => bound.minus.is_none().then_some(false),
            Test::Data(term) => at_rest(&context.plan, term, event),
        };
        value.map_or(Treat::Keep, |value| Treat::Replace(Diagram::constant(value)))
    });
    states.iter().all(|&state| allowed[state] == Diagram::TRUE)
}

/// For each state, when it allows `event`, with each condition treated in this way.
fn allowed(
    context: &mut Context,
    automaton: &Automaton,
    event: usize,
    treat: &dyn Fn(&Context, usize) -> Treat,
) -> Vec<Diagram> {
    let treats: Vec<_> = (0..context.conditions.len()).map(|condition| treat(context, condition)).gather();
    let (is_allowed, mut memo) = (|edge: usize| Diagram::constant(automaton.edges[edge].is_allowed()), Memo::default());
    let cells = (0..automaton.states.len()).map(|state| automaton.row(state)[event]);
    cells.map(|cell| context.diagrams.rewrite(cell, &|number| treats[number as usize], &is_allowed, &mut memo)).gather()
}

/// The value of a boolean term at a step of `event` long after the one before, if that alone decides it.
fn at_rest(plan: &Plan, term: &Term, event: usize) -> Option<bool> {
    fn forgets(plan: &Plan, term: &Term) -> bool {
        match term.kind {
            TermKind::Register(register) => plan.registers[register].setting.ages.ends(),
            TermKind::Input(_) | TermKind::Variable(_) | TermKind::Clock(_) => false,
            _ => term.children().into_iter().all(|child| forgets(plan, child)),
        }
    }
    let value = |is_witness| term.holds(&AtRest { plan, event, is_witness }).ok();
    forgets(plan, term).then(|| value(false).filter(|&one| value(true) == Some(one))).flatten()
}

/// A step whose registers have forgotten all earlier ones.
struct AtRest<'a> {
    plan: &'a Plan,
    event: usize,
    /// Whether the step itself counts, where that depends on its data.
    is_witness: bool,
}

impl Environment for AtRest<'_> {
    fn register(&self, register: usize) -> u64 {
        let register = &self.plan.registers[register];
        let sees_this_step = register.setting.ages.from == 0 && register.kind != RegisterKind::Previous;
        (sees_this_step && register.right.on_event(self.event).unwrap_or(self.is_witness)).into()
    }

    fn event(&self) -> usize {
        self.event
    }

    fn input(&self, _: usize) -> Datum<'_> {
        unreachable!("the term reads only registers")
    }

    fn variable(&self, _: usize) -> Datum<'_> {
        unreachable!("the term reads only registers")
    }

    fn meets(&self, _: &ClockBound) -> bool {
        unreachable!("the term reads only registers")
    }
}
