//! The program of `with-enforce`, checked by the `contracts` crate instead. The `build` group times its clean build.

use contracts::requires;

#[derive(Default)]
struct Connection {
    open: bool,
}

impl Connection {
    #[requires(!self.open)]
    fn connect(&mut self) {
        self.open = true;
    }

    #[requires(self.open)]
    fn send(&mut self, bytes: &[u8]) {
        println!("sent {} bytes", bytes.len());
    }

    #[requires(self.open)]
    fn close(&mut self) {
        self.open = false;
    }
}

fn main() {
    let mut connection = Connection::default();
    connection.connect();
    connection.send(b"hello");
    connection.close();
    connection.send(b"too late");
}
