use enforce::property;

#[derive(Default)]
pub struct Connection {
    monitor: u8,
}

#[property(Protocol { match connect.ok send*; })]
impl Connection {
    pub fn connect(&mut self) -> Result<(), ()> { Ok(()) }
    pub fn send(&mut self, ) {}
}

fn main() {}
