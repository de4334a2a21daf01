//! A keyed rate limit on a static, on the real clock, beside `governor`.
//!
//! Every key has used up its quota for the hour, so both refuse. That is the only steady state in which a window and a
//! bucket give the same answers without filling memory.

use super::BUDGET;
use crate::race::{Contender, race};
use crate::table::{self, Target};
use anyhow::Result;
use enforce::property;
use governor::{Quota, RateLimiter};
use std::num::NonZeroU32;

#[property(Hourly(user: u64) {
    require always count[..1h](fetch) <= 2;
    enforce suppress;
})]
#[otherwise(false)]
fn fetch(user: u64) -> bool {
    true
}

const CALLS: u64 = 200_000;
/// Coprime to the numbers of keys, so that calls visit them all in a scattered order.
const STRIDE: u64 = 618_383;

pub fn run() -> Result<()> {
    let limiter = RateLimiter::keyed(Quota::per_hour(NonZeroU32::new(2).expect("2 is not zero")));
    for keys in [1_000, 1_000_000] {
        let theirs = |user| limiter.check_key(&user).is_ok();
        let field: [(_, &dyn Fn(u64) -> bool); 2] = [("enforce", &fetch), ("`governor`", &theirs)];
        let rounds = field.into_iter().map(|(name, call)| {
            (0..2 * keys).for_each(|number| _ = call(number % keys));
            let mut user = 0;
            Contender::new(name, move || {
                let is_let_through = |_: &u64| {
                    user = (user + STRIDE) % keys;
                    call(user)
                };
                Ok((0..CALLS).filter(is_let_through).count())
            })
        });
        let bests = race(BUDGET, &0, rounds.collect())?;
        let [ours, theirs] = [0, 1].map(|contender| bests[contender].per(CALLS as usize));
        table::times(&format!("A refused call on a static, {keys:e} keys"), ours, theirs, Target::Within(1.0));
    }
    Ok(())
}
