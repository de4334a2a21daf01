//! A lane for each binding, and the order in which they come due.
//!
//! Lane 0 is the empty binding, which sees the events that bind no key. A key without a lane stands as it does.

use super::Rules;
use super::lane::Lane;
use super::position::Position;
use crate::Time;
use crate::store::KeyedLogic;
use alloc::borrow::ToOwned;
use alloc::collections::BinaryHeap;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;
use hashbrown::HashMap;

/// When a lane must next run, then a place in the input that orders ties.
pub type Due = (Time, u64);

pub struct Binding<K, T> {
    pub key: Option<K>,
    pub lane: Lane<T>,
    /// The place in the input of its latest event that went out. Without one, its trace is not judged.
    pub latest: Option<u64>,
    due: Option<Due>,
    /// Whether its key is free for another object.
    is_retired: bool,
}

pub struct Lanes<L: KeyedLogic, T> {
    pub all: Vec<Binding<L::Key, T>>,
    places: HashMap<L::Key, usize>,
    /// It also has entries that a lane has since given up, but never at its top.
    agenda: BinaryHeap<Reverse<(Due, usize)>>,
    /// How many lanes there may be before the idle ones are dropped.
    room: usize,
}

const LEAST_ROOM: usize = 32;

impl<L: KeyedLogic, T> Lanes<L, T> {
    pub fn new(start: Position) -> Self {
        let base = Binding { key: None, lane: Lane::new(start), latest: None, due: None, is_retired: false };
        Lanes { all: vec![base], places: HashMap::new(), agenda: BinaryHeap::new(), room: LEAST_ROOM }
    }

    /// The place of the key's lane, which is made if need be. That may move the others.
    #[inline]
    pub fn place_of(&mut self, rules: &Rules<'_>, key: &L::KeyRef, now: Time) -> usize {
        self.places.get(key).copied().unwrap_or_else(|| self.add(rules, key, now))
    }

    fn add(&mut self, rules: &Rules<'_>, key: &L::KeyRef, now: Time) -> usize {
        if self.all.len() >= self.room {
            self.drop_idle(rules, now);
        }
        let (place, base) = (self.all.len(), &self.all[0]);
        let (lane, latest) = (Lane::new(base.lane.position.clone()), base.latest);
        self.all.push(Binding { key: Some(key.to_owned()), lane, latest, due: None, is_retired: false });
        self.places.insert(key.to_owned(), place);
        place
    }

    /// Frees a key, and returns the place of its lane.
    pub fn retire(&mut self, key: &L::KeyRef) -> Option<usize> {
        self.places.remove(key).inspect(|&place| self.all[place].is_retired = true)
    }

    /// Drops the lanes that behave like the empty binding. It leaves as much room again, so it is O(1) amortised.
    #[cold]
    fn drop_idle(&mut self, rules: &Rules<'_>, now: Time) {
        let base = self.all[0].lane.position.clone();
        self.all.retain(|Binding { key, lane, latest, due, is_retired }| {
            let owes = latest.is_some() && !rules.accepting[lane.position.state];
            let is_its_own = !is_retired && (owes || !lane.position.is_like(rules, &base, now));
            key.is_none() || is_its_own || due.is_some() || !lane.queue.is_empty()
        });
        self.room = LEAST_ROOM.max(2 * self.all.len());
        self.all.shrink_to(self.room);
        let current = self.all.iter().zip(0..).filter(|(one, _)| !one.is_retired);
        self.places = current.filter_map(|(one, place)| Some((one.key.clone()?, place))).collect();
        self.rebuild_agenda();
    }

    #[cold]
    fn rebuild_agenda(&mut self) {
        self.agenda = self.all.iter().zip(0..).filter_map(|(one, place)| Some(Reverse((one.due?, place)))).collect();
    }

    /// Records when a lane must next run.
    #[inline]
    pub fn schedule(&mut self, place: usize, due: Option<Due>) {
        if core::mem::replace(&mut self.all[place].due, due) == due {
            return;
        }
        let is_current = |Reverse((due, place)): &Reverse<(Due, usize)>| self.all[*place].due == Some(*due);
        while self.agenda.peek().is_some_and(|entry| !is_current(entry)) {
            self.agenda.pop();
        }
        self.agenda.extend(due.map(|due| Reverse((due, place))));
        if self.agenda.len() > 2 * self.room {
            self.rebuild_agenda();
        }
    }

    /// When a lane must next run, and its place.
    #[inline]
    pub fn next(&self) -> Option<(Time, usize)> {
        self.agenda.peek().map(|&Reverse(((date, _), place))| (date, place))
    }
}
