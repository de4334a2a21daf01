use enforce::{Monitor, property};

struct Pump {
    monitor: Monitor<Care>,
}

#[property(Care {
    event shared, alone, limited, hopeless;
    require always (shared || alone -> once limited);
    require always !hopeless;
    enforce delay;
})]
impl Pump {
    fn shared(&self) {}
    fn alone(&mut self) {}
    #[wait_at_most(std::time::Duration::ZERO)]
    fn limited(&self) {}
    fn hopeless(&self) {}
}

fn main() {}
