"""Decorators that make the calls of functions, plain or async, the events of a property."""

import asyncio
import contextlib
import functools
import inspect
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from typing import Any, Generic, Literal, Protocol, TypeVar, cast

from ._core import Refused

F = TypeVar("F", bound=Callable[..., Any])
Outcome = Literal["call", "ok", "err", "done"]


class _Timed(Protocol):
    @property
    def next_deadline(self) -> int | None: ...
    def advance_to(self, now: int) -> None: ...


M = TypeVar("M", bound=_Timed)


class Weaver(Generic[M]):
    """Shares one monitor between threads and tasks, reads the clock for it, and wakes it at its deadlines."""

    def __init__(self, monitor: M, clock: Callable[[], int] = time.monotonic_ns) -> None:
        self._monitor = monitor
        self._clock = clock
        self._lock = threading.RLock()
        self._alarm: tuple[int, threading.Timer] | None = None
        self._arm()

    @contextlib.contextmanager
    def locked(self) -> Iterator[M]:
        """The monitor, for calls of your own."""
        with self._lock:
            try:
                yield self._monitor
            finally:
                self._arm()

    def event(self, method: Callable[..., object], /, on: Outcome = "call", **values: Callable[..., object]) -> Callable[[F], F]:
        """Makes a function's call, or one of its outcomes, the event `method` of the monitor's class.

        The event's parameters come from the function's of the same names, or from `values`: functions whose own
        parameters do. After a return, `ret` is the result. A call that is refused raises `Refused`.
        Whatever the function raises is `err` and `done`, a cancellation too.
        """
        wanted = [name for name in inspect.signature(method).parameters if name != "self"]
        sources = {name: list(inspect.signature(value).parameters) for name, value in values.items()}
        needed = {source for name in wanted if name not in ("now", "payload") for source in sources.get(name, [name])}
        is_held, takes_time = "payload" in wanted, "now" in wanted

        def feed(arguments: Mapping[str, object]) -> Future[None] | None:
            known = dict(arguments)
            for name, value in values.items():
                known[name] = value(*[arguments[one] for one in sources[name]])
            turn: Future[None] | None = Future() if is_held else None
            known["payload"] = turn
            with self._lock:
                try:
                    if takes_time:
                        known["now"] = self._clock()
                    if method(self._monitor, *map(known.__getitem__, wanted)) is False:
                        raise Refused("\n".join(map(str, cast(Any, self._monitor).refusals)))
                finally:
                    self._arm()
            return turn

        def decorate(function: F) -> F:
            signature = inspect.signature(function)
            if missing := (needed - set(signature.parameters) - {"ret" if on == "ok" else ""}) | (set(values) - set(wanted)):
                raise TypeError(f"{function.__qualname__} and {method.__name__} do not share {', '.join(sorted(missing))}")

            names = [name for name, one in signature.parameters.items() if one.kind <= one.POSITIONAL_OR_KEYWORD]
            is_positional = len(names) == len(signature.parameters)

            def bind(args: tuple[object, ...], kwargs: dict[str, object]) -> dict[str, object]:
                # `Signature.bind` takes longer than the rest of an event.
                if is_positional and not kwargs and len(args) == len(names):
                    return dict(zip(names, args, strict=False))
                bound = signature.bind(*args, **kwargs)
                bound.apply_defaults()
                return dict(bound.arguments)

            @functools.wraps(function)
            def plain(*args: object, **kwargs: object) -> object:
                arguments = bind(args, kwargs)
                if on == "call" and (turn := feed(arguments)) is not None:
                    turn.result()
                try:
                    result = arguments["ret"] = function(*args, **kwargs)
                except BaseException:
                    if on in ("err", "done"):
                        feed(arguments)
                    raise
                if on in ("ok", "done"):
                    feed(arguments)
                return result

            @functools.wraps(function)
            async def waiting(*args: object, **kwargs: object) -> object:
                arguments = bind(args, kwargs)
                if on == "call" and (turn := feed(arguments)) is not None:
                    await asyncio.wrap_future(turn)
                try:
                    result = arguments["ret"] = await function(*args, **kwargs)
                except BaseException:
                    if on in ("err", "done"):
                        feed(arguments)
                    raise
                if on in ("ok", "done"):
                    feed(arguments)
                return result

            return cast(F, waiting if inspect.iscoroutinefunction(function) else plain)

        return decorate

    def _arm(self) -> None:
        due = self._monitor.next_deadline
        if due is not None and (self._alarm is None or due < self._alarm[0]):
            if self._alarm is not None:
                self._alarm[1].cancel()
            timer = threading.Timer(min(max(due - self._clock(), 0) / 1e9, 3600), self._wake)
            timer.daemon = True
            self._alarm = due, timer
            timer.start()

    def _wake(self) -> None:
        with self.locked() as monitor:
            self._alarm = None
            monitor.advance_to(self._clock())


def let_through(output: Any) -> None:
    """The sink for a corrector whose events are woven calls: each waits until it goes out, or raises `Refused`."""
    turn = output.payload
    if turn is not None and turn.set_running_or_notify_cancel():
        if output.fate.name == "RELEASED":
            turn.set_result(None)
        else:
            turn.set_exception(Refused(f"{output.event}: {output.fate.value}"))
