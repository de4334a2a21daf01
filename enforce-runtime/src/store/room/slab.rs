//! A hash table for large entries. They lie in chunks, in the order in which they came, and a bucket holds only an
//! entry's place and hash. So growing the table moves no entry, and a walk over them reads memory in order.

use alloc::vec::Vec;
use hashbrown::HashTable;

const CHUNK: usize = 1 << 12;

#[derive(Clone)]
pub struct Slab<T> {
    buckets: HashTable<Bucket>,
    chunks: Vec<Vec<Option<T>>>,
    free: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Bucket {
    hash: u32,
    place: u32,
}

/// The table reads both ends of a hash.
#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[inline(always)]
fn entry<T>(chunks: &[Vec<Option<T>>], place: u32) -> Option<&T> {
    chunks[place as usize / CHUNK][place as usize % CHUNK].as_ref()
}

impl<T> Slab<T> {
    pub const fn new() -> Self {
        Slab { buckets: HashTable::new(), chunks: Vec::new(), free: Vec::new() }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.buckets.len()
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, mut is_it: impl FnMut(&T) -> bool) -> Option<usize> {
        let hash = hash as u32;
        let is_it = |one: &Bucket| one.hash == hash && entry(&self.chunks, one.place).is_some_and(&mut is_it);
        self.buckets.find_bucket_index(spread(hash), is_it)
    }

    #[inline(always)]
    pub fn get(&self, bucket: usize) -> Option<&T> {
        entry(&self.chunks, self.buckets.get_bucket(bucket)?.place)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, bucket: usize) -> Option<&mut T> {
        self.slot(self.buckets.get_bucket(bucket)?.place).as_mut()
    }

    #[inline(always)]
    fn slot(&mut self, place: u32) -> &mut Option<T> {
        &mut self.chunks[place as usize / CHUNK][place as usize % CHUNK]
    }

    #[inline]
    pub fn insert(&mut self, hash: u64, entry: T) -> usize {
        let place = self.free.pop().unwrap_or_else(|| {
            let place = self.buckets.len();
            if place / CHUNK == self.chunks.len() {
                self.chunks.push(Vec::with_capacity(place.min(CHUNK)));
            }
            self.chunks[place / CHUNK].push(None);
            place.try_into().expect("fewer than 2^32 entries")
        });
        *self.slot(place) = Some(entry);
        let bucket = Bucket { hash: hash as u32, place };
        self.buckets.insert_unique(spread(bucket.hash), bucket, |one| spread(one.hash)).bucket_index()
    }

    #[inline]
    pub fn remove(&mut self, bucket: usize) -> Option<T> {
        let place = self.buckets.get_bucket_entry(bucket).ok()?.remove().0.place;
        self.free.push(place);
        self.slot(place).take()
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool, hash_of: impl Fn(&T) -> u64) {
        let was_free = self.free.len();
        for (slot, place) in self.chunks.iter_mut().flatten().zip(0..) {
            self.free.extend(slot.take_if(|entry| !keep(entry)).map(|_| place));
        }
        let kept = self.len() - (self.free.len() - was_free);
        if self.free.len() > 4 * kept + CHUNK {
            let entries = core::mem::replace(self, Slab::new()).chunks.into_iter().flatten().flatten();
            entries.for_each(|entry| _ = self.insert(hash_of(&entry), entry));
        } else if kept < self.len() {
            self.buckets.retain(|one| entry(&self.chunks, one.place).is_some());
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.chunks.iter().flatten().flatten()
    }
}
