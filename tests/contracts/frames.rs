//! `assignable` and `pure`.

use crate::support::{block_on, broken, fails, pause, send, values};
use enforce::*;
use std::cell::{Cell, RefCell, RefMut};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// It derives nothing.
struct Account {
    balance: u32,
    limits: (u32, u32),
    rate: f64,
    log: Vec<u32>,
    fee: Box<dyn Fn(u32) -> u32 + Send>,
    reads: Cell<u32>,
}

impl Account {
    fn new() -> Self {
        Account {
            balance: 0,
            limits: (5, 5),
            rate: f64::NAN,
            log: vec![0; 3],
            fee: Box::new(|n| n),
            reads: Cell::new(0),
        }
    }
    fn room(&self) -> u32 {
        (self.fee)(self.limits.0)
    }
    #[assignable(self.balance, self.limits.1)]
    fn deposit(&mut self, amount: u32) -> Option<()> {
        self.balance = self.room() + self.limits.0 + self.log.len() as u32;
        self.limits.1 = amount;
        self.rate *= 1.0;
        match amount {
            1 => self.limits.0 += 1,
            2 => self.log.push(amount),
            3 => self.reads.set(1),
            _ => return Some(()),
        }
        None
    }
    #[assignable(self.log[place])]
    async fn note(&mut self, place: usize, other: usize) {
        pause().await;
        self.log[place] = 1;
        self.log[other] = 1;
    }
    #[pure]
    fn balance(&self, counts: bool) -> u32 {
        self.reads.set(self.reads.get() + u32::from(counts));
        self.balance
    }
}

#[test]
fn only_listed_fields_may_change() {
    Account::new().deposit(0);
    fails(
        "Frame condition of deposit violated: `self.limits.0` changed under assignable(self.balance, self.limits.1)",
        || Account::new().deposit(1),
    );
    assert_eq!(values(|| Account::new().deposit(2)), "self.log = [0, 0, 0, 2], old(self.log) = [0, 0, 0]");
    fails("Frame condition", || Account::new().deposit(3));
    block_on(send(Account::new().note(1, 1)));
    fails("Frame condition", || block_on(Account::new().note(1, 2)));
}

#[test]
fn a_pure_method_may_not_write_a_cell() {
    Account::new().balance(false);
    fails("Frame condition of balance violated: `self.reads` changed under pure", || Account::new().balance(true));
}

#[test]
fn a_change_through_another_method_is_seen() {
    #[derive(Clone, PartialEq, Default)]
    struct Pair(u8, u8);
    impl Pair {
        fn set(&mut self, both: (u8, u8)) {
            *self = Pair(both.0, both.1);
        }
        fn bump(&mut self) {
            self.1 += 1;
        }
        #[assignable(self.0)]
        fn set_first(&mut self, both: (u8, u8)) {
            self.set(both);
        }
        #[pure]
        fn peek(&mut self) {
            self.bump();
        }
    }
    Pair::default().set_first((1, 0));
    fails("Frame condition", || Pair::default().set_first((1, 1)));
    fails("Frame condition", || Pair::default().peek());
}

#[test]
fn parameters_have_frames_too() {
    #[assignable(*total, items[..count])]
    fn drain(items: &mut [u8], count: usize, total: &mut u8, spare: &mut u8) {
        for item in items.iter_mut().take(2) {
            *total += std::mem::take(item);
        }
        *spare = 0;
    }
    drain(&mut [1, 2, 3], 2, &mut 0, &mut 0);
    assert_eq!(broken(|| drain(&mut [1, 2, 3], 1, &mut 0, &mut 1)).len(), 2);
}

#[test]
#[allow(unsafe_code, reason = "the user's code may have it, though ours has none")]
fn a_change_through_a_pointer_or_a_pin_is_seen() {
    #[derive(Clone, PartialEq)]
    struct Pair(u8, u8);
    impl Pair {
        #[assignable(self.0)]
        fn raw(&mut self) {
            let pointer = self as *mut Self;
            unsafe { (*pointer).1 += 1 }
        }
        #[assignable(self.0)]
        fn pinned(mut self: std::pin::Pin<&mut Self>) {
            self.1 += 1;
        }
    }
    fails("Frame condition", || Pair(0, 0).raw());
    fails("Frame condition", || std::pin::Pin::new(&mut Pair(0, 0)).pinned());
}

#[test]
fn a_variable_that_hides_a_parameter_is_not_watched() {
    struct Item(u8);
    #[assignable(*total)]
    fn add(item: &mut Vec<Item>, total: &mut u8) {
        for item in item.iter() {
            *total += item.0;
        }
        let item = Item(item.len() as u8);
        *total += item.0;
    }
    let mut total = 0;
    add(&mut vec![Item(2)], &mut total);
    assert_eq!(total, 3);
}

#[test]
fn a_listed_item_may_be_missing() {
    #[assignable(rows[row][0])]
    fn edit(rows: &mut Vec<Vec<u8>>, row: usize, change: fn(&mut Vec<Vec<u8>>)) {
        change(rows);
    }
    edit(&mut vec![vec![0]], 0, |rows| rows[0][0] = 1);
    edit(&mut vec![vec![0]], 5, |_| {});
    fails("Frame condition", || edit(&mut vec![vec![0]], 5, |rows| rows[0][0] = 1));
    fails("Frame condition", || edit(&mut vec![vec![0]], 0, |rows| rows[0].clear()));
    fails("Frame condition", || edit(&mut vec![], 0, |rows| rows.push(vec![0])));
}

#[test]
fn a_listed_entry_of_a_map_may_come_and_go() {
    #[assignable(all[&owner], all[other])]
    fn open(all: &mut HashMap<String, u8>, owner: String, other: &str, closed: &str) {
        all.insert(owner, 1);
        all.remove(closed);
    }
    let all = || HashMap::from(["a", "b"].map(|owner| (owner.to_owned(), 0)));
    open(&mut all(), "a".into(), "b", "b");
    open(&mut all(), "new".into(), "none", "none");
    fails("Frame condition", || open(&mut all(), "a".into(), "none", "b"));

    #[assignable(all[&key].0)]
    fn set(all: &mut BTreeMap<u8, (u8, u8)>, key: u8, value: (u8, u8)) {
        all.insert(key, value);
    }
    set(&mut BTreeMap::from([(1, (0, 0))]), 1, (5, 0));
    fails("Frame condition", || set(&mut BTreeMap::from([(1, (0, 0))]), 1, (5, 5)));
    fails("Frame condition", || set(&mut BTreeMap::new(), 1, (5, 0)));
}

#[test]
fn a_ref_cell_is_watched_while_it_is_not_lent_out() {
    #[derive(Default)]
    struct Counts {
        own: RefCell<u8>,
        shared: Rc<RefCell<u8>>,
    }
    impl Counts {
        #[pure]
        fn lend(&self) -> Option<RefMut<'_, u8>> {
            self.own.try_borrow_mut().ok()
        }

        #[pure]
        fn add(&self, own: u8, shared: u8) {
            *self.own.borrow_mut() += own;
            *self.shared.borrow_mut() += shared;
        }
    }
    let counts = Counts::default();
    counts.add(0, 0);
    fails("Frame condition of add violated: `self.own` changed", || counts.add(1, 0));
    fails("Frame condition of add violated: `self.shared` changed", || counts.add(0, 1));
    let lent = counts.lend();
    assert!(lent.is_some() && counts.lend().is_none());
}

#[derive(Default)]
struct Tally {
    count: u8,
    parts: Vec<Part>,
    #[cfg(not(test))]
    missing: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
struct Part {
    size: u8,
}

#[test]
fn every_kind_of_pattern_hides_a_parameter_for_just_its_scope() {
    #[pure]
    fn sizes(tally: &mut Tally, _: &Tally, part: Option<Part>, writes: bool) -> u8 {
        let mut total = tally.parts.iter().map(|tally| tally.size).sum();
        if let Some(tally) = part.filter(|_| writes) {
            total += tally.size;
        }
        let mut rest = part;
        while let Some(tally) = rest.take() {
            total += tally.size;
        }
        match part {
            Some(tally) if tally.size > 9 => total += tally.size,
            Some(Part { size: tally }) => {
                total += tally.pow(2);
            }
            None => tally.count += u8::from(writes),
        }
        total
    }
    let other = Tally::default();
    assert_eq!(sizes(&mut Tally::default(), &other, Some(Part { size: 2 }), true), 8);
    fails("Frame condition of sizes", || sizes(&mut Tally::default(), &other, None, true));
}

#[test]
fn a_name_that_only_looks_bound_is_still_watched() {
    struct Pair {
        tally: u8,
    }
    macro_rules! when {
        ($target:expr => $action:expr) => {
            if $target.count == 0 {
                $action
            }
        };
    }
    #[pure]
    fn after_a_field(tally: &mut Tally, pair: Pair) {
        let Pair { tally: step } = pair;
        tally.count += step;
    }
    #[pure]
    fn in_else(tally: &mut Tally, part: Option<Part>) -> u8 {
        if let Some(tally) = part { tally.size } else { std::mem::replace(&mut tally.count, 1) }
    }
    #[pure]
    fn in_a_macro(part: &mut Part) {
        struct Empty {
            count: u8,
        }
        when!(Empty { count: part.size } => part.size += 1);
    }
    fails("Frame condition of after_a_field", || after_a_field(&mut Tally::default(), Pair { tally: 1 }));
    fails("Frame condition of in_else", || in_else(&mut Tally::default(), None));
    fails("Frame condition of in_a_macro", || in_a_macro(&mut Part { size: 0 }));
}

#[test]
fn a_place_is_watched_in_the_builds_that_name_it() {
    #[pure]
    fn count(tally: &mut Tally, step: u8) -> usize {
        #[cfg(not(test))]
        if tally.missing.is_empty() {
            tally.missing.push(step);
        }
        #[cfg(not(test))]
        tally.parts.no_such_method();
        #[cfg(test)]
        {
            tally.count += step;
        }
        tally.parts.len()
    }
    assert_eq!(count(&mut Tally::default(), 0), 0);
    fails("Frame condition of count", || count(&mut Tally::default(), 1));
}

#[test]
fn a_local_macro_can_choose_the_field() {
    #[pure]
    fn grow(part: &mut Part) {
        macro_rules! bump {
            ($field:ident) => {
                part.$field += 1
            };
        }
        bump!(size);
    }
    fails("Frame condition of grow", || grow(&mut Part { size: 0 }));
}

#[test]
fn a_parameter_may_be_a_pattern() {
    #[assignable(*left)]
    fn add((left, _): &mut (u8, u8), &Part { size }: &Part, &part: &Part) {
        *left += size + part.size;
    }
    let mut pair = (1, 0);
    add(&mut pair, &Part { size: 2 }, &Part { size: 3 });
    assert_eq!(pair, (6, 0));
}
