"""Finds the record that a command means when none is named."""

from pathlib import Path

from p2pgolf.node.plans import Failure
from p2pgolf.store.home import Home


def latest_record(folder: Path | None) -> Path:
    home = Home(folder)
    games = home.history(seeded=True)
    if not games:
        raise Failure(f"No game has ended yet in {home.path}.\nPlay one, or name a .golf file.")
    return games[-1].record
