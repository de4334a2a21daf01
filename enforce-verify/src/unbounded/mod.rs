//! Reachability in models with infinitely many states, by accelerated fixpoints over regions, as in FAST and TReX.
//!
//! `fixpoint` is generic over the traits of `region`. `linear`, `clocks` and `words` implement them for counters, clocks
//! and lossy channels, and `product` for any two together. `space` writes a model in those terms, `strategy` runs
//! searches on it, and `witness` and `replay` turn what they find into a run. `liveness` looks for fair cycles among
//! what they have reached.

mod ceilings;
mod clocks;
mod explorer;
mod fixpoint;
mod graph;
mod linear;
mod lint;
mod liveness;
mod monomials;
mod product;
mod region;
mod replay;
mod space;
mod strategy;
mod witness;
mod words;
mod work;

pub use explorer::{Explorer, Failure, Set};
pub use lint::unreachable_parts;
pub use liveness::fair_lasso;
pub use monomials::with_products;
pub use replay::replay;
pub use space::{Location, Purpose, Space, Target};
pub use strategy::Solver;
pub use work::Work;
