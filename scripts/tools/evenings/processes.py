"""Runs real copies of the program under `--json`, and writes down all that passes."""

import json
import random
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from scripts.tools.evenings.judge import Event, Output

PROGRAM = (sys.executable, "-m", "p2pgolf")
LOOPBACK = "127.0.0.1"


class Transcript:
    """One file for the evening, in which each line has its time and its process."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._began = time.monotonic()

    def write(self, who: str, text: str) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            print(f"{time.monotonic() - self._began:6.2f} {who:6} {text}", file=file)


class Process:
    """One run of the program. `output` grows only in `read`, so it needs no lock."""

    def __init__(
        self, label: str, arguments: list[str], home: Path, transcript: Transcript
    ) -> None:
        self._label = label
        self._transcript = transcript
        self.output = Output(str(home))
        self.is_running = True  # Until it has exited, and all that it printed has been read.
        arguments = [*arguments, "--json", "--home", str(home), "--interface", LOOPBACK]
        transcript.write(label, "$ p2pgolf " + " ".join(arguments))
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            [*PROGRAM, *arguments], stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8"
        )
        self._lines: SimpleQueue[tuple[bool, str]] = SimpleQueue()
        self._readers = [
            threading.Thread(target=self._collect, args=(self._child.stdout, True)),
            threading.Thread(target=self._collect, args=(self._child.stderr, False)),
        ]
        for reader in self._readers:
            reader.start()

    def _collect(self, stream: Iterable[str], is_stdout: bool) -> None:
        for line in stream:
            if line.endswith("\n"):  # A killed program may stop in mid-line.
                self._lines.put((is_stdout, line))

    def read(self) -> list[Event]:
        """The events that have come since the last call."""
        has_closed = not any(reader.is_alive() for reader in self._readers)
        events = []
        with suppress(Empty):
            while True:
                is_stdout, line = self._lines.get_nowait()
                self._transcript.write(self._label, line.rstrip())
                if is_stdout:
                    events.append(json.loads(line))
                else:
                    self.output.stderr += line
        self.output.events += events
        if has_closed and self.is_running:
            self.is_running = False
            self._child.communicate()  # This closes the pipes.
            self._transcript.write(self._label, f"exit status {self._child.returncode}")
        return events

    def type(self, command: str) -> None:
        self._transcript.write(self._label, f"> {command}")
        with suppress(OSError):  # It may have exited a moment ago.
            print(command, file=self._child.stdin, flush=True)

    def kill(self) -> None:
        self._child.kill()
        for reader in self._readers:
            reader.join()
        self.read()


def report(*arguments: str) -> list[Event]:
    """What a command such as `verify` or `history` prints."""
    command = [*PROGRAM, *arguments, "--json"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    return [json.loads(line) for line in printed.splitlines()]


def free_port() -> int:
    """A port below those that the system hands out, so that it stays free through a restart."""
    while True:
        port = random.randrange(10_000, 24_000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind((LOOPBACK, port))
            return port
