enforce::include_spec!("specs/missing.enf");

enforce::include_spec!(specs);

fn main() {}
