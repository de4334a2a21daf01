//! The dates that `delay` gives to a queue, by trying every release at every nanosecond.

use std::collections::{BTreeMap, BTreeSet};

use super::arena::{Arena, Node};
use super::game::{Game, can_wait};
use crate::alphabet::Letter;

/// Dates for the longest front of `queue` that leaves the output accepted, from `node` at `now`: the earliest last
/// date, then the earliest from the front.
///
/// Every release is to a winning position, and no wait gives one up. So only a wait before the first release can be
/// unsafe, and only while the enforcer has nothing safe to do.
pub fn dates(arena: &Arena, game: &mut Game, queue: &[Letter], node: Node, mut now: u64) -> Vec<u64> {
    let winning: Vec<_> = (0..=queue.len()).map(|released| game.winning(&queue[released..])).collect();
    let mut best = Vec::new();
    // The earliest dates that lead to each position at this instant. A position is a number of releases and a node.
    let mut waiting = BTreeMap::from([((0, node), Vec::new())]);
    // What can follow a position could have followed sooner when it was first seen.
    let mut seen = BTreeSet::new();
    while !waiting.is_empty() {
        let mut next = BTreeMap::new();
        let longest = best.len();
        while let Some(((released, node), dates)) = waiting.pop_first() {
            if !seen.insert((released, node)) {
                continue;
            }
            if arena.accepted[node] && released > longest && (released > best.len() || dates < best) {
                best = dates.clone();
            }
            if let Some(after) = queue.get(released).map(|&letter| arena.after(node, letter))
                && winning[released + 1][after]
            {
                offer(&mut waiting, (released + 1, after), [&dates[..], &[now]].concat());
            }
            if !winning[released][node] || can_wait(arena, &winning[released], node) {
                offer(&mut next, (released, arena.later(node)), dates);
            }
        }
        (waiting, now) = (next, now + 1);
    }
    best
}

fn offer(positions: &mut BTreeMap<(usize, Node), Vec<u64>>, position: (usize, Node), dates: Vec<u64>) {
    if positions.get(&position).is_none_or(|known| dates < *known) {
        positions.insert(position, dates);
    }
}
