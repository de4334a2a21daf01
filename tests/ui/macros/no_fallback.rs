use enforce::{Monitor, property};

#[derive(Default)]
pub struct Connection {
    monitor: Monitor<Protocol>,
}

#[property(Protocol { match connect send*; enforce suppress; })]
impl Connection {
    pub fn connect(&mut self) -> Result<(), std::fmt::Error> { Ok(()) }
    pub fn send(&mut self) -> usize { 0 }
}

fn main() {}
