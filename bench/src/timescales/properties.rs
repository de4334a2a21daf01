//! The ten patterns of Ulus's Timescales benchmark, each in a past and a future form, at three pairs of bounds.
//!
//! This is the only place where the formulas are written. Peers get theirs by translation.

use super::traces::{Pattern, Signals};
use enforce::{Property, Time};

/// One formula at one pair of bounds.
#[derive(Clone, Copy)]
pub struct Case {
    /// The pattern's name, then `Past` or `Future`.
    pub name: &'static str,
    pub pattern: Pattern,
    pub bounds: Bounds,
    /// What must always hold.
    pub formula: &'static str,
    /// Runs the generated monitor, and returns the row at which it first reports a violation.
    pub first_violation: fn(&[Signals]) -> Option<usize>,
}

/// The ages `a` and `b` of a formula, in seconds and so in rows.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub a: usize,
    pub b: usize,
}

/// Each formula, at its three pairs of bounds from the smallest.
pub fn families() -> impl Iterator<Item = [Case; 3]> {
    (0..tens::CASES.len()).map(|place| [tens::CASES[place], hundreds::CASES[place], thousands::CASES[place]])
}

impl Case {
    pub fn is_past(&self) -> bool {
        self.name.ends_with("Past")
    }

    pub fn label(&self) -> String {
        format!("{}, b = {}", self.name, self.bounds.b)
    }
}

macro_rules! cases {
    ($($name:ident: $pattern:expr, $formula:tt;)*) => {
        enforce::spec! {
            $(property $name { signal p: bool, q: bool, r: bool, s: bool; require always $formula; })*
        }

        pub const CASES: &[Case] = &[$(Case {
            name: stringify!($name),
            pattern: $pattern,
            bounds: BOUNDS,
            formula: stringify!($formula),
            first_violation: |rows| {
                let mut checker = $name::checker();
                rows.iter().zip(0..).position(|(&Signals { p, q, r, s }, second)| {
                    checker.push($name::tick(p, q, r, s), Time::from_secs(second)).is_err()
                })
            },
        }),*];
    };
}

macro_rules! at_bounds {
    ($module:ident, $bounds:expr, $a:tt, $b:tt) => {
        mod $module {
            use super::{Bounds, Case, Pattern::*, Property, Signals, Time};

            const BOUNDS: Bounds = $bounds;

            cases! {
                AbsentAQPast: AfterQ(false), (once[..=$b] q -> (!p since q));
                AbsentBRPast: BeforeR(false), (r -> historically[..=$b] !p);
                AbsentBQRPast: Between(false), (r && !q && once q -> (!p since[$a..=$b] q));
                AlwaysAQPast: AfterQ(true), (once[..=$b] q -> (p since q));
                AlwaysBRPast: BeforeR(true), (r -> historically[..=$b] p);
                AlwaysBQRPast: Between(true), (r && !q && once q -> (p since[$a..=$b] q));
                RecurGLBPast: Recur, (once[..=$b] p);
                RecurBQRPast: RecurBetween, (r && !q && once q -> (once[..=$b] (p || q) since q));
                RespondGLBPast: Respond, ((s -> once[$a..=$b] p) && !(!s since[$b..] p));
                RespondBQRPast: RespondBetween,
                    (r && !q && once q -> (((s -> once[$a..=$b] p) && !(!s since[$b..] p)) since q));

                AbsentAQFuture: AfterQ(false), (q -> always[..=$b] !p);
                AbsentBRFuture: BeforeR(false), (eventually[..=$b] r -> (!p until r));
                AbsentBQRFuture: Between(false), (q && !r && eventually r -> (!p until[$a..=$b] r));
                AlwaysAQFuture: AfterQ(true), (q -> always[..=$b] p);
                AlwaysBRFuture: BeforeR(true), (eventually[..=$b] r -> (p until r));
                AlwaysBQRFuture: Between(true), (q && !r && eventually r -> (p until[$a..=$b] r));
                RecurGLBFuture: Recur, (eventually[..=$b] p);
                RecurBQRFuture: RecurBetween, (q && !r && eventually r -> (eventually[..=$b] (p || r) until r));
                RespondGLBFuture: Respond, (p -> eventually[$a..=$b] s);
                RespondBQRFuture: RespondBetween,
                    (q && !r && eventually r -> ((p -> (!r until[$a..=$b] (s && !r))) until r));
            }
        }
    };
}

at_bounds!(tens, Bounds { a: 3, b: 10 }, 3s, 10s);
at_bounds!(hundreds, Bounds { a: 30, b: 100 }, 30s, 100s);
at_bounds!(thousands, Bounds { a: 300, b: 1000 }, 300s, 1000s);
