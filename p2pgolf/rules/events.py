"""What happens in a game. Seats count from 0; holes and slots from 1."""

from dataclasses import dataclass, field
from typing import Literal

from p2pgolf.rules.cards import Card
from p2pgolf.rules.scoring import Breakdown

Leaving = Literal["resigned", "no answer"]


@dataclass(frozen=True)
class Event:
    """Anything that a view may show. The session and the node add kinds of their own."""


@dataclass(frozen=True)
class Dealt(Event):
    hole: int
    dealer: int
    discard: Card


@dataclass(frozen=True)
class Flipped(Event):
    seat: int
    slots: tuple[int, ...]
    cards: tuple[Card, ...]


@dataclass(frozen=True)
class Restocked(Event):
    size: int


@dataclass(frozen=True)
class Drew(Event):
    seat: int
    card: Card | None = None  # filled in for the drawer alone


@dataclass(frozen=True)
class Took(Event):
    seat: int
    slot: int
    card: Card
    out: Card


@dataclass(frozen=True)
class Placed(Event):
    seat: int
    slot: int
    card: Card
    out: Card


@dataclass(frozen=True)
class Discarded(Event):
    seat: int
    card: Card


@dataclass(frozen=True)
class WentOut(Event):
    """The first grid of the hole is all face up."""

    seat: int


@dataclass(frozen=True)
class Scored(Event):
    """Lists are in seat order, with None for a withdrawn seat."""

    hole: int
    grids: tuple[tuple[Card, ...] | None, ...]
    scores: tuple[int | None, ...]
    totals: tuple[int | None, ...]
    out: int | None  # None if the turn limit ended the hole
    # The grids and the rules decide the breakdowns, so two events are equal without them.
    breakdowns: tuple[Breakdown | None, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Withdrew(Event):
    seat: int
    reason: Leaving
