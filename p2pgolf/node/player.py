"""Carries out what the person at this seat types during a game."""

from contextlib import suppress
from functools import partial

import trio

from p2pgolf import bots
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
from p2pgolf.node.desk import Desk
from p2pgolf.node.engine import Engine
from p2pgolf.node.events import Hinted, Queried
from p2pgolf.node.inbox import Typed
from p2pgolf.rules.moves import Discard, Flip, IllegalMove, Move
from p2pgolf.session.events import Asked


class Player:
    def __init__(self, desk: Desk, engine: Engine, names: tuple[str, ...]) -> None:
        self._desk, self._options, self._names = desk, desk.options, names
        self._engine, self._session = engine, engine.session
        self._resigning = False
        self.quit = self.abandoning = False
        self._again = False

    @property
    def _asked(self) -> bool:
        return self._session.seat in self._session.due and not self._options.auto

    @property
    def _at_scorecard(self) -> bool:
        return self._session.between_holes and self._options.paced and not self._options.auto

    @property
    def _done(self) -> bool:
        return self._engine.keeper.result is not None

    async def obey(self) -> bool:
        """Carries out one command, if any is due."""
        command = self._desk.inbox.next_command(self._waits, self._urgent)
        if command is None:
            return False
        try:
            if isinstance(command, BadCommand):
                raise command
            await self._do(command)
        except (BadCommand, IllegalMove) as why:
            self._reject(why)
            if self._asked and self._session.seat is not None:
                self._desk.tell(Asked(self._session.seat), self._engine.view)
        return True

    def wants_again(self) -> bool:
        """A script's game ends the program, unless `again` is the next thing in the pipe."""
        commands = self._desk.inbox.commands
        if self._options.piped and commands and commands[0] is Word.AGAIN:
            self._again = bool(commands.popleft())
        return self._again

    def refuse_early_moves(self) -> None:
        """A move typed before the table asked for it was chosen without seeing the table."""
        if not self._options.piped:
            for move in self._desk.inbox.take(lambda command: isinstance(command, Move)):
                self._reject(IllegalMove(f'"{move}" was typed before your turn'))

    def _waits(self, command: Typed) -> bool:
        options, session = self._options, self._session
        if self._done:  # whatever is left in a pipe must not cut the lingering short
            return options.piped
        if isinstance(command, EndOfInput):
            return self._resigning or not (self._asked or self._at_scorecard)
        if not options.piped:
            return False
        match command:
            case _ if isinstance(command, Move) or command is Word.HINT:
                plays = session.seat is not None and not options.auto
                return plays and not self._asked
            case Word.AGAIN:
                return not self._asked
            case Word.SCORES | Word.FINISH | Look():
                return not self._engine.keeper.hole
            case Word.RESIGN | Say():
                return self._engine.keeper.started is None
            case Word.QUIT:
                return self._resigning
            case Word.ABANDON:
                return not (self._asked or session.stalled)
        return False

    def _urgent(self, command: Typed) -> bool:
        """A move that waits for a lost seat would wait for ever, with the `drop` behind it."""
        if command is Word.ABANDON:
            return self._session.stalled
        if isinstance(command, Drop):
            with suppress(BadCommand):
                return seat_named(command.name, self._names) in self._session.overdue
        return False

    async def _do(self, command: Command) -> None:
        session, do = self._session, self._engine.do
        match command:
            case Word.QUIT | EndOfInput():
                self.quit = True
            case Word.HELP | Word.SCORES | Look():
                self._desk.tell(Queried(command), self._engine.view)
            case Word.START | Word.BOT | Kick():
                raise IllegalMove("the seats were settled when the game started")
            case Word.AGAIN:
                if not self._done:
                    raise IllegalMove("a rematch has to wait until this game is over")
                self._again = True
            case _ if session.seat is None:
                raise IllegalMove("you are only watching")
            case Say(text):
                await do(partial(session.say, text))
            case _ if self._done:
                raise IllegalMove("the game is over")
            case Word.HINT:
                await self._hint()
            case Word.NEXT:
                if self._options.paced:  # otherwise holes follow each other unasked
                    await do(session.go_on)
            case Word.FINISH:
                await do(session.finish)
            case Word.RESIGN:
                await do(session.resign)
                self._resigning = True
                if session.unreachable and not self._done:
                    advice = "A resignation needs a majority to hear it. You can wait, or quit."
                    self._desk.notice(advice, self._engine.view)
            case Word.ABANDON:
                if not session.stalled:
                    raise IllegalMove("only a paused game can be abandoned; resign gives up a seat")
                self.abandoning = True
            case Drop(name):
                await do(partial(session.drop, seat_named(name, self._names)))
            case _:
                await self._play(session.seat, command)

    async def _play(self, seat: int, move: Move) -> None:
        if self._options.auto:
            raise IllegalMove("a bot is playing this seat")
        await self._engine.do(partial(self._session.play, seat, move))

    async def _hint(self) -> None:
        view = self._engine.view
        if not view.legal:
            raise IllegalMove("there is nothing to hint at until your move is due")
        self._desk.tell(Hinted(*await trio.to_thread.run_sync(bots.hint, view)), view)

    def _reject(self, why: Exception) -> None:
        self._desk.reject(why, self._allowed(), self._engine.view)

    def _allowed(self) -> str:
        view = self._engine.view
        if self._done:
            return "type again, or quit"
        if self._at_scorecard:
            return "type next, or finish"
        if self._session.seat is None:
            return "type look, scores or quit"
        if not self._asked or not view.legal:
            return "wait, or type look, scores, say TEXT or quit"
        if isinstance(view.legal[0], Flip):
            return "flip two slots, like flip 1 4"
        if not view.holding:
            return "draw, or take the discard into a slot, like take 3"
        flips = [move for move in view.legal if isinstance(move, Discard) and move.slot]
        also = f" ({flips[0]} also turns that slot up)" if flips else ""
        return f"place the card in a slot, like place 3, or discard it{also}"
