//! Keeps a `drop` row behind the held rows of the `id` that it ends. In the output they would otherwise be another's.

use enforce_compiler::plan::Value;
use rustc_hash::FxHashMap;

/// A property's position, that of one of its `id` keys, and a value of that.
pub type Object = (usize, usize, Value);

/// The objects that have rows held, and the `drop` rows that wait for them.
#[derive(Default)]
pub struct Endings {
    objects: FxHashMap<Object, Backlog>,
    /// For each waiting `drop` row, by ticket, how many objects it waits for.
    waiting: FxHashMap<usize, usize>,
}

#[derive(Default)]
struct Backlog {
    rows: usize,
    drops: Vec<usize>,
}

impl Endings {
    /// Notes that one more row of `object` is held.
    pub fn hold(&mut self, object: Object) {
        self.objects.entry(object).or_default().rows += 1;
    }

    /// Notes that a row of `object` is no longer held, and returns the `drop` rows that may now go out.
    pub fn release(&mut self, object: &Object) -> Vec<usize> {
        let Some(backlog) = self.objects.get_mut(object) else { return Vec::new() };
        backlog.rows -= 1;
        if backlog.rows > 0 {
            return Vec::new();
        }
        let mut drops = self.objects.remove(object).unwrap_or_default().drops;
        drops.retain(|row| {
            let others = self.waiting.remove(row).unwrap_or(1) - 1;
            self.waiting.extend((others > 0).then_some((*row, others)));
            others == 0
        });
        drops
    }

    /// Notes that the `drop` row with this ticket ends `object`, and says whether it must wait.
    pub fn end(&mut self, object: &Object, row: usize) -> bool {
        let Some(backlog) = self.objects.get_mut(object) else { return false };
        backlog.drops.push(row);
        *self.waiting.entry(row).or_default() += 1;
        true
    }

    /// The ticket of a `drop` row that has ended one of the `objects` and still waits.
    #[inline]
    pub fn waiting_drop(&self, mut objects: impl Iterator<Item = Object>) -> Option<usize> {
        if self.waiting.is_empty() {
            None
        } else {
            objects.find_map(|one| self.objects.get(&one)?.drops.first().copied())
        }
    }
}
