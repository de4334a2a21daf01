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

pub fn route(context: &mut Context, demands: &Demands, requirement: usize, enforcing: bool) -> Sized<Routed> {
    let foresees = enforcing && context.plan.events.iter().any(|event| !event.controllable);
    let mut routed = Routed::default();
    for written in demands.pieces() {
        if !context.formulas.has_range(written.formula) {
            routed.untimed.push(written);
            continue;
        }
        let piece = Piece { formula: with_registers(context, written.formula, requirement, foresees), ..written };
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
fn with_registers(context: &mut Context, id: FormulaId, requirement: usize, keep_clocks: bool) -> FormulaId {
    fn replace(
        context: &mut Context,
        id: FormulaId,
        how: (usize, bool),
        done: &mut rustc_hash::FxHashMap<FormulaId, FormulaId>,
    ) -> FormulaId {
        if let Some(&known) = done.get(&id) {
            return known;
        }
        let ((requirement, keep_clocks), formula) = (how, context.formulas[id].clone());
        let needs_register = match formula {
            Formula::Since(_, ages @ Ages { from: 1.., .. }) if ages.ends() => true,
            Formula::Since(..) | Formula::Previously(..) => !keep_clocks,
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
    replace(context, id, (requirement, keep_clocks), &mut Default::default())
}
