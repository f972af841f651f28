"""Who plays each of our seats: a person or a bot. `choose_controllers` alone decides."""

from contextlib import suppress
from functools import partial
from random import Random

import trio

from p2pgolf import bots
from p2pgolf.levels import HARD
from p2pgolf.node.context import NodeContext
from p2pgolf.node.events import Hinted
from p2pgolf.node.game.runner import SessionRunner
from p2pgolf.rules.moves import IllegalMove, Move
from p2pgolf.rules.view import View
from p2pgolf.session.events import Asked


class Controller:
    """Makes one seat's moves. Hold the node's monitor to use anything but `run`."""

    def __init__(self, context: NodeContext, runner: SessionRunner, seat: int) -> None:
        self._context, self._runner, self._session = context, runner, runner.session
        self.seat = seat

    @property
    def asks_player(self) -> bool:
        """Whether the seat waits for a move to be typed."""
        return False

    @property
    def about_to_move(self) -> bool:
        """Whether the seat will move by itself at once."""
        return False

    def ask(self) -> None:
        """Tells the player that a move is due, if it is theirs to make."""

    async def run(self) -> None:
        """Does whatever the controller does unasked, for as long as the game lasts."""

    async def play(self, move: Move) -> None:
        """Makes a move that the player has typed."""
        raise NotImplementedError

    async def hint(self) -> None:
        view = self._session.view(self.seat)
        if not view.legal:
            raise IllegalMove("there is nothing to hint at until your move is due")
        self._context.tell(Hinted(*await trio.to_thread.run_sync(bots.hint, view)), view)


class PersonController(Controller):
    """A seat whose moves are typed, by a person or a program."""

    @property
    def asks_player(self) -> bool:
        return self.seat in self._session.due

    def ask(self) -> None:
        self._context.tell(Asked(self.seat), self._session.view(self.seat))

    async def play(self, move: Move) -> None:
        await self._runner.call(partial(self._session.play, self.seat, move))


class BotController(Controller):
    """A seat that a bot plays: one of the host's bots, or our own under `--auto`."""

    def __init__(self, context: NodeContext, runner: SessionRunner, seat: int, level: str) -> None:
        super().__init__(context, runner, seat)
        self._level = level
        self._pausing = False

    @property
    def about_to_move(self) -> bool:
        return not self._pausing and self.seat in self._session.due

    async def play(self, move: Move) -> None:
        raise IllegalMove("a bot is playing this seat")

    async def run(self) -> None:
        monitor = self._context.monitor
        while True:
            async with monitor.hold(lambda: self.about_to_move):
                view = self._session.view(self.seat)
                if not (pause := self._pause(view)):
                    await self._move(view)
                    continue
                self._pausing = True
            await trio.sleep(pause)
            async with monitor.hold():
                self._pausing = False
                if self.about_to_move:  # A withdrawal may have ended the game meanwhile.
                    await self._move(self._session.view(self.seat))

    def _pause(self, view: View) -> float:
        timing = self._context.timing
        if not self._context.policy.bots_pause or view.turn is None:
            return 0
        return timing.before_placing if view.holding else timing.before_turn

    async def _move(self, view: View) -> None:
        # Each decision has its own generator, so a seeded game repeats however it is interrupted.
        moment = (view.seat, view.hole, view.turns, view.turn, view.holding)
        rng = Random(b"bots" + self._session.replica.identity.secret + repr(moment).encode())
        choose = partial(bots.choose, view, self._level, rng)
        move = await trio.to_thread.run_sync(choose) if self._level == HARD else choose()
        await self._runner.call(partial(self._session.play, self.seat, move))


class AutoController(BotController):
    """Our own seat under `--auto`. It also votes to drop peers that are lost.

    A peer that is only slow is left for people to judge.
    """

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(super().run)
            while True:
                async with self._context.monitor.hold(self._lost_seats):
                    for seat in self._lost_seats():
                        with suppress(IllegalMove):
                            await self._runner.call(partial(self._session.drop, seat))
                await trio.sleep(self._context.timing.tick)

    def _lost_seats(self) -> list[int]:
        return [seat for seat in self._session.overdue if seat in self._session.unreachable]


def choose_controllers(
    context: NodeContext, runner: SessionRunner, level: str
) -> dict[int, Controller]:
    """A controller for each seat that this peer holds. A watcher holds none."""
    session = runner.session
    controllers: dict[int, Controller] = {}
    for seat in () if session.peer is None else session.table.seats_of(session.peer):
        if seat != session.seat:
            controllers[seat] = BotController(context, runner, seat, level)
        elif context.policy.bot_plays_our_seat:
            controllers[seat] = AutoController(context, runner, seat, level)
        else:
            controllers[seat] = PersonController(context, runner, seat)
    return controllers
