use enforce::{Monitor, property};

#[derive(Default)]
pub struct Connection {
    monitor: Monitor<Protocol>,
}

#[property(Protocol { match conect.ok send*; })]
impl Connection {
    pub fn connect(&mut self) -> Result<(), ()> { Ok(()) }
    pub fn send(&mut self, bytes: &[u8]) {}
}

fn main() {}
