//! Loop invariants, and measures of loops and of recursion.

use crate::support::{block_on, broken, fails, pause, send, values};
use enforce::{contract, decreases, ensures, invariant};

#[test]
fn an_invariant_holds_before_each_test_of_the_loop() {
    #[ensures(ret.is_some())]
    fn count(limit: u8, start: u8, step: u8) -> Option<u8> {
        let mut n = start;
        #[invariant(n <= limit)]
        'counting: while let Some(1..) = limit.checked_sub(n) {
            n = n.checked_add(step)?;
            for _ in 0..2 {
                if n % 2 == 1 {
                    continue 'counting;
                }
            }
        }
        Some(n)
    }
    assert_eq!(count(4, 0, 2), Some(4));
    fails("Loop invariant of count violated: n <= limit", || count(4, 5, 1));
    assert_eq!(values(|| count(4, 0, 5)), "n = 5, limit = 4");
    fails("Post-condition", || count(255, 1, 255));
}

#[test]
fn a_for_loop_is_checked_after_its_last_round_unless_the_invariant_reads_its_item() {
    #[contract]
    fn total(items: &[u8]) -> u8 {
        let mut sum = 0;
        #[invariant(sum < 10)]
        #[invariant(sum == items[..place].iter().sum::<u8>())]
        for (place, item) in items.iter().enumerate() {
            sum += *item.min(&7);
        }
        sum
    }
    assert_eq!(total(&[1, 8]), 8);
    fails("Loop invariant of total violated: sum < 10", || total(&[5, 5]));
    fails("Loop invariant of total violated: sum ==", || total(&[8, 1]));
}

#[test]
fn a_loops_measure_falls_and_is_never_negative() {
    #[contract]
    fn run(rounds: &[(i32, u64)]) -> usize {
        let mut place = 0;
        let last = || {
            #[decreases(rounds[place].0, rounds[place].1)]
            loop {
                if place + 1 == rounds.len() {
                    break place;
                }
                place += 1;
            }
        };
        std::iter::once_with(last).sum()
    }
    assert_eq!(run(&[(2, 0), (1, 9), (1, 8), (0, 9)]), 3);
    assert_eq!(values(|| run(&[(1, 1), (1, 1)])), "measure = (1, 1), before = (1, 1)");
    fails("Termination measure of run", || run(&[(1, 1), (2, 0)]));
    assert_eq!(values(|| run(&[(-1, 1)])), "measure = (-1, 1)");
}

#[test]
fn a_functions_measure_falls_with_each_call_inside_it() {
    #[decreases(m, n)]
    fn ackermann(m: u32, n: u32) -> u32 {
        match (m, n) {
            (0, _) => n + 1,
            (_, 0) => ackermann(m - 1, 1),
            _ => ackermann(m - 1, ackermann(m, n - 1)),
        }
    }
    #[decreases(n)]
    fn even(n: u8, step: u8) -> bool {
        n == 0 || odd(n - step, step)
    }
    fn odd(n: u8, step: u8) -> bool {
        n != 0 && even(n - step, step)
    }
    assert_eq!((ackermann(2, 2), even(2, 1), even(4, 1)), (7, true, true));
    fails("Termination measure of even violated: decreases(n)", || even(2, 0));
    // The panic has not left its measure behind.
    assert!(even(6, 1));
}

#[test]
fn tasks_on_one_thread_keep_their_own_measures() {
    #[decreases(n)]
    async fn down(n: u8, step: u8) {
        pause().await;
        if n > 0 {
            Box::pin(down(n - step, step)).await;
        }
    }
    assert!(broken(|| block_on(futures_util::future::join(send(down(2, 1)), down(5, 1)))).is_empty());
    fails("Termination measure", || block_on(down(2, 0)));
}

#[test]
fn a_measure_is_exact_at_the_ends_of_the_widest_integers() {
    #[contract]
    fn walk(steps: &[(u128, i128)]) {
        #[decreases(step.0, step.1)]
        for step in steps {
            std::hint::black_box(step);
        }
    }
    walk(&[(u128::MAX, 0), (1 << 127, i128::MAX), (1 << 127, 1 << 64), (1 << 127, 1), (0, i128::MAX)]);
    assert_eq!(broken(|| walk(&[(1, 0), (u128::MAX, 0)])).len(), 1);
    assert!(values(|| walk(&[(u128::MAX, i128::MIN)])).contains(&format!("({}, {})", u128::MAX, i128::MIN)));
}

#[test]
fn a_round_still_initialises_what_it_assigns() {
    fn offer(text: String) -> Result<usize, String> {
        if text.len() < 3 { Err(text) } else { Ok(text.len()) }
    }
    #[contract]
    fn padded(mut text: String) -> (u8, bool) {
        let (mut rounds, is_done);
        rounds = 0;
        #[invariant(rounds < 3)]
        while let Err(short) = offer(text) {
            (text, rounds) = (short + " ", rounds + 1);
        }
        #[invariant(rounds > 0)]
        loop {
            rounds += 1;
            if rounds < 4 {
                continue;
            }
            is_done = true;
            break;
        }
        (rounds, is_done)
    }
    assert_eq!(padded("a".into()), (4, true));
}

#[test]
fn a_loop_belongs_to_the_innermost_function() {
    #[contract]
    fn outer(n: u8) -> u8 {
        #[contract]
        const fn halved(mut n: u8) -> u8 {
            #[decreases(n)]
            while n > 9 {
                n /= 2;
            }
            n
        }
        #[contract]
        fn inner(mut n: u8) -> u8 {
            #[invariant(n < 3)]
            while n % 2 == 1 {
                n += 1;
            }
            n
        }
        inner(n) + const { halved(20) }
    }
    assert_eq!(outer(1), 7);
    assert!(crate::support::panic_text(|| outer(3)).contains("of inner violated"));
}
