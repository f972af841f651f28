"""Who held which seat when. One seat can have several players, even within a hole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from p2pgolf.rules.events import Leaving
from p2pgolf.session.log import Log
from p2pgolf.wire.codec import Malformed, tag_of
from p2pgolf.wire.frames import Change
from p2pgolf.wire.record import MARK, NotARecord, read_record
from p2pgolf.wire.table import Table

# A stand-in is the bot that plays for a person whose computer has gone. It has that person's name.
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
    holes_left: tuple[int, ...] = ()  # Those that they were dealt, and a stand-in finished.
    departure: Leaving | None = None  # Why they went, if they did and have not come back.

    @property
    def bot(self) -> bool:
        return self.role != "person"


def participants(logs: Sequence[Log]) -> tuple[Participant, ...]:
    """Everyone who held a seat, by seat, and then in the order in which they first sat down."""
    seating = _Seating()
    for leg, log in enumerate(logs):
        seating.add_leg(leg, log)
    return seating.participants()


class _Seating:
    """Gathers the participants leg by leg. A seat's result is its last holder's but a stand-in."""

    def __init__(self) -> None:
        # The key has the name as signed, since the one shown can gain a number in a later leg.
        self._found: dict[tuple[int, str, Role], Participant] = {}
        self._owners: dict[int, tuple[int, str, Role]] = {}  # By seat, who has its result so far.

    def participants(self) -> tuple[Participant, ...]:
        in_order = sorted(self._found.items(), key=lambda entry: entry[1].seat)
        return tuple(
            replace(player, has_result=key == self._owners[player.seat]) for key, player in in_order
        )

    def add_leg(self, leg: int, log: Log) -> None:
        game, table = log.game, log.game.table
        for gone in game.past.departures if game.past else ():
            self._depart(gone.seat, gone.reason)
        for peer in range(len(table.peers)):
            for seat in table.seats_of(peer):
                for role in dict.fromkeys(role_at(log, seat, step) for step in (0, log.step)):
                    self._sit(leg, table, seat, role)
        for _, change in _changes(log):
            going = table.people_of if game.seats_play_on else table.seats_of
            for seat in going(change.drop):
                self._depart(seat, game.reason_for(change.requests[0]))
        holes_before = len(game.past.scored) if game.past else 0
        for hole in range(holes_before + 1, len(game.scored) + 1):
            self._add_hole(log, hole)

    def _sit(self, leg: int, table: Table, seat: int, role: Role) -> None:
        key = seat, table.seats[seat].name, role
        known = self._found.get(key, Participant(seat, "", role))
        legs = (*known.legs, leg)
        self._found[key] = replace(known, name=table.names[seat], legs=legs, departure=None)
        if role != "stand-in":
            self._owners[seat] = key

    def _depart(self, seat: int, reason: Leaving) -> None:
        owner = self._owners[seat]
        self._found[owner] = replace(self._found[owner], departure=reason)

    def _add_hole(self, log: Log, hole: int) -> None:
        game, found = log.game, self._found
        step = log.heads.index(game.scored[hole - 1])
        for seat, score in enumerate(game.match.scorecard[hole - 1]):
            if score is not None:
                key = seat, game.table.seats[seat].name, role_at(log, seat, step)
                found[key] = replace(found[key], holes=(*found[key].holes, hole))
                if (hole, seat) in game.match.absences:
                    key = self._owners[seat]
                    found[key] = replace(found[key], holes_left=(*found[key].holes_left, hole))


def role_at(log: Log, seat: int, step: int) -> Role:
    """The role of whoever held this seat as that step of the leg began."""
    game = log.game
    if seat in game.table.bots:
        return "stand-in" if seat in game.owners else "bot"
    peer = game.table.seats[seat].peer
    has_gone = any(cut < step and change.drop == peer for cut, change in _changes(log))
    return "stand-in" if has_gone and seat in game.match.playing else "person"


def _changes(log: Log) -> Iterator[tuple[int, Change]]:
    for step in log.cuts:
        change = log.entries[step]
        assert isinstance(change, Change)
        yield step, change


def may_have_legs(path: Path) -> bool:
    """False if the first few bytes of the file show a version 1 table. Raises OSError."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(_VERSION_AT + 1)[_VERSION_AT:] > b"\x01"


def has_comings_or_goings(record: bytes) -> bool:
    """A quick look for a withdrawal or a second table, which checks nothing."""
    tags = {Table.__struct_config__.tag, Change.__struct_config__.tag}
    frames = (frame for frame in read_record(record) if tag_of(frame) in tags)
    try:
        return bool(next(frames, None) and next(frames, None))
    except (Malformed, NotARecord):
        return False
