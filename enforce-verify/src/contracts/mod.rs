//! Proves that the contracts of a Rust file are consistent, and writes tests from them. It needs the program `z3`.
//!
//! `source` reads the file and its `names`. `types` makes unknown `value`s, `clause` says what a clause means of them, and `call` puts
//! together all that is checked of one call. `obligations` and `prove` ask the `solver` about that, and `generate`
//! searches it for tests.

mod call;
mod clause;
mod generate;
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
    with_source(text, |source| {
        let (mut solver, mut proofs) = (Solver::for_proofs()?, Vec::new());
        for subject in obligations::subjects(source) {
            proofs.extend(prove::prove(&subject, &mut solver)?);
        }
        Ok(proofs)
    })
}

/// The same obligations as an SMT-LIB script.
///
/// # Errors
///
/// If the text cannot be read.
pub fn script(text: &str) -> Result<String, Error> {
    with_source(text, |source| Ok(obligations::subjects(source).iter().map(obligations::Subject::script).collect()))
}

/// Tests of the functions in `text` that have contracts.
///
/// # Errors
///
/// If the text cannot be read, or the solver cannot be run.
pub fn tests(text: &str, options: &TestOptions) -> Result<Suite, Error> {
    with_source(text, |source| generate::suite(source, text, options))
}

/// syn's trees are as deep as a chain of operators is long, so the work has a stack of its own.
fn with_source<T: Send>(text: &str, work: impl FnOnce(&Source) -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let read = || work(&Source::read(text).map_err(|error| Error::Source(Box::new(error)))?);
        let thread = std::thread::Builder::new().stack_size(1 << 30).spawn_scoped(scope, read)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
