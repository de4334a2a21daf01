use enforce::event;

enforce::spec! {
    property Durable(fd: i32) {
        event write(fd), sync(fd);
        never sync sync;
    }
}

#[event(Durable::wirte(fd))]
pub fn write(fd: i32) {}

#[event(Durabel::sync(fd), on = done)]
pub fn sync(fd: i32) {}

fn main() {}
