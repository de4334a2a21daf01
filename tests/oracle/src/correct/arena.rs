//! All the requirements of one binding as one explicit graph.
//! A node has a move for each letter and one for a nanosecond of waiting.

use std::collections::BTreeSet;

use super::window;
use crate::alphabet::Letter;
use crate::machine::Machine;
use crate::pointwise::{Truth, before_any_step};
use crate::{Oracle, Requirement, Verdict, graph};

pub type Node = usize;

pub const START: Node = 0;

pub struct Arena {
    /// For each node, its successor by each letter and then by waiting.
    moves: Vec<Vec<Node>>,
    pub uncontrollable: Vec<Letter>,
    /// Whether every requirement would hold if the trace ended here.
    pub accepted: Vec<bool>,
    /// Whether some requirement, on its own, is violated.
    pub violated: Vec<bool>,
    /// Whether some continuation is accepted.
    pub hopeful: Vec<bool>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    /// A keyed binding before its first step. Its clocks stand still, and it is not judged.
    Unborn,
    /// A node of each machine.
    At(Vec<usize>),
    Violated,
}

impl Arena {
    pub fn new(oracle: &Oracle) -> Self {
        let Oracle { property, alphabet, .. } = oracle;
        let windows: Vec<_> = oracle.bounded_formulas().map(|(_, it)| window::machine(it, alphabet)).collect();
        let mut windows = windows.iter();
        let machines: Vec<&Machine> =
            oracle.machines.iter().flat_map(|it| it.as_ref().or_else(|| windows.next())).collect();

        let advance = |nodes: &[usize], letter: Option<Letter>| {
            let next = |(it, &node): (&&Machine, _)| {
                let node = letter.map_or_else(|| it.later(node), |letter| it.after(node, letter));
                (!it.is_violated(node)).then_some(node)
            };
            machines.iter().zip(nodes).map(next).collect::<Option<_>>().map_or(Position::Violated, Position::At)
        };
        let first = vec![0; machines.len()];
        let start = if property.key.is_some() { Position::Unborn } else { Position::At(first.clone()) };
        let (positions, moves) = graph::explore(start, |position| {
            let next = |letter: Option<Letter>| match position {
                Position::At(nodes) => advance(nodes, letter),
                Position::Unborn if letter.is_some_and(|it| property.starts_with(alphabet.event(it))) => {
                    advance(&first, letter)
                }
                Position::Unborn | Position::Violated => position.clone(),
            };
            alphabet.letters().map(Some).chain([None]).map(next).collect()
        });

        let holds = |(index, &node): (usize, &usize)| match &property.requirements[index] {
            Requirement::Require(formula) if node == 0 => before_any_step(formula) == Truth::True,
            _ => machines[index].verdicts[node] >= Verdict::Holding,
        };
        let is_accepted = |position: &Position| match position {
            Position::Unborn => true,
            Position::At(nodes) => nodes.iter().enumerate().all(holds),
            Position::Violated => false,
        };
        let accepted: Vec<_> = positions.iter().map(is_accepted).collect();
        let edges = moves.iter().enumerate().flat_map(|(from, moves)| moves.iter().map(move |&to| (from, to)));
        Self {
            uncontrollable: alphabet.letters().filter(|&it| !property.controls(alphabet.event(it))).collect(),
            violated: positions.iter().map(|position| *position == Position::Violated).collect(),
            hopeful: graph::can_reach(accepted.clone(), &edges.collect::<Vec<_>>()),
            accepted,
            moves,
        }
    }

    /// Makes every node but the `legal` ones violated. Acceptance must be reachable from each of those through others.
    pub fn restrict(&mut self, legal: &[bool]) {
        for node in (0..self.len()).filter(|&node| !legal[node]) {
            self.moves[node].fill(node);
            (self.accepted[node], self.violated[node], self.hopeful[node]) = (false, true, false);
        }
    }

    pub fn len(&self) -> usize {
        self.moves.len()
    }

    pub fn letters(&self) -> std::ops::Range<Letter> {
        0..self.moves[START].len() - 1
    }

    pub fn after(&self, node: Node, letter: Letter) -> Node {
        self.moves[node][letter]
    }

    pub fn later(&self, node: Node) -> Node {
        self.moves[node][self.letters().end]
    }

    pub fn wait(&self, node: Node, duration: u64) -> Node {
        (0..duration).fold(node, |node, _| self.later(node))
    }

    /// Where one uncontrollable event can lead.
    pub fn disturbed(&self, node: Node) -> impl Iterator<Item = Node> {
        self.uncontrollable.iter().map(move |&letter| self.after(node, letter))
    }

    /// Everywhere that time and uncontrollable events can lead.
    pub fn closure(&self, nodes: impl IntoIterator<Item = Node>) -> BTreeSet<Node> {
        let (mut waiting, mut seen) = (Vec::from_iter(nodes), BTreeSet::new());
        while let Some(node) = waiting.pop() {
            if seen.insert(node) {
                waiting.extend(self.disturbed(node).chain([self.later(node)]));
            }
        }
        seen
    }
}
