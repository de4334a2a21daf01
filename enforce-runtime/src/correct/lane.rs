//! One binding's queue: which events it keeps, and when they go out.

use super::position::Position;
use super::prospects::{EMPTY, Prospects};
use super::{Driver, Hold, Letter, Reason, Rules, dates};
use crate::Time;
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;

pub struct Held<T> {
    pub payload: T,
    /// Its place in the input.
    pub number: u64,
    letter: Letter,
    /// The prospect of the queue from this event on.
    prospect: u32,
    /// A prospect that would be hopeless here. Time and steps only take ways away, so it stays so.
    hopeless: Option<u32>,
}

impl<T> Held<T> {
    pub fn new(payload: T, number: u64, letter: Letter) -> Self {
        Held { payload, number, letter, prospect: EMPTY, hopeless: None }
    }
}

pub struct Lane<T> {
    /// After the output so far, and after the held events whose dates are final.
    pub position: Position,
    pub queue: VecDeque<Held<T>>,
    /// The dates of the queue's front. Where they can change, [`Driver::Earliest`] dates only the head.
    dates: VecDeque<Time>,
    /// How many of the dates are final.
    fixed: usize,
    /// How far [`Self::last_hold`] has looked ahead.
    forecast: Option<Box<Forecast>>,
}

/// Under [`Driver::Earliest`], where the output will stand once a front of the queue has gone out.
struct Forecast {
    position: Position,
    length: usize,
    end: Time,
}

impl<T> Lane<T> {
    pub fn new(position: Position) -> Self {
        Lane { position, queue: VecDeque::new(), dates: VecDeque::new(), fixed: 0, forecast: None }
    }

    /// When the head goes out, with its place in the input.
    #[inline]
    pub fn due(&self) -> Option<(Time, u64)> {
        Some((*self.dates.front()?, self.queue.front()?.number))
    }

    /// The first instant at which an event without a final date can go out.
    #[inline]
    fn free_from(&self, now: Time) -> Time {
        self.fixed.checked_sub(1).map_or(now, |last| self.dates[last].max(now))
    }

    /// Takes a step if nothing is held and it can plainly go out at once.
    #[inline(always)]
    pub fn passes(&mut self, rules: &Rules<'_>, prospects: &Prospects, letter: Letter, now: Time) -> bool {
        if !self.queue.is_empty() || rules.driver == Driver::Zones && rules.keeps_reserve {
            return false;
        }
        let is_safe = |target: usize| !rules.keeps_reserve || !prospects.get(EMPTY).safe[target].is_empty();
        let is_fine = |target: u32| rules.accepting[target as usize] && is_safe(target as usize);
        let step = self.position.enabled(rules, letter, now).filter(|step| step.target.is_some_and(is_fine));
        step.map(|step| self.position.take(rules, step, letter, now)).is_some()
    }

    /// Puts an event at the back of the queue, or hands it back.
    ///
    /// It changes the prospects of those before it only up to the first that stays the same, and each can change only
    /// so often, so keeping an event is O(1) amortised.
    pub fn admit(
        &mut self,
        rules: &Rules<'_>,
        prospects: &mut Prospects,
        mut new: Held<T>,
        now: Time,
    ) -> Result<(), (Held<T>, Reason)> {
        (new.prospect, new.hopeless) = (prospects.with_head(rules, new.letter, EMPTY), None);
        let (mut rest, mut changed, mut is_known_hopeless) = (new.prospect, Vec::new(), false);
        for earlier in self.queue.range(self.fixed..).rev() {
            rest = prospects.with_head(rules, earlier.letter, rest);
            is_known_hopeless = earlier.hopeless == Some(rest) || prospects.get(rest).hopeful.iter().all(Vec::is_empty);
            if rest == earlier.prospect || is_known_hopeless {
                rest = self.queue[self.fixed].prospect;
                break;
            }
            changed.push(rest);
        }
        if is_known_hopeless || !self.position.is_in(&prospects.get(rest).hopeful, self.free_from(now)) {
            // A refusal changes no prospect, so this is what keeps the next one from walking as far.
            self.queue.iter_mut().rev().zip(changed).for_each(|(earlier, prospect)| earlier.hopeless = Some(prospect));
            return Err((new, Reason::Hopeless));
        }
        if self.queue.len() >= rules.capacity {
            // It fits after all if it makes the head go out at once.
            let with_new = |place: usize| match self.queue.len().checked_sub(place)? {
                0 => Some((new.letter, new.prospect)),
                behind => {
                    Some((self.queue[place].letter, *changed.get(behind - 1).unwrap_or(&self.queue[place].prospect)))
                }
            };
            let first_date = |head| match rules.driver {
                Driver::Earliest => earliest(rules, prospects, &self.position, head, now),
                Driver::Zones => dates::plan(rules, prospects, (&self.position, now), with_new).first().copied(),
            };
            if self.fixed > 0 || with_new(0).and_then(first_date) != Some(now) {
                return Err((new, Reason::Full));
            }
        }
        self.queue.iter_mut().rev().zip(changed).for_each(|(earlier, prospect)| earlier.prospect = prospect);
        self.queue.push_back(new);
        Ok(())
    }

    /// Whether no held event is hopeless.
    #[inline]
    pub fn is_hopeful(&self, prospects: &Prospects, now: Time) -> bool {
        let first = self.queue.get(self.fixed);
        first.is_none_or(|first| self.position.is_in(&prospects.get(first.prospect).hopeful, self.free_from(now)))
    }

    /// Takes out the events that have no final date.
    pub fn take_open(&mut self) -> VecDeque<Held<T>> {
        self.forecast = None;
        self.queue.split_off(self.fixed)
    }

    /// Dates the longest front that can go out.
    #[inline]
    pub fn plan(&mut self, rules: &Rules<'_>, prospects: &Prospects, now: Time) {
        self.dates.truncate(self.fixed);
        let is_final = !rules.controllable.contains(&false);
        if rules.driver == Driver::Zones {
            let open = |place| self.queue.get(self.fixed + place).map(|held: &Held<T>| (held.letter, held.prospect));
            let dates = dates::plan(rules, prospects, (&self.position, self.free_from(now)), open);
            return dates.into_iter().for_each(|date| self.date_next(rules, date, is_final));
        }
        while let Some(next) = self.queue.get(self.fixed).filter(|_| self.dates.len() == self.fixed)
            && let Some(date) =
                earliest(rules, prospects, &self.position, (next.letter, next.prospect), self.free_from(now))
        {
            self.date_next(rules, date, is_final);
        }
    }

    #[inline]
    fn date_next(&mut self, rules: &Rules<'_>, date: Time, is_final: bool) {
        if is_final {
            self.position.step(rules, self.queue[self.fixed].letter, date);
            self.fixed += 1;
        }
        self.dates.push_back(date);
    }

    /// Lets the head go out, on its date.
    #[inline]
    pub fn release(&mut self, rules: &Rules<'_>, prospects: &Prospects) -> Option<T> {
        let (date, head) = (self.dates.pop_front()?, self.queue.pop_front()?);
        if self.fixed > 0 {
            self.fixed -= 1;
            return Some(head.payload);
        }
        self.position.step(rules, head.letter, date);
        if rules.driver == Driver::Earliest {
            self.plan(rules, prospects, date);
            self.forecast.take_if(|forecast| forecast.length <= 1);
            self.forecast.iter_mut().for_each(|forecast| forecast.length -= 1);
        }
        Some(head.payload)
    }

    /// Takes an uncontrollable step, ahead of the queue.
    pub fn overtake(&mut self, rules: &Rules<'_>, letter: Letter, now: Time) {
        self.position.step(rules, letter, now);
        self.forecast = None;
    }

    /// Each held event, with why it is held.
    pub fn holds(&self, rules: &Rules<'_>, prospects: &Prospects) -> Vec<(&Held<T>, Hold)> {
        let mut dates = self.dates.clone();
        if let (Driver::Earliest, 0, Some(end)) = (rules.driver, self.fixed, self.dates.front().copied()) {
            let mut forecast = Forecast { position: self.position.clone(), length: 0, end };
            dates = core::iter::from_fn(|| self.look_ahead(rules, prospects, &mut forecast)).collect();
        }
        let holds = dates.into_iter().map(Hold::Until).chain(core::iter::repeat(Hold::ForInput));
        self.queue.iter().zip(holds).collect()
    }

    /// Why the last event is held. It goes on from the previous answer, unless the plan has changed since.
    pub fn last_hold(&mut self, rules: &Rules<'_>, prospects: &Prospects) -> Hold {
        let mut dated = (self.dates.len(), self.dates.back().copied());
        if let (Driver::Earliest, 0, Some(end)) = (rules.driver, self.fixed, dated.1) {
            let fresh = || Box::new(Forecast { position: self.position.clone(), length: 0, end });
            let mut forecast = self.forecast.take().unwrap_or_else(fresh);
            while self.look_ahead(rules, prospects, &mut forecast).is_some() {}
            (dated, self.forecast) = ((forecast.length, Some(forecast.end)), Some(forecast));
        }
        dated.1.filter(|_| dated.0 == self.queue.len()).map_or(Hold::ForInput, Hold::Until)
    }

    /// Extends a forecast by an event, and gives its date.
    fn look_ahead(&self, rules: &Rules<'_>, prospects: &Prospects, forecast: &mut Forecast) -> Option<Time> {
        let next = self.queue.get(forecast.length)?;
        forecast.end = earliest(rules, prospects, &forecast.position, (next.letter, next.prospect), forecast.end)?;
        forecast.position.step(rules, next.letter, forecast.end);
        forecast.length += 1;
        Some(forecast.end)
    }
}

/// Under [`Driver::Earliest`], the date of a queue's head, if it starts a front that can go out.
#[inline]
fn earliest(
    rules: &Rules<'_>,
    prospects: &Prospects,
    from: &Position,
    (head, prospect): (Letter, u32),
    now: Time,
) -> Option<Time> {
    prospects.get(prospect).release[from.state].first().and_then(|_| from.earliest(rules, head, now))
}
