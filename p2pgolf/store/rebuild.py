"""Rebuilds games from their records, when home.db or one of its rows has been lost.

The table `rebuilt` lists the records that have lost their rows, and keeps what each one shows,
since checking a record is slow. It is no part of the versioned schema, so that older copies can
go on sharing the home. A record does not say which seat was ours: that is settled by name each
time the history is read, so a wrong guess can be corrected.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from p2pgolf.rules.events import Leaving
from p2pgolf.store.history import PastGame, read_facts, watched_game, write_facts
from p2pgolf.text import harmless

_TABLE = """CREATE TABLE IF NOT EXISTS rebuilt (
    id TEXT PRIMARY KEY, written REAL, facts TEXT, resigned TEXT)"""


class RecordedGame(NamedTuple):
    """What a record shows: the game as a watcher would file it, and the seats of those who went."""

    game: PastGame
    resigned: tuple[int, ...]
    left: tuple[int, ...]
    dropped: tuple[int, ...]
    # Each person whose seat somebody else has now, and whether they had resigned.
    replaced: dict[str, bool]

    @property
    def people(self) -> list[str]:
        return [*self._seats, *self.replaced]

    @property
    def _seats(self) -> dict[str, int]:
        players = enumerate(self.game.players)
        return {name: seat for seat, name in players if seat not in self.game.bots}

    def person_named(self, names: Iterable[str]) -> str | None:
        """The first of these names, in any case, that a person has in this game."""
        people = {person.casefold(): person for person in reversed(self.people)}
        return next((people[name.casefold()] for name in names if name.casefold() in people), None)

    def seen_by(self, person: str | None) -> PastGame:
        game = replace(self.game, rebuilt=True)
        if person is None:
            return game
        if (seat := self._seats.get(person)) is None:
            return game.seen_by(person, None, "resigned" if self.replaced[person] else "no answer")
        return game.seen_by(person, seat, self._departure(seat))

    def _departure(self, seat: int) -> Leaving | None:
        if seat in self.resigned:
            return "resigned"
        if seat in self.left:
            return "left"
        return "no answer" if seat in self.dropped or self.game.totals[seat] is None else None


def mark_lost(db: sqlite3.Connection, ids: Iterable[str]) -> None:
    for id in ids:
        db.execute(_TABLE)
        db.execute("REPLACE INTO rebuilt (id) VALUES (?)", (id,))


def forget(db: sqlite3.Connection, id: str) -> None:
    if _has_table(db):
        db.execute("DELETE FROM rebuilt WHERE id = ?", (id,))


def lost_ids(db: sqlite3.Connection) -> set[str]:
    return {str(id) for (id,) in db.execute("SELECT id FROM rebuilt")} if _has_table(db) else set()


def recorded_game(
    db: sqlite3.Connection, record: Path, before_checking: Callable[[], None]
) -> RecordedGame | None:
    """The game in a record, or None if the record is missing or does not pass its check."""
    query = "SELECT written, facts, resigned FROM rebuilt WHERE id = ?"
    row = db.execute(query, (record.stem,)).fetchone() if _has_table(db) else None
    checked_at, facts, resigned = row or (None, None, "")
    if game := read_facts(facts, checked_at, record):
        with suppress(ValueError, TypeError, AttributeError):
            return _from_columns(game, str(facts), resigned)

    # This is slow to load, and a home that has lost nothing never needs it.
    from p2pgolf.audit.verdict import Damaged

    try:
        written = record.stat().st_mtime
        if facts is None and checked_at == written:
            return None  # it was damaged when it was checked, and has not been replaced
        found = _check(record, datetime.fromtimestamp(written), before_checking)
    except Damaged:
        found = None
    except (OSError, ValueError):
        return None  # not remembered, since other permissions or an upgrade may cure it
    shown = _columns(found) if found else (None, None)
    with suppress(sqlite3.OperationalError):  # a read-only home can still be read, only slowly
        db.execute(_TABLE)
        db.execute("REPLACE INTO rebuilt VALUES (?, ?, ?, ?)", (record.stem, written, *shown))
    return found


def likely_name(games: Sequence[RecordedGame], login: str) -> str | None:
    """The login name if it is in a game, or else the one person in the most finished games.

    Unfinished games are not counted, since any of them may be one that we only watched.
    """
    if any(game.person_named([login]) for game in games):
        return login
    by_game = {found.game.game: found for found in games if found.game.result != "abandoned"}
    counts = Counter(name for game in by_game.values() for name in game.people)
    leaders = [name for name, count in counts.items() if count == max(counts.values())]
    return leaders[0] if len(leaders) == 1 else None


def _columns(found: RecordedGame) -> tuple[str, str]:
    """The later fields go among the facts, where an older copy passes over what it cannot use."""
    later = {"left": found.left, "dropped": found.dropped, "replaced": found.replaced}
    return json.dumps(json.loads(write_facts(found.game)) | later), json.dumps(found.resigned)


def _from_columns(game: PastGame, facts: str, resigned: str) -> RecordedGame:
    later = json.loads(facts)
    left, dropped = (tuple(later.get(field, ())) for field in ("left", "dropped"))
    replaced = {harmless(name): bool(why) for name, why in later.get("replaced", {}).items()}
    return RecordedGame(game, tuple(json.loads(resigned)), left, dropped, replaced)


def _has_table(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'rebuilt'").fetchone())


def _check(record: Path, when: datetime, before_checking: Callable[[], None]) -> RecordedGame:
    from p2pgolf.audit.verdict import check, read

    data = read(record)
    before_checking()
    verdict = check(data)
    people = [player for player in verdict.players if not player.bot]

    def seats(why: Leaving) -> tuple[int, ...]:
        return tuple(one.seat for one in people if one.has_result and one.departure == why)

    game = watched_game(verdict.log, verdict.status == "cheat", when, record)
    replaced = {one.name: one.departure == "resigned" for one in people if not one.has_result}
    return RecordedGame(game, seats("resigned"), seats("left"), seats("no answer"), replaced)
