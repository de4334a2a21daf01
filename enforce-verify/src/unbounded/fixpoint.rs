//! The one loop: reached := reached ∪ image(reached) ∪ accelerated(reached), breadth first and a piece at a time.
//!
//! It knows no representation. It can stop wherever its work runs out, and go on later.

use super::graph::{Graph, Region};
use super::region::{Accelerate, Join, Piece, Widen, covers, intersection};
use super::work::{Work, gather};
use crate::engine::{Decided, Direction};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::rc::Rc;

/// How many of the cycles that end at a new piece are accelerated, and the most edges in one.
const CYCLES: usize = 4;
const CYCLE_EDGES: usize = 32;
/// The most conditions by which one location's pieces are kept apart.
const CONDITIONS: usize = 8;

/// What a search does besides taking single steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Nothing.
    Iterate,
    /// It takes any number of turns round a cycle at once, exactly.
    Accelerate,
    /// It also guesses that a constant difference goes on.
    Extrapolate,
    /// It accelerates, joins the pieces of each class, and widens a class that has grown this many times.
    Widen(Classes, u32),
}

/// Which pieces of a location widening keeps apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Classes {
    /// None.
    One,
    /// Those that came by different edges.
    ByEdge,
    /// Those on different sides of a guard.
    ByGuard,
}

/// How a node comes from its parent. A cycle is in the order of a run.
#[derive(Clone)]
pub enum Move {
    Edge(usize),
    Turns(Rc<[usize]>),
}

pub struct Node<P> {
    pub location: usize,
    pub piece: P,
    pub origin: Option<(usize, Move)>,
    /// Whether no later node includes it.
    is_live: bool,
    class: u64,
    growth: u32,
}

/// What a search is given, besides where to start.
pub struct Setting<'a, E: Accelerate> {
    pub graph: &'a Graph<E>,
    pub direction: Direction,
    pub method: Method,
    /// States outside it are of no interest.
    pub within: Option<Rc<Region<E::Piece>>>,
    /// Widening keeps each of these that holds.
    pub thresholds: &'a [E::Piece],
    /// Adds states that no guard tells from those of a piece at a location.
    pub coarsen: &'a dyn Fn(usize, E::Piece) -> E::Piece,
}

pub struct Search<'a, E: Accelerate> {
    pub setting: Setting<'a, E>,
    pub nodes: Vec<Node<E::Piece>>,
    start: Region<E::Piece>,
    /// The pieces of `start` that are not yet nodes.
    starts: Vec<(usize, E::Piece)>,
    live: FxHashMap<usize, Vec<usize>>,
    pending: VecDeque<usize>,
    conditions: FxHashMap<usize, Vec<E::Piece>>,
}

impl<E: Accelerate> Search<'_, E> {
    pub fn start_at(&self, location: usize) -> &[E::Piece] {
        self.start.at(location)
    }
}

impl<'a, E: Accelerate<Piece: Widen + PartialEq>> Search<'a, E> {
    pub fn new(setting: Setting<'a, E>, start: &Region<E::Piece>) -> Self {
        let mut starts: Vec<_> = start.pieces().map(|(location, piece)| (location, piece.clone())).collect();
        starts.reverse();
        let (live, conditions) = Default::default();
        Search { setting, nodes: Vec::new(), start: start.clone(), starts, live, pending: VecDeque::new(), conditions }
    }

    /// Runs to the fixpoint, unless `inspect` first has something to say of a node. It may see a node again.
    pub fn run<T>(
        &mut self,
        work: &Work,
        mut inspect: impl FnMut(&Self, usize) -> Decided<Option<T>>,
    ) -> Decided<Option<T>> {
        while let Some((location, piece)) = self.starts.last().cloned() {
            self.add(location, piece, None, work)?;
            self.starts.pop();
        }
        while let Some(&node) = self.pending.front() {
            if self.nodes[node].is_live {
                if let Some(answer) = inspect(self, node)? {
                    return Ok(Some(answer));
                }
                self.expand(node, work)?;
            }
            self.pending.pop_front();
        }
        Ok(None)
    }

    pub fn reached(&self) -> Region<E::Piece> {
        let mut region = Region::default();
        self.nodes.iter().filter(|node| node.is_live).for_each(|node| region.add(node.location, [node.piece.clone()]));
        region
    }

    fn expand(&mut self, parent: usize, work: &Work) -> Decided<()> {
        let Setting { graph, direction, method, .. } = self.setting;
        for &number in graph.leaving(self.nodes[parent].location, direction) {
            let edge = &graph.edges[number];
            // A piece that has been joined into another still takes its other steps, which keeps the hull tight.
            if !self.nodes[parent].is_live && !matches!(method, Method::Widen(..)) {
                break;
            }
            for piece in edge.effect.image(&self.nodes[parent].piece, direction, work)? {
                let origin = Some((parent, Move::Edge(number)));
                for node in self.add(edge.end(direction), piece, origin, work)? {
                    if method != Method::Iterate {
                        self.accelerate(node, work)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Tries the shortest cycles by which the search came to a node.
    fn accelerate(&mut self, node: usize, work: &Work) -> Decided<()> {
        let Setting { graph, direction, method, .. } = self.setting;
        let (location, mut path, mut ancestor, mut tried) = (self.nodes[node].location, Vec::new(), node, 0);
        while let Some((parent, step)) = self.nodes[ancestor].origin.clone().filter(|_| tried < CYCLES) {
            ancestor = parent;
            match step {
                Move::Edge(edge) => path.push(edge),
                Move::Turns(cycle) if direction == Direction::Forward => path.extend(cycle.iter().rev()),
                Move::Turns(cycle) => path.extend(cycle.iter()),
            }
            if path.len() > CYCLE_EDGES {
                break;
            } else if self.nodes[ancestor].location != location {
                continue;
            }
            tried += 1;
            let cycle: Rc<[usize]> =
                if direction == Direction::Forward { path.iter().rev().copied().collect() } else { path[..].into() };
            let closure = |from: usize| E::accelerate(&graph.effects(&cycle), &self.nodes[from].piece, direction, work);
            let mut found = (ancestor, closure(ancestor)?);
            if found.1.is_empty() {
                found = (node, closure(node)?);
            }
            if found.1.is_empty() && method == Method::Extrapolate {
                found.1 = self.extrapolate(ancestor, node, &cycle, work)?;
            }
            for piece in found.1 {
                self.add(location, piece, Some((found.0, Move::Turns(cycle.clone()))), work)?;
            }
        }
        Ok(())
    }

    /// Guesses from two nodes, if one more turn bears the guess out.
    fn extrapolate(&self, older: usize, newer: usize, cycle: &[usize], work: &Work) -> Decided<Vec<E::Piece>> {
        let (Setting { graph, direction, .. }, newer) = (&self.setting, &self.nodes[newer].piece);
        let guess = self.nodes[older].piece.extrapolated(newer, work)?;
        let from = Vec::from_iter((!guess.is_empty()).then(|| newer.clone()));
        let next = super::region::image_along(&graph.effects(cycle), from, *direction, work)?;
        match next.first() {
            Some(next) if covers(&Vec::from_iter(&guess), next, work)? => Ok(guess),
            _ => Ok(Vec::new()),
        }
    }

    /// Adds what is new of a piece, and returns the nodes for that.
    fn add(
        &mut self,
        location: usize,
        piece: E::Piece,
        origin: Option<(usize, Move)>,
        work: &Work,
    ) -> Decided<Vec<usize>> {
        let pieces = match self.setting.within.as_ref().map(|region| region.at(location)) {
            Some([only]) => piece.meet(only, work)?,
            // Cutting it up would cost more than the states that it leaves out.
            Some(several) if intersection(std::slice::from_ref(&piece), several, work)?.is_empty() => Vec::new(),
            _ => vec![piece],
        };
        let mut added = Vec::new();
        for (class, piece) in gather(pieces, |piece| self.classify(location, piece, &origin, work))? {
            let live = self.live.get(&location).map_or(&[][..], Vec::as_slice);
            if covers(&Vec::from_iter(live.iter().map(|&node| &self.nodes[node].piece)), &piece, work)? {
                continue;
            }
            let (piece, growth) = self.merge(location, class, (self.setting.coarsen)(location, piece), work)?;
            let (piece, mut included) = (piece.tidied(work)?, Vec::new());
            for &node in live {
                included.extend(piece.includes(&self.nodes[node].piece, work)?.then_some(node));
            }
            included.iter().for_each(|&node| self.nodes[node].is_live = false);
            let live = self.live.entry(location).or_default();
            live.retain(|&node| self.nodes[node].is_live);
            live.push(self.nodes.len());
            added.push(self.nodes.len());
            self.pending.push_back(self.nodes.len());
            work.keep(1, piece.bytes() + size_of::<Node<E::Piece>>());
            self.nodes.push(Node { location, piece, origin: origin.clone(), is_live: true, class, growth });
        }
        Ok(added)
    }

    /// The parts of a piece, each with its class.
    fn classify(
        &mut self,
        location: usize,
        piece: E::Piece,
        origin: &Option<(usize, Move)>,
        work: &Work,
    ) -> Decided<Vec<(u64, E::Piece)>> {
        let Setting { graph, direction, method, .. } = self.setting;
        let last = match (method, origin) {
            (Method::Widen(Classes::ByGuard, _), _) => None,
            (Method::Widen(Classes::ByEdge, _), Some((_, Move::Edge(edge)))) => Some(edge + 1),
            (Method::Widen(Classes::ByEdge, _), Some((_, Move::Turns(cycle)))) => {
                Some(cycle[if direction == Direction::Forward { cycle.len() - 1 } else { 0 }] + 1)
            }
            _ => Some(0),
        };
        if let Some(class) = last {
            return Ok(vec![(class as u64, piece)]);
        } else if let Entry::Vacant(entry) = self.conditions.entry(location) {
            let (all, edges) = (piece.everything(), graph.leaving(location, Direction::Forward));
            let enabled = gather(graph.effects(edges), |effect| effect.pre(&all, work))?;
            let mut conditions = Vec::new();
            for face in gather(enabled, |piece| piece.faces(work))? {
                let opposite = all.minus(&face, work)?;
                let is_new = !conditions.contains(&face) && !opposite.iter().any(|one| conditions.contains(one));
                conditions.extend((is_new && conditions.len() < CONDITIONS).then_some(face));
            }
            entry.insert(conditions);
        }
        self.conditions[&location].iter().try_fold(vec![(0, piece)], |parts, condition| {
            gather(parts, |(class, part)| {
                let inside = part.meet(condition, work)?.into_iter().map(|piece| (2 * class + 1, piece));
                Ok(inside.chain(part.minus(condition, work)?.into_iter().map(|piece| (2 * class, piece))).collect())
            })
        })
    }

    /// The piece joined with that of its class, and how often the class has then grown.
    fn merge(&self, location: usize, class: u64, piece: E::Piece, work: &Work) -> Decided<(E::Piece, u32)> {
        let Method::Widen(_, delay) = self.setting.method else { return Ok((piece, 0)) };
        let mut live = self.live.get(&location).into_iter().flatten().map(|&node| &self.nodes[node]);
        let Some(old) = live.rfind(|node| node.class == class && node.piece.is_akin(&piece)) else {
            return Ok((piece, 0));
        };
        let widens = old.growth >= delay && self.setting.graph.is_head[location];
        let mut joined = old.piece.join(&piece, if widens { Join::Patient } else { Join::Hull }, work)?;
        let own = self.conditions.get(&location).into_iter().flatten();
        let sides =
            gather(own.filter(|_| widens), |one| Ok([one.everything().minus(one, work)?, vec![one.clone()]].concat()))?;
        for bound in self.setting.thresholds.iter().filter(|_| widens).chain(&sides) {
            work.spend(1)?;
            if bound.includes(&piece, work)? && bound.includes(&old.piece, work)? && !bound.includes(&joined, work)? {
                joined = joined.meet(bound, work)?.pop().unwrap_or(joined);
            }
        }
        Ok((joined, old.growth + 1))
    }
}
