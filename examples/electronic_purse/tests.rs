//! Written by `enforce tests`. The woven contracts judge each call, and a comment says what a test aims at.

use super::*;

// a call
// least maximum = 1
// least pin = 0
// `maximum` just above `0`
#[test]
fn purse_new_1() {
    _ = Purse::new(1, 0);
}

// greatest pin = 9999
// `pin` equals `GREATEST_PIN`
#[test]
fn purse_new_2() {
    _ = Purse::new(1, 9999);
}

// ordinary values
#[test]
fn purse_new_3() {
    _ = Purse::new(100, 99);
}

// greatest maximum = 4294967295
#[test]
fn purse_new_4() {
    _ = Purse::new(4294967295, 99);
}

// a call
// least self.balance = 0
#[test]
fn purse_room_1() {
    let purse = Purse::new(4294967294, 0);
    _ = purse.room();
}

// greatest self.maximum = 4294967295
#[test]
fn purse_room_2() {
    let purse = Purse::new(4294967295, 0);
    _ = purse.room();
}

// greatest self.balance = 4294967295
#[test]
fn purse_room_3() {
    let mut purse = Purse::new(4294967295, 1);
    _ = purse.credit(4294967295);
    purse.commit();
    _ = purse.room();
}

// ordinary values
#[test]
fn purse_room_4() {
    let mut purse = Purse::new(100, 1);
    _ = purse.credit(99);
    purse.commit();
    _ = purse.room();
}

// a call
// self.history.len() = 0
#[test]
fn purse_transactions_1() {
    let purse = Purse::new(4294967295, 0);
    _ = purse.transactions();
}

// self.history.len() = 1
#[test]
fn purse_transactions_2() {
    let mut purse = Purse::new(100, 1);
    _ = purse.credit(99);
    purse.commit();
    _ = purse.transactions();
}

// case 3, returns `Err`
// case 3, returns `Err`, greatest self.tries = 3
// case 3, returns `Err`, ordinary values
#[test]
fn purse_enter_pin_1() {
    let mut purse = Purse::new(4294967294, 2);
    _ = purse.enter_pin(4);
}

// case 2, returns `Ok`
// case 2, returns `Ok`, greatest self.pin = 9999
// case 2, returns `Ok`, greatest self.tries = 3
// case 2, returns `Ok`, greatest pin = 9999
#[test]
fn purse_enter_pin_2() {
    let mut purse = Purse::new(4294967294, 9999);
    _ = purse.enter_pin(9999);
}

// case 2, returns `Ok`, least self.pin = 0
// case 2, returns `Ok`, least pin = 0
#[test]
fn purse_enter_pin_3() {
    let mut purse = Purse::new(4294967294, 0);
    _ = purse.enter_pin(0);
}

// case 2, returns `Ok`, ordinary values
#[test]
fn purse_enter_pin_4() {
    let mut purse = Purse::new(4294967294, 2);
    _ = purse.enter_pin(2);
}

// case 3, returns `Err`, greatest self.pin = 9999
// case 3, returns `Err`, greatest pin = 65535
#[test]
fn purse_enter_pin_5() {
    let mut purse = Purse::new(4294967294, 9999);
    _ = purse.enter_pin(65535);
}

// case 3, returns `Err`, least pin = 0
#[test]
fn purse_enter_pin_6() {
    let mut purse = Purse::new(4294967294, 9999);
    _ = purse.enter_pin(0);
}

// case 3, returns `Err`, least self.pin = 0
#[test]
fn purse_enter_pin_7() {
    let mut purse = Purse::new(4294967294, 0);
    _ = purse.enter_pin(101);
}

// case 2, returns `Ok`, least self.tries = 1
// case 2, returns `Ok`, `self.tries` just above `0`
#[test]
fn purse_enter_pin_8() {
    let mut purse = Purse::new(100, 101);
    _ = purse.enter_pin(102);
    _ = purse.enter_pin(0);
    _ = purse.enter_pin(101);
}

// case 3, returns `Err`, least self.tries = 1
// case 3, returns `Err`, `self.tries` just above `0`
#[test]
fn purse_enter_pin_9() {
    let mut purse = Purse::new(100, 0);
    _ = purse.enter_pin(1);
    _ = purse.enter_pin(1);
    _ = purse.enter_pin(1);
}

// case 1, returns `Err`
// case 1, returns `Err`, least self.tries = 0
// case 1, returns `Err`, least pin = 0
#[test]
fn purse_enter_pin_10() {
    let mut purse = Purse::new(4294967291, 1);
    _ = purse.enter_pin(0);
    _ = purse.enter_pin(0);
    _ = purse.enter_pin(2);
    _ = purse.enter_pin(0);
}

// case 1, returns `Err`, ordinary values
#[test]
fn purse_enter_pin_11() {
    let mut purse = Purse::new(4294967291, 1);
    _ = purse.enter_pin(2);
    _ = purse.enter_pin(2);
    _ = purse.enter_pin(2);
    _ = purse.enter_pin(2);
}

// case 1, returns `Err`, greatest pin = 65535
#[test]
fn purse_enter_pin_12() {
    let mut purse = Purse::new(4294967291, 1);
    _ = purse.enter_pin(2);
    _ = purse.enter_pin(0);
    _ = purse.enter_pin(2);
    _ = purse.enter_pin(65535);
}

// a call
// self.is_unlocked = true
// least pin = 0
#[test]
fn purse_change_pin_1() {
    let mut purse = Purse::new(2, 0);
    _ = purse.enter_pin(0);
    purse.change_pin(0);
}

// ordinary values
#[test]
fn purse_change_pin_2() {
    let mut purse = Purse::new(2, 0);
    _ = purse.enter_pin(0);
    purse.change_pin(2);
}

// greatest pin = 9999
// `pin` equals `GREATEST_PIN`
#[test]
fn purse_change_pin_3() {
    let mut purse = Purse::new(2, 0);
    _ = purse.enter_pin(0);
    purse.change_pin(9999);
}

// case 3, returns `Ok`
// case 3, returns `Ok`, least self.balance = 0
// case 3, returns `Ok`, greatest self.maximum = 4294967295
// case 3, returns `Ok`, greatest self.tries = 3
// case 3, returns `Ok`, self.pending is `None`
// case 3, returns `Ok`, greatest amount = 4294967295
// case 3, returns `Ok`, `amount` equals `self.room()`
#[test]
fn purse_credit_1() {
    let mut purse = Purse::new(4294967295, 0);
    _ = purse.credit(4294967295);
}

// case 2, returns `Err`
// case 2, returns `Err`, least self.balance = 0
// case 2, returns `Err`, greatest self.tries = 3
// case 2, returns `Err`, self.pending is `None`
// case 2, returns `Err`, greatest amount = 4294967295
// case 2, returns `Err`, `amount` just above `self.room()`
#[test]
fn purse_credit_2() {
    let mut purse = Purse::new(4294967294, 0);
    _ = purse.credit(4294967295);
}

// case 3, returns `Ok`, least self.maximum = 1
// case 3, returns `Ok`, least amount = 1
// case 3, returns `Ok`, `amount` just above `0`
#[test]
fn purse_credit_3() {
    let mut purse = Purse::new(1, 0);
    _ = purse.credit(1);
}

// case 1, returns `Err`
// case 1, returns `Err`, greatest self.tries = 3
// case 1, returns `Err`, self.pending is `Some`
// case 1, returns `Err`, ordinary values
// case 1, `self.pending.is_some()`, not `self.tries == 0`
#[test]
fn purse_credit_4() {
    let mut purse = Purse::new(4, 1);
    _ = purse.credit(4);
    _ = purse.credit(5);
}

// case 1, returns `Err`, greatest amount = 4294967295
#[test]
fn purse_credit_5() {
    let mut purse = Purse::new(4294967294, 1);
    _ = purse.credit(4294967293);
    _ = purse.credit(4294967295);
}

// case 1, returns `Err`, least amount = 1
// case 1, returns `Err`, `amount` just above `0`
#[test]
fn purse_credit_6() {
    let mut purse = Purse::new(101, 1);
    _ = purse.credit(2);
    _ = purse.credit(1);
}

// case 2, returns `Err`, ordinary values
#[test]
fn purse_credit_7() {
    let mut purse = Purse::new(100, 1);
    _ = purse.credit(2);
    purse.commit();
    _ = purse.credit(99);
}

// case 2, returns `Err`, greatest self.maximum = 4294967295
#[test]
fn purse_credit_8() {
    let mut purse = Purse::new(4294967295, 1);
    _ = purse.credit(4294967197);
    purse.commit();
    _ = purse.credit(101);
}

// case 2, returns `Err`, greatest self.balance = 4294967295
// case 2, returns `Err`, least amount = 1
// case 2, returns `Err`, `amount` just above `0`
#[test]
fn purse_credit_9() {
    let mut purse = Purse::new(4294967295, 1);
    _ = purse.credit(4294967295);
    purse.commit();
    _ = purse.credit(1);
}

// case 3, returns `Ok`, ordinary values
#[test]
fn purse_credit_10() {
    let mut purse = Purse::new(6, 1);
    _ = purse.credit(2);
    purse.commit();
    _ = purse.credit(4);
}

// case 3, returns `Ok`, greatest self.balance = 4294967294
#[test]
fn purse_credit_11() {
    let mut purse = Purse::new(4294967295, 1);
    _ = purse.credit(4294967294);
    purse.commit();
    _ = purse.credit(1);
}

// case 3, returns `Ok`, least self.tries = 1
// case 3, returns `Ok`, `self.tries` just above `0`
#[test]
fn purse_credit_12() {
    let mut purse = Purse::new(4294967294, 1);
    _ = purse.enter_pin(0);
    _ = purse.enter_pin(2);
    _ = purse.credit(4294967294);
}

// case 2, returns `Err`, least self.tries = 1
// case 2, returns `Err`, `self.tries` just above `0`
#[test]
fn purse_credit_13() {
    let mut purse = Purse::new(4294967294, 1);
    _ = purse.enter_pin(0);
    _ = purse.enter_pin(2);
    _ = purse.credit(4294967295);
}

// case 1, returns `Err`, least self.tries = 0
// case 1, returns `Err`, self.pending is `None`
// case 1, not `self.pending.is_some()`, `self.tries == 0`
#[test]
fn purse_credit_14() {
    let mut purse = Purse::new(4294967291, 1);
    _ = purse.enter_pin(2);
    _ = purse.enter_pin(0);
    _ = purse.enter_pin(2);
    _ = purse.credit(4294967295);
}

// case 1, returns `Err`
// case 1, returns `Err`, self.is_unlocked = false
// case 1, returns `Err`, self.pending is `None`
// case 1, returns `Err`, ordinary values
// case 1, not `self.pending.is_some()`, `!self.is_unlocked`
#[test]
fn purse_debit_1() {
    let mut purse = Purse::new(1, 0);
    _ = purse.debit(2);
}

// case 1, returns `Err`, least amount = 1
// case 1, returns `Err`, `amount` just above `0`
#[test]
fn purse_debit_2() {
    let mut purse = Purse::new(1, 0);
    _ = purse.debit(1);
}

// case 1, returns `Err`, greatest amount = 4294967295
#[test]
fn purse_debit_3() {
    let mut purse = Purse::new(1, 0);
    _ = purse.debit(4294967295);
}

// case 1, returns `Err`, self.pending is `Some`
#[test]
fn purse_debit_4() {
    let mut purse = Purse::new(2, 1);
    _ = purse.credit(1);
    _ = purse.debit(101);
}

// case 2, returns `Err`
// case 2, returns `Err`, least self.balance = 0
// case 2, returns `Err`, self.is_unlocked = true
// case 2, returns `Err`, self.pending is `None`
// case 2, returns `Err`, greatest amount = 4294967295
#[test]
fn purse_debit_5() {
    let mut purse = Purse::new(2, 0);
    _ = purse.enter_pin(0);
    _ = purse.debit(4294967295);
}

// case 2, returns `Err`, least amount = 1
// case 2, returns `Err`, `amount` just above `0`
// case 2, returns `Err`, `amount` just above `self.balance`
#[test]
fn purse_debit_6() {
    let mut purse = Purse::new(2, 0);
    _ = purse.enter_pin(0);
    _ = purse.debit(1);
}

// case 1, returns `Err`, self.is_unlocked = true
// case 1, `self.pending.is_some()`, not `!self.is_unlocked`
#[test]
fn purse_debit_7() {
    let mut purse = Purse::new(4294967294, 1);
    _ = purse.credit(1);
    _ = purse.enter_pin(1);
    _ = purse.debit(101);
}

// case 3, returns `Ok`
// case 3, returns `Ok`, least self.balance = 1
// case 3, returns `Ok`, self.is_unlocked = true
// case 3, returns `Ok`, self.pending is `None`
// case 3, returns `Ok`, least amount = 1
// case 3, returns `Ok`, `amount` just above `0`
// case 3, returns `Ok`, `amount` equals `self.balance`
#[test]
fn purse_debit_8() {
    let mut purse = Purse::new(2, 1);
    _ = purse.credit(1);
    purse.commit();
    _ = purse.enter_pin(1);
    _ = purse.debit(1);
}

// case 2, returns `Err`, greatest self.balance = 4294967294
#[test]
fn purse_debit_9() {
    let mut purse = Purse::new(4294967295, 1);
    _ = purse.credit(4294967294);
    purse.commit();
    _ = purse.enter_pin(1);
    _ = purse.debit(4294967295);
}

// case 2, returns `Err`, ordinary values
#[test]
fn purse_debit_10() {
    let mut purse = Purse::new(4294967295, 1);
    _ = purse.credit(99);
    purse.commit();
    _ = purse.enter_pin(1);
    _ = purse.debit(100);
}

// case 3, returns `Ok`, ordinary values
#[test]
fn purse_debit_11() {
    let mut purse = Purse::new(4294967295, 1);
    _ = purse.credit(100);
    purse.commit();
    _ = purse.enter_pin(1);
    _ = purse.debit(99);
}

// case 3, returns `Ok`, greatest self.balance = 4294967295
#[test]
fn purse_debit_12() {
    let mut purse = Purse::new(4294967295, 1);
    _ = purse.credit(4294967295);
    purse.commit();
    _ = purse.enter_pin(1);
    _ = purse.debit(4294967293);
}

// case 3, returns `Ok`, greatest amount = 4294967295
#[test]
fn purse_debit_13() {
    let mut purse = Purse::new(4294967295, 1);
    _ = purse.credit(4294967295);
    purse.commit();
    _ = purse.enter_pin(1);
    _ = purse.debit(4294967295);
}

// a call
// least self.balance = 0
// self.pending is `Some`
// self.pending.Some.0 is `Credit`
// self.history.len() = 0
// `Some(Transaction::Credit(amount))`
// `Some(Transaction::Credit(amount))`, least self.balance = 0
// `Some(Transaction::Credit(amount))`, self.pending is `Some`
// `Some(Transaction::Credit(amount))`, self.pending.Some.0 is `Credit`
// `Some(Transaction::Credit(amount))`, self.history.len() = 0
#[test]
fn purse_commit_1() {
    let mut purse = Purse::new(1, 0);
    _ = purse.credit(1);
    purse.commit();
}

// greatest self.pending.Some.0.Credit.0 = 4294967295
// `Some(Transaction::Credit(amount))`, greatest self.pending.Some.0.Credit.0 = 4294967295
#[test]
fn purse_commit_2() {
    let mut purse = Purse::new(4294967295, 0);
    _ = purse.credit(4294967295);
    purse.commit();
}

// self.history.len() = 1
// ordinary values
// `Some(Transaction::Credit(amount))`, self.history.len() = 1
// `Some(Transaction::Credit(amount))`, ordinary values
#[test]
fn purse_commit_3() {
    let mut purse = Purse::new(6, 9999);
    _ = purse.credit(4);
    purse.commit();
    _ = purse.credit(2);
    purse.commit();
}

// self.pending.Some.0 is `Debit`
// not `Some(Transaction::Credit(amount))`
// not `Some(Transaction::Credit(amount))`, self.pending is `Some`
// not `Some(Transaction::Credit(amount))`, self.pending.Some.0 is `Debit`
// not `Some(Transaction::Credit(amount))`, self.history.len() = 1
#[test]
fn purse_commit_4() {
    let mut purse = Purse::new(4294967293, 9998);
    _ = purse.credit(4294967293);
    _ = purse.enter_pin(9998);
    purse.commit();
    _ = purse.debit(4294967293);
    purse.commit();
}

// not `Some(Transaction::Credit(amount))`, ordinary values
#[test]
fn purse_commit_5() {
    let mut purse = Purse::new(102, 9998);
    _ = purse.credit(100);
    _ = purse.enter_pin(9998);
    purse.commit();
    _ = purse.debit(99);
    purse.commit();
}

// greatest self.balance = 4294967295
// greatest self.pending.Some.0.Debit.0 = 4294967295
// not `Some(Transaction::Credit(amount))`, greatest self.balance = 4294967295
// not `Some(Transaction::Credit(amount))`, greatest self.pending.Some.0.Debit.0 = 4294967295
#[test]
fn purse_commit_6() {
    let mut purse = Purse::new(4294967295, 9998);
    _ = purse.enter_pin(9998);
    _ = purse.credit(4294967295);
    purse.commit();
    _ = purse.debit(4294967295);
    purse.commit();
}

// returns `None`
// returns `None`, self.pending is `None`
// returns `None`, ordinary values
#[test]
fn purse_abort_1() {
    let mut purse = Purse::new(99, 0);
    _ = purse.abort();
}

// returns `Some`
// returns `Some`, self.pending is `Some`
// returns `Some`, self.pending.Some.0 is `Credit`
// returns `Some`, greatest self.pending.Some.0.Credit.0 = 4294967295
#[test]
fn purse_abort_2() {
    let mut purse = Purse::new(4294967295, 0);
    _ = purse.credit(4294967295);
    _ = purse.abort();
}

// returns `Some`, ordinary values
#[test]
fn purse_abort_3() {
    let mut purse = Purse::new(99, 0);
    _ = purse.credit(99);
    _ = purse.abort();
}

// returns `Some`, self.pending.Some.0 is `Debit`
// returns `Some`, greatest self.pending.Some.0.Debit.0 = 4294967295
#[test]
fn purse_abort_4() {
    let mut purse = Purse::new(4294967295, 9998);
    _ = purse.credit(4294967295);
    purse.commit();
    _ = purse.enter_pin(9998);
    _ = purse.debit(4294967295);
    _ = purse.abort();
}

// Not reached:
// - Purse::room: least self.maximum = 0: no sequence of calls within the depth gets there
// - Purse::credit: case 2, returns `Err`, least self.maximum = 0: no sequence of calls within the depth gets there
// - Purse::commit: least self.pending.Some.0.Credit.0 = 0: no sequence of calls within the depth gets there
// - Purse::commit: least self.pending.Some.0.Debit.0 = 0: no sequence of calls within the depth gets there
// - Purse::commit: self.history.len() = 999999: no sequence of calls within the depth gets there
// - Purse::commit: `self.history.len()` just below `1_000_000`: no sequence of calls within the depth gets there
// - Purse::commit: `Some(Transaction::Credit(amount))`, greatest self.balance = 4294967295: no sequence of calls within the depth gets there
// - Purse::commit: `Some(Transaction::Credit(amount))`, least self.pending.Some.0.Credit.0 = 0: no sequence of calls within the depth gets there
// - Purse::commit: `Some(Transaction::Credit(amount))`, self.history.len() = 999999: no sequence of calls within the depth gets there
// - Purse::commit: `Some(Transaction::Credit(amount))`, `self.history.len()` just below `1_000_000`: no sequence of calls within the depth gets there
// - Purse::commit: not `Some(Transaction::Credit(amount))`, least self.balance = 0: no sequence of calls within the depth gets there
// - Purse::commit: not `Some(Transaction::Credit(amount))`, least self.pending.Some.0.Debit.0 = 0: no sequence of calls within the depth gets there
// - Purse::commit: not `Some(Transaction::Credit(amount))`, self.history.len() = 0: no sequence of calls within the depth gets there
// - Purse::commit: not `Some(Transaction::Credit(amount))`, self.history.len() = 999999: no sequence of calls within the depth gets there
// - Purse::commit: not `Some(Transaction::Credit(amount))`, `self.history.len()` just below `1_000_000`: no sequence of calls within the depth gets there
// - Purse::abort: returns `Some`, least self.pending.Some.0.Credit.0 = 0: no sequence of calls within the depth gets there
// - Purse::abort: returns `Some`, least self.pending.Some.0.Debit.0 = 0: no sequence of calls within the depth gets there
