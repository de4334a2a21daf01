//! The store of a property whose events all bind the same keys: one hash table, with the instances in it.

mod collect;
mod guard;

use super::keys::{By, Finder, First, agree, of_binding, of_event};
use super::ledger::{Instance, Ledger};
use super::outlook::{self, Outlook, Subject};
use super::smallest::sort;
use super::{Call, Findings, KeyedLogic, Keys, Stats, Store, instance};
use crate::report::Occasion;
use crate::{Datum, Flag, Logic, Mechanism, Mode, Moment, Time, Timeline, Verdict};
use collect::{LEAST_ROOM, judge_end};

/// An instance for each binding. Without an allocator it has room for `N`.
#[derive(Clone)]
pub struct Keyed<L: Logic, const N: usize> {
    instances: Finder<(L::Key, Instance<L>), N>,
    ledger: Ledger<L, N>,
    /// How many instances there may be before the next sweep.
    room: usize,
    /// The new bindings that pay for the next if it is full: those that the last left room for, and those turned away.
    credit: usize,
    /// When it was.
    swept: Time,
    graves: u64,
}

const FOUND: &str = "the bucket has just been found";

#[inline(always)]
fn keys<L: KeyedLogic>(logic: &L) -> Keys {
    logic.slicing().routes[0].keys
}

#[inline(always)]
fn by<L: KeyedLogic>(logic: &L) -> By<'_, L, First> {
    By(logic, keys(logic), First)
}

impl<L: KeyedLogic, const N: usize> Keyed<L, N> {
    #[inline(always)]
    fn arrive(&mut self, moment: Moment) -> Moment {
        Moment { now: self.ledger.timeline.advance(moment.now), ..moment }
    }

    #[inline(always)]
    fn state_mut(&mut self, bucket: usize) -> &mut L::State {
        &mut self.instances.table.get_mut(bucket).expect(FOUND).1.state
    }

    /// The instance of the event's binding, if it has one.
    #[inline]
    fn existing(&self, logic: &L, event: &L::Event<'_>) -> Option<&L::State> {
        Some(&self.instances.table.get(self.instances.peek(by(logic), of_event(logic, event))?)?.1.state)
    }

    /// Catches up with a change to an instance, and drops it if it is now like a new one.
    #[inline(always)]
    fn update(&mut self, logic: &L, bucket: usize, hash: impl FnOnce(&Self) -> u64) {
        let owner = if L::Timeline::TIMED && logic.has_deadlines() { hash(self) } else { 0 };
        let (_, one) = self.instances.table.get_mut(bucket).expect(FOUND);
        if self.ledger.is_idle(logic, &one.state, self.ledger.timeline.now()) {
            self.remove(bucket);
        } else {
            self.ledger.update(logic, one, || owner);
        }
    }

    #[inline(always)]
    fn update_after(&mut self, logic: &L, bucket: usize, event: &L::Event<'_>) {
        self.update(logic, bucket, |store| store.instances.hash(logic, keys(logic), of_event(logic, event)));
    }

    #[inline]
    fn remove(&mut self, bucket: usize) -> (L::Key, Instance<L>) {
        let mut entry = self.instances.table.remove(bucket).expect(FOUND);
        self.ledger.forget(&mut entry.1);
        entry
    }

    #[inline]
    fn insert(&mut self, logic: &L, binding: L::Key, mut one: Instance<L>) {
        self.ledger.update(logic, &mut one, || self.instances.hash(logic, keys(logic), of_binding(logic, &binding)));
        self.instances.insert(by(logic), (binding, one));
    }

    /// Keeps the instance of a binding that had none, unless it needs none. There must be room.
    #[inline]
    fn add(&mut self, logic: &L, event: L::Event<'_>, state: L::State) {
        if !self.ledger.is_idle(logic, &state, self.ledger.timeline.now()) {
            self.ledger.made += 1;
            self.insert(logic, logic.binding_of(event), Instance::new(state));
        }
    }

    /// The quick step of a binding that has no instance.
    #[inline]
    fn quick_first(&mut self, logic: &L, call: Call<'_, '_, L>, event: L::Event<'_>, moment: Moment) -> bool {
        if self.ledger.has_lost || self.instances.table.len() >= self.room {
            return false;
        } else if !logic.event(event).creates {
            return call.outcomes.is_empty();
        }
        let mut state = logic.initial(moment.now);
        let is_taken = instance::quick(logic, &mut state, call, moment);
        if is_taken && call.event.is_some() {
            self.add(logic, event, state);
        }
        is_taken
    }

    #[cold]
    fn expire(&mut self, logic: &L, now: Time, found: &mut Findings<'_, L>) {
        let first = found.all.len();
        while let Some((timer, hash)) = self.ledger.timers.pop_before(now) {
            let bucket = self.instances.table.find(hash, |(_, one)| one.timer == Some(timer));
            let (bucket, ledger) = (bucket.expect("a timer has an instance"), &mut self.ledger);
            let (binding, due) = self.instances.table.get_mut(bucket).expect(FOUND);
            due.timer = None;
            let mut report = |missed| ledger.report(missed, (binding.clone(), keys(logic)), found);
            instance::expire(logic, &mut due.state, now, &mut report);
            if due.has_ended && instance::deadline(logic, &due.state).is_none() {
                let (binding, ended) = self.remove(bucket);
                judge_end(logic, &mut self.ledger, &binding, &ended.state, found);
            } else {
                self.update(logic, bucket, |_| hash);
            }
        }
        sort(found, first);
    }
}

impl<L: KeyedLogic, const N: usize> Store<L> for Keyed<L, N> {
    fn new(logic: &L) -> Self {
        let room = LEAST_ROOM.min(logic.slicing().most_instances);
        Keyed {
            instances: Finder::default(),
            ledger: Ledger::new(logic),
            room,
            credit: logic.slicing().most_instances,
            swept: Time::ZERO,
            graves: 0,
        }
    }

    fn start(&mut self, _: &L, now: Time) {
        self.ledger.timeline.advance(now);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn quick(&mut self, logic: &L, call: Call<'_, '_, L>, moment: Moment) -> bool {
        let Some(event) = call.event.or_else(|| call.outcomes.first().copied()) else { return true };
        let (moment, values) = (self.arrive(moment), of_event(logic, &event));
        let is_own = |outcome| agree(logic, keys(logic), of_event(logic, outcome), values);
        if !logic.is_reversible() || self.ledger.is_overdue(logic, moment.now) || !call.outcomes.iter().all(is_own) {
            return false;
        }
        let Some(bucket) = self.instances.find(by(logic), values) else {
            return self.quick_first(logic, call, event, moment);
        };
        let is_taken = instance::quick(logic, self.state_mut(bucket), call, moment);
        if is_taken {
            self.update_after(logic, bucket, &event);
        }
        is_taken
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn decide(&mut self, logic: &L, event: L::Event<'_>, moment: Moment) -> Option<bool> {
        let moment = self.arrive(moment);
        let Some(bucket) = self.instances.find(by(logic), of_event(logic, &event)) else {
            return self.quick_first(logic, Call::event(event), event, moment).then_some(true);
        };
        let state = self.state_mut(bucket);
        let passes = !logic.has_flag(state, Flag::Full) && logic.step(state, event, moment, Mode::Guard).is_empty();
        if passes {
            self.update_after(logic, bucket, &event);
        }
        Some(passes)
    }

    #[inline]
    fn advance<'e>(&mut self, logic: &L, now: Time, found: &mut Findings<'e, L>) {
        let now = self.ledger.timeline.advance(now);
        if L::Timeline::TIMED && self.ledger.is_overdue(logic, now) {
            self.expire(logic, now, found);
        }
    }

    fn observe<'e>(&mut self, logic: &L, event: L::Event<'e>, moment: Moment, found: &mut Findings<'e, L>) {
        self.advance(logic, moment.now, found);
        let moment = self.arrive(moment);
        let finding;
        if let Some(bucket) = self.instances.find(by(logic), of_event(logic, &event)) {
            finding = instance::observe(logic, self.state_mut(bucket), event, moment);
            self.update_after(logic, bucket, &event);
        } else if self.is_crowded_out(logic, event, moment, found) {
            self.ledger.has_lost = true;
            return found.push(self.ledger.crowded(logic, Occasion::Step(event), event));
        } else if logic.event(event).creates {
            let mut state = logic.initial(moment.now);
            finding = instance::observe(logic, &mut state, event, moment);
            self.add(logic, event, state);
        } else {
            return;
        }
        if let Some(finding) = finding {
            self.ledger.report(finding, (logic.binding_of(event), keys(logic)), found);
        }
    }

    fn admits<'e>(&mut self, logic: &L, call: Call<'_, 'e, L>, moment: Moment, found: &mut Findings<'e, L>) -> bool {
        self.advance(logic, moment.now, found);
        let moment = self.arrive(moment);
        for step in call.steps().filter(|_| logic.mechanism().is_some()) {
            let refuse = |one: Subject<'_, L>, belong: &dyn Fn(&L::Event<'e>) -> bool| {
                instance::refusal(logic, one.state, call, belong, moment)
            };
            if let Some(refusal) = self.with_subject(logic, (call, step), moment.now, refuse).flatten() {
                if logic.mechanism() == Some(Mechanism::Halt) {
                    self.halt(logic, step, found);
                }
                found.push(refusal.of((logic.binding_of(step), keys(logic))));
                return false;
            } else if logic.event(step).controllable
                && self.existing(logic, &step).is_none()
                && self.is_crowded_out(logic, step, moment, found)
            {
                found.push(self.ledger.crowded(logic, Occasion::Refusal(step), step));
                return false;
            }
        }
        true
    }

    fn instance(&self, logic: &L, event: L::Event<'_>, now: Time) -> Option<L::State> {
        self.with_subject(logic, (Call::event(event), event), now, |one, _| one.state.clone())
    }

    fn outlook(&self, logic: &L, call: Call<'_, '_, L>, moment: Moment, is_alone: bool) -> Outlook {
        let moment = Moment { now: moment.now.max(self.ledger.timeline.now()), ..moment };
        let of_step = |step| {
            self.with_subject(logic, (call, step), moment.now, |one, belong| {
                outlook::of(logic, one, call, belong, moment, is_alone)
            })
        };
        // If no instance objects, the call was refused for want of room.
        call.steps().filter_map(of_step).flatten().min().unwrap_or(Outlook::Hopeless)
    }

    super::functions_of_keys!();

    #[inline]
    fn deadline(&self, _: &L) -> Option<Time> {
        self.ledger.timers.earliest()
    }

    fn verdict(&self, logic: &L) -> Verdict {
        let states = || self.instances.table.iter().map(|(_, one)| &one.state);
        self.ledger.verdict(logic, (keys(logic) == 0).then(|| states().next()).flatten(), states())
    }

    fn expect_verdicts(&mut self, logic: &L) {
        self.ledger.pending.get_or_insert(0);
        self.instances.retain(by(logic), |(_, one)| {
            self.ledger.update(logic, one, || unreachable!("its deadline has not changed"));
            true
        });
    }

    fn end(&mut self, logic: &L, ended: Keys, object: Datum<'_>, found: &mut Findings<'_, L>) {
        if ended & keys(logic) != 0 {
            self.end_object(logic, object, found);
        }
    }

    fn collect(&mut self, logic: &L, found: &mut Findings<'_, L>) {
        self.sweep(logic, found);
    }

    fn stats(&self) -> Stats {
        self.ledger.stats()
    }

    fn bindings<'s>(&'s self, logic: &'s L, visit: &mut dyn FnMut(&'s L::Key, Keys, &'s L::State)) -> Option<Time> {
        self.instances.table.iter().for_each(|(binding, one)| visit(binding, keys(logic), &one.state));
        Some(self.ledger.timeline.now())
    }

    fn finish(&self, logic: &L, found: &mut Findings<'_, L>) {
        let first = found.all.len();
        for (binding, one) in self.instances.table.iter() {
            if let Some(unfinished) = instance::unfinished(logic, &one.state, self.ledger.timeline.now()) {
                found.push(unfinished.of((binding.clone(), keys(logic))));
            }
        }
        sort(found, first);
    }
}
