//! `signals` and `case`.

use crate::support::{block_on, broken, fails, pause, send, values};
use enforce::*;

#[derive(Debug, PartialEq)]
enum Error {
    Short(u32),
    Locked { tries: u8 },
    Other,
}

#[signals(Err(Error::Short(missing)) => missing == amount - *balance && *missing > 0)]
#[signals(Err(Error::Locked { tries }) if *tries > 0 => tries >= 3, Err(_) => *balance == old(*balance), "no charge")]
fn pay(balance: &mut u32, amount: u32, outcome: Result<(), Error>) -> Result<(), Error> {
    *balance -= u32::from(outcome == Err(Error::Other));
    outcome?;
    *balance -= amount;
    Ok(())
}

#[test]
fn each_clause_whose_pattern_matches_the_error_is_checked() {
    for outcome in [Ok(()), Err(Error::Locked { tries: 3 }), Err(Error::Locked { tries: 0 })] {
        _ = pay(&mut 5, 2, outcome);
    }
    _ = pay(&mut 5, 7, Err(Error::Short(2)));
    fails("Post-condition of pay violated: Err(Error::Short(missing)) =>", || pay(&mut 5, 7, Err(Error::Short(1))));
    assert_eq!(values(|| pay(&mut 5, 7, Err(Error::Locked { tries: 1 }))), "ret = Err(Locked { tries: 1 })");
    fails("Post-condition of pay violated: no charge: Err(_) => *balance == old(*balance)", || {
        pay(&mut 5, 7, Err(Error::Other))
    });
}

#[test]
fn a_panic_is_checked_and_then_goes_on() {
    struct Log(Vec<u8>);
    impl Log {
        #[signals(panic => self.0.len() == old(self.0.len()))]
        fn add(&mut self, n: u8) {
            assert!(n != 0, "early");
            self.0.push(n);
            assert!(n != 1, "late");
        }
        #[signals(panic => self.0.is_empty())]
        async fn add_later(&mut self, n: u8) {
            pause().await;
            self.0.extend(0..n);
            assert!(n > 1, "late");
        }
    }
    Log(vec![]).add(2);
    fails("early", || Log(vec![]).add(0));
    fails("Post-condition of add violated: panic =>", || Log(vec![]).add(1));
    assert_eq!(broken(|| fails("late", || Log(vec![]).add(1))).len(), 1);
    block_on(send(Log(vec![]).add_later(2)));
    fails("late", || block_on(Log(vec![]).add_later(0)));
    fails("Post-condition of add_later", || block_on(Log(vec![]).add_later(1)));
}

#[test]
fn some_case_applies_and_each_that_does_is_met() {
    #[requires(stack.len() < 9)]
    #[case(requires(stack.is_empty()), signals(Err(_) => true), ensures(ret.is_err()), pure)]
    #[case(requires(!stack.is_empty(), stack[0] > 0), ensures(ret == Ok(old(stack[0]))))]
    #[case(requires(stack.len() > 2), ensures(stack.len() == 2))]
    fn take(stack: &mut Vec<u8>, is_tidy: bool) -> Result<u8, Error> {
        let top = stack.pop().ok_or(Error::Other);
        stack.extend((!is_tidy).then_some(0));
        top
    }
    assert_eq!(
        (take(&mut vec![], true), take(&mut vec![1], true), take(&mut vec![0, 1, 2], true)),
        (Err(Error::Other), Ok(1), Ok(2))
    );
    fails("Pre-condition of take violated: no case applies: stack.is_empty(); ", || take(&mut vec![0], true));
    fails("Frame condition", || take(&mut vec![], false));
    assert_eq!(broken(|| take(&mut vec![1, 2, 3, 4], true)).len(), 2);
}

#[test]
fn a_precondition_that_is_off_brings_no_postcondition_on() {
    #[case(cfg_attr(any(), requires(n < 0)), ensures(ret == -n))]
    #[case(requires(n > 0), ensures(ret == 1))]
    fn size(n: i32) -> i32 {
        n.abs()
    }
    assert_eq!([-2, 0, 1].map(size), [2, 0, 1]);
    fails("Post-condition of size violated: ret == 1", || size(2));

    #[contract_trait]
    trait Halve {
        #[cfg_attr(any(), requires(n < 100))]
        #[ensures(ret < 50)]
        fn half(&self, n: u8) -> u8 {
            n / 2
        }
    }
    #[contract_trait]
    impl Halve for () {}
    #[contract_trait]
    impl Halve for bool {
        #[requires(n > 9)]
        #[cfg_attr(any(), requires(n > 99))]
        #[ensures(ret > 49)]
        fn half(&self, n: u8) -> u8 {
            n / 2
        }
    }
    assert_eq!((true.half(200), true.half(20)), (100, 10));
    fails("Post-condition of half violated: ret < 50", || ().half(200));
}

#[test]
fn a_message_on_several_clauses_goes_with_each() {
    #[contract(requires(n < 9), requires(n < 8, "its own"), "shared")]
    #[case(requires(n > 1), ensures(ret == n), "large")]
    #[case(requires(n == 1, "one"))]
    fn wrong(n: u8) -> u8 {
        n - 1
    }
    fails("Pre-condition of wrong violated: shared: n < 9", || wrong(9));
    fails("Pre-condition of wrong violated: its own: n < 8", || wrong(8));
    fails("Post-condition of wrong violated: large: ret == n", || wrong(2));
    fails("Pre-condition of wrong violated: no case applies: n > 1 (large); n == 1 (one)", || wrong(0));
}
