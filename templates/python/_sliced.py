"""The monitor of a property whose events bind different keys: trace slicing, after Chen and Rosu.

A binding has an instance only if it behaves unlike the largest instance below it, which stands for it otherwise. The
compiler has said where each event finds the instances that it can affect.
"""

from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import ClassVar, Final, Generic, NamedTuple, Protocol, Self, TypeVar

from ._agenda import Agenda
from ._core import NEVER, Cause
from ._identities import Identities, shown
from ._monitor import OBSERVE, PROBE, Handler, KeyedState, Monitor, Verdict

# An entry is a MONITOR, a MARK of when an event put to rest all that it extends, or a HALT of a binding.
MONITOR: Final = 0
MARK: Final = 1
HALT: Final = 2
# A visit may STEP entries, JOIN them with its event, FOLLOW a smaller join with one, or be refused by a HALT.
STEP: Final = 3
JOIN: Final = 4
FOLLOW: Final = 5

_MAKING: Final = 8
"""The work of making an entry, where that of looking at one is 1."""

Values = tuple[object, ...]
Step = TypeVar("Step")
Step_contra = TypeVar("Step_contra", contravariant=True)


class SlicedState(KeyedState[Step_contra], Protocol):
    def copy(self) -> Self: ...
    def rest(self) -> None: ...
    def is_awake(self, index: int) -> bool: ...
    def can_matter(self, ended: int) -> bool: ...


class Route(NamedTuple):
    keys: int
    begins: int
    mark: int
    restarts: bool
    is_guarded: bool
    first: int
    end: int


class Domain(NamedTuple):
    keys: int
    kind: int
    first: int
    end: int


class Visit(NamedTuple):
    by: int
    purpose: int
    target: int


class Slicing(NamedTuple):
    """Sets of keys are bits. A domain's first index is by all its keys."""

    routes: tuple[Route, ...]
    domains: tuple[Domain, ...]
    index_keys: tuple[int, ...]
    visits: tuple[Visit, ...]
    ids: int
    most_instances: int
    starts_idle: bool
    halts: bool
    has_deadlines: bool


class _Entry(Generic[Step]):
    __slots__ = ("asleep", "domain", "ended", "is_judged", "stamp", "state", "values")

    def __init__(self, domain: Domain, values: Values, state: SlicedState[Step], stamp: int) -> None:
        self.domain = domain
        self.values = values
        self.state = state
        self.stamp = stamp
        self.ended = 0
        self.asleep = 0
        """The indexes whose events cannot affect it, as bits."""
        self.is_judged = False


class _Finding(NamedTuple):
    requirement: int
    cause: Cause
    time: int
    keys: int
    values: Values


def _members(keys: int) -> list[int]:
    return [key for key in range(keys.bit_length()) if keys >> key & 1]


def _projection(keys: int) -> Callable[[Values], object]:
    return itemgetter(*_members(keys)) if keys else lambda _: ()


class SlicedMonitor(Monitor, Generic[Step]):
    """An instance for each binding that matters. Times are nanoseconds, and one before the latest counts as the latest."""

    _slicing: ClassVar[Slicing]

    def __init__(self, initial: Callable[[int], SlicedState[Step]], handler: Handler | None) -> None:
        super().__init__(0, handler)
        indexes = self._slicing.index_keys
        self._initial = initial
        self._fresh = initial(0)
        self._entries: dict[_Entry[Step], None] = {}
        self._project = [_projection(keys) for keys in indexes]
        self._own: list[dict[object, _Entry[Step]]] = [{} for _ in indexes]
        # For each index, the entries that are awake, then those that are asleep.
        self._groups: list[dict[object, dict[_Entry[Step], None]]] = [{} for _ in indexes * 2]
        self._agenda: Agenda[_Entry[Step]] = Agenda()
        self._identities = Identities()
        self._findings: list[_Finding] = []
        # For each event, the indexes whose entries it steps, and its other visits.
        visits = [self._slicing.visits[route.first : route.end] for route in self._slicing.routes]
        self._steps = [[visit.by for visit in own if visit.purpose == STEP] for own in visits]
        self._joins = [[visit for visit in own if visit.purpose in (JOIN, FOLLOW)] for own in visits]
        self._serial = self._work = self._sweep_at = 0
        self._has_lost = False

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of any binding. It looks at every instance."""
        if self._is_violated or self._has_lost:
            return Verdict.VIOLATED if self._is_violated else Verdict.PENDING
        monitors = [entry for entry in self._entries if entry.domain.kind == MONITOR]
        # Unless the empty binding has an instance, a new binding may yet break the property.
        best = Verdict.SATISFIED if any(entry.domain.keys == 0 for entry in monitors) else Verdict.HOLDING
        return min([best, *(entry.state.verdict(self._now) for entry in monitors)])

    @property
    def next_deadline(self) -> int | None:
        """The first time at which `advance_to` can have something to report."""
        return self._agenda.due + 1 if self._agenda.due < NEVER and not self._has_lost else None

    @property
    def live_instances(self) -> int:
        """How many entries are in memory."""
        return len(self._entries)

    def advance_to(self, now: int) -> None:
        """Lets time pass, and reports the deadlines before it."""
        self._advance(now)
        self._deliver()

    def end_object(self, target: object) -> None:
        """Says that no event will name an object again. Collecting the object does the same."""
        self._identities.end(target)
        self.advance_to(self._now)

    def end_trace(self) -> None:
        """Reports what is left pending."""
        self._advance(self._now)
        for entry in self._entries:
            if entry.domain.kind == MONITOR and not self._has_lost:
                self._judge(entry)
        self._report(-1)
        self._deliver()

    def _take(self, event: int, step: Step, values: Values, now: int) -> bool:
        if now > self._now:  # noqa: PLR1730 - `max` is several times as slow.
            self._now = now
        if self._agenda.due < self._now or self._identities.ended:
            self._advance(now)
        passes = self._slice(event, step, values)
        if self._reports:
            self._deliver()
        return passes

    def _slice(self, event: int, step: Step, values: Values) -> bool:
        slicing, live = self._slicing, len(self._entries)
        route = slicing.routes[event]
        self._work += 1
        is_crowded = 4 * live + 8 > 3 * slicing.most_instances and 16 * self._work > live
        if (self._work > self._sweep_at + 256 or is_crowded) and not self._has_lost:
            self._sweep()
        if self._has_lost:
            return self._turn_away(event, values, route.is_guarded)
        if route.is_guarded and not self._admits(event, step, values):
            return False
        self._serial += 1
        visits, touched = self._joins[event], []
        for index in self._steps[event]:
            touched += self._gather(index, values, False)
        if not touched and not visits and route.begins < 0 and route.mark < 0:
            return True
        for entry in touched:
            self._try(entry.state, step, OBSERVE, entry.domain.keys, entry.values)
            if route.restarts:
                entry.stamp = self._serial
            self._update(entry)
        stepped = len(touched)
        if route.begins >= 0 and not self._largest(route.keys, values, None):
            touched += self._extend(None, route, route.begins, step, values)
        for visit in visits:
            has_made = len(touched) > stepped
            if visit.purpose == JOIN or has_made:
                for source in self._gather(visit.by, values, has_made):
                    touched += self._extend(source, route, visit.target, step, values)
        if route.mark >= 0:
            self._stamp(slicing.domains[route.mark], values)
        self._report(event)
        if self._has_lost:
            return self._turn_away(event, values, False)
        self._settle_ended(touched)
        return True

    def _admits(self, event: int, step: Step, values: Values) -> bool:
        """Whether no binding objects to a step, and there is room for those that it may add."""
        slicing = self._slicing
        route = slicing.routes[event]
        visits = slicing.visits[route.first : route.end]
        for visit in visits:
            halt = self._first(visit.by, values) if visit.purpose == HALT else None
            if halt is not None:
                self._failures.add(0, Cause.HALTED)
                self._note(self._now, halt.domain.keys, halt.values)
                return self._report(event, True)
        growth = int(route.mark >= 0)
        if route.begins >= 0 and not self._largest(route.keys, values, None):
            self._try(self._initial(self._now), step, PROBE, route.keys, values)
            growth += 1
        for visit in visits:
            for entry in self._gather(visit.by, values, False) if visit.purpose in (STEP, JOIN) else ():
                keys, joined = entry.domain.keys | route.keys, self._joined(entry, route, values)
                if not self._is_below(entry, keys, joined, True):
                    state = self._at_rest() if self._is_marked(entry, keys, joined) else entry.state
                    self._try(state, step, PROBE, keys, joined)
                    growth += visit.purpose == JOIN
        if not self._findings:
            return len(self._entries) + growth <= slicing.most_instances or self._turn_away(event, values, True)
        self._keep_smallest()
        for finding in self._findings if slicing.halts else ():
            self._stamp(next(one for one in slicing.domains if one[:2] == (finding.keys, HALT)), finding.values)
        return self._report(event, True)

    def _turn_away(self, event: int, values: Values, may_refuse: bool) -> bool:
        self._failures.add(0, Cause.INSTANCES)
        self._note(self._now, self._slicing.routes[event].keys, values)
        return self._report(event, may_refuse)

    def _extend(self, source: _Entry[Step] | None, route: Route, target: int, step: Step, values: Values) -> Iterator[_Entry[Step]]:
        """Takes the step of a binding that has no instance, and gives it one if it then needs it."""
        domain, now = self._slicing.domains[target], self._now
        if source is None:
            state = self._initial(now)
            self._try(state, step, OBSERVE, domain.keys, values)
            is_apart = not self._is_idle(state)
        else:
            values = self._joined(source, route, values)
            if self._is_below(source, domain.keys, values, True):
                return
            is_marked = self._is_marked(source, domain.keys, values)
            state = self._at_rest() if is_marked else source.state.copy()
            self._try(state, step, OBSERVE, domain.keys, values)
            is_changed = route.restarts or not (is_marked or state.alike(source.state, now))
            is_apart = is_changed or self._is_below(source, domain.keys, values, False)
        entry = self._add(domain, values, state) if is_apart else None
        if entry is not None:
            if source is not None:
                entry.ended, entry.is_judged = source.ended, source.is_judged
                entry.stamp = self._serial if route.restarts else source.stamp
            self._update(entry)
            yield entry

    def _try(self, state: SlicedState[Step], step: Step, mode: int, keys: int, values: Values) -> None:
        if not state.step(step, self._now, mode, self._failures):
            self._note(self._now, keys, values)

    def _joined(self, entry: _Entry[Step], route: Route, values: Values) -> Values:
        return tuple(value if route.keys >> key & 1 else entry.values[key] for key, value in enumerate(values))

    def _at_rest(self) -> SlicedState[Step]:
        state = self._initial(self._now)
        state.rest()
        return state

    def _is_idle(self, state: SlicedState[Step]) -> bool:
        return self._slicing.starts_idle and state.alike(self._fresh, self._now)

    def _within(self, kind: int, keys: int, values: Values, beyond: int = -1) -> Iterator[_Entry[Step]]:
        """The entries of a kind whose bindings are part of this one, and of no other if given, from the largest."""
        for domain in reversed(self._slicing.domains):
            if domain.kind == kind and not domain.keys & ~keys and (beyond < 0 or domain.keys & ~beyond):
                entry = self._own[domain.first].get(self._project[domain.first](values))
                if entry is not None:
                    yield entry

    def _is_below(self, entry: _Entry[Step], keys: int, values: Values, must_cover: bool) -> bool:
        """Whether a binding has an instance that is not part of `entry`; if need be, one that `entry` is part of."""
        own = entry.domain.keys
        return any(not must_cover or not own & ~other.domain.keys for other in self._within(MONITOR, keys, values, own))

    def _is_marked(self, entry: _Entry[Step], keys: int, values: Values) -> bool:
        """Whether a mark has put to rest a binding that `entry` stands for."""
        return any(mark.stamp > entry.stamp for mark in self._within(MARK, keys, values, entry.domain.keys))

    def _largest(self, keys: int, values: Values, but: _Entry[Step] | None) -> list[_Entry[Step]]:
        """The largest instance whose binding is part of this one, and any that are not part of that."""
        found = [entry for entry in self._within(MONITOR, keys, values) if entry is not but]
        return found[:1] + [entry for entry in found if entry.domain.keys & ~found[0].domain.keys]

    def _first(self, index: int, values: Values) -> _Entry[Step] | None:
        key = self._project[index](values)
        return self._own[index].get(key) or next(iter(self._groups[2 * index].get(key, ())), None)

    def _gather(self, index: int, values: Values, with_asleep: bool) -> list[_Entry[Step]]:
        key = self._project[index](values)
        own = self._own[index].get(key)
        found = [own] if own is not None else list(self._groups[2 * index].get(key, ()))
        if with_asleep:
            found += self._groups[2 * index + 1].get(key, ())
        self._work += len(found)
        return found

    def _stamp(self, domain: Domain, values: Values) -> None:
        entry = self._first(domain.first, values) or self._add(domain, values, self._fresh)
        if entry is not None:
            entry.stamp = self._serial

    def _add(self, domain: Domain, values: Values, state: SlicedState[Step]) -> _Entry[Step] | None:
        if len(self._entries) >= self._slicing.most_instances:
            self._has_lost = True
            return None
        entry = _Entry(domain, values, state, self._serial)
        self._entries[entry] = None
        self._own[domain.first][self._project[domain.first](values)] = entry
        for index in range(domain.first + 1, domain.end):
            self._link(entry, index)
        self._work += _MAKING
        return entry

    def _remove(self, entry: _Entry[Step]) -> None:
        domain = entry.domain
        del self._entries[entry], self._own[domain.first][self._project[domain.first](entry.values)]
        for index in range(domain.first + 1, domain.end):
            self._unlink(entry, index)
        self._agenda.set(entry, NEVER)

    def _link(self, entry: _Entry[Step], index: int) -> None:
        groups = self._groups[2 * index + (entry.asleep >> index & 1)]
        groups.setdefault(self._project[index](entry.values), {})[entry] = None

    def _unlink(self, entry: _Entry[Step], index: int) -> None:
        groups, key = self._groups[2 * index + (entry.asleep >> index & 1)], self._project[index](entry.values)
        del groups[key][entry]
        if not groups[key]:
            del groups[key]

    def _update(self, entry: _Entry[Step]) -> None:
        """Catches up with a change to an instance."""
        if self._slicing.has_deadlines:
            self._agenda.set(entry, entry.state.deadline())
        for index in range(entry.domain.first + 1, entry.domain.end):
            if entry.state.is_awake(index) == bool(entry.asleep >> index & 1):
                self._unlink(entry, index)
                entry.asleep ^= 1 << index
                self._link(entry, index)

    def _advance(self, now: int) -> None:
        self._now, touched = max(self._now, now), []
        while self._agenda.due < self._now and not self._has_lost:
            entry, due = self._agenda.first(), self._agenda.due
            entry.state.expire(due, self._failures)
            self._note(due, entry.domain.keys, entry.values)
            self._update(entry)
            touched.append(entry)
        self._report(-1)
        while self._identities.ended:
            values = (self._identities.ended.popleft(),) * len(self._description.keys)
            for number, keys in enumerate(self._slicing.index_keys):
                if keys & self._slicing.ids and keys.bit_count() == 1 and not self._has_lost:
                    for entry in self._gather(number, values, True):
                        entry.ended |= keys
                        touched.append(entry)
        self._settle_ended(touched)

    def _settle_ended(self, touched: list[_Entry[Step]]) -> None:
        for entry in touched:
            if entry.ended and entry in self._entries:
                self._settle(entry)
        self._report(-1)

    def _sweep(self) -> None:
        """Drops the entries that can no longer change a report. The steps since the last sweep have paid for it."""
        marked, oldest = 0, NEVER
        for domain in self._slicing.domains:
            marked |= domain.keys if domain.kind == MARK else 0
        for entry in self._entries:
            if entry.domain.kind == MONITOR:
                entry.state.relax(self._now)
                self._update(entry)
                oldest = min(oldest, entry.stamp) if marked & ~entry.domain.keys else oldest
        before = -1
        while before != len(self._entries):
            before = len(self._entries)
            for entry in list(self._entries):
                if entry.domain.kind == MARK and entry.stamp < oldest:
                    self._remove(entry)
                else:
                    self._settle(entry)
        self._report(-1)
        self._work, self._sweep_at = 0, _MAKING * len(self._entries)

    def _settle(self, entry: _Entry[Step]) -> None:
        if entry.domain.kind == MONITOR:
            goes = self._is_redundant(entry) or self._is_spent(entry)
        elif entry.domain.kind == MARK:
            goes = entry.ended != 0
        else:
            goes = all(route.keys & entry.ended or not route.is_guarded for route in self._slicing.routes)
        if goes:
            self._remove(entry)

    def _is_redundant(self, entry: _Entry[Step]) -> bool:
        """Whether, without this instance, one that behaves the same would stand for its binding."""
        keys, state, now = entry.domain.keys, entry.state, self._now
        smaller = self._largest(keys, entry.values, entry)
        if len(smaller) != 1:
            return not smaller and self._is_idle(state)
        if self._is_marked(smaller[0], keys, entry.values):
            return state.alike(self._at_rest(), now)
        # The marks that it does not bind would be held against the other's stamp.
        binds_marks = all(one.kind != MARK or not one.keys & ~keys for one in self._slicing.domains)
        is_marked_alike = binds_marks or entry.stamp == smaller[0].stamp or state.alike(self._at_rest(), now)
        return is_marked_alike and state.alike(smaller[0].state, now)

    def _is_spent(self, entry: _Entry[Step]) -> bool:
        """Judges an instance if no event that can still come matters to it, and says whether it can then go."""
        if not entry.ended or entry.state.can_matter(entry.ended) or entry in self._agenda:
            return False
        self._judge(entry)
        entry.is_judged = True
        # A smaller instance that holds the same ended objects could be extended to this binding again.
        smaller = self._within(MONITOR, entry.domain.keys, entry.values)
        return all(other is entry or entry.ended & ~other.domain.keys for other in smaller)

    def _judge(self, entry: _Entry[Step]) -> None:
        if not entry.is_judged:
            entry.state.finish(self._now, self._failures)
            self._note(self._now, entry.domain.keys, entry.values)

    def _note(self, time: int, keys: int, values: Values) -> None:
        self._findings += [_Finding(*failure, time, keys, values) for failure in self._failures.causes.items()]
        self._failures.causes.clear()

    def _keep_smallest(self) -> None:
        """Of the bindings that fail a requirement together, keeps those that are smallest by inclusion."""
        projections = {keys: _projection(keys) for keys in {finding.keys for finding in self._findings}}

        def part(finding: _Finding, keys: int) -> object:
            return finding.requirement, finding.time, keys, projections[keys](finding.values)

        failed = {part(finding, finding.keys) for finding in self._findings}
        self._findings = [
            one
            for one in self._findings
            if not any(keys != one.keys and not keys & ~one.keys and part(one, keys) in failed for keys in projections)
        ]

    def _report(self, event: int, may_refuse: bool = False) -> bool:
        if not self._findings:
            return True
        self._keep_smallest()
        findings, self._findings, names = self._findings, [], self._description.keys
        violations = [
            self._violation(requirement, cause, event, time, {names[key]: shown(values[key]) for key in _members(keys)})
            for requirement, cause, time, keys, values in findings
        ]
        return self._publish(violations, may_refuse)
