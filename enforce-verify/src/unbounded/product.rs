//! The Cartesian product of two representations, and of effects on them.

use super::region::{Accelerate, Effect, Join, Piece, Widen, image_along};
use super::work::Work;
use crate::engine::{Decided, Direction};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Product<A, B>(pub A, pub B);

/// Every pair. The second parts are computed only if there is a first.
fn pairs<A: Clone, B: Clone>(firsts: Vec<A>, seconds: impl FnOnce() -> Decided<Vec<B>>) -> Decided<Vec<Product<A, B>>> {
    let seconds = if firsts.is_empty() { Vec::new() } else { seconds()? };
    if seconds.len() == 1 {
        return Ok(firsts.into_iter().map(|first| Product(first, seconds[0].clone())).collect());
    }
    Ok(firsts.iter().flat_map(|first| seconds.iter().map(|second| Product(first.clone(), second.clone()))).collect())
}

impl<A: Piece, B: Piece> Piece for Product<A, B> {
    fn everything(&self) -> Self {
        Product(self.0.everything(), self.1.everything())
    }

    fn meet(&self, other: &Self, work: &Work) -> Decided<Vec<Self>> {
        pairs(self.0.meet(&other.0, work)?, || self.1.meet(&other.1, work))
    }

    fn minus(&self, other: &Self, work: &Work) -> Decided<Vec<Self>> {
        let mut rest = pairs(self.0.minus(&other.0, work)?, || Ok(vec![self.1.clone()]))?;
        let seconds = self.1.minus(&other.1, work)?;
        if !seconds.is_empty() {
            rest.extend(pairs(self.0.meet(&other.0, work)?, || Ok(seconds))?);
        }
        Ok(rest)
    }

    fn includes(&self, other: &Self, work: &Work) -> Decided<bool> {
        Ok(self.1.includes(&other.1, work)? && self.0.includes(&other.0, work)?)
    }

    fn may_cover(&self, other: &Self) -> bool {
        self.0.may_cover(&other.0) && self.1.may_cover(&other.1)
    }

    fn point(&self) -> Self {
        Product(self.0.point(), self.1.point())
    }

    fn bytes(&self) -> usize {
        self.0.bytes() + self.1.bytes()
    }

    fn tidied(self, work: &Work) -> Decided<Self> {
        Ok(Product(self.0.tidied(work)?, self.1.tidied(work)?))
    }
}

impl<A: Widen, B: Widen> Widen for Product<A, B> {
    fn is_akin(&self, other: &Self) -> bool {
        self.0.is_akin(&other.0) && self.1.is_akin(&other.1)
    }

    fn join(&self, newer: &Self, how: Join, work: &Work) -> Decided<Self> {
        Ok(Product(self.0.join(&newer.0, how, work)?, self.1.join(&newer.1, how, work)?))
    }

    fn extrapolated(&self, newer: &Self, work: &Work) -> Decided<Vec<Self>> {
        pairs(self.0.extrapolated(&newer.0, work)?, || self.1.extrapolated(&newer.1, work))
    }

    fn faces(&self, work: &Work) -> Decided<Vec<Self>> {
        let firsts = self.0.faces(work)?.into_iter().map(|face| Product(face, self.1.everything()));
        Ok(firsts.chain(self.1.faces(work)?.into_iter().map(|face| Product(self.0.everything(), face))).collect())
    }
}

/// Both guards are read before either part assigns.
impl<A: Effect, B: Effect> Effect for Product<A, B> {
    type Piece = Product<A::Piece, B::Piece>;

    fn guard(&self, piece: &Self::Piece, work: &Work) -> Decided<Vec<Self::Piece>> {
        pairs(self.0.guard(&piece.0, work)?, || self.1.guard(&piece.1, work))
    }

    fn assign(&self, piece: &Self::Piece, work: &Work) -> Decided<Vec<Self::Piece>> {
        pairs(self.0.assign(&piece.0, work)?, || self.1.assign(&piece.1, work))
    }

    fn pre(&self, piece: &Self::Piece, work: &Work) -> Decided<Vec<Self::Piece>> {
        pairs(self.0.pre(&piece.0, work)?, || self.1.pre(&piece.1, work))
    }
}

/// The parts must agree on the number of turns, so one is accelerated only if a turn gives all of the other back.
impl<A: Accelerate, B: Accelerate> Accelerate for Product<A, B> {
    fn accelerate(cycle: &[&Self], piece: &Self::Piece, way: Direction, work: &Work) -> Decided<Vec<Self::Piece>> {
        let (firsts, seconds): (Vec<_>, Vec<_>) = cycle.iter().map(|effect| (&effect.0, &effect.1)).unzip();
        let mut found =
            pairs(A::accelerate(&firsts, &piece.0, way, work)?, || if_stable(&seconds, &piece.1, way, work))?;
        let swapped = pairs(B::accelerate(&seconds, &piece.1, way, work)?, || if_stable(&firsts, &piece.0, way, work))?;
        found.extend(swapped.into_iter().map(|Product(second, first)| Product(first, second)));
        Ok(found)
    }
}

fn if_stable<E: Effect>(cycle: &[&E], piece: &E::Piece, way: Direction, work: &Work) -> Decided<Vec<E::Piece>> {
    for image in image_along(cycle, vec![piece.clone()], way, work)? {
        if image.includes(piece, work)? {
            return Ok(vec![piece.clone()]);
        }
    }
    Ok(Vec::new())
}
