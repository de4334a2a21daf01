use enforce::event;

enforce::spec! {
    property Durable(fd: i32) {
        event write(fd), sync(fd);
        never sync sync;
    }
}

#[event(Durable::write(fd = ret))]
pub fn at_the_call() -> i32 { 3 }

#[event(Durable::write(fd = ret), on = panic)]
pub fn at_a_panic() -> i32 { 3 }

fn main() {}
