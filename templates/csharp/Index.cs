using System.Collections.Generic;

namespace Enforce
{
    /// <summary>The entries of a sliced monitor, by the values of some keys. An identity holds its own group, which saves a lookup.</summary>
    internal sealed class Index
    {
        /// <summary>An entry's place in its group.</summary>
        public sealed class Link
        {
            public object entry;
            public Group group;
            public int place;

            /// <summary>Says whether the index's events can affect the entry.</summary>
            public void SetAwake(bool isAwake)
            {
                if (isAwake != place < group.awake)
                {
                    MoveTo(isAwake ? group.awake++ : --group.awake);
                }
            }

            public void MoveTo(int other)
            {
                if (other != place)
                {
                    (group.links[place] = group.links[other]).place = place;
                    (group.links[other] = this).place = other;
                }
            }
        }

        /// <summary>The entries under one value. Those that are awake come first.</summary>
        public sealed class Group
        {
            public object key;
            public int awake, size;
            public Link[] links = new Link[1];
        }

        public int keys, number, indexes;
        private readonly Dictionary<object, Group> groups = new Dictionary<object, Group>();

        /// <summary>The group that agrees with some values, or null.</summary>
        public Group Find(object[] values) => Get(Binding.Project(values, keys));

        /// <summary>Adds an entry, awake.</summary>
        public Link Add(object[] values, object entry)
        {
            object key = Binding.Project(values, keys);
            Group group = Get(key);
            if (group == null)
            {
                Set(key, group = new Group { key = key });
            }
            else if (group.size == group.links.Length)
            {
                System.Array.Resize(ref group.links, 2 * group.size);
            }
            var link = new Link { entry = entry, group = group, place = group.size++ };
            (group.links[link.place] = link).SetAwake(true);
            return link;
        }

        public void Remove(Link link)
        {
            link.SetAwake(false);
            link.MoveTo(--link.group.size);
            link.group.links[link.place] = null;
            if (link.place == 0)
            {
                Set(link.group.key, null);
            }
        }

        private Group Get(object key)
        {
            if (key is Identity identity)
            {
                return (Group) identity.filed?[number];
            }
            groups.TryGetValue(key, out Group group);
            return group;
        }

        private void Set(object key, Group group)
        {
            if (key is Identity identity)
            {
                (identity.filed ?? (identity.filed = new object[indexes]))[number] = group;
            }
            else if (group == null)
            {
                groups.Remove(key);
            }
            else
            {
                groups[key] = group;
            }
        }
    }
}
