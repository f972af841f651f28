"""How a peer's trio tasks share its state, and how their errors reach the caller."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager

import trio

Condition = Callable[[], object]


class Monitor:
    """A lock on the peer's state, which a task can wait to get until a condition holds.

    `trio.Condition` would wake every waiting task after every frame. Here the task that
    releases the lock tests the conditions, and wakes only the tasks that can go on.
    """

    def __init__(self) -> None:
        self._lock = trio.Lock()
        self._waiting: dict[trio.Event, Condition] = {}

    @asynccontextmanager
    async def hold(self, when: Condition = lambda: True) -> AsyncIterator[None]:
        """Holds the lock, from a moment at which the condition is true."""
        await self._lock.acquire()
        while not when():
            woken = trio.Event()
            self._waiting[woken] = when
            self._release()
            try:
                await woken.wait()
            finally:
                del self._waiting[woken]
            await self._lock.acquire()
        try:
            yield
        finally:
            self._release()

    async def wait_until(self, condition: Condition) -> None:
        async with self.hold(condition):
            pass

    def notify(self) -> None:
        """Tests the conditions after a change made without the lock. Its holder will, if any."""
        if not self._lock.locked():
            self._wake()

    def _release(self) -> None:
        try:
            self._wake()
        finally:
            self._lock.release()

    def _wake(self) -> None:
        for woken, condition in self._waiting.items():
            if not woken.is_set() and condition():
                woken.set()


@asynccontextmanager
async def background(*jobs: Callable[[], Awaitable[object]]) -> AsyncIterator[trio.Nursery]:
    """Runs the jobs until the block ends. A lone error comes out as itself, several as a group."""
    try:
        async with trio.open_nursery() as nursery:
            for job in jobs:
                nursery.start_soon(job)
            yield nursery
            nursery.cancel_scope.cancel()
    except ExceptionGroup as group:
        first, *others = errors_in(group)
        if others:
            raise
        raise first from first.__cause__


def errors_in(error: Exception) -> Iterator[Exception]:
    """The error itself, or every error in a group, however deeply it is nested."""
    if isinstance(error, ExceptionGroup):
        for inner in error.exceptions:
            yield from errors_in(inner)
    else:
        yield error
