"""All that is public about a game: the match, who still plays, and the decks of this hole."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from p2pgolf.crypto.deck import Deck
from p2pgolf.crypto.hashing import digest
from p2pgolf.rules.cards import Card
from p2pgolf.rules.events import Event, Leaving
from p2pgolf.rules.hole import Hole
from p2pgolf.rules.match import Match
from p2pgolf.session.events import HolderKind, SeatsChanged, Started
from p2pgolf.wire.frames import Change
from p2pgolf.wire.legs import Knock
from p2pgolf.wire.record import join_frames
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


@dataclass(frozen=True)
class Parting:
    """Who had left, and how many were staying, where a record goes on from a leg."""

    left: frozenset[bytes]  # The keys whose seats were kept.
    stayers: int


@dataclass(frozen=True)
class Past:
    """What a leg of a version 2 game takes over from the legs before it."""

    frames: tuple[bytes, ...]  # The record so far.
    legs: tuple[bytes, ...]  # Their ids, of which the first is the game's.
    partings: tuple[Parting, ...]  # One for each of them.
    match: Match  # As it stood when the last of them stopped.
    scored: tuple[bytes, ...]  # The head after each scored hole.
    owners: Mapping[int, bytes]  # For each seat, the key of the last person who held it.
    kept_seats: frozenset[int]  # Those that a bot keeps for a person who has left.
    keys: frozenset[bytes]  # Of every peer that has had a seat.
    cheats: frozenset[bytes]

    @cached_property
    def record(self) -> bytes:
        return join_frames(self.frames)


class Game:
    """The state that one leg's steps have built up. A version 1 game is a single leg.

    The events are told to the people at `peer`, whose drawn cards `peek` supplies.
    """

    def __init__(
        self,
        table: Table,
        peer: int | None = None,
        peek: Peek | None = None,
        past: Past | None = None,
    ) -> None:
        self.table, self.past, self.signatures = table, past, Signatures(table)
        self.people, self._peek = () if peer is None else table.people_of(peer), peek
        self.legs = (*(past.legs if past else ()), table.game)
        self.id = self.legs[0]
        self.roster = tuple(range(len(table.peers)))
        if past:
            held = sorted(seat for it in self.roster for seat in table.seats_of(it))
            self.match = past.match.carried_on(len(table.seats), held)
        else:
            self.match = Match(len(table.seats), table.holes, table.house_rules)
        self.scored = list(past.scored) if past else []
        self.batches: list[Batch] = []  # every deck that was proven in this leg, in order
        self.making: Batch | None = None
        self.started = False  # whether the event that begins the leg has been made
        self.signed = False  # whether its Sign step is complete
        self.closer: int | None = None  # who has yet to sign, after a withdrawal ends the game
        self._held_back: list[Event] = []

        # The rest matters only in version 2.
        people = {seat: table.peers[it].key for it in self.roster for seat in table.people_of(it)}
        self.owners = {**(past.owners if past else {}), **people}
        self.keys = self.keys_of(self.roster).union(past.keys if past else ())
        self.cheats = past.cheats if past else frozenset()
        self._kept_seats = past.kept_seats - set(people) if past else frozenset()
        self.waiting_bots: frozenset[int] = frozenset()  # Their host has left in mid-hole.
        self.leavers: tuple[int, ...] | None = None  # None except from a Ready to its Seat step.
        self.adjournments = 0  # How often every peer has said that it is leaving.
        self.seated_after = len(self.match.scorecard)  # The last hole whose Seat step is done.
        self.entrants: tuple[Knock, ...] = ()
        self.at_break = False  # The leg has ended, because seats are to change hands.

    @property
    def hole(self) -> Hole:
        assert self.match.hole is not None
        return self.match.hole

    @property
    def has_dealt(self) -> bool:
        """Whether any card has been shown in this leg."""
        hole, holes_before = self.match.hole, len(self.past.scored) if self.past else 0
        return len(self.scored) > holes_before or bool(hole and hole.faces)

    @property
    def stayers(self) -> tuple[int, ...]:
        return tuple(peer for peer in self.roster if peer not in (self.leavers or ()))

    @property
    def kept_seats(self) -> frozenset[int]:
        return self._kept_seats.union(*map(self.table.people_of, self.leavers or ()))

    @property
    def partings(self) -> tuple[Parting, ...]:
        """One for each of `legs`. The last is as this leg now stands."""
        left = frozenset(self.owners[seat] for seat in self.kept_seats)
        return *(self.past.partings if self.past else ()), Parting(left, len(self.stayers))

    def seats(self, peers: Sequence[int]) -> tuple[int, ...]:
        return tuple(map(self.table.seat_of, peers))

    def keys_of(self, peers: Iterable[int]) -> frozenset[bytes]:
        return frozenset(self.table.peers[peer].key for peer in peers)

    def reason_for(self, change: Change) -> Leaving:
        if change.keeps_seat and self.table.version > 1:
            return "left"
        return "resigned" if change.resigned else "no answer"

    def start(self, nonces: Sequence[bytes] = ()) -> list[Event]:
        """A game that ends before everyone has signed starts too, with no nonces."""
        if self.started:
            return []
        self.started, self.signed = True, bool(nonces)
        table, match = self.table, self.match
        if self.past:
            holders = tuple(map(self._holder, match.seats))
            hole = len(match.scorecard) + 1
            return [SeatsChanged(hole, table.names, holders, self.people, match.totals)]
        seat, code = next(iter(self.people), None), table_code(self.id, nonces)
        terms = table.holes, match.rules, table.bots, table.version
        return [
            Started(self.id.hex(), code, seat, table.names, *terms, self.people),
            *self._held_back,
        ]

    def _holder(self, seat: int) -> HolderKind | None:
        if seat not in self.match.playing:
            return None
        return "bot" if seat in self.table.bots else "person"

    def draw(self, position: int) -> list[Event]:
        """Gives the card at this position to the seat on turn, which alone is told what it is."""
        ours = self.hole.turn in self.people
        return self.hole.peeked(self._peek(position) if ours and self._peek else None)

    def begin(
        self,
        number: int,
        head: bytes,
        purpose: Purpose,
        cards: Sequence[Card],
        positions: Sequence[int],
    ) -> Batch:
        deck = Deck(self.legs[-1], number, head, len(cards), self.roster)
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
        seats, reason = self.table.seats_of(change.drop), self.reason_for(change)
        if reason == "left" or change.drop in (self.leavers or ()):
            self._kept_seats |= set(self.table.people_of(change.drop))
            self.waiting_bots |= set(seats) & set(self.table.bots)
        self.roster = tuple(peer for peer in self.roster if peer != change.drop)
        if not self.stayers:
            self.leavers = None  # Those who meant to leave are asked again.
        self.making = None
        events = self.match.withdraw(seats, reason)
        if self.match.over:
            self.closer = self.roster[0] if self.roster else change.drop
        if self.started:
            return events
        self._held_back += events
        return self.start() if self.match.over else []
