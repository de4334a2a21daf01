use enforce::event;

enforce::spec! {
    property Durable(fd: i32) {
        event write(fd), sync(fd);
        never sync sync;
        enforce suppress;
    }
}

#[event(Durable::sync(fd))]
pub fn none(fd: i32) -> usize { 1 }

#[event(Durable::sync(fd), on = done, otherwise = "refused")]
pub fn wrong_type(fd: i32) -> usize { 1 }

fn main() {}
