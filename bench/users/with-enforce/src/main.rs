//! A small program that enforce stops when it sends on a closed connection. The `build` group times its clean build.

use enforce::{Monitor, property};

#[derive(Default)]
struct Connection {
    monitor: Monitor<Protocol>,
}

#[property(Protocol { match (connect send* close)*; })]
impl Connection {
    fn connect(&mut self) {}

    fn send(&mut self, bytes: &[u8]) {
        println!("sent {} bytes", bytes.len());
    }

    fn close(&mut self) {}
}

fn main() {
    let mut connection = Connection::default();
    connection.connect();
    connection.send(b"hello");
    connection.close();
    connection.send(b"too late");
}
