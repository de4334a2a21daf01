//! Where the assumptions let `delay` and `transaction` release early (Pinisetty and others, "Predictive runtime
//! enforcement"): one backward search over the pairs of an input's state and an output's.

use super::joint::{self, Joint};
use super::moves;
use crate::analysis::enforce::Obstacle;
use crate::analysis::{Parts, assume};
use crate::automata::{Context, spread};
use crate::collections::{Gather, PushAll};
use crate::diagram::{Diagram, LEAF, TupleMemo};
use crate::limits;
use crate::plan::{Mechanism, Move, Prediction, Table};

/// The most pairs of states.
const MOST_PAIRS: usize = 1 << 14;

/// Gives `table`, which was written from `output`, a prediction if there is one to make.
pub fn add(
    context: &mut Context,
    parts: &Parts,
    output: &Joint,
    mut table: Table,
    mechanism: Mechanism,
) -> Result<Table, Obstacle> {
    let mut clocks = table.constraints.iter().flat_map(|one| one.plus.into_iter().chain(one.minus));
    let owner = |clock: usize| *context.clock_owners.get(clock)?;
    if clocks.any(|clock| owner(clock).is_some_and(|owner| context.plan.requirements[owner].is_assumed)) {
        let help = "an assumption follows the input and a requirement the output, so give each its own clocks";
        return Err(Obstacle::whole("a requirement reads a clock that an assumption resets", help));
    }
    let is_untimed = table.constraints.is_empty() && table.limits.is_empty();
    if matches!(mechanism, Mechanism::Delay | Mechanism::Transaction)
        && is_untimed
        && !context.plan.has_creation()
        && context.plan.variables.is_empty()
        && !table.controllable.contains(&false)
        && !parts.assumed_machines.is_empty()
    {
        let reserve = context.diagrams.reserve_budget(limits::JOINT_WORK / 2);
        table.prediction = predict(context, parts, output, &mut table, mechanism);
        context.diagrams.restore_budget(reserve);
    }
    Ok(table)
}

/// The prediction, whose questions it adds to `table`; nothing if it is of no use or past the budget.
fn predict(
    context: &mut Context,
    parts: &Parts,
    output: &Joint,
    table: &mut Table,
    mechanism: Mechanism,
) -> Option<Prediction> {
    let assumed = Parts { machines: assume::usable(context, parts), ..Parts::default() };
    let machines = joint::smallest(context, &assumed)?;
    let input = Joint::of(context, &machines)?;
    (input.accepting.len() * output.accepting.len() <= MOST_PAIRS).then_some(())?;
    let sure = sure(context, &input, output, mechanism);
    let is_of_use = sure.iter().zip(output.accepting.iter().cycle()).any(|(&sure, &accepts)| sure && !accepts);
    let own = moves::write(context, &assumed, &input, mechanism).ok().filter(|_| is_of_use)?;
    let first = table.questions.len();
    (context.diagrams.within_budget().is_ok() && first + own.questions.len() <= limits::QUESTIONS).then_some(())?;

    let shift = |bits: u64| bits.checked_shl(first as u32).unwrap_or(0);
    table.questions.push_all(own.questions);
    for (asked, more) in table.asked.iter_mut().zip(own.asked) {
        *asked |= shift(more);
    }
    let moves = own.moves.into_iter().map(|step| Move { yes: shift(step.yes), no: shift(step.no), ..step });
    Some(Prediction { cells: own.cells, moves: moves.gather(), sure })
}

/// For each pair, whether the output comes to acceptance before any input that is allowed can end.
fn sure(context: &mut Context, input: &Joint, output: &Joint, mechanism: Mechanism) -> Vec<bool> {
    let (events, width) = (context.plan.events.len(), output.accepting.len());
    let [can_end, is_hopeful] = [input, output].map(|joint| live(context, joint));
    let mut before = vec![Vec::new(); input.accepting.len() * width];
    let mut in_doubt = vec![false; before.len()];
    for pair in (0..before.len()).filter(|pair| !output.accepting[pair % width]) {
        let (assumed, state) = (pair / width, pair % width);
        // An input that cannot end promises nothing.
        in_doubt[pair] = input.accepting[assumed] || !can_end[assumed];
        let mut memo = TupleMemo::default();
        for event in 0..events {
            let cells = [input.cells[assumed * events + event], output.cells[state * events + event]];
            context.diagrams.combine(&cells, LEAF, &mut memo, &mut |diagrams, leaves| {
                let target = |joint: &Joint, leaf| Some(joint.effects[diagrams.number(leaf)]?.0 as usize);
                match (target(input, leaves[0]), target(output, leaves[1]).filter(|&state| is_hopeful[state])) {
                    (None, _) => {}
                    // What has gone out can no longer be dropped with its transaction.
                    (Some(_), None) if mechanism == Mechanism::Transaction => in_doubt[pair] = true,
                    (Some(assumed), next) => before[assumed * width + next.unwrap_or(state)].push(pair),
                }
                Diagram::FALSE
            });
        }
    }
    leading_to(in_doubt, &before).into_iter().map(|in_doubt| !in_doubt).gather()
}

/// The states from which acceptance can be reached.
fn live(context: &Context, joint: &Joint) -> Vec<bool> {
    let mut before = vec![Vec::new(); joint.accepting.len()];
    for (place, &cell) in joint.cells.iter().enumerate() {
        for (target, _) in moves::leaves(&context.diagrams, cell).into_iter().filter_map(|leaf| joint.effects[leaf]) {
            before[target as usize].push(place / context.plan.events.len());
        }
    }
    leading_to(joint.accepting.clone(), &before)
}

/// Widens `marked` to all that leads to it, given what comes `before` each vertex.
fn leading_to(mut marked: Vec<bool>, before: &[Vec<usize>]) -> Vec<bool> {
    spread(&mut marked, &|vertex, found| found.extend_from_slice(&before[vertex]));
    marked
}
