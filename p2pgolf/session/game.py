"""All that is public about a game: the match, who still plays, and the decks of this hole."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from p2pgolf.crypto.deck import Deck
from p2pgolf.crypto.hashing import digest
from p2pgolf.rules.cards import Card
from p2pgolf.rules.events import Event, Leaving
from p2pgolf.rules.hole import Hole
from p2pgolf.rules.match import Match
from p2pgolf.session.events import Started
from p2pgolf.wire.frames import Change
from p2pgolf.wire.signing import Signatures
from p2pgolf.wire.table import Table

Purpose = Literal["hole", "restock", "withdrawal"]
# Gives the card at a position that one of our own seats has drawn.
Peek = Callable[[int], Card | None]

WORDS = """
    ant bat bear bell bird boat book cake cave clay coin corn crab crow deer door
    drum duck egg elk fern fig fish flag fox frog gate goat gold harp hill ink
    jam kite lake lamp leaf lime lion map milk moon moss nest oak owl park pig
    plum pond rain ring rock rope sand ship snow star tent tree wave wolf yak zoo
""".split()  # noqa: SIM905


def table_code(game: bytes, nonces: Iterable[bytes]) -> str:
    """Four words that people in one room can compare.

    The nonces stay hidden until the table is fixed, so a host cannot search for a code.
    """
    return "-".join(WORDS[byte % len(WORDS)] for byte in digest("table-code", game, *nonces)[:4])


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
    """The state that the log's steps have built up. `seat` is whom the events are told to."""

    def __init__(self, table: Table, seat: int | None = None, peek: Peek | None = None) -> None:
        self.table, self.id, self.signatures = table, table.game, Signatures(table)
        self.seat, self._peek = seat, peek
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
            self.id.hex(), code, self.seat, table.names, table.holes, self.match.rules, bots
        )
        return [started, *self._held_back]

    def draw(self, position: int) -> list[Event]:
        """Gives the card at this position to the seat on turn, which alone is told what it is."""
        ours = self.hole.turn == self.seat
        return self.hole.peeked(self._peek(position) if ours and self._peek else None)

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
