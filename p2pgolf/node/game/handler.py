"""Carries out what the player types during a game."""

from contextlib import suppress
from functools import partial

import trio

from p2pgolf.node.command_queue import Input
from p2pgolf.node.commands import (
    BadCommand,
    Command,
    Drop,
    EndOfInput,
    Kick,
    Look,
    Say,
    Word,
    seat_named,
)
from p2pgolf.node.context import NodeContext
from p2pgolf.node.events import Queried
from p2pgolf.node.game.controllers import Controller
from p2pgolf.node.game.runner import SessionRunner
from p2pgolf.rules.decisions import Decision, decision_due, discards_that_flip
from p2pgolf.rules.moves import IllegalMove, Move


class CommandHandler:
    """Takes commands from the queue as they come due, and moves on from scorecards.

    Our bots move first, then commands are carried out, and the next hole comes last. So a
    script meets the same table on every run.
    """

    def __init__(
        self, context: NodeContext, runner: SessionRunner, controllers: dict[int, Controller]
    ) -> None:
        self._context, self._policy, self._queue = context, context.policy, context.commands
        self._runner, self._session, self._recorder = runner, runner.session, runner.recorder
        self._controllers, self._names = controllers, runner.session.table.names
        self._own = None if self._session.seat is None else controllers[self._session.seat]
        self._resigning = False
        # What the player has asked for, which the game loop acts on.
        self.quit = self.abandoning = self.again = False

    @property
    def idle(self) -> bool:
        """Whether no command is due, and none has ended the game."""
        return not (self.quit or self.abandoning or self._due_command())

    async def run(self) -> None:
        def ready() -> object:
            return self._due_command() and not self._bot_is_moving()

        while not (self.quit or self.abandoning):
            async with self._context.monitor.hold(ready):
                if command := self._due_command():
                    self._queue.remove(command)
                    await self._handle_or_reject(command)

    async def leave_scorecards(self) -> None:
        """Goes on to each next hole unasked, for a player who does not type `next`."""
        monitor, session = self._context.monitor, self._session
        while not self._policy.waits_at_scorecard:
            await monitor.wait_until(lambda: session.between_holes)
            await trio.sleep(self._context.timing.at_scorecard if self._policy.bots_pause else 0)
            async with monitor.hold(lambda: self.idle):
                if session.between_holes:
                    await self._runner.call(session.go_on)

    def take_scripted_again(self) -> None:
        """A script's game ends the program, unless `again` is the next thing in it."""
        if self._policy.commands_wait and self._queue.peek(lambda _: False) is Word.AGAIN:
            self._queue.remove(Word.AGAIN)
            self.again = True

    def refuse_early_moves(self) -> None:
        """A move typed before the table asked for it was chosen without seeing the table."""
        if not self._policy.commands_wait:
            for move in self._queue.remove_all(lambda command: isinstance(command, Move)):
                self._reject(IllegalMove(f'"{move}" was typed before your turn'))

    # When a command is due.

    def _due_command(self) -> Input | None:
        return self._queue.peek(self._waits, self._overtakes)

    def _bot_is_moving(self) -> bool:
        return any(controller.about_to_move for controller in self._controllers.values())

    @property
    def _asked(self) -> bool:
        return self._own is not None and self._own.asks_player

    @property
    def _at_scorecard(self) -> bool:
        return self._policy.waits_at_scorecard and self._session.between_holes

    @property
    def _done(self) -> bool:
        return self._recorder.result is not None

    def _waits(self, command: Input) -> bool:
        scripted = self._policy.commands_wait
        if self._done:  # Whatever is left in a script must not keep the ending from the others.
            return scripted
        if isinstance(command, EndOfInput):
            return self._resigning or not (self._asked or self._at_scorecard)
        if not scripted:
            return False
        match command:
            case _ if isinstance(command, Move) or command is Word.HINT:
                plays = self._own is not None and not self._policy.bot_plays_our_seat
                return plays and not self._asked
            case Word.AGAIN:
                return not self._asked
            case Word.SCORES | Word.FINISH | Look():
                return not self._recorder.hole
            case Word.RESIGN | Say():
                return self._recorder.started is None
            case Word.QUIT:
                return self._resigning
            case Word.ABANDON:
                return not (self._asked or self._session.stalled)
        return False

    def _overtakes(self, command: Input) -> bool:
        """Whether a command may overtake a move that would wait for a lost seat for ever."""
        if command is Word.ABANDON:
            return self._session.stalled and not self._done
        if isinstance(command, Drop) and not self._done:
            with suppress(BadCommand):
                return seat_named(command.name, self._names) in self._session.overdue
        return False

    # What a command does.

    async def _handle_or_reject(self, command: Input) -> None:
        try:
            if isinstance(command, BadCommand):
                raise command
            await self._handle(command)
        except (BadCommand, IllegalMove) as why:
            self._reject(why)
            if self._own and self._asked:
                self._own.ask()

    async def _handle(self, command: Command) -> None:
        """The commands that a watcher can give too."""
        match command:
            case Word.QUIT | EndOfInput():
                self.quit = True
            case Word.HELP | Word.SCORES | Look():
                self._context.tell(Queried(command), self._runner.view)
            case Word.START | Word.BOT | Kick():
                raise IllegalMove("the seats were settled when the game started")
            case Word.AGAIN:
                if not self._done:
                    raise IllegalMove("a rematch has to wait until this game is over")
                self.again = True
            case _ if self._own is None:
                raise IllegalMove("you are only watching")
            case Say(text):
                await self._runner.call(partial(self._session.say, text))
            case _ if self._done:
                raise IllegalMove("the game is over")
            case _:
                await self._handle_in_play(command, self._own)

    async def _handle_in_play(self, command: Command, controller: Controller) -> None:
        """The commands that need a seat in a game that is still going on."""
        session, call = self._session, self._runner.call
        match command:
            case Word.HINT:
                await controller.hint()
            case Word.NEXT:
                if self._policy.bots_pause:  # Otherwise holes follow each other unasked.
                    await call(session.go_on)
            case Word.FINISH:
                await call(session.finish)
            case Word.RESIGN:
                await call(session.resign)
                self._resigning = True
                if session.unreachable and not self._done:
                    advice = "A resignation needs a majority to hear it. You can wait, or quit."
                    self._context.notice(advice, self._runner.view)
            case Word.ABANDON:
                if not session.stalled:
                    raise IllegalMove("only a paused game can be abandoned; resign gives up a seat")
                self.abandoning = True
            case Drop(name):
                await call(partial(session.drop, seat_named(name, self._names)))
            case _:
                assert isinstance(command, Move), f"nothing handles {command}"
                await controller.play(command)

    def _reject(self, why: Exception) -> None:
        self._context.reject(why, self._allowed(), self._runner.view)

    def _allowed(self) -> str:
        """What follows "You can" in the answer to a refused command."""
        view = self._runner.view
        if self._done:
            return "type again, or quit"
        if self._at_scorecard:
            return "type next, or finish"
        if self._own is None:
            return "type look, scores or quit"
        match decision_due(view) if self._asked else None:
            case Decision.FLIP:
                return "flip two slots, like flip 1 4"
            case Decision.DRAW_OR_TAKE:
                return "draw, or take the discard into a slot, like take 3"
            case Decision.PLACE_OR_DISCARD:
                flips = discards_that_flip(view)
                also = f" ({flips[0]} also turns that slot up)" if flips else ""
                return f"place the card in a slot, like place 3, or discard it{also}"
        return "wait, or type look, scores, say TEXT or quit"
