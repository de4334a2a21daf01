//! The table that `delay`, `transaction`, `insert` and `shield` run on, or why they cannot enforce a property.

mod clocks;
mod driver;
mod insertions;
mod joint;
mod moves;
mod prediction;
mod queues;
mod safety;
mod start;
mod unfold;

pub use queues::solve;
pub use safety::is_safe_at_start;

use super::enforce::{self, Obstacle};
use super::ranges::Purpose;
use super::{Parts, Source, translate};
use crate::automata::Context;
use crate::plan::{Driver, InputKind, Mechanism, Plan, Table};
use crate::{Depth, limits};
use enforce_runtime::Time;
use enforce_runtime::correct::solver::{Game, Region};
use enforce_runtime::zone::Zone;
use joint::Joint;

/// The table for `mechanism`, with its queues still to [`solve`]. It is built from `parts`, unless there are ranges to
/// translate in another way, with at most so much `work` on diagrams.
pub fn build(
    context: &mut Context,
    parts: Parts,
    (ranged, bodies): Source<'_>,
    (mechanism, work): (Mechanism, u64),
) -> Result<Table, Obstacle> {
    if let Some(obstacle) = unfit_insertion(&context.plan, mechanism) {
        return Err(obstacle);
    }
    // Limits need no clock and no state, but only the cheap driver of a queue can follow them.
    let by_any_means = |context: &mut Context, parts: Parts| {
        if holds_events(mechanism) && !context.plan.registers.is_empty() {
            match tabulate(context, parts.clone(), (mechanism, work), true) {
                Ok(table) if table.driver == Driver::Earliest || table.limits.is_empty() => return Ok(table),
                _ => {}
            }
        }
        tabulate(context, parts, (mechanism, work), false)
    };
    let Some(spec) = ranged else { return by_any_means(context, parts).and_then(fitting) };
    let translated = |purpose| translate(spec.clone(), bodies, Depth::Plan, purpose).ok();
    if let Some((mut context, parts)) = holds_events(mechanism).then(|| translated(Purpose::Windows)).flatten()
        && let Ok(table @ Table { driver: Driver::Earliest, .. }) =
            tabulate(&mut context, parts, (mechanism, work), true)
    {
        return Ok(table);
    }
    let Some((mut context, parts)) = translated(Purpose::Clocks) else { return Err(too_large()) };
    by_any_means(&mut context, parts).and_then(fitting)
}

/// Whether `mechanism` has a queue.
pub fn holds_events(mechanism: Mechanism) -> bool {
    matches!(mechanism, Mechanism::Delay | Mechanism::Transaction)
}

fn too_large() -> Obstacle {
    let (states, questions, clocks) = (limits::JOINT_STATES, limits::QUESTIONS, limits::ZONE_CLOCKS);
    Obstacle::whole("its requirements together are past the size budget", "split it into several properties").note(
        format!("that is {states} states, {questions} conditions, and {clocks} clocks where one has an upper bound"),
    )
}

/// An event that a mechanism which corrects would have to decide on for every binding at once.
pub fn unbound_event(plan: &Plan, mechanism: Mechanism) -> Option<Obstacle> {
    let decided =
        (0..plan.events.len()).filter(|&event| plan.events[event].controllable || mechanism == Mechanism::Shield);
    let (event, key) =
        decided.filter(|_| mechanism.corrects()).find_map(|event| Some((event, plan.missing_key(event)?)))?;
    let reason = format!("`{}` does not bind `{}`", plan.events[event].name, plan.inputs[key].name);
    Some(Obstacle::whole(&reason, "each binding is corrected on its own, so the event must say which it is for"))
}

fn unfit_insertion(plan: &Plan, mechanism: Mechanism) -> Option<Obstacle> {
    let listed = plan.listed.iter().filter(|_| mechanism == Mechanism::Insert);
    let mut arguments =
        listed.flat_map(|&event| plan.events[event].arguments.iter().map(move |one| (event, one.input)));
    let (event, input) = arguments.find(|&(_, input)| plan.inputs[input].kind != InputKind::Key)?;
    let reason = format!("it has no value for `{}` of `{}`", plan.inputs[input].name, plan.events[event].name);
    Some(Obstacle::whole(&reason, "insert only events that carry nothing but their key"))
}

/// A transaction that has begun to go out can be broken by an uncontrollable event, and then nothing meets its deadline.
fn unfit_transaction(context: &Context, parts: &Parts) -> Option<Obstacle> {
    context.plan.events.iter().find(|event| !event.controllable)?;
    let mut states =
        parts.machines.iter().flat_map(|part| part.automaton.states.iter().map(move |state| (part, state)));
    let (part, _) = states.find(|(_, state)| !state.label.deadlines.is_empty())?;
    let reason = "an uncontrollable event could break a transaction that has a deadline";
    Some(Obstacle::new(context, part.requirement, reason, None, "use `enforce delay`, which plans for such events"))
}

fn tabulate(
    context: &mut Context,
    parts: Parts,
    (mechanism, work): (Mechanism, u64),
    keeps_limits: bool,
) -> Result<Table, Obstacle> {
    if let Some(obstacle) = enforce::circuit_in_the_way(context, &parts) {
        return Err(obstacle);
    } else if mechanism == Mechanism::Transaction
        && let Some(obstacle) = unfit_transaction(context, &parts)
    {
        return Err(obstacle);
    }
    let (reserve, conditions) = (context.diagrams.reserve_budget(work), context.conditions.len());
    let table = multiply(context, &parts, keeps_limits).and_then(|mut joint| {
        if mechanism == Mechanism::Shield && joint.clocks == 0 && !joint.keep_shielded(context) {
            return Err(safety::cannot_shield());
        }
        let table = moves::write(context, &parts, &joint, mechanism)?;
        prediction::add(context, &parts, &joint, table, mechanism)
    });
    let is_complete = context.diagrams.within_budget().is_ok();
    context.diagrams.restore_budget(reserve);
    // The conditions that were added on the way are in the table, and are no part of the machines.
    context.conditions.truncate(conditions);
    if is_complete { complete(&context.plan, table?, mechanism) } else { Err(too_large().for_lack_of_work()) }
}

fn multiply(context: &mut Context, parts: &Parts, keeps_limits: bool) -> Result<Joint, Obstacle> {
    let machines = joint::smallest(context, parts).ok_or_else(too_large)?;
    match unfold::is_needed(context, &machines, keeps_limits) {
        true => unfold::product(context, parts, &machines, keeps_limits),
        false => Joint::of(context, &machines).ok_or_else(too_large),
    }
}

/// Adds the start, chooses the driver, and solves the mechanisms that hold nothing.
fn complete(plan: &Plan, mut table: Table, mechanism: Mechanism) -> Result<Table, Obstacle> {
    start::add(plan, &mut table);
    let is_uncontrollable = |&cell: &usize| !table.controllable[cell % plan.events.len()];
    let mut cells = (0..table.cells.len() - 1).filter(is_uncontrollable);
    if cells.any(|cell| {
        table.moves_of(cell / plan.events.len(), cell % plan.events.len()).iter().any(|step| step.limits != 0)
    }) {
        // No game foresees a limit. The next attempt has clocks in its place.
        return Err(too_large());
    } else if holds_events(mechanism) {
        (mechanism == Mechanism::Transaction && table.controllable.contains(&false))
            .then(|| safety::keep_legal(&mut table))
            .transpose()?;
        table.driver = driver::cheapest(&table);
    } else if mechanism == Mechanism::Shield {
        (table.clocks > 0).then(|| safety::keep_shielded(&mut table)).transpose()?;
        // Its moves say it all.
        table.solution = Some(Default::default());
    } else if mechanism == Mechanism::Insert {
        table.solution = Some(insertions::solve(plan, &table)?);
    }
    clocks::describe(plan, &mut table);
    Ok(table)
}

/// The table, unless dates would be planned over too many clocks.
fn fitting(table: Table) -> Result<Table, Obstacle> {
    let fits =
        table.rules().tested_clocks().count_ones() as usize <= limits::ZONE_CLOCKS && table.clocks < limits::ALL_CLOCKS;
    if fits || table.driver == Driver::Earliest { Ok(table) } else { Err(too_large()) }
}

/// Whether the first position is in `region`.
fn is_at_start(game: &Game, region: &Region) -> bool {
    region[0].iter().any(|zone| zone.includes(&Zone::point(game.arena.clocks, &[], Time::ZERO)))
}
