//! One small method under each kind of contract, each beside its twin with `assert!`.

use enforce::{case, contract, contract_trait, decreases, ensures, invariant, requires};

pub const PLACES: usize = 64;

pub struct Ledger {
    pub balance: u64,
    most: u64,
    refusals: u32,
    history: Vec<u32>,
}

/// The same method under each checker, once where it is inlined and once where it is called.
macro_rules! methods {
    ($($(#[$inline:meta])* $ours:ident $theirs:ident $asserted:ident $disabled:ident $bare:ident;)*) => {
        impl Ledger {$(
            $(#[$inline])*
            #[enforce::requires(amount > 0 && place < self.history.len())]
            #[enforce::ensures(self.balance > old(self.balance))]
            pub fn $ours(&mut self, place: usize, amount: u32) {
                self.add(place, amount);
            }

            $(#[$inline])*
            #[contracts::contract(requires(amount > 0 && place < self.history.len()), ensures(self.balance > old(self.balance)))]
            pub fn $theirs(&mut self, place: usize, amount: u32) {
                self.add(place, amount);
            }

            $(#[$inline])*
            pub fn $asserted(&mut self, place: usize, amount: u32) {
                assert!(amount > 0 && place < self.history.len());
                let old = self.balance;
                self.add(place, amount);
                assert!(self.balance > old);
            }

            $(#[$inline])*
            #[enforce::test_requires(amount > 0 && place < self.history.len())]
            #[enforce::test_ensures(self.history.len() == old(self.history.clone()).len())]
            pub fn $disabled(&mut self, place: usize, amount: u32) {
                self.add(place, amount);
            }

            $(#[$inline])*
            pub fn $bare(&mut self, place: usize, amount: u32) {
                self.add(place, amount);
            }
        )*}
    };
}

methods! {
    #[inline] ours theirs asserted disabled bare;
    #[inline(never)] ours_called theirs_called asserted_called disabled_called bare_called;
}

impl Ledger {
    pub fn new() -> Self {
        Ledger { balance: 0, most: u64::MAX / 2, refusals: 0, history: vec![0; PLACES] }
    }

    #[inline]
    fn add(&mut self, place: usize, amount: u32) {
        self.history[place] = amount;
        self.balance += u64::from(amount);
    }

    #[inline]
    fn is_sound(&self) -> bool {
        self.balance <= self.most && !self.history.is_empty()
    }

    #[inline(never)]
    #[ensures(forall(i in 0..self.history.len(), i == place || self.history[i] == old(self.history[i])))]
    pub fn copying(&mut self, place: usize, amount: u32) {
        self.add(place, amount);
    }

    #[inline(never)]
    pub fn copying_asserted(&mut self, place: usize, amount: u32) {
        let old = self.history.clone();
        self.add(place, amount);
        assert!((0..self.history.len()).all(|i| i == place || self.history[i] == old[i]));
    }

    #[inline(never)]
    pub fn invariant_asserted(&mut self, place: usize, amount: u32) {
        assert!(self.balance <= self.most && !self.history.is_empty());
        self.add(place, amount);
        assert!(self.balance <= self.most && !self.history.is_empty());
    }

    #[inline(never)]
    pub fn calling_asserted(&mut self, place: usize, amount: u32) {
        assert!(self.is_sound());
        self.add(place, amount);
        assert!(self.is_sound());
    }

    #[inline(never)]
    #[case(requires(amount == 0), assignable(self.refusals))]
    #[case(requires(amount > 0), ensures(self.balance > old(self.balance)), assignable(self.balance))]
    pub fn cases(&mut self, _: usize, amount: u32) {
        if amount == 0 { self.refusals += 1 } else { self.balance += u64::from(amount) }
    }

    #[inline(never)]
    pub fn cases_asserted(&mut self, _: usize, amount: u32) {
        let old = (self.balance, self.refusals);
        if amount == 0 {
            self.refusals += 1
        } else {
            self.balance += u64::from(amount)
        }
        assert!(if amount == 0 { self.balance == old.0 } else { self.balance > old.0 && self.refusals == old.1 });
    }

    #[inline(never)]
    #[contract]
    pub fn looping(&mut self, _: usize, mut amount: u32) {
        #[invariant(self.balance <= self.most)]
        #[decreases(amount)]
        while amount > 0 {
            self.balance += u64::from(amount.div_ceil(2));
            amount /= 2;
        }
    }

    #[inline(never)]
    pub fn looping_asserted(&mut self, _: usize, mut amount: u32) {
        assert!(self.balance <= self.most);
        while amount > 0 {
            let last = amount;
            self.balance += u64::from(amount.div_ceil(2));
            amount /= 2;
            assert!(self.balance <= self.most && amount < last);
        }
    }

    #[inline(never)]
    #[decreases(amount)]
    pub fn recursive(&mut self, place: usize, amount: u32) {
        if amount > 0 {
            self.recursive(place, amount / 2);
            self.add(place, amount.div_ceil(2));
        }
    }

    #[inline(never)]
    pub fn recursive_asserted(&mut self, place: usize, amount: u32) {
        if amount > 0 {
            assert!(amount / 2 < amount);
            self.recursive_asserted(place, amount / 2);
            self.add(place, amount.div_ceil(2));
        }
    }

    #[requires(amount > 0 && place < self.history.len())]
    #[ensures(self.balance > old(self.balance))]
    pub async fn later(&mut self, place: usize, amount: u32) {
        self.add(place, std::future::ready(amount).await);
    }

    pub async fn later_asserted(&mut self, place: usize, amount: u32) {
        assert!(amount > 0 && place < self.history.len());
        let old = self.balance;
        self.add(place, std::future::ready(amount).await);
        assert!(self.balance > old);
    }
}

#[invariant(self.balance <= self.most, !self.history.is_empty())]
impl Ledger {
    #[inline(never)]
    pub fn invariant(&mut self, place: usize, amount: u32) {
        self.add(place, amount);
    }
}

#[invariant(self.is_sound())]
impl Ledger {
    #[inline(never)]
    pub fn calling(&mut self, place: usize, amount: u32) {
        self.add(place, amount);
    }
}

#[contract_trait]
pub trait Book {
    fn balance(&self) -> u64;

    #[requires(amount > 0)]
    #[ensures(self.balance() > old(self.balance()))]
    fn enter(&mut self, place: usize, amount: u32);
}

#[contract_trait]
impl Book for Ledger {
    fn balance(&self) -> u64 {
        self.balance
    }

    fn enter(&mut self, place: usize, amount: u32) {
        self.add(place, amount);
    }
}

pub trait AssertedBook {
    fn enter(&mut self, place: usize, amount: u32);
}

impl AssertedBook for Ledger {
    fn enter(&mut self, place: usize, amount: u32) {
        assert!(amount > 0);
        let old = self.balance;
        self.add(place, amount);
        assert!(self.balance > old);
    }
}
