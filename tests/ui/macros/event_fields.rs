use enforce::event;

enforce::spec! {
    property Durable(fd: i32) {
        event write(fd), sync(fd);
        never sync sync;
    }
}

#[event(Durable::write)]
pub fn missing_field() {}

#[event(Durable::write(fd, size))]
pub fn unknown_field(fd: i32, size: usize) {}

#[event(Durable::write(fd))]
pub fn missing_parameter(fds: i32) {}

fn main() {}
