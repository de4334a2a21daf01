//! The constructors and methods that can lead to a state, and which of them can matter to a given method.

use super::operation::Operation;
use crate::contracts::Error;
use crate::contracts::smt::{self, Term};
use crate::contracts::solver::{Answer, Solver};
use std::collections::BTreeSet;

pub struct Mover<'a> {
    pub operation: &'a Operation<'a>,
    /// The variables of `self` that its contract leaves open, those that it may change, and those that its clauses name,
    /// by their places in the state.
    loose: BTreeSet<usize>,
    writes: BTreeSet<usize>,
    reads: BTreeSet<usize>,
}

/// The places of the movers that a search may use.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Choice {
    /// Those whose contracts fix all that matters.
    pub exact: Vec<usize>,
    pub all: Vec<usize>,
}

/// One for each different way in which the operations lead to a state.
pub fn among<'a>(operations: &'a [Operation<'a>], solver: &mut Solver) -> Result<Vec<Mover<'a>>, Error> {
    let (mut movers, mut seen) = (Vec::new(), BTreeSet::new());
    for operation in operations {
        let Some(moves) = operation.moves().filter(|moves| seen.insert(moves.clone())) else { continue };
        movers.push(Mover::new(operation, &moves, solver)?);
    }
    Ok(movers)
}

impl<'a> Mover<'a> {
    /// `moves` is its step from one state to the next.
    fn new(operation: &'a Operation<'a>, moves: &str, solver: &mut Solver) -> Result<Self, Error> {
        let (twin, before) = (|text: &str| text.replace("|out", "|twin"), |text: &str| text.replace("|out", "|in"));
        let results = operation.call.outputs.iter().filter(|one| one.name.starts_with("|out."));
        let outputs = smt::declare(results.chain(&operation.state));
        let (mut differences, mut changes) = (Vec::new(), Vec::new());
        operation.after.walk("", "true", &mut |_, exists, part| {
            let Some(place) = operation.state.iter().position(|one| Some(&one.name) == part.term()) else { return };
            let name = &operation.state[place].name;
            differences.push((place, smt::all([exists, &smt::not(&smt::equal(name, &twin(name)))])));
            changes.push((place, smt::all([exists, &smt::not(&smt::equal(name, &before(name)))])));
        });
        let context = [smt::declare(&operation.call.inputs), twin(&outputs), outputs, smt::assert(moves)].concat();
        solver.within(&context, |solver| {
            let loose = solver.within(&smt::assert(&twin(moves)), |solver| possible(differences, solver))?;
            let writes = if operation.call.receiver().is_some() { possible(changes, solver)? } else { BTreeSet::new() };
            Ok(Mover { operation, loose, writes, reads: reads(operation) })
        })
    }

    /// Whether its arguments and the state before it fix the state after it.
    pub fn has_one_outcome(&self) -> bool {
        self.loose.is_empty() && self.operation.leaves.as_ref().is_some_and(|(exists, _)| exists == "true")
    }

    pub fn is_constructor(&self) -> bool {
        self.operation.call.receiver().is_none()
    }
}

/// The places whose terms can hold.
fn possible(mut open: Vec<(usize, Term)>, solver: &mut Solver) -> Result<BTreeSet<usize>, Error> {
    let mut places = BTreeSet::new();
    loop {
        let (terms, known) = (Vec::from_iter(open.iter().map(|(_, term)| term.clone())), places.len());
        match solver.find(&smt::any(&terms), &terms)? {
            Answer::Yes(model) => {
                places.extend(open.extract_if(.., |(_, term)| model.holds(term)).map(|(place, _)| place))
            }
            Answer::Unknown => places.extend(open.drain(..).map(|(place, _)| place)),
            Answer::No => {}
        }
        if places.len() == known {
            return Ok(places);
        }
    }
}

/// The constructors, and the movers that change what `goal` reads or what another of them reads.
pub fn influencing(movers: &[Mover<'_>], goal: &Operation<'_>) -> Choice {
    let mut read = reads(goal);
    loop {
        let changes = |&place: &usize| !movers[place].writes.is_disjoint(&read);
        let (mut all, known) = (Vec::from_iter((0..movers.len()).filter(changes)), read.len());
        read.extend(all.iter().flat_map(|&place| &movers[place].reads));
        if read.len() == known {
            all.extend((0..movers.len()).filter(|&place| movers[place].is_constructor()));
            let exact = all.iter().copied().filter(|&place| movers[place].loose.is_disjoint(&read)).collect();
            return Choice { exact, all };
        }
    }
}

fn reads(operation: &Operation<'_>) -> BTreeSet<usize> {
    let facts =
        operation.call.behaviours().flat_map(|one| one.requires.iter().chain(one.stated()).chain(&one.on_panic));
    let said = facts.map(|fact| fact.passes()).collect::<String>().replace("|in:", "|out:");
    (0..operation.state.len()).filter(|&place| said.contains(&operation.state[place].name)).collect()
}
