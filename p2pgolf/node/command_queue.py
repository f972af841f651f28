"""What the player has typed, and the peer has yet to carry out."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

import trio

from p2pgolf.node.commands import BadCommand, Command, parse_command

# A mistake keeps its place in the queue, so that its answer comes in order.
Input = Command | BadCommand
InputTest = Callable[[Input], bool]


class CommandQueue:
    """A queue that any thread may add to, even before trio runs.

    It is no channel, because a command may have to wait at the front while another passes it.
    """

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.leaving = False  # The player has left, whatever is still queued.
        self._queue: deque[Input] = deque()
        self._on_change = on_change
        self._token: trio.lowlevel.TrioToken | None = None

    def __len__(self) -> int:
        return len(self._queue)

    def attach(self) -> None:
        """From now on, each change is reported on the calling trio thread."""
        self._token = trio.lowlevel.current_trio_token()

    def submit(self, command: Command | str) -> None:
        try:
            parsed = parse_command(command) if isinstance(command, str) else command
        except BadCommand as mistake:
            self._queue.append(mistake)
        else:
            if parsed is not None:
                self._queue.append(parsed)
        self._report()

    def leave(self) -> None:
        self.leaving = True
        self._report()

    def peek(self, waits: InputTest, passes: InputTest = lambda _: False) -> Input | None:
        """The first command, unless it `waits`; then the first that `passes` it, if any does."""
        if not self._queue:
            return None
        if not waits(self._queue[0]):
            return self._queue[0]
        return next(filter(passes, self._queue.copy()), None)

    def remove(self, command: Input) -> None:
        self._queue.remove(command)

    def remove_all(self, unwanted: InputTest) -> list[Input]:
        removed = list(filter(unwanted, self._queue.copy()))
        for command in removed:
            self._queue.remove(command)
        return removed

    def _report(self) -> None:
        if self._token:
            with suppress(trio.RunFinishedError):
                self._token.run_sync_soon(self._on_change, idempotent=True)
