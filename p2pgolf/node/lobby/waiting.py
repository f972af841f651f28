"""Waiting for a game, as host, guest and watcher all do."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from p2pgolf.node.command_queue import Input
from p2pgolf.node.commands import BadCommand, Command, EndOfInput, Kick, Look, Say, Word
from p2pgolf.node.context import NodeContext
from p2pgolf.node.events import Queried
from p2pgolf.node.failures import PlayerLeft
from p2pgolf.node.tasks import background
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.gossip.chat import chat_line

Result = TypeVar("Result")


def sets_up_table(command: Input) -> bool:
    return command in (Word.START, Word.BOT) or isinstance(command, Kick)


class WaitingRoom:
    """Answers the player's commands while there is no game yet."""

    allowed = "wait for the game to start, or quit"

    def __init__(self, context: NodeContext) -> None:
        self.context = context
        self.closed = False  # The table is settled, so further commands belong to the game.

    async def during(self, job: Callable[[], Awaitable[Result]]) -> Result:
        """Runs a job that takes a while, such as a search, so that `quit` can interrupt it."""
        async with background(self._answer_commands):
            return await job()

    async def _answer_commands(self) -> None:
        commands = self.context.commands
        while True:
            async with self.context.monitor.hold(lambda: commands.leaving or self._next_command()):
                command = self._next_command()
                if commands.leaving or command is None:
                    raise PlayerLeft
                commands.remove(command)
                try:
                    if isinstance(command, BadCommand):
                        raise command
                    self.handle(command)
                except (BadCommand, IllegalMove) as why:
                    self.context.reject(why, self.allowed)

    def _next_command(self) -> Input | None:
        return None if self.closed else self.context.commands.peek(self._waits, self.passes)

    def _waits(self, command: Input) -> bool:
        """From a script, whatever belongs to the game waits for it."""
        if isinstance(command, BadCommand | Look) or command in (Word.QUIT, Word.HELP, Word.SCORES):
            return False
        scripted = self.context.policy.commands_wait and not sets_up_table(command)
        return scripted or isinstance(command, EndOfInput)

    def passes(self, command: Input) -> bool:
        """Whether a command may pass those that wait for the game."""
        return False

    def say(self, text: str) -> None:
        raise IllegalMove("chat opens once you are at the table")

    def handle(self, command: Command) -> None:
        match command:
            case Word.QUIT:
                raise PlayerLeft
            case Word.HELP | Word.SCORES | Look():
                self.context.tell(Queried(command))
            case Say(text):
                self.say(chat_line(text))
            case _ if sets_up_table(command):
                raise IllegalMove("only the host sets up the table")
            case _:
                raise IllegalMove("the game has not started")
