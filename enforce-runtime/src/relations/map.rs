//! A hash trie from values to trees. Copies share its nodes, and a change copies only the shared ones on its path.
//!
//! Its leaves are hash tables. They are large, so that a lookup misses the cache about as often as in a flat table, until
//! they are copied or compared, which costs their size.

use super::tree::{Seen, Tree};
use crate::Datum;
use alloc::boxed::Box;
use alloc::sync::Arc;
use core::hash::BuildHasher;
use core::mem::take;
use core::ops::ControlFlow;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use hashbrown::{DefaultHashBuilder, HashTable};

const BITS: u32 = 4;
const WIDTH: usize = 1 << BITS;
/// The bits of a hash that choose the way. A leaf's table uses those below and above them.
const WAY_BITS: core::ops::Range<u32> = 24..56;
/// The most entries of a leaf, and of one that was just copied or compared.
const LARGE: usize = 7168;
const SMALL: usize = 14;

/// A value to look up, with its hash.
#[derive(Clone, Copy)]
pub struct Probe<'a> {
    hash: u64,
    pub value: Datum<'a>,
}

impl<'a> Probe<'a> {
    #[inline]
    pub fn new(hasher: &DefaultHashBuilder, value: Datum<'a>) -> Self {
        let hash = match value {
            Datum::Text(text) => hasher.hash_one(text),
            _ => hasher.hash_one(bits(value)),
        };
        Probe { hash, value }
    }
}

/// What tells apart the values of one type that is not text. The two zeros of a float are one value.
#[inline]
fn bits(value: Datum<'_>) -> u128 {
    match value {
        Datum::Bool(value) => value.into(),
        Datum::Int(value) => value as u128 ^ 1 << 127,
        Datum::Wide(value) => value,
        Datum::Float(value) => (value + 0.0).to_bits().into(),
        _ => 0,
    }
}

/// An order on the values of one type.
#[inline]
pub fn identity(value: Datum<'_>) -> (u128, &str) {
    (bits(value), if let Datum::Text(text) = value { text } else { "" })
}

#[inline]
pub fn is_same(one: Datum<'_>, other: Datum<'_>) -> bool {
    match (one, other) {
        (Datum::Text(one), Datum::Text(other)) => one == other,
        _ => bits(one) == bits(other),
    }
}

/// Integers are in halves, so that an entry needs no more than a word's alignment.
#[derive(Clone)]
enum Key {
    Bool(bool),
    Int(i64, u64),
    Wide(u64, u64),
    Float(f64),
    Text(Arc<str>),
}

#[derive(Clone)]
pub struct Entry {
    hash: u64,
    key: Key,
    pub tree: Tree,
}

impl Entry {
    #[cfg_attr(debug_assertions, inline)]
    fn new(Probe { hash, value }: Probe<'_>, tree: Tree) -> Entry {
        let key = match value {
            Datum::Bool(value) => Key::Bool(value),
            Datum::Int(value) => Key::Int((value >> 64) as i64, value as u64),
            Datum::Wide(value) => Key::Wide((value >> 64) as u64, value as u64),
            Datum::Float(value) => Key::Float(value + 0.0),
            Datum::Text(text) => Key::Text(text.into()),
            _ => unreachable!("no variable holds a duration"),
        };
        Entry { hash, key, tree }
    }

    #[inline]
    pub fn probe(&self) -> Probe<'_> {
        let value = match &self.key {
            Key::Bool(value) => Datum::Bool(*value),
            Key::Int(high, low) => Datum::Int(i128::from(*high) << 64 | i128::from(*low)),
            Key::Wide(high, low) => Datum::Wide(u128::from(*high) << 64 | u128::from(*low)),
            Key::Float(value) => Datum::Float(*value),
            Key::Text(text) => Datum::Text(text),
        };
        Probe { hash: self.hash, value }
    }

    #[inline]
    fn is(&self, probe: Probe<'_>) -> bool {
        self.hash == probe.hash && is_same(self.probe().value, probe.value)
    }
}

#[derive(Default)]
pub struct Map {
    len: usize,
    node: Node,
    /// A number that no map with other contents has had; 0 until one is needed.
    stamp: AtomicUsize,
    /// The last map that this one was found to have nothing in common with, and in what sense.
    misses: AtomicUsize,
    is_copy: bool,
}

#[derive(Clone)]
enum Node {
    Bucket(HashTable<Entry>),
    Fork(Box<[Option<Arc<Map>>; WIDTH]>),
}

impl Default for Node {
    #[cfg_attr(debug_assertions, inline)]
    fn default() -> Self {
        Node::Bucket(HashTable::new())
    }
}

impl Clone for Map {
    #[cfg_attr(debug_assertions, inline)]
    fn clone(&self) -> Self {
        // The copy may only be for a trial, so the original counts as busy too.
        self.stamp();
        Map { len: self.len, node: self.node.clone(), is_copy: true, ..Map::default() }
    }
}

#[inline(always)]
fn way(hash: u64, shift: u32) -> usize {
    (hash >> (WAY_BITS.start + shift)) as usize % WIDTH
}

#[inline]
fn insert(entries: &mut HashTable<Entry>, entry: Entry) {
    entries.insert_unique(entry.hash, entry, |entry| entry.hash);
}

impl Map {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, probe: Probe<'_>) -> Option<&Tree> {
        self.find(probe, 0)
    }

    #[inline]
    fn find(&self, probe: Probe<'_>, mut shift: u32) -> Option<&Tree> {
        let mut map = self;
        loop {
            match &map.node {
                Node::Fork(ways) => (map, shift) = (ways[way(probe.hash, shift)].as_deref()?, shift + BITS),
                Node::Bucket(entries) => {
                    return entries.find(probe.hash, |entry| entry.is(probe)).map(|entry| &entry.tree);
                }
            }
        }
    }

    #[cfg_attr(debug_assertions, inline)]
    pub fn each<'m>(&'m self, visit: &mut dyn FnMut(&'m Entry) -> ControlFlow<()>) -> ControlFlow<()> {
        match &self.node {
            Node::Bucket(entries) => entries.iter().try_for_each(visit),
            Node::Fork(ways) => ways.iter().flatten().try_for_each(|map| map.each(visit)),
        }
    }

    /// Its entries and those below them, but for the nodes that have been `seen`.
    #[cfg_attr(debug_assertions, inline)]
    pub fn values(&self, seen: &mut Seen) -> usize {
        match &self.node {
            Node::Bucket(entries) => entries.iter().map(|entry| 1 + entry.tree.values(seen)).sum(),
            Node::Fork(ways) => ways.iter().flatten().map(|map| seen.once(map, |seen| map.values(seen))).sum(),
        }
    }

    /// Lets `change` work on the tree of one value, which is `absent` if there is none. It says whether to keep it.
    #[inline]
    pub fn change(&mut self, probe: Probe<'_>, absent: &Tree, change: &mut dyn FnMut(&mut Tree) -> bool) {
        self.change_at(probe, 0, absent, change);
    }

    #[cfg_attr(debug_assertions, inline)]
    fn change_at(&mut self, probe: Probe<'_>, shift: u32, absent: &Tree, change: &mut dyn FnMut(&mut Tree) -> bool) {
        match &mut self.node {
            Node::Fork(ways) => {
                let way = &mut ways[way(probe.hash, shift)];
                let map = Arc::make_mut(way.get_or_insert_default());
                let others = self.len - map.len;
                map.change_at(probe, shift + BITS, absent, change);
                self.len = others + map.len;
                if self.len == others {
                    *way = None;
                }
            }
            Node::Bucket(entries) => {
                if let Ok(mut found) = entries.find_entry(probe.hash, |entry| entry.is(probe)) {
                    if !change(&mut found.get_mut().tree) {
                        found.remove();
                    }
                } else if let mut tree = absent.clone()
                    && change(&mut tree)
                {
                    insert(entries, Entry::new(probe, tree));
                }
                self.len = entries.len();
            }
        }
        self.settle(shift);
    }

    /// Lets `change` work on every entry, and keeps those of which it says so.
    #[cfg_attr(debug_assertions, inline)]
    pub fn retain(&mut self, change: &mut dyn FnMut(&mut Entry) -> bool) {
        self.len = match &mut self.node {
            Node::Bucket(entries) => {
                entries.retain(change);
                entries.len()
            }
            Node::Fork(ways) => {
                for way in ways.iter_mut() {
                    way.iter_mut().for_each(|map| Arc::make_mut(map).retain(change));
                    way.take_if(|map| map.len == 0);
                }
                ways.iter().flatten().map(|map| map.len).sum()
            }
        };
        self.settle(WAY_BITS.end);
    }

    /// After a change: forgets what was known of the contents, and splits or joins buckets.
    #[inline]
    fn settle(&mut self, shift: u32) {
        let is_busy = take(&mut self.is_copy) | (take(self.stamp.get_mut()) | take(self.misses.get_mut()) != 0);
        let is_full = self.len > if is_busy { SMALL } else { LARGE };
        match &mut self.node {
            Node::Bucket(_) if is_full && WAY_BITS.contains(&(WAY_BITS.start + shift)) => self.split(shift),
            Node::Bucket(entries) if 8 * self.len + SMALL < entries.capacity() => {
                entries.shrink_to(2 * self.len, |entry| entry.hash)
            }
            Node::Fork(_) if self.len <= SMALL / 4 => self.join(),
            _ => {}
        }
    }

    #[cold]
    #[cfg_attr(debug_assertions, inline)]
    fn split(&mut self, shift: u32) {
        let Node::Bucket(entries) = take(&mut self.node) else { return };
        let mut buckets: [HashTable<Entry>; WIDTH] = Default::default();
        entries.into_iter().for_each(|entry| insert(&mut buckets[way(entry.hash, shift)], entry));
        let map = |entries: HashTable<Entry>| Map { len: entries.len(), node: Node::Bucket(entries), ..Map::default() };
        self.node = Node::Fork(Box::new(buckets.map(|entries| (!entries.is_empty()).then(|| Arc::new(map(entries))))));
    }

    #[cold]
    #[cfg_attr(debug_assertions, inline)]
    fn join(&mut self) {
        let mut entries = HashTable::new();
        _ = self.each(&mut |entry| {
            insert(&mut entries, entry.clone());
            ControlFlow::Continue(())
        });
        self.node = Node::Bucket(entries);
    }

    /// Shows `meets` each entry with the tree that `other` has for its value, and says whether it ever said yes.
    ///
    /// With a `sense`, three bits that fix what `meets` says of given trees, a node remembers the node of `other` that it
    /// did not meet. Comparing two large maps again after a small change then costs only the changed paths.
    #[cfg_attr(debug_assertions, inline)]
    pub fn meet(
        &self,
        other: Option<&Map>,
        (shift, sense): (u32, Option<usize>),
        meets: &mut dyn FnMut(&Entry, Option<&Tree>) -> bool,
    ) -> bool {
        let question =
            sense.filter(|_| shift > 0 || self.len > SMALL).and_then(|sense| Some(other?.stamp()? << 3 | sense));
        if question == Some(self.misses.load(Relaxed)) {
            return false;
        }
        let mut has_met = false;
        match &self.node {
            Node::Bucket(entries) => {
                for entry in entries {
                    has_met |= meets(entry, other.and_then(|other| other.find(entry.probe(), shift)));
                }
            }
            Node::Fork(ways) => {
                for (place, map) in ways.iter().enumerate() {
                    let other = match other.map(|other| &other.node) {
                        Some(Node::Fork(others)) => others[place].as_deref(),
                        _ => other,
                    };
                    has_met |= map.as_ref().is_some_and(|map| map.meet(other, (shift + BITS, sense), meets));
                }
            }
        }
        if let (false, Some(question)) = (has_met, question) {
            self.misses.store(question, Relaxed);
        }
        has_met
    }

    /// Nothing once the numbers have run out.
    #[cfg_attr(debug_assertions, inline)]
    fn stamp(&self) -> Option<usize> {
        static LAST: AtomicUsize = AtomicUsize::new(0);
        if let known @ 1.. = self.stamp.load(Relaxed) {
            return Some(known);
        }
        let new = LAST.fetch_update(Relaxed, Relaxed, |last| (last < usize::MAX >> 3).then_some(last + 1)).ok()? + 1;
        self.stamp.store(new, Relaxed);
        Some(new)
    }
}
