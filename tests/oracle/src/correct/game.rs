//! The Büchi game of `delay`, solved for one queue at a time by nested fixpoints.
//!
//! The enforcer releases as many events from the front of the queue as it likes. Then its opponent plays one
//! uncontrollable event or lets a nanosecond pass, and it is the enforcer's turn again. The enforcer wins if the output
//! is accepted again and again. The opponent cannot win by stopping time with endless events at one instant.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::arena::{Arena, Node};
use super::fixpoint;
use crate::alphabet::Letter;

pub struct Game<'a> {
    arena: &'a Arena,
    /// Whether held events count as a way back to acceptance. If not, every hopeful node wins.
    keeps_reserve: bool,
    solved: BTreeMap<Vec<Letter>, Rc<[bool]>>,
}

impl<'a> Game<'a> {
    pub fn new(arena: &'a Arena, keeps_reserve: bool) -> Self {
        Self { arena, keeps_reserve, solved: BTreeMap::new() }
    }

    /// For each node, whether the enforcer wins from it when it holds `queue` and it is its turn.
    pub fn winning(&mut self, queue: &[Letter]) -> Rc<[bool]> {
        if !self.keeps_reserve {
            return self.arena.hopeful[..].into();
        }
        if let Some(known) = self.solved.get(queue) {
            return known.clone();
        }
        let released = queue.split_first().map(|(&front, rest)| (front, self.winning(rest)));
        let arena = self.arena;
        let can_release = |node| released.as_ref().is_some_and(|(front, wins)| wins[arena.after(node, *front)]);
        let winning: Rc<[bool]> = solve(arena, can_release).into();
        self.solved.insert(queue.to_vec(), winning.clone());
        winning
    }
}

/// Whether the enforcer still wins if it ends its turn here, whatever its opponent does.
pub fn can_wait(arena: &Arena, winning: &[bool], node: Node) -> bool {
    winning[arena.later(node)] && arena.disturbed(node).all(|next| winning[next])
}

/// A release never comes back to the same queue, so one that wins ends this game.
fn solve(arena: &Arena, can_release: impl Fn(Node) -> bool) -> Vec<bool> {
    let mut winning = arena.hopeful.clone();
    loop {
        let is_goal = |node| can_release(node) || arena.accepted[node] && can_wait(arena, &winning, node);
        let goals: Vec<_> = (0..arena.len()).map(is_goal).collect();
        // Each round adds the nodes from which a goal is at most one more nanosecond away.
        let mut near = goals.clone();
        loop {
            let nearer = fixpoint(vec![true; arena.len()], |set, node| {
                goals[node] || near[arena.later(node)] && arena.disturbed(node).all(|next| set[next])
            });
            if std::mem::replace(&mut near, nearer) == near {
                break;
            }
        }
        if std::mem::replace(&mut winning, near) == winning {
            return winning;
        }
    }
}
