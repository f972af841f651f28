"""The real program in a pseudo-terminal, and a player who knows only what its screen shows."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import threading
import time
from contextlib import suppress

import pyte

from p2pgolf.text import columns

PATIENCE = 60
# A new session's first terminal becomes its controlling one. Ctrl-C is restored, because a shell
# ignores it in whatever runs in the background, and these tests might.
_LAUNCH = """
import os, signal
os.close(os.open(os.ttyname(0), os.O_RDWR))
signal.signal(signal.SIGINT, signal.default_int_handler)
from p2pgolf.cli import main
main()
"""


class Terminal:
    def __init__(self, *arguments, size=(80, 24), **environment):
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        self.fd, self.tty = pty.openpty()
        self.resize(*size)
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        self.process = subprocess.Popen(
            [sys.executable, "-c", _LAUNCH, *map(str, arguments)],
            stdin=self.tty,
            stdout=self.tty,
            stderr=self.tty,
            start_new_session=True,
            env=inherited | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"} | environment,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        for fd in filter(None, (self.fd, self.tty)):
            os.close(fd)
        self.fd = self.tty = None

    @property
    def text(self):
        """`screen.display` would trip over combining marks."""
        across, rows = range(self.screen.columns), self.screen.buffer
        lines = ("".join(rows[y][x].data for x in across) for y in range(self.screen.lines))
        return "\n".join(line.rstrip() for line in lines)

    def resize(self, width, height):
        self.screen.resize(height, width)
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def read(self, seconds, settle=0.02):
        """Takes in whatever comes within this time, and returns whether anything did."""
        if not select.select([self.fd], [], [], seconds)[0]:
            return False
        while select.select([self.fd], [], [], settle)[0]:  # a frame may come in pieces
            self.take(os.read(self.fd, 65536))
        return True

    def take(self, data):
        self.output += data
        self._stream.feed(data)

    def keep_reading(self):
        """For a terminal that nobody looks at: a program stalls if its output is never taken."""

        def discard(fd):
            with suppress(OSError):
                while os.read(fd, 65536):
                    pass

        threading.Thread(target=discard, args=(self.fd,), daemon=True).start()

    def expect(self, pattern):
        deadline = time.monotonic() + PATIENCE
        self.read(0)
        while not (found := re.search(pattern, self.text)):
            assert time.monotonic() < deadline, f"no {pattern!r} in\n{self.text}"
            self.read(0.1)
        return found

    def send(self, text):
        os.write(self.fd, text.encode())

    def act(self, text):
        """Sends keys, and waits for the screen to change."""
        self.read(0)
        before = self.text
        self.send(text)
        self.expect(rf"(?s)\A(?!{re.escape(before)}\Z)")

    def click(self, text, down=0):
        before = self.text[: self.expect(re.escape(text)).start()].split("\n")
        x, y = columns(before[-1]), len(before) - 1
        where = f"0;{x + 2};{y + down + 1}"
        self.send(f"\x1b[<{where}M\x1b[<{where}m")

    def wait(self):
        deadline = time.monotonic() + PATIENCE
        while self.read(0.05) or self.process.poll() is None:
            assert time.monotonic() < deadline, f"still running:\n{self.text}"
        self.read(0)
        return self.process.returncode
