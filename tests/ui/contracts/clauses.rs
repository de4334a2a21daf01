use enforce::*;

#[requires(ret > 0)]
pub fn result_too_early() -> u8 { 1 }

#[requires(old(n) > 0)]
#[invariant(n == old(n))]
pub fn old_outside_a_postcondition(n: u8) {}

#[ensures(old(ret) > 0, old(n, n) > 0)]
#[signals(panic => ret > 0)]
pub fn malformed_old(n: u8) -> u8 { n }

#[requires()]
#[ensures(n > 0 ->)]
#[signals(Err(_))]
#[requires(forall(i in 0..n))]
#[contract(require(n > 0))]
pub fn malformed(n: u8) {}

#[assignable(bufer, buffer.len())]
#[constraint(true)]
pub fn misplaced(buffer: &mut Vec<u8>) {}

pub struct Cell(u8, u8);

#[requires(true)]
impl Cell {
    #[assignable(self.0)]
    pub fn lend(&mut self) -> &mut u8 { &mut self.1 }
}

pub trait Plain {
    #[ensures(ret > 0)]
    fn size(&self) -> u8;
}

#[contract_trait]
impl Cell {}

#[pure]
pub fn out_of_reach(slot: Option<&mut u8>) { slot.map(|slot| *slot = 1); }

use enforce::ensures as promises;

#[contract_trait]
pub trait Weigh {
    #[promises(ret > 0)]
    fn grams(&self) -> u32 { 1 }
}

macro_rules! weightless {
    () => { fn grams(&self) -> u32 { 0 } };
}

#[contract_trait]
impl Weigh for Cell {
    weightless!();
}

#[assignable(*left)]
pub fn taken_apart((left, right): &mut (u8, u8)) { *right = *left; }

fn main() {}
