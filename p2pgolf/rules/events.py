"""What happens in a game. Seats count from 0; holes and slots from 1."""

from dataclasses import dataclass, field
from typing import Literal

from p2pgolf.rules.cards import Card
from p2pgolf.rules.scoring import Breakdown

# Why a person no longer plays. The seat of one who has "left" is kept for them.
Leaving = Literal["resigned", "no answer", "left"]


@dataclass(frozen=True)
class Event:
    """Anything that a view may show. The session and the node add kinds of their own."""


@dataclass(frozen=True)
class Dealt(Event):
    """A hole has been dealt, and its first discard is face up."""

    hole: int
    dealer: int
    discard: Card


@dataclass(frozen=True)
class Flipped(Event):
    """A seat has turned up cards in its grid."""

    seat: int
    slots: tuple[int, ...]
    cards: tuple[Card, ...]


@dataclass(frozen=True)
class Restocked(Event):
    """The discards have been shuffled into a new stock."""

    size: int


@dataclass(frozen=True)
class Drew(Event):
    """A seat has drawn the top card of the stock."""

    seat: int
    card: Card | None = None  # None for everyone but the drawer


@dataclass(frozen=True)
class Took(Event):
    """A seat has put the top discard into a slot. The card `out` has gone to the pile."""

    seat: int
    slot: int
    card: Card
    out: Card


@dataclass(frozen=True)
class Placed(Event):
    """A seat has put its drawn card into a slot. The card `out` has gone to the pile."""

    seat: int
    slot: int
    card: Card
    out: Card


@dataclass(frozen=True)
class Discarded(Event):
    """A seat has discarded the card that it drew."""

    seat: int
    card: Card


@dataclass(frozen=True)
class WentOut(Event):
    """The first grid of the hole is all face up."""

    seat: int


@dataclass(frozen=True)
class Scored(Event):
    """A hole has been scored. Tuples are in seat order, with None for a withdrawn seat."""

    hole: int
    grids: tuple[tuple[Card, ...] | None, ...]
    scores: tuple[int | None, ...]
    totals: tuple[int | None, ...]
    out: int | None  # None if the turn limit ended the hole
    # The grids and the rules decide the breakdowns, so two events are equal without them.
    breakdowns: tuple[Breakdown | None, ...] = field(default=(), compare=False)

    @property
    def penalties(self) -> tuple[int | None, ...]:
        """What each score includes for leaving the hand to a stand-in."""
        return tuple(parts.absence if parts else None for parts in self.breakdowns)


@dataclass(frozen=True)
class Withdrew(Event):
    """A seat is empty, and has no total. In a new game, only resigning does that."""

    seat: int
    reason: Leaving


@dataclass(frozen=True)
class StoodIn(Event):
    """A person's computer has gone, and a bot plays their seat from now on."""

    seat: int
    reason: Leaving
    penalty: int  # what the seat adds to this hole, which is nothing between holes
