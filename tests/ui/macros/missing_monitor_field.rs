use enforce::{Monitor, property};

#[derive(Default)]
pub struct Connection {
    pub state: Monitor<Protocol>,
}

#[property(Protocol { match connect.ok send*; })]
impl Connection {
    pub fn connect(&mut self) -> Result<(), ()> { Ok(()) }
    pub fn send(&mut self, ) {}
}

fn main() {}
