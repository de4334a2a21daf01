//! Chooses how each piece of a formula with ranges runs.
//!
//! What is about the past becomes registers, which the rest sees as conditions. What still has a range becomes a
//! machine with clocks if a few suffice, and otherwise a circuit. An enforcer that must foresee uncontrollable events
//! needs the past in its machine too, so there it stays as clocks where it can.

use crate::automata::{Automaton, Context, Sized, circuit, timed};
use crate::check::{Demands, Formula, FormulaId, Piece};
use crate::plan::{Ages, Circuit};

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

pub fn route(context: &mut Context, demands: &Demands, requirement: usize, purpose: Purpose) -> Sized<Routed> {
    let enforcing = purpose != Purpose::Monitor;
    let foresees = purpose == Purpose::Guard && context.plan.events.iter().any(|event| !event.controllable);
    let past = if foresees { Purpose::Clocks } else { purpose };
    let mut routed = Routed::default();
    for written in demands.pieces() {
        if !context.formulas.has_range(written.formula) {
            routed.untimed.push(written);
            continue;
        }
        let piece = Piece { formula: with_registers(context, written.formula, requirement, past), ..written };
        if !context.formulas.has_range(piece.formula) {
            routed.untimed.push(piece);
        } else if let Some(automaton) = timed::translate(context, piece, requirement, enforcing) {
            routed.machines.push((written, automaton));
        } else {
            routed.circuits.push((written, circuit::translate(context, written, requirement)?));
        }
    }
    Ok(routed)
}

/// The formula with a condition in place of each operator about the past, or each that a clock cannot run.
fn with_registers(context: &mut Context, id: FormulaId, requirement: usize, purpose: Purpose) -> FormulaId {
    fn replace(
        context: &mut Context,
        id: FormulaId,
        how: (usize, Purpose),
        done: &mut rustc_hash::FxHashMap<FormulaId, FormulaId>,
    ) -> FormulaId {
        if let Some(&known) = done.get(&id) {
            return known;
        }
        let ((requirement, purpose), formula) = (how, context.formulas[id].clone());
        let needs_register = match formula {
            Formula::Since(_, ages @ Ages { from: 1.., .. }) if ages.ends() => true,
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
        *done.entry(id).or_insert(context.formulas.add(replacement))
    }
    replace(context, id, (requirement, purpose), &mut Default::default())
}
