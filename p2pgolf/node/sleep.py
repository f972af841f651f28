"""Notices that this computer has been asleep, or the program stopped."""

import time
from collections.abc import Callable

import trio

from p2pgolf.session.gossip.presence import SILENCE


class SleepDetector:
    """Trio's clock stands still while a laptop sleeps, so the wall clock is read as well.

    A wall clock that is merely set forward passes for a sleep, which costs only a new link.
    """

    def __init__(self, wall_clock: Callable[[], float] = time.time) -> None:
        self._clocks = trio.current_time, wall_clock
        self._last = [clock() for clock in self._clocks]

    def has_slept(self) -> bool:
        """Whether the last call was so long ago that the other peers have missed us."""
        before, self._last = self._last, [clock() for clock in self._clocks]
        return any(now - then >= SILENCE for then, now in zip(before, self._last, strict=True))
