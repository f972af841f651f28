"""The table that every peer signs: who plays, and by which rules."""

from p2pgolf.crypto.hashing import digest
from p2pgolf.crypto.keys import is_key
from p2pgolf.rules.house import Rule, Rules
from p2pgolf.rules.limits import MAX_HOLES, MAX_SEATS, MIN_SEATS
from p2pgolf.text import NAME_BYTES, distinct_names
from p2pgolf.wire.codec import Count, Frame, Hash, Malformed, encode


class Peer(Frame, frozen=True):
    """One program at the table."""

    key: Hash
    nonce_hash: Hash


class Seat(Frame, frozen=True):
    """One player, and the peer that plays for them."""

    name: str
    peer: Count


class Table(Frame, frozen=True, tag=1):
    """The terms and players of one game. Its hash is the game's id."""

    version: Count
    holes: Count
    rules: tuple[str, ...]
    locked: bool
    peers: tuple[Peer, ...]
    seats: tuple[Seat, ...]

    @property
    def game(self) -> bytes:
        return digest("table", encode(self))

    @property
    def house_rules(self) -> Rules:
        return frozenset(map(Rule, self.rules))

    @property
    def names(self) -> tuple[str, ...]:
        """As shown: a host's word is not taken for it that they are harmless or distinct."""
        return distinct_names(seat.name for seat in self.seats)

    def seats_of(self, peer: int) -> tuple[int, ...]:
        return tuple(number for number, seat in enumerate(self.seats) if seat.peer == peer)

    def seat_of(self, peer: int) -> int:
        """The seat of the peer's person, by which the peer is named."""
        return self.seats_of(peer)[0]

    def peer_with(self, key: bytes) -> int | None:
        return next((number for number, peer in enumerate(self.peers) if peer.key == key), None)

    def check(self) -> None:
        """Raises Malformed unless the terms, seats and keys are valid."""
        if not 1 <= self.holes <= MAX_HOLES:
            raise Malformed(f"a game has 1 to {MAX_HOLES} holes")
        if list(self.rules) != sorted(set(self.rules) & set(Rule)):
            raise Malformed("the table has house rules that are unknown, repeated or out of order")
        if not MIN_SEATS <= len(self.seats) <= MAX_SEATS:
            raise Malformed(f"a table has {MIN_SEATS} to {MAX_SEATS} seats")
        if any(len(seat.name.encode()) > NAME_BYTES for seat in self.seats):
            raise Malformed(f"a name is longer than {NAME_BYTES} bytes")
        guests = [seat.peer for seat in self.seats if seat.peer != 0]
        if self.seats[0].peer != 0 or [0, *guests] != list(range(len(self.peers))):
            raise Malformed("the host must have seat 0, and each guest one seat, in peer order")
        keys = {peer.key for peer in self.peers}
        if len(keys) != len(self.peers):
            raise Malformed("two peers have the same key")
        if not all(map(is_key, keys)):
            raise Malformed("a peer's key is not a valid one")
