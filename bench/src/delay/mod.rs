//! The cost of `enforce delay`, and of a keyed rate limit.

mod backlog;
mod rate_limit;

use crate::race::{Contender, race};
use crate::table::{self, Target};
use anyhow::Result;
use enforce::{Output, Property, Time};
use enforce_compiler::{Depth, Source, compile};
use std::collections::VecDeque;
use std::hint::black_box;
use std::time::Duration;

enforce::spec! {
    property Gap {
        event send, log;
        clock x;
        automaton {
            accepting state First { log; send -> Later { reset x; } }
            accepting state Later { log; send if x >= 5s { reset x; } }
        }
        enforce delay;
    }
}

const BUDGET: Duration = Duration::from_millis(500);
const EVENTS: usize = 100_000;

pub fn run() -> Result<()> {
    nothing_queued()?;
    backlog::run()?;
    three_gaps()?;
    rate_limit::run()
}

/// Events that are all far enough apart. The answer is the sum of their release dates.
fn nothing_queued() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let trace: Vec<_> = (0..EVENTS as u64).map(|step| (Time::from_secs(6 * step), random.u8(..4) > 0)).collect();
    let ours = || {
        let (mut corrector, mut sum) = (Gap::corrector(), 0u64);
        for (number, &(now, is_send)) in black_box(&trace).iter().enumerate() {
            corrector.push(if is_send { Gap::send() } else { Gap::log() }, number, now);
            while let Some(Output::Released { payload, at }) = corrector.poll(now) {
                sum = sum.wrapping_add(at.as_nanos() ^ payload as u64);
            }
        }
        Ok(sum)
    };
    let by_hand = || {
        let (mut queue, mut free, mut last, mut sum) = (VecDeque::new(), Time::ZERO, Time::ZERO, 0u64);
        for (number, &(now, is_send)) in black_box(&trace).iter().enumerate() {
            last = if is_send { now.max(free) } else { now }.max(last);
            free = if is_send { last + Duration::from_secs(5) } else { free };
            queue.push_back((last, number));
            while let Some(&(at, payload)) = queue.front().filter(|(at, _)| *at <= now) {
                queue.pop_front();
                sum = sum.wrapping_add(at.as_nanos() ^ payload as u64);
            }
        }
        Ok(sum)
    };
    let expected =
        trace.iter().zip(0..).fold(0u64, |sum, ((now, _), number)| sum.wrapping_add(now.as_nanos() ^ number));
    let bests = race(BUDGET, &expected, vec![Contender::new("enforce", ours), Contender::new("by hand", by_hand)])?;
    table::times("Delay, nothing queued", bests[0].per(EVENTS), bests[1].per(EVENTS), Target::Within(3.0));
    Ok(())
}

fn three_gaps() -> Result<()> {
    let compiles = |name, gaps: &[(&str, u32)]| {
        let gaps: String =
            gaps.iter().map(|(event, gap)| format!("require always count[..{gap}s]({event}) <= 1;")).collect();
        let spec = format!("property P {{ event a, b, c; {gaps} enforce delay; }}");
        Contender::new(name, move || Ok(compile(Source::File(&spec), Depth::Plan).properties[0].plan.rules.is_some()))
    };
    let field = vec![compiles("enforce", &[("a", 5), ("b", 7), ("c", 9)]), compiles("itself on one gap", &[("a", 5)])];
    let bests = race(BUDGET, &true, field)?;
    table::times("Compiling three minimum gaps", bests[0], bests[1], Target::Within(3.0));
    Ok(())
}
