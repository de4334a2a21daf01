package enforce;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The monitor of a property whose events bind different keys: trace slicing, after Chen and Rosu.
 * A binding has an instance only if it behaves unlike the largest instance below it, which stands for it otherwise.
 */
public abstract class SlicedMonitor<S extends SlicedMonitor.SlicedState<S, E>, E> extends Monitor {
    interface SlicedState<TState, TStep> extends KeyedState<TState, TStep> {
        TState copy();
        void rest();
        boolean isAwake(int index);
        boolean canMatter(int ended);
    }

    /** An entry is an instance, a mark of when an event put to rest all that it extends, or a halt of a binding. */
    enum Kind { MONITOR, MARK, HALT }

    /** A visit steps entries, joins them with its event, follows a smaller join with one, or finds a halt. */
    enum Purpose { STEP, JOIN, FOLLOW, HALT }

    /** Where one event goes. Sets of keys are bits. */
    static final class Route {
        final int keys, begins, mark, first, end;
        final boolean restarts, isGuarded;

        Route(int keys, int begins, int mark, boolean restarts, boolean isGuarded, int first, int end) {
            this.keys = keys;
            this.begins = begins;
            this.mark = mark;
            this.restarts = restarts;
            this.isGuarded = isGuarded;
            this.first = first;
            this.end = end;
        }
    }

    /** The entries of one kind that bind the same keys. Its first index is by all of them. */
    static final class Domain {
        final int keys, first, end;
        final Kind kind;

        Domain(int keys, Kind kind, int first, int end) {
            this.keys = keys;
            this.kind = kind;
            this.first = first;
            this.end = end;
        }
    }

    static final class Visit {
        final int index, target;
        final Purpose purpose;

        Visit(int index, Purpose purpose, int target) {
            this.index = index;
            this.purpose = purpose;
            this.target = target;
        }
    }

    /** What the compiler decided about the keys. */
    static final class Slicing {
        Route[] routes;
        Domain[] domains;
        Visit[] visits;
        int[] indexKeys;
        int ids, mostInstances;
        boolean startsIdle, halts, hasDeadlines;
    }

    final class Entry extends Agenda.Item {
        Domain domain;
        Object[] values;
        S state;
        long stamp;
        int ended, place;
        boolean isJudged;
        /** For each index of its domain. */
        List<Index.Link<Entry>> links;
    }

    private static final class Finding {
        int requirement, keys;
        Cause cause;
        long time;
        Object[] values;

        Object part(int some) {
            return new Binding(requirement, time, Binding.part(values, some));
        }
    }

    /** The work of making an entry, where that of looking at one is 1. */
    private static final int MAKING = 8;

    private final Slicing slicing;
    private final List<Entry> entries = new ArrayList<>();
    private final List<Index<Entry>> indexes = new ArrayList<>();
    private final Agenda<Entry> agenda = new Agenda<>();
    private final Identities identities = new Identities();
    private final List<Finding> findings = new ArrayList<>();
    /** The entries that the step in hand has changed or made. */
    private final List<Entry> touched = new ArrayList<>();
    private final S fresh;
    private long serial, work, sweepAt;
    private boolean hasLost;

    SlicedMonitor(Core.Description description, Slicing slicing, S fresh, Consumer<Violation> handler) {
        super(description, 0, handler);
        this.slicing = slicing;
        this.fresh = fresh;
        for (int keys : slicing.indexKeys) {
            indexes.add(new Index<>(keys, indexes.size(), slicing.indexKeys.length));
        }
    }

    @Override
    public final Verdict verdict() {
        Verdict worst = isViolated ? Verdict.VIOLATED : hasLost ? Verdict.PENDING : Verdict.SATISFIED;
        boolean canGrow = true;
        for (Entry entry : entries) {
            if (entry.domain.kind == Kind.MONITOR) {
                Verdict own = entry.state.verdict(clock);
                worst = own.compareTo(worst) < 0 ? own : worst;
                canGrow &= entry.domain.keys != 0;
            }
        }
        // Unless the empty binding has an instance, a new binding may yet break the property.
        return canGrow && worst == Verdict.SATISFIED ? Verdict.HOLDING : worst;
    }

    @Override
    public final long nextDeadline() {
        return hasLost ? Core.NEVER : Core.after(agenda.due, 1);
    }

    /** How many entries are in memory. */
    public final int liveInstances() {
        return entries.size();
    }

    @Override
    public final void advanceTo(long now) {
        advance(now);
        deliverAll();
    }

    /** Says that no event will name an object again. Collecting the object does the same. */
    public final void endObject(Object target) {
        end(identities.end(target));
        deliverAll();
    }

    @Override
    public final void endTrace() {
        advance(clock);
        for (Entry entry : entries) {
            if (entry.domain.kind == Kind.MONITOR && !hasLost) {
                judge(entry);
            }
        }
        file(-1, false);
        deliverAll();
    }

    abstract S initial(long now);

    final Object identify(Object target) {
        return identities.of(target);
    }

    final boolean takeStep(int number, E step, Object[] values, long now) {
        advance(now);
        boolean passes = slice(number, step, values);
        deliverAll();
        return passes;
    }

    private boolean slice(int number, E step, Object[] values) {
        Route route = slicing.routes[number];
        work++;
        boolean isCrowded = 4L * entries.size() + 8 > 3L * slicing.mostInstances && 16 * work > entries.size();
        if ((work > sweepAt + 256 || isCrowded) && !hasLost) {
            sweep();
        }
        if (hasLost) {
            return turnAway(number, values, route.isGuarded);
        }
        if (route.isGuarded && !admits(number, step, values)) {
            return false;
        }
        serial++;
        int place = route.first;
        for (; place < route.end && slicing.visits[place].purpose == Purpose.STEP; place++) {
            gather(slicing.visits[place].index, values, false, touched);
        }
        if (touched.isEmpty() && place == route.end && route.begins < 0 && route.mark < 0) {
            return true;
        }
        for (Entry entry : touched) {
            attempt(entry.state, step, Mode.OBSERVE, entry.domain.keys, entry.values);
            entry.stamp = route.restarts ? serial : entry.stamp;
            update(entry);
        }
        int stepped = touched.size();
        if (route.begins >= 0 && largest(route.keys, values, null).isEmpty()) {
            extend(null, route, slicing.domains[route.begins], step, values);
        }
        for (; place < route.end; place++) {
            Visit visit = slicing.visits[place];
            boolean hasMade = touched.size() > stepped;
            if (visit.purpose == Purpose.JOIN || (visit.purpose == Purpose.FOLLOW && hasMade)) {
                for (Entry source : gather(visit.index, values, hasMade, new ArrayList<Entry>())) {
                    extend(source, route, slicing.domains[visit.target], step, joined(source, route, values));
                }
            }
        }
        if (route.mark >= 0) {
            restamp(slicing.domains[route.mark], values);
        }
        file(number, false);
        if (hasLost) {
            touched.clear();
            return turnAway(number, values, false);
        }
        settleEnded();
        return true;
    }

    /** Whether no binding objects to a step, and there is room for those that it may add. */
    private boolean admits(int number, E step, Object[] values) {
        Route route = slicing.routes[number];
        for (int place = route.first; place < route.end; place++) {
            if (slicing.visits[place].purpose == Purpose.HALT) {
                List<Entry> halts = gather(slicing.visits[place].index, values, false, new ArrayList<Entry>());
                if (!halts.isEmpty()) {
                    failures.add(0, Cause.HALTED);
                    note(clock, halts.get(0).domain.keys, halts.get(0).values);
                    return file(number, true);
                }
            }
        }
        int growth = route.mark >= 0 ? 1 : 0;
        if (route.begins >= 0 && largest(route.keys, values, null).isEmpty()) {
            attempt(initial(clock), step, Mode.PROBE, route.keys, values);
            growth++;
        }
        for (int place = route.first; place < route.end; place++) {
            Visit visit = slicing.visits[place];
            if (visit.purpose != Purpose.STEP && visit.purpose != Purpose.JOIN) {
                continue;
            }
            for (Entry entry : gather(visit.index, values, false, new ArrayList<Entry>())) {
                int keys = entry.domain.keys | route.keys;
                Object[] both = joined(entry, route, values);
                if (!isBelow(entry, keys, both, entry.domain.keys)) {
                    attempt(isMarked(entry, keys, both) ? atRest() : entry.state, step, Mode.PROBE, keys, both);
                    growth += visit.purpose == Purpose.JOIN ? 1 : 0;
                }
            }
        }
        if (findings.isEmpty()) {
            return entries.size() + growth <= slicing.mostInstances || turnAway(number, values, true);
        }
        keepSmallest();
        for (Finding finding : findings) {
            for (Domain domain : slicing.domains) {
                if (domain.kind == Kind.HALT && domain.keys == finding.keys) {
                    restamp(domain, finding.values);
                }
            }
        }
        return file(number, true);
    }

    private boolean turnAway(int number, Object[] values, boolean mayRefuse) {
        failures.add(0, Cause.INSTANCES);
        note(clock, slicing.routes[number].keys, values);
        return file(number, mayRefuse);
    }

    /** Takes the step of a binding that has no instance, and gives it one if it then needs it. */
    private void extend(Entry source, Route route, Domain domain, E step, Object[] values) {
        if (source != null && isBelow(source, domain.keys, values, source.domain.keys)) {
            return;
        }
        boolean rests = source != null && isMarked(source, domain.keys, values);
        S state = source == null ? initial(clock) : rests ? atRest() : source.state.copy();
        attempt(state, step, Mode.OBSERVE, domain.keys, values);
        boolean isApart = source == null
            ? !isIdle(state)
            : route.restarts || !(rests || state.alike(source.state, clock)) || isBelow(source, domain.keys, values, 0);
        Entry entry = isApart ? enter(domain, values, state) : null;
        if (entry == null) {
            return;
        }
        if (source != null) {
            entry.ended = source.ended;
            entry.isJudged = source.isJudged;
            entry.stamp = route.restarts ? serial : source.stamp;
        }
        update(entry);
        touched.add(entry);
    }

    private void attempt(S state, E step, Mode mode, int keys, Object[] values) {
        if (!state.step(step, clock, mode, failures)) {
            note(clock, keys, values);
        }
    }

    private Object[] joined(Entry entry, Route route, Object[] values) {
        Object[] both = new Object[values.length];
        for (int key = 0; key < values.length; key++) {
            both[key] = (route.keys >> key & 1) != 0 ? values[key] : entry.values[key];
        }
        return both;
    }

    private S atRest() {
        S state = initial(clock);
        state.rest();
        return state;
    }

    private boolean isIdle(S state) {
        return slicing.startsIdle && state.alike(fresh, clock);
    }

    /** The entry of a domain, if that is of this kind, is within some keys, and is not within others; or null. */
    private Entry within(Domain domain, Kind kind, int keys, Object[] values, int beyond) {
        boolean fits = domain.kind == kind && (domain.keys & ~keys) == 0 && (beyond < 0 || (domain.keys & ~beyond) != 0);
        return fits ? indexes.get(domain.first).first(values) : null;
    }

    /** Whether a binding has an instance that is not part of an entry, and that binds all the needed keys. */
    private boolean isBelow(Entry entry, int keys, Object[] values, int needed) {
        for (Domain domain : slicing.domains) {
            if ((needed & ~domain.keys) == 0 && within(domain, Kind.MONITOR, keys, values, entry.domain.keys) != null) {
                return true;
            }
        }
        return false;
    }

    /** Whether a mark has put to rest a binding that an entry stands for. */
    private boolean isMarked(Entry entry, int keys, Object[] values) {
        for (Domain domain : slicing.domains) {
            Entry mark = within(domain, Kind.MARK, keys, values, entry.domain.keys);
            if (mark != null && mark.stamp > entry.stamp) {
                return true;
            }
        }
        return false;
    }

    /** The largest instance, but one, whose binding is part of this one, and any that are not part of that. */
    private List<Entry> largest(int keys, Object[] values, Entry but) {
        List<Entry> found = new ArrayList<>();
        for (int place = slicing.domains.length - 1; place >= 0; place--) {
            Entry entry = within(slicing.domains[place], Kind.MONITOR, keys, values, found.isEmpty() ? -1 : found.get(0).domain.keys);
            if (entry != null && entry != but) {
                found.add(entry);
            }
        }
        return found;
    }

    private List<Entry> gather(int number, Object[] values, boolean withAsleep, List<Entry> found) {
        indexes.get(number).gather(values, withAsleep, found);
        work += found.size();
        return found;
    }

    private void restamp(Domain domain, Object[] values) {
        Entry entry = within(domain, domain.kind, domain.keys, values, -1);
        if (entry == null) {
            enter(domain, values, fresh);
        } else {
            entry.stamp = serial;
        }
    }

    private Entry enter(Domain domain, Object[] values, S state) {
        if (entries.size() >= slicing.mostInstances) {
            hasLost = true;
            return null;
        }
        Entry entry = new Entry();
        entry.domain = domain;
        entry.values = values;
        entry.state = state;
        entry.stamp = serial;
        entry.place = entries.size();
        entry.links = new ArrayList<>(domain.end - domain.first);
        entries.add(entry);
        for (int index = domain.first; index < domain.end; index++) {
            entry.links.add(indexes.get(index).add(values, entry));
        }
        work += MAKING;
        return entry;
    }

    private void drop(Entry entry) {
        Entry last = entries.get(entries.size() - 1);
        entries.set(entry.place, last);
        entries.remove(entries.size() - 1);
        last.place = entry.place;
        entry.place = -1;
        for (int index = entry.domain.first; index < entry.domain.end; index++) {
            indexes.get(index).remove(entry.links.get(index - entry.domain.first));
        }
        agenda.schedule(entry, Core.NEVER, 0);
    }

    /** Catches up with a change to an instance. */
    private void update(Entry entry) {
        if (slicing.hasDeadlines) {
            agenda.schedule(entry, entry.state.deadline(), 0);
        }
        for (int index = entry.domain.first + 1; index < entry.domain.end; index++) {
            entry.links.get(index - entry.domain.first).setAwake(entry.state.isAwake(index));
        }
    }

    private void advance(long now) {
        clock = Math.max(clock, now);
        if (agenda.due < clock && !hasLost) {
            expire();
        }
        Object collected;
        while (slicing.ids != 0 && (collected = identities.nextCollected()) != null) {
            end(collected);
        }
    }

    private void expire() {
        while (agenda.due < clock) {
            Entry entry = agenda.first();
            entry.state.expire(entry.due, failures);
            note(entry.due, entry.domain.keys, entry.values);
            update(entry);
            touched.add(entry);
        }
        file(-1, false);
        settleEnded();
    }

    private void end(Object identity) {
        Object[] values = new Object[description.keys.length];
        for (int key = 0; key < values.length && identity != null && !hasLost; key++) {
            values[key] = identity;
            for (int index = 0; index < indexes.size(); index++) {
                if (indexes.get(index).keys == 1 << key) {
                    for (Entry entry : gather(index, values, true, new ArrayList<Entry>())) {
                        entry.ended |= 1 << key;
                        touched.add(entry);
                    }
                }
            }
        }
        settleEnded();
    }

    private void settleEnded() {
        for (Entry entry : touched) {
            if (entry.ended != 0 && entry.place >= 0) {
                settle(entry);
            }
        }
        touched.clear();
        file(-1, false);
    }

    /** Drops the entries that can no longer change a report. The steps since the last sweep have paid for it. */
    private void sweep() {
        int marked = 0;
        long oldest = Core.NEVER;
        for (Domain domain : slicing.domains) {
            marked |= domain.kind == Kind.MARK ? domain.keys : 0;
        }
        for (Entry entry : entries) {
            if (entry.domain.kind == Kind.MONITOR) {
                entry.state.relax(clock);
                update(entry);
                oldest = (marked & ~entry.domain.keys) != 0 ? Math.min(oldest, entry.stamp) : oldest;
            }
        }
        for (int before = -1; before != entries.size();) {
            before = entries.size();
            for (int place = before - 1; place >= 0; place--) {
                Entry entry = entries.get(place);
                if (entry.domain.kind == Kind.MARK && entry.stamp < oldest) {
                    drop(entry);
                } else {
                    settle(entry);
                }
            }
        }
        file(-1, false);
        work = 0;
        sweepAt = (long) MAKING * entries.size();
    }

    private void settle(Entry entry) {
        boolean goes = entry.domain.kind == Kind.MONITOR ? isRedundant(entry) || isSpent(entry) : entry.ended != 0;
        for (Route route : slicing.routes) {
            goes &= entry.domain.kind != Kind.HALT || (route.keys & entry.ended) != 0 || !route.isGuarded;
        }
        if (goes) {
            drop(entry);
        }
    }

    /** Whether, without this instance, one that behaves the same would stand for its binding. */
    private boolean isRedundant(Entry entry) {
        List<Entry> smaller = largest(entry.domain.keys, entry.values, entry);
        if (smaller.size() != 1) {
            return smaller.isEmpty() && isIdle(entry.state);
        }
        if (isMarked(smaller.get(0), entry.domain.keys, entry.values)) {
            return entry.state.alike(atRest(), clock);
        }
        // The marks that it does not bind would be held against the other's stamp.
        boolean bindsMarks = true;
        for (Domain domain : slicing.domains) {
            bindsMarks &= domain.kind != Kind.MARK || (domain.keys & ~entry.domain.keys) == 0;
        }
        boolean isMarkedAlike = bindsMarks || entry.stamp == smaller.get(0).stamp || entry.state.alike(atRest(), clock);
        return isMarkedAlike && entry.state.alike(smaller.get(0).state, clock);
    }

    /** Judges an instance if no event that can still come matters to it, and says whether it can then go. */
    private boolean isSpent(Entry entry) {
        if (entry.ended == 0 || entry.state.canMatter(entry.ended) || entry.due != Core.NEVER) {
            return false;
        }
        judge(entry);
        entry.isJudged = true;
        // A smaller instance that holds the same ended objects could be extended to this binding again.
        for (Domain domain : slicing.domains) {
            if (domain != entry.domain && (entry.ended & ~domain.keys) == 0
                && within(domain, Kind.MONITOR, entry.domain.keys, entry.values, -1) != null) {
                return false;
            }
        }
        return true;
    }

    private void judge(Entry entry) {
        if (!entry.isJudged) {
            entry.state.finish(clock, failures);
            note(clock, entry.domain.keys, entry.values);
        }
    }

    private void note(long time, int keys, Object[] values) {
        for (int place = 0; place < failures.size; place++) {
            Finding finding = new Finding();
            finding.requirement = failures.requirements[place];
            finding.cause = failures.causes[place];
            finding.time = time;
            finding.keys = keys;
            finding.values = values;
            findings.add(finding);
        }
        failures.size = 0;
    }

    /** Of the bindings that fail a requirement together, keeps those that are smallest by inclusion. */
    private void keepSmallest() {
        if (findings.size() < 2) {
            return;
        }
        Set<Object> failed = new HashSet<>();
        for (Finding finding : findings) {
            failed.add(finding.part(finding.keys));
        }
        for (Domain domain : slicing.domains) {
            int keys = domain.keys;
            findings.removeIf(one -> keys != one.keys && (keys & ~one.keys) == 0 && failed.contains(one.part(keys)));
        }
    }

    private boolean file(int number, boolean mayRefuse) {
        if (findings.isEmpty()) {
            return true;
        }
        keepSmallest();
        List<Violation> violations = new ArrayList<>();
        for (Finding one : findings) {
            Map<String, Object> keys = Binding.show(description.keys, one.values, one.keys);
            violations.add(new Violation(description, one.requirement, one.cause, number, one.time, keys));
        }
        findings.clear();
        return publishAll(violations, mayRefuse);
    }
}
