use enforce::{event, property};
use std::time::Duration;

enforce::spec! {
    property Named { event call; never call call; }
}

#[property(Own { never own own; })]
#[wait_at_most(Duration::ZERO)]
fn own() {}

#[event(Named::call)]
#[wait_at_most(Duration::ZERO)]
fn named() {}

fn main() {
    let _ = Duration::ZERO;
}
