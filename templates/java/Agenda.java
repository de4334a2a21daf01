package enforce;

import java.util.ArrayList;
import java.util.List;

/** The order in which things come due. Those that come in that order wait in a line, and the rest in a binary heap. */
final class Agenda<T extends Agenda.Item> {
    /** What may be on an agenda. */
    static class Item {
        long due = Core.NEVER;
        long order;
        int slot = -1;
        Item ahead, behind;

        final boolean isBefore(Item other) {
            return due != other.due ? due < other.due : order < other.order;
        }
    }

    /** When the first item is due. */
    long due = Core.NEVER;
    private final List<Item> heap = new ArrayList<>();
    /** Closes the line to a ring. */
    private final Item line = new Item();

    Agenda() {
        line.ahead = line.behind = line;
    }

    @SuppressWarnings("unchecked")
    T first() {
        return (T) earliest();
    }

    /** Gives an item a time, or none if that is NEVER. The order breaks ties. */
    void schedule(T item, long time, long order) {
        if (item.due == time && item.order == order) {
            return;
        } else if (item.ahead != null) {
            item.ahead.behind = item.behind;
            item.behind.ahead = item.ahead;
            item.ahead = item.behind = null;
        } else if (item.slot >= 0) {
            Item last = heap.remove(heap.size() - 1);
            if (last != item) {
                sift(last, item.slot);
            }
            item.slot = -1;
        }
        item.due = time;
        item.order = order;
        if (time != Core.NEVER && (line.ahead == line || !item.isBefore(line.ahead))) {
            item.ahead = line.ahead;
            item.behind = line;
            item.ahead.behind = line.ahead = item;
        } else if (time != Core.NEVER) {
            heap.add(item);
            sift(item, heap.size() - 1);
        }
        due = earliest().due;
    }

    private Item earliest() {
        return !heap.isEmpty() && heap.get(0).isBefore(line.behind) ? heap.get(0) : line.behind;
    }

    private void sift(Item item, int from) {
        int slot = from;
        while (true) {
            int next = (slot - 1) / 2;
            if (slot == 0 || !item.isBefore(heap.get(next))) {
                next = 2 * slot + 1;
                if (next + 1 < heap.size() && heap.get(next + 1).isBefore(heap.get(next))) {
                    next++;
                }
                if (next >= heap.size() || !heap.get(next).isBefore(item)) {
                    break;
                }
            }
            put(heap.get(next), slot);
            slot = next;
        }
        put(item, slot);
    }

    private void put(Item item, int slot) {
        heap.set(slot, item);
        item.slot = slot;
    }
}
