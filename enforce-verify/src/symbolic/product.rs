//! Walks a model beside an observer, and notes the edges of their product.
//!
//! The observer reads concrete values, so each image is split by the values that it has. Only values that the model
//! really shows are ever put to the observer, which is why that can have infinitely many states.

use super::Bdd;
use super::encoding::Encoding;
use super::graph::{Edge, Graph, there_and_back};
use super::relation::Relations;
use super::set::Set;
use crate::engine::{Decided, Marks, Run, Stop, Via};
use crate::model::{Expr, Fairness, Meaning};
use crate::observe::{Move, Observer};
use oxidd::BooleanFunction;
use rustc_hash::FxHashMap;

/// How often a cluster repeats in one round.
const REPEATS: usize = 8;

pub struct Product<'e, 'o, 'p> {
    pub graph: Graph<'e>,
    observer: Option<&'o mut Observer<'p>>,
    /// The position of each edge, by all that it has but the states after it.
    edges: FxHashMap<(u32, usize, Bdd, u32, Marks), usize>,
    /// For each kind of step, side of it, and values: the states that have them.
    classes: FxHashMap<(u32, usize, Vec<i64>), Bdd>,
}

/// A search for the reachable states.
pub struct Walk {
    pub reached: Set,
    /// The parts of it that grew in the last round.
    grown: Set,
}

impl<'e, 'o, 'p> Product<'e, 'o, 'p> {
    pub fn new(
        encoding: &'e Encoding<'e>,
        observer: Option<&'o mut Observer<'p>>,
        fairness: &'e [Fairness],
    ) -> Decided<Self> {
        let relations = Relations::new(encoding, |via| {
            let is_taken = |one: &Fairness| matches!(&one.subject, Meaning::Taken(steps) if via.is_among(steps));
            (kind(observer.as_deref(), via), Vec::from_iter(fairness.iter().map(is_taken)))
        })?;
        let graph =
            Graph::new(encoding, relations, fairness, observer.as_ref().map_or(0, |observer| observer.marks()))?;
        let mut product = Product { graph, observer, edges: FxHashMap::default(), classes: FxHashMap::default() };
        let start = kind(product.observer.as_deref(), Via::Start);
        for (values, _, states) in product.split(encoding.first_states()?, start, 1)? {
            product
                .moves(0, start, &values)?
                .iter()
                .try_for_each(|one| product.graph.starts.add(one.target, &states))?;
        }
        encoding.check_reached(&product.graph.starts).map(|()| product)
    }

    pub fn walk(&self) -> Walk {
        Walk { reached: self.graph.starts.clone(), grown: self.graph.starts.clone() }
    }

    pub fn is_violated(&self, state: u32) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.is_violated(state))
    }

    /// Takes one round, and says whether it found anything. Each cluster starts from all that was found before it, and
    /// repeats while it finds more. On concurrent models that takes far fewer rounds than going breadth first, on smaller
    /// diagrams.
    pub fn advance(&mut self, walk: &mut Walk) -> Decided<bool> {
        let mut growing = walk.grown.clone();
        for cluster in there_and_back(self.graph.relations.clusters.len()) {
            for _ in 0..REPEATS {
                let (earlier, found) = (growing.clone(), self.image(&growing, cluster)?);
                growing.add_all(&found)?;
                if growing == earlier {
                    break;
                }
            }
        }
        walk.grown = walk.reached.absorb(&growing)?;
        self.graph.encoding.check_reached(&walk.reached)?;
        Ok(!walk.grown.is_empty())
    }

    pub fn refuse_faults(&self, states: &Set) -> Decided<()> {
        if states.among(&self.graph.relations.faulty)?.is_empty() { Ok(()) } else { Err(Stop::Fault) }
    }

    /// The graph of all that is reachable.
    pub fn complete(mut self) -> Decided<Graph<'e>> {
        let mut walk = self.walk();
        while self.refuse_faults(&walk.grown).and_then(|()| self.advance(&mut walk))? {}
        self.graph.reached = walk.reached;
        Ok(self.graph)
    }

    /// A shortest run to a goal, which must be reachable. `goal` is told whether the observer has seen a violation.
    pub fn shortest<'g>(&mut self, goal: &dyn Fn(bool) -> Option<&'g Bdd>) -> Decided<Run> {
        let (mut layers, mut reached) = (vec![self.graph.starts.clone()], self.graph.starts.clone());
        loop {
            let last = layers[layers.len() - 1].clone();
            let found = last.map(|state, states| Some(states.and(goal(self.is_violated(state))?)))?;
            if !found.is_empty() {
                return self.graph.trace_back(&layers, &found);
            }
            let mut next = Set::default();
            for cluster in 0..self.graph.relations.clusters.len() {
                next.add_all(&self.image(&last, cluster)?)?;
            }
            layers.push(next.without(&reached)?);
            reached.add_all(&next)?;
        }
    }

    /// Where one cluster leads from `set`.
    fn image(&mut self, set: &Set, cluster: usize) -> Decided<Set> {
        let (mut image, first) = (Set::default(), &self.graph.relations.clusters[cluster]);
        let (kind, enabled) = (kind(self.observer.as_deref(), first.vias[0]), first.enabled.clone());
        for (from, states) in set.parts() {
            self.graph.encoding.check()?;
            let starting = if self.probes(kind, 0).is_empty() { states.clone() } else { states.and(&enabled)? };
            for (values_before, before, states) in self.split(starting, kind, 0)? {
                let next = self.graph.relations.clusters[cluster].after(&states)?;
                for (values_after, after, states) in self.split(next, kind, 1)? {
                    for Move { target, marks } in
                        self.moves(from, kind, &[&values_before[..], &values_after].concat())?
                    {
                        image.add(target, &states)?;
                        self.note(Edge {
                            from,
                            cluster,
                            before: before.clone(),
                            after: after.clone(),
                            to: target,
                            marks,
                        })?;
                    }
                }
            }
        }
        Ok(image)
    }

    fn note(&mut self, edge: Edge) -> Decided<()> {
        let (key, edges) = ((edge.from, edge.cluster, edge.before.clone(), edge.to, edge.marks), &mut self.graph.edges);
        match *self.edges.entry(key).or_insert(edges.len()) {
            known if known < edges.len() => edges[known].after = edges[known].after.or(&edge.after)?,
            _ => edges.push(edge),
        }
        Ok(())
    }

    fn moves(&mut self, from: u32, kind: u32, values: &[i64]) -> Decided<Vec<Move>> {
        match &mut self.observer {
            Some(observer) => observer.step(from, kind, values).map(<[Move]>::to_vec),
            None => Ok(vec![Move { target: 0, marks: 0 }]),
        }
    }

    fn probes(&self, kind: u32, side: usize) -> &[Expr] {
        self.observer.as_ref().map_or(&[], |observer| &observer.alphabet.kinds[kind as usize].probes[side])
    }

    /// Splits `states` by what the observer reads of them. Each part has the values, all states with those, and its own.
    fn split(&mut self, mut states: Bdd, kind: u32, side: usize) -> Decided<Vec<(Vec<i64>, Bdd, Bdd)>> {
        let (encoding, probes, mut parts) = (self.graph.encoding, self.probes(kind, side).to_vec(), Vec::new());
        if probes.is_empty() {
            return Ok(Vec::from_iter(states.satisfiable().then(|| (Vec::new(), encoding.constant(true), states))));
        }
        while states.satisfiable() {
            encoding.check()?;
            let state = encoding.pick(&states);
            let values: Vec<_> = probes.iter().map(|probe| probe.value(&state)).collect();
            let class = match self.classes.get(&(kind, side, values.clone())) {
                Some(class) => class.clone(),
                None => encoding
                    .condition(&Expr::all(probes.iter().zip(&values).map(|(probe, &value)| probe.clone().is(value))))?,
            };
            self.classes.insert((kind, side, values.clone()), class.clone());
            parts.push((values, class.clone(), states.and(&class)?));
            states = class.imp_strict(&states)?;
        }
        Ok(parts)
    }
}

fn kind(observer: Option<&Observer<'_>>, via: Via) -> u32 {
    observer.map_or(0, |observer| observer.alphabet.kind_of[via.number() as usize])
}
