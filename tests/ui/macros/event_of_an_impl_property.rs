use enforce::{Monitor, property};

#[derive(Default)]
pub struct Connection {
    monitor: Monitor<Protocol>,
}

#[property(Protocol { never send send; })]
impl Connection {
    pub fn send(&mut self) {}
}

#[enforce::event(Protocol::send)]
pub fn send() {}

fn main() {}
