//! Fair cycles, by Emerson and Lei's fixpoint, with Kesten, Pnueli and Raviv's step for strong fairness.

use super::Bdd;
use super::encoding::Encoding;
use super::graph::{Edge, Graph};
use super::relation::Relations;
use super::set::Set;
use crate::engine::{Decided, Direction, Marks, Run};
use crate::model::{Fairness, Meaning, Strength};
use oxidd::BooleanFunction;

/// A cycle through a state that `requests` it must grant it: by a state, by a cluster, or by an observer's mark.
pub struct Condition {
    requests: Bdd,
    states: Bdd,
    clusters: Vec<bool>,
    mark: Marks,
}

impl Condition {
    /// Those of the observer's `marks`, and of fairness.
    pub fn all(
        encoding: &Encoding<'_>,
        relations: &Relations,
        fairness: &[Fairness],
        marks: usize,
    ) -> Decided<Vec<Self>> {
        let of_mark = |mark| {
            let (requests, states) = (encoding.constant(true), encoding.constant(false));
            Condition { requests, states, clusters: vec![false; relations.clusters.len()], mark }
        };
        let mut all: Vec<_> = (0..marks).map(|bit| of_mark(1 << bit)).collect();
        for hypothesis in fairness {
            let mut condition = of_mark(0);
            match &hypothesis.subject {
                Meaning::State(states) => condition.states = encoding.condition(states)?,
                Meaning::Taken(steps) => {
                    condition.clusters = relations.clusters.iter().map(|one| one.vias[0].is_among(steps)).collect();
                    let mut own = relations.clusters.iter().filter(|one| one.vias[0].is_among(steps));
                    let enabled = own.try_fold(encoding.constant(false), |all, one| all.or(&one.enabled))?;
                    match hypothesis.strength {
                        Strength::Weak => condition.states = enabled.not()?,
                        Strength::Strong => condition.requests = enabled,
                        Strength::Unconditional => {}
                    }
                }
            }
            all.push(condition);
        }
        Ok(all)
    }

    fn is_granted_by(&self, edge: &Edge) -> bool {
        self.clusters[edge.cluster] || edge.marks & self.mark != 0
    }
}

impl Graph<'_> {
    /// The pairs of `set` that grant `condition`, or have an edge within it that does.
    fn granting(&self, condition: &Condition, set: &Set) -> Decided<Set> {
        let mut granting =
            self.neighbours(Direction::Backward, set, &|edge| condition.is_granted_by(edge))?.and(set)?;
        granting.add_all(&set.among(&condition.states)?).map(|()| granting)
    }

    /// A part of `set` that has all its fair cycles, and in which every pair leads to one.
    pub fn fair_hull(&self, mut set: Set) -> Decided<Set> {
        loop {
            let earlier = set.clone();
            for condition in &self.conditions {
                let served = self.closure(Direction::Backward, &self.granting(condition, &set)?, &set)?;
                set = set.without(&set.among(&condition.requests)?.without(&served)?)?;
            }
            loop {
                let going_on = self.neighbours(Direction::Backward, &set, &|_| true)?.and(&set)?;
                if std::mem::replace(&mut set, going_on) == set {
                    break;
                }
            }
            if set == earlier {
                return Ok(set);
            }
        }
    }

    /// A fair run from `from` that stays `within`, given the fair hull of that.
    pub fn lasso(&self, from: &Set, within: &Set, hull: &Set) -> Decided<Run> {
        let approach = self.shortest(from, within, hull)?;
        let component = self.fair_component(self.set_of(&approach.steps[approach.steps.len() - 1])?, hull)?;
        let mut run = self.shortest(from, within, &component)?;
        let stem = run.steps.len() - 1;
        let end = |run: &Run| self.set_of(&run.steps[run.steps.len() - 1]);
        let step = |run: &mut Run, allowed: &dyn Fn(&Edge) -> bool| {
            let [_, next] = self.link(&run.steps[run.steps.len() - 1], Direction::Forward, &component, allowed)?;
            run.steps.push(next);
            Decided::Ok(())
        };
        for condition in &self.conditions {
            if component.among(&condition.requests)?.is_empty() {
                continue;
            }
            run.append(self.shortest(&end(&run)?, &component, &self.granting(condition, &component)?)?);
            if end(&run)?.among(&condition.states)?.is_empty() {
                step(&mut run, &|edge| condition.is_granted_by(edge))?;
            }
        }
        if run.steps.len() == stem + 1 {
            step(&mut run, &|_| true)?;
        }
        run.append(self.shortest(&end(&run)?, &component, &self.set_of(&run.steps[stem])?)?);
        Ok(Run { returns_to: Some(stem), ..run })
    }

    /// A fair strongly connected component that a `pair` of the hull leads to. One that leads to no other is fair.
    fn fair_component(&self, mut pair: Set, hull: &Set) -> Decided<Set> {
        loop {
            let ahead = self.closure(Direction::Forward, &pair, hull)?;
            let component = self.closure(Direction::Backward, &pair, &ahead)?;
            if self.fair_hull(component.clone())? == component {
                return Ok(component);
            }
            let beyond = ahead.without(&component)?;
            let next = self.neighbours(Direction::Forward, &component, &|_| true)?.and(&beyond)?;
            pair = self.set_of(&self.pick(&next))?;
        }
    }
}
