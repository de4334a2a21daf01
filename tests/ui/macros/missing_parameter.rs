use enforce::{Monitor, property};

#[derive(Default)]
pub struct Connection {
    monitor: Monitor<Protocol>,
}

#[property(Protocol { event send(size: usize); require always size < 512; })]
impl Connection {
    pub fn connect(&mut self) -> Result<(), ()> { Ok(()) }
    pub fn send(&mut self, bytes: &[u8]) {}
}

fn main() {}
