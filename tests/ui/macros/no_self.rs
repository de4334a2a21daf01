use enforce::{Monitor, property};

#[derive(Default)]
pub struct Connection {
    monitor: Monitor<Protocol>,
}

#[property(Protocol { match new.err | version send*; })]
impl Connection {
    pub fn new() -> Result<Self, ()> { Err(()) }
    pub fn version() -> u8 { 1 }
    pub fn send(&mut self) {}
}

fn main() {}
