//! Transitions by the state that they start from, so that a process with many states does not try them all in each.

use super::{Expr, Model};
use enforce_compiler::plan::Comparison;
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Starts {
    /// By the variable and the value that the guard asks for first.
    keyed: BTreeMap<usize, BTreeMap<i64, Vec<usize>>>,
    others: Vec<usize>,
}

impl Starts {
    /// Of these transitions, where the variables that are `is_known` will have values.
    pub fn new(model: &Model, numbers: impl IntoIterator<Item = usize>, is_known: impl Fn(usize) -> bool) -> Starts {
        let mut starts = Starts::default();
        for number in numbers {
            if let [Expr::Compare(Comparison::Equal, both), ..] = model.transitions[number].guard.conjuncts()
                && let [Expr::Variable(variable), Expr::Constant(value)] = **both
                && is_known(variable)
            {
                starts.keyed.entry(variable).or_default().entry(value).or_default().push(number);
            } else {
                starts.others.push(number);
            }
        }
        starts
    }

    /// In order, those that may be enabled.
    pub fn at(&self, value: impl Fn(usize) -> i64) -> Vec<usize> {
        let keyed = self.keyed.iter().filter_map(|(&variable, by_value)| by_value.get(&value(variable)));
        let mut numbers = Vec::from_iter(keyed.flatten().chain(&self.others).copied());
        numbers.sort_unstable();
        numbers
    }
}
