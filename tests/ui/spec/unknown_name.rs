enforce::spec! {
    property Durable {
        event write, sync;
        require always (write -> eventually snyc);
    }
}

fn main() {}
