use enforce::event;

enforce::spec! {
    property Durable(fd: i32) {
        event write(fd), sync(fd);
        never sync sync;
    }
}

#[event(Durable::sync(fd), when = ok)]
pub fn unknown(fd: i32) {}

#[event(Durable::sync(fd), on = error)]
pub fn unknown_outcome(fd: i32) {}

#[event(Durable::sync(fd), on = ok, on = err)]
pub fn twice(fd: i32) {}

#[event(sync)]
pub fn no_property() {}

#[event(Durable::sync(file.0))]
pub fn no_field(file: (i32,)) {}

fn main() {}
