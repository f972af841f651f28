"""The frames that open a link and keep it alive (protocol/links.md)."""

from enum import IntEnum
from typing import Annotated

from msgspec import Meta

from p2pgolf.crypto.hashing import digest
from p2pgolf.rules.limits import MAX_HOLES, MAX_SEATS
from p2pgolf.wire.codec import Count, Frame, Hash, Signature, encode

LINK_VERSION = 1  # of these frames and the framing; a table has a version of its own

Port = Annotated[int, Meta(ge=0, le=65535)]
Text = Annotated[str, Meta(max_length=256)]


class Role(IntEnum):
    """What the dialler comes as."""

    QUERY = 0
    GUEST = 1
    PEER = 2
    WATCHER = 3


class RefusalReason(IntEnum):
    """The reason for a refusal. Each end puts it in its own words."""

    VERSION = 0
    NO_TABLE = 1
    WRONG_PEER = 2
    FULL = 3
    STARTED = 4
    BUSY = 5
    PASSWORD_WANTED = 6
    WRONG_PASSWORD = 7
    UNLOCKED = 8
    CANNOT_CHECK = 9
    SECOND_COPY = 10


class Greeting(Frame, frozen=True, tag=32):
    """Each end's first frame. Every later version must keep this form."""

    version: Count
    release: Text


class DiallerHello(Frame, frozen=True, tag=33):
    role: Role
    key: Hash
    nonce: Hash
    run: Hash  # new each time the program starts, which tells a restart from a redial
    port: Port  # where the dialler listens; 0 for nowhere
    game: Hash | None  # the game and the key that it wants to reach, where it knows them
    wanted: Hash | None


class TableSummary(Frame, frozen=True, tag=34):
    """What a peer tells anyone about its table."""

    name: Text
    holes: Annotated[int, Meta(ge=1, le=MAX_HOLES)]
    rules: Annotated[tuple[Text, ...], Meta(max_length=16)]
    players: Annotated[tuple[Text, ...], Meta(max_length=MAX_SEATS)]
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)] | None  # it starts when these are full
    started: bool


class ListenerHello(Frame, frozen=True, tag=35):
    key: Hash
    nonce: Hash
    run: Hash
    game: Hash | None
    locked: bool
    summary: TableSummary | None


class HelloSignature(Frame, frozen=True, tag=36):
    signature: Signature


class Spake(Frame, frozen=True, tag=37):
    message: Annotated[bytes, Meta(min_length=33, max_length=33)]


class Confirm(Frame, frozen=True, tag=38):
    """Shows that the sender's SPAKE2 key, and so its password, is the receiver's."""

    token: Hash


class Welcome(Frame, frozen=True, tag=39):
    pass


class Refusal(Frame, frozen=True, tag=40):
    reason: RefusalReason


class Probe(Frame, frozen=True, tag=41):
    """Asks for a ping at once."""


def transcript(
    certificate: bytes, dialler_hello: DiallerHello, listener_hello: ListenerHello
) -> bytes:
    """What both ends sign. The certificate's hash ties it to this one TLS connection."""
    return digest(
        "hello",
        LINK_VERSION,
        digest("certificate", certificate),
        encode(dialler_hello),
        encode(listener_hello),
    )


def needs_password(dialler_hello: DiallerHello, listener_hello: ListenerHello) -> bool:
    return listener_hello.locked and dialler_hello.role in (Role.GUEST, Role.WATCHER)
