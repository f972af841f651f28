"""What a peer does unasked: its bots' moves, going on to the next hole, and `--auto`'s votes."""

import math
from contextlib import suppress
from functools import partial
from random import Random

import trio

from p2pgolf import bots
from p2pgolf.node.engine import Engine
from p2pgolf.node.plans import Options
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.rules.view import View

# At a person's table: seconds before a bot's turn, before it uses the card it drew, and that
# `--auto` leaves a scorecard up.
TURN_PAUSE, HOLDING_PAUSE, SCORECARD_PAUSE = 0.9, 0.7, 4.0


class Autoplay:
    def __init__(self, engine: Engine, options: Options, level: str, secret: bytes) -> None:
        self._engine, self._session = engine, engine.session
        self._options, self._level, self._secret = options, level, secret
        self.wakes_at = math.inf

    async def move(self) -> bool:
        """Makes one bot's move, if one is due and has paused for long enough."""
        session = self._session
        seat = next((s for s in session.due if s != session.seat or self._options.auto), None)
        if seat is None:
            if not session.between_holes:
                self.wakes_at = math.inf
            return False
        view = session.view(seat)
        pause = 0 if view.turn is None else HOLDING_PAUSE if view.holding else TURN_PAUSE
        if not self._has_paused(pause):
            return False
        rng = self._dice(view)
        await self._engine.do(
            lambda: session.play(seat, bots.choose(view, self._level, rng)),
            slow=self._level == "hard",
        )
        return True

    async def go_on(self) -> bool:
        waits_for_next = self._options.paced and not self._options.auto
        if waits_for_next or not self._session.between_holes:
            return False
        if not self._has_paused(SCORECARD_PAUSE):
            return False
        await self._engine.do(self._session.go_on)
        return True

    async def drop_the_lost(self) -> None:
        """A seat that is only slow is left for people to judge."""
        session = self._session
        if self._options.auto:
            for seat in sorted(set(session.overdue) & set(session.unreachable)):
                with suppress(IllegalMove):
                    await self._engine.do(partial(session.drop, seat))

    def _has_paused(self, seconds: float) -> bool:
        now = trio.current_time()
        self.wakes_at = min(self.wakes_at, now + (seconds if self._options.paced else 0))
        if now < self.wakes_at:
            return False
        self.wakes_at = math.inf
        return True

    def _dice(self, view: View) -> Random:
        """One generator for each decision, so a seeded game repeats however it was interrupted."""
        moment = (view.seat, view.hole, view.turns, view.turn, view.holding)
        return Random(b"bots" + self._secret + repr(moment).encode())
