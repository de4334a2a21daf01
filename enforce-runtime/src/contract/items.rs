//! Frames that list an item, such as `self.accounts[&owner]`, which may be missing at the entry or at the exit.

use super::probe::{First, Second};
use core::ops::IndexMut;
use core::slice::SliceIndex;

/// A collection that can say whether it has an item.
pub trait Items<I> {
    type Item: ?Sized;

    fn item(&self, index: I) -> Option<&Self::Item>;

    fn item_mut(&mut self, index: I) -> Option<&mut Self::Item>;

    /// Adds or removes the item so that it is there as in `other`, if that moves no other item.
    fn mirror(&mut self, _other: &Self, _index: I) {}
}

macro_rules! items {
    ($([$($generics:tt)*] $ty:ty, $index:ty => $item:ty { $($rest:item)* })*) => {$(
        impl<$($generics)*> Items<$index> for $ty {
            type Item = $item;

            fn item(&self, index: $index) -> Option<&$item> {
                self.get(index)
            }

            fn item_mut(&mut self, index: $index) -> Option<&mut $item> {
                self.get_mut(index)
            }

            $($rest)*
        }
    )*};
}

items! {
    [T, I: SliceIndex<[T]>] [T], I => I::Output {}
    [T, I: SliceIndex<[T]>, const N: usize] [T; N], I => I::Output {}
}

#[cfg(feature = "alloc")]
macro_rules! maps {
    ($([$($generics:tt)*] $ty:ty)*) => {$(
        items!([K: Clone + core::borrow::Borrow<Q> + $($generics)*, V: Clone] $ty, &Q => V {
            fn mirror(&mut self, other: &Self, index: &Q) {
                match other.get_key_value(index) {
                    Some((key, value)) => self.insert(key.clone(), value.clone()),
                    None => self.remove(index),
                };
            }
        });
    )*};
}

#[cfg(feature = "alloc")]
items! {
    [T, I: SliceIndex<[T]>] alloc::vec::Vec<T>, I => I::Output {}
    [T, I: SliceIndex<[T]>] alloc::boxed::Box<[T]>, I => I::Output {}
    [T] alloc::collections::VecDeque<T>, usize => T {}
}

#[cfg(feature = "alloc")]
maps!([Ord, Q: Ord + ?Sized] alloc::collections::BTreeMap<K, V>);

#[cfg(feature = "std")]
maps! {
    [Eq + core::hash::Hash, Q: Eq + core::hash::Hash + ?Sized, S: core::hash::BuildHasher]
    std::collections::HashMap<K, V, S>
}

impl<T: Items<I> + ?Sized, I: Clone> First<'_, (&T, I)> {
    /// Lets `inner` bring an item of `before` up to date. `is_whole` says that the frame lists all of that item.
    pub fn mask(&self, before: &mut T, is_whole: bool, inner: impl FnOnce(&mut T::Item, &T::Item)) {
        let (now, index) = self.0.0.0;
        if is_whole {
            before.mirror(now, index.clone());
        }
        if let (Some(before), Some(now)) = (before.item_mut(index.clone()), now.item(index.clone())) {
            inner(before, now);
        }
    }
}

impl<T: IndexMut<I> + ?Sized, I: Clone> Second<'_, (&T, I)> {
    pub fn mask(&self, before: &mut T, _: bool, inner: impl FnOnce(&mut T::Output, &T::Output)) {
        let (now, index) = self.0.0;
        inner(&mut before[index.clone()], &now[index.clone()]);
    }
}
