using System;
using System.Collections.Generic;

namespace Enforce
{
    /// <summary>
    /// The monitor of a property whose events bind different keys: trace slicing, after Chen and Rosu.
    /// A binding has an instance only if it behaves unlike the largest instance below it, which stands for it otherwise.
    /// </summary>
    internal abstract class SlicedMonitor<S, E> : MonitorBase where S : SlicedMonitor<S, E>.ISlicedState<S, E>
    {
        public interface ISlicedState<TState, TStep> : IKeyedState<TState, TStep>
        {
            TState Copy();
            void Rest();
            bool IsAwake(int index);
            bool CanMatter(int ended);
        }

        /// <summary>An entry is an instance, a mark of when an event put to rest all that it extends, or a halt of a binding.</summary>
        public enum Kind { Monitor, Mark, Halt }

        /// <summary>A visit steps entries, joins them with its event, follows a smaller join with one, or finds a halt.</summary>
        public enum Purpose { Step, Join, Follow, Halt }

        /// <summary>Where one event goes. Sets of keys are bits.</summary>
        public sealed class Route
        {
            public readonly int keys, begins, mark, first, end;
            public readonly bool restarts, isGuarded;

            public Route(int keys, int begins, int mark, bool restarts, bool isGuarded, int first, int end)
            {
                this.keys = keys;
                this.begins = begins;
                this.mark = mark;
                this.restarts = restarts;
                this.isGuarded = isGuarded;
                this.first = first;
                this.end = end;
            }
        }

        /// <summary>The entries of one kind that bind the same keys. Its first index is by all of them.</summary>
        public sealed class Domain
        {
            public readonly int keys, first, end;
            public readonly Kind kind;

            public Domain(int keys, Kind kind, int first, int end)
            {
                this.keys = keys;
                this.kind = kind;
                this.first = first;
                this.end = end;
            }
        }

        public sealed class Visit
        {
            public readonly int index, target;
            public readonly Purpose purpose;

            public Visit(int index, Purpose purpose, int target)
            {
                this.index = index;
                this.purpose = purpose;
                this.target = target;
            }
        }

        /// <summary>What the compiler decided about the keys.</summary>
        public sealed class Slicing
        {
            public Route[] routes;
            public Domain[] domains;
            public Visit[] visits;
            public int[] indexKeys;
            public int ids, mostInstances;
            public bool startsIdle, halts, hasDeadlines;
        }

        private sealed class Entry : AgendaItem
        {
            public Domain domain;
            public object[] values;
            public S state;
            public long stamp;
            public int ended, place;
            public bool isJudged;
            /// <summary>For each index of its domain.</summary>
            public Index.Link[] links;
        }

        private sealed class Finding
        {
            public int requirement, keys;
            public Cause cause;
            public long time;
            public object[] values;

            public object Part(int some)
            {
                return new Binding(requirement, time, Binding.Part(values, some));
            }
        }

        /// <summary>The work of making an entry, where that of looking at one is 1.</summary>
        private const int Making = 8;

        private readonly Slicing slicing;
        private readonly List<Entry> entries = new List<Entry>();
        private readonly List<Index> indexes = new List<Index>();
        private readonly Agenda<Entry> agenda = new Agenda<Entry>();
        private readonly Identities identities = new Identities();
        private readonly List<Finding> findings = new List<Finding>();
        /// <summary>The entries that the step in hand has changed or made.</summary>
        private readonly List<Entry> touched = new List<Entry>();
        private readonly S fresh;
        private long serial, work, sweepAt;
        private bool hasLost;

        public SlicedMonitor(Core.Description description, Slicing slicing, S fresh, Action<Violation> handler)
            : base(description, 0, handler)
        {
            this.slicing = slicing;
            this.fresh = fresh;
            foreach (int keys in slicing.indexKeys)
            {
                indexes.Add(new Index { keys = keys, number = indexes.Count, indexes = slicing.indexKeys.Length });
            }
        }

        public override Verdict CurrentVerdict()
        {
            Verdict worst = isViolated ? Verdict.Violated : hasLost ? Verdict.Pending : Verdict.Satisfied;
            bool canGrow = true;
            foreach (Entry entry in entries)
            {
                if (entry.domain.kind == Kind.Monitor)
                {
                    Verdict own = entry.state.Verdict(clock);
                    worst = own < worst ? own : worst;
                    canGrow &= entry.domain.keys != 0;
                }
            }
            // Unless the empty binding has an instance, a new binding may yet break the property.
            return canGrow && worst == Verdict.Satisfied ? Verdict.Holding : worst;
        }

        public override long NextDeadline()
        {
            return hasLost ? Core.Never : Core.After(agenda.due, 1);
        }

        /// <summary>How many entries are in memory.</summary>
        public int LiveInstances()
        {
            return entries.Count;
        }

        public override void AdvanceTo(long now)
        {
            Advance(now);
            DeliverAll();
        }

        /// <summary>Says that no event will name an object again. Collecting the object does the same.</summary>
        public void EndObject(object target)
        {
            End(identities.End(target));
            DeliverAll();
        }

        public override void EndTrace()
        {
            Advance(clock);
            foreach (Entry entry in entries)
            {
                if (entry.domain.kind == Kind.Monitor && !hasLost)
                {
                    Judge(entry);
                }
            }
            File(-1, false);
            DeliverAll();
        }

        public abstract S Initial(long now);

        public object Identify(object target)
        {
            return identities.Of(target);
        }

        public bool TakeStep(int number, E step, object[] values, long now)
        {
            Advance(now);
            bool passes = Slice(number, step, values);
            DeliverAll();
            return passes;
        }

        private bool Slice(int number, E step, object[] values)
        {
            Route route = slicing.routes[number];
            work++;
            bool isCrowded = 4L * entries.Count + 8 > 3L * slicing.mostInstances && 16 * work > entries.Count;
            if ((work > sweepAt + 256 || isCrowded) && !hasLost)
            {
                Sweep();
            }
            if (hasLost)
            {
                return TurnAway(number, values, route.isGuarded);
            }
            if (route.isGuarded && !Admits(number, step, values))
            {
                return false;
            }
            serial++;
            int place = route.first;
            for (; place < route.end && slicing.visits[place].purpose == Purpose.Step; place++)
            {
                Gather(slicing.visits[place].index, values, false, touched);
            }
            if (touched.Count == 0 && place == route.end && route.begins < 0 && route.mark < 0)
            {
                return true;
            }
            foreach (Entry entry in touched)
            {
                Attempt(entry.state, step, Mode.Observe, entry.domain.keys, entry.values);
                entry.stamp = route.restarts ? serial : entry.stamp;
                Update(entry);
            }
            int stepped = touched.Count;
            if (route.begins >= 0 && Largest(route.keys, values, null).Count == 0)
            {
                Extend(null, route, slicing.domains[route.begins], step, values);
            }
            for (; place < route.end; place++)
            {
                Visit visit = slicing.visits[place];
                bool hasMade = touched.Count > stepped;
                if (visit.purpose == Purpose.Join || (visit.purpose == Purpose.Follow && hasMade))
                {
                    foreach (Entry source in Gather(visit.index, values, hasMade, new List<Entry>()))
                    {
                        Extend(source, route, slicing.domains[visit.target], step, Joined(source, route, values));
                    }
                }
            }
            if (route.mark >= 0)
            {
                Restamp(slicing.domains[route.mark], values);
            }
            File(number, false);
            if (hasLost)
            {
                touched.Clear();
                return TurnAway(number, values, false);
            }
            SettleEnded();
            return true;
        }

        /// <summary>Whether no binding objects to a step, and there is room for those that it may add.</summary>
        private bool Admits(int number, E step, object[] values)
        {
            Route route = slicing.routes[number];
            for (int place = route.first; place < route.end; place++)
            {
                if (slicing.visits[place].purpose == Purpose.Halt)
                {
                    List<Entry> halts = Gather(slicing.visits[place].index, values, false, new List<Entry>());
                    if (halts.Count > 0)
                    {
                        failures.Add(0, Cause.Halted);
                        Note(clock, halts[0].domain.keys, halts[0].values);
                        return File(number, true);
                    }
                }
            }
            int growth = route.mark >= 0 ? 1 : 0;
            if (route.begins >= 0 && Largest(route.keys, values, null).Count == 0)
            {
                Attempt(Initial(clock), step, Mode.Probe, route.keys, values);
                growth++;
            }
            for (int place = route.first; place < route.end; place++)
            {
                Visit visit = slicing.visits[place];
                if (visit.purpose != Purpose.Step && visit.purpose != Purpose.Join)
                {
                    continue;
                }
                foreach (Entry entry in Gather(visit.index, values, false, new List<Entry>()))
                {
                    int keys = entry.domain.keys | route.keys;
                    object[] both = Joined(entry, route, values);
                    if (!IsBelow(entry, keys, both, entry.domain.keys))
                    {
                        Attempt(IsMarked(entry, keys, both) ? AtRest() : entry.state, step, Mode.Probe, keys, both);
                        growth += visit.purpose == Purpose.Join ? 1 : 0;
                    }
                }
            }
            if (findings.Count == 0)
            {
                return entries.Count + growth <= slicing.mostInstances || TurnAway(number, values, true);
            }
            KeepSmallest();
            foreach (Finding finding in findings)
            {
                foreach (Domain domain in slicing.domains)
                {
                    if (domain.kind == Kind.Halt && domain.keys == finding.keys)
                    {
                        Restamp(domain, finding.values);
                    }
                }
            }
            return File(number, true);
        }

        private bool TurnAway(int number, object[] values, bool mayRefuse)
        {
            failures.Add(0, Cause.Instances);
            Note(clock, slicing.routes[number].keys, values);
            return File(number, mayRefuse);
        }

        /// <summary>Takes the step of a binding that has no instance, and gives it one if it then needs it.</summary>
        private void Extend(Entry source, Route route, Domain domain, E step, object[] values)
        {
            if (source != null && IsBelow(source, domain.keys, values, source.domain.keys))
            {
                return;
            }
            bool rests = source != null && IsMarked(source, domain.keys, values);
            S state = source == null ? Initial(clock) : rests ? AtRest() : source.state.Copy();
            Attempt(state, step, Mode.Observe, domain.keys, values);
            bool isApart = source == null
                ? !IsIdle(state)
                : route.restarts || !(rests || state.Alike(source.state, clock)) || IsBelow(source, domain.keys, values, 0);
            Entry entry = isApart ? Enter(domain, values, state) : null;
            if (entry == null)
            {
                return;
            }
            if (source != null)
            {
                entry.ended = source.ended;
                entry.isJudged = source.isJudged;
                entry.stamp = route.restarts ? serial : source.stamp;
            }
            Update(entry);
            touched.Add(entry);
        }

        private void Attempt(S state, E step, Mode mode, int keys, object[] values)
        {
            if (!state.Step(step, clock, mode, failures))
            {
                Note(clock, keys, values);
            }
        }

        private object[] Joined(Entry entry, Route route, object[] values)
        {
            object[] both = new object[values.Length];
            for (int key = 0; key < values.Length; key++)
            {
                both[key] = (route.keys >> key & 1) != 0 ? values[key] : entry.values[key];
            }
            return both;
        }

        private S AtRest()
        {
            S state = Initial(clock);
            state.Rest();
            return state;
        }

        private bool IsIdle(S state)
        {
            return slicing.startsIdle && state.Alike(fresh, clock);
        }

        /// <summary>The entry of a domain, if that is of this kind, is within some keys, and is not within others; or null.</summary>
        private Entry Within(Domain domain, Kind kind, int keys, object[] values, int beyond)
        {
            bool fits = domain.kind == kind && (domain.keys & ~keys) == 0 && (beyond < 0 || (domain.keys & ~beyond) != 0);
            return fits ? (Entry) indexes[domain.first].Find(values)?.links[0].entry : null;
        }

        /// <summary>Whether a binding has an instance that is not part of an entry, and that binds all the needed keys.</summary>
        private bool IsBelow(Entry entry, int keys, object[] values, int needed)
        {
            foreach (Domain domain in slicing.domains)
            {
                if ((needed & ~domain.keys) == 0 && Within(domain, Kind.Monitor, keys, values, entry.domain.keys) != null)
                {
                    return true;
                }
            }
            return false;
        }

        /// <summary>Whether a mark has put to rest a binding that an entry stands for.</summary>
        private bool IsMarked(Entry entry, int keys, object[] values)
        {
            foreach (Domain domain in slicing.domains)
            {
                Entry mark = Within(domain, Kind.Mark, keys, values, entry.domain.keys);
                if (mark != null && mark.stamp > entry.stamp)
                {
                    return true;
                }
            }
            return false;
        }

        /// <summary>The largest instance, but one, whose binding is part of this one, and any that are not part of that.</summary>
        private List<Entry> Largest(int keys, object[] values, Entry but)
        {
            List<Entry> found = new List<Entry>();
            for (int place = slicing.domains.Length - 1; place >= 0; place--)
            {
                Entry entry = Within(slicing.domains[place], Kind.Monitor, keys, values, found.Count == 0 ? -1 : found[0].domain.keys);
                if (entry != null && entry != but)
                {
                    found.Add(entry);
                }
            }
            return found;
        }

        private List<Entry> Gather(int number, object[] values, bool withAsleep, List<Entry> found)
        {
            Index.Group group = indexes[number].Find(values);
            for (int place = 0; group != null && place < (withAsleep ? group.size : group.awake); place++)
            {
                found.Add((Entry) group.links[place].entry);
            }
            work += found.Count;
            return found;
        }

        private void Restamp(Domain domain, object[] values)
        {
            Entry entry = Within(domain, domain.kind, domain.keys, values, -1);
            if (entry == null)
            {
                Enter(domain, values, fresh);
            }
            else
            {
                entry.stamp = serial;
            }
        }

        private Entry Enter(Domain domain, object[] values, S state)
        {
            if (entries.Count >= slicing.mostInstances)
            {
                hasLost = true;
                return null;
            }
            Entry entry = new Entry();
            entry.domain = domain;
            entry.values = values;
            entry.state = state;
            entry.stamp = serial;
            entry.place = entries.Count;
            entry.links = new Index.Link[domain.end - domain.first];
            entries.Add(entry);
            for (int index = domain.first; index < domain.end; index++)
            {
                entry.links[index - domain.first] = indexes[index].Add(values, entry);
            }
            work += Making;
            return entry;
        }

        private void Drop(Entry entry)
        {
            Entry last = entries[entries.Count - 1];
            entries[entry.place] = last;
            entries.RemoveAt(entries.Count - 1);
            last.place = entry.place;
            entry.place = -1;
            for (int index = entry.domain.first; index < entry.domain.end; index++)
            {
                indexes[index].Remove(entry.links[index - entry.domain.first]);
            }
            agenda.Schedule(entry, Core.Never, 0);
        }

        /// <summary>Catches up with a change to an instance.</summary>
        private void Update(Entry entry)
        {
            if (slicing.hasDeadlines)
            {
                agenda.Schedule(entry, entry.state.Deadline(), 0);
            }
            for (int index = entry.domain.first + 1; index < entry.domain.end; index++)
            {
                entry.links[index - entry.domain.first].SetAwake(entry.state.IsAwake(index));
            }
        }

        private void Advance(long now)
        {
            clock = Math.Max(clock, now);
            if (agenda.due < clock && !hasLost)
            {
                Expire();
            }
            object collected;
            while (slicing.ids != 0 && (collected = identities.NextCollected()) != null)
            {
                End(collected);
            }
        }

        private void Expire()
        {
            while (agenda.due < clock)
            {
                Entry entry = agenda.First();
                entry.state.Expire(entry.due, failures);
                Note(entry.due, entry.domain.keys, entry.values);
                Update(entry);
                touched.Add(entry);
            }
            File(-1, false);
            SettleEnded();
        }

        private void End(object identity)
        {
            object[] values = new object[description.keys.Length];
            for (int key = 0; key < values.Length && identity != null && !hasLost; key++)
            {
                values[key] = identity;
                for (int index = 0; index < indexes.Count; index++)
                {
                    if (indexes[index].keys == 1 << key)
                    {
                        foreach (Entry entry in Gather(index, values, true, new List<Entry>()))
                        {
                            entry.ended |= 1 << key;
                            touched.Add(entry);
                        }
                    }
                }
            }
            SettleEnded();
        }

        private void SettleEnded()
        {
            foreach (Entry entry in touched)
            {
                if (entry.ended != 0 && entry.place >= 0)
                {
                    Settle(entry);
                }
            }
            touched.Clear();
            File(-1, false);
        }

        /// <summary>Drops the entries that can no longer change a report. The steps since the last sweep have paid for it.</summary>
        private void Sweep()
        {
            int marked = 0;
            long oldest = Core.Never;
            foreach (Domain domain in slicing.domains)
            {
                marked |= domain.kind == Kind.Mark ? domain.keys : 0;
            }
            foreach (Entry entry in entries)
            {
                if (entry.domain.kind == Kind.Monitor)
                {
                    entry.state.Relax(clock);
                    Update(entry);
                    oldest = (marked & ~entry.domain.keys) != 0 ? Math.Min(oldest, entry.stamp) : oldest;
                }
            }
            for (int before = -1; before != entries.Count;)
            {
                before = entries.Count;
                for (int place = before - 1; place >= 0; place--)
                {
                    Entry entry = entries[place];
                    if (entry.domain.kind == Kind.Mark && entry.stamp < oldest)
                    {
                        Drop(entry);
                    }
                    else
                    {
                        Settle(entry);
                    }
                }
            }
            File(-1, false);
            work = 0;
            sweepAt = (long) Making * entries.Count;
        }

        private void Settle(Entry entry)
        {
            bool goes = entry.domain.kind == Kind.Monitor ? IsRedundant(entry) || IsSpent(entry) : entry.ended != 0;
            foreach (Route route in slicing.routes)
            {
                goes &= entry.domain.kind != Kind.Halt || (route.keys & entry.ended) != 0 || !route.isGuarded;
            }
            if (goes)
            {
                Drop(entry);
            }
        }

        /// <summary>Whether, without this instance, one that behaves the same would stand for its binding.</summary>
        private bool IsRedundant(Entry entry)
        {
            List<Entry> smaller = Largest(entry.domain.keys, entry.values, entry);
            if (smaller.Count != 1)
            {
                return smaller.Count == 0 && IsIdle(entry.state);
            }
            if (IsMarked(smaller[0], entry.domain.keys, entry.values))
            {
                return entry.state.Alike(AtRest(), clock);
            }
            // The marks that it does not bind would be held against the other's stamp.
            bool bindsMarks = true;
            foreach (Domain domain in slicing.domains)
            {
                bindsMarks &= domain.kind != Kind.Mark || (domain.keys & ~entry.domain.keys) == 0;
            }
            bool isMarkedAlike = bindsMarks || entry.stamp == smaller[0].stamp || entry.state.Alike(AtRest(), clock);
            return isMarkedAlike && entry.state.Alike(smaller[0].state, clock);
        }

        /// <summary>Judges an instance if no event that can still come matters to it, and says whether it can then go.</summary>
        private bool IsSpent(Entry entry)
        {
            if (entry.ended == 0 || entry.state.CanMatter(entry.ended) || entry.due != Core.Never)
            {
                return false;
            }
            Judge(entry);
            entry.isJudged = true;
            // A smaller instance that holds the same ended objects could be extended to this binding again.
            foreach (Domain domain in slicing.domains)
            {
                if (domain != entry.domain && (entry.ended & ~domain.keys) == 0
                    && Within(domain, Kind.Monitor, entry.domain.keys, entry.values, -1) != null)
                {
                    return false;
                }
            }
            return true;
        }

        private void Judge(Entry entry)
        {
            if (!entry.isJudged)
            {
                entry.state.Finish(clock, failures);
                Note(clock, entry.domain.keys, entry.values);
            }
        }

        private void Note(long time, int keys, object[] values)
        {
            for (int place = 0; place < failures.causes.Count; place++)
            {
                Finding finding = new Finding();
                finding.requirement = failures.requirements[place];
                finding.cause = failures.causes[place];
                finding.time = time;
                finding.keys = keys;
                finding.values = values;
                findings.Add(finding);
            }
            failures.Clear();
        }

        /// <summary>Of the bindings that fail a requirement together, keeps those that are smallest by inclusion.</summary>
        private void KeepSmallest()
        {
            if (findings.Count < 2)
            {
                return;
            }
            HashSet<object> failed = new HashSet<object>();
            foreach (Finding finding in findings)
            {
                failed.Add(finding.Part(finding.keys));
            }
            foreach (Domain domain in slicing.domains)
            {
                int keys = domain.keys;
                findings.RemoveAll(one => keys != one.keys && (keys & ~one.keys) == 0 && failed.Contains(one.Part(keys)));
            }
        }

        private bool File(int number, bool mayRefuse)
        {
            if (findings.Count == 0)
            {
                return true;
            }
            KeepSmallest();
            Violation[] violations = findings
                .ConvertAll(one => new Violation(description, one.requirement, one.cause, number, one.time, Binding.Part(one.values, one.keys)))
                .ToArray();
            findings.Clear();
            return PublishAll(violations, mayRefuse);
        }
    }
}
