//! The table that `delay`, `transaction`, `insert` and `shield` run on, or why they cannot enforce a property.

mod joint;
mod moves;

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

fn unfit_declarations(plan: &Plan, mechanism: Mechanism) -> Option<Obstacle> {
    let unsupported = |what: &str| {
        let help = "use `enforce suppress`, or remove the `enforce` line to only report it";
        Some(Obstacle::whole(&format!("{what} are not supported yet under it"), help))
    };
    let is_decided = |event: &&crate::plan::Event| event.controllable || mechanism == Mechanism::Shield;
    if let Some(key) = plan.key()
        && let Some(event) = plan.events.iter().filter(is_decided).find(|event| !event.has(key))
    {
        let reason = format!("`{}` does not bind `{}`", event.name, plan.inputs[key].name);
        Some(Obstacle::whole(&reason, "each binding is corrected on its own, so the event must say which it is for"))
    } else if !plan.variables.is_empty() {
        unsupported("variables")
    } else if plan.has_creation() {
        unsupported("`creation` events")
    } else if mechanism == Mechanism::Transaction && plan.events.iter().any(|event| !event.controllable) {
        unsupported("uncontrollable events")
    } else if matches!(mechanism, Mechanism::Transaction | Mechanism::Shield) && plan.is_timed() {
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
    } else if mechanism == Mechanism::Insert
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
        moves::write(context, &parts, &joint, mechanism)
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
    table.driver = if is_monotone(&table) { Driver::Earliest } else { Driver::Zones };
    if !table.limits.is_empty() && (table.driver == Driver::Zones || mechanism != Mechanism::Delay) {
        let help = "under `delay`, a `count` can stand beside other lower bounds on time, in a property that no \
            uncontrollable event can leave pending or violate";
        Err(Obstacle::whole("it cannot follow a `count` here", help))
    } else if table.driver == Driver::Zones && table.clocks > limits::ZONE_CLOCKS {
        Err(too_large())
    } else if plan.key().is_some() && table.reads_clocks[0] {
        let help = "a binding's clocks start at its first event, which may be held; reset each clock before reading it";
        Err(Obstacle::whole("it reads a clock that was never reset", help))
    } else if mechanism == Mechanism::Insert && table.listed.iter().any(|&event| table.asked[event as usize] != 0) {
        Err(Obstacle::whole("an inserted event's key is tested", "test the key on other events only"))
    } else if mechanism == Mechanism::Insert && !Game::new(&table.rules()).meets_deadlines(&table.rules()) {
        let help = "list an event that meets the deadline, and allow it up to the last instant";
        Err(Obstacle::whole("a deadline can come that the listed events cannot meet", help))
    } else {
        Ok(table)
    }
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
