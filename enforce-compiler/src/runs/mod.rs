//! Properties as a model checker needs them, for runs that never end.
//!
//! A plan decides all that shows after finitely many steps. What is left are the pieces of formulas that are not safety
//! by their form, and each of those has a [`Buchi`] automaton.

mod buchi;
mod contrast;
mod unroll;

pub use crate::interpret::likeness::Likeness;
pub use buchi::{Buchi, Claims};
pub use contrast::{Contrast, contrast};

use crate::automata::formula::class_by_syntax;
use crate::check::{Body, Demands, Formula, FormulaId, Formulas, Spec};
use crate::plan::Ages;
use crate::{Depth, Diagnostic, Plan, Source, analysis};

/// One property.
pub struct Runs {
    /// Its formulas and conditions, with the finished plan.
    spec: Spec,
    /// For each requirement, its pieces if it is a formula.
    demands: Vec<Option<Demands>>,
    /// The pieces that an infinite run can break without ever being `violated`.
    pub promises: Vec<Promise>,
}

/// A piece of a formula that is not safety by its form.
#[derive(Clone, Copy)]
pub struct Promise {
    /// Its position in the plan's requirements.
    pub requirement: usize,
    /// Whether it has a range that only time in whole units can follow.
    pub needs_unit: bool,
    formula: FormulaId,
}

/// Compiles every property of `source`. A bare formula may be always true or always false.
pub fn compile(source: Source<'_>) -> (Vec<Runs>, Vec<Diagnostic>) {
    crate::compile::compile_with(source, |mut spec, diagnostics| {
        spec.may_be_decided = matches!(source, Source::Ltl(_));
        spec.plan = analysis::finish(spec.clone(), Depth::Plan, diagnostics).plan;
        Runs::new(spec)
    })
}

impl Runs {
    fn new(mut spec: Spec) -> Runs {
        let (bodies, mut promises) = (std::mem::take(&mut spec.bodies), Vec::new());
        for (requirement, body) in bodies.iter().enumerate().filter(|_| spec.sound).collect::<Vec<_>>() {
            let Body::Formula(demands) = body else { continue };
            for piece in demands.pieces() {
                if class_by_syntax(&spec.formulas, &Demands::of(piece))[0] {
                    continue;
                }
                let mut formula = with_registers(&mut spec, piece.formula, requirement, &mut Default::default());
                if piece.always {
                    formula = always(&mut spec.formulas, formula);
                }
                promises.push(Promise { requirement, needs_unit: spec.formulas.has_range(formula), formula });
            }
        }
        let demands =
            bodies.into_iter().map(|body| if let Body::Formula(demands) = body { Some(demands) } else { None });
        Runs { spec, demands: demands.collect(), promises }
    }

    /// The plan. It also has the registers that the promises read.
    pub fn plan(&self) -> &Plan {
        &self.spec.plan
    }

    /// Whether a requirement is a formula. Any other kind accepts an infinite trace that it accepts again and again.
    pub fn is_formula(&self, requirement: usize) -> bool {
        self.demands[requirement].is_some()
    }
}

fn always(formulas: &mut Formulas, formula: FormulaId) -> FormulaId {
    let lapse = [formulas.constant(true), formulas.not(formula)];
    let lapses = formulas.add(Formula::Until(lapse, Ages::ALL));
    formulas.not(lapses)
}

/// The formula with a condition in place of each part that has a range and is only about the past.
fn with_registers(
    spec: &mut Spec,
    id: FormulaId,
    requirement: usize,
    done: &mut rustc_hash::FxHashMap<FormulaId, FormulaId>,
) -> FormulaId {
    if let Some(known) = done.get(&id).copied().or((!spec.formulas.has_range(id)).then_some(id)) {
        return known;
    }
    let replacement = if spec.formulas.has_future(id) {
        spec.formulas[id].clone().map(|operand| with_registers(spec, operand, requirement, done))
    } else {
        let term = spec.term_of(id, requirement);
        Formula::Condition(spec.conditions.data(term, Default::default(), 0))
    };
    *done.entry(id).or_insert(spec.formulas.add(replacement))
}
