//! Sets of states and clock values, computed backwards over the rules: what can be reached, and what can be forced.

use super::Arena;
use crate::correct::{Move, Rules};
use crate::zone::union::{self, Union};
use crate::zone::{Zone, members};
use alloc::collections::VecDeque;
use alloc::vec;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// For each state, a set of clock values.
pub type Region = Vec<Union>;

/// The rules, prepared for backward searches under a budget. Once that is spent, results mean nothing.
pub struct Game {
    /// The moves.
    pub arena: Arena,
    /// For each state, the source, event and position of the moves into it.
    pub arrivals: Vec<Vec<[usize; 3]>>,
    /// The work that is left. It is no `Cell`, so that a corrector stays `Sync`.
    budget: AtomicUsize,
}

impl Game {
    /// Prepares `rules`, which every other call must be given too, for zones over `clocks`.
    pub fn new(rules: &Rules<'_>, clocks: u64, budget: usize) -> Game {
        let mut arrivals = vec![Vec::new(); rules.accepting.len()];
        for state in 0..rules.accepting.len() {
            for event in 0..rules.controllable.len() {
                for number in rules.cell(state, event) {
                    if let Some(target) = rules.moves[number].target {
                        arrivals[target as usize].push([state, event, number]);
                    }
                }
            }
        }
        Game { arena: Arena::new(rules, clocks), arrivals, budget: budget.into() }
    }

    /// Sets the work that is left.
    pub fn allow(&self, budget: usize) {
        self.budget.store(budget, Relaxed);
    }

    /// Counts so many operations on zones, and says whether there is budget left.
    pub fn spend(&self, operations: usize) -> bool {
        let dimensions = self.arena.clocks.count_ones() as usize + 1;
        self.allow(self.budget.load(Relaxed).saturating_sub(operations.saturating_mul(dimensions)));
        self.is_within_budget()
    }

    /// Whether every result so far is complete.
    pub fn is_within_budget(&self) -> bool {
        self.budget.load(Relaxed) > 0
    }

    /// The region that has `set` for each state.
    pub fn region(&self, mut set: impl FnMut(usize) -> Union) -> Region {
        self.counted_region(&mut set)
    }

    fn counted_region(&self, set: &mut dyn FnMut(usize) -> Union) -> Region {
        let counted = |state| {
            let set = if self.is_within_budget() { set(state) } else { Union::new() };
            self.spend(1 + 2 * set.len() * set.len());
            set
        };
        (0..self.arrivals.len()).map(counted).collect()
    }

    /// All clock values, or none.
    pub fn constant(&self, all: bool) -> Union {
        Vec::from_iter(all.then(|| Zone::everything(self.arena.clocks)))
    }

    /// Repeats a monotone `step` from `region` until it changes nothing.
    pub fn fixpoint(&self, mut region: Region, mut step: impl FnMut(&Region) -> Region) -> Region {
        loop {
            let next = step(&region);
            if !self.is_within_budget() || next.iter().zip(&region).all(|(one, other)| are_equal(one, other)) {
                return next;
            }
            region = next;
        }
    }

    /// Where some continuation is accepted, if it may only pass through `within`.
    pub fn live(&self, rules: &Rules<'_>, within: Option<&Region>) -> Region {
        let accepted = self.region(|state| self.constant(rules.accepting[state]));
        self.search(rules, accepted, &|_| true, &|state, zone| match within {
            Some(within) => union::both(&union::wait_into(&union::both(&[zone], &within[state]), &[]), &within[state]),
            None => vec![zone.past()],
        })
    }

    /// Where waiting and steps of the events `via` can lead into `goal`.
    pub fn leading_to(&self, rules: &Rules<'_>, goal: Region, via: &dyn Fn(usize) -> bool) -> Region {
        self.search(rules, goal, via, &|_, zone| vec![zone.past()])
    }

    /// Searches backwards from `goal`. `waits` says from where in a state waiting may lead into a zone.
    fn search(
        &self,
        rules: &Rules<'_>,
        goal: Region,
        via: &dyn Fn(usize) -> bool,
        waits: &dyn Fn(usize, Zone) -> Union,
    ) -> Region {
        let mut reached = vec![Union::new(); goal.len()];
        let by_state = goal.into_iter().enumerate();
        let mut waiting: VecDeque<_> =
            by_state.flat_map(|(state, all)| all.into_iter().map(move |z| (state, z))).collect();
        while let Some((state, zone)) =
            waiting.pop_front().filter(|(state, _)| self.spend(1 + reached[*state].len() / 4))
        {
            for zone in waits(state, zone).iter().filter(|zone| union::insert(&mut reached[state], zone)) {
                for &[source, _, number] in self.arrivals[state].iter().filter(|[_, event, _]| via(*event)) {
                    waiting.extend(self.arena.before_move(rules, number, zone).map(|before| (source, before)));
                }
            }
        }
        self.region(|state| union::join(core::mem::take(&mut reached[state])))
    }

    /// The uncontrollable moves out of `state`, each with where it leads into `goal`.
    fn disturbances<'a>(
        &'a self,
        rules: &'a Rules<'_>,
        state: usize,
        goal: &'a Region,
    ) -> impl Iterator<Item = (usize, Union)> {
        let events = (0..rules.controllable.len()).filter(|&event| !rules.controllable[event]);
        events.flat_map(move |event| rules.cell(state, event)).map(move |number| {
            let inside = rules.moves[number].target.map_or(&[][..], |target| &goal[target as usize]);
            self.spend(2 + 2 * inside.len());
            (number, inside.iter().filter_map(|zone| self.arena.before_move(rules, number, zone)).collect())
        })
    }

    /// Where in `state` an uncontrollable event can violate, or leave `region`.
    pub fn threats(&self, rules: &Rules<'_>, state: usize, region: &Region) -> Union {
        let escapes = |(number, kept): (usize, Union)| union::without(self.arena.guards[number].as_slice(), &kept);
        union::join(self.disturbances(rules, state, region).flat_map(escapes))
    }

    /// Solves the Büchi game for one queue: where the enforcer can return to acceptance for ever, whatever
    /// uncontrollable events come, given that it wins by releasing the queue's head in `escape`.
    ///
    /// Until then it can only wait. So it loses exactly where its opponent can lead it to a violation, or keep it
    /// pending for ever, and that leaves a game of safety.
    pub(super) fn winning(&self, rules: &Rules<'_>, escape: &Region) -> Region {
        let endless = self.endless(rules, escape);
        self.fixpoint(self.region(|_| self.constant(true)), |winning| {
            self.region(|state| {
                if !rules.accepting[state] && escape[state].is_empty() {
                    return Union::new();
                }
                let threats = self.threats(rules, state, winning);
                let in_time = union::without(&union::wait_into(&escape[state], &threats), &endless[state]);
                let at_rest = union::without(&self.constant(rules.accepting[state]), &union::wait_into(&threats, &[]));
                union::join(in_time.into_iter().chain(at_rest))
            })
        })
    }

    /// Where waiting would lead a pending output to `escape`, but uncontrollable events can put that off for ever.
    /// They cannot stop time, so that takes a nanosecond or more again and again.
    fn endless(&self, rules: &Rules<'_>, escape: &Region) -> Region {
        let awaiting = self.region(|state| match rules.accepting[state] {
            true => Union::new(),
            false => union::without(&union::wait_into(&escape[state], &[]), &escape[state]),
        });
        if awaiting.iter().all(Vec::is_empty) {
            return awaiting;
        }
        // Where in `inside` one of the `chosen` moves leads back into it.
        let by_a_move = |inside: &Region, state: usize, chosen: &dyn Fn(&Move) -> bool| {
            let moves = self.disturbances(rules, state, inside).filter(|(number, _)| chosen(&rules.moves[*number]));
            union::both(&Union::from_iter(moves.flat_map(|(_, before)| before)), &inside[state])
        };
        let towards = |inside: &Region, goal: Region| {
            self.search(rules, goal, &|event| !rules.controllable[event], &|state, zone| {
                union::both(&union::wait_into(&union::both(&[zone], &inside[state]), &escape[state]), &inside[state])
            })
        };
        let mut rounds = 0;
        self.fixpoint(awaiting, |inside| {
            let mut inside = towards(inside, self.region(|state| just_before(&by_a_move(inside, state, &|_| true))));
            rounds += 1;
            // That alone can shrink it by a nanosecond a round. But an endless play also resets each clock again and
            // again, or else lets it grow past every bound.
            for clock in members(self.arena.clocks).filter(|_| rounds > 1) {
                let goal = self.region(|state| {
                    let unbounded = inside[state].iter().filter(|zone| zone.greatest(clock).is_none()).cloned();
                    unbounded.chain(by_a_move(&inside, state, &|step| step.resets >> clock & 1 == 1)).collect()
                });
                inside = towards(&inside, goal);
            }
            inside
        })
    }
}

/// The values that are a nanosecond short of `set`.
pub fn just_before(set: &[Zone]) -> Union {
    set.iter().filter_map(|zone| zone.clone().shifted(-1)).collect()
}

pub(super) fn are_equal(one: &[Zone], other: &[Zone]) -> bool {
    one == other || union::without(one, other).is_empty() && union::without(other, one).is_empty()
}
