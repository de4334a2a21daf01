package enforce;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The monitor of a property whose events all bind the same keys: a map of instances.
 * An instance goes as soon as a step leaves it like a new one. Those that time has made so go in a sweep.
 */
public abstract class DirectMonitor<S extends DirectMonitor.DirectState<S, E>, E> extends Monitor {
    interface DirectState<TState, TStep> extends KeyedState<TState, TStep> {
        boolean begins(int eventNumber);
    }

    /** What an instance also is, if it can have a deadline. */
    static class Timer extends Agenda.Item {
        Object key;
        /** Whether its object has ended, so that the instance stays only to report a deadline. */
        boolean hasEnded;
    }

    int mostInstances;
    boolean hasIds, startsIdle, halts, hasDeadlines;

    private final Map<Object, S> instances = new HashMap<>();
    private final Set<Object> halted = new HashSet<>();
    private final Agenda<Timer> agenda = new Agenda<>();
    private final Identities identities = new Identities();
    private final S fresh;
    private int made, swept;
    private boolean hasLost;

    DirectMonitor(Core.Description description, S fresh, Consumer<Violation> handler) {
        super(description, 0, handler);
        this.fresh = fresh;
    }

    @Override
    public final Verdict verdict() {
        // A new binding may yet break the property.
        boolean canGrow = description.keys.length > 0 || instances.isEmpty();
        Verdict worst = isViolated ? Verdict.VIOLATED : hasLost ? Verdict.PENDING : canGrow ? Verdict.HOLDING : Verdict.SATISFIED;
        for (S state : instances.values()) {
            Verdict own = state.verdict(clock);
            worst = own.compareTo(worst) < 0 ? own : worst;
        }
        return worst;
    }

    @Override
    public final long nextDeadline() {
        return Core.after(agenda.due, 1);
    }

    /** How many bindings are in memory. */
    public final int liveInstances() {
        return instances.size() + halted.size();
    }

    @Override
    public final void advanceTo(long now) {
        advance(now);
        deliverAll();
    }

    /** Says that no event will name an object again. Collecting the object does the same. */
    public final void endObject(Object target) {
        Object identity = identities.end(target);
        if (identity != null) {
            end(identity);
        }
        deliverAll();
    }

    @Override
    public final void endTrace() {
        advance(clock);
        instances.forEach(this::judge);
        deliverAll();
    }

    abstract S initial(long now);

    final Object identify(Object target) {
        return identities.of(target);
    }

    /** The instance of a key. It is looked up apart from the step, so that the key's box stays off the heap. */
    final S known(Object key) {
        return instances.get(key);
    }

    final boolean takeStep(int number, E step, Object key, long now, Mode mode) {
        advance(now);
        if (halts && mode == Mode.GUARD && halted.contains(key)) {
            return turnAway(number, key, mode, Cause.HALTED);
        }
        S state = instances.get(key);
        if (state != null) {
            state.step(step, clock, mode, failures);
            return afterStep(number, key, state, mode);
        } else if (hasLost) {
            return turnAway(number, key, mode, Cause.INSTANCES);
        }
        boolean passes = true;
        if (fresh.begins(number)) {
            state = initial(clock);
            passes = state.step(step, clock, mode, failures) || fileStep(number, key, mode);
            if (passes && !isIdle(state)) {
                if (!hasRoom()) {
                    hasLost = mode != Mode.GUARD;
                    return turnAway(number, key, mode, Cause.INSTANCES);
                }
                instances.put(key, state);
                watch(key, state);
            }
        }
        deliverAll();
        return passes;
    }

    /** Catches up with the step of an instance, and says whether it passes. */
    final boolean afterStep(int number, Object key, S state, Mode mode) {
        update(key, state);
        boolean passes = failures.size == 0 || fileStep(number, key, mode);
        deliverAll();
        return passes;
    }

    private boolean fileStep(int number, Object key, Mode mode) {
        boolean passes = fileFailures(number, clock, named(key), mode == Mode.GUARD);
        if (!passes && halts) {
            if (instances.containsKey(key) || hasRoom()) {
                halted.add(key);
            } else {
                hasLost = true;
            }
        }
        return passes;
    }

    private boolean turnAway(int number, Object key, Mode mode, Cause cause) {
        failures.add(0, cause);
        boolean passes = fileFailures(number, clock, named(key), mode == Mode.GUARD);
        deliverAll();
        return passes;
    }

    private boolean isIdle(S state) {
        return startsIdle && state.alike(fresh, clock);
    }

    private void update(Object key, S state) {
        if (isIdle(state)) {
            instances.remove(key);
        }
        watch(key, state);
    }

    private void watch(Object key, S state) {
        if (hasDeadlines) {
            ((Timer) state).key = key;
            agenda.schedule((Timer) state, state.deadline(), 0);
        }
    }

    /** Whether one more binding fits, if need be after a sweep, which those that are made pay for. */
    private boolean hasRoom() {
        if (++made > (liveInstances() >= mostInstances ? swept / 512 : swept + 64)) {
            instances.values().removeIf(state -> {
                state.relax(clock);
                return isIdle(state);
            });
            made = 0;
            swept = instances.size();
        }
        return liveInstances() < mostInstances;
    }

    private void advance(long now) {
        clock = Math.max(clock, now);
        while (agenda.due < clock) {
            Timer timer = agenda.first();
            S state = instances.get(timer.key);
            state.expire(timer.due, failures);
            fileFailures(-1, timer.due, named(timer.key), false);
            update(timer.key, state);
            if (timer.hasEnded) {
                end(timer.key);
            }
        }
        Object collected;
        while (hasIds && (collected = identities.nextCollected()) != null) {
            end(collected);
        }
    }

    private void end(Object key) {
        halted.remove(key);
        S state = instances.get(key);
        if (state instanceof Timer && ((Timer) state).due != Core.NEVER) {
            ((Timer) state).hasEnded = true;
        } else if (state != null) {
            judge(key, instances.remove(key));
        }
    }

    private void judge(Object key, S state) {
        state.finish(clock, failures);
        if (failures.size > 0) {
            fileFailures(-1, clock, named(key), false);
        }
    }

    private Map<String, Object> named(Object key) {
        return Binding.show(description.keys, key instanceof Binding ? ((Binding) key).values : new Object[] {key}, -1);
    }
}
