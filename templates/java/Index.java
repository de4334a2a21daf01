package enforce;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The entries of a sliced monitor, by the values of some keys. An identity holds its own group, which saves a lookup. */
final class Index<T> {
    /** An entry's place in its group. */
    static final class Link<T> {
        private T entry;
        private Group<T> group;
        private int place;

        /** Says whether the index's events can affect the entry. */
        void setAwake(boolean isAwake) {
            if (isAwake != place < group.awake) {
                moveTo(isAwake ? group.awake++ : --group.awake);
            }
        }

        private void moveTo(int other) {
            group.links.get(other).place = place;
            Collections.swap(group.links, place, other);
            place = other;
        }
    }

    /** The entries under one value. Those that are awake come first. */
    private static final class Group<T> {
        Object key;
        int awake;
        final List<Link<T>> links = new ArrayList<>(1);
    }

    final int keys;
    private final int number, indexes;
    private final Map<Object, Group<T>> groups = new HashMap<>();

    Index(int keys, int number, int indexes) {
        this.keys = keys;
        this.number = number;
        this.indexes = indexes;
    }

    /** An entry that agrees with some values, or null. */
    T first(Object[] values) {
        Group<T> group = get(Binding.project(values, keys));
        return group == null ? null : group.links.get(0).entry;
    }

    void gather(Object[] values, boolean withAsleep, List<T> found) {
        Group<T> group = get(Binding.project(values, keys));
        int end = group == null ? 0 : withAsleep ? group.links.size() : group.awake;
        for (int place = 0; place < end; place++) {
            found.add(group.links.get(place).entry);
        }
    }

    /** Adds an entry, awake. */
    Link<T> add(Object[] values, T entry) {
        Object key = Binding.project(values, keys);
        Link<T> link = new Link<>();
        link.entry = entry;
        link.group = get(key);
        if (link.group == null) {
            link.group = new Group<>();
            link.group.key = key;
            set(key, link.group);
        }
        link.place = link.group.links.size();
        link.group.links.add(link);
        link.setAwake(true);
        return link;
    }

    void remove(Link<T> link) {
        link.setAwake(false);
        link.moveTo(link.group.links.size() - 1);
        link.group.links.remove(link.place);
        if (link.place == 0) {
            set(link.group.key, null);
        }
    }

    @SuppressWarnings("unchecked")
    private Group<T> get(Object key) {
        if (key instanceof Identities.Identity) {
            Object[] filed = ((Identities.Identity) key).filed;
            return filed == null ? null : (Group<T>) filed[number];
        }
        return groups.get(key);
    }

    private void set(Object key, Group<T> group) {
        if (key instanceof Identities.Identity) {
            Identities.Identity identity = (Identities.Identity) key;
            identity.filed = identity.filed == null ? new Object[indexes] : identity.filed;
            identity.filed[number] = group;
        } else if (group == null) {
            groups.remove(key);
        } else {
            groups.put(key, group);
        }
    }
}
