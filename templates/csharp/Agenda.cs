using System.Collections.Generic;

namespace Enforce
{
    /// <summary>What may be on an agenda.</summary>
    internal class AgendaItem
    {
        public long due = Core.Never;
        public long order;
        public int slot = -1;
        public AgendaItem ahead, behind;

        public bool IsBefore(AgendaItem other) => due != other.due ? due < other.due : order < other.order;
    }

    /// <summary>The order in which things come due. Those that come in that order wait in a line, and the rest in a binary heap.</summary>
    internal sealed class Agenda<T> where T : AgendaItem
    {
        /// <summary>When the first item is due.</summary>
        public long due = Core.Never;
        private readonly List<AgendaItem> heap = new List<AgendaItem>();
        /// <summary>Closes the line to a ring.</summary>
        private readonly AgendaItem line = new AgendaItem();

        public Agenda()
        {
            line.ahead = line.behind = line;
        }

        public T First() => (T) Earliest();

        /// <summary>Gives an item a time, or none if that is Never. The order breaks ties.</summary>
        public void Schedule(AgendaItem item, long time, long order)
        {
            if (item.due == time && item.order == order)
            {
                return;
            }
            else if (item.ahead != null)
            {
                item.ahead.behind = item.behind;
                item.behind.ahead = item.ahead;
                item.ahead = item.behind = null;
            }
            else if (item.slot >= 0)
            {
                AgendaItem last = heap[heap.Count - 1];
                heap.RemoveAt(heap.Count - 1);
                if (last != item)
                {
                    Sift(last, item.slot);
                }
                item.slot = -1;
            }
            item.due = time;
            item.order = order;
            if (time != Core.Never && (line.ahead == line || !item.IsBefore(line.ahead)))
            {
                item.ahead = line.ahead;
                item.behind = line;
                item.ahead.behind = line.ahead = item;
            }
            else if (time != Core.Never)
            {
                heap.Add(item);
                Sift(item, heap.Count - 1);
            }
            due = Earliest().due;
        }

        private AgendaItem Earliest() => heap.Count > 0 && heap[0].IsBefore(line.behind) ? heap[0] : line.behind;

        private void Sift(AgendaItem item, int slot)
        {
            while (true)
            {
                int next = (slot - 1) / 2;
                if (slot == 0 || !item.IsBefore(heap[next]))
                {
                    next = 2 * slot + 1;
                    if (next + 1 < heap.Count && heap[next + 1].IsBefore(heap[next]))
                    {
                        next++;
                    }
                    if (next >= heap.Count || !heap[next].IsBefore(item))
                    {
                        break;
                    }
                }
                (heap[slot] = heap[next]).slot = slot;
                slot = next;
            }
            (heap[slot] = item).slot = slot;
        }
    }
}
