"""All that is public about a game: the match, who still plays, and the decks of this hole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from p2pgolf.crypto.deck import Deck
from p2pgolf.crypto.group import check_library
from p2pgolf.rules.cards import Card
from p2pgolf.rules.events import Event, Leaving
from p2pgolf.rules.hole import Hole
from p2pgolf.rules.match import Match
from p2pgolf.session.code import table_code
from p2pgolf.session.events import Started
from p2pgolf.wire.frames import Change
from p2pgolf.wire.table import Table

Purpose = Literal["hole", "restock", "withdrawal"]


@dataclass
class Batch:
    """A deck as the rules see it: which cards went in, and which positions it fills."""

    deck: Deck
    purpose: Purpose
    hole: int
    cards: tuple[Card, ...]  # sorted
    positions: Sequence[int]

    def places(self, positions: Sequence[int]) -> list[int]:
        return [self.positions.index(position) for position in positions]


def reason_for(change: Change) -> Leaving:
    return "resigned" if change.resigned else "no answer"


class Game:
    def __init__(self, table: Table) -> None:
        check_library()
        table.check()
        self.table, self.id = table, table.game
        self.match = Match(len(table.seats), table.holes, table.house_rules)
        self.roster = tuple(range(len(table.peers)))
        self.batches: list[Batch] = []  # every deck that was proven, in order
        self.making: Batch | None = None
        self.started = False
        self.closer: int | None = None  # who has yet to sign, after a withdrawal ends the game
        self._held_back: list[Event] = []

    @property
    def hole(self) -> Hole:
        assert self.match.hole is not None
        return self.match.hole

    def seats(self, peers: Sequence[int]) -> tuple[int, ...]:
        return tuple(map(self.table.seat_of, peers))

    def start(self, nonces: Sequence[bytes] = ()) -> list[Event]:
        """A game that ends before everyone has signed starts too, with no nonces."""
        if self.started:
            return []
        self.started = True
        table, code = self.table, table_code(self.id, nonces)
        bots = table.seats_of(0)[1:]
        started = Started(
            self.id.hex(), code, None, table.names, table.holes, self.match.rules, bots
        )
        return [started, *self._held_back]

    def begin(
        self,
        number: int,
        head: bytes,
        purpose: Purpose,
        cards: Sequence[Card],
        positions: Sequence[int],
    ) -> Batch:
        deck = Deck(self.id, number, head, len(cards), self.roster)
        self.making = Batch(deck, purpose, len(self.match.scorecard) + 1, tuple(cards), positions)
        return self.making

    def batches_of_hole(self) -> list[Batch]:
        return [batch for batch in self.batches if batch.hole > len(self.match.scorecard)]

    def batch_at(self, position: int) -> Batch:
        return next(batch for batch in reversed(self.batches) if position in batch.positions)

    def can_open(self, batch: Batch) -> bool:
        """False once a peer who holds a share of its key has withdrawn."""
        return batch.deck.peers == self.roster

    def withdraw(self, change: Change) -> list[Event]:
        self.roster = tuple(peer for peer in self.roster if peer != change.drop)
        self.making = None
        events = self.match.withdraw(self.table.seats_of(change.drop), reason_for(change))
        if self.match.over:
            self.closer = self.roster[0] if self.roster else change.drop
        if self.started:
            return events
        self._held_back += events
        return self.start() if self.match.over else []
