//! From a node that meets the target to a path of single states, which is yet to be replayed.
//!
//! Exact images of the target go back along the node's ancestry. They fix the turns of each accelerated cycle, and
//! come to nothing if the node owes the meeting to a guess.

use super::fixpoint::{Move, Search};
use super::region::{Accelerate, Effect, Piece, image_along, intersection};
use super::work::{Work, gather};
use crate::engine::{Decided, Direction, Stop};
use crate::limits;
use std::slice::from_ref;

pub struct Path<P> {
    pub start: usize,
    pub edges: Vec<usize>,
    /// One more than the edges.
    pub points: Vec<P>,
}

/// A run between `target`, which is at the node's location, and where the search started.
pub fn find<E: Accelerate>(
    search: &Search<'_, E>,
    node: usize,
    target: &[E::Piece],
    work: &Work,
) -> Decided<Option<Path<E::Piece>>> {
    let (graph, back) = (search.setting.graph, search.setting.direction.reversed());
    let meeting = |pieces: &[E::Piece], node: usize| {
        gather(pieces, |piece| {
            Ok(Vec::from_iter(piece.meet(&search.nodes[node].piece, work)?.pop().map(|_| piece.clone())))
        })
    };
    let (mut at, mut edges, mut wanted) = (node, Vec::new(), meeting(target, node)?);
    while let Some((parent, step)) = &search.nodes[at].origin {
        let (sequence, repeats) = match step {
            Move::Edge(edge) => (from_ref(edge), false),
            Move::Turns(cycle) => (&cycle[..], true),
        };
        let mut arrived = if repeats { meeting(&wanted, *parent)? } else { Vec::new() };
        while arrived.is_empty() {
            if wanted.is_empty() {
                return Ok(None);
            } else if edges.len() > limits::RUN_STEPS {
                let reason = format!("a run seems to fail it, but has more than {} steps to replay", limits::RUN_STEPS);
                return Err(Stop::Beyond(reason));
            }
            wanted = image_along(&graph.effects(sequence), wanted, back, work)?;
            wanted = wanted.into_iter().map(|piece| piece.tidied(work)).collect::<Decided<_>>()?;
            if back == Direction::Backward {
                edges.extend(sequence.iter().rev());
            } else {
                edges.extend(sequence);
            }
            arrived = meeting(&wanted, *parent)?;
            wanted.retain(|_| repeats);
        }
        (at, wanted) = (*parent, arrived);
    }
    let (root, own) = (&search.nodes[at], search.nodes[node].location);
    let (start, ends) = if back == Direction::Backward {
        edges.reverse();
        (root.location, [search.start_at(root.location), target])
    } else {
        (own, [target, search.start_at(root.location)])
    };
    Ok(points(&graph.effects(&edges), ends, work)?.map(|points| Path { start, edges, points }))
}

/// The states of a run of these effects, from one of `first` to one of `last`.
pub fn points<E: Effect>(
    effects: &[&E],
    [first, last]: [&[E::Piece]; 2],
    work: &Work,
) -> Decided<Option<Vec<E::Piece>>> {
    let (mut ahead, mut bytes) = (vec![last.to_vec()], 0);
    for effect in effects.iter().rev() {
        let before = gather(&ahead[ahead.len() - 1], |piece| effect.pre(piece, work))?;
        bytes += before.iter().map(Piece::bytes).sum::<usize>();
        work.check(2 * bytes)?;
        ahead.push(before.into_iter().map(|piece| piece.tidied(work)).collect::<Decided<_>>()?);
    }
    let (mut points, mut possible) = (Vec::new(), first.to_vec());
    for (at, needed) in ahead.into_iter().rev().enumerate() {
        let Some(point) = intersection(&possible, &needed, work)?.first().map(Piece::point) else { return Ok(None) };
        possible = gather(effects.get(at), |effect| effect.image(&point, Direction::Forward, work))?;
        points.push(point);
    }
    Ok(Some(points))
}
