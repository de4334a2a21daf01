//! Finds the lanes that may agree with a binding of only some keys. Without an allocator lanes are few, and all may.

use crate::store::{Keys, Slicing};
#[cfg(feature = "alloc")]
use alloc::vec::Vec;

pub struct Groups {
    /// The keys that some partial binding can have.
    pub partial: Keys,
    /// The sets of keys by which lanes are looked for.
    #[cfg(feature = "alloc")]
    sought: Vec<Keys>,
    /// The lanes by such a set, the part of it that they bind, and the hash of that part's values.
    #[cfg(feature = "alloc")]
    lanes: hashbrown::HashMap<([Keys; 2], u64), Vec<usize>>,
}

/// Every subset of `keys`, the greatest first.
pub fn subsets(keys: Keys) -> impl Iterator<Item = Keys> {
    core::iter::successors(Some(keys), move |part| Some(part.checked_sub(1)? & keys))
}

impl Groups {
    #[cfg_attr(debug_assertions, inline)]
    pub fn new(slicing: &Slicing<'_>) -> Groups {
        let is_partial = |&keys: &Keys| keys != 0 && (keys.count_ones() as usize) < slicing.keys;
        let of_events = || slicing.routes.iter().map(|route| route.keys).filter(is_partial);
        Groups {
            partial: of_events().fold(0, |all, keys| all | keys),
            #[cfg(feature = "alloc")]
            sought: {
                let of_ids = crate::failures::members(slicing.ids).map(|key| 1 << key).filter(is_partial);
                let mut sought = alloc::vec::Vec::from_iter(of_events().chain(of_ids));
                crate::order::Order::order(&mut sought[..]);
                sought.dedup();
                sought
            },
            #[cfg(feature = "alloc")]
            lanes: Default::default(),
        }
    }
}

#[cfg(feature = "alloc")]
impl Groups {
    /// Adds a lane that binds `keys`. `hash` is that of its values for some of them.
    #[inline]
    pub fn add(&mut self, place: usize, keys: Keys, hash: impl Fn(Keys) -> u64) {
        for &sought in &self.sought {
            self.lanes.entry(([sought, sought & keys], hash(sought & keys))).or_default().push(place);
        }
    }

    /// At least the lanes that bind this part of the keys, with values of this hash.
    #[cfg_attr(debug_assertions, inline)]
    pub fn candidates(&self, keys_and_part: [Keys; 2], hash: u64, _lanes: usize) -> impl Iterator<Item = usize> {
        self.lanes.get(&(keys_and_part, hash)).into_iter().flatten().copied()
    }
}

#[cfg(not(feature = "alloc"))]
impl Groups {
    pub fn add(&mut self, _place: usize, _keys: Keys, _hash: impl Fn(Keys) -> u64) {}

    pub fn candidates(&self, _keys_and_part: [Keys; 2], _hash: u64, lanes: usize) -> impl Iterator<Item = usize> {
        1..lanes
    }
}
