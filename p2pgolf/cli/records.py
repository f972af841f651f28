"""Finds the record that a command means."""

import sys
from pathlib import Path

from p2pgolf.node.plans import Failure
from p2pgolf.store.home import History, Home, PastGame


def read_history(home: Home, name: str | None = None) -> History:
    """Says why it is slow, if the history has to be rebuilt."""

    def explain() -> None:
        print("Rebuilding the history from the games' records...", file=sys.stderr, flush=True)

    return home.read_history(name, explain)


def numbered_games(history: History) -> list[PastGame]:
    """The games that `history` lists, in the order of their numbers."""
    return [game for game in history.games if not game.seeded]


def latest_record(folder: Path | None) -> Path:
    home = Home(folder)
    games = read_history(home).games
    if not games:
        raise Failure(f"No game has ended yet in {home.path}.\nPlay one, or name a .golf file.")
    return games[-1].record


def named_record(record: Path, home: Home) -> Path:
    """A file, or else a game's number in the history."""
    if not str(record).isdecimal() or record.exists():
        return record
    for number, game in enumerate(numbered_games(read_history(home)), 1):
        if str(number) == str(record):
            return game.record
    raise Failure(f"There is no game {record}. 'p2pgolf history' lists them.")
