"""The real program on pipes."""

import json
import os
import queue
import subprocess
import sys
import threading
import uuid

PATIENCE = 120
P2PGOLF = [sys.executable, "-m", "p2pgolf"]
# A whole hole that is legal whatever the cards, unless someone else goes out first.
TAKE_ALL = "flip 1 2\ntake 3\ntake 4\ntake 5\ntake 6\n"
SOLO = ("solo", "--holes", "1", "--seed", "1", "--level", "easy")


def run(*arguments, typed="", **environment):
    done = subprocess.run(
        [*P2PGOLF, *map(str, arguments)],
        input=typed.encode() if isinstance(typed, str) else typed,
        capture_output=True,
        timeout=PATIENCE,
        env=os.environ | environment,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr and "bug" not in done.stderr, done.stderr
    return done


def events_in(output, kind=None):
    events = [json.loads(line) for line in output.splitlines()]
    return [event for event in events if kind in (None, event["event"])]


def table_name():
    return f"Table {uuid.uuid4().hex[:8]}"


class Program:
    """A copy under --json that a test talks to."""

    def __init__(self, *arguments, **options):
        self.process = subprocess.Popen(
            [*P2PGOLF, *map(str, arguments), "--json"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            **options,
        )
        self.events = []
        self._lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def send(self, line):
        print(line, file=self.process.stdin, flush=True)

    def expect(self, kind):
        while line := self._lines.get(timeout=PATIENCE):
            self.events.append(json.loads(line))
            if self.events[-1]["event"] == kind:
                return self.events[-1]
        raise AssertionError(f"no {kind} in {self.events}")

    def address(self):
        return f"127.0.0.1:{self.expect('table')['port']}"

    def wait(self):
        return self.process.wait(PATIENCE)

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put("")
