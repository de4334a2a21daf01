//! The edges of a product that a walk has found, with the fixpoints and shortest paths over them.

use super::Bdd;
use super::encoding::Encoding;
use super::fair::Condition;
use super::relation::Relations;
use super::set::Set;
use crate::engine::ctl::Sets;
use crate::engine::{Decided, Direction, Marks, Run, Step, Via};
use crate::model::{Expr, Fairness, Post};
use oxidd::BooleanFunction;

/// The steps of one cluster, between two sets of the model's states, on which the observer makes one move.
pub struct Edge {
    pub from: u32,
    pub cluster: usize,
    pub before: Bdd,
    pub after: Bdd,
    pub to: u32,
    pub marks: Marks,
}

pub struct Graph<'e> {
    pub encoding: &'e Encoding<'e>,
    pub relations: Relations,
    pub conditions: Vec<Condition>,
    pub edges: Vec<Edge>,
    pub starts: Set,
    /// Empty until the walk is complete.
    pub reached: Set,
}

/// The order of one round. A process can wait for its neighbour on either side, and either chain is then followed at once.
pub fn there_and_back(count: usize) -> impl Iterator<Item = usize> {
    (0..count).chain((0..count).rev().skip(1))
}

impl<'e> Graph<'e> {
    pub fn new(encoding: &'e Encoding<'e>, relations: Relations, fairness: &[Fairness], marks: usize) -> Decided<Self> {
        let conditions = Condition::all(encoding, &relations, fairness, marks)?;
        Ok(Graph {
            encoding,
            relations,
            conditions,
            edges: Vec::new(),
            starts: Set::default(),
            reached: Set::default(),
        })
    }

    /// The pairs at the other end of `edge` from those of `set`.
    pub fn across(&self, edge: &Edge, direction: Direction, set: &Set) -> Decided<Set> {
        let cluster = &self.relations.clusters[edge.cluster];
        let near = if let Direction::Forward = direction { edge.from } else { edge.to };
        let Some(states) = set.get(near) else { return Ok(Set::default()) };
        self.encoding.check()?;
        Ok(match direction {
            Direction::Forward => Set::of(edge.to, cluster.after(&states.and(&edge.before)?)?.and(&edge.after)?),
            Direction::Backward => Set::of(edge.from, cluster.before(&states.and(&edge.after)?)?.and(&edge.before)?),
        })
    }

    /// The pairs one `allowed` edge away from `set`.
    pub fn neighbours(&self, direction: Direction, set: &Set, allowed: &dyn Fn(&Edge) -> bool) -> Decided<Set> {
        let mut found = Set::default();
        for edge in self.edges.iter().filter(|edge| allowed(edge)) {
            found.add_all(&self.across(edge, direction, set)?)?;
        }
        Ok(found)
    }

    /// `set`, and all that is connected to it through `within`.
    pub fn closure(&self, direction: Direction, set: &Set, within: &Set) -> Decided<Set> {
        let (mut reached, mut frontier) = (set.clone(), set.clone());
        while !frontier.is_empty() {
            for at in there_and_back(self.edges.len()) {
                let found = self.across(&self.edges[at], direction, &frontier)?;
                frontier.add_all(&found.and(within)?)?;
            }
            frontier = reached.absorb(&frontier)?;
        }
        Ok(reached)
    }

    /// One pair of a set that has some.
    pub fn pick(&self, set: &Set) -> Step {
        let (observer, states) = set.parts().next().expect("callers know that the set has a pair");
        Step { via: Via::Start, state: self.encoding.pick(states), observer }
    }

    pub fn set_of(&self, step: &Step) -> Decided<Set> {
        Ok(Set::of(step.observer, self.encoding.only(&step.state)?))
    }

    /// A step over an `allowed` edge between `known` and a pair of `others`, which must exist: its start and its end.
    pub fn link(
        &self,
        known: &Step,
        direction: Direction,
        others: &Set,
        allowed: &dyn Fn(&Edge) -> bool,
    ) -> Decided<[Step; 2]> {
        let own = self.set_of(known)?;
        for edge in self.edges.iter().filter(|edge| allowed(edge)) {
            let found = self.across(edge, direction, &own)?.and(others)?;
            if !found.is_empty() {
                let mut ends = [known.clone(), self.pick(&found)];
                ends.rotate_left(matches!(direction, Direction::Backward).into());
                let leads = |via: &&Via| match via {
                    Via::Transition(one) => {
                        self.encoding.system.model.take(*one, &ends[0].state, &mut Post::default())
                            == Some(Ok(ends[1].state.clone()))
                    }
                    _ => true,
                };
                ends[1].via =
                    *self.relations.clusters[edge.cluster].vias.iter().find(leads).expect("an edge is its transitions");
                return Ok(ends);
            }
        }
        unreachable!("callers know that there is a step")
    }

    /// A run through the `layers` of a breadth-first search, to a pair that was `found` in the last.
    pub fn trace_back(&self, layers: &[Set], found: &Set) -> Decided<Run> {
        self.encoding.options.check_run(layers.len() - 1, self.encoding.bits.len())?;
        let (mut first, mut steps) = (self.pick(found), Vec::new());
        for layer in layers.iter().rev().skip(1) {
            let [before, step] = self.link(&first, Direction::Backward, layer, &|_| true)?;
            steps.push(step);
            first = before;
        }
        Ok(Run { steps: [first].into_iter().chain(steps.into_iter().rev()).collect(), returns_to: None })
    }

    /// A shortest run from `from` that stays `within` until it comes to `goal`. One must exist.
    pub fn shortest(&self, from: &Set, within: &Set, goal: &Set) -> Decided<Run> {
        let (mut layers, mut reached, mut frontier) = (Vec::new(), from.clone(), from.clone());
        loop {
            let found = frontier.and(goal)?;
            layers.push(frontier.and(within)?);
            if !found.is_empty() {
                return self.trace_back(&layers, &found);
            }
            frontier = self.neighbours(Direction::Forward, &layers[layers.len() - 1], &|_| true)?.without(&reached)?;
            reached.add_all(&frontier)?;
            assert!(!frontier.is_empty(), "callers know that there is a run");
        }
    }
}

/// With no observer, every pair has the observer's state 0.
impl Sets for Graph<'_> {
    type Set = Set;

    fn first_states(&mut self) -> Decided<Set> {
        Ok(self.starts.clone())
    }

    fn satisfying(&mut self, condition: &Expr) -> Decided<Set> {
        self.reached.among(&self.encoding.condition(condition)?)
    }

    fn only(&mut self, state: &[i64]) -> Decided<Set> {
        Ok(Set::of(0, self.encoding.only(state)?))
    }

    fn complement(&mut self, set: &Set) -> Decided<Set> {
        self.reached.without(set)
    }

    fn both(&mut self, one: &Set, other: &Set) -> Decided<Set> {
        one.and(other)
    }

    fn is_empty(&self, set: &Set) -> bool {
        set.is_empty()
    }

    fn before(&mut self, set: &Set) -> Decided<Set> {
        self.neighbours(Direction::Backward, set, &|_| true)?.and(&self.reached)
    }

    fn reaching(&mut self, within: &Set, goal: &Set) -> Decided<Set> {
        self.closure(Direction::Backward, goal, within)
    }

    fn staying(&mut self, within: &Set) -> Decided<Set> {
        self.closure(Direction::Backward, &self.fair_hull(within.clone())?, within)
    }

    fn path(&mut self, from: &Set, within: &Set, goal: &Set) -> Decided<Run> {
        self.shortest(from, within, goal)
    }

    fn step(&mut self, from: &Set, goal: &Set) -> Decided<Run> {
        Ok(Run { steps: self.link(&self.pick(from), Direction::Forward, goal, &|_| true)?.into(), returns_to: None })
    }

    fn lasso(&mut self, from: &Set, within: &Set) -> Decided<Run> {
        Graph::lasso(self, from, within, &self.fair_hull(within.clone())?)
    }
}
