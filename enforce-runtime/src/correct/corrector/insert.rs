//! `enforce insert`: when events are added.

use super::{Correctable, Corrector};
use crate::Time;
use crate::correct::game::Region;
use crate::correct::position::Position;
use crate::correct::{Letter, Output, repair};
use alloc::vec::Vec;

impl<L: Correctable, T> Corrector<L, T> {
    /// Inserts what makes `letter` legal and takes its step, or says that nothing does.
    pub(super) fn make_legal(&mut self, place: usize, letter: Letter) -> bool {
        let (logic, now) = (self.logic, self.now);
        self.insert(place, now, |defensible, from| repair::after(logic.rules(), defensible, from, letter, now))
    }

    /// Inserts the shortest run after which `finish` gives a position, moves there, and says whether there is one.
    fn insert(&mut self, place: usize, at: Time, finish: impl Fn(&Region, &Position) -> Option<Position>) -> bool {
        let binding = &mut self.lanes.all[place];
        let found = repair::shortest_run(self.logic.rules(), &self.defensible, (&binding.lane.position, at), |end| {
            finish(&self.defensible, end)
        });
        let Some((run, end)) = found else { return false };
        self.outputs.extend(run.into_iter().map(|event| Output::Inserted { event, key: binding.key.clone(), at }));
        (binding.lane.position, binding.latest) = (end, Some(self.inputs));
        self.now = self.now.max(at);
        self.watch_deadline(place);
        true
    }

    /// The lane runs just after its deadline, once no input can come at that instant.
    pub(super) fn watch_deadline(&mut self, place: usize) {
        let binding = &self.lanes.all[place];
        let last = repair::deadline(&self.prospects.game, &binding.lane.position, self.now);
        self.lanes.schedule(place, last.map(|last| (last.after(1), binding.latest.unwrap_or(0))));
    }

    pub(super) fn meet_deadline(&mut self, place: usize, due: Time) {
        let last = Time::from_nanos(due.as_nanos() - 1);
        if !self.insert(place, last, |defensible, end| outliving(defensible, end, last)) {
            self.lanes.schedule(place, None);
        }
    }

    /// Meets the deadlines that are left, then takes each trace to acceptance as early as one run of events can.
    pub(super) fn complete(&mut self) {
        let logic = self.logic;
        // Meeting a deadline may set the next one, for ever.
        let rounds = logic.rules().accepting.len() * (logic.rules().clocks + 1);
        for place in 0..self.lanes.all.len() {
            if !self.may_wait(place, rounds) {
                self.conclude(place, self.now);
            }
        }
        _ = (0..rounds * self.lanes.all.len()).all(|_| self.run_next(Time::MAX));
        let mut chances = Vec::new();
        for (place, binding) in self.lanes.all.iter().enumerate() {
            let instants = repair::openings(logic.rules(), &binding.lane.position, self.now);
            chances.extend(instants.into_iter().map(|at| (at, binding.latest, place)));
        }
        chances.sort_unstable();
        chances.into_iter().for_each(|(at, _, place)| self.conclude(place, at));
    }

    /// Whether a lane has no deadline, or meeting each as it comes ends in acceptance within so many `rounds`.
    fn may_wait(&self, place: usize, rounds: usize) -> bool {
        let rules = self.logic.rules();
        let meet = |(position, now): &(Position, Time)| {
            let last = repair::deadline(&self.prospects.game, position, *now)?;
            let outlives = |end: &Position| outliving(&self.defensible, end, last);
            Some((repair::shortest_run(rules, &self.defensible, (position, last), outlives)?.1, last))
        };
        let ahead = core::iter::successors(Some((self.lanes.all[place].lane.position.clone(), self.now)), meet);
        ahead.skip(1).take(rounds).last().is_none_or(|(end, _)| rules.accepting[end.state])
    }

    /// Takes a trace that has begun to acceptance, if a run of events at this instant can.
    pub(super) fn conclude(&mut self, place: usize, at: Time) {
        let (logic, binding) = (self.logic, &self.lanes.all[place]);
        // An inserted event binds the key, so it is no step of the empty binding.
        let is_reached = binding.key.is_some() || !logic.has_key();
        if is_reached && binding.latest.is_some() && !logic.rules().accepting[binding.lane.position.state] {
            self.insert(place, at, |_, end| logic.rules().accepting[end.state].then(|| end.clone()));
        }
    }
}

/// `position`, if it is still defensible after the instant `last`.
fn outliving(defensible: &Region, position: &Position, last: Time) -> Option<Position> {
    position.is_in(defensible, last.after(1)).then(|| position.clone())
}
