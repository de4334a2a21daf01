//! CTL under fairness, by labelling sets of states (Clarke, Emerson and Sistla), on either engine's sets.
//!
//! A counterexample follows the formula for as long as one run can: it is a witness of the negation.

use super::{Decided, Run};
use crate::model::{Ctl, Expr};

/// Sets of the reachable states of a model.
pub trait Sets {
    type Set: Clone;

    fn first_states(&mut self) -> Decided<Self::Set>;
    fn satisfying(&mut self, condition: &Expr) -> Decided<Self::Set>;
    fn only(&mut self, state: &[i64]) -> Decided<Self::Set>;
    fn complement(&mut self, set: &Self::Set) -> Decided<Self::Set>;
    fn both(&mut self, one: &Self::Set, other: &Self::Set) -> Decided<Self::Set>;
    fn is_empty(&self, set: &Self::Set) -> bool;
    /// The states that have a step into `set`.
    fn before(&mut self, set: &Self::Set) -> Decided<Self::Set>;
    /// The states from which a path stays `within` until it comes to `goal`.
    fn reaching(&mut self, within: &Self::Set, goal: &Self::Set) -> Decided<Self::Set>;
    /// The states from which a fair run stays `within`.
    fn staying(&mut self, within: &Self::Set) -> Decided<Self::Set>;
    /// A shortest such path, which must exist.
    fn path(&mut self, from: &Self::Set, within: &Self::Set, goal: &Self::Set) -> Decided<Run>;
    /// One step into `goal`, which every state of `from` has.
    fn step(&mut self, from: &Self::Set, goal: &Self::Set) -> Decided<Run>;
    /// A fair run that stays `within`, which every state of `from` has.
    fn lasso(&mut self, from: &Self::Set, within: &Self::Set) -> Decided<Run>;
}

/// A formula's states, and those of its operands.
struct Labelled<'f, T> {
    formula: &'f Ctl,
    states: T,
    operands: Vec<Labelled<'f, T>>,
}

struct Labelling<'s, S: Sets> {
    sets: &'s mut S,
    /// The states from which some run is fair.
    fair: S::Set,
}

/// A run from a first state that does not satisfy `formula`. Only unconditional fairness can leave a state with no
/// fair run, and `may_be_unfair` says that there is some.
pub fn counterexample<S: Sets>(sets: &mut S, formula: &Ctl, may_be_unfair: bool) -> Decided<Option<Run>> {
    let all = sets.satisfying(&Expr::TRUE)?;
    let fair = if may_be_unfair { sets.staying(&all)? } else { all };
    let mut labelling = Labelling { sets, fair };
    let labelled = labelling.label(formula)?;
    let first = labelling.sets.first_states()?;
    let failing = labelling.among(&first, &labelled, false)?;
    if labelling.sets.is_empty(&failing) { Ok(None) } else { labelling.show(&failing, &labelled, false).map(Some) }
}

impl<S: Sets> Labelling<'_, S> {
    fn label<'f>(&mut self, formula: &'f Ctl) -> Decided<Labelled<'f, S::Set>> {
        let operands = formula.operands().iter().map(|operand| self.label(operand)).collect::<Decided<Vec<_>>>()?;
        let (sets, of) = (&mut *self.sets, |at: usize| &operands[at].states);
        let states = match formula {
            Ctl::State(condition) => sets.satisfying(condition)?,
            Ctl::Not(_) => sets.complement(of(0))?,
            Ctl::All(_) => {
                operands.iter().try_fold(sets.satisfying(&Expr::TRUE)?, |all, one| sets.both(&all, &one.states))?
            }
            Ctl::Same(_) => {
                let (both, neither) = (sets.both(of(0), of(1))?, neither(sets, of(0), of(1))?);
                either(sets, &both, &neither)?
            }
            Ctl::Next(_) => sets.both(of(0), &self.fair).and_then(|goal| sets.before(&goal))?,
            Ctl::Until(_) | Ctl::Unless(_) => {
                let ends = sets.both(of(1), &self.fair).and_then(|goal| sets.reaching(of(0), &goal))?;
                match formula {
                    Ctl::Until(_) => ends,
                    _ => sets.staying(of(0)).and_then(|stays| either(sets, &ends, &stays))?,
                }
            }
        };
        Ok(Labelled { formula, states, operands })
    }

    /// The states of `from` in which the formula has this value.
    fn among(&mut self, from: &S::Set, labelled: &Labelled<'_, S::Set>, value: bool) -> Decided<S::Set> {
        let wanted = if value { labelled.states.clone() } else { self.sets.complement(&labelled.states)? };
        self.sets.both(from, &wanted)
    }

    /// A run from one of the states `from`, in all of which the formula has this value, that shows why.
    fn show(&mut self, from: &S::Set, labelled: &Labelled<'_, S::Set>, value: bool) -> Decided<Run> {
        let operands = &labelled.operands;
        let mut run = match (labelled.formula, value) {
            (Ctl::Not(_), _) => return self.show(from, &operands[0], !value),
            (Ctl::All(_) | Ctl::Same(_), _) => return self.show_an_operand(from, labelled, value),
            (Ctl::State(_), _) | (_, false) => return self.sets.path(from, from, from),
            (Ctl::Next(_), true) => {
                let goal = self.sets.both(&operands[0].states, &self.fair)?;
                self.sets.step(from, &goal)?
            }
            (Ctl::Until(_) | Ctl::Unless(_), true) => {
                let (within, goal) = (&operands[0].states, self.sets.both(&operands[1].states, &self.fair)?);
                let ends = self.sets.reaching(within, &goal).and_then(|ends| self.sets.both(from, &ends))?;
                if self.sets.is_empty(&ends) {
                    return self.sets.lasso(from, within);
                }
                self.sets.path(from, within, &goal)?
            }
        };
        let end = self.sets.only(run.last())?;
        run.append(self.show(&end, &operands[operands.len() - 1], true)?);
        Ok(run)
    }

    /// Shows the first operand that bears on the value and takes a step to show.
    fn show_an_operand(&mut self, from: &S::Set, labelled: &Labelled<'_, S::Set>, value: bool) -> Decided<Run> {
        let values: &[bool] = if matches!(labelled.formula, Ctl::Same(_)) { &[true, false] } else { &[value] };
        for (operand, &value) in labelled.operands.iter().flat_map(|one| values.iter().map(move |value| (one, value))) {
            let states = self.among(from, operand, value)?;
            if !self.sets.is_empty(&states) {
                let run = self.show(&states, operand, value)?;
                if run.steps.len() > 1 {
                    return Ok(run);
                }
            }
        }
        self.sets.path(from, from, from)
    }
}

fn neither<S: Sets>(sets: &mut S, one: &S::Set, other: &S::Set) -> Decided<S::Set> {
    let outside = [sets.complement(one)?, sets.complement(other)?];
    sets.both(&outside[0], &outside[1])
}

fn either<S: Sets>(sets: &mut S, one: &S::Set, other: &S::Set) -> Decided<S::Set> {
    neither(sets, one, other).and_then(|outside| sets.complement(&outside))
}
