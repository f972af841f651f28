"""Who held which seat when. In a game of several legs, one seat can have several players."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from p2pgolf.session.game import Game
from p2pgolf.wire.codec import Malformed, tag_of
from p2pgolf.wire.record import MARK, NotARecord, read_record
from p2pgolf.wire.table import Table

# A stand-in is the bot that keeps a seat for a person who has left. It has that person's name.
Role = Literal["person", "bot", "stand-in"]
# The mark and the format, then the first table's length, its array header and its tag.
_VERSION_AT = len(MARK) + 1 + 4 + 2


@dataclass(frozen=True)
class Participant:
    """One person or bot in one seat."""

    seat: int
    name: str
    role: Role
    holes: tuple[int, ...] = ()  # Those that they played to the score.
    legs: tuple[int, ...] = ()  # Those in which they held the seat, counted from 0.
    has_result: bool = False  # Whether the seat's total, and any win, are theirs.

    @property
    def bot(self) -> bool:
        return self.role != "person"


def participants(legs: Sequence[Game]) -> tuple[Participant, ...]:
    """Everyone who held a seat, by seat, and then in the order in which they first sat down.

    A seat's result goes to the last who held it, not counting a stand-in.
    """
    found: dict[tuple[int, str, Role], Participant] = {}
    last: dict[int, tuple[int, str, Role]] = {}
    for leg, game in enumerate(legs):
        table, before = game.table, len(game.past.scored) if game.past else 0
        rows = list(enumerate(game.match.scorecard, 1))[before:]
        for seat in (seat for peer in range(len(table.peers)) for seat in table.seats_of(peer)):
            role = role_of(game, seat)
            # The name as signed is the key, since the one shown can gain a number in a later leg.
            key = seat, table.seats[seat].name, role
            known = found.get(key, Participant(seat, "", role))
            holes = known.holes + tuple(hole for hole, row in rows if row[seat] is not None)
            found[key] = Participant(seat, table.names[seat], role, holes, (*known.legs, leg))
            if role != "stand-in":
                last[seat] = key
    in_order = sorted(found, key=lambda key: key[0])
    return tuple(replace(found[key], has_result=key == last[key[0]]) for key in in_order)


def may_have_legs(path: Path) -> bool:
    """False if the first few bytes of the file show a version 1 table. Raises OSError."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(_VERSION_AT + 1)[_VERSION_AT:] > b"\x01"


def has_several_legs(record: bytes) -> bool:
    """A quick look for a second table, which checks nothing."""
    tables = (
        frame for frame in read_record(record) if tag_of(frame) == Table.__struct_config__.tag
    )
    try:
        return bool(next(tables, None) and next(tables, None))
    except (Malformed, NotARecord):
        return False


def role_of(game: Game, seat: int) -> Role:
    """The role of whoever holds this seat in one leg."""
    if seat not in game.table.bots:
        return "person"
    return "stand-in" if seat in game.kept_seats else "bot"
