//! The table that `delay`, `transaction`, `insert` and `shield` run on, or why they cannot enforce a property.

mod joint;
mod moves;
mod prediction;
mod start;

pub use moves::is_question;

use super::enforce::{self, Obstacle};
use super::ranges::Purpose;
use super::{Parts, Source, translate};
use crate::automata::{Context, Sized};
use crate::plan::{Driver, InputKind, Mechanism, Plan, Table};
use crate::{Depth, limits};
use enforce_runtime::correct::Game;
use joint::Joint;

/// The table for `mechanism`. It is built from `parts`, unless there are ranges to translate in another way.
pub fn build(
    context: &mut Context,
    parts: Parts,
    (ranged, bodies): Source<'_>,
    mechanism: Mechanism,
) -> Sized<Result<Table, Obstacle>> {
    if let Some(obstacle) = unfit_declarations(&context.plan, mechanism) {
        return Ok(Err(obstacle));
    }
    let Some(spec) = ranged else { return tabulate(context, parts, mechanism) };
    let attempt = |purpose| match translate(spec.clone(), bodies, Depth::Plan, purpose) {
        Ok((mut context, parts)) => tabulate(&mut context, parts, mechanism),
        Err(_) => Ok(Err(too_large())),
    };
    // Windows need no clock and no state, but only the cheap driver can follow them.
    match mechanism {
        Mechanism::Delay => match attempt(Purpose::Windows)? {
            Ok(table) if table.driver == Driver::Earliest => Ok(Ok(table)),
            _ => attempt(Purpose::Clocks),
        },
        _ => attempt(Purpose::Clocks),
    }
}

fn too_large() -> Obstacle {
    let (states, questions, clocks) = (limits::JOINT_STATES, limits::QUESTIONS, limits::ZONE_CLOCKS);
    Obstacle::whole("its requirements together are past the size budget", "split it into several properties").note(
        format!("that is {states} states, {questions} conditions, and {clocks} clocks where one has an upper bound"),
    )
}

/// An event that a mechanism which corrects would have to decide on for every binding at once.
pub fn unbound_event(plan: &Plan, mechanism: Mechanism) -> Option<Obstacle> {
    let key = plan.key().filter(|_| mechanism.corrects())?;
    let mut decided = plan.events.iter().filter(|event| event.controllable || mechanism == Mechanism::Shield);
    let reason = format!("`{}` does not bind `{}`", decided.find(|event| !event.has(key))?.name, plan.inputs[key].name);
    Some(Obstacle::whole(&reason, "each binding is corrected on its own, so the event must say which it is for"))
}

fn unfit_declarations(plan: &Plan, mechanism: Mechanism) -> Option<Obstacle> {
    let unsupported = |what: &str| {
        let help = "use `enforce suppress`, or remove the `enforce` line to only report it";
        Some(Obstacle::whole(&format!("{what} are not supported yet under it"), help))
    };
    if !plan.variables.is_empty() {
        unsupported("variables")
    } else if mechanism == Mechanism::Transaction && plan.is_timed() && plan.events.iter().any(|one| !one.controllable)
    {
        unsupported("clocks together with uncontrollable events")
    } else if mechanism == Mechanism::Shield && plan.is_timed() {
        unsupported("clocks and ranges")
    } else if mechanism == Mechanism::Insert {
        let mut arguments = plan
            .listed
            .iter()
            .flat_map(|&event| plan.events[event].arguments.iter().map(move |one| (event, one.input)));
        let (event, input) = arguments.find(|&(_, input)| plan.inputs[input].kind != InputKind::Key)?;
        let reason = format!("it has no value for `{}` of `{}`", plan.inputs[input].name, plan.events[event].name);
        Some(Obstacle::whole(&reason, "insert only events that carry nothing but their key"))
    } else {
        None
    }
}

fn tabulate(context: &mut Context, mut parts: Parts, mechanism: Mechanism) -> Sized<Result<Table, Obstacle>> {
    if let Some(obstacle) = enforce::circuit_in_the_way(context, &parts) {
        return Ok(Err(obstacle));
    } else if mechanism == Mechanism::Transaction
        && let Some(obstacle) = enforce::mark_risks(context, &mut parts)?
    {
        return Ok(Err(obstacle));
    }
    let reserve = context.diagrams.reserve_budget(limits::JOINT_WORK);
    let table = Joint::of(context, &parts).ok_or_else(too_large).and_then(|mut joint| {
        if mechanism == Mechanism::Shield && !joint.keep_shielded(context) {
            let help = "list more signals, or weaken what the requirements demand of the others";
            return Err(Obstacle::whole("the other signals can force a violation", help));
        }
        let table = moves::write(context, &parts, &joint, mechanism)?;
        prediction::add(context, &parts, &joint, table, mechanism)
    });
    let is_complete = context.diagrams.within_budget().is_ok();
    context.diagrams.restore_budget(reserve);
    Ok(if is_complete {
        table.and_then(|table| choose_driver(&context.plan, table, mechanism))
    } else {
        Err(too_large())
    })
}

fn choose_driver(plan: &Plan, mut table: Table, mechanism: Mechanism) -> Result<Table, Obstacle> {
    start::complete(plan, &mut table);
    table.driver = if is_monotone(&table) { Driver::Earliest } else { Driver::Zones };
    if !table.limits.is_empty()
        && (table.driver == Driver::Zones || mechanism != Mechanism::Delay || plan.has_creation())
    {
        let help = "`delay` follows a `count` if time sets only lower bounds, there is no `creation` event, and no \
            uncontrollable event can leave the property pending or violate it";
        Err(Obstacle::whole("it cannot follow a `count` here", help))
    } else if table.driver == Driver::Zones && table.clocks > limits::ZONE_CLOCKS {
        Err(too_large())
    } else {
        (mechanism == Mechanism::Insert).then(|| unfit_insertions(plan, &table)).flatten().map_or(Ok(table), Err)
    }
}

fn unfit_insertions(plan: &Plan, table: &Table) -> Option<Obstacle> {
    let (rules, game) = (table.rules(), Game::new(&table.rules()));
    let (reason, help) = if table.listed.iter().any(|&event| table.asked[event as usize] != 0) {
        ("an inserted event's key is tested", "test the key on other events only")
    } else if !game.meets_deadlines(&rules) {
        let help = "list an event that meets the deadline, and allow it up to the last instant";
        ("a deadline can come that the listed events cannot meet", help)
    } else if !game.starts_in(&game.defensible(&rules)[0]) {
        ("uncontrollable events can put acceptance out of reach", "make one of those events controllable")
    } else if table.driver == Driver::Zones && is_owed_to_every_key(plan, table) {
        ("events that bind no key can leave every binding pending", "let the event that starts the wait bind the key")
    } else {
        return None;
    };
    Some(Obstacle::whole(reason, help))
}

/// Whether events that bind no key can lead to a state that is not accepting.
fn is_owed_to_every_key(plan: &Plan, table: &Table) -> bool {
    let broadcasts =
        || (0..plan.events.len()).filter(|&event| plan.key().is_some_and(|key| !plan.events[event].has(key)));
    let (mut seen, mut stack) = (vec![false; table.accepting.len()], vec![0]);
    while let Some(state) = stack.pop() {
        let targets = broadcasts().flat_map(|event| table.moves_of(state, event)).filter_map(|step| step.target);
        stack.extend(
            targets.map(|target| target as usize).filter(|&target| !std::mem::replace(&mut seen[target], true)),
        );
    }
    seen.iter().zip(&table.accepting).any(|(&seen, &accepting)| seen && !accepting)
}

/// Whether the earliest date is always the best: time only opens moves, and no wait is a risk.
fn is_monotone(table: &Table) -> bool {
    if table.constraints.is_empty() && table.limits.is_empty() {
        return true;
    }
    let has_one_effect = |cell: &[u32]| {
        let moves = &table.moves[cell[0] as usize..cell[1] as usize];
        moves.iter().all(|one| {
            let mut rivals = moves.iter().filter(|other| one.yes & other.no == 0 && one.no & other.yes == 0);
            one.target.is_some() && rivals.all(|other| (other.target, other.resets) == (one.target, one.resets))
        })
    };
    table.constraints.iter().all(|constraint| constraint.plus.is_none())
        && table.cells.windows(2).all(has_one_effect)
        && !(table.controllable.contains(&false) && table.accepting.contains(&false))
}
