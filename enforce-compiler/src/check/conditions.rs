//! Numbers the conditions of a property. A condition's number is also its variable in decision diagrams.

use crate::plan::{ClockBound, Condition, Literal, Term, Test};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Conditions {
    all: Vec<Condition>,
    numbers: FxHashMap<Test, usize>,
}

impl Conditions {
    /// A term that can fault gets a new number each time. It then comes after whatever is written before it, so that a
    /// machine never computes `total / n` where `n != 0 &&` would have stopped it.
    pub fn data(&mut self, term: Term, texts: [String; 2]) -> usize {
        let shared = !term.can_fault();
        self.add(Test::Data(term), shared, || texts)
    }

    /// `plus - minus <= at_most`, where a missing clock reads zero: a literal, or its constant value.
    pub fn clock(
        &mut self,
        (plus, minus): (Option<usize>, Option<usize>),
        at_most: i128,
        names: &[String],
    ) -> Result<Literal, bool> {
        match plus {
            _ if plus == minus => Err(at_most >= 0),
            Some(_) if minus.is_none() && at_most < 0 => Err(false),
            Some(clock) if minus.is_none_or(|minus| clock < minus) => {
                let bound = ClockBound { clock, minus, at_most };
                Ok(Literal { condition: self.add(Test::Clock(bound), true, || bound.texts(names)), holds: true })
            }
            _ => match self.clock((minus, plus), -at_most - 1, names) {
                Ok(opposite) => Ok(Literal { holds: false, ..opposite }),
                Err(opposite) => Err(!opposite),
            },
        }
    }

    fn add(&mut self, test: Test, shared: bool, texts: impl FnOnce() -> [String; 2]) -> usize {
        let number = if shared { *self.numbers.entry(test.clone()).or_insert(self.all.len()) } else { self.all.len() };
        if number == self.all.len() {
            self.all.push(Condition { test, texts: texts() });
        }
        number
    }

    pub fn into_list(self) -> Vec<Condition> {
        self.all
    }
}

impl std::ops::Deref for Conditions {
    type Target = [Condition];

    fn deref(&self) -> &[Condition] {
        &self.all
    }
}
