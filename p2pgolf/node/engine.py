"""Runs the session, on a worker thread whenever a proof might otherwise hold up a link.

What a call returns is saved first, then sent, then shown. Only one task uses an engine, so
between calls it may read the session directly.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import partial

import trio

from p2pgolf.net.links.link import Link
from p2pgolf.net.network import Network
from p2pgolf.node.keeper import Keeper
from p2pgolf.rules.view import View
from p2pgolf.session.events import Update
from p2pgolf.session.outbox import Outcome
from p2pgolf.session.session import Session
from p2pgolf.wire.codec import Malformed

# Cheap calls share one trip to the thread and one transaction, but after this long what is
# ready goes out, rather than wait behind the next proof.
_BATCH_SECONDS = 0.02
_MOST_WAITING = 32

Call = Callable[[], Outcome]


class Engine:
    def __init__(
        self,
        session: Session,
        keeper: Keeper,
        net: Network | None,
        show: Callable[[list[Update]], None],
    ) -> None:
        self.session, self.keeper, self._net, self._show = session, keeper, net, show
        self._backlog: deque[Call] = deque()
        self.busy = False  # whether the backlog holds anything that should not wait for a tick
        self._junked: list[Link] = []

    @property
    def view(self) -> View:
        return self.session.view(self.session.seat)

    def queue(self, call: Call, pressing: bool = True) -> None:
        self._backlog.append(call)
        self.busy |= pressing or len(self._backlog) > _MOST_WAITING

    def receive(self, link: Link, frame: bytes, pressing: bool) -> None:
        self.queue(partial(self._receive, link, frame), pressing)

    def ignore(self, link: Link) -> None:
        """Drops whatever frames of this link are still in the backlog."""
        self._junked.append(link)

    async def do(self, call: Call, slow: bool = False) -> None:
        """Makes one call now. What it raises has cost nothing."""
        await self._run(deque([call]), slow)

    async def work(self) -> None:
        """Makes some of the calls in the backlog."""
        await self._run(self._backlog)
        for link in self._junked:
            link.close()
        if not self._backlog:
            self.busy = False
            self._junked.clear()

    async def _run(self, calls: deque[Call], slow: bool = False) -> None:
        # A move's few checks take less time than the trip to a thread and back.
        if self.session.between_shuffles and not slow:
            batch = self._call_and_save(calls, lambda: self.session.between_shuffles)
        else:
            batch = await trio.to_thread.run_sync(self._call_and_save, calls, lambda: True)
        if self._net:
            for key, frame in batch.send:
                self._net.send(key, frame)
        self._show(batch.updates)
        await trio.lowlevel.checkpoint()

    def _call_and_save(self, calls: deque[Call], may_go_on: Callable[[], bool]) -> Outcome:
        batch, stop = Outcome(), time.perf_counter() + _BATCH_SECONDS
        while calls:
            outcome = calls.popleft()()
            batch.save += outcome.save
            batch.send += outcome.send
            batch.updates += outcome.updates
            batch.ended |= outcome.ended
            if time.perf_counter() > stop or not may_go_on():
                break
        batch.updates = self.keeper.keep(self.session, batch)
        return batch

    def _receive(self, link: Link, frame: bytes) -> Outcome:
        if link not in self._junked:
            try:
                return self.session.receive(link.key, frame)
            except Malformed:
                self._junked.append(link)
        return Outcome()
