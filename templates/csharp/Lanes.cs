using System.Collections.Generic;
using System.Linq;

namespace Enforce
{
    /// <summary>Where one binding's output stands. A letter is an event with the answers about its data.</summary>
    internal interface IPosition<S>
    {
        S Copy();
        bool Alike(S other, long now);
        bool Owes();
        bool IsReachable(int ended);
        bool CanMatter(int ended);
        bool Take(int letter, long now);
    }

    /// <summary>An event in a queue. A prospect says what can come of the queue from there on.</summary>
    internal sealed class Held<T>
    {
        public readonly T payload;
        public readonly int number, letter;
        public readonly long place;
        public int prospect = 0, trial = 0, hopeless = 0;
        public long date = 0;

        public Held(T payload, int number, int letter, long place)
        {
            this.payload = payload;
            this.number = number;
            this.letter = letter;
            this.place = place;
        }
    }

    internal sealed class Lane<S, T> : AgendaItem
    {
        public S position;
        public object[] values;
        /// <summary>The keys that it binds, and those of them whose objects have ended.</summary>
        public int keys, ended;
        /// <summary>The place in the input of its latest event that went out, or 0.</summary>
        public long latest;
        /// <summary>The queue starts at the head. What is before that has gone out.</summary>
        public readonly List<Held<T>> queue = new List<Held<T>>();
        public int head = 0, dated = 0;

        public int Length() => queue.Count - head;

        public Held<T> At(int place) => queue[head + place];
    }

    /// <summary>
    /// A corrector's lane for each binding. Sets of keys are bits.
    /// An uncontrollable event that binds only some keys makes lanes for its joins with all that agree, after Chen and Rosu.
    /// A binding without a lane stands as the greatest one below it does.
    /// </summary>
    internal sealed class Lanes<S, T> where S : IPosition<S>
    {
        public readonly int whole, ids;
        /// <summary>The first is the empty binding.</summary>
        public readonly List<Lane<S, T>> all = new List<Lane<S, T>>();
        private readonly int mostInstances;
        /// <summary>The sets of only some keys by which lanes are looked for.</summary>
        private readonly int[] sought;
        /// <summary>Those whose objects have not ended.</summary>
        private readonly Dictionary<object, Lane<S, T>> own = new Dictionary<object, Lane<S, T>>();
        private readonly Dictionary<Binding, List<Lane<S, T>>> groups = new Dictionary<Binding, List<Lane<S, T>>>();
        private int made, swept;
        /// <summary>Whether an uncontrollable event found no room, so that where a new binding stands is unknown.</summary>
        private bool hasLost;

        public Lanes(S position, int keys, int ids, int mostInstances, params int[] sought)
        {
            this.whole = (1 << keys) - 1;
            this.ids = ids;
            this.mostInstances = mostInstances;
            this.sought = sought;
            all.Add(new Lane<S, T> { position = position, values = new object[keys] });
        }

        /// <summary>The lane of a binding of all the keys; null if there is no room for it.</summary>
        public Lane<S, T> Of(object[] values, long now)
        {
            if (whole == 0)
            {
                return all[0];
            }
            else if (own.TryGetValue(Name(values), out Lane<S, T> lane))
            {
                return lane;
            }
            Tidy(now);
            return Copy(Below(whole, values)[0], whole, values);
        }

        /// <summary>The lanes that an uncontrollable event steps, with those that it makes.</summary>
        public List<Lane<S, T>> Reach(int keys, object[] values, long now)
        {
            if (keys == 0)
            {
                return all;
            }
            else if (keys == whole)
            {
                Lane<S, T> lane = Of(values, now);
                hasLost |= lane == null;
                return lane == null ? new List<Lane<S, T>>() : new List<Lane<S, T>> { lane };
            }
            Tidy(now);
            // Of the lanes that have one join with it, the greatest comes first.
            foreach (Lane<S, T> other in Gather(keys, 0, values).Concat(new[] { all[0] }).OrderByDescending(one => one.keys))
            {
                object[] joined = other.values.Zip(values, (theirs, ours) => theirs ?? ours).ToArray();
                hasLost |= other.ended == 0 && !own.ContainsKey(Name(joined)) && Copy(other, other.keys | keys, joined) == null;
            }
            return Gather(keys, keys, values);
        }

        /// <summary>Marks the lanes of an object that has ended.</summary>
        public IEnumerable<Lane<S, T>> End(object identity)
        {
            object[] values = all[0].values.Select(any => identity).ToArray();
            for (int key = 1; key <= whole; key *= 2)
            {
                bool isKnown = key == whole && own.ContainsKey(identity);
                foreach (Lane<S, T> lane in isKnown ? new List<Lane<S, T>> { own[identity] } : Gather(key & ids, key, values))
                {
                    own.Remove(Name(lane.values));
                    lane.ended |= key;
                    yield return lane;
                }
            }
        }

        private static object Name(object[] values) => values.Length == 1 ? values[0] : new Binding(values);

        /// <summary>The lanes that agree with the values of some keys, and bind those of them that are needed.</summary>
        private List<Lane<S, T>> Gather(int keys, int needed, object[] values)
        {
            var found = new List<Lane<S, T>>();
            for (int part = keys; part >= 0; part = part == 0 ? -1 : (part - 1) & keys)
            {
                if ((part & needed) == needed && groups.TryGetValue(new Binding(keys, Binding.Part(values, part)), out List<Lane<S, T>> group))
                {
                    found.AddRange(group);
                }
            }
            return found;
        }

        /// <summary>The lanes below a binding, from the greatest to the empty one.</summary>
        private List<Lane<S, T>> Below(int keys, object[] values)
        {
            var found = new List<Lane<S, T>>(1);
            for (int part = (keys - 1) & keys; sought.Length > 0 && part > 0; part = (part - 1) & keys)
            {
                if (own.TryGetValue(Binding.Part(values, part), out Lane<S, T> lane))
                {
                    found.Add(lane);
                }
            }
            found.Add(all[0]);
            return found;
        }

        private Lane<S, T> Copy(Lane<S, T> model, int keys, object[] values)
        {
            made++;
            if (hasLost || all.Count > mostInstances)
            {
                return null;
            }
            var lane = new Lane<S, T> { position = model.position.Copy(), latest = model.latest, keys = keys, values = values };
            own[Name(values)] = lane;
            Enter(lane);
            return lane;
        }

        private void Enter(Lane<S, T> lane)
        {
            all.Add(lane);
            foreach (int keys in sought)
            {
                var name = new Binding(keys, Binding.Part(lane.values, keys));
                if (!groups.TryGetValue(name, out List<Lane<S, T>> group))
                {
                    groups[name] = group = new List<Lane<S, T>>();
                }
                group.Add(lane);
            }
        }

        /// <summary>Drops the idle lanes, once those that were made have paid for that.</summary>
        private void Tidy(long now)
        {
            if (made < (all.Count > mostInstances ? swept / 512 : swept + 32))
            {
                return;
            }
            List<Lane<S, T>> lanes = all.GetRange(1, all.Count - 1);
            all.RemoveRange(1, lanes.Count);
            groups.Clear();
            foreach (Lane<S, T> lane in lanes)
            {
                if (!IsIdle(lane, now))
                {
                    Enter(lane);
                }
                else if (lane.ended == 0)
                {
                    own.Remove(Name(lane.values));
                }
            }
            made = 0;
            swept = all.Count;
        }

        /// <summary>Whether a lane holds and owes nothing, and either cannot matter or behaves like the one below it.</summary>
        private bool IsIdle(Lane<S, T> lane, long now)
        {
            if (lane.Length() > 0 || lane.due != Core.Never)
            {
                return false;
            }
            else if (lane.ended != 0 && !lane.position.CanMatter(lane.ended))
            {
                return true;
            }
            List<Lane<S, T>> below = Below(lane.keys, lane.values);
            // A join of the lanes below it has no greatest one to fall back on.
            bool isJoin = below.Aggregate(0, (covered, other) => covered | other.keys) == lane.keys;
            return !(lane.latest > 0 && lane.position.Owes()) && !isJoin && lane.position.Alike(below[0].position, now);
        }
    }
}
