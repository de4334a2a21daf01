//! Where one binding's output stands in the rules, and the steps that it can take from there.

use super::game::Region;
use super::{Letter, Limit, Move, Rules};
use crate::Time;
use crate::zone::{Zone, members};
use alloc::collections::VecDeque;
use alloc::vec;
use alloc::vec::Vec;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Position {
    pub state: usize,
    /// When each clock was last reset.
    pub resets: Vec<Time>,
    /// For each limit, the dates of the latest steps that count.
    windows: Vec<VecDeque<Time>>,
    /// Under a prediction, the state that the input has led it to; none once an assumption is broken.
    pub assumed: Option<u32>,
    /// Under a prediction, the state that the held events lead to.
    pub ahead: u32,
}

impl Position {
    pub fn new(rules: &Rules<'_>, now: Time) -> Position {
        Position {
            state: 0,
            resets: vec![now; rules.clocks],
            windows: vec![VecDeque::new(); rules.limits.len()],
            assumed: Some(0),
            ahead: 0,
        }
    }

    #[inline]
    pub fn is_in(&self, region: &Region, now: Time) -> bool {
        self.enters(&region[self.state], now) == Some(now)
    }

    /// The first instant from `now` on at which its clocks are in `union`.
    #[inline]
    pub fn enters(&self, union: &[Zone], now: Time) -> Option<Time> {
        union.iter().filter_map(|zone| Some(*zone.instants(&self.resets, now)?.start())).min()
    }

    #[inline(always)]
    fn moves<'r>(&self, rules: &Rules<'r>, letter: Letter) -> impl Iterator<Item = &'r Move> + use<'r> {
        let cell = &rules.moves[rules.cell(self.state, letter.event)];
        cell.iter().filter(move |step| step.suits(letter.answers) && step.target.is_some())
    }

    /// The first instant at which the limits of `step` have room for it.
    #[inline(always)]
    fn has_room_from(&self, rules: &Rules<'_>, step: &Move, letter: Letter) -> Time {
        members(step.limits).fold(Time::ZERO, |first, number| {
            let (Limit { counted, age, most }, dates) = (rules.limits[number], &self.windows[number]);
            let room_for_others = most - (letter.answers >> counted & 1);
            let must_lapse = (dates.len() as u64).checked_sub(room_for_others + 1);
            must_lapse.map_or(first, |place| first.max(dates[place as usize].after(age + 1)))
        })
    }

    /// The first instant from `now` on at which `letter` can be a step, if guards have only lower bounds.
    #[inline]
    pub fn earliest(&self, rules: &Rules<'_>, letter: Letter, now: Time) -> Option<Time> {
        let opens = |step| {
            let bounds = rules.guard(step).iter().filter_map(|bound| Some((bound.minus?, -bound.at_most as u64)));
            let first = now.max(self.has_room_from(rules, step, letter));
            bounds.fold(first, |first, (clock, least)| first.max(self.resets[clock].after(least)))
        };
        self.moves(rules, letter).map(opens).min()
    }

    /// The move that `letter` takes at `now`, unless it violates.
    #[inline(always)]
    pub fn enabled<'r>(&self, rules: &Rules<'r>, letter: Letter, now: Time) -> Option<&'r Move> {
        // Loops, because the adapters that would do are not inlined, and this is most of the cost of an event.
        for step in &rules.moves[rules.cell(self.state, letter.event)] {
            let mut is_enabled = step.suits(letter.answers) & step.target.is_some();
            for constraint in rules.guard(step) {
                is_enabled &= constraint.holds(&self.resets, now);
            }
            if is_enabled && (rules.limits.is_empty() || self.has_room_from(rules, step, letter) <= now) {
                return Some(step);
            }
        }
        None
    }

    /// Takes a step and says so, unless it violates: that changes nothing.
    #[inline]
    pub fn step(&mut self, rules: &Rules<'_>, letter: Letter, now: Time) -> bool {
        self.enabled(rules, letter, now).map(|step| self.take(rules, step, letter, now)).is_some()
    }

    #[inline(always)]
    pub fn take(&mut self, rules: &Rules<'_>, step: &Move, letter: Letter, now: Time) {
        self.state = step.target.map_or(self.state, |target| target as usize);
        members(step.resets).for_each(|clock| self.resets[clock] = now);
        for (limit, dates) in rules.limits.iter().zip(&mut self.windows) {
            if letter.answers >> limit.counted & 1 == 1 {
                while dates.len() as u64 > limit.most || dates.front().is_some_and(|&old| now.since(old) > limit.age) {
                    dates.pop_front();
                }
                dates.push_back(now);
            }
        }
    }

    /// Whether no step from `now` on can tell it from `other`.
    pub fn is_like(&self, rules: &Rules<'_>, other: &Position, now: Time) -> bool {
        let windows = rules.limits.iter().zip(self.windows.iter().zip(&other.windows));
        (self.state, self.assumed) == (other.state, other.assumed)
            && (!rules.reads_clocks[self.state] || self.resets == other.resets)
            && windows.into_iter().all(|(limit, (own, other))| {
                let is_recent = |date: &&Time| now.since(**date) <= limit.age;
                own.iter().rev().take_while(is_recent).eq(other.iter().rev().take_while(is_recent))
            })
    }
}
