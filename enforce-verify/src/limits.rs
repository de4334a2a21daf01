//! The sizes past which a model is refused, or a check is undecided.

/// Variables in a model, with each element of an array, and each place in a channel, as one.
pub const VARIABLES: usize = 16_384;
/// Transitions in a model: one for each edge, member of its family, and value of its choices.
pub const TRANSITIONS: usize = 200_000;
/// Operands and statements in a model, once its families, choices, loops and quantifiers are written out.
pub const EXPANSION: usize = 10_000_000;
/// The magnitude of any number that a model with bounded variables can compute.
pub const MAGNITUDE: i128 = 1 << 62;
/// Messages in a channel.
pub const CAPACITY: usize = 255;
/// Bytes that one search may hold, unless the options say otherwise.
pub const MEMORY: usize = (1usize << 30).saturating_mul(4);
/// Bits of state in the symbolic engine.
pub const SYMBOLIC_BITS: u32 = 4096;
/// States that a property comes to beside a model.
pub const OBSERVER_STATES: usize = 1 << 20;
/// Bindings of one property's keys.
pub const BINDINGS: usize = 4096;
/// States of one binding of a guard that refuses steps.
pub const GUARD_STATES: usize = 4096;
/// Entries in the tables of one guard that refuses steps.
pub const GUARD_CELLS: usize = 1 << 18;
/// Events that a guard holds at once.
pub const HELD: usize = 64;
/// Events on the way to any one state of a guard that adds, holds or rewrites them.
pub const REMEMBERED: usize = 4096;
/// Different rows in a question about two properties.
pub const LETTERS: usize = 1 << 16;
/// Different messages of a lossy channel.
pub const MESSAGES: u128 = 128;
/// Variables that are represented by linear constraints.
pub const COUNTERS: usize = 128;
/// Values that the listed variables of an unbounded model have together, and steps between those.
pub const LOCATIONS: usize = 200_000;
/// Cases into which one step or condition of an unbounded model splits.
pub const CASES: usize = 1 << 16;
/// Steps in a run that the region engine replays.
pub const RUN_STEPS: usize = 1 << 20;
/// The work that the region engine spends on one check, unless it is given a time.
pub const REGION_WORK: u64 = 200_000_000;
/// The work that it spends on looking for the unreachable parts of one file's properties.
pub const LINT_WORK: u64 = 4_000_000;
/// Brackets and prefix operators around any part of a Rust file.
pub const RUST_NESTING: usize = 256;
/// Parts of one value in a contract. The rest of it is outside the fragment.
pub const VALUE_PARTS: usize = 4096;
/// Uses of constants and functions that one clause unfolds.
pub const UNFOLDINGS: usize = 256;
/// Bytes of one expression of a clause, in SMT-LIB.
pub const TERM_BYTES: usize = 1 << 18;
/// Work for one question to z3, in its own units.
pub const SOLVER_WORK: u64 = 5_000_000;
/// Seconds for one question, where z3 does not count its work.
pub const SOLVER_SECONDS: u64 = 30;
/// Items of a collection at a call's entry, unless they have no size. No memory holds more.
pub const HELD_ITEMS: u64 = 1 << 48;
/// Items of a collection that a generated test passes.
pub const WRITTEN_ITEMS: usize = 4096;
/// Disjuncts whose every combination is a target. Those of a longer disjunction are taken one at a time.
pub const COMBINED_DISJUNCTS: usize = 8;
/// Steps that the search for a property's test traces takes without covering anything new.
pub const COVERAGE_STEPS: usize = 1 << 18;
