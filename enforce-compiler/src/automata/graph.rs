//! An automaton as a plain graph in which shared decisions appear once, so that searches are linear in its size.
//!
//! A state leads to its cells, a cell to its first decision, a decision to its two branches, and an edge to its target.

use super::Automaton;
use crate::collections::{Gather, Map, PushAll};
use crate::diagram::{Diagram, Diagrams, LEAF};
use crate::plan::{Branch, Decision, Edge};

pub struct Graph {
    pub events: usize,
    pub states: usize,
    /// For each state and event.
    pub cells: Vec<Branch>,
    /// The edges that some cell leads to.
    pub edges: Vec<Edge>,
    /// Each after those that it leads to.
    pub decisions: Vec<Decision>,
    /// The predecessors of vertex `v` are `predecessors[starts[v]..starts[v + 1]]`.
    starts: Vec<u32>,
    predecessors: Vec<u32>,
}

/// Vertices are numbered in this order.
#[derive(Clone, Copy)]
pub enum Vertex {
    State(usize),
    Cell { event: usize },
    Edge(Edge),
    Decision(Decision),
}

impl Graph {
    pub fn new(diagrams: &Diagrams, automaton: &Automaton) -> Graph {
        let (events, states) = (automaton.events, automaton.states.len());
        let empty = Vec::new;
        let mut graph = Graph {
            events,
            states,
            cells: Vec::new(),
            edges: Vec::new(),
            decisions: Vec::new(),
            starts: empty(),
            predecessors: empty(),
        };
        let mut known = Map::default();
        graph.cells = automaton.cells.iter().map(|&cell| graph.add(diagrams, automaton, cell, &mut known)).gather();

        let mut arcs = Vec::new();
        for vertex in 0..graph.len() {
            arcs.push_all((0..).map_while(|nth| graph.successor(vertex, nth)).map(|to| (vertex as u32, to)));
        }
        graph.starts = vec![0; graph.len() + 1];
        for &(_, to) in arcs.iter() {
            graph.starts[to] += 1;
        }
        for vertex in 0..graph.len() {
            graph.starts[vertex + 1] += graph.starts[vertex];
        }
        graph.predecessors = vec![0; arcs.len()];
        for (from, to) in arcs {
            graph.starts[to] -= 1;
            graph.predecessors[graph.starts[to] as usize] = from;
        }
        graph
    }

    fn add(
        &mut self,
        diagrams: &Diagrams,
        automaton: &Automaton,
        diagram: Diagram,
        known: &mut Map<Diagram, Branch>,
    ) -> Branch {
        if let Some(&branch) = known.get(&diagram) {
            return branch;
        }
        let branch = match diagrams.top(diagram) {
            LEAF => {
                self.edges.push(automaton.edges[diagrams.number(diagram)]);
                Branch::Edge(self.edges.len() as u32 - 1)
            }
            condition => {
                let [low, high] = diagrams.branches(diagram);
                let branches = [self.add(diagrams, automaton, low, known), self.add(diagrams, automaton, high, known)];
                self.decisions.push(Decision { condition, branches });
                Branch::Decision(self.decisions.len() as u32 - 1)
            }
        };
        known.insert(diagram, branch);
        branch
    }

    pub fn len(&self) -> usize {
        self.states + self.cells.len() + self.edges.len() + self.decisions.len()
    }

    pub fn vertex(&self, number: usize) -> Vertex {
        let (first_edge, first_decision) = (self.states + self.cells.len(), self.len() - self.decisions.len());
        if number >= first_decision {
            Vertex::Decision(self.decisions[number - first_decision])
        } else if number >= first_edge {
            Vertex::Edge(self.edges[number - first_edge])
        } else if number >= self.states {
            Vertex::Cell { event: (number - self.states) % self.events }
        } else {
            Vertex::State(number)
        }
    }

    pub fn number(&self, branch: Branch) -> usize {
        match branch {
            Branch::Edge(edge) => self.states + self.cells.len() + edge as usize,
            Branch::Decision(decision) => self.len() - self.decisions.len() + decision as usize,
        }
    }

    pub fn successor(&self, number: usize, nth: usize) -> Option<usize> {
        match self.vertex(number) {
            Vertex::State(state) if nth < self.events => Some(self.states + state * self.events + nth),
            Vertex::Cell { .. } if nth == 0 => Some(self.number(self.cells[number - self.states])),
            Vertex::Edge(edge) if nth == 0 => Some(edge.target as usize),
            Vertex::Decision(decision) if nth < 2 => Some(self.number(decision.branches[nth])),
            _ => None,
        }
    }

    pub fn predecessors(&self, number: usize) -> &[u32] {
        &self.predecessors[self.starts[number] as usize..self.starts[number + 1] as usize]
    }

    /// For each vertex, whether a path leads from it to a `goal`, with every vertex before the goal `passable`.
    pub fn reaching(&self, goal: &dyn Fn(Vertex) -> bool, passable: &dyn Fn(Vertex) -> bool) -> Vec<bool> {
        let mut reaches: Vec<_> = (0..self.len()).map(|number| goal(self.vertex(number))).gather();
        spread(&mut reaches, &|number, found| {
            for &before in self.predecessors(number) {
                if passable(self.vertex(before as usize)) {
                    found.push(before as usize);
                }
            }
        });
        reaches
    }

    /// The vertices that `roots` lead to through `passable` ones, each after all that the search found from it.
    pub fn postorder(&self, roots: impl Iterator<Item = usize>, passable: &dyn Fn(Vertex) -> bool) -> Vec<usize> {
        let (mut seen, mut order, mut stack) = (vec![false; self.len()], Vec::new(), Vec::new());
        let mut enters = |number: usize| !std::mem::replace(&mut seen[number], true) && passable(self.vertex(number));
        for root in roots {
            if enters(root) {
                stack.push((root, 0));
            }
            while let Some((number, nth)) = stack.pop() {
                match self.successor(number, nth) {
                    Some(next) => {
                        stack.push((number, nth + 1));
                        if enters(next) {
                            stack.push((next, 0));
                        }
                    }
                    None => order.push(number),
                }
            }
        }
        order
    }

    /// The states of each strongly connected component of `passable` vertices that has a cycle (Kosaraju).
    pub fn cycles(&self, passable: &dyn Fn(Vertex) -> bool) -> Vec<Vec<usize>> {
        let order = self.postorder(0..self.states, passable);
        let (mut open, mut components) = (vec![false; self.len()], Vec::new());
        for &number in order.iter() {
            open[number] = true;
        }
        for &root in order.iter().rev() {
            let mut members = Vec::from_iter(std::mem::take(&mut open[root]).then_some(root));
            let mut done = 0;
            while let Some(&member) = members.get(done) {
                let before = self.predecessors(member).iter().map(|&before| before as usize);
                members.push_all(before.filter(|&before| std::mem::take(&mut open[before])));
                done += 1;
            }
            if members.len() > 1 {
                components.push(members.into_iter().filter(|&member| member < self.states).gather());
            }
        }
        components
    }
}

/// Widens `marked` to all that it leads to. `next` adds a vertex's neighbours to a list.
pub fn spread(marked: &mut [bool], next: &dyn Fn(usize, &mut Vec<usize>)) {
    let (mut stack, mut neighbours): (Vec<_>, _) =
        ((0..marked.len()).filter(|&vertex| marked[vertex]).gather(), Vec::new());
    while let Some(vertex) = stack.pop() {
        next(vertex, &mut neighbours);
        while let Some(neighbour) = neighbours.pop() {
            if !std::mem::replace(&mut marked[neighbour], true) {
                stack.push(neighbour);
            }
        }
    }
}
