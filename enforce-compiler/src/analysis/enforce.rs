//! What an enforcer must refuse, and whether refusing can do the job at all.
//!
//! It can only refuse controllable events, so the game is one of safety: a step is risky if uncontrollable events
//! could lead from it to a violation. They can violate the product only by violating one machine, so each is solved alone.

use super::reach::{Reach, Via};
use super::witness::{self, Goal};
use super::{Part, Parts, product, verdicts};
use crate::Diagnostic;
use crate::automata::{Automaton, Context, Graph, Sized, Vertex};
use crate::check::{Formula, FormulaId};
use crate::collections::{Gather, Map};
use crate::diagram::{Diagram, Memo, Treat};
use crate::plan::{Edge, Judgement, Mechanism, RegisterKind, Test};

/// Why a mechanism cannot enforce a property.
pub struct Obstacle {
    reason: String,
    notes: Vec<String>,
    help: &'static str,
    /// Whether a greater budget might have removed it.
    pub lacks_work: bool,
}

impl Obstacle {
    /// One that a requirement is to blame for, perhaps with a trace that violates it.
    pub fn new(
        context: &Context,
        requirement: usize,
        reason: &str,
        trace: Option<String>,
        help: &'static str,
    ) -> Obstacle {
        let blame = format!("the requirement is `{}`", context.plan.requirements[requirement].text);
        let notes = [blame].into_iter().chain(trace.map(|trace| format!("this trace violates it: {trace}")));
        Obstacle { reason: reason.into(), notes: notes.gather(), help, lacks_work: false }
    }

    /// One that the whole property is to blame for.
    pub fn whole(reason: &str, help: &'static str) -> Obstacle {
        Obstacle { reason: reason.into(), notes: Vec::new(), help, lacks_work: false }
    }

    pub fn for_lack_of_work(self) -> Obstacle {
        Obstacle { lacks_work: true, ..self }
    }

    pub fn note(mut self, note: String) -> Obstacle {
        self.notes.push(note);
        self
    }

    pub fn explain(&self, context: &Context, mechanism: Mechanism) -> Diagnostic {
        let message = format!("`{mechanism}` cannot enforce `{}`: {}", context.plan.name, self.reason);
        let error = Diagnostic::error(context.mechanism_span.unwrap_or(context.plan.span), message);
        Diagnostic { notes: self.notes.clone(), ..error.help(self.help) }
    }
}

/// Marks the risky steps of every part, or says why `mechanism` cannot work.
pub fn prepare(context: &mut Context, parts: &mut Parts, mechanism: Mechanism) -> Sized<Result<(), Obstacle>> {
    if let Some(obstacle) = circuit_in_the_way(context, parts) {
        return Ok(Err(obstacle));
    } else if mechanism == Mechanism::Shield {
        return Ok(Ok(()));
    }
    for part in parts.machines.iter().filter(|_| !mechanism.corrects()) {
        if let Some(obstacle) = missed_deadline(context, part)? {
            return Ok(Err(obstacle));
        }
    }
    // This game does not know that an insertion comes before a deadline passes. The table's does.
    let mut states = parts.machines.iter().flat_map(|part| &part.automaton.states);
    let is_left_to_table = mechanism == Mechanism::Insert && states.any(|state| !state.label.deadlines.is_empty());
    if !is_left_to_table && let Some(obstacle) = mark_risks(context, parts)? {
        return Ok(Err(obstacle));
    }
    if can_be_satisfied(context, &parts.machines) {
        return Ok(Ok(()));
    }
    let example = witness::trace(context, &parts.machines[0].automaton, Via::Any, Goal::Step);
    let note = example
        .map(|step| format!("a trace that starts with {step} stays pending, or is violated, however it goes on"));
    let help = "let some finite trace satisfy all its requirements, for example with `weak_next` or `unless`";
    Ok(Err(Obstacle { notes: Vec::from_iter(note), ..Obstacle::whole("no finite trace satisfies it", help) }))
}

pub fn circuit_in_the_way(context: &Context, parts: &Parts) -> Option<Obstacle> {
    let help =
        "give each `eventually` and `until` a range with one end, or say it with `once`, `since` or an `automaton`";
    let (circuit, _) = parts.circuits.first()?;
    Some(Obstacle::new(context, circuit.requirement, "no fixed number of clocks can follow it", None, help))
}

/// Marks the steps after which uncontrollable events could force a violation, unless they can from the start.
fn mark_risks(context: &mut Context, parts: &mut Parts) -> Sized<Option<Obstacle>> {
    let Parts { machines, invariants, .. } = parts;
    machines.iter_mut().find_map(|part| avoid_risks(context, part, invariants).transpose()).transpose()
}

fn missed_deadline(context: &mut Context, Part { automaton, requirement, .. }: &Part) -> Sized<Option<Obstacle>> {
    let overdue = verdicts::overdue(context, automaton);
    if overdue.iter().all(|&region| region == Diagram::FALSE) {
        return Ok(None);
    }
    let late = Reach::new(context, automaton)?.leading_to(context, &overdue, Via::Any)?;
    if !starts_within(context, automaton, &late, Via::Any) {
        return Ok(None);
    }
    let trace = witness::trace(context, automaton, Via::Any, Goal::Waiting(&overdue));
    let help = "refusing events cannot meet a deadline; use `insert` or `delay`, or remove the `enforce` line to only report it";
    Ok(Some(Obstacle::new(context, *requirement, "time alone can violate it", trace, help)))
}

fn avoid_risks(context: &mut Context, part: &mut Part, invariants: &[FormulaId]) -> Sized<Option<Obstacle>> {
    let uncontrollable: Vec<_> =
        (0..context.events).map(|event| Via::Uncontrollable.has_event(context, event)).gather();
    if !uncontrollable.contains(&true) {
        return Ok(None);
    } else if let Some(facts) = &part.grammar {
        return Ok(facts
            .forced
            .clone()
            .map(|trace| forced(context, part, Some(trace).filter(|trace| !trace.is_empty()))));
    }
    let game = with_limits_kept(context, &part.automaton, invariants);
    let violating =
        context.regions_of(&game, &|event| uncontrollable[event], &|edge| edge.judgement == Judgement::Violates);
    if violating.iter().all(|&region| region == Diagram::FALSE) {
        return Ok(None);
    } else if let Some(condition) = register_in_play(context, &game, &uncontrollable) {
        let is_quantified = ["forall ", "exists "].iter().any(|word| condition.starts_with(word));
        let why = if is_quantified { "has a quantifier" } else { "no fixed number of clocks can follow" };
        let reason = format!("uncontrollable events depend on `{condition}`, which {why}");
        let help = "demand it only of controllable events, as in `request -> …`";
        return Ok(Some(Obstacle::new(context, part.requirement, &reason, None, help)));
    }
    let losing = Reach::new(context, &game)?.leading_to(context, &violating, Via::Uncontrollable)?;
    if starts_within(context, &game, &losing, Via::Uncontrollable) {
        let trace = witness::trace(context, &game, Via::Uncontrollable, Goal::Violation);
        return Ok(Some(forced(context, part, trace)));
    }
    mark_risky(context, &mut part.automaton, &losing, &uncontrollable).map(|()| None)
}

fn forced(context: &Context, part: &Part, trace: Option<String>) -> Obstacle {
    let help = "make one of those events controllable, or remove the `enforce` line to only report it";
    Obstacle::new(context, part.requirement, "uncontrollable events can force a violation", trace, help)
}

/// A mechanism that looks ahead needs finitely many states.
pub fn relay_in_the_way(context: &Context, mechanism: Mechanism) -> Option<Obstacle> {
    let relay = context.plan.registers.iter().find(|register| register.kind.is_relay() && mechanism.corrects())?;
    let reason = match relay.kind {
        RegisterKind::Stack(_) => "it cannot plan ahead over a grammar's stack",
        _ => "it cannot plan ahead over the values that a quantifier remembers",
    };
    Some(Obstacle::new(context, relay.requirement, reason, None, "use `suppress` or `halt`"))
}

/// Whether an instance starts in `regions`, or, if it begins with an event, whether a first step `via` leads there.
/// An uncontrollable first step that violates counts too.
fn starts_within(context: &mut Context, automaton: &Automaton, regions: &[Diagram], via: Via) -> bool {
    if !context.plan.starts_at_first_event() {
        return context.holds_at_start(regions[0]);
    }
    let enters = |&edge: &Edge| {
        let region = context.before(automaton.followed_clocks, edge, regions);
        (edge, if edge.is_allowed() { context.holds_at_start(region) } else { matches!(via, Via::Uncontrollable) })
    };
    let entering: Map<_, _> = automaton.edges.iter().map(enters).gather();
    let first: Vec<_> =
        (0..context.events).map(|event| via.has_event(context, event) && context.plan.can_begin(event)).gather();
    let from_start = context.regions_of(automaton, &|event| first[event], &|edge| entering[&edge])[0];
    context.holds_at_start(from_start)
}

/// The automaton as an enforcer's output runs it: `always (count[..w](p) <= n)` stays true at events that are no `p`.
pub fn with_limits_kept(context: &mut Context, automaton: &Automaton, invariants: &[FormulaId]) -> Automaton {
    let limit = |&invariant: &FormulaId| {
        let Formula::Condition(condition) = context.formulas[invariant] else { return None };
        let Test::Data(term) = &context.conditions[condition].test else { return None };
        let register = &context.plan.registers[term.bounded_count()?];
        (register.setting.ages.from == 0).then(|| (condition as u32, register.right.clone()))
    };
    let (limits, mut game): (Vec<_>, _) = (invariants.iter().filter_map(limit).gather(), automaton.clone());
    let leaves: Vec<_> = (0..game.edges.len()).map(|edge| context.diagrams.leaf(edge)).gather();
    for (place, cell) in game.cells.iter_mut().enumerate().filter(|_| !limits.is_empty()) {
        let is_kept = |condition| {
            limits.iter().any(|(limit, counted)| {
                *limit == condition && counted.on_event(place % automaton.events) == Some(false)
            })
        };
        let treat = |condition| if is_kept(condition) { Treat::Replace(Diagram::TRUE) } else { Treat::Keep };
        *cell = context.diagrams.rewrite(*cell, &treat, &|edge| leaves[edge], &mut Memo::default());
    }
    game
}

/// A condition on a register that an uncontrollable event tests. The game cannot foresee its value.
fn register_in_play(context: &Context, game: &Automaton, uncontrollable: &[bool]) -> Option<String> {
    let graph = Graph::new(&context.diagrams, game);
    let passable = |vertex| !matches!(vertex, Vertex::Cell { event } if !uncontrollable[event]);
    graph.postorder(0..graph.states, &passable).into_iter().find_map(|number| {
        let Vertex::Decision(decision) = graph.vertex(number) else { return None };
        let condition = &context.conditions[decision.condition as usize];
        matches!(&condition.test, Test::Data(term) if term.reads_register()).then(|| condition.texts[1].clone())
    })
}

/// Makes the controllable steps into `losing` regions risky.
fn mark_risky(
    context: &mut Context,
    automaton: &mut Automaton,
    losing: &[Diagram],
    uncontrollable: &[bool],
) -> Sized<()> {
    let mut leaves = Vec::new();
    for number in 0..automaton.edges.len() {
        let edge = automaton.edges[number];
        let is_fine = edge.judgement == Judgement::Fine;
        let risk = if is_fine { context.before(automaton.followed_clocks, edge, losing) } else { Diagram::FALSE };
        let risky = automaton.leaf(&mut context.diagrams, edge.target as usize, Judgement::Risky, edge.action);
        let unchanged = context.diagrams.leaf(number);
        leaves.push(context.diagrams.choose(risk, risky, unchanged));
    }
    let mut memo = Memo::default();
    for (cell, _) in automaton.cells.chunks_mut(1).zip(uncontrollable.iter().cycle()).filter(|(_, fixed)| !**fixed) {
        Automaton::replace_edges(&mut context.diagrams, cell, &leaves, &mut memo);
    }
    Ok(context.diagrams.within_budget()?)
}

/// Whether some finite trace is accepted. Each formula, or `undecided` automaton, must accept one that is not empty.
fn can_be_satisfied(context: &mut Context, parts: &[Part]) -> bool {
    let accepts = |part: &Part, state: usize| {
        let label = &part.automaton.states[state].label;
        label.accepting || label.settled == Diagram::TRUE
    };
    let together = |context: &mut Context, parts: &[Part]| {
        let machines: Vec<_> = parts.iter().map(|part| &part.automaton).gather();
        let all_accept = |states: &[usize]| parts.iter().zip(states).all(|(part, &state)| accepts(part, state));
        product::reaches(context, &machines, &all_accept) != Some(false)
    };
    let each = parts.chunks(1).all(|part| !(part[0].is_formula || part[0].is_undecided) || together(context, part));
    each && (parts.iter().all(|part| accepts(part, 0)) || parts.len() == 1 || together(context, parts))
}
