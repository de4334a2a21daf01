using System;
using System.Collections.Generic;
using System.Linq;

namespace Enforce
{
    internal interface IDirectState<S, E> : MonitorBase.IKeyedState<S, E>
    {
        bool Begins(int eventNumber);
    }

    /// <summary>What an instance also is, if it can have a deadline.</summary>
    internal class Timer<K> : AgendaItem
    {
        public K key;
        /// <summary>Whether its object has ended, so that the instance stays only to report a deadline.</summary>
        public bool hasEnded;
    }

    /// <summary>
    /// The monitor of a property whose events all bind the same keys: a dictionary of instances.
    /// An instance goes as soon as a step leaves it like a new one. Those that time has made so go in a sweep.
    /// </summary>
    internal abstract class DirectMonitor<K, S, E> : MonitorBase where S : class, IDirectState<S, E>
    {
        public readonly Dictionary<K, S> instances = new Dictionary<K, S>();
        public int mostInstances;
        public bool hasIds, startsIdle, halts, hasDeadlines;

        private readonly HashSet<K> halted = new HashSet<K>();
        private readonly Agenda<Timer<K>> agenda = new Agenda<Timer<K>>();
        private readonly Identities identities = new Identities();
        private readonly S fresh;
        private int made, swept;
        private bool hasLost;

        public DirectMonitor(Core.Description description, S fresh, Action<Violation> handler)
            : base(description, 0, handler)
        {
            this.fresh = fresh;
        }

        public override Verdict CurrentVerdict()
        {
            // A new binding may yet break the property.
            bool canGrow = description.keys.Length > 0 || instances.Count == 0;
            Verdict worst = isViolated ? Verdict.Violated : hasLost ? Verdict.Pending : canGrow ? Verdict.Holding : Verdict.Satisfied;
            return instances.Values.Select(state => state.Verdict(clock)).Concat(new[] { worst }).Min();
        }

        public override long NextDeadline() => Core.After(agenda.due, 1);

        public int LiveInstances() => instances.Count + halted.Count;

        public override void AdvanceTo(long now)
        {
            Advance(now);
            DeliverAll();
        }

        public void EndObject(object target)
        {
            object identity = identities.End(target);
            if (identity != null)
            {
                End((K) identity);
            }
            DeliverAll();
        }

        public override void EndTrace()
        {
            Advance(clock);
            foreach (KeyValuePair<K, S> instance in instances)
            {
                Judge(instance.Key, instance.Value);
            }
            DeliverAll();
        }

        public abstract S Initial(long now);

        /// <summary>The value of each key.</summary>
        public abstract Binding Named(K key);

        public object Identify(object target) => identities.Of(target);

        public bool TakeStep(int number, E step, K key, long now, Mode mode)
        {
            Advance(now);
            if (halts && mode == Mode.Guard && halted.Contains(key))
            {
                return TurnAway(number, key, mode, Cause.Halted);
            }
            else if (instances.TryGetValue(key, out S known))
            {
                known.Step(step, clock, mode, failures);
                return AfterStep(number, key, known, mode);
            }
            else if (hasLost)
            {
                return TurnAway(number, key, mode, Cause.Instances);
            }
            bool passes = true;
            if (fresh.Begins(number))
            {
                S state = Initial(clock);
                passes = state.Step(step, clock, mode, failures) || FileStep(number, key, mode);
                if (passes && !IsIdle(state))
                {
                    if (!HasRoom())
                    {
                        hasLost = mode != Mode.Guard;
                        return TurnAway(number, key, mode, Cause.Instances);
                    }
                    instances[key] = state;
                    Watch(key, state);
                }
            }
            DeliverAll();
            return passes;
        }

        /// <summary>Catches up with the step of an instance, and says whether it passes.</summary>
        public bool AfterStep(int number, K key, S state, Mode mode)
        {
            Update(key, state);
            bool passes = failures.causes.Count == 0 || FileStep(number, key, mode);
            DeliverAll();
            return passes;
        }

        private bool FileStep(int number, K key, Mode mode)
        {
            bool passes = FileFailures(number, clock, Named(key), mode == Mode.Guard);
            if (!passes && halts)
            {
                if (instances.ContainsKey(key) || HasRoom())
                {
                    halted.Add(key);
                }
                else
                {
                    hasLost = true;
                }
            }
            return passes;
        }

        private bool TurnAway(int number, K key, Mode mode, Cause cause)
        {
            failures.Add(0, cause);
            bool passes = FileFailures(number, clock, Named(key), mode == Mode.Guard);
            DeliverAll();
            return passes;
        }

        private bool IsIdle(S state) => startsIdle && state.Alike(fresh, clock);

        private void Update(K key, S state)
        {
            if (IsIdle(state))
            {
                instances.Remove(key);
            }
            Watch(key, state);
        }

        private void Watch(K key, S state)
        {
            if (hasDeadlines && state is Timer<K> timer)
            {
                timer.key = key;
                agenda.Schedule(timer, state.Deadline(), 0);
            }
        }

        /// <summary>Whether one more binding fits, if need be after a sweep, which those that are made pay for.</summary>
        private bool HasRoom()
        {
            if (++made > (LiveInstances() >= mostInstances ? swept / 512 : swept + 64))
            {
                var idle = new List<K>();
                foreach (KeyValuePair<K, S> instance in instances)
                {
                    instance.Value.Relax(clock);
                    if (IsIdle(instance.Value))
                    {
                        idle.Add(instance.Key);
                    }
                }
                idle.ForEach(key => instances.Remove(key));
                made = 0;
                swept = instances.Count;
            }
            return LiveInstances() < mostInstances;
        }

        private void Advance(long now)
        {
            clock = Math.Max(clock, now);
            while (agenda.due < clock)
            {
                Timer<K> timer = agenda.First();
                S state = instances[timer.key];
                state.Expire(timer.due, failures);
                FileFailures(-1, timer.due, Named(timer.key), false);
                Update(timer.key, state);
                if (timer.hasEnded)
                {
                    End(timer.key);
                }
            }
            object collected;
            while (hasIds && (collected = identities.NextCollected()) != null)
            {
                End((K) collected);
            }
        }

        private void End(K key)
        {
            halted.Remove(key);
            instances.TryGetValue(key, out S state);
            if (state is Timer<K> timer && timer.due != Core.Never)
            {
                timer.hasEnded = true;
            }
            else if (state != null)
            {
                instances.Remove(key);
                Judge(key, state);
            }
        }

        private void Judge(K key, S state)
        {
            state.Finish(clock, failures);
            if (failures.causes.Count > 0)
            {
                FileFailures(-1, clock, Named(key), false);
            }
        }
    }
}
