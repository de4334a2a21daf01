"""The order in which things come due."""

import heapq
import itertools
from typing import Generic, TypeVar

from ._core import NEVER

T = TypeVar("T")


class Agenda(Generic[T]):
    """At most one time for each item. Its heap has entries that were given up, but never at the top."""

    def __init__(self) -> None:
        self.due = NEVER
        """When the first item is due."""
        self._heap: list[tuple[int, int, int, T]] = []
        self._entries: dict[T, tuple[int, int, int, T]] = {}
        self._serials = itertools.count()

    def __contains__(self, item: T) -> bool:
        return item in self._entries

    def first(self) -> T:
        return self._heap[0][3]

    def set(self, item: T, due: int, order: int = 0) -> None:
        """Gives an item a time, or none if that is NEVER. `order` breaks ties."""
        heap, entries = self._heap, self._entries
        old = entries.pop(item, None)
        if old and old[0] == due and old[1] == order:
            entries[item] = old
            return
        if due < NEVER:
            entry = entries[item] = (due, order, next(self._serials), item)
            heapq.heappush(heap, entry)
        if not old:
            if due < self.due:  # noqa: PLR1730 - `min` is several times as slow.
                self.due = due
            return
        if len(heap) > 2 * len(entries) + 16:
            heap[:] = entries.values()
            heapq.heapify(heap)
        while heap and entries.get(heap[0][3]) is not heap[0]:
            heapq.heappop(heap)
        self.due = heap[0][0] if heap else NEVER
