//! Takes an event to the instances that bind all its keys, and makes those that it sets apart.

use super::collect::MAKING;
use super::lattice::Entry;
use super::{Links, Sliced};
use crate::Moment;
use crate::report::Occasion;
use crate::store::keys::{Hit, Values, of_event};
use crate::store::ledger::{Instance, Ledger};
use crate::store::smallest::keep_smallest;
use crate::store::{EntryKind, Findings, KeyedLogic, Keys, Purpose, Visit, event_bit, instance};

/// How a binding with no instance of its own stands before a step.
#[derive(Clone, Copy)]
pub(super) struct Source {
    /// The instance that stands for it, unless its trace has not begun.
    pub id: Option<u32>,
    /// Whether a mark has put it to rest since.
    pub is_at_rest: bool,
    /// Whether this step has made another instance below it, so that it needs one whatever its state.
    pub is_join: bool,
}

impl Source {
    pub const UNBEGUN: Source = Source { id: None, is_at_rest: false, is_join: false };
}

/// There are several largest instances below a binding.
pub(super) struct Several;

impl<L: KeyedLogic, K: Links, const N: usize, const INDEXES: usize> Sliced<L, K, N, INDEXES> {
    /// Takes a step that affects at most one instance, makes none, and is plainly fine.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn quick_step(&mut self, logic: &L, event: L::Event<'_>, moment: Moment) -> bool {
        let (route, mut only) = (logic.route(event), None);
        let (visits, mut has_own) = (logic.slicing().visits_of(route), route.begins.is_none());
        // A loop would keep the optimiser from folding the route of a known event.
        let is_plain = visits.len() <= 4
            && route.mark.is_none()
            && !route.restarts
            && self.look(logic, visits.first(), event, (&mut only, &mut has_own))
            && self.look(logic, visits.get(1), event, (&mut only, &mut has_own))
            && self.look(logic, visits.get(2), event, (&mut only, &mut has_own))
            && self.look(logic, visits.get(3), event, (&mut only, &mut has_own));
        if !is_plain || !has_own {
            return false;
        }
        let Some((id, index, hit)) = only else { return true };
        let entry = self.lattice.get_mut(id);
        let is_taken = entry.ended == 0 && logic.quick_step(&mut entry.instance.state, event, moment, false);
        if is_taken && Self::record(&mut self.ledger, logic, entry, id) {
            self.wake(logic, id);
        }
        // Last, because after this store the optimiser would load and check the entry again.
        self.lattice.remember(index, hit);
        is_taken
    }

    /// Makes one visit of a quick step, and says whether all that it finds is the `only` instance to step. `has_own`
    /// is set if that, dormant or not, has the event's own binding.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn look(
        &self,
        logic: &L,
        visit: Option<&Visit>,
        event: L::Event<'_>,
        (only, has_own): (&mut Option<(u32, u8, Hit)>, &mut bool),
    ) -> bool {
        let Some(&Visit { index, purpose }) = visit else { return true };
        if matches!(purpose, Purpose::Join { is_heeded: false, .. }) {
            return true;
        }
        let Some((first, hit)) = self.lattice.hit(logic, index, of_event(logic, &event)) else { return true };
        *has_own |= Some(logic.slicing().indexes[usize::from(index)].domain) == logic.route(event).begins;
        let mut members = self.lattice.members(logic, index, Some(first), purpose == Purpose::Halt);
        members.next().is_none()
            || purpose == Purpose::Step && only.replace((first, index, hit)).is_none() && members.next().is_none()
    }

    pub(super) fn step<'e>(&mut self, logic: &L, event: L::Event<'e>, moment: Moment, found: &mut Findings<'e, L>) {
        if !self.make_room(logic, event, moment, found) {
            self.ledger.has_lost = true;
            return found.push(self.ledger.crowded(logic, Occasion::Step(event), event));
        }
        let (route, first) = (logic.route(event), found.all.len());
        let visits = logic.slicing().visits_of(route);
        self.serial += 1;
        self.touched.truncate(0);
        for visit in visits.iter().filter(|visit| visit.purpose == Purpose::Step) {
            self.gather(logic, visit.index, event, false);
        }
        for place in 0..self.touched.len() {
            self.step_entry(logic, self.touched[place], event, moment, found);
        }
        let stepped = self.touched.len();
        if let Some(domain) = route.begins.filter(|_| self.is_unbegun(logic, event)) {
            self.extend(logic, (Source::UNBEGUN, domain), event, moment, found);
        }
        let mut has_made = self.touched.len() > stepped;
        for visit in visits {
            let Purpose::Join { target, is_heeded } = visit.purpose else { continue };
            if is_heeded || has_made {
                let sources = self.gather(logic, visit.index, event, has_made);
                for place in sources.clone() {
                    if let Some(source) = self.source(logic, self.touched[place], event) {
                        self.extend(logic, (source, target), event, moment, found);
                    }
                }
                has_made |= self.touched.len() > sources.end;
            }
        }
        if let Some(domain) = route.mark {
            self.mark(logic, domain, event, moment);
        }
        keep_smallest(logic, found, first);
        self.settle_touched(logic, found);
    }

    /// Adds to `touched` the entries of an index that agree with `event` and heed it, or `all` that agree. Those that
    /// have come to heed no event of the index are not walked again.
    #[inline]
    fn gather(&mut self, logic: &L, index: u8, event: L::Event<'_>, all: bool) -> core::ops::Range<usize> {
        let (first, start) = (self.lattice.find(logic, index, of_event(logic, &event)), self.touched.len());
        for id in self.lattice.members(logic, index, first, all) {
            self.touched.push(id);
        }
        let (bit, mut end) = (event_bit(logic.event_number(event)), start);
        self.work += self.touched.len() - start;
        for place in start..self.touched.len() {
            let id = self.touched[place];
            let heeds = logic.heeds(&self.lattice.get(id).instance.state);
            if all || heeds & bit != 0 {
                self.touched[end] = id;
                end += 1;
            } else {
                self.lattice.reorder(logic, id, index, heeds);
            }
        }
        self.touched.truncate(end);
        start..end
    }

    #[inline]
    fn step_entry<'e>(&mut self, logic: &L, id: u32, event: L::Event<'e>, moment: Moment, found: &mut Findings<'e, L>) {
        let entry = self.lattice.get_mut(id);
        if let Some(finding) = instance::observe(logic, &mut entry.instance.state, event, moment) {
            let binding = (entry.binding.clone(), self.lattice.domain(logic, id).keys);
            self.ledger.report(finding, binding, found);
        }
        if logic.route(event).restarts {
            self.stamps[id as usize] = self.serial;
        }
        self.update(logic, id);
    }

    /// Catches up with a change to an instance.
    #[inline(always)]
    pub(super) fn update(&mut self, logic: &L, id: u32) {
        if Self::record(&mut self.ledger, logic, self.lattice.get_mut(id), id) {
            self.wake(logic, id);
        }
    }

    /// Tells the ledger of a change to an entry, and says whether that may have to wake.
    #[inline(always)]
    fn record(ledger: &mut Ledger<L, N>, logic: &L, entry: &mut Entry<L, K>, id: u32) -> bool {
        ledger.update(logic, &mut entry.instance, || id.into());
        entry.may_be_dormant
    }

    #[inline(never)]
    fn wake(&mut self, logic: &L, id: u32) {
        let entry = self.lattice.get_mut(id);
        let heeds = logic.heeds(&entry.instance.state);
        entry.may_be_dormant = false;
        let [first, end] = self.lattice.domain(logic, id).indexes;
        for index in first + 1..end {
            if self.lattice.is_dormant(logic, id, index) {
                self.lattice.reorder(logic, id, index, heeds);
            }
        }
    }

    /// Whether no instance stands for the event's own binding.
    #[inline]
    pub(super) fn is_unbegun(&self, logic: &L, event: L::Event<'_>) -> bool {
        matches!(self.standing_for(logic, logic.route(event).keys, of_event(logic, &event), None), Ok(None))
    }

    /// The largest instance, `except` one, whose binding is part of this one; and whether a mark overrides it here.
    #[inline]
    pub(super) fn standing_for<'a>(
        &self,
        logic: &L,
        keys: Keys,
        values: impl Values<'a>,
        except: Option<u32>,
    ) -> Result<Option<(u32, bool)>, Several> {
        let (mut largest, mut is_at_rest) = (None::<(u32, Keys)>, false);
        let within = logic.slicing().domains.iter().filter(|domain| domain.keys & !keys == 0);
        for domain in within.clone().rev().filter(|domain| domain.kind == EntryKind::Monitor) {
            if largest.is_some_and(|(_, own)| domain.keys & !own == 0) {
                continue;
            }
            let other = self.lattice.peek(logic, domain.indexes[0], values).filter(|&id| Some(id) != except);
            if other.is_some_and(|id| largest.replace((id, domain.keys)).is_some()) {
                return Err(Several);
            }
        }
        let Some((id, own)) = largest else { return Ok(None) };
        for domain in within.filter(|domain| domain.kind == EntryKind::Mark && domain.keys & !own != 0) {
            let mark = self.lattice.peek(logic, domain.indexes[0], values);
            is_at_rest |= mark.is_some_and(|mark| self.stamps[mark as usize] > self.stamps[id as usize]);
        }
        Ok(Some((id, is_at_rest)))
    }

    /// The values of an entry's keys together with the event's.
    #[inline(always)]
    pub(super) fn joined<'a>(&'a self, logic: &'a L, id: Option<u32>, event: &'a L::Event<'_>) -> impl Values<'a> {
        let (binding, keys) = (id.map(|id| &self.lattice.get(id).binding), logic.route(*event).keys);
        move |key| match binding {
            Some(binding) if keys >> key & 1 == 0 => logic.bound_key(binding, key),
            _ => logic.event_key(event, key),
        }
    }

    /// How the binding of `id` and `event` together stands, unless a larger instance than `id` stands for it.
    pub(super) fn source(&self, logic: &L, id: u32, event: L::Event<'_>) -> Option<Source> {
        let (own, values) = (self.lattice.domain(logic, id).keys, self.joined(logic, Some(id), &event));
        let (keys, mut source) = (own | logic.route(event).keys, Source { id: Some(id), ..Source::UNBEGUN });
        for domain in logic.slicing().domains.iter().filter(|other| other.keys & !keys == 0 && other.keys & !own != 0) {
            let Some(other) = self.lattice.peek(logic, domain.indexes[0], values) else { continue };
            match domain.kind {
                EntryKind::Monitor if domain.keys & own == own => return None,
                // Had it been there before this step, so would its join with `id`.
                EntryKind::Monitor => source.is_join = true,
                EntryKind::Mark => source.is_at_rest |= self.stamps[other as usize] > self.stamps[id as usize],
                EntryKind::Halt => {}
            }
        }
        Some(source)
    }

    /// A copy of the state that `source` describes.
    pub(super) fn state_of(&self, logic: &L, source: Source, moment: Moment) -> L::State {
        match source.id {
            _ if source.is_at_rest => logic.at_rest(moment.now),
            Some(id) => self.lattice.get(id).instance.state.clone(),
            None => logic.initial(moment.now),
        }
    }

    /// Whether a binding needs an instance of its own once `event` has led from `source` to `state`.
    pub(super) fn sets_apart(
        &self,
        logic: &L,
        source: Source,
        event: L::Event<'_>,
        state: &L::State,
        moment: Moment,
    ) -> bool {
        match source.id {
            _ if source.is_join => true,
            None => !self.ledger.is_idle(logic, state, moment.now),
            Some(_) if logic.route(event).restarts => true,
            Some(_) if source.is_at_rest => false,
            Some(id) => !logic.alike(state, &self.lattice.get(id).instance.state, moment.now),
        }
    }

    pub(super) fn binding(&self, logic: &L, source: Source, event: L::Event<'_>) -> L::Key {
        let mut binding = source.id.map_or_else(|| logic.unbound(), |id| self.lattice.get(id).binding.clone());
        logic.bind(&mut binding, event);
        binding
    }

    /// Takes the step of a binding that has no instance, and gives it one in `domain` if it then needs it.
    #[inline]
    fn extend<'e>(
        &mut self,
        logic: &L,
        (source, domain): (Source, u8),
        event: L::Event<'e>,
        moment: Moment,
        found: &mut Findings<'e, L>,
    ) {
        let mut state = self.state_of(logic, source, moment);
        if let Some(finding) = instance::observe(logic, &mut state, event, moment) {
            let binding = (self.binding(logic, source, event), logic.slicing().domains[usize::from(domain)].keys);
            self.ledger.report(finding, binding, found);
        }
        if !self.sets_apart(logic, source, event, &state, moment) {
            return;
        }
        let id = self.add(logic, domain, self.binding(logic, source, event), state);
        if let Some(parent) = source.id {
            let (ended, has_ended) = (self.lattice.get(parent).ended, self.lattice.get(parent).instance.has_ended);
            let entry = self.lattice.get_mut(id);
            (entry.ended, entry.instance.has_ended) = (ended, has_ended);
            if self.stamps.len() > id as usize && !logic.route(event).restarts {
                self.stamps[id as usize] = self.stamps[parent as usize];
            }
        }
        self.ledger.made += 1;
        self.update(logic, id);
        self.touched.push(id);
    }

    /// Adds an entry of any kind, stamped with this step.
    #[inline]
    pub(super) fn add(&mut self, logic: &L, domain: u8, binding: L::Key, state: L::State) -> u32 {
        let id = self.lattice.insert(logic, domain, binding, Instance::new(state));
        if logic.slicing().domains.iter().any(|domain| domain.kind == EntryKind::Mark) {
            if self.stamps.len() == id as usize {
                self.stamps.push(0);
            }
            self.stamps[id as usize] = self.serial;
        }
        self.work += MAKING;
        id
    }

    fn mark(&mut self, logic: &L, domain: u8, event: L::Event<'_>, moment: Moment) {
        let index = logic.slicing().domains[usize::from(domain)].indexes[0];
        match self.lattice.find(logic, index, of_event(logic, &event)) {
            Some(mark) => self.stamps[mark as usize] = self.serial,
            None => _ = self.add(logic, domain, logic.binding_of(event), logic.initial(moment.now)),
        }
    }
}
