use enforce::{Monitor, property};

#[property(Once { never start start; })]
pub const fn start() {}

pub struct Pump {
    monitor: Monitor<Early>,
}

#[property(Early { clock age; automaton { accepting state Young { run if age < 1s; } } })]
impl Pump {
    pub const fn run(&mut self) {}
}

fn main() {}
