package enforce;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

/** Stand-ins for the objects that {@code id} keys name, which do not keep them alive. They are a hash table's chains. */
final class Identities {
    private static final Object NULL = new Object();

    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();
    private Identity[] chains = new Identity[16];
    private int size;

    /** The value of a key as the caller gave it. */
    static Object target(Object key) {
        return key instanceof Identity ? ((Identity) key).get() : key;
    }

    Object of(Object target) {
        Object known = target == null ? NULL : find(target);
        return known != null ? known : add(target);
    }

    /** Forgets an object, and gives its identity, or null if it has none. */
    Object end(Object target) {
        return target == null ? null : remove(find(target));
    }

    /** The identity of an object that has been collected, or null. */
    Object nextCollected() {
        return remove((Identity) collected.poll());
    }

    private Identity find(Object target) {
        int hash = System.identityHashCode(target);
        Identity identity = chains[hash & (chains.length - 1)];
        while (identity != null && (identity.hash != hash || identity.get() != target)) {
            identity = identity.next;
        }
        return identity;
    }

    private Identity add(Object target) {
        if (++size > chains.length) {
            Identity[] old = chains;
            chains = new Identity[2 * old.length];
            for (Identity first : old) {
                for (Identity one = first, next; one != null; one = next) {
                    next = one.next;
                    link(one);
                }
            }
        }
        return link(new Identity(target, collected));
    }

    private Identity link(Identity identity) {
        identity.next = chains[identity.hash & (chains.length - 1)];
        chains[identity.hash & (chains.length - 1)] = identity;
        return identity;
    }

    /** One that was ended is collected later, and is then in no chain. */
    private Identity remove(Identity identity) {
        if (identity != null && identity.next != identity) {
            int chain = identity.hash & (chains.length - 1);
            if (chains[chain] == identity) {
                chains[chain] = identity.next;
            } else {
                Identity before = chains[chain];
                while (before.next != identity) {
                    before = before.next;
                }
                before.next = identity.next;
            }
            identity.next = identity;
            size--;
        }
        return identity;
    }

    static final class Identity extends WeakReference<Object> {
        /** What each index of a monitor has under it. */
        Object[] filed;
        private final int hash;
        private Identity next;

        Identity(Object target, ReferenceQueue<Object> queue) {
            super(target, queue);
            hash = System.identityHashCode(target);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }
    }
}
