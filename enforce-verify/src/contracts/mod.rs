//! Proves that the contracts of a Rust file are consistent, and writes tests from them. It needs the program `z3`.
//!
//! `source` reads the file and its `names`. `types` makes unknown `value`s, `clause` says what a clause means of them,
//! and `call` and `invariants` put together all that is checked of one call. `obligations` and `prove` ask the `solver`
//! about that, and `generate` searches it for tests. Both split their work into `jobs`.

mod call;
mod clause;
mod generate;
mod invariants;
mod jobs;
mod names;
mod obligations;
mod prove;
mod smt;
mod solver;
mod source;
mod types;
mod value;

pub use generate::{Split, Suite, TestOptions};
pub use prove::{Proof, Status, Values};

use enforce_compiler::Diagnostic;
use solver::Solver;
use source::Source;

/// How many types and functions one z3 proves. Starting it costs as much as a few do.
const SUBJECTS_PER_JOB: usize = 24;

/// Why there is no answer.
#[derive(Debug)]
pub enum Error {
    /// The file is not Rust, or a contract in it is malformed.
    Source(Box<Diagnostic>),
    /// `z3` is not on the path.
    NoSolver,
    /// It could not be run, or said this in place of an answer.
    Solver(String),
}

/// Decides each obligation of the contracts in `text`.
///
/// # Errors
///
/// If the text cannot be read, or the solver cannot be run.
pub fn prove(text: &str) -> Result<Vec<Proof>, Error> {
    let proofs = jobs::share(text, |source, jobs| {
        obligations::subjects(source).chunks(SUBJECTS_PER_JOB).try_for_each(|subjects| {
            jobs.offer(|| {
                let mut solver = Solver::for_proofs()?;
                subjects.iter().map(|subject| prove::prove(subject, &mut solver)).collect::<Result<Vec<_>, _>>()
            })
        })
    })?;
    Ok(proofs.into_iter().flatten().flatten().collect())
}

/// The same obligations as an SMT-LIB script.
///
/// # Errors
///
/// If the text cannot be read.
pub fn script(text: &str) -> Result<String, Error> {
    let script = |source: &Source| Ok(obligations::subjects(source).iter().map(obligations::Subject::script).collect());
    Ok(jobs::with_source::<String>(text, 1, script)?.concat())
}

/// Tests of the functions in `text` that have contracts.
///
/// # Errors
///
/// If the text cannot be read, or the solver cannot be run.
pub fn tests(text: &str, options: &TestOptions) -> Result<Suite, Error> {
    generate::suite(text, options)
}
