//! A binding's trace, and its clocks, start with its first step in the output. The table gets a state for before that.

use crate::plan::{Move, Plan, Table};
use enforce_runtime::Time;

/// Adds that state if the start matters, and says of each state whether it reads clocks.
pub fn complete(plan: &Plan, table: &mut Table) {
    table.reads_clocks = clock_readers(table);
    let matters = plan.has_creation() || plan.key().is_some() && table.reads_clocks[0];
    if !matters {
        return;
    }
    table.moves.iter_mut().for_each(|step| step.target = step.target.map(|target| target + 1));
    let (zeros, all_clocks) = (vec![Time::ZERO; table.clocks], u64::MAX.unbounded_shr(64 - table.clocks as u32));
    let (mut moves, mut cells) = (Vec::new(), Vec::new());
    for event in 0..plan.events.len() {
        cells.push(moves.len() as u32);
        if plan.can_begin(event) {
            let is_open = |step: &&Move| table.rules().guard(step).iter().all(|bound| bound.holds(&zeros, Time::ZERO));
            let first_steps = table.moves_of(0, event).iter().filter(is_open);
            moves.extend(first_steps.map(|step| Move { guard: 0..0, resets: all_clocks, ..*step }));
        } else {
            moves.push(Move { yes: 0, no: 0, guard: 0..0, limits: 0, resets: 0, target: Some(0) });
        }
    }
    cells.extend(table.cells.iter().map(|cell| cell + moves.len() as u32));
    moves.append(&mut table.moves);
    (table.moves, table.cells) = (moves, cells);
    table.accepting.insert(0, table.accepting[0] || plan.has_creation());
    table.reads_clocks.insert(0, false);
}

/// For each state, whether a clock can be read from there before it is reset.
fn clock_readers(table: &Table) -> Vec<bool> {
    let mut read = vec![0u64; table.accepting.len()];
    let reads = |step: &Move, read: &[u64]| {
        let guard = table.rules().guard(step);
        let clocks = guard.iter().flat_map(|constraint| constraint.plus.into_iter().chain(constraint.minus));
        clocks.fold(step.target.map_or(0, |target| read[target as usize] & !step.resets), |all, clock| all | 1 << clock)
    };
    let mut has_grown = !table.constraints.is_empty();
    while std::mem::take(&mut has_grown) {
        for state in (0..read.len()).rev() {
            let moves = (0..table.controllable.len()).flat_map(|event| table.moves_of(state, event));
            let all = moves.fold(0, |all, step| all | reads(step, &read));
            has_grown |= std::mem::replace(&mut read[state], all) != all;
        }
    }
    read.into_iter().map(|clocks| clocks != 0).collect()
}
