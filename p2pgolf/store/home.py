"""The folder where games are kept. Any number of copies may use one at the same time.

home.db          settings, and a row for each finished game
records/ID.golf  each game's record
journals/ID.db   each unfinished game's journal, with its secret
damaged/ID.db    journals that could not be read, and were set aside
"""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from p2pgolf.rules.house import Rules, parse_rules, rule_names
from p2pgolf.store import database, journal
from p2pgolf.store.files import StoreError, check_writable, explained, make_folder, well_formed
from p2pgolf.store.journal import SavedGame
from p2pgolf.text import harmless

__all__ = ["Home", "PastGame", "Result", "SavedGame", "Settings", "StoreError"]

MIGRATIONS = (
    (
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE games (id TEXT PRIMARY KEY, ended REAL NOT NULL, facts TEXT NOT NULL)",
    ),
)
# How long a journal outlives a game that has ended unconfirmed, or that never dealt a card.
KEPT_FOR = timedelta(days=30)
_LITTER_SECONDS = 3600

Result = Literal["complete", "cheat", "resigned", "no answer", "abandoned"]


@dataclass(frozen=True)
class Settings:
    name: str | None = None
    plain: bool | None = None
    played: bool = False


@dataclass(frozen=True)
class PastGame:
    game: str
    when: datetime
    players: tuple[str, ...]
    bots: tuple[int, ...]
    seat: int | None  # None if we watched
    key: bytes | None
    rules: Rules
    scorecard: tuple[tuple[int | None, ...], ...]
    totals: tuple[int | None, ...]
    winners: tuple[int, ...]
    result: Result
    seeded: bool
    record: Path


class Home:
    """Reading creates nothing, so a home that does not exist yet is simply empty."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = Path(os.path.abspath(os.path.expanduser(path or _usual_place())))
        self._index = self.path / "home.db"
        self._journals = self.path / "journals"
        self._records = self.path / "records"

    def prepare(self) -> None:
        """Makes sure that a game can be kept here, and clears out journals of no further use."""
        for folder in (self.path, self._journals, self._records):
            make_folder(folder)
        with self._opened("write"):
            check_writable(self._journals / "probe")
        for game in self.saved()[0]:
            idle = datetime.now() - game.when
            if (game.ended or not game.hole) and idle > KEPT_FOR and not game.running:
                journal.delete(self.journal_path(game.id))
        for file in self._journals.iterdir():  # what a crash in creating or deleting left
            with suppress(OSError):
                orphan = file.suffix in journal.SIDE_FILES and not file.with_suffix(".db").exists()
                if orphan and time.time() - file.stat().st_mtime > _LITTER_SECONDS:
                    file.unlink()

    @staticmethod
    def new_id(game: bytes) -> str:
        """Names one copy's files for a game. Nothing that a player typed goes into it."""
        return f"{game.hex()[:8]}-{os.urandom(3).hex()}"

    def journal_path(self, id: str) -> Path:
        return self._journals / f"{id}.db"

    def record_path(self, id: str) -> Path:
        return self._records / f"{id}.golf"

    def saved(self) -> tuple[list[SavedGame], dict[str, StoreError]]:
        """Every journal's game, newest first, and by id what is wrong with the unreadable ones."""
        games, faults = [], {}
        with explained("read", self._journals):
            paths = sorted(self._journals.glob("*.db"))
        for path in paths:
            try:
                games.append(journal.describe(path))
            except StoreError as fault:
                if path.exists():  # or else its game has just been settled
                    faults[path.stem] = fault
        return sorted(games, key=lambda game: game.when, reverse=True), faults

    def set_aside(self, id: str) -> Path:
        """Moves a damaged journal out of the way, unchanged, and returns where it now is."""
        folder = self.path / "damaged"
        make_folder(folder)
        return journal.move(self.journal_path(id), folder)

    def unfinished(self) -> list[SavedGame]:
        """The games that `resume` could take up now."""
        return [game for game in self.saved()[0] if not game.running]

    def settings(self) -> Settings:
        known = {field.name for field in fields(Settings)}
        rows = self._rows("SELECT name, value FROM settings")
        with well_formed(self._index):
            return Settings(**{name: json.loads(value) for name, value in rows if name in known})

    def remember(self, **settings: str | bool | None) -> None:
        rows = [(name, json.dumps(value)) for name, value in settings.items()]
        with self._opened("write") as db, database.transaction(db):
            db.executemany("REPLACE INTO settings VALUES (?, ?)", rows)

    def history(self, seeded: bool = False) -> list[PastGame]:
        """Finished games, oldest first."""
        rows = self._rows("SELECT id, ended, facts FROM games ORDER BY rowid")
        with well_formed(self._index):
            games = [self._past_game(*row) for row in rows]
        return [game for game in games if seeded or not game.seeded]

    def add_to_history(self, game: PastGame) -> None:
        """A game that is added again, as `resume` may, keeps its place and its date."""
        facts = vars(game) | {"key": game.key and game.key.hex(), "rules": rule_names(game.rules)}
        del facts["when"], facts["record"]
        row = (game.record.stem, game.when.timestamp(), json.dumps(facts))
        with self._opened("write") as db, database.transaction(db):
            db.execute(
                "INSERT INTO games VALUES (?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET facts = excluded.facts",
                row,
            )
            if game.seat is not None and game.scorecard:
                db.execute("REPLACE INTO settings VALUES ('played', 'true')")

    def _past_game(self, id: str, ended: float, text: str) -> PastGame:
        facts = json.loads(text)
        return PastGame(
            game=facts["game"],
            when=datetime.fromtimestamp(ended),
            players=tuple(map(harmless, facts["players"])),
            bots=tuple(facts["bots"]),
            seat=facts["seat"],
            key=facts["key"] and bytes.fromhex(facts["key"]),
            rules=parse_rules(facts["rules"]),
            scorecard=tuple(map(tuple, facts["scorecard"])),
            totals=tuple(facts["totals"]),
            winners=tuple(facts["winners"]),
            result=facts["result"],
            seeded=facts["seeded"],
            record=self.record_path(id),
        )

    def _rows(self, query: str) -> list[sqlite3.Row]:
        if not os.path.exists(self._index):
            return []
        with self._opened("read") as db:
            return db.execute(query).fetchall()

    @contextmanager
    def _opened(self, doing: str) -> Iterator[sqlite3.Connection]:
        make_folder(self.path)
        with explained(doing, self._index):
            database.create(self._index)
            with closing(database.connect(self._index, MIGRATIONS)) as db:
                yield db


def _usual_place() -> str:
    if chosen := os.environ.get("P2PGOLF_HOME"):
        return chosen
    from platformdirs import user_data_dir

    return user_data_dir("p2pgolf", appauthor=False)
