"""Reads from their records what the history lacks: whole games, or who held their seats.

The table `rebuilt` lists the records that have lost their rows, and keeps the game that each one
shows, since checking a record is slow. It is no part of the versioned schema, so that older copies
can go on sharing the home. A record does not say which seat was ours, so that goes by name.
"""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from p2pgolf.audit.facts import GameFacts, Participant
from p2pgolf.crypto.errors import UnsafeLibrary
from p2pgolf.store.history import PastGame, is_consistent, read_row, recorded_game, write_row

if TYPE_CHECKING:
    from p2pgolf.store.home import Home

_TABLE = """CREATE TABLE IF NOT EXISTS rebuilt (
    id TEXT PRIMARY KEY, written REAL, facts TEXT, resigned TEXT)"""


def mark_lost(db: sqlite3.Connection, ids: Iterable[str]) -> None:
    for id in ids:
        db.execute(_TABLE)
        db.execute("REPLACE INTO rebuilt (id) VALUES (?)", (id,))


def forget(db: sqlite3.Connection, id: str) -> None:
    if id in lost_ids(db):
        db.execute("DELETE FROM rebuilt WHERE id = ?", (id,))


def lost_ids(db: sqlite3.Connection) -> set[str]:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'rebuilt'").fetchone():
        return set()
    return {str(id) for (id,) in db.execute("SELECT id FROM rebuilt")}


class Rebuilder:
    """Reads a home's records, and saves what it finds unless the home is read-only.

    The protocol is imported only when a record has to be read, which the lobby seldom needs.
    """

    def __init__(
        self, home: "Home", db: sqlite3.Connection, before_checking: Callable[[], None]
    ) -> None:
        self._home, self._db, self._before_checking = home, db, before_checking
        self.lost_ids = lost_ids(db)

    def with_holders(self, game: PastGame) -> PastGame:
        """A filed game with its holders. A record that fails its check names nobody."""
        if game.holders is not None or not game.record.is_file():
            return game
        from p2pgolf.audit.verdict import BadRecord, has_comings_or_goings, read

        try:
            record = read(game.record)
            found = replace(game, holders=())
            if has_comings_or_goings(record):
                found = game.with_holders(self._facts(record))
        except (BadRecord, UnsafeLibrary):
            return game
        if not is_consistent(found):  # The record has gone further than the row.
            return game
        # Another copy may have filed the game again meanwhile, and then its row stands.
        id = game.record.stem
        stored = self._db.execute("SELECT facts FROM games WHERE id = ?", (id,)).fetchone()
        if stored and read_row(stored[0], game.when.timestamp(), game.record) == game:
            with suppress(sqlite3.OperationalError):
                update = "UPDATE games SET facts = ? WHERE id = ? AND facts = ?"
                self._db.execute(update, (write_row(found), id, stored[0]))
        return found

    def lost_game(self, path: Path) -> PastGame | None:
        """The game in a record from nobody's side, or None if the record is missing or bad."""
        checked_at, row = None, None
        if path.stem in self.lost_ids:
            query = "SELECT written, facts FROM rebuilt WHERE id = ?"
            checked_at, row = self._db.execute(query, (path.stem,)).fetchone() or (None, None)
        game = read_row(row, checked_at, path)
        if game and game.holders:
            return game
        from p2pgolf.audit.verdict import Damaged, Unreadable, read

        try:
            written = path.stat().st_mtime
            if row is None and checked_at == written:
                return None  # It was damaged when it was checked, and has not been replaced.
            game = recorded_game(self._facts(read(path)), datetime.fromtimestamp(written), path)
        except Damaged:
            game = None
        except (Unreadable, OSError, ValueError):
            return None  # This is not remembered, since permissions or an upgrade may cure it.
        with suppress(sqlite3.OperationalError):
            self._db.execute(_TABLE)
            values = (path.stem, written, write_row(game) if game else None)
            self._db.execute("REPLACE INTO rebuilt (id, written, facts) VALUES (?, ?, ?)", values)
        return game

    def _facts(self, record: bytes) -> GameFacts:
        from p2pgolf.store.cache import CachedRecord

        cached = CachedRecord(self._home, record)
        if not cached.is_checked:
            self._before_checking()
        return cached.facts()


def people_in(game: PastGame) -> list[Participant]:
    """The people of a lost game, beginning with those who still have their seats."""
    people = [holder for holder in game.holders or () if not holder.bot]
    return sorted(people, key=lambda person: not person.has_result)


def from_side_of(game: PastGame, names: Iterable[str]) -> PastGame:
    """A lost game as that of the first of these names, in any case, that one of its people has."""
    game = replace(game, rebuilt=True)
    for name in names:
        for person in people_in(game):
            if person.name.casefold() == name.casefold():
                return _seen_by(game, person)
    return game


def _seen_by(game: PastGame, person: Participant) -> PastGame:
    departure = person.departure
    if not person.has_result:
        if departure != "resigned":
            departure = "no answer"
        return game.seen_by(person.name, None, departure)
    if departure is None and game.totals[person.seat] is None:
        departure = "no answer"
    return game.seen_by(person.name, person.seat, departure)
