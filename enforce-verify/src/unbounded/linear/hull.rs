//! Convex hulls by the double description method (Motzkin, Chernikova), and Halbwachs's widening on them.
//!
//! A polyhedron is a cone with one more dimension, so one routine turns constraints into generators and back.

use super::cell::Cell;
use super::form::{Constraint, Form, Relation, fitting, gcd};
use crate::engine::Decided;
use crate::unbounded::region::Join;
use crate::unbounded::work::Work;

/// Equations and inequalities, or else lines and rays.
#[derive(Default)]
struct Cone {
    both_ways: Vec<Form>,
    one_way: Vec<Form>,
}

/// The constraints of the hull. Of a widening, only those that could stand in for one of `older`'s.
pub fn join(older: &Cell, newer: &Cell, how: Join, work: &Work) -> Decided<Vec<Constraint>> {
    let width = older.dimensions;
    let (old, mut all) = (dual(&cone(older), width, work)?, dual(&cone(newer), width, work)?);
    all.both_ways.extend_from_slice(&old.both_ways);
    all.one_way.extend_from_slice(&old.one_way);
    let mut hull = dual(&all, width, work)?;
    if how != Join::Hull {
        let own = dual(&old, width, work)?;
        if how == Join::Widening || own.both_ways.len() == hull.both_ways.len() {
            let touched = |face: &Form| old.one_way.iter().map(|ray| Ok(dot(face, ray)? == 0)).collect();
            let mut faces =
                own.one_way.iter().chain(own.both_ways.first()).map(touched).collect::<Decided<Vec<Vec<bool>>>>()?;
            // A face with no vertex is the cone's own, and bounds nothing.
            faces.retain(|face| face.iter().zip(&old.one_way).any(|(&touches, ray)| touches && ray.offset() > 0));
            for face in std::mem::take(&mut hull.one_way) {
                hull.one_way.extend(faces.contains(&touched(&face)?).then_some(face));
            }
        }
    }
    let equations = hull.both_ways.into_iter().map(Form::zero);
    Ok(equations.chain(hull.one_way.into_iter().map(Form::non_negative)).collect())
}

/// The equations that hold in some cells, and after any moves along these directions.
pub fn equations(cells: &[&Cell], directions: Vec<Form>, work: &Work) -> Decided<Vec<Constraint>> {
    let (width, mut both_ways) = (cells[0].dimensions, directions);
    for cell in cells {
        // Its bounds are left out, since a box has a vertex for each choice of them.
        let own = dual(&Cone { both_ways: cone(cell).both_ways, one_way: Vec::new() }, width, work)?;
        both_ways.extend(own.both_ways);
    }
    Ok(dual(&Cone { both_ways, one_way: Vec::new() }, width, work)?.both_ways.into_iter().map(Form::zero).collect())
}

fn cone(cell: &Cell) -> Cone {
    let forms = |wanted| cell.constraints.iter().filter(move |one| one.relation == wanted).map(|one| one.form.clone());
    let one_way = [Form::constant(1)].into_iter().chain(forms(Relation::NonNegative)).collect();
    Cone { both_ways: forms(Relation::Zero).collect(), one_way }
}

fn dot(one: &Form, other: &Form) -> Decided<i64> {
    let linear = one.value(other.coefficients())? - i128::from(one.offset());
    fitting(linear.saturating_add(i128::from(one.offset()) * i128::from(other.offset())))
}

/// The combination of two vectors on which a row is zero, given its value on each. `pivot`'s is positive.
fn cancelled((vector, value): (&Form, i64), (pivot, on_pivot): (&Form, i64)) -> Decided<Form> {
    let common = gcd(value, on_pivot);
    let mut sum = vector.combined(on_pivot / common, pivot, -value / common)?;
    let factor = sum.0.iter().fold(0, |all, &one| gcd(all, one)).max(1);
    sum.0.iter_mut().for_each(|number| *number /= factor);
    Ok(sum)
}

/// The least description of the vectors that meet every row of a cone.
fn dual(rows: &Cone, dimensions: usize, work: &Work) -> Decided<Cone> {
    let mut lines: Vec<_> = [Form::constant(1)].into_iter().chain((0..dimensions).map(Form::dimension)).collect();
    // Each ray has the rows so far that are zero on it, as bits.
    let mut rays: Vec<(Form, Vec<u64>)> = Vec::new();
    let mut earlier = vec![0u64; (rows.both_ways.len() + rows.one_way.len()).div_ceil(64)];
    for (number, row) in rows.both_ways.iter().chain(&rows.one_way).enumerate() {
        work.spend(lines.len() + rays.len())?;
        let (is_equation, mark) =
            (number < rows.both_ways.len(), |bits: &mut Vec<u64>| bits[number / 64] |= 1 << (number % 64));
        let on_lines = lines.iter().map(|line| dot(row, line)).collect::<Decided<Vec<_>>>()?;
        if let Some(at) = on_lines.iter().position(|&value| value != 0) {
            let (pivot, value) = (lines.remove(at).times(on_lines[at].signum())?, on_lines[at].abs());
            for vector in lines.iter_mut().chain(rays.iter_mut().map(|(ray, _)| ray)) {
                *vector = cancelled((vector, dot(row, vector)?), (&pivot, value))?;
            }
            rays.iter_mut().for_each(|(_, bits)| mark(bits));
            rays.extend((!is_equation).then(|| (pivot, earlier.clone())));
        } else {
            let values = rays.iter().map(|(ray, _)| dot(row, ray)).collect::<Decided<Vec<_>>>()?;
            let mut next = Vec::new();
            for (inside, outside) in
                adjacent_pairs(&rays, &values, (dimensions + 1 - lines.len()).saturating_sub(2), work)?
            {
                let ray = cancelled((&rays[outside].0, values[outside]), (&rays[inside].0, values[inside]))?;
                let mut bits = rays[inside].1.iter().zip(&rays[outside].1).map(|(one, other)| one & other).collect();
                mark(&mut bits);
                next.push((ray, bits));
            }
            for ((ray, mut bits), value) in rays.into_iter().zip(values) {
                if value == 0 {
                    mark(&mut bits);
                }
                next.extend((value == 0 || value > 0 && !is_equation).then_some((ray, bits)));
            }
            rays = next;
        }
        mark(&mut earlier);
    }
    Ok(Cone { both_ways: lines, one_way: rays.into_iter().map(|(ray, _)| ray).collect() })
}

/// The rays on opposite sides of a row that span an edge: `needed` rows are zero on both, and on no third ray.
fn adjacent_pairs(
    rays: &[(Form, Vec<u64>)],
    values: &[i64],
    needed: usize,
    work: &Work,
) -> Decided<Vec<(usize, usize)>> {
    let mut pairs = Vec::new();
    for inside in (0..rays.len()).filter(|&at| values[at] > 0) {
        work.spend(1 + rays.len() / 8)?;
        for outside in (0..rays.len()).filter(|&at| values[at] < 0) {
            let shared = || rays[inside].1.iter().zip(&rays[outside].1).map(|(one, other)| one & other);
            if shared().map(|word| word.count_ones() as usize).sum::<usize>() >= needed {
                work.spend(1 + rays.len() / 16)?;
                let has_all = |(_, bits): &&(Form, Vec<u64>)| shared().zip(bits).all(|(both, own)| both & !own == 0);
                pairs.extend(rays.iter().filter(has_all).nth(2).is_none().then_some((inside, outside)));
            }
        }
    }
    Ok(pairs)
}
