//! Chooses how each piece of a formula with ranges runs.
//!
//! What is about the past becomes registers, which the rest sees as conditions. What still has a range becomes a
//! machine with clocks if a few suffice, perhaps once it is said in other words (`unwind`), and otherwise a circuit.
//! An enforcer that must foresee uncontrollable events needs the past in its machine too, so there it stays as clocks
//! where it can.

use super::unwind::{split_ranges, unwind};
use crate::automata::{Automaton, Context, Sized, circuit, timed};
use crate::check::{Demands, Formula, FormulaId, Piece};
use crate::collections::Map;
use crate::plan::Circuit;

#[derive(Default)]
pub struct Routed {
    /// The pieces that are left with no range.
    pub untimed: Demands,
    pub machines: Vec<(Piece, Automaton)>,
    pub circuits: Vec<(Piece, Circuit)>,
}

/// What a property is translated for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To report.
    Monitor,
    /// To refuse steps.
    Guard,
    /// For a table, with each `once[..w]` of a plain step as a sliding window.
    Windows,
    /// For a table, with clocks wherever they suffice.
    Clocks,
}

/// Past this many parts, one circuit is the better way to run a piece.
const MOST_PARTS: usize = 16;

pub fn route(context: &mut Context, demands: &Demands, requirement: usize, purpose: Purpose) -> Sized<Routed> {
    let mut routed = Routed::default();
    for piece in demands.pieces() {
        let (before, mut parts) = (context.mark(), Vec::new());
        if !context.formulas.has_range(piece.formula) {
            routed.untimed.push(piece);
        } else if bound(context, piece, (requirement, purpose), &mut parts).is_some() {
            for (part, automaton) in parts {
                match automaton {
                    Some(automaton) => routed.machines.push((part, automaton)),
                    None => routed.untimed.push(part),
                }
            }
        } else {
            context.return_to(before);
            routed.circuits.push((piece, circuit::translate(context, piece, requirement)?));
        }
    }
    Ok(routed)
}

/// Adds the parts that run `written` with no circuit, if there are such: each a machine, or a piece with no range.
fn bound(
    context: &mut Context,
    written: Piece,
    (requirement, purpose): (usize, Purpose),
    parts: &mut Vec<(Piece, Option<Automaton>)>,
) -> Option<()> {
    (parts.len() < MOST_PARTS).then_some(())?;
    let foresees = purpose == Purpose::Guard && context.plan.events.iter().any(|event| !event.controllable);
    let (before, past) = (context.mark(), if foresees { Purpose::Clocks } else { purpose });
    let mut piece = Piece { formula: with_registers(context, written.formula, requirement, past), ..written };
    if !context.formulas.has_range(piece.formula) {
        parts.push((piece, None));
        return Some(());
    } else if piece.always {
        piece.formula = split_ranges(context, piece.formula);
    }
    // Bounded memory cannot tell all open obligations apart, so a monitor with room for them uses a circuit.
    let has_room = purpose == Purpose::Monitor && context.plan.capacity.is_some();
    let Some(automaton) = timed::translate(context, piece, requirement, purpose != Purpose::Monitor) else {
        (!has_room).then_some(())?;
        context.return_to(before);
        let mut simpler =
            unwind(context, written, requirement)?.into_iter().map(|formula| Piece { formula, always: true });
        return simpler.try_for_each(|piece| bound(context, piece, (requirement, purpose), parts));
    };
    (!(has_room && merges_obligations(context, piece, &automaton))).then(|| parts.push((written, Some(automaton))))
}

/// Whether the failure of one obligation may drop another that has not failed. Clocks keep only the last one apart. The
/// earlier ones are sure to fail together only if they have one operator, with no least age and no deadline.
fn merges_obligations(context: &Context, piece: Piece, automaton: &Automaton) -> bool {
    let mut ahead = context.formulas.closure([piece.formula]);
    ahead.retain(|&id| matches!(context.formulas[id], Formula::Next(..) | Formula::Until(..)));
    let fail_together = match ahead[..] {
        [] => true,
        [only] => !matches!(context.formulas[only], Formula::Until(_, ages) if ages.from > 0),
        _ => false,
    };
    piece.always && !fail_together || automaton.states.iter().any(|state| state.label.deadlines.len() > 1)
}

/// The formula with a condition in place of each operator about the past, or each that a clock cannot run.
fn with_registers(context: &mut Context, id: FormulaId, requirement: usize, purpose: Purpose) -> FormulaId {
    fn replace(
        context: &mut Context,
        id: FormulaId,
        how: (usize, Purpose),
        done: &mut Map<FormulaId, FormulaId>,
    ) -> FormulaId {
        if let Some(&known) = done.get(&id) {
            return known;
        }
        let ((requirement, purpose), formula) = (how, context.formulas[id].clone());
        let needs_register = match formula {
            Formula::Since(_, ages) if ages.has_two_ends() => true,
            Formula::Since([left, right], ages) if purpose == Purpose::Windows => {
                let is_past =
                    |&id: &FormulaId| matches!(context.formulas[id], Formula::Since(..) | Formula::Previously(..));
                ages.ends()
                    && matches!(context.formulas[left], Formula::True)
                    && !context.formulas.closure([right]).iter().any(is_past)
            }
            Formula::Since(..) | Formula::Previously(..) => matches!(purpose, Purpose::Monitor | Purpose::Guard),
            _ => false,
        };
        let replacement = if needs_register && !context.formulas.has_future(id) {
            let (term, texts) = (context.term_of(id, requirement), context.formulas.texts(id));
            Formula::Condition(context.conditions.data(term, texts, 0))
        } else {
            formula.map(|operand| replace(context, operand, how, done))
        };
        *done.or_insert(id, context.formulas.add(replacement))
    }
    replace(context, id, (requirement, purpose), &mut Default::default())
}
