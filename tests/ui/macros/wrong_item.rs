#[enforce::property(Once { never open open; })]
pub struct Door;

pub trait Open {
    #[enforce::property(Once { never open open; })]
    fn open(&self);
}

#[enforce::event(Once::open)]
impl Door {}

#[enforce::otherwise(0)]
pub fn alone() -> u8 { 1 }

fn main() {}
