//! A graph that is built as it is searched, with marks on its arcs, and shortest paths in one.

use crate::engine::{Decided, Marks};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// What a search for a path keeps for each node, with room for its table to grow.
const PARENT_BYTES: usize = 96;

#[derive(Clone, Copy)]
pub struct Arc {
    pub target: u32,
    /// What the graph calls this step.
    pub label: u32,
    pub grants: Marks,
}

/// A cycle is *fair* if its arcs grant all that is always needed, and all that its nodes request.
pub trait Graph {
    /// Appends the arcs that leave `node`, and returns what it requests.
    fn arcs(&mut self, node: u32, out: &mut Vec<Arc>) -> Decided<Marks>;

    fn always_needed(&self) -> Marks;

    /// Says how much memory a search holds besides the graph's own.
    fn set_overhead(&mut self, _bytes: usize) {}
}

pub struct Path {
    pub start: u32,
    pub arcs: Vec<Arc>,
    /// In a lasso, how many arcs come before the cycle.
    pub stem: Option<usize>,
}

impl Path {
    pub fn end(&self) -> u32 {
        self.arcs.last().map_or(self.start, |arc| arc.target)
    }
}

/// A shortest path from one of `starts` whose last arc is a `goal`, through nodes that are `passable`. One must exist.
pub fn shortest(
    graph: &mut dyn Graph,
    starts: &[u32],
    passable: &dyn Fn(u32) -> bool,
    goal: &dyn Fn(Arc) -> bool,
) -> Decided<Path> {
    let mut parents: FxHashMap<u32, Option<(u32, Arc)>> = starts.iter().map(|&start| (start, None)).collect();
    let (mut queue, mut arcs) =
        (VecDeque::from_iter(starts.iter().copied().filter(|&start| passable(start))), Vec::new());
    while let Some(node) = queue.pop_front() {
        arcs.clear();
        graph.set_overhead(parents.capacity() * PARENT_BYTES);
        graph.arcs(node, &mut arcs)?;
        if let Some(&last) = arcs.iter().find(|&&arc| goal(arc)) {
            let back: Vec<_> = std::iter::successors(Some((node, last)), |(from, _)| parents[from]).collect();
            let start = back[back.len() - 1].0;
            return Ok(Path { start, arcs: back.into_iter().rev().map(|(_, arc)| arc).collect(), stem: None });
        }
        for &arc in arcs.iter().filter(|arc| passable(arc.target)) {
            parents.entry(arc.target).or_insert_with(|| {
                queue.push_back(arc.target);
                Some((node, arc))
            });
        }
    }
    unreachable!("callers know that there is a path")
}

/// The same, to a node that is a `goal`. It has no arc if one of `starts` is.
pub fn shortest_to(
    graph: &mut dyn Graph,
    starts: &[u32],
    passable: &dyn Fn(u32) -> bool,
    goal: &dyn Fn(u32) -> bool,
) -> Decided<Path> {
    match starts.iter().find(|&&start| goal(start)) {
        Some(&start) => Ok(Path { start, arcs: Vec::new(), stem: None }),
        None => shortest(graph, starts, passable, &|arc| goal(arc.target)),
    }
}
