//! How a store reads, compares and hashes keys. It sees each as a borrowed [`Datum`], so a look-up never allocates.
//!
//! For a generated property all this folds to code on the keys' own types.

use super::room::{Seed, Table};
use super::{Keys, Route, Slicing};
use crate::{Datum, Logic, Time};
use core::hash::{BuildHasher, Hasher};

/// A [`Logic`] with keys or creation events. Its `Key` has a place for every key, bound or not.
pub trait KeyedLogic: Logic<Key: Ord> {
    /// What the compiler decided about the keys.
    fn slicing(&self) -> &Slicing<'_>;

    /// The value of a key that the event binds.
    fn event_key<'a>(&self, event: &'a Self::Event<'_>, key: usize) -> Datum<'a>;

    /// The value of a key that has been bound.
    fn bound_key<'a>(&self, binding: &'a Self::Key, key: usize) -> Datum<'a>;

    /// The empty binding.
    fn unbound(&self) -> Self::Key;

    /// Gives `binding` the keys of `event`.
    fn bind(&self, binding: &mut Self::Key, event: Self::Event<'_>);

    /// The keys whose objects are known to have ended, without the store having been told.
    #[inline(always)]
    fn ended(&self, _binding: &Self::Key) -> Keys {
        0
    }

    /// Tells an object that has ended from any later one of the same name. `grave` is its own.
    #[inline(always)]
    fn bury(&self, _binding: &mut Self::Key, _key: usize, _grave: u64) {}

    /// Whether two instances behave the same from `now` on. It may say no of any two.
    fn alike(&self, one: &Self::State, other: &Self::State, now: Time) -> bool;

    /// The events that can change this instance or fail it, as [`event_bit`](super::event_bit)s: its enable set.
    #[inline(always)]
    fn heeds(&self, _state: &Self::State) -> u64 {
        u64::MAX
    }

    /// Whether events that bind none of the keys `ended` can fail this instance or change how it would end.
    fn can_matter(&self, _state: &Self::State, _ended: Keys) -> bool {
        true
    }

    /// The instance of a binding that a [`EntryKind::Mark`](super::EntryKind) has put to rest.
    fn at_rest(&self, now: Time) -> Self::State {
        self.initial(now)
    }

    /// Where the step's event goes.
    #[inline(always)]
    fn route(&self, event: Self::Event<'_>) -> &Route {
        &self.slicing().routes[self.event_number(event)]
    }

    /// The binding of the step's event.
    #[inline]
    fn binding_of(&self, event: Self::Event<'_>) -> Self::Key {
        let mut binding = self.unbound();
        self.bind(&mut binding, event);
        binding
    }
}

/// Keys that come this thick are likely to come again, so up to this many are kept for a second before a sweep.
pub(crate) const BUSY_ROOM: usize = 4096;
pub(crate) const BUSY_NANOS: u64 = 1_000_000_000;

/// A value for each of some keys.
pub trait Values<'a>: Fn(usize) -> Datum<'a> + Copy {}

impl<'a, F: Fn(usize) -> Datum<'a> + Copy> Values<'a> for F {}

/// The values of an event's keys.
#[inline(always)]
pub fn of_event<'a, L: KeyedLogic>(logic: &'a L, event: &'a L::Event<'_>) -> impl Values<'a> {
    #[inline(always)]
    move |key| logic.event_key(event, key)
}

/// The values of a binding's keys.
#[inline(always)]
pub fn of_binding<'a, L: KeyedLogic>(logic: &'a L, binding: &'a L::Key) -> impl Values<'a> {
    #[inline(always)]
    move |key| logic.bound_key(binding, key)
}

/// Whether these keys have the same values in both.
#[inline(always)]
pub fn agree<'a, 'b>(logic: &impl KeyedLogic, keys: Keys, one: impl Values<'a>, other: impl Values<'b>) -> bool {
    for key in 0..logic.slicing().keys {
        if keys >> key & 1 == 1 && !one(key).is_same_key(other(key)) {
            return false;
        }
    }
    true
}

/// The hash of these keys' values.
#[inline(always)]
pub fn hash<'a>(logic: &impl KeyedLogic, mut hasher: impl Hasher, keys: Keys, values: impl Values<'a>) -> u64 {
    for key in 0..logic.slicing().keys {
        if keys >> key & 1 == 1 {
            values(key).hash_key(&mut hasher);
        }
    }
    hasher.finish()
}

/// A hash table whose entries are found by the values of some keys. It tries its last hit before it probes.
#[derive(Clone)]
pub struct Finder<T, const N: usize> {
    /// The entries.
    pub table: Table<T, N>,
    seed: Seed,
    last_hit: Hit,
}

/// The hash and the bucket of an entry. With the hash, a look-up of another need not wait for this one to load.
pub type Hit = (u64, usize);

impl<T, const N: usize> Default for Finder<T, N> {
    fn default() -> Self {
        Finder { table: Table::default(), seed: Seed::default(), last_hit: (0, 0) }
    }
}

/// The keys by which a [`Finder`] holds its entries, and the way from an entry to its binding.
#[derive(Clone, Copy)]
pub struct By<'l, L, F>(pub &'l L, pub Keys, pub F);

/// The way from an entry to its binding, which may be kept elsewhere.
pub trait BindingOf<T, K>: Copy {
    /// That binding.
    fn binding<'a>(&'a self, entry: &'a T) -> &'a K;
}

/// The way for entries that start with their binding.
#[derive(Clone, Copy)]
pub struct First;

impl<K, V> BindingOf<(K, V), K> for First {
    #[inline(always)]
    fn binding<'a>(&'a self, entry: &'a (K, V)) -> &'a K {
        &entry.0
    }
}

impl<T, const N: usize> Finder<T, N> {
    /// The hash of the entry with these values.
    #[inline(always)]
    pub fn hash<'a>(&self, logic: &impl KeyedLogic, keys: Keys, values: impl Values<'a>) -> u64 {
        hash(logic, self.seed.build_hasher(), keys, values)
    }

    /// The entry with these values, and where it is.
    #[inline(always)]
    pub fn hit<'a, L: KeyedLogic>(
        &self,
        By(logic, keys, way): By<'_, L, impl BindingOf<T, L::Key>>,
        values: impl Values<'a>,
    ) -> Option<(Hit, &T)> {
        let hash = self.hash(logic, keys, values);
        // The first candidate is nearly always it, and a probe that compares several keys is too large to be inlined.
        let likely = match logic.slicing().keys {
            _ if hash == self.last_hit.0 => Some(self.last_hit.1),
            1 => None,
            _ => Some(self.table.find(hash, |_| true)?),
        };
        if let Some(likely) = likely
            && let Some(entry) = self.table.get(likely)
            && agree(logic, keys, of_binding(logic, way.binding(entry)), values)
        {
            return Some(((hash, likely), entry));
        }
        let bucket =
            self.table.find(hash, move |entry| agree(logic, keys, of_binding(logic, way.binding(entry)), values))?;
        Some(((hash, bucket), self.table.get(bucket)?))
    }

    /// The bucket of the entry with these values.
    #[inline(always)]
    pub fn peek<'a, L: KeyedLogic>(
        &self,
        by: By<'_, L, impl BindingOf<T, L::Key>>,
        values: impl Values<'a>,
    ) -> Option<usize> {
        Some(self.hit(by, values)?.0.1)
    }

    /// Like [`peek`](Self::peek), and remembers the hit.
    #[inline(always)]
    pub fn find<'a, L: KeyedLogic>(
        &mut self,
        by: By<'_, L, impl BindingOf<T, L::Key>>,
        values: impl Values<'a>,
    ) -> Option<usize> {
        self.last_hit = self.hit(by, values)?.0;
        Some(self.last_hit.1)
    }

    /// Has this hit tried first from now on.
    #[inline(always)]
    pub fn remember(&mut self, hit: Hit) {
        self.last_hit = hit;
    }

    /// Adds an entry whose values no other has, and returns its bucket.
    #[inline]
    pub fn insert<L: KeyedLogic>(&mut self, by: By<'_, L, impl BindingOf<T, L::Key>>, entry: T) -> usize {
        let hash_of = hash_of(&self.seed, by);
        let hash = hash_of(&entry);
        self.last_hit = (hash, self.table.insert(hash, entry, hash_of));
        self.last_hit.1
    }

    /// Drops the entries that `keep` does not want.
    pub fn retain<L: KeyedLogic>(
        &mut self,
        by: By<'_, L, impl BindingOf<T, L::Key>>,
        keep: impl FnMut(&mut T) -> bool,
    ) {
        self.table.retain(keep, hash_of(&self.seed, by));
    }
}

#[inline(always)]
fn hash_of<T, L: KeyedLogic>(
    seed: &Seed,
    By(logic, keys, way): By<'_, L, impl BindingOf<T, L::Key>>,
) -> impl Fn(&T) -> u64 {
    move |entry| hash(logic, seed.build_hasher(), keys, of_binding(logic, way.binding(entry)))
}
