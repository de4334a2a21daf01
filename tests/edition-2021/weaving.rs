//! Temporaries, captures and `unsafe` differ between editions, so the tests that depend on them run here again.
#![deny(warnings)]

#[path = "../weaving/exits.rs"]
mod exits;
#[path = "../weaving/meaning.rs"]
mod meaning;
#[path = "../weaving/outcomes.rs"]
mod outcomes;
#[path = "../weaving/support.rs"]
mod support;
