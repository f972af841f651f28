"""What the protocol adds to the game's events. A peer is named by its person's seat."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from p2pgolf.rules.events import Event
from p2pgolf.rules.house import Rules
from p2pgolf.rules.view import View


class Update(NamedTuple):
    """One item of the stream that every view draws on. All text in it is harmless."""

    event: Event
    view: View | None = None  # the table just after the event; None outside a game


@dataclass(frozen=True)
class Started(Event):
    """Everyone has signed the table. `seat` is ours, or None for a watcher."""

    game: str
    code: str
    seat: int | None
    players: tuple[str, ...]
    holes: int
    rules: Rules
    bots: tuple[int, ...]  # the seats that the host's bots hold


@dataclass(frozen=True)
class Shuffling(Event):
    """A deck being made: sent as it begins, and as each peer's part is accepted."""

    deck: int
    purpose: Literal["hole", "restock", "withdrawal"]
    size: int
    seats: tuple[int, ...]
    committed: tuple[int, ...]
    shuffled: tuple[int, ...]
    proved: tuple[int, ...]

    @property
    def done(self) -> bool:
        return self.proved == self.seats


@dataclass(frozen=True)
class HoleChecked(Event):
    """Follows a score: the revealed seeds give the very decks that were played."""

    hole: int
    decks: int
    unrevealed: int  # decks that a withdrawn peer helped to make, which rest on their proofs


@dataclass(frozen=True)
class Asked(Event):
    """Our seat's move is due; the view's `legal` lists the moves. Sent once a decision."""

    seat: int


@dataclass(frozen=True)
class Awaiting(Event):
    """Whose choice the table is waiting for, ours included. Sent when that changes."""

    seats: tuple[int, ...]
    choice: Literal["flip", "move", "next"]


@dataclass(frozen=True)
class Said(Event):
    """A player has chatted."""

    seat: int
    text: str


@dataclass(frozen=True)
class FinishAsked(Event):
    """A player has asked to end the game early."""

    seat: int
    missing: tuple[int, ...]  # who has yet to ask


@dataclass(frozen=True)
class Unreachable(Event):
    """Nothing has been heard from these seats for some seconds."""

    seats: tuple[int, ...]  # empty when all are back


@dataclass(frozen=True)
class Overdue(Event):
    """These seats have used up our patience; empty when none has any more."""

    seats: tuple[int, ...]
    droppable: bool  # whether those who can be reached would make a majority


@dataclass(frozen=True)
class Warned(Event):
    """We are keeping the table waiting, and seat `by` will soon be offered `drop`."""

    by: int


@dataclass(frozen=True)
class Voted(Event):
    """A player has voted to drop another."""

    by: int
    against: int
    votes: int
    needed: int


@dataclass(frozen=True)
class Paused(Event):
    """Too few peers can be reached to play on, or to drop the others."""

    reason: str


@dataclass(frozen=True)
class Cheated(Event):
    """A seat's own signed messages break the rules, which ends the game with no winner."""

    seat: int
    reason: str  # follows the name: "sent a shuffle proof that fails"
    step: int
    record: str = ""  # the file that holds the game's record; empty where none was written


@dataclass(frozen=True)
class Ended(Event):
    """The game is over. `digest` is the last head of its log."""

    totals: tuple[int | None, ...]
    winners: tuple[int, ...]
    digest: str
    record: str = ""  # the file that holds the game's record; empty where none was written
