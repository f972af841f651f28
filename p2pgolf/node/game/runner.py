"""Runs the session for a game's tasks. What a call brings about is saved, sent and then shown."""

import time
from collections.abc import Callable

import trio

from p2pgolf.net.links.link import Link
from p2pgolf.net.network import Network
from p2pgolf.node.game.recorder import GameRecorder
from p2pgolf.rules.view import View
from p2pgolf.session.events import Update
from p2pgolf.session.gossip.presence import SILENCE
from p2pgolf.session.legs.chain import ChainSession
from p2pgolf.session.outbox import Outcome
from p2pgolf.session.session import Session


class SleepDetector:
    """Notices that this computer has been asleep, or the program stopped.

    Trio's clock stands still while a laptop sleeps, so the wall clock is read as well. A wall
    clock that is merely set forward passes for a sleep, which costs only new links.
    """

    def __init__(self, wall_clock: Callable[[], float] = time.time) -> None:
        self._wall_clock = wall_clock
        self._last = trio.current_time(), wall_clock()

    def has_slept(self) -> bool:
        """Whether the last call was so long ago that the other peers have missed us."""
        before = self._last
        now = self._last = trio.current_time(), self._wall_clock()
        return max(now[0] - before[0], now[1] - before[1]) >= SILENCE


class SessionRunner:
    """The one way in which a node calls its session.

    A call may run on a worker thread, so hold the node's monitor to make one, and also to read
    `session`, `recorder` or `view`.
    """

    def __init__(
        self,
        session: Session,
        recorder: GameRecorder,
        net: Network | None,
        show: Callable[[list[Update]], None],
    ) -> None:
        self.session, self.recorder, self._net, self._show = session, recorder, net, show
        self.links: set[Link] = set()  # The links whose frames the session is to be given.
        self._sleep = SleepDetector()

    @property
    def view(self) -> View:
        return self.session.view(self.session.seat)

    @property
    def chain(self) -> ChainSession | None:
        """The session, if the game is one that people can join and leave."""
        return self.session if isinstance(self.session, ChainSession) else None

    async def call(self, method: Callable[[], Outcome]) -> None:
        """Calls a method of the session. An IllegalMove or Malformed from it has cost nothing."""
        if self._net and self._sleep.has_slept():
            # The notes that wait on our links are too old to say where the game has got to.
            while self.links:
                self.links.pop().abort()
            await self.call(self.session.woke)
        # A move's few checks take less time than the trip to a thread, but a proof would hold
        # up the links.
        quick = self.session.between_shuffles
        outcome = method() if quick else await trio.to_thread.run_sync(method)
        updates = outcome.updates
        if self.recorder.take(outcome):
            updates = await trio.to_thread.run_sync(self.recorder.write, outcome)
        if self._net:
            for key, frame in outcome.send:
                self._net.send(key, frame)
        self._show(updates)
