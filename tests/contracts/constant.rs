//! Contracts on a `const fn`, which panic with fixed text.

use crate::support::{fails, panic_text};
use enforce::*;

#[requires({ if n == 0 { return true; } matches!(n, 1..=9) }, "a {digit}")]
#[ensures(old(n) > 0 -> ret == old(10 / n))]
#[ensures(forall(i in 0..=n, i < 10) && exists(item in [1, 2], *item == 2))]
const fn share(mut n: u8) -> u8 {
    if n == 0 {
        return 0;
    }
    n = 10 / n;
    if n == 2 { 3 } else { n }
}

#[ensures(ret == gap(b, a))]
const fn gap(a: u8, b: u8) -> u8 {
    a.saturating_sub(b)
}

#[decreases(n)]
const fn sum(n: u8, step: u8) -> u8 {
    if n == 0 { 0 } else { n + sum(n - step, step) }
}

#[contract]
const fn steps(limit: u8, step: u8) -> u8 {
    let mut count = 0;
    #[invariant(count <= limit)]
    #[decreases(limit - count)]
    while count < limit {
        count += step;
    }
    count
}

struct Level {
    now: u8,
    most: u8,
}

#[invariant(self.is_valid())]
#[constraint(self.most == old(self.most))]
impl Level {
    const fn new(now: u8) -> Option<Level> {
        Some(Level { now, most: 9 })
    }
    const fn is_valid(&self) -> bool {
        self.now <= self.most
    }
    #[assignable(self.now)]
    const fn raise(&mut self, by: u8) {
        self.now += by;
        self.most += by / 8;
    }
}

struct Names(std::collections::VecDeque<u8>);

#[invariant(self.0.iter().all(|name| *name > 0))]
impl Names {
    const fn new() -> Self {
        Names(std::collections::VecDeque::new())
    }
    fn add(&mut self, name: u8) {
        self.0.push_back(name);
    }
}

#[test]
fn clauses_hold_at_compile_time() {
    const ALL: [u8; 6] = [share(0), share(2), gap(3, 3), sum(3, 1), steps(4, 2), Level::new(2).unwrap().now];
    assert_eq!(ALL, [0, 5, 0, 6, 4, 2]);
}

#[test]
fn each_kind_of_clause_fails_at_run_time() {
    assert_eq!(
        panic_text(|| share(10)),
        "Pre-condition of share violated: a {digit}: { if n == 0 { return true; } matches!(n, 1..=9) }"
    );
    fails("Post-condition of share", || share(5));
    fails("Post-condition of gap", || gap(3, 1));
    fails("Termination measure of sum", || sum(3, 0));
    fails("Termination measure of steps", || steps(3, 0));
    fails("Loop invariant of steps", || steps(3, 2));
    fails("Invariant (as post-condition) of new", || Level::new(10));
    fails("Frame condition of raise", || Level::new(0).unwrap().raise(8));
}

#[test]
fn a_const_constructor_leaves_an_invariant_with_calls_to_the_first_method() {
    fails("Invariant (as post-condition) of add", || Names::new().add(0));
}

#[test]
fn a_const_fn_may_move_what_it_cannot_drop() {
    struct Named(Vec<u8>, u8);
    #[invariant(self.1 < 5)]
    impl Named {
        const fn new(name: Vec<u8>, size: u8) -> Self {
            if size == 0 {
                return Named(name, 1);
            }
            Named(name, size)
        }
        const fn with(mut self, size: u8) -> Self {
            self.1 = size.pow(1);
            self
        }
    }
    assert_eq!(Named::new(vec![1], 0).with(4).0, [1]);
    fails("Invariant", || Named::new(vec![], 0).with(5));
}

#[test]
#[deny(clippy::forget_non_drop, clippy::mem_forget)]
fn a_builder_gains_no_lint_about_forgetting() {
    struct Style(u8);
    impl Style {
        #[ensures(ret.0 >= width)]
        const fn at_least(mut self, width: u8) -> Style {
            assert!(width > 0);
            self.0 = self.0.saturating_add(width);
            self
        }
    }
    assert_eq!(const { Style(1).at_least(2).0 }, 3);
}
