//! The `enforce` command.
fn main() {}
