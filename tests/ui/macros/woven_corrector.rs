use enforce::{event, property};

enforce::spec! {
    property Closed { event open, close; match (open close)*; enforce insert close; }
}

#[event(Closed::open)]
fn open() -> Result<(), enforce::Refused> {
    Ok(())
}

#[property(Whole { match (begin commit)*; enforce transaction; })]
mod database {
    pub fn begin() {}
    pub fn commit() {}
}

fn main() {}
