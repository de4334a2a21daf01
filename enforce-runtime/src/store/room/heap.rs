//! The collections, as thin covers of the usual ones.

use super::slab::Slab;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};
use hashbrown::HashTable;

/// Keys can come from outside, so their hashes must not be predictable.
pub type Seed = hashbrown::DefaultHashBuilder;

/// A vector.
#[derive(Clone)]
pub struct List<T, const N: usize>(Vec<T>);

/// An ordered set.
#[derive(Clone)]
pub struct Sorted<T, const N: usize>(BTreeSet<T>);

macro_rules! cover {
    ($name:ident: $inner:ident) => {
        impl<T, const N: usize> Default for $name<T, N> {
            #[inline]
            fn default() -> Self {
                $name($inner::new())
            }
        }

        impl<T, const N: usize> Deref for $name<T, N> {
            type Target = $inner<T>;

            #[inline(always)]
            fn deref(&self) -> &$inner<T> {
                &self.0
            }
        }

        impl<T, const N: usize> DerefMut for $name<T, N> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut $inner<T> {
                &mut self.0
            }
        }
    };
}

cover!(List: Vec);
cover!(Sorted: BTreeSet);

/// The `N` of a table whose entries are large. They are then kept in a slab, so that an empty bucket costs one word.
pub const BOXED: usize = usize::MAX;

/// A hash table. An entry's *bucket* stays the same until the next insertion or [`retain`](Self::retain).
#[derive(Clone)]
pub struct Table<T, const N: usize> {
    inline: HashTable<T>,
    boxed: Slab<T>,
}

impl<T, const N: usize> Default for Table<T, N> {
    fn default() -> Self {
        Table { inline: HashTable::new(), boxed: Slab::new() }
    }
}

#[allow(missing_docs, clippy::len_without_is_empty, reason = "these are a hash table's")]
impl<T, const N: usize> Table<T, N> {
    const IS_BOXED: bool = N == BOXED;

    #[inline(always)]
    pub fn len(&self) -> usize {
        if Self::IS_BOXED { self.boxed.len() } else { self.inline.len() }
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, is_it: impl FnMut(&T) -> bool) -> Option<usize> {
        if Self::IS_BOXED {
            return self.boxed.find(hash, is_it);
        }
        self.inline.find_bucket_index(hash, is_it)
    }

    #[inline(always)]
    pub fn get(&self, bucket: usize) -> Option<&T> {
        if Self::IS_BOXED { self.boxed.get(bucket) } else { self.inline.get_bucket(bucket) }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, bucket: usize) -> Option<&mut T> {
        if Self::IS_BOXED { self.boxed.get_mut(bucket) } else { self.inline.get_bucket_mut(bucket) }
    }

    #[inline]
    pub fn insert(&mut self, hash: u64, entry: T, hash_of: impl Fn(&T) -> u64) -> usize {
        if Self::IS_BOXED {
            return self.boxed.insert(hash, entry);
        }
        self.inline.insert_unique(hash, entry, hash_of).bucket_index()
    }

    #[inline]
    pub fn remove(&mut self, bucket: usize) -> Option<T> {
        if Self::IS_BOXED {
            return self.boxed.remove(bucket);
        }
        Some(self.inline.get_bucket_entry(bucket).ok()?.remove().0)
    }

    /// Also gives back the room that it is unlikely to need again.
    pub fn retain(&mut self, keep: impl FnMut(&mut T) -> bool, hash_of: impl Fn(&T) -> u64) {
        if Self::IS_BOXED {
            return self.boxed.retain(keep, hash_of);
        }
        self.inline.retain(keep);
        self.inline.shrink_to(4 * self.inline.len(), hash_of);
    }

    /// Drops every entry, and keeps room for up to `next`.
    pub fn clear(&mut self, next: usize) {
        self.inline.clear();
        self.inline.shrink_to(next, |_| unreachable!("it is empty"));
        self.boxed = Slab::new();
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        let (mut inline, mut boxed) = (self.inline.iter(), self.boxed.iter());
        core::iter::from_fn(move || if Self::IS_BOXED { boxed.next() } else { inline.next() })
    }
}

impl<T, const N: usize> List<T, N> {
    /// Sorts the items from this place on.
    pub fn sort_from(&mut self, first: usize, order: impl Fn(&T, &T) -> core::cmp::Ordering) {
        crate::order::Order::order_by(&mut self.0[first..], order);
    }

    /// The place, among the sorted items from `first` on, of the first that is not before.
    pub fn partition_from(&self, first: usize, is_before: impl Fn(&T) -> bool) -> usize {
        first + self.0[first..].partition_point(is_before)
    }
}
