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
use super::solver::Solver;
use super::source::Source;
use animate::Animation;
use operation::Operation;
use quote::ToTokens;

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

pub fn suite(source: &Source, text: &str, options: &TestOptions) -> Result<Suite, Error> {
    let (mut solver, literal) = (Solver::for_search()?, operation::literal());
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
            operations.push(Operation::literal(source, block, &literal, options));
        }
    }

    let (mut file, mut reached, mut unreached) = (write::File::default(), 0, Vec::new());
    for (_, operations) in &groups {
        let mut goals = Vec::new();
        for operation in operations {
            let call = &operation.call;
            let is_tested = call.block.binds(call.function) && !operation.is_literal;
            if let Some(obstacle) = operation.obstacle.as_ref().filter(|_| is_tested) {
                unreached.push(format!("{}: {obstacle}", call.block.title(call.function)));
            } else if is_tested {
                goals.push(animate::Goal::new(operation, targets::of(operation, text, options.split, &mut solver)?));
            }
        }
        Animation::new(operations, &mut solver).run(&mut goals, options.depth)?;
        for goal in goals {
            let title = goal.operation.call.block.title(goal.operation.call.function);
            if goal.open.is_empty() && goal.tests.is_empty() {
                unreached.push(format!("{title}: no call was found that meets its contract"));
            }
            unreached.extend(goal.open.iter().map(|(target, why)| format!("{title}: {}: {why}", target.label)));
            reached += goal.tests.iter().map(|test| test.labels.len()).sum::<usize>();
            goal.tests.iter().for_each(|test| file.add(test, options));
        }
    }
    Ok(Suite { tests: file.tests, code: file.finish(options, &unreached), reached, unreached })
}
