//! Random `match` and `never` requirements.
//! They stay small, since complements and repeats multiply the number of derivatives.

use super::Generator;
use crate::{Regex, Requirement};

impl Generator {
    pub(super) fn pattern(&mut self) -> Requirement {
        let operators = self.rng.usize(1..=5);
        if self.rng.bool() {
            let regex = self.regex(operators);
            return Requirement::Match(if self.chance(60) { Regex::Star(regex.into()) } else { regex });
        }
        loop {
            // The language does not say whether no steps at all are a run, so the regex must not match them.
            let regex = self.regex(operators);
            if !regex.matches_empty() {
                return Requirement::Never(regex);
            }
        }
    }

    fn regex(&mut self, operators: usize) -> Regex {
        let Some(rest) = operators.checked_sub(1) else { return self.single_step() };
        if self.chance(40) {
            let inner = Box::new(self.regex(rest));
            let least = self.rng.u32(0..=2);
            return match self.rng.u8(0..5) {
                0 => Regex::Complement(inner),
                1 => Regex::Star(inner),
                2 => Regex::Plus(inner),
                3 => Regex::Optional(inner),
                _ => Regex::Repeat(inner, least, self.rng.u32(least.max(1)..=3)),
            };
        }
        let share = self.rng.usize(0..=rest);
        let (left, right) = (Box::new(self.regex(share)), Box::new(self.regex(rest - share)));
        match self.rng.u8(0..8) {
            0 => Regex::Both(left, right),
            1..=2 => Regex::Either(left, right),
            _ => Regex::Sequence(left, right),
        }
    }

    fn single_step(&mut self) -> Regex {
        let event = self.rng.usize(..self.property.events.len());
        match self.rng.u8(0..10) {
            0 => Regex::Any,
            1..=2 => Regex::Except(event),
            3..=4 => Regex::Condition(self.condition()),
            _ => Regex::Event(event),
        }
    }
}
