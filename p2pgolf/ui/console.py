"""Lines in and lines out, on pipes, files and terminals that cannot draw."""

import asyncio
import errno
import os
import select
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Self

from p2pgolf.node.commands import MAX_LINE, Command, EndOfInput
from p2pgolf.node.plans import Options, Plan
from p2pgolf.session.events import Update
from p2pgolf.terminal import for_stdout
from p2pgolf.ui.bridge import in_trio, on_signals

if TYPE_CHECKING:
    from p2pgolf.node.node import Node

TYPING_GAP = 0.02  # seconds; lines closer together than this were not typed
_KEPT_BYTES = 4 * (MAX_LINE + 1)  # enough that a line which was cut is still too long
_ENABLE_ECHO_INPUT = 0x4  # in a Windows console's mode
_READ_AHEAD = 100  # commands; beyond this, an endless pipe has to wait for the table


class _Stdin:
    """Reads standard input only when asked, and loses nothing if the caller is cancelled.

    It reads the file descriptor, because a thread that waited in `sys.stdin` would still hold
    that object's lock when the program exits.
    """

    def __init__(self) -> None:
        self._lines: deque[bytes] = deque()
        self._partial = b""
        self._reading: Future[bytes] | None = None
        self._ended = False

    async def lines(self, together: bool) -> list[str]:
        """The next line, or all that came together; none at the end of input."""
        while not self._lines and not self._ended:
            if self._reading is None:
                self._reading = Future()
                self._reading.set_running_or_notify_cancel()
                threading.Thread(target=self._read, args=[self._reading], daemon=True).start()
            chunk = await asyncio.wrap_future(self._reading)
            self._reading, self._ended = None, not chunk
            *lines, partial = (self._partial + chunk).split(b"\n")
            self._partial = partial[:_KEPT_BYTES]
            self._lines += [*lines, partial] if self._ended and partial else lines
        count = len(self._lines) if together else min(len(self._lines), 1)
        taken = [self._lines.popleft() for _ in range(count)]
        return [line.removesuffix(b"\r").decode(_input_encoding(), "replace") for line in taken]

    @staticmethod
    def _read(chunk: Future[bytes]) -> None:
        while not chunk.done():
            try:
                chunk.set_result(_read_burst(sys.stdin.fileno()))
            except OSError as error:
                in_background = error.errno == errno.EIO and sys.stdin.isatty()
                if in_background or isinstance(error, BlockingIOError):
                    time.sleep(0.1)
                else:
                    chunk.set_result(b"")


def _input_encoding() -> str:
    if sys.platform != "win32" and sys.stdin.isatty():
        return os.device_encoding(sys.stdin.fileno()) or "utf-8"
    return "utf-8-sig"  # PowerShell and Notepad can begin their text with a byte order mark.


def _read_burst(fd: int) -> bytes:
    """Reads all that came together. A terminal gives one line to each read, even of a paste."""
    if sys.platform == "win32" and sys.stdin.isatty():
        # This reads the console as UTF-8, while `os.read` would give only what its code page has.
        with open(fd, "rb", buffering=0, closefd=False) as console:
            return console.read(8192)
    data = more = os.read(fd, 65536)
    if sys.platform != "win32" and os.isatty(fd):
        while more and select.select([fd], [], [], TYPING_GAP)[0]:
            data += (more := os.read(fd, 65536))
    return data


_stdin = _Stdin()


class Console:
    """Standard input and output as lines, for plain mode and JSON.

    While it is open, Ctrl-C, `kill` and a closed output all call `leave`.
    """

    def __init__(self, person: bool) -> None:
        self.person = person  # whether someone is typing, who can be asked a question
        self.completer: Callable[[str], Iterable[str]] = lambda typed: ()
        self.leave: Callable[[], object] = self.interrupt
        self._interrupted = False
        self._open = ExitStack()

    async def __aenter__(self) -> Self:
        self._task = asyncio.current_task()
        self._open.enter_context(on_signals(lambda: self.leave()))
        if sys.platform != "win32":
            # Reading the terminal would otherwise stop a copy that runs in the background.
            signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._open.close()
        if self._interrupted:
            raise KeyboardInterrupt from None

    @property
    def at_terminal(self) -> bool:
        """Whether a person is typing, and what we say goes to their terminal and not to a pipe."""
        return self.person and sys.stdout.isatty()

    def interrupt(self) -> None:
        """Cancels the task that opened the console. This is `leave` while no node is running."""
        if self._task and not self._interrupted:
            self._interrupted = True
            self._task.cancel()

    def say(self, lines: Iterable[str]) -> None:
        try:
            self._write(list(lines))
        except OSError:
            self.leave()

    async def read(self) -> list[str]:
        """The next line, or all the lines of a paste; none at the end of input."""
        return await _stdin.lines(together=self.person)

    async def ask(self, question: str, secret: bool = False) -> str:
        """The answer; blank if there is none, or if several lines were pasted."""
        with self._hidden() if secret else ExitStack():
            self.say([question])
            lines = await self.read()
        return lines[0] if len(lines) == 1 else ""

    async def confirm(self, question: str) -> bool:
        return (await self.ask(f"{question} Type yes or no.")).strip().lower() in ("y", "yes")

    async def run_node(
        self,
        plan: Plan,
        options: Options,
        show: Callable[[Update], None],
        read_commands: Callable[["Node"], Awaitable[None]],
    ) -> int:
        """Runs a node while `read_commands` feeds it. Returns the exit status.

        `show` is called on the node's thread, so it must pass its work on with `on_loop`.
        """
        from p2pgolf.node.node import Node  # slow to load, and the lobby has no need of it

        node = Node(plan, options, show)
        return await self.attend(node, in_trio(node.run), read_commands)

    async def attend(
        self,
        node: "Node",
        status: Awaitable[int],
        read_commands: Callable[["Node"], Awaitable[None]],
    ) -> int:
        """Feeds a node with `read_commands` until its exit status is known."""

        async def read_to_the_end() -> None:
            try:
                await read_commands(node)
            finally:
                node.submit(EndOfInput())

        reading = asyncio.create_task(read_to_the_end())
        self.leave = node.leave
        try:
            return await status
        finally:
            self.leave = self.interrupt
            if not reading.cancel():
                reading.result()

    async def forward_lines(
        self, node: "Node", parse: Callable[[str], Command | None] = lambda line: None
    ) -> None:
        """Submits every line to the node: as it is, unless `parse` makes a command of it."""
        while lines := await self.read():
            node.submit(parse(lines[0]) or lines[0])
            await asyncio.sleep(0)  # lets updates be shown, however fast the lines come
            while node.backlog > _READ_AHEAD:
                await asyncio.sleep(0.02)

    def _write(self, lines: list[str]) -> None:
        sys.stdout.write("".join(f"{for_stdout(line)}\n" for line in lines))
        sys.stdout.flush()

    @contextmanager
    def _hidden(self) -> Iterator[None]:
        with ExitStack() as undo:
            if sys.platform == "win32":
                import msvcrt
                from ctypes import byref, windll, wintypes

                console = wintypes.HANDLE(msvcrt.get_osfhandle(sys.stdin.fileno()))
                mode, kernel = wintypes.DWORD(), windll.kernel32
                if kernel.GetConsoleMode(console, byref(mode)):
                    undo.callback(kernel.SetConsoleMode, console, mode.value)
                    kernel.SetConsoleMode(console, mode.value & ~_ENABLE_ECHO_INPUT)
            else:
                import termios

                modes = termios.tcgetattr(sys.stdin)
                undo.callback(termios.tcsetattr, sys.stdin, termios.TCSANOW, list(modes))
                modes[3] &= ~termios.ECHO
                termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)
            yield
