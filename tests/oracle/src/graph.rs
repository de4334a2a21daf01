//! Searches on explicit graphs: exploration, reachability and fair paths.
//! Fair paths use Emerson and Lei's nested fixpoint.

use std::collections::BTreeMap;

/// Numbers everything reachable from `start`, which gets 0. Returns each state with its successors, in their order.
pub fn explore<S: Clone + Ord>(start: S, successors: impl Fn(&S) -> Vec<S>) -> (Vec<S>, Vec<Vec<usize>>) {
    let mut numbers = BTreeMap::from([(start.clone(), 0)]);
    let (mut states, mut moves) = (vec![start], Vec::new());
    while moves.len() < states.len() {
        let found = successors(&states[moves.len()]);
        let number = |state| {
            *numbers.entry(state).or_insert_with_key(|state| {
                states.push(state.clone());
                states.len() - 1
            })
        };
        moves.push(found.into_iter().map(number).collect());
    }
    (states, moves)
}

/// Adds to `marked` every node with a path to a marked one.
pub fn can_reach(mut marked: Vec<bool>, edges: &[(usize, usize)]) -> Vec<bool> {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &(from, to) in edges.iter().rev() {
            if marked[to] && !marked[from] {
                (marked[from], changed) = (true, true);
            }
        }
    }
    marked
}

/// The nodes that start an infinite path on which each of the low `marks` bits is set infinitely often.
pub fn fair(nodes: usize, mut edges: Vec<(usize, usize, u32)>, marks: usize) -> Vec<bool> {
    edges.sort_unstable();
    edges.dedup();
    let mut alive = vec![true; nodes];
    loop {
        let before = alive.clone();
        // The empty requirement asks only that the path go on.
        for required in (0..marks).map(|mark| 1 << mark).chain([0]) {
            edges.retain(|&(from, to, _)| alive[from] && alive[to]);
            let mut sources = vec![false; nodes];
            for &(from, _, set) in &edges {
                sources[from] |= set & required == required;
            }
            alive = can_reach(sources, &edges.iter().map(|&(from, to, _)| (from, to)).collect::<Vec<_>>());
        }
        if alive == before {
            return alive;
        }
    }
}
