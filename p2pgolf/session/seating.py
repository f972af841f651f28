"""Who sits where before a game: the host's list, and a guest's check of what it is to sign."""

from dataclasses import dataclass
from typing import NamedTuple

from p2pgolf.crypto.keys import Identity, is_key
from p2pgolf.rules.house import Rules, rule_names
from p2pgolf.rules.limits import MAX_SEATS, MIN_SEATS
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.versions import Version1, checked_version
from p2pgolf.text import distinct_names
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.lobby import Seats, Sit
from p2pgolf.wire.table import Peer, Seat, Table

BOT_NAMES = ("Birdie", "Eagle", "Mulligan", "Caddie", "Divot")


class Terms(NamedTuple):
    """What a table shows before anyone sits down, and so what sitting down agrees to."""

    holes: int
    rules: Rules
    locked: bool = False


@dataclass(frozen=True)
class _Person:
    name: str
    peer: Peer


class Seating:
    """The host's list of seats. People sit in the order they came, and the bots after them."""

    def __init__(self, host: Identity, name: str, terms: Terms, size: int | None = None) -> None:
        self.terms, self.size = terms, size
        self._people = [_Person(name, Peer(host.key, host.nonce_hash))]
        self._bots: list[str] = []

    @property
    def players(self) -> tuple[str, ...]:
        return distinct_names([*(person.name for person in self._people), *self._bots])

    @property
    def keys(self) -> list[bytes]:
        """The people's keys, by seat."""
        return [person.peer.key for person in self._people]

    @property
    def full(self) -> bool:
        return len(self._people) + len(self._bots) >= (self.size or MAX_SEATS)

    @property
    def ready(self) -> bool:
        """Whether the game is to start without the host saying so."""
        return self.size is not None and self.full

    def seats_for(self, key: bytes) -> Seats:
        players = self.players
        bots = tuple(range(len(self._people), len(players)))
        return Seats(players, bots, self.keys.index(key) if key in self.keys else None)

    def sit(self, key: bytes, request: Sit) -> None:
        """Raises Malformed for a guest who would spoil the table, IllegalMove if it is full."""
        if not is_key(key) or key in self.keys:
            raise Malformed("that key cannot take a seat")
        self._need_room()
        self._people.append(_Person(request.name, Peer(key, request.nonce_hash)))

    def add_bot(self) -> None:
        self._need_room()
        self._bots.append(next(name for name in BOT_NAMES if name not in self._bots))

    def remove(self, seat: int) -> bytes | None:
        """Frees a seat, and gives the key of the guest who had it."""
        if seat == 0:
            raise IllegalMove("the host cannot be kicked, but can quit")
        if seat < len(self._people):
            return self._people.pop(seat).peer.key
        del self._bots[seat - len(self._people)]
        return None

    def table(self) -> Table:
        players, people = self.players, len(self._people)
        if len(players) < MIN_SEATS:
            raise IllegalMove("a game needs a second player")
        return Table(
            Version1.number,
            self.terms.holes,
            rule_names(self.terms.rules),
            self.terms.locked,
            tuple(person.peer for person in self._people),
            tuple(Seat(name, seat if seat < people else 0) for seat, name in enumerate(players)),
        )

    def _need_room(self) -> None:
        if self.full:
            raise IllegalMove("the table is full")


def check_proposal(table: Table, guest: Identity, host: bytes, terms: Terms, shown: Seats) -> None:
    """Raises Malformed unless this is the very table that the guest sat down to."""
    checked_version(table)
    if (table.holes, table.rules) != (terms.holes, rule_names(terms.rules)):
        raise Malformed("its holes or house rules are not the ones that were shown")
    if table.locked != terms.locked:
        raise Malformed("it is not locked as it was shown to be")
    if table.peers[0].key != host:
        raise Malformed("its host is someone else")
    if table.names != shown.players or table.seats_of(0)[1:] != shown.bots:
        raise Malformed("its players are not the ones who were shown")
    ours = Peer(guest.key, guest.nonce_hash)
    if ours not in table.peers or table.seat_of(table.peers.index(ours)) != shown.yours:
        raise Malformed("it does not hold our seat")
