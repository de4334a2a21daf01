//! What the fixpoint loop asks of a representation: pieces of regions, effects on them, and acceleration.

use super::work::{Work, gather};
use crate::engine::{Decided, Direction};

/// A set of states that is never empty. A region is a union of these, so it is empty if it has none.
pub trait Piece: Clone {
    /// All states of its kind.
    fn everything(&self) -> Self;

    fn meet(&self, other: &Self, work: &Work) -> Decided<Vec<Self>>;

    /// Its states outside `other`, or more of its states if those have no representation.
    fn minus(&self, other: &Self, work: &Work) -> Decided<Vec<Self>>;

    fn includes(&self, other: &Self, work: &Work) -> Decided<bool>;

    /// A quick test that some member of any union that includes `other` passes.
    fn may_cover(&self, other: &Self) -> bool;

    /// One of its states.
    fn point(&self) -> Self;

    /// About how much memory it takes.
    fn bytes(&self) -> usize;

    /// The same states, in a form worth keeping.
    fn tidied(self, _: &Work) -> Decided<Self> {
        Ok(self)
    }
}

/// How far a join goes beyond its operands. A chain of the last two kinds is finite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Join {
    Hull,
    /// A hull while that gains a dimension, and then a widening.
    Patient,
    Widening,
}

/// Guesses at the limit of a growing region. A guess has at least the states that it was made from.
pub trait Widen: Piece {
    /// Whether the two should become one piece.
    fn is_akin(&self, other: &Self) -> bool;

    /// A piece that includes both.
    fn join(&self, newer: &Self, how: Join, work: &Work) -> Decided<Self>;

    /// If `newer` differs from it by a constant, `newer` and all that further such differences lead to.
    fn extrapolated(&self, newer: &Self, work: &Work) -> Decided<Vec<Self>> {
        self.is_akin(newer).then(|| self.join(newer, Join::Patient, work)).into_iter().collect()
    }

    /// Simple pieces that include it, at which widening may stop.
    fn faces(&self, _: &Work) -> Decided<Vec<Self>> {
        Ok(Vec::new())
    }
}

/// What a transition does to pieces.
pub trait Effect {
    type Piece: Piece;

    /// The states that can take it.
    fn guard(&self, piece: &Self::Piece, work: &Work) -> Decided<Vec<Self::Piece>>;

    /// Where it leads from what `guard` gave.
    fn assign(&self, piece: &Self::Piece, work: &Work) -> Decided<Vec<Self::Piece>>;

    /// The states from which it leads into the piece.
    fn pre(&self, piece: &Self::Piece, work: &Work) -> Decided<Vec<Self::Piece>>;

    fn image(&self, piece: &Self::Piece, direction: Direction, work: &Work) -> Decided<Vec<Self::Piece>> {
        match direction {
            Direction::Forward => gather(self.guard(piece, work)?, |enabled| self.assign(&enabled, work)),
            Direction::Backward => self.pre(piece, work),
        }
    }
}

pub trait Accelerate: Effect {
    /// States to which any number of turns round `cycle` lead from `piece`, and no others. It may give none.
    fn accelerate(cycle: &[&Self], piece: &Self::Piece, way: Direction, work: &Work) -> Decided<Vec<Self::Piece>>;
}

/// The image of some pieces under a sequence of effects, which is in the order of a run.
pub fn image_along<E: Effect>(
    sequence: &[&E],
    mut pieces: Vec<E::Piece>,
    direction: Direction,
    work: &Work,
) -> Decided<Vec<E::Piece>> {
    for at in 0..sequence.len() {
        let effect = sequence[if direction == Direction::Forward { at } else { sequence.len() - 1 - at }];
        pieces = gather(&pieces, |piece| effect.image(piece, direction, work))?;
    }
    Ok(pieces)
}

/// Whether a union includes a piece.
pub fn covers<P: Piece>(union: &[&P], piece: &P, work: &Work) -> Decided<bool> {
    work.spend(union.len())?;
    for member in union.iter().rev() {
        if member.includes(piece, work)? {
            return Ok(true);
        }
    }
    let mut pending = vec![(piece.clone(), Vec::new())];
    while let Some((rest, mut used)) = pending.pop() {
        work.spend(union.len())?;
        let Some(next) = (0..union.len()).rfind(|at| union[*at].may_cover(&rest) && !used.contains(at)) else {
            return Ok(false);
        };
        used.push(next);
        pending.extend(rest.minus(union[next], work)?.into_iter().map(|smaller| (smaller, used.clone())));
    }
    Ok(true)
}

pub fn intersection<P: Piece>(one: &[P], other: &[P], work: &Work) -> Decided<Vec<P>> {
    gather(one, |one| gather(other, |other| one.meet(other, work)))
}

pub fn difference<P: Piece>(kept: Vec<P>, removed: &[P], work: &Work) -> Decided<Vec<P>> {
    removed.iter().try_fold(kept, |kept, removed| gather(kept, |piece| piece.minus(removed, work)))
}
