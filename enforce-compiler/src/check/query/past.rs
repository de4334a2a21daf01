//! Temporal operators as memories.
//!
//! A table names finitely many values, so it cannot hold `x < y` for every `x` to come. But such a comparison is the
//! same at every step, and so it can be made outside the operator, where `x` has a value.

use super::{Argument, Claim, Claims, Memory, Node, Obstacle};
use crate::collections::Gather;
use crate::plan::Ages;
use enforce_runtime::relations::{Reading, Source};

impl Claims {
    pub fn since(&mut self, keeps: Claim, adds: Claim, ages: Ages) -> Claim {
        self.remember(Memory { keeps, adds, ages }, None)
    }

    pub fn previously(&mut self, claim: Claim, ages: Ages) -> Claim {
        let gap = if ages == Ages::ALL { self.constant(true) } else { self.add(Node::Gap(ages)) };
        let before = self.before(claim);
        self.and(vec![gap, before])
    }

    /// A table already holds what its operator was at the step before, so `previously` moves inward to those.
    fn before(&mut self, claim: Claim) -> Claim {
        match self.node(claim) {
            _ if self.is_spent() => claim,
            Node::Constant(true) => self.add(Node::Gap(Ages::ALL)),
            Node::Past(memory, fixed, None) if fixed.is_empty() => {
                self.past(memory, fixed, Some(if memory.ages == Ages::ALL { Reading::Now } else { Reading::Before }))
            }
            Node::Not(inner) if self.of(claim).has_past => {
                let (started, before) = (self.add(Node::Gap(Ages::ALL)), self.before(inner));
                let was_false = self.not(before);
                self.and(vec![started, was_false])
            }
            Node::And(all) | Node::Or(all) if self.of(claim).has_past => {
                let is_and = matches!(self.nodes[claim.0], Node::And(_));
                let (mut all, plain): (Vec<_>, Vec<_>) = all.into_iter().partition(|&one| self.of(one).has_past);
                if !plain.is_empty() {
                    all.insert(0, self.join(plain, is_and));
                }
                let all = all.into_iter().map(|one| self.before(one)).gather();
                self.join(all, is_and)
            }
            Node::Exists(variable, inner) if self.of(claim).has_past => {
                let before = self.before(inner);
                self.exists(variable, before)
            }
            _ => {
                let keeps = self.constant(false);
                self.remember(Memory { keeps, adds: claim, ages: Ages::ALL }, Some(Reading::Now))
            }
        }
    }

    /// A memory, with the comparisons that its table could not hold moved out of it as far as they can be.
    fn remember(&mut self, memory: Memory, reading: Option<Reading>) -> Claim {
        let (whole, lost) = (self.past(memory, Vec::new(), reading), self.not(memory.keeps));
        let losses = self.and(vec![lost, whole]);
        for (operand, bound) in [(memory.adds, memory.adds), (memory.keeps, losses)] {
            let Err(Obstacle::Unlimited(variable)) = self.bind(bound) else { continue };
            for comparison in self.comparisons(operand, variable) {
                if let Some(moved) = self.move_out(comparison, memory, reading, operand == memory.adds) {
                    return moved;
                }
            }
        }
        whole
    }

    /// The comparisons in `claim` that need a value for `variable`.
    fn comparisons(&mut self, claim: Claim, variable: u8) -> Vec<Claim> {
        let mut found = Vec::new();
        self.rewrite(claim, &mut |this, part| {
            let is_comparison = matches!(this.nodes[part.0], Node::Test(..) | Node::Same(..));
            if is_comparison && this.of(part).compared >> variable & 1 == 1 {
                found.push(part);
            }
            None
        });
        found
    }

    fn move_out(
        &mut self,
        comparison: Claim,
        memory: Memory,
        reading: Option<Reading>,
        is_added: bool,
    ) -> Option<Claim> {
        let (inner, given) = (self.of(comparison).free & !self.columns(memory), self.given_in(comparison));
        if inner == 0 && given.is_none() {
            let cases = [true, false].map(|value| {
                let value_of = self.constant(value);
                let [keeps, adds] = [memory.keeps, memory.adds].map(|one| self.replace(one, comparison, value_of));
                let case =
                    [self.polarised(comparison, value), self.remember(Memory { keeps, adds, ..memory }, reading)];
                self.and(case.into())
            });
            return Some(self.or(cases.into()));
        } else if !is_added {
            return None;
        }
        // `a since exists x. b` is `exists x. a since b`, and a field is a variable that equals it.
        let (variable, adds) = match (inner, given, self.node(comparison)) {
            (0, Some(given), Node::Test(test, arguments)) => {
                let (known, ty) = (Argument::Known(Source::Given(given)), self.givens[given as usize].ty);
                let variable = self.variable("", ty, false)?;
                let arguments =
                    arguments.into_iter().map(|one| if one == known { Argument::Free(variable) } else { one });
                let (general, is_given) =
                    (self.add(Node::Test(test, arguments.gather())), self.same(Argument::Free(variable), known));
                let adds = self.replace(memory.adds, comparison, general);
                (variable, self.and(vec![is_given, adds]))
            }
            _ => (inner.trailing_zeros() as u8, self.unquantified(memory.adds, inner.trailing_zeros() as u8)?),
        };
        let body = self.remember(Memory { adds, ..memory }, reading);
        Some(self.exists(variable, body))
    }

    fn given_in(&self, comparison: Claim) -> Option<u32> {
        let Node::Test(_, arguments) = &self.nodes[comparison.0] else { return None };
        arguments
            .iter()
            .find_map(|one| if let Argument::Known(Source::Given(given)) = one { Some(*given) } else { None })
    }

    /// It stops at a quantifier over a variable of `old`, under which the same words say something else.
    fn replace(&mut self, claim: Claim, old: Claim, new: Claim) -> Claim {
        self.rewrite(claim, &mut |this, part| match this.nodes[part.0] {
            Node::Exists(variable, _) if this.has(old, variable) => Some(part),
            _ => (part == old).then_some(new),
        })
    }

    /// A claim of which `claim` is the projection that drops `variable`, if it has that quantifier under no negation.
    fn unquantified(&mut self, claim: Claim, variable: u8) -> Option<Claim> {
        self.work += 1;
        match self.node(claim) {
            _ if self.is_spent() => None,
            Node::Exists(own, body) if own == variable => Some(body),
            Node::Exists(own, body) => self.unquantified(body, variable).map(|body| self.add(Node::Exists(own, body))),
            Node::Or(any) => {
                let opened: Vec<_> = any.iter().map(|&one| self.unquantified(one, variable).unwrap_or(one)).gather();
                (opened != any).then(|| self.or(opened))
            }
            Node::And(mut all) => {
                let (place, opened) = all
                    .iter()
                    .enumerate()
                    .find_map(|(place, &one)| Some((place, self.unquantified(one, variable)?)))?;
                all[place] = opened;
                Some(self.and(all))
            }
            _ => None,
        }
    }
}
