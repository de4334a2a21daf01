//! The piece for counters: a conjunction of constraints, with one of its points, which settles most tests at once.

use super::form::{Constraint, Form, Relation};
use super::{hull, omega};
use crate::engine::Decided;
use crate::unbounded::region::{Join, Piece, Widen};
use crate::unbounded::work::{Work, gather};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Cell {
    pub dimensions: usize,
    pub constraints: Rc<[Constraint]>,
    sample: Rc<[i64]>,
}

impl PartialEq for Cell {
    fn eq(&self, other: &Cell) -> bool {
        self.constraints == other.constraints
    }
}

impl Cell {
    pub fn all(dimensions: usize) -> Cell {
        Cell { dimensions, constraints: Rc::new([]), sample: Rc::new([]) }
    }

    /// The points that meet the constraints, if any do. Its own sample is tried first.
    fn replaced(&self, constraints: Vec<Constraint>, work: &Work) -> Decided<Option<Cell>> {
        work.spend(2 + constraints.len())?;
        let Some(constraints) = omega::simplify(constraints) else { return Ok(None) };
        let sample = match all_hold(&constraints, &self.sample) {
            true => Some(self.sample.clone()),
            false => omega::solve(constraints.clone(), work)?.map(Rc::from),
        };
        Ok(sample.map(|sample| Cell { dimensions: self.dimensions, constraints: constraints.into(), sample }))
    }

    /// The cells of a union of conjunctions.
    pub fn union(dimensions: usize, members: Vec<Vec<Constraint>>, work: &Work) -> Decided<Vec<Cell>> {
        gather(members, |member| Ok(Vec::from_iter(Cell::all(dimensions).replaced(member, work)?)))
    }

    pub fn and(&self, more: &[Constraint], work: &Work) -> Decided<Option<Cell>> {
        if more.is_empty() { Ok(Some(self.clone())) } else { self.replaced([&self.constraints, more].concat(), work) }
    }

    /// A coordinate of its sample.
    pub fn coordinate(&self, dimension: usize) -> i64 {
        self.sample.get(dimension).copied().unwrap_or(0)
    }

    /// That a coordinate is its sample's.
    fn pin(&self, dimension: usize) -> Constraint {
        Form::constant(-self.coordinate(dimension)).with(dimension, 1).zero()
    }

    pub fn sample(&self) -> &[i64] {
        &self.sample
    }

    pub fn implies(&self, constraint: &Constraint, work: &Work) -> Decided<bool> {
        Ok(constraint.holds(&self.sample)? && follows(&self.constraints, constraint, work)?)
    }

    /// A point whose coordinates are small numbers that `seed` picks, as far as the cell has one.
    pub fn small_point(&self, mut seed: u64, work: &Work) -> Decided<Cell> {
        let (mut cell, spread) = (self.clone(), 3 + seed / 8);
        for dimension in 0..self.dimensions {
            seed = seed.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
            let pin = Form::dimension(dimension).plus(1 - ((seed >> 33) % spread) as i64)?.zero();
            cell = cell.and(&[pin], work)?.unwrap_or(cell);
        }
        Ok(cell.point())
    }
}

fn all_hold(constraints: &[Constraint], point: &[i64]) -> bool {
    constraints.iter().all(|constraint| matches!(constraint.holds(point), Ok(true)))
}

fn follows(premises: &[Constraint], conclusion: &Constraint, work: &Work) -> Decided<bool> {
    let is_stronger = |premise: &Constraint| {
        premise == conclusion
            || conclusion.relation == Relation::NonNegative
                && premise.relation <= Relation::NonNegative
                && premise.form.coefficients() == conclusion.form.coefficients()
                && premise.form.offset() <= conclusion.form.offset()
    };
    if !premises.iter().any(is_stronger) {
        for negation in conclusion.negations() {
            if omega::solve([premises, &[negation?]].concat(), work)?.is_some() {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

impl Piece for Cell {
    fn everything(&self) -> Cell {
        Cell::all(self.dimensions)
    }

    fn meet(&self, other: &Cell, work: &Work) -> Decided<Vec<Cell>> {
        Ok(Vec::from_iter(self.and(&other.constraints, work)?))
    }

    fn minus(&self, other: &Cell, work: &Work) -> Decided<Vec<Cell>> {
        if !other.may_cover(self) && self.meet(other, work)?.is_empty() {
            return Ok(vec![self.clone()]);
        }
        let (mut inside, mut outside) = (self.clone(), Vec::new());
        for constraint in other.constraints.iter().filter(|one| !self.constraints.contains(one)) {
            let before = outside.len();
            for negation in constraint.negations() {
                outside.extend(inside.and(&[negation?], work)?);
            }
            if outside.len() > before {
                inside = inside.and(std::slice::from_ref(constraint), work)?.expect("the cells meet");
            }
        }
        Ok(outside)
    }

    fn includes(&self, other: &Cell, work: &Work) -> Decided<bool> {
        let mut answers = self.constraints.iter().map(|constraint| follows(&other.constraints, constraint, work));
        Ok(self.may_cover(other) && answers.find(|answer| *answer != Ok(true)).unwrap_or(Ok(true))?)
    }

    fn may_cover(&self, other: &Cell) -> bool {
        self.constraints.iter().all(|constraint| !matches!(constraint.holds(&other.sample), Ok(false)))
    }

    fn point(&self) -> Cell {
        Cell { constraints: (0..self.dimensions).map(|dimension| self.pin(dimension)).collect(), ..self.clone() }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(self.sample())
            + self.constraints.iter().map(|one| one.form.bytes()).sum::<usize>()
    }

    /// Substitutes each equation into the other constraints, and drops those that the rest imply.
    fn tidied(self, work: &Work) -> Decided<Cell> {
        let mut constraints = self.constraints.to_vec();
        // A point that went back through divisions is bounds and a congruence, whose numbers grow at each one.
        for congruence in self.constraints.iter().filter(|one| one.relation > Relation::NonNegative) {
            let [(dimension, _)] = Vec::from_iter(congruence.form.terms())[..] else { continue };
            let pin = self.pin(dimension);
            constraints.extend(self.implies(&pin, work)?.then_some(pin));
        }
        for at in 0..constraints.len() {
            let Constraint { relation: Relation::Zero, form } = constraints[at].clone() else { continue };
            let Some((pivot, _)) = form.terms().filter(|(_, coefficient)| coefficient.abs() == 1).last() else {
                continue;
            };
            for other in (0..constraints.len()).filter(|&other| other != at) {
                constraints[other] = constraints[other].without(pivot, &form)?;
            }
        }
        let mut constraints = omega::simplify(constraints).expect("a cell is not empty");
        for at in (0..constraints.len()).rev() {
            if constraints[at].relation != Relation::Zero {
                let candidate = constraints.remove(at);
                if !follows(&constraints, &candidate, work)? {
                    constraints.insert(at, candidate);
                }
            }
        }
        Ok(Cell { constraints: constraints.into(), ..self })
    }
}

impl Widen for Cell {
    fn is_akin(&self, _: &Cell) -> bool {
        true
    }

    fn join(&self, newer: &Cell, how: Join, work: &Work) -> Decided<Cell> {
        let mut constraints = hull::join(self, newer, how, work)?;
        for (one, other) in [(self, newer), (newer, self)].into_iter().take(if how == Join::Hull { 2 } else { 1 }) {
            for congruence in one.constraints.iter().filter(|one| one.relation > Relation::NonNegative) {
                constraints.extend(other.implies(congruence, work)?.then(|| congruence.clone()));
            }
        }
        Ok(self.replaced(constraints, work)?.expect("a join includes its operands"))
    }

    fn extrapolated(&self, newer: &Cell, work: &Work) -> Decided<Vec<Cell>> {
        let pairs = || self.constraints.iter().zip(newer.constraints.iter());
        let is_parallel = |(old, new): (&Constraint, &Constraint)| {
            old.relation == new.relation && old.form.coefficients() == new.form.coefficients()
        };
        if self.constraints.len() != newer.constraints.len() || !pairs().all(is_parallel) {
            return Ok(Vec::new());
        }
        let turns = self.dimensions;
        let mut family = vec![Form::dimension(turns).non_negative()];
        for (old, new) in pairs() {
            let form = new.form.clone().with(turns, new.form.less(&old.form)?.offset());
            family.push(Constraint { relation: new.relation, form });
        }
        Cell::union(self.dimensions, omega::project(family, &|dimension| dimension == turns, work)?, work)
    }

    fn faces(&self, work: &Work) -> Decided<Vec<Cell>> {
        let faces = self.constraints.iter().flat_map(Constraint::half_spaces);
        Cell::union(self.dimensions, faces.map(|face| vec![face.non_negative()]).collect(), work)
    }
}
