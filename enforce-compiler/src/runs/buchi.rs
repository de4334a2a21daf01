//! The tableau of a promise, as a generalised Büchi automaton with its marks on the steps.
//!
//! A state is a value for each claim and memory. States are made one step at a time, and only those that some infinite
//! trace bears out.

use super::unroll::{Elapsed, unroll};
use super::{Promise, Runs};
use crate::automata::Context;
use crate::automata::formula::tableau::{Slot, Tableau};
use crate::check::{Demands, Formula, FormulaId};
use crate::diagram::{Diagram, Diagrams, Memo};
use crate::plan::{Ages, Term, TermKind, Test};

/// The most successors of one state on one step.
const MOST_SUCCESSORS: usize = 1 << 16;

/// A state of a [`Buchi`] automaton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Claims(Diagram);

/// It accepts a trace on which some run has each mark again and again.
pub struct Buchi {
    context: Context,
    tableau: Tableau,
    start: Diagram,
    /// The variables of a step and of what is before it.
    earlier: Diagram,
    /// The states after a step that some infinite trace bears out.
    fair: Diagram,
    elapsed: Elapsed,
}

impl Buchi {
    /// The automaton of the traces on which a promise has this `value`, where every step comes a multiple of `unit`
    /// nanoseconds after the last. Nothing if it is too large, or the promise counts the future.
    pub fn new(runs: &Runs, promise: Promise, value: bool, unit: u64) -> Option<Buchi> {
        let mut context = Context::new(runs.spec.clone(), 0);
        let (formula, elapsed) = unroll(&mut context.spec, promise.formula, unit)?;
        let wanted = context.formulas.polarised(formula, value);
        let ((tableau, start), diagrams) = (whole_tableau(&mut context, wanted)?, &mut context.diagrams);
        let variables = tableau.slots.iter().rev().map(|&slot| tableau.variable(slot));
        let earlier = variables.fold(Diagram::TRUE, |rest, variable| literal(diagrams, variable, true, rest));
        let fair = tableau.shift(diagrams, tableau.fair, &mut Memo::default());
        diagrams.within_budget().ok()?;
        (tableau.acceptance_sets() <= u64::BITS as usize).then_some(Buchi {
            context,
            tableau,
            start,
            earlier,
            fair,
            elapsed,
        })
    }

    /// The state before any step.
    pub fn start(&self) -> Claims {
        Claims(self.start)
    }

    /// How many marks there are: at least one.
    pub fn marks(&self) -> usize {
        self.tableau.acceptance_sets()
    }

    /// The longest time between two steps that it tells from a longer one, if it reads that time.
    pub fn horizon(&self) -> Option<u64> {
        self.elapsed.horizon()
    }

    /// Whether some test of it reads an instance's variables, clocks or registers.
    pub fn reads_memory(&self) -> bool {
        fn reads(term: &Term) -> bool {
            matches!(term.kind, TermKind::Variable(_) | TermKind::Register(_) | TermKind::Clock(_))
                || term.children().into_iter().any(reads)
        }
        self.tableau.slots.iter().any(|slot| match slot {
            Slot::Condition(condition) => self.context.conditions.get(*condition).is_some_and(|one| match &one.test {
                Test::Data(term) => reads(term),
                Test::Clock(_) => true,
            }),
            _ => false,
        })
    }

    /// The states after a step, each with the marks on the way to it. Nothing if they are too many, or if the
    /// nanoseconds `elapsed` since the last step are no multiple of the unit.
    pub fn step(
        &mut self,
        Claims(state): Claims,
        (event, elapsed): (usize, u64),
        answer: &dyn Fn(&Test) -> bool,
    ) -> Option<Vec<(Claims, u64)>> {
        let (Context { spec, diagrams, .. }, tableau) = (&mut self.context, &self.tableau);
        diagrams.renew_budget();
        let (mut letter, mut variables) = (Diagram::TRUE, Vec::new());
        for &slot in tableau.slots.iter().rev() {
            let Slot::Condition(condition) = slot else {
                variables.push(tableau.variable(slot));
                continue;
            };
            let value = match spec.conditions.get(condition) {
                Some(condition) => answer(&condition.test),
                None => self.elapsed.bit(condition, elapsed)?,
            };
            letter = literal(diagrams, tableau.variable(slot), value, letter);
        }
        let (relation, acceptance) = &tableau.steps[&tableau.classes[event]];
        let known = diagrams.and(state, letter);
        let steps = diagrams.and(*relation, known);
        let mut after = |steps, also| diagrams.and_exists(steps, also, self.earlier);
        let (next, marked) = (after(steps, self.fair), Vec::from_iter(acceptance.iter().map(|&set| after(steps, set))));

        // Each way to give the variables values, from the first, that leaves some of `next`.
        let (mut found, mut stack) = (Vec::new(), vec![(next, Vec::new())]);
        while let Some((rest, values)) = stack.pop() {
            if rest == Diagram::FALSE {
                continue;
            } else if let Some(&variable) = variables.iter().rev().nth(values.len()) {
                let branches = if diagrams.top(rest) == variable + 1 { diagrams.branches(rest) } else { [rest; 2] };
                stack.extend(
                    [false, true].map(|value| (branches[usize::from(value)], [&values[..], &[value]].concat())),
                );
                continue;
            }
            let literals = || variables.iter().copied().zip(values.iter().rev().copied());
            let value = |later: u32| literals().any(|(variable, value)| value && variable + 1 == later);
            let marks = marked
                .iter()
                .rev()
                .fold(0, |all, &set| all << 1 | u64::from(diagrams.evaluate(set, value) == Diagram::TRUE));
            found.push((
                Claims(literals().fold(Diagram::TRUE, |rest, (one, value)| literal(diagrams, one, value, rest))),
                marks,
            ));
            if found.len() > MOST_SUCCESSORS {
                return None;
            }
        }
        diagrams.within_budget().ok().map(|()| found)
    }
}

/// The tableau of a formula, and its states before a trace of which that holds.
pub(super) fn whole_tableau(context: &mut Context, wanted: FormulaId) -> Option<(Tableau, Diagram)> {
    // The tableau has a claim about whatever a `next` holds, and that claim says where to start.
    let demands = Demands { first: vec![context.formulas.add(Formula::Next(wanted, Ages::ALL))], always: Vec::new() };
    let (tableau, mut start) = (Tableau::new(context, &demands).ok()?, Diagram::TRUE);
    for &slot in
        tableau.slots.iter().rev().filter(|&&slot| matches!(slot, Slot::Memory(_)) || slot == Slot::Claim(wanted))
    {
        start = literal(&mut context.diagrams, tableau.variable(slot), slot == Slot::Claim(wanted), start);
    }
    Some((tableau, start))
}

/// That `variable` has `value`, and `rest`, whose variables are later.
pub(super) fn literal(diagrams: &mut Diagrams, variable: u32, value: bool, rest: Diagram) -> Diagram {
    let [low, high] = if value { [Diagram::FALSE, rest] } else { [rest, Diagram::FALSE] };
    diagrams.node(variable, low, high)
}
