use enforce::event;

enforce::spec! {
    property Durable(fd: i32) {
        event write(fd), sync(fd);
        never sync sync;
    }
}

#[event(Durable::write(fd))]
pub fn at_the_call(fd: u64) {}

#[event(Durable::sync(fd), on = done)]
pub fn at_an_outcome(fd: u64) {}

#[event(Durable::sync(fd = file), on = done)]
pub fn unreadable(file: std::fs::File) {}

fn main() {}
