//! The loops that `step` times: enforce's and the plain ones, by value, in methods and on a static.

use super::protocols::Protocol;
use super::{Loop, Trace, Usage};
use crate::table::Target;
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

pub fn usages<P: Protocol>() -> [Usage<P>; 3] {
    let mut values: Vec<Loop<P>> = vec![
        ("enforce", P::checker),
        ("`match`", |trace| by_value(&trace.events, P::by_match)),
        ("table", |trace| by_value(&trace.events, P::by_table)),
    ];
    let mut methods: Vec<Loop<P>> = vec![
        ("enforce", P::woven),
        ("`match`", |trace| in_methods::<P>(trace, P::by_match)),
        ("table", |trace| in_methods::<P>(trace, P::by_table)),
    ];
    if P::FITS_A_WORD {
        values.push(("table in a word", |trace| by_value(&trace.events, P::by_shift)));
        methods.push(("table in a word", |trace| in_methods::<P>(trace, P::by_shift)));
    }
    // Enforce writes nothing when the state stays, so the floor may do the same.
    let statics: Vec<Loop<P>> = vec![
        ("enforce", P::woven_static),
        ("CAS", |trace| on_a_static::<P, false>(trace, P::by_table)),
        ("CAS on change, `match`", |trace| on_a_static::<P, true>(trace, P::by_match)),
        ("CAS on change, table", |trace| on_a_static::<P, true>(trace, P::by_table)),
    ];
    [
        Usage { name: "by value", loops: values, target: Target::Within(1.1) },
        Usage { name: "woven on `&mut self`", loops: methods, target: Target::Within(1.1) },
        Usage { name: "woven on a static", loops: statics, target: Target::Within(1.2) },
    ]
}

pub fn by_value<E: Copy>(events: &[E], next: impl Fn(u8, E) -> Option<u8>) -> usize {
    let mut state = 0;
    count_legal(events, |event| next(state, event).map(|next| state = next).is_some())
}

fn in_methods<P: Protocol>(trace: &Trace<P>, next: impl Fn(u8, P::Event) -> Option<u8>) -> usize {
    count_until_panic(
        trace,
        &mut 0,
        #[inline(always)]
        |state, event| P::dispatch(event, |event| *state = next(*state, event).expect("a legal call")),
    )
}

fn on_a_static<P: Protocol, const ONLY_ON_CHANGE: bool>(
    trace: &Trace<P>,
    next: impl Fn(u8, P::Event) -> Option<u8>,
) -> usize {
    static STATE: AtomicU8 = AtomicU8::new(0);
    STATE.store(0, Release);
    let step = |event| {
        let change =
            |state| Some(next(state, event).expect("a legal call")).filter(|&to| !ONLY_ON_CHANGE || to != state);
        let _ = STATE.fetch_update(AcqRel, Acquire, change);
    };
    count_until_panic(
        trace,
        &mut (),
        #[inline(always)]
        |(), event| P::dispatch(event, step),
    )
}

/// How many events come before the first that `is_legal` refuses.
#[inline(always)]
pub fn count_legal<E: Copy>(events: &[E], mut is_legal: impl FnMut(E) -> bool) -> usize {
    events.iter().position(|&event| !is_legal(event)).unwrap_or(events.len())
}

/// How many calls on `value` return before one panics. The value stays in memory, as one behind `&mut self` does.
#[inline(always)]
pub fn count_until_panic<P: Protocol, T>(trace: &Trace<P>, value: &mut T, call: impl Fn(&mut T, P::Event)) -> usize {
    let mut returned = 0;
    let _ = catch_unwind(AssertUnwindSafe(|| {
        let value = black_box(value);
        // Predictable calls are written out, as in a program. A jump table would cost more than they do.
        if trace.repeats_the_session {
            while returned < trace.events.len() {
                P::session(
                    #[inline(always)]
                    |event| call(value, event),
                );
                returned += P::SESSION.len();
            }
            return;
        }
        for (before, &event) in trace.events.iter().enumerate() {
            call(value, event);
            returned = before + 1;
        }
    }));
    returned
}
