"""Finds the record that a command means."""

from pathlib import Path

from p2pgolf.node.plans import Failure
from p2pgolf.store.home import Home


def latest_record(folder: Path | None) -> Path:
    home = Home(folder)
    games = home.history(seeded=True)
    if not games:
        raise Failure(f"No game has ended yet in {home.path}.\nPlay one, or name a .golf file.")
    return games[-1].record


def named_record(record: Path, home: Home) -> Path:
    """A file, or else a game's number in the history."""
    if not str(record).isdecimal() or record.exists():
        return record
    for number, game in enumerate(home.history(), 1):
        if str(number) == str(record):
            return game.record
    raise Failure(f"There is no game {record}. 'p2pgolf history' lists them.")
