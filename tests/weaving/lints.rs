//! Weaving adds no warning and hides none. Building and linting this file is the test.
#![forbid(unsafe_code)]
#![deny(clippy::pedantic, clippy::nursery, unreachable_pub, unused_qualifications, unused_results, unused_lifetimes)]

use crate::support::{Trace, block_on, pause, violations};
use enforce::{Monitor, Refused, event, property};

#[derive(Default)]
struct Account {
    owner: String,
    balance: u64,
    monitor: Monitor<Solvent>,
}

#[property(Solvent(owner: str = { self.owner }) {
    event withdraw(cents: u64);
    signal balance: u64 = { self.balance };
    clock idle;
    require always (withdraw -> cents <= balance);
    automaton { accepting state Open { withdraw, audit.done, audit.cancel, close.done; deposit.ok if idle < 1h { reset idle; } } }
    enforce suppress;
})]
impl Account {
    fn deposit(&mut self, cents: u64) -> Result<(), Refused> {
        self.balance = self.balance.checked_add(cents).ok_or(Refused)?;
        Ok(())
    }

    #[otherwise(None)]
    fn withdraw(&mut self, cents: u64) -> Option<u64> {
        self.balance = self.balance.checked_sub(cents)?;
        self.owner.shrink_to_fit();
        Some(self.balance)
    }

    #[otherwise(0)]
    async fn audit(&self, _reason: &str) -> u64 {
        pause().await;
        self.balance
    }

    #[otherwise(String::new())]
    fn close(self) -> String {
        self.owner
    }
}

#[event(Trace::done, on = done)]
#[rustfmt::skip]
fn one_line(_unused: u8, _: u8) -> u8 { 1 }

#[event(Trace::number(n), on = done)]
#[event(Trace::panic, on = panic)]
fn nothing(n: u32) {}

#[track_caller]
#[event(Trace::ok, on = ok)]
fn tracking(text: &str) -> Result<u8, std::num::ParseIntError> {
    if text.is_empty() {
        return Ok(0);
    }
    Ok(text.parse::<u8>()? / 2)
}

#[expect(dead_code)]
#[event(Trace::done, on = done)]
fn never_called() {}

#[expect(unused_variables)]
#[event(Trace::done, on = done)]
fn with_unused_parameter(forgotten: u8) {}

#[event(Trace::done, on = done)]
fn with_expectations(#[expect(unused_variables)] forgotten: u8, #[expect(unused_mut)] mut same: u8) -> u8 {
    same
}

#[test]
fn strictly_linted_code_runs() {
    let mut account = Account { owner: "ann".into(), ..Account::default() };
    assert_eq!((account.deposit(5), account.withdraw(6), account.withdraw(2)), (Ok(()), None, Some(3)));
    assert_eq!((block_on(account.audit("routine")), account.close()), (3, "ann".into()));
    let steps = violations(|| {
        nothing(2);
        with_unused_parameter(0);
        assert_eq!((one_line(0, 0), tracking("4"), with_expectations(0, 1)), (1, Ok(2), 1));
    });
    assert_eq!(steps, ["number n=2", "done", "done", "ok", "done"]);
}
