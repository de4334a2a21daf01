//! Every way a step can look to a property: an event, and a truth value for each signal and comparison.
//! Comparisons count as independent conditions, so there are up to events × 2^conditions letters.

use crate::{Formula, Property, Step};

/// An index into the alphabet.
pub type Letter = usize;

pub struct Alphabet {
    /// The distinct boolean signals and comparisons that the property reads.
    conditions: Vec<Formula>,
    /// The event of each letter, and the conditions true in it as bits.
    letters: Vec<(Option<usize>, u32)>,
}

impl Alphabet {
    pub fn new(property: &Property) -> Self {
        let mut conditions = Vec::new();
        for formula in property.requirements.iter().flat_map(|requirement| requirement.subformulas()) {
            if matches!(formula, Formula::Signal(_) | Formula::Compare(..)) && !conditions.contains(formula) {
                conditions.push(formula.clone());
            }
        }
        let events = match property.events.len() {
            0 => vec![None],
            count => (0..count).map(Some).collect(),
        };
        let mut letters = Vec::new();
        for event in events {
            let fields = event.map_or(&[][..], |event| &property.events[event].fields);
            let possible = bits(conditions.iter().map(|condition| match condition {
                Formula::Compare(left, _, right) => left.reads_only(fields) && right.reads_only(fields),
                _ => true,
            }));
            letters.extend((0..=possible).filter(|truths| truths & !possible == 0).map(|truths| (event, truths)));
        }
        Self { conditions, letters }
    }

    pub fn letters(&self) -> std::ops::Range<Letter> {
        0..self.letters.len()
    }

    pub fn event(&self, letter: Letter) -> Option<usize> {
        self.letters[letter].0
    }

    /// The letter of a step, given the variables as they were before it.
    pub fn read(&self, step: &Step, variables: &[i64]) -> Letter {
        let truths = bits(self.conditions.iter().map(|condition| match condition {
            Formula::Signal(signal) => step.signals[*signal] != 0,
            Formula::Compare(left, relation, right) => {
                let values = left.value(step, variables).zip(right.value(step, variables));
                values.is_some_and(|(left, right)| relation.holds(left, right))
            }
            _ => unreachable!("a condition is a signal or a comparison"),
        }));
        self.letters.iter().position(|&letter| letter == (step.event, truths)).expect("the step fits the declarations")
    }

    /// The truth of a formula that has no temporal operator.
    pub fn holds(&self, formula: &Formula, letter: Letter, clocks: &[u64]) -> bool {
        let (event, truths) = self.letters[letter];
        match formula {
            Formula::Constant(value) => *value,
            Formula::Event(wanted) => event == Some(*wanted),
            Formula::Signal(_) | Formula::Compare(..) => {
                let index = self.conditions.iter().position(|it| it == formula).expect("the property reads it");
                truths >> index & 1 == 1
            }
            Formula::Clock(clock, relation, limit) => relation.holds(clocks[*clock], *limit),
            Formula::Not(operand) => !self.holds(operand, letter, clocks),
            Formula::Logic(connective, left, right) => {
                connective.apply(self.holds(left, letter, clocks), self.holds(right, letter, clocks))
            }
            Formula::Count(..) | Formula::Unary(..) | Formula::Binary(..) => panic!("a condition is about one step"),
        }
    }
}

fn bits(values: impl Iterator<Item = bool>) -> u32 {
    values.enumerate().map(|(index, value)| u32::from(value) << index).sum()
}
