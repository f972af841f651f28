"""The lock on a seat. The system drops it when its process dies, however that happens."""

import os
import sys
import time
from pathlib import Path

from p2pgolf.store.files import PRIVATE, StoreError

if sys.platform == "win32":
    import msvcrt

    def _grab(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _grab(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


_RETRY_SECONDS = 0.01


class InUse(StoreError):
    def __init__(self) -> None:
        super().__init__(
            "That seat is already being played by another copy of p2pgolf. "
            "Go back to that one, or quit it first."
        )


class SeatLock:
    """Its file also holds the *mark*: how many entries are known to have reached the disk.

    SQLite takes a cut-off write-ahead log for a crash and quietly goes back in time. A peer
    that went on from there could sign a step twice, so the count is kept outside SQLite.
    """

    def __init__(self, path: Path, tries: int) -> None:
        """A copy that is only listing games holds the lock for an instant; hence `tries`."""
        flags = os.O_CREAT | os.O_RDWR | getattr(os, "O_BINARY", 0)
        self._file = os.fdopen(os.open(path, flags, PRIVATE), "r+b", buffering=0)
        for _ in range(tries):
            try:
                _grab(self._file.fileno())
            except (BlockingIOError, PermissionError):
                time.sleep(_RETRY_SECONDS)
            else:
                return
        self._file.close()
        raise InUse

    @property
    def mark(self) -> int:
        self._file.seek(0)
        return int.from_bytes(self._file.read(8), "little")

    @mark.setter
    def mark(self, entries: int) -> None:
        self._file.seek(0)
        self._file.write(entries.to_bytes(8, "little"))

    def release(self) -> None:
        self._file.close()
