"""The real program in a pseudo-terminal, and a player who knows only what its screen shows."""

import sys
from typing import Self

if sys.platform == "win32":
    raise ImportError("Windows has no pseudo-terminals")

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import pyte

from p2pgolf.text import columns

PATIENCE = 60
# A new session's first terminal becomes its controlling one.
_LAUNCH = """
import os, sys
os.close(os.open(os.ttyname(0), os.O_RDWR))
os.execvp(sys.argv[1], sys.argv[1:])
"""


class Terminal:
    """Runs p2pgolf with these arguments, and emulates the terminal that it draws on."""

    def __init__(
        self,
        *arguments: object,
        size: tuple[int, int] = (80, 24),
        program: Sequence[str] = (sys.executable, "-m", "p2pgolf"),
        **environment: str,
    ) -> None:
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        self.fd, self.tty = pty.openpty()
        self._open = True
        self.resize(*size)
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        # Python changes LC_CTYPE as it starts in the C locale, so `env` sets the variables again.
        variables = ["env", *(f"{name}={value}" for name, value in environment.items())]
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-c", _LAUNCH, *variables, *program, *map(str, arguments)],
            stdin=self.tty,
            stdout=self.tty,
            stderr=self.tty,
            start_new_session=True,
            env=inherited | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"} | environment,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self) -> None:
        if self._open:
            self._open = False
            os.close(self.fd)
            os.close(self.tty)

    @property
    def text(self) -> str:
        """`screen.display` would trip over combining marks."""
        across = range(self.screen.columns)
        rows = self.screen.buffer
        lines = ("".join(rows[y][x].data for x in across) for y in range(self.screen.lines))
        return "\n".join(line.rstrip() for line in lines)

    def resize(self, width: int, height: int) -> None:
        self.screen.resize(height, width)
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def read(self, seconds: float, settle: float = 0.02) -> bool:
        """Takes in whatever comes within this time, and returns whether anything did."""
        if not select.select([self.fd], [], [], seconds)[0]:
            return False
        while select.select([self.fd], [], [], settle)[0]:  # a frame may come in pieces
            self.take(os.read(self.fd, 65536))
        return True

    def take(self, data: bytes) -> None:
        self.output += data
        self._stream.feed(data)

    def keep_reading(self) -> None:
        """For a terminal that nobody looks at: a program stalls if its output is never taken."""

        def discard(fd: int) -> None:
            with suppress(OSError):
                while os.read(fd, 65536):
                    pass

        threading.Thread(target=discard, args=(self.fd,), daemon=True).start()

    def expect(self, pattern: str) -> re.Match[str]:
        deadline = time.monotonic() + PATIENCE
        self.read(0)
        while not (found := re.search(pattern, self.text)):
            assert time.monotonic() < deadline, f"no {pattern!r} in\n{self.text}"
            self.read(0.1)
        return found

    def send(self, text: str) -> None:
        os.write(self.fd, text.encode())

    def act(self, text: str) -> None:
        """Sends keys, and waits for the screen to change."""
        self.read(0)
        before = self.text
        self.send(text)
        self.expect(rf"(?s)\A(?!{re.escape(before)}\Z)")

    def click(self, text: str, down: int = 0) -> None:
        found = self.expect(re.escape(text))
        before = found.string[: found.start()].split("\n")
        x = columns(before[-1])
        y = len(before) - 1
        where = f"0;{x + 2};{y + down + 1}"
        self.send(f"\x1b[<{where}M\x1b[<{where}m")

    def wait(self) -> int:
        deadline = time.monotonic() + PATIENCE
        while self.read(0.05) or self.process.poll() is None:
            assert time.monotonic() < deadline, f"still running:\n{self.text}"
        self.read(0)
        return self.process.returncode
