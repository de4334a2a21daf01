//! The enforcer, as a plain value, of a property that holds, adds or rewrites events.

mod insert;
mod iterator;
mod predict;
#[cfg(feature = "stream")]
mod stream;

use super::game::Region;
use super::lane::Held;
use super::lanes::Lanes;
use super::position::Position;
use super::prospects::Prospects;
use super::{Hold, Letter, Output, Reason, Rules, repair};
use crate::store::KeyedLogic;
use crate::{Mechanism, Time};
use alloc::collections::VecDeque;
use alloc::vec::Vec;

/// A property that is enforced by `delay`, `transaction`, `insert` or `shield`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no corrector",
    note = "that takes `enforce delay`, `transaction`, `insert` or `shield`; for `halt` and `suppress`, use `enforcer()`"
)]
pub trait Correctable: KeyedLogic {
    /// The automaton that the output must stay in.
    fn rules(&self) -> &Rules<'_>;

    /// The step's answers to the questions of the rules.
    fn answers(&self, event: Self::Event<'_>) -> u64;
}

/// Holds, adds or rewrites events by the property's `enforce` line. It reads no clock and reports no violation.
///
/// Time never goes back: a `now` before the latest one counts as the latest.
pub struct Corrector<L: Correctable, T> {
    logic: L,
    lanes: Lanes<L, T>,
    prospects: Prospects,
    /// Under `insert`, where the output must stay.
    defensible: Region,
    /// What was decided and not yet polled.
    outputs: VecDeque<Output<L::Key, T>>,
    now: Time,
    is_started: bool,
    /// How many events have come in.
    inputs: u64,
    held: usize,
    /// The lane that an event was last offered to.
    last_holder: usize,
}

impl<L: Correctable, T> Corrector<L, T> {
    /// A corrector that has seen no event.
    pub fn new(logic: L) -> Self {
        let (lanes, prospects) = (Lanes::new(Position::new(logic.rules(), Time::ZERO)), Prospects::new(logic.rules()));
        let inserts = logic.mechanism() == Some(Mechanism::Insert);
        let defensible = if inserts { prospects.game.defensible(logic.rules()) } else { Region::new() };
        let (outputs, now) = (VecDeque::new(), Time::ZERO);
        Corrector {
            logic,
            lanes,
            prospects,
            defensible,
            outputs,
            now,
            is_started: false,
            inputs: 0,
            held: 0,
            last_holder: 0,
        }
    }

    /// Starts the clocks of a property without keys. Otherwise they start at the first event.
    #[inline]
    pub fn start(&mut self, now: Time) {
        if !core::mem::replace(&mut self.is_started, true) {
            self.now = self.now.max(now);
            self.lanes.all[0].lane.position.resets.fill(self.now);
            if self.logic.mechanism() == Some(Mechanism::Insert) && !self.logic.has_key() {
                self.watch_deadline(0);
            }
        }
    }

    /// Takes an input. What becomes of it, and of all that was due before it, comes out of [`poll`](Self::poll).
    #[inline]
    pub fn push(&mut self, event: L::Event<'_>, payload: T, now: Time) {
        let (place, letter) = self.arrive(event, now);
        self.decide(place, letter, payload);
    }

    /// Like [`push`](Self::push), for an event that borrows from its payload.
    #[inline]
    pub fn push_item(&mut self, item: T, now: Time, event_of: impl for<'a> FnOnce(&'a T) -> L::Event<'a>) {
        let (place, letter) = self.arrive(event_of(&item), now);
        self.decide(place, letter, item);
    }

    /// Runs what is due, and finds an input's lane and letter.
    #[inline(always)]
    fn arrive(&mut self, event: L::Event<'_>, now: Time) -> (usize, Letter) {
        self.start(now);
        while self.run_next(now) {}
        (self.now, self.inputs) = (self.now.max(now), self.inputs + 1);
        let place = self.logic.key(&event).map_or(0, |key| self.lanes.place_of(self.logic.rules(), key, self.now));
        (place, Letter { event: self.logic.event_number(event), answers: self.logic.answers(event) })
    }

    #[inline(always)]
    fn decide(&mut self, place: usize, letter: Letter, payload: T) {
        self.follow_input(place, letter);
        let (logic, now) = (self.logic, self.now);
        let rules = logic.rules();
        let lane = &mut self.lanes.all[place].lane;
        let output = match logic.mechanism() {
            Some(Mechanism::Shield) => match repair::shield(rules, &mut lane.position, letter, now) {
                0 => Output::Released { payload, at: now },
                signals => Output::Rewritten { payload, at: now, signals },
            },
            _ if !rules.controllable[letter.event] => {
                self.outputs.push_back(Output::Released { payload, at: now });
                let end = if place == 0 { self.lanes.all.len() } else { place + 1 };
                return (place..end).for_each(|place| self.overtake(place, letter));
            }
            Some(Mechanism::Insert) => match self.make_legal(place, letter) {
                true => Output::Released { payload, at: now },
                false => Output::Dropped { payload, at: now, reason: Reason::Hopeless },
            },
            _ if lane.passes(rules, &self.prospects, letter, now) => Output::Released { payload, at: now },
            _ => {
                self.hold(place, Held::new(payload, self.inputs, letter));
                return self.release_early(place, letter);
            }
        };
        self.outputs.push_back(output);
    }

    /// The next output that is due at or before `now`. Call it until it gives `None`.
    ///
    /// An event that meets a deadline comes out once `now` is past it, since input at that instant goes first.
    #[inline]
    pub fn poll(&mut self, now: Time) -> Option<Output<L::Key, T>> {
        while self.outputs.is_empty() && self.run_next(now) {}
        self.outputs.pop_front().or_else(|| {
            self.now = self.now.max(now);
            None
        })
    }

    /// The earliest `now` at which [`poll`](Self::poll) gives something.
    pub fn deadline(&self) -> Option<Time> {
        if self.outputs.is_empty() { self.lanes.next().map(|(date, _)| date) } else { Some(self.now) }
    }

    /// How many keys it has in memory.
    pub fn live(&self) -> usize {
        self.lanes.all.len() - 1
    }

    /// What is held, in input order, and why.
    pub fn held(&self) -> Vec<(&T, Hold)> {
        let mut all: Vec<_> =
            self.lanes.all.iter().flat_map(|one| one.lane.holds(self.logic.rules(), &self.prospects)).collect();
        all.sort_unstable_by_key(|(held, _)| held.number);
        all.into_iter().map(|(held, hold)| (&held.payload, hold)).collect()
    }

    /// Why the event of the latest [`push`](Self::push) is held, if it is. Unlike [`held`](Self::held), it looks at
    /// each queued event only once, unless an uncontrollable event changes the plan.
    pub fn latest_hold(&mut self) -> Option<Hold> {
        let lane = &mut self.lanes.all.get_mut(self.last_holder)?.lane;
        (lane.queue.back()?.number == self.inputs).then(|| lane.last_hold(self.logic.rules(), &self.prospects))
    }

    /// Says that the object `key` has ended, so that an event with that key is from now on another's. What it holds
    /// still goes out if time is all that it waits for. It does nothing if some event binds no key.
    pub fn retire(&mut self, key: &L::KeyRef, now: Time) {
        while self.run_next(now) {}
        self.now = self.now.max(now);
        let Some(place) = (!self.logic.has_broadcasts()).then(|| self.lanes.retire(key)).flatten() else { return };
        if self.logic.mechanism() == Some(Mechanism::Insert) {
            self.conclude(place, self.now);
        } else if self.lanes.all[place].lane.due().is_none() {
            self.abandon(place, Reason::Unfinished);
        }
    }

    /// Ends the input. Time runs on until nothing more is due, `insert` completes the trace, and what is still held is
    /// handed back as [`Reason::Unfinished`].
    pub fn finish(mut self) -> impl Iterator<Item = Output<L::Key, T>> {
        if self.logic.mechanism() == Some(Mechanism::Insert) {
            self.complete();
        } else {
            while self.run_next(Time::MAX) {}
        }
        let (mut left, at) = (Vec::from_iter(self.lanes.all.into_iter().flat_map(|one| one.lane.queue)), self.now);
        left.sort_unstable_by_key(|held| held.number);
        let unfinished = move |held: Held<T>| Output::Dropped { payload: held.payload, at, reason: Reason::Unfinished };
        self.outputs.into_iter().chain(left.into_iter().map(unfinished))
    }

    /// Runs the lane that is due first, and says whether one is due by `now`.
    #[inline(always)]
    fn run_next(&mut self, now: Time) -> bool {
        self.lanes
            .next()
            .filter(|&(due, _)| due <= now.max(self.now))
            .map(|(due, place)| self.run(place, due))
            .is_some()
    }

    fn run(&mut self, place: usize, due: Time) {
        if self.logic.mechanism() == Some(Mechanism::Insert) {
            return self.meet_deadline(place, due);
        }
        let lane = &mut self.lanes.all[place].lane;
        let (head, next) = (lane.release(self.logic.rules(), &self.prospects), lane.due());
        self.outputs.extend(head.map(|payload| Output::Released { payload, at: due }));
        self.lanes.schedule(place, next);
        (self.now, self.held) = (self.now.max(due), self.held - 1);
    }

    /// Takes an uncontrollable step, ahead of the lane's queue.
    fn overtake(&mut self, place: usize, letter: Letter) {
        let binding = &mut self.lanes.all[place];
        binding.lane.overtake(self.logic.rules(), letter, self.now);
        binding.latest = Some(self.inputs);
        if self.logic.mechanism() == Some(Mechanism::Insert) {
            return self.watch_deadline(place);
        }
        self.drop_hopeless(place);
        self.plan(place);
    }

    fn hold(&mut self, place: usize, new: Held<T>) {
        if self.held == 0 {
            self.prospects.trim();
        }
        self.last_holder = place;
        self.drop_hopeless(place);
        let admitted = match self.admit(place, new) {
            Err((new, Reason::Hopeless)) if self.logic.mechanism() == Some(Mechanism::Transaction) => {
                self.abandon(place, Reason::Abandoned);
                self.admit(place, new)
            }
            admitted => admitted,
        };
        match admitted {
            Ok(()) => self.held += 1,
            Err((new, reason)) => {
                self.outputs.push_back(Output::Dropped { payload: new.payload, at: self.now, reason })
            }
        }
        self.plan(place);
    }

    fn admit(&mut self, place: usize, new: Held<T>) -> Result<(), (Held<T>, Reason)> {
        self.lanes.all[place].lane.admit(self.logic.rules(), &mut self.prospects, new, self.now)
    }

    /// Drops the events of a lane that have no final date.
    fn abandon(&mut self, place: usize, reason: Reason) {
        for payload in self.lanes.all[place].lane.take_open().into_iter().map(|held| held.payload) {
            self.outputs.push_back(Output::Dropped { payload, at: self.now, reason });
            self.held -= 1;
        }
    }

    /// Drops each held event that has become hopeless, given those kept before it. A transaction goes whole.
    #[inline]
    fn drop_hopeless(&mut self, place: usize) {
        if self.lanes.all[place].lane.is_hopeful(&self.prospects, self.now) {
            return;
        } else if self.logic.mechanism() == Some(Mechanism::Transaction) {
            return self.abandon(place, Reason::Abandoned);
        }
        for held in self.lanes.all[place].lane.take_open() {
            if let Err((held, reason)) = self.admit(place, held) {
                self.outputs.push_back(Output::Dropped { payload: held.payload, at: self.now, reason });
                self.held -= 1;
            }
        }
    }

    fn plan(&mut self, place: usize) {
        let lane = &mut self.lanes.all[place].lane;
        lane.plan(self.logic.rules(), &self.prospects, self.now);
        let due = lane.due();
        self.lanes.schedule(place, due);
    }
}
