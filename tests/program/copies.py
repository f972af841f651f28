"""Drives real copies of the program through `--json`."""

import json
import subprocess
import sys
import threading
import uuid
from pathlib import Path

TIMEOUT = 180  # only a failing test waits this long
PROGRAM = (sys.executable, "-c", "import sys; from p2pgolf.cli import main; sys.exit(main())")

# One seat's moves for the shortest possible hole.
BRISK_HOLE = ("flip 1 2", "take 3", "take 4", "take 5", "take 6")


class Copy:
    """One process. `events` grows as it prints; `expect` reads on from where it last stopped."""

    def __init__(self, command, **popen):
        self.command = [str(part) for part in command]
        self.events, self.stderr = [], ""
        self._read, self._silent, self._news = 0, False, threading.Condition()
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen(self.command, encoding="utf-8", **pipes, **popen)
        self._readers = [threading.Thread(target=read) for read in (self._stdout, self._stderr)]
        for reader in self._readers:
            reader.start()

    def _stdout(self):
        try:
            for line in self.process.stdout:
                with self._news:
                    if line.endswith("\n"):  # a killed copy may stop in mid-line
                        self.events.append(json.loads(line))
                    self._news.notify_all()
        finally:
            with self._news:
                self._silent = True
                self._news.notify_all()

    def _stderr(self):
        for line in self.process.stderr:
            self.stderr += line

    def __repr__(self):
        return f"<{' '.join(self.command[3:])}: {self.events[-5:]} {self.stderr}>"

    def send(self, *lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines))
        self.process.stdin.flush()

    def expect(self, *kinds, **keys):
        """The next event of one of these kinds that has these values."""
        with self._news:
            while True:
                self._news.wait_for(lambda: self._silent or self.events[self._read :], TIMEOUT)
                assert self.events[self._read :], f"no {kinds} {keys} from {self}"
                event = self.events[self._read]
                self._read += 1
                if event["event"] in kinds and keys.items() <= event.items():
                    return event

    def all(self, kind):
        return [event for event in self.events if event["event"] == kind]

    def address(self):
        """Where a host listens."""
        table = (self.all("table") or [self.expect("table")])[-1]
        return f"{table['addresses'][0]}:{table['port']}"

    def wait(self):
        """The exit status."""
        try:
            self.process.wait(TIMEOUT)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"{self} did not exit") from None
        for reader in self._readers:
            reader.join()
        assert "Traceback" not in self.stderr, self.stderr
        return self.process.returncode

    def kill(self):
        """As `kill -9`."""
        self.process.kill()
        self.wait()

    def record(self):
        """Waits for a clean end, and gives the record's path."""
        assert self.wait() == 0, self
        return Path(self.all("end")[-1]["record"])


class Copies:
    """Starts copies, each player with a home of their own, and kills what is left of them."""

    def __init__(self, folder):
        self.folder, self._started = folder, []
        self.table = f"Test {uuid.uuid4().hex[:8]}"  # other tests' tables are in view too

    def start(self, name, *arguments, port=0, prefix=(), **popen):
        """`prefix` wraps the command, as `ip netns exec NAME` does."""
        options = ["--json", "--name", name, "--port", port, "--home", self.folder / name]
        command, *rest = arguments
        return self.run([*prefix, *self.program(name), command, *options, *rest], **popen)

    def run(self, command, **popen):
        self._started.append(Copy(command, **popen))
        return self._started[-1]

    def program(self, name):
        """The command that starts this player's copy."""
        return PROGRAM

    def record_of(self, copy):
        return copy.record()

    def seat(self, names, *options, holes=1, manual=()):
        """A game whose seats are in the order of `names`. Bots play all but `manual`."""

        def start(name, *arguments):
            return self.start(name, *arguments, *options, *([] if name in manual else ["--auto"]))

        copies = [start(names[0], "host", self.table, "--players", len(names), "--holes", holes)]
        for name in names[1:]:
            copies.append(start(name, "join", copies[0].address()))
            copies[-1].expect("lobby")
        return copies

    def verify(self, record):
        """The exit status of `verify`, and its verdict."""
        command = [*PROGRAM, "verify", "--json", str(record)]
        done = subprocess.run(command, capture_output=True, timeout=TIMEOUT, check=False)
        return done.returncode, json.loads(done.stdout)

    def agree(self, *copies):
        """Checks that all end with one record, which verifies. Gives the `end` event."""
        records = [self.record_of(copy) for copy in copies]
        assert len({record.read_bytes() for record in records}) == 1
        end = copies[0].all("end")[-1]
        status, verdict = self.verify(records[0])
        assert (status, verdict["status"]) == (0, "complete")
        assert all(verdict[key] == end[key] for key in ("digest", "totals", "winners"))
        return end

    def close(self):
        for copy in self._started:
            copy.process.kill()
        for copy in self._started:
            copy.wait()
