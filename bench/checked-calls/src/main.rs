//! Times a call under each kind of contract, beside the same checks written with `assert!`.
//!
//! It is a program of its own so that it can also be built unoptimised.

mod ledger;

use anyhow::Result;
use harness::race::{Contender, race};
use harness::table::{self, Target};
use ledger::{AssertedBook, Book, Ledger};
use std::hint::black_box;
use std::pin::{Pin, pin};
use std::task::{Context, Waker};
use std::time::Duration;

const CALLS: usize = 1 << 14;
const BUDGET: Duration = Duration::from_millis(150);
/// Two runs of the same instructions can differ by this much.
const SAME: Target = if cfg!(debug_assertions) { Target::None } else { Target::Within(1.05) };

/// The arguments of each call.
type Work = [(usize, u32)];

fn main() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(6);
    let work: &Work = &Vec::from_iter((0..CALLS).map(|_| (random.usize(..ledger::PLACES), random.u32(1..1000))));
    let total = work.iter().map(|&(_, amount)| u64::from(amount)).sum();
    macro_rules! rows {
        ($($name:literal: $ours:expr, $($beside:literal $theirs:expr),+ => $target:expr;)*) => {$(
            let field = vec![contender("enforce", work, $ours), $(contender($beside, work, $theirs)),+];
            let bests = race(BUDGET, &total, field)?;
            let name = [$name, if cfg!(debug_assertions) { ", debug build" } else { "" }].concat();
            for (theirs, target) in bests[1..].iter().zip([$target, Target::None]) {
                table::times(&name, bests[0].per(CALLS), theirs.per(CALLS), target);
            }
        )*};
    }
    rows! {
        "A checked call, inlined": Ledger::ours, "`assert!`" Ledger::asserted, "`contracts`" Ledger::theirs => SAME;
        "A checked call, not inlined":
            Ledger::ours_called, "`assert!`" Ledger::asserted_called, "`contracts`" Ledger::theirs_called => SAME;
        "Disabled clauses, inlined": Ledger::disabled, "no check" Ledger::bare => SAME;
        "Disabled clauses, not inlined": Ledger::disabled_called, "no check" Ledger::bare_called => SAME;
        "An `old` of a vector, and a quantifier": Ledger::copying, "`assert!`" Ledger::copying_asserted => Target::None;
        "An invariant of fields": Ledger::invariant, "`assert!`" Ledger::invariant_asserted => Target::None;
        "An invariant that calls a method": Ledger::calling, "`assert!`" Ledger::calling_asserted => Target::None;
        "Cases with frames": Ledger::cases, "`assert!`" Ledger::cases_asserted => Target::None;
        "A loop's invariant and measure": Ledger::looping, "`assert!`" Ledger::looping_asserted => Target::None;
        "A recursion's measure": Ledger::recursive, "`assert!`" Ledger::recursive_asserted => Target::None;
        "A trait's contract, by `dyn`":
            |ledger, place, amount| black_box(ledger as &mut dyn Book).enter(place, amount),
            "`assert!`" |ledger, place, amount| black_box(ledger as &mut dyn AssertedBook).enter(place, amount)
            => Target::None;
        "An `async fn`":
            |ledger, place, amount| finish(ledger.later(place, amount)),
            "`assert!`" |ledger, place, amount| finish(ledger.later_asserted(place, amount))
            => Target::None;
    }
    Ok(())
}

fn contender<'a>(
    name: &'static str,
    work: &'a Work,
    method: impl Fn(&mut Ledger, usize, u32) + 'a,
) -> Contender<'a, u64> {
    let mut ledger = Ledger::new();
    Contender::new(name, move || {
        let ledger = black_box(&mut ledger);
        for &(place, amount) in black_box(work) {
            method(ledger, place, amount);
        }
        Ok(std::mem::take(&mut ledger.balance))
    })
}

/// Polls as an executor does, which cannot see into its task.
fn finish(task: impl Future<Output = ()>) {
    let task: Pin<&mut dyn Future<Output = ()>> = pin!(task);
    let mut task = black_box(task);
    while task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {}
}
