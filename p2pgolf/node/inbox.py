"""Everything that wakes a peer: its player's commands, and what the network brings."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

import trio

from p2pgolf.net.events import NetEvent
from p2pgolf.node.commands import BadCommand, Command, parse_command

_BATCHES = 16  # of frames; when that many are waiting, the links stop reading

Typed = Command | BadCommand


class Inbox:
    """`submit` and `leave` may be called from any thread; the rest belongs to the trio thread."""

    def __init__(self) -> None:
        self.leaving = False
        self.commands: deque[Typed] = deque()
        self.events: deque[NetEvent] = deque()
        self._token: trio.lowlevel.TrioToken | None = None
        self._send, self._receive = trio.open_memory_channel[NetEvent | None](_BATCHES)

    def open(self) -> None:
        """Starts afresh for a new table. Commands stay; the last table's events do not."""
        self._token = trio.lowlevel.current_trio_token()
        self.collect()
        self.events.clear()

    def submit(self, command: Command | str) -> None:
        try:
            parsed = parse_command(command) if isinstance(command, str) else command
        except BadCommand as mistake:
            self.commands.append(mistake)
        else:
            if parsed is not None:
                self.commands.append(parsed)
        self._wake()

    def leave(self) -> None:
        self.leaving = True
        self._wake()

    async def deliver(self, event: NetEvent) -> None:
        await self._send.send(event)

    def next_command(
        self, waits: Callable[[Typed], bool], urgent: Callable[[Typed], bool]
    ) -> Typed | None:
        """The first in line. While that one waits, only a command that would unblock it passes."""
        if not self.commands:
            return None
        if not waits(self.commands[0]):
            return self.commands.popleft()
        return next(iter(self.take(urgent, most=1)), None)

    def take(self, wanted: Callable[[Typed], bool], most: int | None = None) -> list[Typed]:
        taken = [command for command in self.commands.copy() if wanted(command)][:most]
        for command in taken:
            self.commands.remove(command)
        return taken

    def collect(self) -> None:
        """Moves what the network has delivered to `events`."""
        with suppress(trio.WouldBlock):
            while True:
                if event := self._receive.receive_nowait():
                    self.events.append(event)

    async def wait(self, deadline: float = float("inf")) -> None:
        """Sleeps until something arrives."""
        with trio.move_on_at(deadline):
            if event := await self._receive.receive():
                self.events.append(event)

    def _wake(self) -> None:
        if self._token:
            with suppress(trio.RunFinishedError):
                self._token.run_sync_soon(self._ring, idempotent=True)

    def _ring(self) -> None:
        with suppress(trio.WouldBlock):  # a full channel wakes the peer by itself
            self._send.send_nowait(None)
