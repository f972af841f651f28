"""The frames by which a game goes from one leg to the next (protocol/legs.md)."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated

from msgspec import Meta

from p2pgolf.crypto.hashing import digest, pack
from p2pgolf.crypto.keys import is_key, signed_by
from p2pgolf.rules.limits import MAX_SEATS
from p2pgolf.text import NAME_BYTES
from p2pgolf.wire.codec import (
    MAX_CHUNK,
    MAX_RECORD,
    Count,
    Frame,
    Hash,
    Malformed,
    Signature,
    encode,
    fields,
)
from p2pgolf.wire.frames import ChatText, Message
from p2pgolf.wire.table import LegTable, Name, Party, SeatNumber, decode_table

Offset = Annotated[int, Meta(ge=0, le=MAX_RECORD)]


class InLeg(Frame, frozen=True, tag=11):
    """Carries a frame of one leg's log or gossip. Two ends of a link may be in different legs."""

    leg: Hash
    frame: bytes


class Knock(Frame, frozen=True, tag=12):
    """Asks for seats from the next hole. One that names a Seat step's head can be listed in it."""

    key: Hash
    nonce_hash: Hash
    names: Party
    take: SeatNumber | None  # A bot's seat, for the first name.
    head: Hash
    beat: Count
    signature: Signature

    def signed_bytes(self, game: bytes) -> bytes:
        return pack("knock", game, encode(fields(self)[:-1]))

    def request(self, stand_ins: Sequence[int]) -> bytes:
        """A digest of all that a vote covers: the names, and the seats that would be taken over."""
        return digest("admit", encode([self.names, self.take, stand_ins]))

    def check(self, game: bytes) -> None:
        if any(len(name.encode()) > NAME_BYTES for name in self.names):
            raise Malformed(f"a knock has a name longer than {NAME_BYTES} bytes")
        if not (is_key(self.key) and signed_by(self.key, self.signature, self.signed_bytes(game))):
            raise Malformed("a knock has a signature that does not match")


class Admitting(Frame, frozen=True, tag=13):
    """Tells a linked peer that we will list this key's knock in the Seat step.

    A player passes on the others' votes to the knocker, who may have no other link.
    """

    key: Hash
    request: Hash  # A digest of what the knock asks for, since a vote covers nothing else.
    voter: Hash | None = None  # None for the sender.


class Offer(Frame, frozen=True, tag=14, dict=True):
    """The table of a next leg, with the messages of its Sign step that are known so far."""

    encoded_table: bytes  # Each version lays its table out in its own way.
    signed: Annotated[tuple[Message, ...], Meta(min_length=1, max_length=MAX_SEATS)]

    @staticmethod
    def of(table: LegTable, signed: Iterable[Message]) -> "Offer":
        return Offer(encode(table), tuple(signed))

    @cached_property
    def table(self) -> LegTable:
        """Raises Malformed unless it is laid out as a leg's table."""
        table = decode_table(self.encoded_table)
        if not isinstance(table, LegTable):
            raise Malformed("an offer holds a table that has no legs")
        return table

    @property
    def complete(self) -> bool:
        return len({message.peer for message in self.signed}) == len(self.table.peers)


class Fetch(Frame, frozen=True, tag=15):
    """Asks for the record of the game before this leg, from this byte on."""

    leg: Hash
    offset: Offset


class Chunk(Frame, frozen=True, tag=16):
    """Part of the record of the game before a leg, in answer to a Fetch."""

    leg: Hash
    offset: Offset
    total: Offset
    data: Annotated[bytes, Meta(min_length=1, max_length=MAX_CHUNK)]


class Remark(Frame, frozen=True, tag=17):
    """A line of chat from someone with no seat. The peer that passes it on vouches for it."""

    id: Hash
    name: Name
    text: ChatText


ChainFrame = InLeg | Knock | Admitting | Offer | Fetch | Chunk | Remark
