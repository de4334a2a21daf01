//! The least and the greatest value that a contract allows a variable, by search on its distance from each bound.
//!
//! Nearly all lie at the type's bound or beside a number that the contract names, so those are tried before bisection.

use crate::contracts::Error;
use crate::contracts::smt::{self, Variable};
use crate::contracts::solver::{Answer, Solver};

pub fn extremes(
    variable: &Variable,
    given: &str,
    numbers: &[u128],
    solver: &mut Solver,
) -> Result<Vec<(&'static str, String)>, Error> {
    let (Some([low, high]), name) = (&variable.bounds, &variable.name) else { return Ok(Vec::new()) };
    let mut extremes = Vec::new();
    for (mut which, bound, is_least) in [("least", low, true), ("greatest", high, false)] {
        let distance = if is_least { smt::apply("-", name, bound) } else { smt::apply("-", bound, name) };
        let bound = smt::constant(bound).map_or(u128::MAX, |bound| bound as u128);
        let from_bound =
            |number: &u128| if is_least { number.wrapping_sub(bound) } else { bound.wrapping_sub(*number) };
        let mut likely: Vec<_> = numbers.iter().map(from_bound).collect();
        likely.sort_unstable();
        // The answer is at least `least`, and at most the distance of `best`.
        let (wanted, mut least, mut best) = ([distance.clone(), name.clone()], 0, None::<(u128, String)>);
        let mut misses = 0;
        for round in 0.. {
            let probe = match best {
                None if round == 0 => 0,
                None if round == 1 => u128::MAX,
                None => break,
                Some((known, _)) if known <= least => break,
                Some((known, _)) => {
                    likely.retain(|one| (least..known).contains(one));
                    misses += usize::from(likely.is_empty());
                    let halfway = if misses % 4 == 1 { known - 1 } else { least + (known - least) / 2 };
                    likely.get(likely.len() / 2).copied().unwrap_or(halfway)
                }
            };
            match solver.find(&smt::all([given, &smt::apply("<=", &distance, &smt::number(probe))]), &wanted)? {
                Answer::Yes(model) => best = model.get(&distance).parse().ok().zip(Some(model.get(name).into())),
                Answer::No => least = probe.saturating_add(1),
                Answer::Unknown => {
                    which = if is_least { "low" } else { "high" };
                    break;
                }
            }
        }
        extremes.extend(best.map(|(_, value)| (which, value)));
    }
    Ok(extremes)
}

/// The numbers in a term and their neighbours, in two's complement.
pub fn numbers(term: &str) -> Vec<u128> {
    let mut numbers = Vec::new();
    for word in term.replace("(- ", "(-").split([' ', '(', ')']) {
        let Ok(number) = word.parse::<i128>() else { continue };
        numbers.extend([-1, 0, 1].map(|step| number.wrapping_add(step) as u128));
        // `(- 1000 x)` is a difference.
        numbers.extend([-1, 0, 1].map(|step| number.wrapping_abs().wrapping_add(step) as u128));
    }
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}
