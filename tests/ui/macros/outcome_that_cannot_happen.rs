use enforce::{Monitor, property};

#[derive(Default)]
pub struct Connection {
    monitor: Monitor<Protocol>,
}

#[property(Protocol { never send.ok | connect.cancel; event close; })]
impl Connection {
    pub fn connect(&mut self) -> Result<(), ()> { Ok(()) }
    pub fn send(&mut self, ) {}
    pub fn close(&mut self) {}
}

fn main() {}
