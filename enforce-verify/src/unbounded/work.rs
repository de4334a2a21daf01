//! A budget counted in work, so that an answer does not depend on the speed of the machine, and the options' limits.

use crate::engine::{Decided, Engine, Options, Progress, Stop};
use std::cell::Cell;

/// The work between two looks at the limits.
const STRIDE: u64 = 1 << 14;

/// A unit is about one operation on one constraint.
pub struct Work<'a> {
    spent: Cell<u64>,
    limit: Cell<u64>,
    /// The pieces that searches have kept, and their bytes.
    pieces: Cell<usize>,
    bytes: Cell<usize>,
    pub options: Options<'a>,
}

impl<'a> Work<'a> {
    pub fn new(allowance: u64, options: Options<'a>) -> Self {
        Work { spent: Cell::new(0), limit: Cell::new(allowance), pieces: Cell::new(0), bytes: Cell::new(0), options }
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// Starts a turn that ends after this much more.
    pub fn allow(&self, more: u64) {
        self.limit.set(self.spent().saturating_add(more));
    }

    #[inline]
    pub fn spend(&self, amount: usize) -> Decided<()> {
        let before = self.spent.replace(self.spent().saturating_add(amount as u64));
        if self.spent() > self.limit.get() {
            self.spent.set(self.limit.get());
            Err(Stop::Turn)
        } else if before / STRIDE != self.spent() / STRIDE {
            self.check(0)
        } else {
            Ok(())
        }
    }

    /// Notes what is kept from now on.
    pub fn keep(&self, pieces: usize, bytes: usize) {
        self.pieces.set(self.pieces.get() + pieces);
        self.bytes.set(self.bytes.get() + bytes);
    }

    /// Whether the limits allow going on, with this many more bytes for a while.
    pub fn check(&self, more: usize) -> Decided<()> {
        self.options.check(Progress {
            engine: Engine::Regions,
            size: self.pieces.get(),
            bytes: self.bytes.get() + more,
        })
    }
}

/// All that `each` makes of the items.
pub fn gather<T, U>(items: impl IntoIterator<Item = T>, mut each: impl FnMut(T) -> Decided<Vec<U>>) -> Decided<Vec<U>> {
    let mut all = Vec::new();
    for item in items {
        let mut more = each(item)?;
        if all.is_empty() {
            all = more;
        } else {
            all.append(&mut more);
        }
    }
    Ok(all)
}
