//! Checks models of a design against the properties of enforce-rs.
//!
//! `syntax` and `lower` turn text into a [`model`]. `finite` prepares one for the two engines, `explicit` and `symbolic`,
//! which answer the questions of `engine`. `observe` runs properties beside it. `verify` asks what a model's checks need,
//! and `compare` asks about two properties. `unbounded` is the engine for infinitely many states, and `fast` reads
//! FAST's models for it. Whatever an engine finds goes through `replay`.
//!
//! ```
//! use enforce_verify::{Design, Options, Selection, Verdict};
//!
//! let design = Design::read("model M { process P { state On { off -> Off; } state Off; } }").unwrap();
//! let mut findings = Vec::new();
//! let verification = design.prepare(&design.models[0], &Selection::default()).unwrap();
//! let summary = verification.run(Options::default(), &mut |finding| findings.push(finding)).unwrap();
//!
//! assert_eq!((summary.states, findings[0].title.as_str()), (Some(2.0), "no deadlock"));
//! assert!(matches!(&findings[0].verdict, Verdict::Fails(run) if run.steps[1].event == "off"));
//! ```

mod compare;
#[cfg(feature = "contracts")]
pub mod contracts;
pub mod coverage;
mod engine;
mod explicit;
mod fast;
mod finding;
mod finite;
pub mod limits;
mod lower;
pub mod model;
mod observe;
mod replay;
mod symbolic;
mod syntax;
mod unbounded;
mod verify;

pub use compare::{Traces, implies};
pub use engine::{Direction, Engine, Options, Progress};
pub use fast::read_fast;
pub use finding::{Counterexample, Finding, Replay, ShownStep, Trace, Verdict};
pub use lower::read_models;
pub use syntax::with_constant;
pub use unbounded::{Explorer, Failure, Set, unreachable_parts};
pub use verify::{Design, Selection, Summary, Verification};
