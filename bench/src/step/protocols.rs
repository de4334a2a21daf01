//! Two protocols, each as a regex for enforce and as a plain `match`. The plain tables are computed from the `match`.

use super::Trace;

/// A protocol whose states are bytes. State 0 is the first, and the only one in which a trace may end.
pub trait Protocol: Sized {
    type Event: Copy + 'static;

    const STATES: usize;
    const EVENTS: &[Self::Event];
    /// A typical run from state 0 back to it.
    const SESSION: &[Self::Event];
    /// The bytes in enforce's types.
    const SIZES: [(&str, usize); 2];
    /// Whether [`Protocol::by_shift`] works: a `u64` has a byte for each state, and one to spare.
    const FITS_A_WORD: bool = Self::STATES < 8;

    fn by_match(state: u8, event: Self::Event) -> Option<u8>;
    fn by_table(state: u8, event: Self::Event) -> Option<u8>;
    /// A table whose row is a word, and whose states are shifts into it.
    fn by_shift(shift: u8, event: Self::Event) -> Option<u8>;

    /// Branches on `event` as a caller of methods does, so that `check` gets a constant, then runs a method's body.
    fn dispatch(event: Self::Event, check: impl FnOnce(Self::Event));

    /// Calls `call` on each event of [`Protocol::SESSION`], with no loop.
    fn session(call: impl FnMut(Self::Event));

    fn checker(trace: &Trace<Self>) -> usize;
    fn woven(trace: &Trace<Self>) -> usize;
    fn woven_static(trace: &Trace<Self>) -> usize;
}

/// Marks an illegal step in a table.
const ILLEGAL: u8 = u8::MAX;

/// Stands for a method's body. It costs nothing, but the optimiser cannot merge the methods or move work across it.
#[inline(always)]
fn body() {
    std::hint::black_box(());
}

/// Implements [`Protocol`] from a regex and from the function `next` of the calling module.
macro_rules! protocol {
    (
        $name:ident, $states:literal states,
        events [$($event:ident $method:ident),*],
        session [$($step:ident),*],
        match $($regex:tt)*
    ) => {
        use super::{ILLEGAL, Trace, body};
        use crate::step::loops::{count_legal, count_until_panic};
        use enforce::{Checker, Monitor, Property, StaticProperty};
        use std::mem::ManuallyDrop;

        pub struct $name;

        #[derive(Clone, Copy)]
        pub enum Event { $($event),* }

        enforce::spec! {
            property Named { event $($method),*; match $($regex)*; }
        }

        $(#[enforce::event(Named::$method())] #[inline] fn $method() { body() })*

        #[derive(Default)]
        struct Connection { monitor: Monitor<Woven> }

        #[enforce::property(Woven { match $($regex)*; })]
        impl Connection {
            $(#[inline] fn $method(&mut self) { body() })*
        }

        /// A row for each event. Any byte is in range, so there is no bounds check.
        static TABLE: [[u8; 256]; [$(Event::$event),*].len()] = [$(super::row!(256, Event::$event, 1)),*];
        const WORDS: &[u64] = &[$(u64::from_le_bytes(super::row!(8, Event::$event, 8))),*];

        impl super::Protocol for $name {
            type Event = Event;

            const STATES: usize = $states;
            const EVENTS: &[Event] = &[$(Event::$event),*];
            const SESSION: &[Event] = &[$(Event::$step),*];
            const SIZES: [(&str, usize); 2] =
                [("Checker", size_of::<Checker<Named>>()), ("Monitor", size_of::<Monitor<Woven>>())];

            #[inline(always)]
            fn by_match(state: u8, event: Event) -> Option<u8> {
                next(state, event)
            }

            #[inline(always)]
            fn by_table(state: u8, event: Event) -> Option<u8> {
                Some(TABLE[event as usize][usize::from(state)]).filter(|&next| next != ILLEGAL)
            }

            #[inline(always)]
            fn by_shift(shift: u8, event: Event) -> Option<u8> {
                Some(WORDS[event as usize].wrapping_shr(shift.into()) as u8).filter(|&next| next != ILLEGAL)
            }

            #[inline(always)]
            fn dispatch(event: Event, check: impl FnOnce(Event)) {
                match event { $(Event::$event => { check(Event::$event); body() })* }
            }

            #[inline(always)]
            fn session(mut call: impl FnMut(Event)) {
                $(call(Event::$step);)*
            }

            fn checker(trace: &Trace<Self>) -> usize {
                let mut checker = Named::checker();
                let named = |event| match event { $(Event::$event => Named::$method()),* };
                count_legal(&trace.events, |event| checker.step(named(event)).is_ok())
            }

            fn woven(trace: &Trace<Self>) -> usize {
                // Dropping it in the middle of a session would be one more violation.
                let mut connection = ManuallyDrop::new(Connection::default());
                count_until_panic(trace, &mut *connection, #[inline(always)] |connection, event| match event {
                    $(Event::$event => connection.$method()),*
                })
            }

            fn woven_static(trace: &Trace<Self>) -> usize {
                let legal = count_until_panic(trace, &mut (), #[inline(always)] |(), event| match event {
                    $(Event::$event => $method()),*
                });
                // This starts afresh, and panics once more if a violation stopped the trace in the middle of a session.
                let _ = std::panic::catch_unwind(Named::finish);
                legal
            }
        }
    };
}

/// The successors of the first `$length` states on `$event`, each times `$scale`.
macro_rules! row {
    ($length:literal, $event:expr, $scale:literal) => {{
        let (mut row, mut state) = ([ILLEGAL; $length], 0);
        while state < $length {
            if let Some(next) = next(state as u8, $event) {
                row[state] = next * $scale;
            }
            state += 1;
        }
        row
    }};
}
use row;

pub mod small {
    protocol! {
        Small, 3 states,
        events [Connect connect, Login login, Read read, Write write, Close close],
        session [Connect, Login, Read, Write, Write, Close],
        match (connect login (read | write)* close)*
    }

    const CLOSED: u8 = 0;
    const CONNECTED: u8 = 1;
    const READY: u8 = 2;

    #[inline(always)]
    const fn next(state: u8, event: Event) -> Option<u8> {
        match (event, state) {
            (Event::Connect, CLOSED) => Some(CONNECTED),
            (Event::Login, CONNECTED) | (Event::Read | Event::Write, READY) => Some(READY),
            (Event::Close, READY) => Some(CLOSED),
            _ => None,
        }
    }
}

pub mod large {
    protocol! {
        Large, 24 states,
        events [Connect connect, Login login, Read read, Begin begin, Write write, Commit commit, Close close],
        session [Connect, Login, Read, Begin, Write, Write, Write, Write, Commit, Read, Close],
        match (connect login (read | begin write{1,20} commit)* close)*
    }

    const CLOSED: u8 = 0;
    const CONNECTED: u8 = 1;
    const READY: u8 = 2;
    /// The states from here to `FULL` count a transaction's writes.
    const EMPTY: u8 = 3;
    const FULL: u8 = EMPTY + 20;

    #[inline(always)]
    const fn next(state: u8, event: Event) -> Option<u8> {
        match (event, state) {
            (Event::Connect, CLOSED) => Some(CONNECTED),
            (Event::Login, CONNECTED) | (Event::Read, READY) => Some(READY),
            (Event::Begin, READY) => Some(EMPTY),
            (Event::Write, EMPTY..FULL) => Some(state + 1),
            (Event::Commit, _) if state > EMPTY => Some(READY),
            (Event::Close, READY) => Some(CLOSED),
            _ => None,
        }
    }
}
