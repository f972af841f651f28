"""Who plays each of our seats: a person or a bot. `Controllers.of` alone decides."""

from contextlib import suppress
from functools import partial
from random import Random

import trio

from p2pgolf import bots
from p2pgolf.levels import DEFAULT_LEVEL, HARD, LEVELS
from p2pgolf.node.context import NodeContext
from p2pgolf.node.events import AwayChanged
from p2pgolf.node.game.runner import SessionRunner
from p2pgolf.node.plans import PACES
from p2pgolf.rules.moves import IllegalMove, Move
from p2pgolf.rules.view import View
from p2pgolf.session.events import Asked
from p2pgolf.wire.table import Holder, Table, Version3Table


def bots_level(table: Table) -> str | None:
    """None for an earlier version, whose bots play at the level of the computer that has them."""
    if not isinstance(table, Version3Table):
        return None
    return table.level if table.level in LEVELS else DEFAULT_LEVEL


class PersonController:
    """Plays a seat with the moves that a person, or a program, types."""

    def __init__(self, context: NodeContext, runner: SessionRunner) -> None:
        self._context, self._runner, self._session = context, runner, runner.session

    def ask(self, seat: int) -> None:
        self._context.tell(Asked(seat), self._session.view(seat))

    async def play(self, seat: int, move: Move) -> None:
        await self._runner.call(partial(self._session.play, seat, move))


class BotController:
    """Plays bots and stand-ins, and a person's seat under `--auto` or while they are away."""

    def __init__(self, runner: SessionRunner, level: str) -> None:
        self._runner, self._session, self._level = runner, runner.session, level

    def _level_of(self, seat: int) -> str:
        """Only our own people play at our level, or a seat's skill would depend on the computer."""
        fixed, holder = bots_level(self._session.table), self._session.log.game.holder(seat)
        if holder is Holder.PERSON or fixed is None:
            return self._level
        return fixed if holder is Holder.BOT else DEFAULT_LEVEL

    async def move(self, view: View) -> None:
        assert view.seat is not None
        level = self._level_of(view.seat)
        # Each decision has its own generator, so a seeded game repeats however it is interrupted.
        moment = (view.seat, view.hole, view.turns, view.turn, view.holding)
        rng = Random(b"bots" + self._session.replica.identity.secret + repr(moment).encode())
        choose = partial(bots.choose, view, level, rng)
        move = await trio.to_thread.run_sync(choose) if level == HARD else choose()
        await self._runner.call(partial(self._session.play, view.seat, move, by_bot=True))


class Controllers:
    """Gives each of our seats its controller. Hold the node's monitor, except to run a task."""

    def __init__(self, context: NodeContext, runner: SessionRunner) -> None:
        self._context, self._runner, self._session = context, runner, runner.session
        self.person = PersonController(context, runner)
        self.bot = BotController(runner, context.options.level)
        self.away: frozenset[int] = frozenset()
        self.leaving = False
        self._leaving_now = False
        self._pausing = False

    def of(self, seat: int) -> PersonController | BotController:
        typed = seat in self._session.people and not self._context.policy.bot_plays_our_seat
        return self.person if typed and seat not in self.away else self.bot

    @property
    def asked(self) -> int | None:
        """The seat that waits for a move to be typed."""
        seat = self._session.seat
        due = seat is not None and seat in self._session.due
        return seat if due and seat is not None and self.of(seat) is self.person else None

    @property
    def attended(self) -> bool:
        """Whether anyone at this keyboard is playing."""
        return any(self.of(seat) is self.person for seat in self._session.people)

    @property
    def bot_to_move(self) -> int | None:
        """A seat for which a bot is about to move, without a pause."""
        due = () if self._pausing or self._leaving_now else self._session.due
        return next((seat for seat in due if self.of(seat) is self.bot), None)

    def set_away(self, seats: frozenset[int], leaving: bool = False, at_once: bool = False) -> None:
        """Hands these people's seats to the bot, and any others back to their people."""
        before = self.asked
        self.away, self.leaving, self._leaving_now = seats, leaving, at_once
        self._context.tell(AwayChanged(tuple(sorted(seats)), leaving, at_once), self._runner.view)
        if (seat := self.asked) is not None and seat != before:
            self.person.ask(seat)

    def pause(self, seconds: float) -> float:
        """How long a pause of this normal length lasts at this table."""
        follows = self._context.policy.bots_pause and not self.leaving
        return seconds * PACES[self._context.options.pace] if follows else 0

    async def run_bots(self) -> None:
        monitor, timing = self._context.monitor, self._context.timing
        while True:
            async with monitor.hold(lambda: self.bot_to_move is not None):
                view = self._session.view(self.bot_to_move)
                pause = self.pause(timing.before_placing if view.holding else timing.before_turn)
                if not pause or view.turn is None:
                    await self.bot.move(view)
                    continue
                self._pausing = True
            await trio.sleep(pause)
            async with monitor.hold():
                self._pausing = False
                if self.bot_to_move is not None:  # The seat may have been taken back meanwhile.
                    await self.bot.move(self._session.view(self.bot_to_move))

    async def tell_who_is_away(self) -> None:
        """Keeps the other peers told which of our people a bot is playing for."""
        session = self._session
        told: list[int] = []

        def away() -> list[int]:
            return [seat for seat in session.people if self.of(seat) is self.bot]

        while True:
            async with self._context.monitor.hold(lambda: away() != told):
                told[:] = away()
                await self._runner.call(partial(session.set_away, told))

    async def drop_lost_peers(self) -> None:
        """While a bot plays for us it votes too. A peer that is only slow is left to people."""
        session = self._session

        def lost() -> list[int]:
            seats = [seat for seat in session.overdue if seat in session.unreachable]
            return seats if seats and session.people and not self.attended else []

        while True:
            async with self._context.monitor.hold(lost):
                for seat in lost():
                    with suppress(IllegalMove):
                        await self._runner.call(partial(session.drop, seat))
            await trio.sleep(self._context.timing.tick)
