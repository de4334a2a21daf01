//! Guarded affine maps on counters, and their exact acceleration (Boigelot; Finkel and Leroux).
//!
//! If some power of a loop moves every state by one vector, its turns lie on a line, and a convex guard holds along a
//! line if it holds at both ends. That covers loops whose matrices generate a finite monoid.

use super::cell::Cell;
use super::form::{Constraint, Form, Relation, fitting};
use super::omega::project;
use crate::engine::{Decided, Direction};
use crate::unbounded::region::{Accelerate, Effect};
use crate::unbounded::work::Work;

/// The highest power of a loop that is tried.
const POWERS: usize = 6;

/// Dimensions past those of the state are *choices*, which take any values that the guard allows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Affine {
    pub guard: Vec<Constraint>,
    /// The new value of each dimension.
    pub values: Vec<Form>,
}

impl Affine {
    pub fn identity(dimensions: usize) -> Affine {
        Affine { guard: Vec::new(), values: (0..dimensions).map(Form::dimension).collect() }
    }

    /// The dimensions of the state and the choices.
    fn width(&self) -> usize {
        self.forms().map(|form| form.coefficients().len()).fold(self.values.len(), usize::max)
    }

    fn forms(&self) -> impl Iterator<Item = &Form> {
        self.values.iter().chain(self.guard.iter().map(|one| &one.form))
    }

    pub fn bytes(&self) -> usize {
        self.forms().map(Form::bytes).sum()
    }

    /// One turn round a cycle, unless it has choices.
    fn turn(cycle: &[&Affine], work: &Work) -> Decided<Option<Affine>> {
        if cycle.iter().any(|one| one.width() > one.values.len()) {
            return Ok(None);
        }
        work.spend(cycle.len() * cycle[0].values.len())?;
        cycle[1..].iter().try_fold(cycle[0].clone(), |all, next| all.then(next)).map(Some)
    }

    /// The states of a cell that a turn takes no nearer to any of its bounds. If a turn has choices, all of it.
    pub fn not_nearing(cycle: &[&Affine], cell: &Cell, work: &Work) -> Decided<Option<Cell>> {
        let Some(turn) = Affine::turn(cycle, work)? else { return Ok(Some(cell.clone())) };
        let change = |Constraint { relation, form }: &Constraint| {
            Ok(Constraint { relation: *relation, form: form.after(&turn.values)?.less(form)? })
        };
        cell.and(&cell.constraints.iter().map(change).collect::<Decided<Vec<_>>>()?, work)
    }

    /// It, and then `next`. Neither has choices.
    fn then(&self, next: &Affine) -> Decided<Affine> {
        let later = next.guard.iter().map(|constraint| constraint.after(&self.values));
        Ok(Affine {
            guard: self.guard.iter().cloned().map(Ok).chain(later).collect::<Decided<_>>()?,
            values: next.values.iter().map(|value| value.after(&self.values)).collect::<Decided<_>>()?,
        })
    }

    /// The vector by which it moves the image of every state of `cell`, at this turn and all later ones.
    fn stride(&self, cell: &Cell, work: &Work) -> Decided<Option<Vec<i64>>> {
        let moves = self.values.iter().map(|value| value.after(&self.values)?.less(value));
        let moves = moves.collect::<Decided<Vec<_>>>()?;
        let stride = moves.iter().map(|one| fitting(one.value(cell.sample())?)).collect::<Decided<Vec<_>>>()?;
        let along = |form: &Form| -> Decided<i128> { Ok(form.value(&stride)? - i128::from(form.offset())) };
        for Constraint { relation, form } in &self.guard {
            if matches!(*relation, Relation::MultipleOf(modulus) if along(form)? % i128::from(modulus) != 0) {
                return Ok(None);
            }
        }
        for ((value, moved), &step) in self.values.iter().zip(moves).zip(&stride) {
            let is_fixed = moved.as_constant().is_some();
            if along(value)? != step.into() || !is_fixed && !cell.implies(&moved.plus(-step)?.zero(), work)? {
                return Ok(None);
            }
        }
        Ok(Some(stride))
    }

    /// One turn or more, from the states that it moves by `stride`. The number of turns is a choice.
    fn repeated(&self, stride: &[i64]) -> Decided<Affine> {
        let turns = self.values.len();
        let values: Vec<_> = (0..turns).map(|at| Form::dimension(at).with(turns, stride[at])).collect();
        let last = values.iter().zip(stride).map(|(value, step)| value.clone().plus(-step));
        let last = last.collect::<Decided<Vec<_>>>()?;
        let mut guard = [&self.guard[..], &[Form::dimension(turns).positive()?]].concat();
        for constraint in &self.guard {
            guard.push(constraint.after(&last)?);
        }
        for (at, value) in self.values.iter().enumerate() {
            guard.push(value.less(&Form::dimension(at).plus(stride[at])?)?.zero());
        }
        Ok(Affine { guard, values })
    }
}

impl Effect for Affine {
    type Piece = Cell;

    fn guard(&self, cell: &Cell, work: &Work) -> Decided<Vec<Cell>> {
        Ok(Vec::from_iter(cell.and(&self.guard, work)?))
    }

    fn assign(&self, cell: &Cell, work: &Work) -> Decided<Vec<Cell>> {
        let (dimensions, width) = (self.values.len(), self.width());
        let changed: Vec<_> = (0..dimensions).filter(|&at| self.values[at] != Form::dimension(at)).collect();
        if changed.is_empty() && width == dimensions {
            return Ok(vec![cell.clone()]);
        }
        let mut relation = cell.constraints.to_vec();
        relation.extend((width..).zip(&changed).map(|(new, &at)| self.values[at].clone().with(new, -1).zero()));
        let mut images = project(relation, &|at| (dimensions..width).contains(&at) || changed.contains(&at), work)?;
        for constraint in images.iter_mut().flatten().filter(|one| one.form.coefficients().len() > width) {
            constraint.form = constraint.form.renamed(|at| if at < width { at } else { changed[at - width] });
        }
        Cell::union(dimensions, images, work)
    }

    fn pre(&self, cell: &Cell, work: &Work) -> Decided<Vec<Cell>> {
        let before = cell.constraints.iter().map(|constraint| constraint.after(&self.values));
        let relation = before.chain(self.guard.iter().cloned().map(Ok)).collect::<Decided<_>>()?;
        Cell::union(self.values.len(), project(relation, &|at| at >= self.values.len(), work)?, work)
    }
}

impl Accelerate for Affine {
    fn accelerate(cycle: &[&Affine], cell: &Cell, way: Direction, work: &Work) -> Decided<Vec<Cell>> {
        let once = if cell.dimensions == 0 { None } else { Affine::turn(cycle, work)? };
        let Some(once) = once else { return Ok(Vec::new()) };
        let mut power = once.clone();
        for _ in 0..POWERS {
            work.spend(4 * cell.dimensions)?;
            let starts = if way == Direction::Forward { power.guard(cell, work)? } else { power.pre(cell, work)? };
            let Some(start) = starts.first() else { break };
            match power.stride(start, work)? {
                Some(stride) if stride.iter().all(|&step| step == 0) => break,
                Some(stride) => return power.repeated(&stride)?.image(cell, way, work),
                None => power = power.then(&once)?,
            }
        }
        Ok(Vec::new())
    }
}
