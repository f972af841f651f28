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

from p2pgolf.rules.events import Leaving, Withdrew
from p2pgolf.store.history import PastGame, Result, read_facts, write_facts

_TABLE = """CREATE TABLE IF NOT EXISTS rebuilt (
    id TEXT PRIMARY KEY, written REAL, facts TEXT, resigned TEXT)"""


class RecordedGame(NamedTuple):
    """What a record shows: the game as a watcher would file it, and who left by resigning."""

    game: PastGame
    resigned: tuple[int, ...]
    left: tuple[int, ...] = ()  # Those who typed `leave now`, and so may still come back.

    def seat_named(self, names: Iterable[str]) -> int | None:
        """The seat of the first of these names that a person has in this game."""
        seats = {name.casefold(): seat for seat, name in self.people.items()}
        return next((seats[name.casefold()] for name in names if name.casefold() in seats), None)

    @property
    def people(self) -> dict[int, str]:
        players = enumerate(self.game.players)
        return {seat: name for seat, name in players if seat not in self.game.bots}

    def seen_from(self, seat: int | None) -> PastGame:
        game = replace(self.game, seat=seat, rebuilt=True)
        if seat is None or game.result == "cheat" or game.totals[seat] is not None:
            return game
        if seat in self.left:
            return game
        return replace(game, result="resigned" if seat in self.resigned else "no answer")


def mark_lost(db: sqlite3.Connection, ids: Iterable[str]) -> None:
    for id in ids:
        db.execute(_TABLE)
        db.execute("INSERT OR IGNORE INTO rebuilt (id) VALUES (?)", (id,))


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
        with suppress(ValueError, TypeError):
            left = json.loads(str(facts)).get("left", ())
            return RecordedGame(game, tuple(json.loads(resigned)), tuple(left))

    # These are slow to load, and a home that has lost nothing never needs them.
    from p2pgolf.wire.codec import Malformed
    from p2pgolf.wire.record import NotARecord

    try:
        written = record.stat().st_mtime
        if facts is None and checked_at == written:
            return None  # it was damaged when it was checked, and has not been replaced
        found = _check(record, datetime.fromtimestamp(written), before_checking)
    except (OSError, ValueError, NotARecord):
        return None  # not remembered, since other permissions or an upgrade may cure it
    except Malformed:
        found = None
    shown = _columns(found) if found else (None, None)
    with suppress(sqlite3.OperationalError):  # a read-only home can still be read, only slowly
        db.execute(_TABLE)
        db.execute("REPLACE INTO rebuilt VALUES (?, ?, ?, ?)", (record.stem, written, *shown))
    return found


def likely_name(games: Sequence[RecordedGame], login: str) -> str | None:
    """The login name if it is in a game, or else the one person in the most finished games.

    Unfinished games are not counted, since any of them may be one that we only watched.
    """
    if any(game.seat_named([login]) is not None for game in games):
        return login
    by_game = {found.game.game: found for found in games if found.game.result != "abandoned"}
    counts = Counter(name for game in by_game.values() for name in game.people.values())
    leaders = [name for name, count in counts.items() if count == max(counts.values())]
    return leaders[0] if len(leaders) == 1 else None


def longest_copies(games: Iterable[PastGame]) -> list[PastGame]:
    """One entry for each game, oldest first. Copies that share a home each write a record."""
    by_length = sorted(games, key=lambda game: (game.result != "abandoned", len(game.scorecard)))
    return sorted({game.game: game for game in by_length}.values(), key=lambda game: game.when)


def _columns(found: RecordedGame) -> tuple[str, str]:
    """`left` goes among the facts, where an older copy passes over a key that it does not know."""
    facts = json.loads(write_facts(found.game)) | {"left": found.left}
    return json.dumps(facts), json.dumps(found.resigned)


def _has_table(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'rebuilt'").fetchone())


def _check(record: Path, when: datetime, before_checking: Callable[[], None]) -> RecordedGame:
    from p2pgolf.session.events import SeatsChanged
    from p2pgolf.session.reader import RecordReader
    from p2pgolf.wire.limits import MAX_RECORD

    with record.open("rb") as file:
        review = RecordReader(file.read(MAX_RECORD + 1))
    before_checking()
    gone: dict[int, Leaving] = {}
    for event in (event for events in review for event in events):
        if isinstance(event, Withdrew):
            gone[event.seat] = event.reason
        elif isinstance(event, SeatsChanged):
            gone = {seat: reason for seat, reason in gone.items() if not event.holders[seat]}
    leg, finished = review.log.game, review.log.finished
    table, match = leg.table, leg.match
    result: Result = "cheat" if review.cheat else "complete" if finished else "abandoned"
    game = PastGame(
        game=leg.id.hex(),
        when=when,
        players=table.names,
        bots=tuple(seat for seat in table.bots if seat not in leg.kept_seats),
        seat=None,
        key=None,
        rules=match.rules,
        scorecard=tuple(match.scorecard),
        totals=match.totals,
        winners=match.winners if result == "complete" else (),
        result=result,
        seeded=False,
        record=record,
    )
    resigned, left = ([at for at in gone if gone[at] == why] for why in ("resigned", "left"))
    return RecordedGame(game, tuple(resigned), tuple(left))
