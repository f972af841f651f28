"""Reads a record, and checks it with the same log that checks a live game."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from p2pgolf.audit.conversions import describe_conversion
from p2pgolf.audit.seating import Participant, participants
from p2pgolf.rules.events import Event, Scored
from p2pgolf.session.game import Game
from p2pgolf.session.log import Log
from p2pgolf.session.reader import RecordReader
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.limits import MAX_RECORD
from p2pgolf.wire.record import CutOff, NotARecord

# Called after each frame with its events, while the review's log stands just after them.
Follower = Callable[[RecordReader, list[Event]], None]


class BadRecord(ValueError):
    """A record that fails its check. The message says what is wrong with "the file"."""


class Unreadable(BadRecord):
    """There is nothing to check: the file is missing, empty, foreign, too large or too new."""


class Damaged(BadRecord):
    """A record that was cut off or altered. Anyone could have done that, so nobody is accused."""

    def __init__(self, fault: Malformed, step: int, cause: str | None = None) -> None:
        self.step, self.cut_off = step, isinstance(fault, CutOff)
        says_which = self.cut_off or "altered" in str(fault)
        found = str(fault) if says_which else f"the file has been altered: {fault}"
        super().__init__(cause or found)


@dataclass(frozen=True)
class Verdict:
    """The result of checking a record that is neither unreadable nor damaged."""

    status: Literal["complete", "unfinished", "cheat"]
    log: Log  # of the last leg
    events: list[Event]
    never_sat_down: tuple[int, ...] = ()  # the seats of those whose keys signed nothing
    earlier: tuple[Log, ...] = ()  # the logs of the legs before it

    @property
    def logs(self) -> tuple[Log, ...]:
        return (*self.earlier, self.log)

    @property
    def legs(self) -> tuple[Game, ...]:
        return tuple(log.game for log in self.logs)

    @property
    def players(self) -> tuple[Participant, ...]:
        """Everyone who held a seat, with the holes that they played."""
        return participants(self.logs)

    @property
    def seats_changed_hands(self) -> bool:
        return bool(self.earlier) or any(player.role == "stand-in" for player in self.players)

    @property
    def penalties(self) -> dict[tuple[int, int], int]:
        """By hole and seat, what a score includes for leaving the hand to a stand-in."""
        return {
            (event.hole, seat): points
            for event in self.events
            if isinstance(event, Scored)
            for seat, points in enumerate(event.penalties)
            if points
        }

    @property
    def scorecard(self) -> tuple[tuple[int | None, ...], ...]:
        """A row for each scored hole, with an entry for each seat."""
        return tuple(self.log.game.match.scorecard)

    @property
    def totals(self) -> tuple[int | None, ...]:
        """By seat, with None for one that was not playing at the end."""
        return self.log.game.match.totals

    @property
    def winners(self) -> tuple[int, ...]:
        """The winning seats. Only a complete game has any."""
        return self.log.game.match.winners if self.status == "complete" else ()


def read(path: Path) -> bytes:
    """The file's bytes, up to one past the limit, so that an endless file is refused too."""
    try:
        if path.is_dir():
            raise Unreadable("it is a folder; name the .golf files in it")
        with path.open("rb") as file:
            return file.read(MAX_RECORD + 1)
    except FileNotFoundError:
        raise Unreadable("there is no such file") from None
    except OSError as error:
        raise Unreadable(f"the file cannot be read ({error.strerror})".lower()) from None


def check(record: bytes, *followers: Follower) -> Verdict:
    """Checks a record. Raises Unreadable or Damaged, or UnsafeLibrary if libsodium is unsafe."""
    review, events = None, []
    try:
        review = RecordReader(record)
        for latest in review:
            events += latest
            for follow in followers:
                follow(review, latest)
    except NotARecord as fault:
        raise Unreadable(describe_conversion(record) or str(fault)) from None
    except Malformed as fault:
        raise Damaged(
            fault, review.log.step if review else 0, describe_conversion(record)
        ) from None
    log, unsigned = review.log, review.unsigned_seats
    earlier = tuple(review.logs[:-1])
    if review.cheat:
        return Verdict("cheat", log, events, unsigned, earlier)
    return Verdict("complete" if log.finished else "unfinished", log, events, unsigned, earlier)
