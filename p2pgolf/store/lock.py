"""The lock on a seat. The system drops it when its process dies, however that happens."""

import os
import sys
import time
from pathlib import Path

from p2pgolf.store.files import PRIVATE, StoreError, retried

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


_RETRY_SECONDS = 0.01


class InUse(StoreError):
    """Another running copy holds the seat's lock."""

    def __init__(self) -> None:
        super().__init__(
            "That seat is already being played by another copy of p2pgolf. "
            "Go back to that one, or quit it first."
        )


class SeatLock:
    """A lock file, which also counts the journal's entries that are known to be on the disk.

    SQLite takes a cut-off write-ahead log for a crash and silently drops the last entries. A
    peer that went on from there could sign a step twice, so the count is kept outside SQLite.
    """

    def __init__(self, path: Path, tries: int) -> None:
        """Tries more than once, since a copy that lists the games holds the lock for an instant."""
        flags = os.O_CREAT | os.O_RDWR | getattr(os, "O_BINARY", 0)
        descriptor = retried(lambda: os.open(path, flags, PRIVATE))
        self._file = os.fdopen(descriptor, "r+b", buffering=0)
        for _ in range(tries):
            try:
                _try_lock(self._file.fileno())
            except (BlockingIOError, PermissionError):
                time.sleep(_RETRY_SECONDS)
            else:
                return
        self._file.close()
        raise InUse

    @property
    def durable_entries(self) -> int:
        self._file.seek(0)
        return int.from_bytes(self._file.read(8), "little")

    @durable_entries.setter
    def durable_entries(self, entries: int) -> None:
        self._file.seek(0)
        self._file.write(entries.to_bytes(8, "little"))

    def release(self) -> None:
        self._file.close()
