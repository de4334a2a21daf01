//! Tests from contracts, after JML-Testing-Tools: `targets` says what to aim at, `animate` finds calls that get there,
//! and `calls` and `write` print them. The tests assert nothing themselves, since the woven contracts are their oracle.

mod animate;
mod calls;
mod extremes;
mod movers;
mod operation;
mod targets;
mod write;

use super::Error;
use super::jobs;
use super::solver::Solver;
use super::source::{Function, Source};
use animate::{Animation, Goal};
use operation::Operation;
use quote::ToTokens;
use write::Written;

/// How many functions of a type one z3 tests. Each must first learn what all the type's methods change.
const GOALS_PER_JOB: usize = 32;

/// How the disjunctions in a contract are split into targets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Split {
    /// Not at all.
    None,
    /// One for each disjunct, in which it alone holds if it can.
    Each,
    /// One for each set of disjuncts that can hold together.
    All,
}

/// What to generate.
pub struct TestOptions {
    /// How disjunctions are split.
    pub split: Split,
    /// The most calls between a constructor and the call under test.
    pub depth: usize,
    /// The path of the file's module, for tests that see only what is public. Without it they are its child module.
    pub module: Option<String>,
}

/// Generated tests.
pub struct Suite {
    /// A Rust file.
    pub code: String,
    /// How many tests it has.
    pub tests: usize,
    /// How many targets they reach.
    pub reached: usize,
    /// Each other target, with why.
    pub unreached: Vec<String>,
}

/// What became of one function.
struct Outcome {
    /// Which type it is of, and which of its operations.
    place: (usize, usize),
    tests: Vec<Written>,
    unreached: Vec<String>,
}

pub fn suite(text: &str, options: &TestOptions) -> Result<Suite, Error> {
    let outcomes = jobs::share(text, |source, jobs| {
        let literal = operation::literal();
        for (ty, operations) in by_type(source, &literal, options).iter().enumerate() {
            let parts = operations.iter().filter(|one| one.is_tested()).count().div_ceil(GOALS_PER_JOB);
            (0..parts).try_for_each(|part| jobs.offer(|| outcomes(ty, operations, (part, parts), text, options)))?;
        }
        Ok(())
    })?;
    let mut outcomes: Vec<_> = outcomes.into_iter().flatten().collect();
    outcomes.sort_unstable_by_key(|outcome| outcome.place);
    let tests: Vec<_> = outcomes.iter().flat_map(|outcome| &outcome.tests).collect();
    let unreached: Vec<_> = outcomes.iter().flat_map(|outcome| outcome.unreached.clone()).collect();
    let reached = tests.iter().map(|test| test.labels.len()).sum();
    Ok(Suite { code: write::file(&tests, &unreached, options), tests: tests.len(), reached, unreached })
}

/// The operations of each type, and those of no type.
fn by_type<'s>(source: &'s Source, literal: &'s Function, options: &TestOptions) -> Vec<Vec<Operation<'s>>> {
    let mut groups: Vec<(String, Vec<Operation<'_>>)> = Vec::new();
    for block in source.blocks.iter().filter(|block| !block.is_trait) {
        let ty = block.self_type.to_token_stream().to_string();
        let place = groups.iter().position(|(own, _)| *own == ty).unwrap_or_else(|| {
            groups.push((ty, Vec::new()));
            groups.len() - 1
        });
        let provided = source.parent(block).into_iter().flat_map(|parent| &parent.functions);
        let provided = provided.filter(|one| block.function(&one.signature.ident.to_string()).is_none());
        let functions = block.functions.iter().chain(provided);
        groups[place].1.extend(functions.map(|function| Operation::new(source, block, function, options)));
    }

    for (_, operations) in &mut groups {
        let has_constructor = operations.iter().any(|one| one.call.receiver().is_none() && one.moves().is_some());
        let method = operations.iter().find(|one| one.call.receiver().is_some() && one.obstacle.is_none());
        if let Some(block) = method.filter(|_| !has_constructor).map(|method| method.call.block) {
            operations.push(Operation::literal(source, block, literal, options));
        }
    }
    groups.into_iter().map(|(_, operations)| operations).collect()
}

/// The outcomes of one of several equal parts of a type's functions. Those that need the same calls share a part.
fn outcomes(
    ty: usize,
    operations: &[Operation<'_>],
    (part, parts): (usize, usize),
    text: &str,
    options: &TestOptions,
) -> Result<Vec<Outcome>, Error> {
    let mut solver = Solver::for_search()?;
    let movers = movers::among(operations, &mut solver)?;
    let tested = operations.iter().enumerate().filter(|(_, one)| one.is_tested());
    let mut tested: Vec<_> = tested.map(|(place, one)| (movers::influencing(&movers, one), place, one)).collect();
    tested.sort_by(|one, other| one.0.cmp(&other.0));
    let own = &tested[tested.len() * part / parts..tested.len() * (part + 1) / parts];

    let mut outcomes = Vec::new();
    for alike in own.chunk_by(|one, other| one.0 == other.0) {
        let mut goals = Vec::new();
        for &(_, _, operation) in alike {
            let targets = match operation.obstacle {
                Some(_) => Vec::new(),
                None => targets::of(operation, text, options.split, &mut solver)?,
            };
            goals.push(Goal::new(operation, targets));
        }
        Animation::new(&movers, &mut solver).run(&mut goals, &alike[0].0, options.depth)?;
        outcomes.extend(goals.iter().zip(alike).map(|(goal, &(_, place, _))| Outcome {
            place: (ty, place),
            tests: goal.tests.iter().map(|test| Written::new(goal.operation, test, options)).collect(),
            unreached: goal.unreached(),
        }));
    }
    Ok(outcomes)
}
