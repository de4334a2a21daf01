using System;
using System.Collections.Generic;

namespace Enforce
{
    /// <summary>Delay and transaction: which events a queue keeps, and when they go out.</summary>
    internal abstract class Holder<S, T> : Corrector<S, T> where S : Holder<S, T>.IHoldPosition<S>
    {
        public interface IHoldPosition<TState> : IPosition<TState>
        {
            bool Passes(int letter, long now);
            int Longer(int letter, int prospect);
            bool IsDoomed(int prospect);
            bool IsHopeful(int prospect, long now);
            long ReleaseAt(int letter, int prospect, long now);
            void Hear(int letter);
            bool Foresees(int letter, bool isAlone);
        }

        /// <summary>The prospect after a front that must go out whole. That of the empty queue is 0.</summary>
        private const int WholeFront = 1;

        public int capacity;
        public bool isTransaction, datesAreFinal, hasUpperBounds, predicts;

        public Holder(Core.Description description, Lanes<S, T> lanes, long now, Action<Output<T>> sink)
            : base(description, lanes, now, sink)
        {
        }

        public override void OnInput(Lane<S, T> lane, int number, int letter, T payload)
        {
            if (predicts)
            {
                lane.position.Hear(letter);
            }
            if (lane.Length() == 0 && lane.position.Passes(letter, clock))
            {
                EmitOutput(Fate.Released, number, lane.values, payload, 0);
                return;
            }
            var held = new Held<T>(payload, number, letter, inputs);
            DropHopeless(lane);
            Fate fate = Admit(lane, held);
            if (fate == Fate.Hopeless && isTransaction)
            {
                Empty(lane, Planned(lane), Fate.Abandoned);
                fate = Admit(lane, held);
            }
            if (fate != Fate.Released)
            {
                Emit(fate, lane, held);
            }
            Plan(lane);
            if (lane.Length() > 0 && lane.dated == 0 && lane.position.Foresees(fate == Fate.Released ? letter : -1, lane.Length() == 1))
            {
                Empty(lane, 0, Fate.Released);
            }
        }

        public override void OnOvertaken(Lane<S, T> lane)
        {
            lane.dated = 0;
            DropHopeless(lane);
            Plan(lane);
        }

        public override void OnDue(Lane<S, T> lane, long due)
        {
            Held<T> held = lane.At(0);
            lane.queue[lane.head++] = null;
            if (2 * lane.head >= lane.queue.Count)
            {
                lane.queue.RemoveRange(0, lane.head);
                lane.head = 0;
            }
            lane.dated--;
            clock = Math.Max(clock, due);
            Emit(Fate.Released, lane, held);
            if (datesAreFinal)
            {
                Watch(lane);
            }
            else
            {
                lane.position.Take(held.letter, due);
                Plan(lane);
            }
        }

        public override void OnRetired(Lane<S, T> lane)
        {
            if (!lane.position.IsReachable(lane.ended))
            {
                Empty(lane, Planned(lane), Fate.Unfinished);
            }
        }

        public override void OnFinish()
        {
            while (agenda.due != Core.Never)
            {
                OnDue(agenda.First(), agenda.due);
            }
            foreach (Lane<S, T> lane in lanes.all)
            {
                Empty(lane, 0, Fate.Unfinished);
            }
        }

        private void Emit(Fate fate, Lane<S, T> lane, Held<T> held)
        {
            EmitOutput(fate, held.number, lane.values, held.payload, 0);
        }

        /// <summary>How many events have final dates. The position is already past them.</summary>
        private int Settled(Lane<S, T> lane)
        {
            return datesAreFinal ? lane.dated : 0;
        }

        private long FreeFrom(Lane<S, T> lane)
        {
            return Settled(lane) > 0 ? Math.Max(clock, lane.At(lane.dated - 1).date) : clock;
        }

        /// <summary>Puts an event at the back, or says why not. Prospects change only up to the first that stays: O(1) amortised.</summary>
        private Fate Admit(Lane<S, T> lane, Held<T> held)
        {
            int first = Settled(lane), length = lane.Length(), changed = length, rest = lane.position.Longer(held.letter, 0);
            held.prospect = rest;
            held.hopeless = -1;
            bool isHopeless = lane.position.IsDoomed(rest);
            for (; changed > first && !isHopeless; changed--)
            {
                Held<T> earlier = lane.At(changed - 1);
                rest = earlier.trial = lane.position.Longer(earlier.letter, rest);
                isHopeless = rest == earlier.hopeless || lane.position.IsDoomed(rest);
                if (rest == earlier.prospect)
                {
                    rest = lane.At(first).prospect;
                    break;
                }
            }
            isHopeless = isHopeless || !lane.position.IsHopeful(rest, FreeFrom(lane));
            for (; changed < length; changed++)
            {
                Held<T> earlier = lane.At(changed);
                if (isHopeless)
                {
                    earlier.hopeless = earlier.trial;
                }
                else
                {
                    earlier.prospect = earlier.trial;
                }
            }
            if (isHopeless)
            {
                return Fate.Hopeless;
            }
            lane.queue.Add(held);
            // One too many fits after all if it makes the head go out at once.
            if (length < capacity || (length == capacity && first == 0 && Front(lane) > 0 && DateOf(lane, 0) == clock))
            {
                return Fate.Released;
            }
            TakeFrom(lane, length);
            Reconsider(lane);
            return Fate.Full;
        }

        /// <summary>Brings the prospects up to date after the back of the queue was taken out.</summary>
        private void Reconsider(Lane<S, T> lane)
        {
            for (int place = lane.Length() - 1, rest = 0; place >= Settled(lane); place--)
            {
                rest = lane.position.Longer(lane.At(place).letter, rest);
                if (rest == lane.At(place).prospect)
                {
                    break;
                }
                lane.At(place).prospect = rest;
            }
        }

        private List<Held<T>> TakeFrom(Lane<S, T> lane, int kept)
        {
            List<Held<T>> taken = lane.queue.GetRange(lane.head + kept, lane.Length() - kept);
            lane.queue.RemoveRange(lane.head + kept, taken.Count);
            lane.dated = Math.Min(lane.dated, kept);
            return taken;
        }

        private void Empty(Lane<S, T> lane, int kept, Fate fate)
        {
            foreach (Held<T> held in TakeFrom(lane, kept))
            {
                Emit(fate, lane, held);
            }
            Reconsider(lane);
        }

        /// <summary>How many events time alone would release.</summary>
        private int Planned(Lane<S, T> lane)
        {
            if (datesAreFinal || lane.dated == 0)
            {
                return lane.dated;
            }
            S position = lane.position.Copy();
            long date = lane.At(0).date;
            for (int place = 0; place < lane.Length(); place++)
            {
                date = place == 0 ? date : position.ReleaseAt(lane.At(place).letter, lane.At(place).prospect, date);
                if (date == Core.Never)
                {
                    return place;
                }
                position.Take(lane.At(place).letter, date);
            }
            return lane.Length();
        }

        /// <summary>Drops each held event that has become hopeless, given those kept before it. A transaction goes whole.</summary>
        private void DropHopeless(Lane<S, T> lane)
        {
            int first = Settled(lane);
            if (first == lane.Length() || lane.position.IsHopeful(lane.At(first).prospect, FreeFrom(lane)))
            {
                return;
            }
            if (isTransaction)
            {
                Empty(lane, Planned(lane), Fate.Abandoned);
                return;
            }
            foreach (Held<T> held in TakeFrom(lane, first))
            {
                Fate fate = Admit(lane, held);
                if (fate != Fate.Released)
                {
                    Emit(fate, lane, held);
                }
            }
        }

        private long DateOf(Lane<S, T> lane, int place)
        {
            return lane.position.ReleaseAt(lane.At(place).letter, lane.At(place).trial, FreeFrom(lane));
        }

        /// <summary>How many events can be dated next. Their trials are the prospects to date them by.</summary>
        private int Front(Lane<S, T> lane)
        {
            int first = Settled(lane);
            if (first == lane.Length())
            {
                return 0;
            }
            lane.At(first).trial = lane.At(first).prospect;
            if (DateOf(lane, first) == Core.Never)
            {
                return 0;
            }
            for (int end = lane.Length(); hasUpperBounds && end > first; end--)
            {
                for (int place = end - 1, rest = WholeFront; place >= first; place--)
                {
                    rest = lane.At(place).trial = lane.position.Longer(lane.At(place).letter, rest);
                }
                if (DateOf(lane, first) != Core.Never)
                {
                    return end - first;
                }
            }
            return hasUpperBounds ? 0 : 1;
        }

        /// <summary>Dates the longest front that can go out; if dates can change, only its head.</summary>
        private void Plan(Lane<S, T> lane)
        {
            lane.dated = Settled(lane);
            int length;
            while ((datesAreFinal || lane.dated == 0) && (length = Front(lane)) > 0)
            {
                for (; length > 0; length--, lane.dated++)
                {
                    Held<T> held = lane.At(lane.dated);
                    held.date = DateOf(lane, lane.dated);
                    if (datesAreFinal)
                    {
                        lane.position.Take(held.letter, held.date);
                    }
                }
            }
            Watch(lane);
        }

        private void Watch(Lane<S, T> lane)
        {
            agenda.Schedule(lane, lane.dated > 0 ? lane.At(0).date : Core.Never, lane.dated > 0 ? lane.At(0).place : 0);
        }
    }
}
