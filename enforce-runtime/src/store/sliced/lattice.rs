//! The entries of a sliced store, and the indexes that find them.
//!
//! An index by only some of a domain's keys leads to a ring of entries. Those that no event of the index can affect
//! are *dormant*, and stay at the back of the ring, where a walk stops.

use crate::Logic;
use crate::store::keys::{BindingOf, By, Finder, Hit, Values, of_binding};
use crate::store::ledger::Instance;
use crate::store::room::List;
use crate::store::{Domain, KeyedLogic, Keys};

/// An entry's place in one ring.
#[derive(Clone, Copy, Default)]
pub struct Link {
    previous: u32,
    /// Its top bit says that the entry is dormant.
    next: u32,
}

const DORMANT: u32 = 1 << 31;

/// An entry's places in the rings of its domain.
pub trait Links: AsRef<[Link]> + AsMut<[Link]> + Clone {
    /// At least this many.
    fn new(count: usize) -> Self;
}

impl<const N: usize> Links for [Link; N] {
    #[inline(always)]
    fn new(_: usize) -> Self {
        [Link::default(); N]
    }
}

#[cfg(feature = "alloc")]
impl Links for alloc::boxed::Box<[Link]> {
    fn new(count: usize) -> Self {
        alloc::vec![Link::default(); count].into()
    }
}

#[derive(Clone)]
pub struct Entry<L: Logic, K> {
    pub binding: L::Key,
    pub instance: Instance<L>,
    links: K,
    /// The keys whose objects have ended.
    pub ended: Keys,
    pub domain: u8,
    /// Whether it may be dormant in some ring.
    pub may_be_dormant: bool,
}

#[derive(Clone)]
struct Slots<L: Logic, K, const N: usize>(List<Option<Entry<L, K>>, N>);

impl<L: Logic, K: Links, const N: usize> Slots<L, K, N> {
    #[inline(always)]
    fn get(&self, id: u32) -> &Entry<L, K> {
        self.0[id as usize].as_ref().expect("only live entries are named")
    }

    #[inline(always)]
    fn get_mut(&mut self, id: u32) -> &mut Entry<L, K> {
        self.0[id as usize].as_mut().expect("only live entries are named")
    }

    #[inline(always)]
    fn link(&mut self, id: u32, ring: usize) -> &mut Link {
        &mut self.get_mut(id).links.as_mut()[ring]
    }
}

impl<L: Logic, K: Links, const N: usize> BindingOf<u32, L::Key> for &Slots<L, K, N> {
    #[inline(always)]
    fn binding<'a>(&'a self, id: &'a u32) -> &'a L::Key {
        &self.get(*id).binding
    }
}

#[derive(Clone)]
pub struct Lattice<L: Logic, K, const N: usize, const INDEXES: usize> {
    slots: Slots<L, K, N>,
    free: List<u32, N>,
    /// For each index, the first entry of each value.
    indexes: List<Finder<u32, N>, INDEXES>,
}

/// Which of an entry's links an index uses, unless it is by all its keys.
#[inline(always)]
fn ring_of(logic: &impl KeyedLogic, index: u8) -> Option<usize> {
    let slicing = logic.slicing();
    let first = slicing.domains[usize::from(slicing.indexes[usize::from(index)].domain)].indexes[0];
    usize::from(index - first).checked_sub(1)
}

#[inline(always)]
fn by<'a, L: KeyedLogic, S>(logic: &'a L, index: u8, slots: &'a S) -> By<'a, L, &'a S> {
    By(logic, logic.slicing().indexes[usize::from(index)].keys, slots)
}

impl<L: KeyedLogic, K: Links, const N: usize, const INDEXES: usize> Lattice<L, K, N, INDEXES> {
    pub fn new(logic: &L) -> Self {
        let mut indexes = List::default();
        logic.slicing().indexes.iter().for_each(|_| indexes.push(Finder::default()));
        Lattice { slots: Slots(List::default()), free: List::default(), indexes }
    }

    /// How many entries there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.slots.0.len() - self.free.len()
    }

    /// Every id that is or was in use.
    pub fn ids(&self) -> core::ops::Range<u32> {
        0..self.slots.0.len() as u32
    }

    pub fn try_get(&self, id: u32) -> Option<&Entry<L, K>> {
        self.slots.0[id as usize].as_ref()
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &Entry<L, K> {
        self.slots.get(id)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: u32) -> &mut Entry<L, K> {
        self.slots.get_mut(id)
    }

    #[inline(always)]
    pub fn domain<'a>(&self, logic: &'a L, id: u32) -> &'a Domain {
        &logic.slicing().domains[usize::from(self.get(id).domain)]
    }

    /// The first entry that has these values for the keys of `index`, and where the index has it.
    #[inline(always)]
    pub fn hit<'a>(&self, logic: &L, index: u8, values: impl Values<'a>) -> Option<(u32, Hit)> {
        let (hit, &id) = self.indexes[usize::from(index)].hit(by(logic, index, &self.slots), values)?;
        Some((id, hit))
    }

    #[inline(always)]
    pub fn remember(&mut self, index: u8, hit: Hit) {
        self.indexes[usize::from(index)].remember(hit);
    }

    /// That entry alone.
    #[inline(always)]
    pub fn peek<'a>(&self, logic: &L, index: u8, values: impl Values<'a>) -> Option<u32> {
        Some(self.hit(logic, index, values)?.0)
    }

    /// Like [`peek`](Self::peek), and remembers the hit.
    #[inline(always)]
    pub fn find<'a>(&mut self, logic: &L, index: u8, values: impl Values<'a>) -> Option<u32> {
        let (id, hit) = self.hit(logic, index, values)?;
        self.remember(index, hit);
        Some(id)
    }

    /// The entries from `first` on in a ring of `index`, if need be only up to the dormant ones.
    #[inline(always)]
    pub fn members(&self, logic: &L, index: u8, first: Option<u32>, with_dormant: bool) -> impl Iterator<Item = u32> {
        let (ring, mut next) = (ring_of(logic, index), first);
        core::iter::from_fn(
            #[inline(always)]
            move || {
                let id = next.take()?;
                let Some(ring) = ring else { return Some(id) };
                let link = self.get(id).links.as_ref()[ring].next;
                next = Some(link & !DORMANT).filter(|&next| Some(next) != first);
                (with_dormant || link & DORMANT == 0).then_some(id)
            },
        )
    }

    /// Adds an entry to a domain that has none with its binding.
    #[inline]
    pub fn insert(&mut self, logic: &L, domain: u8, binding: L::Key, instance: Instance<L>) -> u32 {
        let [first, end] = logic.slicing().domains[usize::from(domain)].indexes;
        let links = K::new(usize::from(end - first - 1));
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.0.push(None);
            self.slots.0.len() as u32 - 1
        });
        self.slots.0[id as usize] = Some(Entry { binding, instance, links, ended: 0, domain, may_be_dormant: false });
        (first..end).for_each(|index| self.link(logic, id, index, false));
        id
    }

    #[inline]
    pub fn remove(&mut self, logic: &L, id: u32) {
        let [first, end] = self.domain(logic, id).indexes;
        (first..end).for_each(|index| self.unlink(logic, id, index));
        self.slots.0[id as usize] = None;
        self.free.push(id);
    }

    /// Changes the value of one of an entry's keys.
    pub fn rebind(&mut self, logic: &L, id: u32, key: usize, change: impl FnOnce(&mut L::Key)) {
        let [first, end] = self.domain(logic, id).indexes;
        let indexes = (first..end).filter(|&index| logic.slicing().indexes[usize::from(index)].keys >> key & 1 == 1);
        indexes.clone().for_each(|index| self.unlink(logic, id, index));
        change(&mut self.get_mut(id).binding);
        indexes.for_each(|index| self.link(logic, id, index, false));
    }

    /// Moves an entry to the back of a ring, or to its front, if it is on the wrong side for what it now `heeds`.
    #[inline]
    pub fn reorder(&mut self, logic: &L, id: u32, index: u8, heeds: u64) {
        let Some(ring) = ring_of(logic, index) else { return };
        let is_dormant = heeds & logic.slicing().indexes[usize::from(index)].events == 0;
        self.get_mut(id).may_be_dormant |= is_dormant;
        if (self.slots.link(id, ring).next & DORMANT != 0) != is_dormant {
            self.unlink(logic, id, index);
            self.link(logic, id, index, is_dormant);
        }
    }

    /// Whether `id` is dormant in its ring of `index`.
    #[inline(always)]
    pub fn is_dormant(&self, logic: &L, id: u32, index: u8) -> bool {
        ring_of(logic, index).is_some_and(|ring| self.get(id).links.as_ref()[ring].next & DORMANT != 0)
    }

    #[inline]
    fn link(&mut self, logic: &L, id: u32, index: u8, is_dormant: bool) {
        let (finder, slots, flag) =
            (&mut self.indexes[usize::from(index)], &mut self.slots, u32::from(is_dormant) << 31);
        let Some(ring) = ring_of(logic, index) else {
            finder.insert(by(logic, index, slots), id);
            return;
        };
        let bucket = finder.find(by(logic, index, slots), of_binding(logic, &slots.get(id).binding));
        let Some(first) = bucket.and_then(|bucket| finder.table.get_mut(bucket)) else {
            finder.insert(by(logic, index, slots), id);
            *slots.link(id, ring) = Link { previous: id, next: id | flag };
            return;
        };
        let last = core::mem::replace(&mut slots.link(*first, ring).previous, id);
        let from_last = &mut slots.link(last, ring).next;
        *from_last = *from_last & DORMANT | id;
        *slots.link(id, ring) = Link { previous: last, next: *first | flag };
        if !is_dormant {
            *first = id;
        }
    }

    #[inline]
    fn unlink(&mut self, logic: &L, id: u32, index: u8) {
        let (finder, slots) = (&mut self.indexes[usize::from(index)], &mut self.slots);
        let bucket = finder.find(by(logic, index, slots), of_binding(logic, &slots.get(id).binding));
        let bucket = bucket.expect("an entry is in each index of its domain");
        let Some(ring) = ring_of(logic, index).filter(|&ring| slots.link(id, ring).previous != id) else {
            finder.table.remove(bucket);
            return;
        };
        let Link { previous, next } = *slots.link(id, ring);
        slots.link(next & !DORMANT, ring).previous = previous;
        let from_previous = &mut slots.link(previous, ring).next;
        *from_previous = *from_previous & DORMANT | next & !DORMANT;
        if let Some(first) = finder.table.get_mut(bucket).filter(|first| **first == id) {
            *first = next & !DORMANT;
        }
    }
}
