//! Optimal dates for a queue when an early date can close a way, or a wait can be unsafe.
//!
//! A pass forwards finds the longest front that can go out and its earliest end. A pass backwards keeps the dates that
//! still meet that end, and a last pass takes the earliest of them, from the front.
//!
//! Where dates are planned again after each input, the first pass stops at a *cut*: a place in the queue at which one
//! position is at least as good as all the others, whatever follows. So the cost does not grow with the queue.

use super::memory::Memory;
use super::position::Position;
use super::prospects::Prospect;
use crate::Time;
use crate::correct::arena::{Arena, zone_of};
use crate::correct::{Chance, Constraint, Letter, Rules, Solution};
use crate::zone::union::{self, Union};
use crate::zone::{Zone, members};
use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

/// Clock values for a few states.
type Layer = BTreeMap<usize, Union>;

/// The rules and their solution as zones, which have one more clock: it is never reset, and so tells the time.
pub struct Planner {
    arena: Arena,
    sets: Vec<Union>,
}

impl Planner {
    #[cfg_attr(debug_assertions, inline)]
    pub fn new(rules: &Rules<'_>) -> Planner {
        let mut planner =
            Planner { arena: Arena::new(rules, rules.tested_clocks() | 1 << rules.clocks), sets: Vec::new() };
        rules.solution.iter().for_each(|solution| planner.learn(solution));
        planner
    }

    /// Reads the sets that are new.
    #[cfg_attr(debug_assertions, inline)]
    pub fn learn(&mut self, solution: &Solution<'_>) {
        for set in self.sets.len()..solution.sets.len() - 1 {
            self.sets.push(solution.zones_of(set as u32).filter_map(|zone| zone_of(self.arena.clocks, zone)).collect());
        }
    }
}

/// One search for dates.
pub struct Search<'a, M: Memory> {
    pub planner: &'a Planner,
    pub rules: &'a Rules<'a>,
    pub solution: Solution<'a>,
    pub from: &'a Position<M>,
    pub now: Time,
    /// Each held letter, with the prospect of the queue from it on.
    pub queue: &'a dyn Fn(usize) -> Option<(Letter, Prospect)>,
}

impl<M: Memory> Search<'_, M> {
    /// The dates of the front that goes out, or of its events up to a cut.
    pub fn dates(&self) -> Vec<Time> {
        let (&Search { rules, from, now, .. }, arena) = (self, &self.planner.arena);
        if (self.queue)(0).and_then(|(_, head)| from.releases(&self.solution, head.chance, now)).is_none() {
            return Vec::new();
        }
        let mut layer = Layer::from([(from.state, vec![Zone::point(arena.clocks, from.resets(), now)])]);
        let (mut visited, mut longest, mut next_cut) = (Vec::new(), None, 1);
        while let Some((letter, _)) = (self.queue)(visited.len()).filter(|_| !layer.is_empty()) {
            let (stops, mut next) = (self.chance(visited.len()).stops, Layer::new());
            for (&state, zones) in &layer {
                let waited = union::wait_from(zones, self.set(stops, state));
                for (target, zone) in waited.iter().flat_map(|zone| arena.after(rules, (state, letter), zone)) {
                    union::insert(next.entry(target).or_default(), &zone);
                }
            }
            visited.push((letter, Vec::from_iter(layer.into_keys())));
            let rest = self.chance(visited.len());
            let ends = narrowed(&next, |state| if rules.accepting[state] { self.set(rest.safe, state) } else { &[] });
            layer = narrowed(&next, |state| self.set(rest.ready, state));
            if !rules.dates_are_final && visited.len() >= next_cut && layer.len() == 1 {
                match self.cut(&visited, &layer) {
                    Some(dates) => return dates,
                    // Each try costs as much as the search so far, and this keeps their sum linear.
                    None => next_cut = visited.len() + 1 + visited.len() / 4,
                }
            }
            if !ends.is_empty() {
                longest = Some((visited.len(), ends));
            }
        }
        let plan = longest.and_then(|(length, ends)| self.earliest_into(&visited[..length], self.soonest(ends)));
        plan.map(|(dates, _)| dates).unwrap_or_default()
    }

    fn chance(&self, place: usize) -> Chance {
        self.solution.chances[(self.queue)(place).map_or(Prospect::EMPTY, |(_, prospect)| prospect).chance as usize]
    }

    fn set(&self, region: u32, state: usize) -> &[Zone] {
        &self.planner.sets[self.solution.set(region, state) as usize]
    }

    /// The part of `layer` at its earliest instant.
    fn soonest(&self, mut layer: Layer) -> Layer {
        let time = self.rules.clocks;
        let at_most = layer.values().flatten().map(|zone| zone.least(time)).min().unwrap_or(0);
        let in_time = Constraint { plus: Some(time), minus: None, at_most };
        layer.values_mut().for_each(|zones| zones.retain_mut(|zone| zone.require(in_time)));
        layer
    }

    /// The earliest dates, from the front, that lead the `visited` letters into `goal`, and the position after them.
    /// A date can be missing only past the end of time.
    fn earliest_into(&self, visited: &[(Letter, Vec<usize>)], mut goal: Layer) -> Option<(Vec<Time>, Position<M>)> {
        let mut releases = Vec::new();
        for (place, (letter, states)) in visited.iter().enumerate().rev() {
            let into_goal = |target| goal.get(&target).map_or(&[][..], |all| all);
            let release = |&state| (state, self.planner.arena.before(self.rules, (state, *letter), into_goal));
            let (release, chance): (Layer, _) = (states.iter().map(release).collect(), self.chance(place));
            let safely = |(&state, zones): (&usize, &Union)| {
                (
                    state,
                    union::both(&union::wait_into(zones, self.set(chance.stops, state)), self.set(chance.safe, state)),
                )
            };
            if place > 0 {
                goal = release.iter().map(safely).collect();
            }
            releases.push((*letter, release));
        }
        let (mut position, mut date) = (self.from.clone(), self.now);
        let next_date = |(letter, release): &(Letter, Layer)| {
            let spans = release[&position.state].iter().filter_map(|zone| zone.instants(position.resets(), date));
            date = spans.map(|span| *span.start()).min()?;
            position.step(self.rules, *letter, date).then_some(date)
        };
        let dates = releases.iter().rev().map(next_date).collect::<Option<_>>()?;
        Some((dates, position))
    }

    /// The dates of the `visited` letters, if nothing after them can change those. The front `goes_on` from one state.
    fn cut(&self, visited: &[(Letter, Vec<usize>)], goes_on: &Layer) -> Option<Vec<Time>> {
        let (Rules { reads, urgent, clocks: time, .. }, (&state, zones)) = (*self.rules, goes_on.first_key_value()?);
        let has_one_value = |clock| {
            zones.iter().all(|zone| {
                zone.least(clock) == zones[0].least(clock) && zone.greatest(clock) == Some(zone.least(clock))
            })
        };
        // Positions that differ only in their time have one future, so each delay here delays the end.
        if members(reads[state]).all(has_one_value) {
            return Some(self.earliest_into(visited, self.soonest(goes_on.clone()))?.0);
        }
        // Otherwise the end may have slack, and the earliest dates from the front must also be the best.
        let (dates, best) = self.earliest_into(visited, goes_on.clone())?;
        let instant = |time: Time| i128::from(time.as_nanos());
        let arrival = instant(*dates.last()?);
        // The positions that `best` can imitate: by doing all they do earlier, or by waiting for them.
        let outdone = |waits: bool| {
            let mut bounds = vec![Constraint { plus: None, minus: Some(time), at_most: -arrival }];
            for clock in members(reads[state]) {
                let (minus, at_most) = if waits { (Some(time), 0) } else { (None, arrival) };
                let at_most = at_most - instant(best.resets()[clock]);
                bounds.push(Constraint { plus: Some(clock), minus, at_most });
                let exactly = Constraint { plus: minus, minus: Some(clock), at_most: -at_most };
                bounds.extend((urgent[state] >> clock & 1 == 1).then_some(exactly));
            }
            zone_of(self.planner.arena.clocks, &bounds)
        };
        let may_wait = self.set(self.chance(visited.len()).stops, state).is_empty();
        let outdone: Union = [false, may_wait].into_iter().filter_map(outdone).collect();
        union::without(zones, &outdone).is_empty().then_some(dates)
    }
}

/// The part of `layer` that lies in each state's `region`.
fn narrowed<'r>(layer: &Layer, region: impl Fn(usize) -> &'r [Zone]) -> Layer {
    let parts = layer.iter().map(|(&state, zones)| (state, union::both(zones, region(state))));
    parts.filter(|(_, zones)| !zones.is_empty()).collect()
}
