//! The collections of the stores: on the heap with `alloc`, and otherwise in arrays of `N` entries.
//!
//! With a heap `N` is no size. Either way the store keeps to its own limit, and so never overfills one.

#[cfg(not(feature = "alloc"))]
mod fixed;
#[cfg(feature = "alloc")]
mod heap;
#[cfg(feature = "alloc")]
mod slab;

#[cfg(not(feature = "alloc"))]
pub use fixed::{List, Seed, Sorted, Table};
#[cfg(feature = "alloc")]
pub use heap::{BOXED, List, Seed, Sorted, Table};
