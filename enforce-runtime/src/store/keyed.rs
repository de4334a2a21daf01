//! An instance for each value of a key (trace slicing, after Chen and Roșu, for one key).
//!
//! The empty binding sees the events that bind no key. A key with no instance of its own stands as the empty binding
//! does, so an instance is made as a copy of it, and is dropped whenever it comes to behave like it again.

use super::timers::{Timer, Timers};
use super::{Call, Findings, Store, instance};
use crate::failures::members;
use crate::report::{Finding, Occasion};
use crate::{Logic, Standing, Time, Timeline, Verdict};
use alloc::borrow::ToOwned;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::hash::Hash;
use hashbrown::HashMap;

/// A [`Logic`] whose events may bind a key.
pub trait KeyedLogic: Logic<Key: Hash + Ord + Borrow<Self::KeyRef>> {
    /// The key as an event holds it, so that looking it up allocates nothing.
    type KeyRef: ?Sized + Hash + Eq + ToOwned<Owned = Self::Key>;

    /// The key that the event binds.
    fn key<'a>(&self, event: &'a Self::Event<'_>) -> Option<&'a Self::KeyRef>;

    /// Whether the property has a key. The interpreter runs those without one as the empty binding alone.
    fn has_key(&self) -> bool {
        true
    }

    /// Whether some event binds no key, and so reaches every instance.
    fn has_broadcasts(&self) -> bool;

    /// Whether the property declares `creation` events.
    fn has_creation(&self) -> bool;

    /// Whether two instances are equal but for their clocks.
    fn alike(&self, one: &Self::State, other: &Self::State) -> bool;
}

/// The store of a property with a key.
#[derive(Clone)]
pub struct Keyed<L: Logic> {
    /// The empty binding. Until its trace begins, this is an instance that has seen nothing.
    base: L::State,
    base_begun: bool,
    instances: HashMap<L::Key, Instance<L>>,
    timers: Timers<L::Key>,
    timeline: L::Timeline,
    violated: bool,
}

#[derive(Clone)]
struct Instance<L: Logic> {
    state: L::State,
    timer: Option<Timer>,
}

impl<L: KeyedLogic> Keyed<L> {
    /// How many keys have an instance of their own.
    pub fn live(&self) -> usize {
        self.instances.len()
    }

    /// What a key without an instance starts from at `event`; nothing if its trace does not begin there.
    #[inline]
    fn seed(&self, logic: &L, event: L::Event<'_>, now: Time) -> Option<L::State> {
        match self.base_begun {
            true => Some(self.base.clone()),
            false => logic.event(event).creates.then(|| logic.initial(now)),
        }
    }

    /// Runs `change` on the instance of `key`, making it or dropping it as need be.
    #[inline]
    fn with_instance<R>(
        &mut self,
        logic: &L,
        (key, event): (&L::KeyRef, L::Event<'_>),
        now: Time,
        change: impl FnOnce(&mut L::State) -> R,
    ) -> Option<R> {
        let Keyed { base, base_begun, instances, timers, .. } = self;
        let redundant = |state: &L::State| is_redundant(logic, state, base, *base_begun, now);
        if let Some(Instance { state, timer }) = instances.get_mut(key) {
            let result = change(state);
            timers.set(timer, instance::deadline(logic, state), || key.to_owned());
            if timer.is_none() && redundant(state) {
                instances.remove(key);
            }
            return Some(result);
        }
        let mut state = self.seed(logic, event, now)?;
        let result = change(&mut state);
        if !is_redundant(logic, &state, &self.base, self.base_begun, now) {
            let mut timer = None;
            self.timers.set(&mut timer, instance::deadline(logic, &state), || key.to_owned());
            self.instances.insert(key.to_owned(), Instance { state, timer });
        }
        Some(result)
    }

    /// Runs `change` on every binding that an event without a key belongs to, and returns what it finds.
    fn broadcast<'e>(
        &mut self,
        logic: &L,
        event: L::Event<'_>,
        now: Time,
        mut change: impl FnMut(Option<&L::KeyRef>, &mut L::State) -> Option<Finding<'e, L>>,
    ) -> Vec<Finding<'e, L>> {
        let mut all = Vec::new();
        if self.base_begun {
            all.extend(change(None, &mut self.base));
        } else if let Some(mut base) = self.seed(logic, event, now) {
            all.extend(change(None, &mut base));
            (self.base, self.base_begun) = (base, true);
        }
        self.instances.retain(|key, Instance { state, timer }| {
            all.extend(change(Some(key.borrow()), state).map(|finding| of_key(finding, key.clone())));
            self.timers.set(timer, instance::deadline(logic, state), || key.clone());
            timer.is_some() || !is_redundant(logic, state, &self.base, self.base_begun, now)
        });
        all
    }

    #[inline]
    fn is_overdue(&self, logic: &L, now: Time) -> bool {
        logic.has_deadlines() && self.deadline(logic).is_some_and(|last| last < now)
    }

    pub(crate) fn retire(&mut self, logic: &L, key: &L::KeyRef, now: Time, found: &mut Findings<'_, L>) {
        self.advance(logic, now, found);
        if logic.has_broadcasts() {
            return;
        }
        let Some((key, Instance { state, mut timer })) = self.instances.remove_entry(key) else { return };
        self.timers.set(&mut timer, None, || key.clone());
        if let Some(unfinished) = instance::unfinished(logic, &state, self.timeline.now()) {
            self.violated = true;
            found.push(of_key(unfinished, key));
        }
    }

    /// The refusals of `call` by the bindings that it belongs to.
    fn refusals<'e>(&mut self, logic: &L, call: Call<'_, 'e, L>, now: Time) -> Vec<Finding<'e, L>> {
        let refusal = |binding: Option<&L::KeyRef>, state: &mut L::State| {
            let belongs = |event: &L::Event<'e>| logic.key(event).is_none_or(|key| Some(key) == binding);
            let outcomes = call.outcomes.iter().copied().filter(belongs);
            instance::refusal(logic, state, call.event.filter(belongs), outcomes, now)
        };
        // A trial must not begin a trace, so it runs on a seed that is kept only if it halts.
        let trial = |store: &Self, binding: Option<&L::KeyRef>, event| {
            let exists = binding.map_or(store.base_begun, |key| store.instances.contains_key(key));
            (!exists).then(|| store.seed(logic, event, now).and_then(|mut seed| refusal(binding, &mut seed)))
        };
        let halts = logic.mechanism() == Some(crate::Mechanism::Halt);
        for event in call.event.iter().chain(call.outcomes) {
            let key = logic.key(event);
            let all = match (key, trial(self, key, *event)) {
                (Some(_), Some(None)) => continue,
                (Some(key), Some(Some(why))) if !halts => Vec::from([of_key(why, key.to_owned())]),
                (Some(key), _) => {
                    let why = self.with_instance(logic, (key, *event), now, |state| refusal(Some(key), state));
                    why.flatten().map(|why| of_key(why, key.to_owned())).into_iter().collect()
                }
                (None, Some(why)) if !halts || why.is_none() => {
                    let by_key = self.instances.iter_mut().filter_map(|(key, Instance { state, .. })| {
                        refusal(Some(key.borrow()), state).map(|why| of_key(why, key.clone()))
                    });
                    why.into_iter().chain(by_key).collect()
                }
                (None, _) => self.broadcast(logic, *event, now, refusal),
            };
            if !all.is_empty() {
                return all;
            }
        }
        Vec::new()
    }
}

impl<L: KeyedLogic> Store<L> for Keyed<L> {
    fn new(logic: &L) -> Self {
        Keyed {
            base: logic.initial(Time::ZERO),
            base_begun: false,
            instances: HashMap::new(),
            timers: Timers::new(),
            timeline: L::Timeline::default(),
            violated: false,
        }
    }

    fn start(&mut self, logic: &L, now: Time) {
        let now = self.timeline.advance(now);
        if !logic.has_key() && !logic.has_creation() && !self.base_begun {
            (self.base, self.base_begun) = (logic.initial(now), true);
        }
    }

    #[inline]
    fn quick(&mut self, logic: &L, call: Call<'_, '_, L>, now: Time) -> bool {
        let now = self.timeline.advance(now);
        let (Some(event), [], false) = (call.event, call.outcomes, self.is_overdue(logic, now)) else { return false };
        match logic.key(&event) {
            Some(key) => {
                self.with_instance(logic, (key, event), now, |state| logic.quick_step(state, event, now)) != Some(false)
            }
            None => self.base_begun && self.instances.is_empty() && logic.quick_step(&mut self.base, event, now),
        }
    }

    #[inline]
    fn advance<'e>(&mut self, logic: &L, now: Time, found: &mut Findings<'e, L>) {
        let now = self.timeline.advance(now);
        if !self.is_overdue(logic, now) {
            return;
        }
        let mut all = Vec::from_iter(self.base_begun.then(|| instance::expire(logic, &mut self.base, now)).flatten());
        while let Some(key) = self.timers.pop_before(now) {
            let Instance { state, timer } = self.instances.get_mut::<L::Key>(&key).expect("a timer has an instance");
            let missed = instance::expire(logic, state, now);
            *timer = None;
            self.timers.set(timer, instance::deadline(logic, state), || key.clone());
            if timer.is_none() && is_redundant(logic, state, &self.base, self.base_begun, now) {
                self.instances.remove::<L::Key>(&key);
            }
            all.extend(missed.map(|missed| of_key(missed, key)));
        }
        self.violated = true;
        report_smallest(logic, all, found);
    }

    fn observe<'e>(&mut self, logic: &L, event: L::Event<'e>, now: Time, found: &mut Findings<'e, L>) {
        self.advance(logic, now, found);
        let now = self.timeline.advance(now);
        let step = |state: &mut L::State| instance::observe(logic, state, event, now);
        let all = match logic.key(&event) {
            Some(key) => {
                let violation = self.with_instance(logic, (key, event), now, step).flatten();
                Vec::from_iter(violation.map(|violation| of_key(violation, key.to_owned())))
            }
            None => self.broadcast(logic, event, now, |_, state| {
                (!logic.quick_step(state, event, now)).then(|| step(state)).flatten()
            }),
        };
        self.violated |= !all.is_empty();
        report_smallest(logic, all, found);
    }

    fn admits<'e>(&mut self, logic: &L, call: Call<'_, 'e, L>, now: Time, found: &mut Findings<'e, L>) -> bool {
        self.advance(logic, now, found);
        let now = self.timeline.advance(now);
        let refusals = self.refusals(logic, call, now);
        let admitted = refusals.is_empty();
        report_smallest(logic, refusals, found);
        admitted
    }

    #[inline]
    fn deadline(&self, logic: &L) -> Option<Time> {
        let base = self.base_begun.then(|| instance::deadline(logic, &self.base)).flatten();
        base.into_iter().chain(self.timers.earliest()).min()
    }

    fn verdict(&self, logic: &L) -> Verdict {
        if self.violated {
            return Verdict::Violated;
        }
        let now = self.timeline.now();
        let base = match self.base_begun {
            true => instance::verdict(logic, &self.base, now),
            // Bindings with no event are not judged, but one may yet come and break the property.
            false if logic.has_key() || logic.has_creation() => Verdict::Holding,
            false => instance::verdict(logic, &self.base, Time::ZERO),
        };
        self.instances.values().map(|one| instance::verdict(logic, &one.state, now)).fold(base, Verdict::min)
    }

    fn finish(&self, logic: &L, found: &mut Findings<'_, L>) {
        let unfinished = |state| instance::unfinished(logic, state, self.timeline.now());
        let by_key = self.instances.iter().filter_map(|(key, one)| Some(of_key(unfinished(&one.state)?, key.clone())));
        let base = self.base_begun.then(|| unfinished(&self.base)).flatten();
        report_smallest(logic, base.into_iter().chain(by_key).collect(), found);
    }
}

/// Whether a key would be judged the same without this instance.
#[inline]
fn is_redundant<L: KeyedLogic>(logic: &L, state: &L::State, base: &L::State, base_begun: bool, now: Time) -> bool {
    let reads_clocks = || (0..logic.parts()).any(|part| logic.standing(state, part, now).is(Standing::READS_CLOCKS));
    logic.alike(state, base) && (base_begun || !logic.has_creation()) && !(L::Timeline::TIMED && reads_clocks())
}

fn of_key<L: Logic>(finding: Finding<'_, L>, key: L::Key) -> Finding<'_, L> {
    Finding { key: Some(key), ..finding }
}

/// Reports in a fixed order, leaving out what a key only shares with the empty binding.
fn report_smallest<'e, L: KeyedLogic>(logic: &L, mut all: Vec<Finding<'e, L>>, found: &mut Findings<'e, L>) {
    if let [base @ Finding { key: None, .. }, by_key @ ..] = &mut all[..] {
        let failed = instance::whole_requirements(logic, base.failures.parts);
        for finding in by_key {
            let same_moment = |&part: &usize| match finding.occasion {
                Occasion::Deadline => finding.time_of(part) == base.time_of(part),
                _ => true,
            };
            let shared = members(failed).filter(same_moment).fold(0, |set, part| set | 1 << part);
            finding.failures.parts &= !shared;
        }
    }
    all.retain(|finding| !finding.failures.is_empty());
    let moment = |finding: &Finding<'e, L>| members(finding.failures.parts).map(|part| finding.time_of(part)).min();
    all.sort_by(|one, other| (moment(one), &one.key).cmp(&(moment(other), &other.key)));
    all.into_iter().for_each(|finding| found.push(finding));
}
