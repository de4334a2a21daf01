//! What can come of a queue, from any position.
//!
//! It depends only on the queue's head and on what can come of the rest, and a property has finitely many answers. So
//! they are the states of an automaton that reads a queue from the back. Each is solved when a queue first needs it.

use super::game::{Game, Region};
use super::{Letter, Rules};
use crate::zone::union;
use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

/// The number of the empty queue's prospect.
pub const EMPTY: u32 = 0;
/// Past this many prospects, they are forgotten as soon as nothing is held.
const MOST_KEPT: usize = 4096;

/// The positions from which a queue can meet each end.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Prospect {
    /// None of its events is hopeless.
    pub hopeful: Region,
    /// It is enough to return to acceptance, whatever uncontrollable events come.
    pub safe: Region,
    /// An uncontrollable event would end that.
    pub threats: Region,
    /// Its head can go out at once, as the start of a front that leaves the output accepted and safe.
    pub release: Region,
    /// Waiting leads safely to a release.
    pub ready: Region,
}

pub struct Prospects {
    pub game: Game,
    /// Each with the prospects of the queues that are longer by a head.
    known: Vec<(Prospect, BTreeMap<Letter, u32>)>,
    numbers: BTreeMap<Prospect, u32>,
}

impl Prospects {
    pub fn new(rules: &Rules<'_>) -> Prospects {
        let (game, nowhere) = (Game::new(rules), vec![Vec::new(); rules.accepting.len()]);
        let mut prospects = Prospects { game, known: Vec::new(), numbers: BTreeMap::new() };
        prospects.add(rules, prospects.game.live.clone(), &nowhere.clone(), nowhere);
        prospects
    }

    #[inline]
    pub fn get(&self, number: u32) -> &Prospect {
        &self.known[number as usize].0
    }

    /// The prospect of the queue that has `head` and then a queue with the prospect `rest`.
    #[inline]
    pub fn with_head(&mut self, rules: &Rules<'_>, head: Letter, rest: u32) -> u32 {
        self.known[rest as usize].1.get(&head).copied().unwrap_or_else(|| self.solve(rules, head, rest))
    }

    #[cold]
    fn solve(&mut self, rules: &Rules<'_>, head: Letter, rest: u32) -> u32 {
        let (game, later, states) = (&self.game, self.get(rest), 0..rules.accepting.len());
        let before = |goal: &Region| -> Region {
            states.clone().map(|state| game.before(rules, (state, head), |target| &goal[target])).collect()
        };
        let hopeful = game.leading_to(rules, before(&later.hopeful), &|event| !rules.controllable[event]);
        let ends_or_goes_on = |state: usize| {
            let ends = later.safe[state].iter().filter(|_| rules.accepting[state]);
            union::join(ends.chain(&later.ready[state]).cloned())
        };
        let (escape, release) = (before(&later.safe), before(&states.clone().map(ends_or_goes_on).collect()));
        let number = self.add(rules, hopeful, &escape, release);
        self.known[rest as usize].1.insert(head, number);
        number
    }

    fn add(&mut self, rules: &Rules<'_>, hopeful: Region, escape: &Region, release: Region) -> u32 {
        let safe = self.game.winning(rules, escape);
        let threats: Region = (0..safe.len()).map(|state| self.game.threats(rules, state, |_| &safe)).collect();
        let ready = release.iter().zip(&threats).map(|(goal, threats)| union::wait_into(goal, threats)).collect();
        let prospect = Prospect { hopeful, safe, threats, release, ready };
        *self.numbers.entry(prospect.clone()).or_insert_with(|| {
            self.known.push((prospect, BTreeMap::new()));
            self.known.len() as u32 - 1
        })
    }

    /// Keeps memory bounded. No queue may hold an event.
    #[inline]
    pub fn trim(&mut self) {
        if self.known.len() + self.known[0].1.len() > MOST_KEPT {
            self.known.truncate(1);
            self.known[0].1.clear();
            self.numbers.retain(|_, number| *number == EMPTY);
        }
    }
}
