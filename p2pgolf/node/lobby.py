"""Waiting for a game, as host, guest and watcher all do."""

import math
from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from p2pgolf.net.events import DiscoveryOff, NetEvent
from p2pgolf.node.commands import (
    BadCommand,
    Command,
    EndOfInput,
    Kick,
    Look,
    Word,
)
from p2pgolf.node.desk import Desk
from p2pgolf.node.events import Queried
from p2pgolf.node.inbox import Typed
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.wire.table import Table

T = TypeVar("T")
ANSWER_SECONDS = 20.0  # for a guest to ask for a seat, and for the host to reply


class Left(Exception):
    """The player quit before a game began."""


def sets_up(command: Typed) -> bool:
    return command in (Word.START, Word.BOT) or isinstance(command, Kick)


class Lobby:
    """Answers the player while there is no game yet."""

    allowed = "wait for the game to start, or quit"

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.table: Table | None = None

    async def during(self, job: Callable[[], Awaitable[T]]) -> T:
        """Runs a job that takes a while, such as a search, so that `quit` can interrupt it."""

        async def attend() -> None:
            while True:
                self._obey()
                await self.desk.inbox.wait()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(attend)
            result = await job()
            nursery.cancel_scope.cancel()
        return result

    async def _until_table(self) -> Table:
        inbox = self.desk.inbox
        while self.table is None:
            if inbox.events:
                self._hear(inbox.events.popleft())
                continue
            self._obey()
            if self.table is None:
                await inbox.wait(self._keep_time(trio.current_time()))
        return self.table

    def _keep_time(self, now: float) -> float:
        """Deals with whoever is late, and says when to look again."""
        return math.inf

    def _hear(self, event: NetEvent) -> None:
        if isinstance(event, DiscoveryOff):
            self.desk.notice(event.message)

    def _obey(self) -> None:
        inbox = self.desk.inbox
        if inbox.leaving:
            raise Left
        while not self.table and (command := inbox.next_command(self._waits, self._urgent)):
            try:
                if isinstance(command, BadCommand):
                    raise command
                self._do(command)
            except (BadCommand, IllegalMove) as why:
                self.desk.reject(why, self.allowed)

    def _waits(self, command: Typed) -> bool:
        """From a pipe, whatever belongs to the game waits for it."""
        if isinstance(command, BadCommand | Look) or command in (Word.QUIT, Word.HELP, Word.SCORES):
            return False
        piped = self.desk.options.piped and not sets_up(command)
        return piped or isinstance(command, EndOfInput)

    def _urgent(self, command: Typed) -> bool:
        return False

    def _do(self, command: Command) -> None:
        match command:
            case Word.QUIT:
                raise Left
            case Word.HELP | Word.SCORES | Look():
                self.desk.tell(Queried(command))
            case _ if sets_up(command):
                raise IllegalMove("only the host sets up the table")
            case _:
                raise IllegalMove("the game has not started")
