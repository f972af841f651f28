"""The frames that open a link and keep it alive (protocol/links.md)."""

from enum import IntEnum
from typing import Annotated

from msgspec import Meta

from p2pgolf.crypto.hashing import digest
from p2pgolf.rules.limits import MAX_HOLES, MAX_SEATS
from p2pgolf.wire.codec import Count, Frame, Hash, Signature, encode
from p2pgolf.wire.limits import VERSION

Port = Annotated[int, Meta(ge=0, le=65535)]
Text = Annotated[str, Meta(max_length=256)]


class Role(IntEnum):
    """What the dialler comes as."""

    LOOKER = 0
    GUEST = 1
    PEER = 2
    WATCHER = 3


class Why(IntEnum):
    """The reason for a refusal. Each end puts it in its own words."""

    VERSION = 0
    NO_TABLE = 1
    STRANGER = 2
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


class Knock(Frame, frozen=True, tag=33):
    role: Role
    key: Hash
    nonce: Hash
    run: Hash  # new each time the program starts, which tells a restart from a redial
    port: Port  # where the dialler listens; 0 for nowhere
    game: Hash | None  # the game and the key that it wants to reach, where it knows them
    wanted: Hash | None


class Poster(Frame, frozen=True, tag=34):
    """What a peer tells anyone about its table."""

    name: Text
    holes: Annotated[int, Meta(ge=1, le=MAX_HOLES)]
    rules: Annotated[tuple[Text, ...], Meta(max_length=16)]
    players: Annotated[tuple[Text, ...], Meta(max_length=MAX_SEATS)]
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)] | None  # it starts when these are full
    started: bool


class Answer(Frame, frozen=True, tag=35):
    key: Hash
    nonce: Hash
    run: Hash
    game: Hash | None
    locked: bool
    poster: Poster | None


class Signed(Frame, frozen=True, tag=36):
    signature: Signature


class Spake(Frame, frozen=True, tag=37):
    message: Annotated[bytes, Meta(min_length=33, max_length=33)]


class Confirm(Frame, frozen=True, tag=38):
    """Shows that the sender's SPAKE2 key, and so its password, is the receiver's."""

    token: Hash


class Welcome(Frame, frozen=True, tag=39):
    pass


class Refusal(Frame, frozen=True, tag=40):
    why: Why


class Probe(Frame, frozen=True, tag=41):
    """Asks for a ping at once."""


def transcript(certificate: bytes, knock: Knock, answer: Answer) -> bytes:
    """What both ends sign. The certificate's hash ties it to this one TLS connection."""
    return digest(
        "hello", VERSION, digest("certificate", certificate), encode(knock), encode(answer)
    )


def needs_password(knock: Knock, answer: Answer) -> bool:
    return answer.locked and knock.role in (Role.GUEST, Role.WATCHER)
