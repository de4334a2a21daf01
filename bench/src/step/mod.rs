//! The cost of one step of an untimed property, beside the best plain Rust for that one property.
//!
//! Each contender is a loop that says how many events come before the first violation.

mod loops;
mod protocols;

use crate::race::{Contender, fastest, race};
use crate::table::{self, Row, Target, Unit};
use anyhow::Result;
use protocols::{Protocol, large::Large, small::Small};
use std::hint::black_box;
use std::panic;
use std::time::Duration;

/// Too many for a branch predictor to learn by heart, and few enough to stay in the cache.
const STEPS: usize = 1 << 18;
const BUDGET: Duration = Duration::from_millis(200);

/// A named loop over events.
type Loop<P> = (&'static str, fn(&Trace<P>) -> usize);

struct Trace<P: Protocol> {
    events: Vec<P::Event>,
    repeats_the_session: bool,
}

/// One way to use a property: our loop, then the plain ones.
struct Usage<P: Protocol> {
    name: &'static str,
    loops: Vec<Loop<P>>,
    target: Target,
}

pub fn run() -> Result<()> {
    measure::<Small>()?;
    measure::<Large>()
}

fn measure<P: Protocol>() -> Result<()> {
    let traces = [("predictable", P::SESSION.repeat(STEPS / P::SESSION.len())), ("random", random_walk::<P>(STEPS, 0))];
    for usage in loops::usages::<P>() {
        check_violations(&usage)?;
        for (pattern, events) in &traces {
            let trace = Trace { events: events.clone(), repeats_the_session: *pattern == "predictable" };
            let bests = race(BUDGET, &events.len(), usage.contenders(&trace))?;
            let name = format!("{} states, {}, {pattern}", P::STATES, usage.name);
            table::times(&name, bests[0].per(events.len()), fastest(&bests[1..]).per(events.len()), usage.target);
        }
    }
    for (kind, bytes) in P::SIZES {
        let name = &format!("{} states, size of a `{kind}`", P::STATES);
        Row { name, ours: bytes as f64, beside: "`u8`", theirs: 1.0, unit: Unit::Bytes, target: Target::Within(1.0) }
            .print();
    }
    Ok(())
}

/// Legal events, each drawn evenly from those allowed, that end in the initial state.
fn random_walk<P: Protocol>(at_least: usize, seed: u64) -> Vec<P::Event> {
    let (mut random, mut state, mut events) = (fastrand::Rng::with_seed(seed), 0, Vec::new());
    while events.len() < at_least || state != 0 {
        let event = P::EVENTS[random.usize(..P::EVENTS.len())];
        if let Some(next) = P::by_match(state, event) {
            events.push(event);
            state = next;
        }
    }
    events
}

/// Checks that all loops stop at the same event, on traces with one event replaced at random.
fn check_violations<P: Protocol>(usage: &Usage<P>) -> Result<()> {
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let agreed = (0..200).try_for_each(|seed| {
        let (mut events, mut random) = (random_walk::<P>(100, seed), fastrand::Rng::with_seed(!seed));
        events[random.usize(..100)] = P::EVENTS[random.usize(..P::EVENTS.len())];
        let legal = loops::by_value(&events, P::by_match);
        let trace = Trace { events, repeats_the_session: false };
        usage.contenders(&trace).iter_mut().try_for_each(|contender| contender.time(&legal).map(drop))
    });
    panic::set_hook(print_panic);
    agreed
}

impl<P: Protocol> Usage<P> {
    fn contenders<'a>(&self, trace: &'a Trace<P>) -> Vec<Contender<'a, usize>> {
        self.loops.iter().map(|&(name, run)| Contender::new(name, move || Ok(run(black_box(trace))))).collect()
    }
}
