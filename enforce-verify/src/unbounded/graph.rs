//! A finite graph of locations whose edges have effects, and regions over it.

use super::region::{Piece, covers, intersection};
use super::work::Work;
use crate::engine::{Decided, Direction};
use std::collections::BTreeMap;

pub struct Edge<E> {
    pub from: usize,
    pub to: usize,
    pub effect: E,
}

pub struct Graph<E> {
    pub edges: Vec<Edge<E>>,
    /// For each direction and location, the edges that a search follows from there.
    ways: [Vec<Vec<usize>>; 2],
    /// Whether each location is among some through which every cycle passes.
    pub is_head: Vec<bool>,
}

/// A union of pieces at each location that has any.
#[derive(Clone, Debug)]
pub struct Region<P>(pub BTreeMap<usize, Vec<P>>);

impl<E> Edge<E> {
    pub fn end(&self, direction: Direction) -> usize {
        if direction == Direction::Forward { self.to } else { self.from }
    }
}

impl<E> Graph<E> {
    pub fn new(locations: usize, edges: Vec<Edge<E>>) -> Graph<E> {
        let mut ways = [vec![Vec::new(); locations], vec![Vec::new(); locations]];
        for (number, edge) in edges.iter().enumerate() {
            ways[0][edge.from].push(number);
            ways[1][edge.to].push(number);
        }
        let (mut is_head, mut is_open, mut followed) =
            (vec![false; locations], vec![false; locations], vec![0; locations]);
        for root in 0..locations {
            let mut path = vec![root];
            while let Some(&location) = path.last() {
                let next = ways[0][location].get(followed[location]).map(|&edge| edges[edge].to);
                (is_open[location], followed[location]) = (next.is_some(), followed[location] + 1);
                match next {
                    Some(next) if is_open[next] => is_head[next] = true,
                    Some(next) => path.push(next),
                    None => _ = path.pop(),
                }
            }
        }
        Graph { edges, ways, is_head }
    }

    pub fn leaving(&self, location: usize, direction: Direction) -> &[usize] {
        &self.ways[direction as usize][location]
    }

    pub fn effects(&self, edges: &[usize]) -> Vec<&E> {
        edges.iter().map(|&edge| &self.edges[edge].effect).collect()
    }
}

impl<P> Default for Region<P> {
    fn default() -> Self {
        Region(BTreeMap::new())
    }
}

impl<P: Piece> Region<P> {
    pub fn at(&self, location: usize) -> &[P] {
        self.0.get(&location).map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, location: usize, pieces: impl IntoIterator<Item = P>) {
        pieces.into_iter().for_each(|piece| self.0.entry(location).or_default().push(piece));
    }

    pub fn pieces(&self) -> impl Iterator<Item = (usize, &P)> {
        self.0.iter().flat_map(|(&location, pieces)| pieces.iter().map(move |piece| (location, piece)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What `change` makes of the pieces at each location.
    pub fn map(&self, mut change: impl FnMut(usize, &[P]) -> Decided<Vec<P>>) -> Decided<Region<P>> {
        let mut changed = Region::default();
        for (&location, pieces) in &self.0 {
            changed.add(location, change(location, pieces)?);
        }
        Ok(changed)
    }

    pub fn meet(&self, other: &Region<P>, work: &Work) -> Decided<Region<P>> {
        self.map(|location, pieces| intersection(pieces, other.at(location), work))
    }

    pub fn includes(&self, other: &Region<P>, work: &Work) -> Decided<bool> {
        let mut answers = other.pieces().map(|(location, one)| covers(&Vec::from_iter(self.at(location)), one, work));
        answers.find(|answer| *answer != Ok(true)).unwrap_or(Ok(true))
    }
}
