using System;
using System.Collections.Concurrent;
using System.Runtime.CompilerServices;

namespace Enforce
{
    internal sealed class Identity : WeakReference
    {
        /// <summary>What each index of a monitor has under it.</summary>
        public object[] filed = null;

        public Identity(object target) : base(target)
        {
        }
    }

    /// <summary>Stand-ins for the objects that id keys name, which do not keep them alive.</summary>
    internal sealed class Identities
    {
        private readonly ConditionalWeakTable<object, Watcher> known = new ConditionalWeakTable<object, Watcher>();
        private readonly ConcurrentQueue<object> collected = new ConcurrentQueue<object>();
        /// <summary>The latest for each hash, since the table takes a lock.</summary>
        private readonly Identity[] recent = new Identity[64];

        public object Of(object target)
        {
            int slot = RuntimeHelpers.GetHashCode(target) >> 3 & (recent.Length - 1);
            if (target != null && recent[slot]?.Target == target)
            {
                return recent[slot];
            }
            if (!known.TryGetValue(target, out Watcher watcher))
            {
                known.Add(target, watcher = new Watcher { identity = new Identity(target), collected = collected });
            }
            return recent[slot] = watcher.identity;
        }

        /// <summary>Forgets an object, and gives its identity, or null if it has none.</summary>
        public object End(object target)
        {
            if (!known.TryGetValue(target, out Watcher watcher))
            {
                return null;
            }
            known.Remove(target);
            recent[RuntimeHelpers.GetHashCode(target) >> 3 & (recent.Length - 1)] = null;
            GC.SuppressFinalize(watcher);
            return watcher.identity;
        }

        /// <summary>The identity of an object that has been collected, or null.</summary>
        public object NextCollected() => collected.TryDequeue(out object identity) ? identity : null;

        /// <summary>Lives as long as its object does.</summary>
        private sealed class Watcher
        {
            public Identity identity;
            public ConcurrentQueue<object> collected;

            ~Watcher()
            {
                collected.Enqueue(identity);
            }
        }
    }
}
