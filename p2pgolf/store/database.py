"""Opens a SQLite file and brings its schema up to date."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from p2pgolf.store.files import PRIVATE, StoreError

# Entry n holds the statements that take a file from version n to n + 1. Only ever append.
Migrations = Sequence[Sequence[str]]
Fill = Callable[[sqlite3.Connection], None]
_BUSY_SECONDS = 20


def create(path: Path) -> None:
    """Makes an empty private file, if there is none. SQLite's side files copy its mode."""
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, PRIVATE))


def connect(path: Path, migrations: Migrations, fill: Fill | None = None) -> sqlite3.Connection:
    """`fill` gives a new database its first rows, in the transaction that makes its tables."""
    # Only a URI can open a file without creating it. Every slash is escaped, because SQLite would
    # take the start of a Windows network path for a host, and refuse it.
    db = sqlite3.connect(
        f"file:{quote(os.fsencode(path), safe='')}?mode=rw",
        uri=True,
        timeout=_BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,  # its owner uses it from one worker thread at a time
    )
    try:
        db.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync stops at the drive's cache
        if _version(db) != len(migrations):
            _migrate(db, path, migrations, fill)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: sqlite3.Connection, path: Path, migrations: Migrations, fill: Fill | None) -> None:
    with transaction(db):
        version = _version(db)  # another copy may have got here first
        if version > len(migrations):
            raise StoreError(f"{path} was written by a newer p2pgolf. Upgrade this one to read it.")
        for statements in migrations[version:]:
            for statement in statements:
                db.execute(statement)
        if fill and version == 0:
            fill(db)
        db.execute(f"PRAGMA user_version = {len(migrations)}")
