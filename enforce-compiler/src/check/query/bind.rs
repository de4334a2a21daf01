//! Gives values to variables: those that an event fixes, and, in a loop, those that a comparison needs.

use super::{Argument, Claim, Claims, Node, Obstacle};
use crate::collections::{Gather, Map};
use enforce_runtime::relations::{Reading, Source};
use enforce_runtime::zone::members;

impl Claims {
    /// The claim at a step of `event`, in terms of the tables as they were before it.
    pub(super) fn at_event(&mut self, claim: Claim, event: usize, done: &mut Map<Claim, Claim>) -> Claim {
        if let Some(&known) = done.get(&claim) {
            return known;
        }
        let specialised = self.rewrite(claim, &mut |this, part| match this.node(part) {
            Node::Events(events) => Some(this.constant(events.contains(&event))),
            Node::Past(memory, fixed, None) => {
                let [keeps, adds] = [memory.keeps, memory.adds].map(|one| this.at_event(one, event, done));
                let earlier = this.past(memory, Vec::new(), Some(Reading::Now));
                let kept = this.and(vec![keeps, earlier]);
                let value = if memory.ages.from == 0 { this.or(vec![adds, kept]) } else { kept };
                Some(
                    fixed.into_iter().fold(value, |value, (variable, source)| this.substitute(value, variable, source)),
                )
            }
            _ => None,
        });
        *done.or_insert(claim, specialised)
    }

    /// Splits a conjunction into the variables that it fixes, and what is left of it once they are.
    pub(super) fn fix(&mut self, mut claim: Claim) -> (Vec<(u8, Source)>, Claim) {
        let mut fixed = Vec::new();
        while let Some((variable, source)) = self.operands(claim, true).into_iter().find_map(|one| self.as_point(one))
            && !self.is_spent()
        {
            fixed.push((variable, source));
            claim = self.substitute(claim, variable, source);
        }
        (fixed, claim)
    }

    pub(super) fn with_points(&mut self, claim: Claim, fixed: &[(u8, Source)]) -> Claim {
        let points =
            fixed.iter().map(|&(variable, source)| self.same(Argument::Free(variable), Argument::Known(source)));
        let all = std::iter::once(claim).chain(points).gather();
        self.and(all)
    }

    /// The same claim, with no free variable in any comparison.
    pub(super) fn bind(&mut self, claim: Claim) -> Result<Claim, Obstacle> {
        self.work += 1;
        let compared = self.of(claim).compared;
        match self.node(claim) {
            _ if self.is_spent() => Err(Obstacle::TooLarge),
            Node::And(all) => self.bind_conjunction(claim, all),
            // What confines a variable can stand negated beside the comparison: `bid(x) -> x > 5`.
            Node::Or(_) => {
                let opposite = self.not(claim);
                self.bind(opposite).map(|bound| self.not(bound))
            }
            Node::Not(inner) => self.bind(inner).map(|bound| self.not(bound)),
            Node::Exists(variable, inner) => self.bind(inner).map(|bound| self.add(Node::Exists(variable, bound))),
            _ if compared != 0 => Err(Obstacle::Unlimited(compared.trailing_zeros() as u8)),
            _ => Ok(claim),
        }
    }

    fn bind_conjunction(&mut self, claim: Claim, all: Vec<Claim>) -> Result<Claim, Obstacle> {
        let (fixed, rest) = self.fix(claim);
        if !fixed.is_empty() {
            return self.bind(rest).map(|rest| self.with_points(rest, &fixed));
        }
        let summary = self.of(claim);
        let Some(variable) = members(summary.compared & summary.finite).next().map(|variable| variable as u8) else {
            let all = all.into_iter().map(|one| self.bind(one)).gather::<Result<_, _>>()?;
            return Ok(self.and(all));
        };
        let relaxed = self.relax(claim, true);
        let others = members(self.of(relaxed).free & !(1 << variable));
        let among = others.fold(relaxed, |among, other| self.exists(other as u8, among));
        let body = self.substitute(claim, variable, Source::Bound(variable));
        let (among, body) = (self.bind(among)?, self.bind(body)?);
        Ok(self.add(Node::Each(variable, among, body)))
    }

    /// A claim without comparisons that follows from this one, or, if not `is_positive`, that implies it.
    fn relax(&mut self, claim: Claim, is_positive: bool) -> Claim {
        self.rewrite(claim, &mut |this, part| match this.nodes[part.0] {
            Node::Test(..) | Node::Same(_, Argument::Free(_)) => Some(this.constant(is_positive)),
            Node::Not(inner) => {
                let inner = this.relax(inner, !is_positive);
                Some(this.not(inner))
            }
            _ => None,
        })
    }
}
