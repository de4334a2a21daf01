//! Takes one monitor through its rows of a stretch, and keeps what it finds until that can be put in order.

use super::lives::Lives;
use super::subject::{Checked, Logic, Subject};
use crate::trace::{Meaning, Stretch};
use enforce_runtime::{Checker, Report, Time};

/// How many rows are skimmed at once. Skimming starts again after each report, so more would waste more.
const SKIMMED: usize = 512;
/// How many are taken one by one after a try that did not get far.
const PATIENCE: usize = 512;

/// The order of reports: by row, then by property, with missed deadlines before the step.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct When {
    /// The row's position in the stretch.
    pub position: usize,
    pub property: usize,
    /// The time up to which deadlines were let pass, or for the step `Time::MAX`.
    until: Time,
}

/// One monitor's work on one stretch.
pub struct Job<'a, 'e, 'p> {
    pub subject: &'p Subject<'p>,
    pub lives: Option<&'e Lives>,
    pub checker: &'a mut Checker<Logic<'p>>,
    /// The positions of the rows that it has yet to take.
    pub rows: &'a [u32],
    /// Whether so many deadlines may pass at one row that they must be reported an instant at a time.
    pub may_be_swamped: bool,
    /// The first row that can still reveal a deadline.
    pub next: usize,
    /// Its reports that have not been printed, in order.
    pub found: Vec<(When, Report<'e, Logic<'p>>)>,
}

impl<'e, 'p> Job<'_, 'e, 'p> {
    /// Works until it holds `most` reports, or the stretch has ended.
    pub fn run(&mut self, stretch: Stretch<'e>, most: usize) {
        let (subject, last) = (self.subject, stretch.times.len() - 1);
        let mut one_by_one = if subject.logic.can_skim() { 0 } else { usize::MAX };
        while self.found.len() < most {
            if one_by_one == 0 {
                one_by_one = self.skim(stretch);
                continue;
            }
            let position = self.rows.first().map_or(last, |&position| position as usize);
            if subject.has_deadlines && self.lets_deadline_pass(&stretch.times[..=position]) {
                continue;
            }
            let Some((_, rest)) = self.rows.split_first() else {
                // This only tells it the time.
                return self.keep(last, Time::MAX, |checker| checker.poll(stretch.times[last]));
            };
            let (row, moment) = stretch.at(position);
            let row = self.lives.map_or(row, |lives| lives.row(row, position));
            self.keep(position, Time::MAX, |checker| subject.check(checker, row, moment.time));
            (self.rows, self.next, one_by_one) = (rest, position + 1, one_by_one - 1);
        }
    }

    /// Lets the first deadline pass, if one of the rows at these `times` reveals it.
    #[inline(always)]
    fn lets_deadline_pass(&mut self, times: &[Time]) -> bool {
        let is_revealed = |last: &Time| times[self.next..].last().is_some_and(|time| last < time);
        let Some(last) = self.checker.deadline().filter(is_revealed) else { return false };
        self.next += times[self.next..].partition_point(|&time| time <= last);
        let until = if self.may_be_swamped { last.after(1) } else { times[self.next] };
        self.keep(self.next, until, |checker| checker.poll(until));
        true
    }

    #[inline(always)]
    fn keep(&mut self, position: usize, until: Time, call: impl FnOnce(&mut Checker<Logic<'p>>) -> Checked<'e, 'p>) {
        if let Err(report) = call(self.checker) {
            self.found.push((When { position, property: self.subject.number, until }, report));
        }
    }

    /// Takes the first few rows at once, up to one that may be reported. Says how many to take one by one next.
    #[inline(never)]
    fn skim(&mut self, stretch: Stretch<'e>) -> usize {
        let step = |&position: &u32| {
            let (row, moment) = stretch.at(position as usize);
            let Meaning::Step(event) = self.subject.meaning(row) else {
                unreachable!("a property with an `id` is not skimmed")
            };
            self.subject.step(event, row, moment.time)
        };
        let steps = Vec::from_iter(self.rows.iter().take(SKIMMED).map(step));
        let taken = self.checker.sole_instance().map_or(0, |instance| self.subject.logic.skim(instance, &steps));
        self.rows = &self.rows[taken..];
        if taken < SKIMMED / 8 { PATIENCE } else { usize::from(taken < SKIMMED) }
    }
}
