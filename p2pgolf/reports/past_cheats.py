"""Finds the proven cheats in past games. The history shows only that their seats have no total."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from p2pgolf.audit.seating import has_comings_or_goings, may_have_legs
from p2pgolf.audit.verdict import BadRecord, check, read
from p2pgolf.crypto.errors import UnsafeLibrary
from p2pgolf.reports.phrases import CHEATED
from p2pgolf.reports.verdict import totals_in_words
from p2pgolf.store.cache import RecordCache
from p2pgolf.store.home import Home, PastGame

CheatsSeats = tuple[int, ...]


def past_cheats(
    home: Home, games: Sequence[PastGame], progress: Callable[[float], object]
) -> dict[Path, CheatsSeats]:
    """By record, the seats of the cheats whom the others played on without.

    A record that is missing or fails its check accuses nobody.
    """
    cache, found = RecordCache(home, "cheats", CheatsSeats), {}
    for done, game in enumerate(games, 1):
        with suppress(BadRecord, UnsafeLibrary, OSError):
            if None in game.totals and may_have_legs(game.record):
                record = read(game.record)
                found[game.record] = cache.get(record, partial(_cheats_in, record))
        progress(done / len(games))
    return found


def _cheats_in(record: bytes) -> CheatsSeats:
    totals = totals_in_words(check(record)) if has_comings_or_goings(record) else []
    return tuple(seat for seat, words in enumerate(totals) if words == CHEATED)
