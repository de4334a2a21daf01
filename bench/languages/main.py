"""Times generated Python beside Reelay and dictionaries. `bench/src/languages/mod.rs` describes the work."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import costs
import reelay

ROWS, FEW, MANY = 1000, 1000, 1_000_000
Rows = list[tuple[int, str, int]]
"""Each row's number, user and time."""
Round = Callable[[Rows], object]

users = [f"user-{user}" for user in range(FEW)]


def race(name: str, ours: Round, theirs: Round) -> None:
    best, first, began = [1e9, 1e9], 0, time.perf_counter()
    while time.perf_counter() - began < 0.2:
        rows = [(row, users[row * 7919 % FEW], row * 1000 + row * 7919 % 997) for row in range(first, first + ROWS)]
        first, passed = first + ROWS, []
        for place, work in enumerate((ours, theirs)):
            start = time.perf_counter_ns()
            passed.append(work(rows))
            best[place] = min(best[place], (time.perf_counter_ns() - start) / ROWS)
        assert passed[0] == passed[1], name
    print(name, *best)


signals = [(bool(bits & 1), bool(bits & 2), bool(bits & 4), bool(bits & 8)) for bits in Path("rows").read_bytes()[:ROWS]]
records = [dict(zip("pqrs", row, strict=True)) for row in signals]
peers = [reelay.discrete_timed_monitor(Path("pattern").read_text(), condense=False) for _ in range(400)]


def ticks(_: Rows) -> None:
    formula = costs.Formula(0)
    for row, (p, q, r, s) in enumerate(signals):
        formula.tick(p, q, r, s, row * 1_000_000_000)


def peer(_: Rows) -> None:
    monitor = peers.pop()
    for record in records:
        assert monitor.update(record)["value"]


race("row", ticks, peer)
if "--row" in sys.argv:
    sys.exit()

files, replies, iterators = costs.Files(), costs.Replies(), costs.Iterators()
counts: dict[int, int] = {}
asked: dict[int, int] = {}


def churn(rows: Rows) -> None:
    for row, _, _ in rows[::2]:
        files.open(row)
        files.close(row)


def insert_and_delete(rows: Rows) -> None:
    for row, _, _ in rows[::2]:
        counts[row] = 0
        del counts[row]


def opened(keys: int) -> tuple[Round, Round]:
    for file in range(len(counts), keys):
        files.open(file)
        counts[file] = 0

    def write(rows: Rows) -> None:
        for row, _, _ in rows:
            files.write(row * 7919 % keys)

    def update(rows: Rows) -> None:
        for row, _, _ in rows:
            counts[row * 7919 % keys] += 1

    return write, update


def woven() -> tuple[Round, Round]:
    lock = threading.RLock()

    @costs.Weaver(files).event(costs.Files.write)
    def write(file: int) -> None:
        pass

    def counted(function: Callable[[int], object]) -> Callable[[int], object]:
        def wrapper(file: int) -> None:
            with lock:
                counts[file] += 1
            function(file)

        return wrapper

    def calls(function: Callable[[int], object]) -> Round:
        return lambda rows: len([function(row * 7919 % FEW) for row, _, _ in rows])

    return calls(write), calls(counted(lambda _: None))


def guard(get: Callable[[str, int], bool]) -> Round:
    return lambda rows: sum([get(user, now) for _, user, now in rows])


def limit(window: int) -> Round:
    limits = {user: deque([0] * 10, maxlen=10) for user in users}

    def get(user: str, now: int) -> bool:
        frees = limits[user]
        if frees[0] > now:
            return False
        frees.append(now + window)
        return True

    return guard(get)


def ask_and_answer(rows: Rows) -> None:
    for row, _, now in rows[::2]:
        replies.ask(row + FEW, now)
        replies.answer(row, now)


def note_and_forget(rows: Rows) -> None:
    for row, _, now in rows[::2]:
        asked[row + FEW] = now
        asked.pop(row, None)


sent: list[costs.Output[int]] = []
spaced = costs.Spaced(0, sent.append)


def send(rows: Rows) -> int:
    sent.clear()
    for row, user, now in rows:
        spaced.send(user, row, now)
    return len(sent)


class Cursor:
    pass


def iterate(rows: Rows) -> None:
    for _ in rows[::10]:
        cursor = Cursor()
        iterators.create(users, cursor)
        for _item in range(7):
            iterators.advance(cursor)
        iterators.update(users)
        iterators.end_object(cursor)


race("churn", churn, insert_and_delete)
race("few", *opened(FEW))
race("woven", *woven())
race("loose", guard(costs.Loose().get), limit(5_000_000))
race("tight", guard(costs.Tight().get), limit(20_000_000))
race("deadlines", ask_and_answer, note_and_forget)
race("delay", send, limit(900_000))
race("iterators", iterate, opened(FEW)[1])
race("many", *opened(MANY))
