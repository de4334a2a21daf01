use enforce::{Monitor, property};

#[derive(Default)]
pub struct Connection {
    monitor: Monitor<Protocol>,
}

#[property(Protocol { never connect connect; })]
impl Connection {
    pub fn connect(&mut self) {}
    #[otherwise(0)]
    pub fn send(&mut self) -> usize { 1 }
}

fn main() {}
