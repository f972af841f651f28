"""What both ends of a handshake do alike (protocol/links.md)."""

import os
from dataclasses import dataclass, field
from hmac import compare_digest
from typing import TypeVar

from p2pgolf import __version__
from p2pgolf.crypto.hashing import pack
from p2pgolf.crypto.keys import Identity, signed_by
from p2pgolf.net import limits
from p2pgolf.net.errors import Broken, Refused
from p2pgolf.net.stream import Stream
from p2pgolf.text import clip, harmless
from p2pgolf.wire.codec import Frame, Malformed, decode, encode
from p2pgolf.wire.hello import Confirm, Greeting, Refusal, Signed, Why
from p2pgolf.wire.limits import VERSION

GREETING = Greeting(VERSION, __version__)
F = TypeVar("F", bound=Frame)


def new_nonce() -> bytes:
    return os.urandom(32)


@dataclass(frozen=True)
class Us:
    """This end of every link that one running peer makes."""

    identity: Identity
    interface: str | None
    port: int = 0
    run: bytes = field(default_factory=new_nonce)

    def sign(self, side: str, transcript: bytes) -> Signed:
        return Signed(self.identity.sign(pack(f"hello/{side}", transcript)))


async def say(stream: Stream, *frames: Frame) -> None:
    await stream.write(*map(encode, frames))


async def hear(stream: Stream, kind: type[F]) -> F:
    """The next frame, which must be of this kind or a refusal."""
    try:
        frame: F | Refusal = decode(await stream.read(limits.HELLO_FRAME), kind | Refusal)
    except Malformed as error:
        raise Broken(str(error)) from error
    if isinstance(frame, Refusal):
        raise Refused(frame.why)
    return frame


async def hear_greeting(stream: Stream) -> None:
    theirs = await hear(stream, Greeting)
    if theirs.version != GREETING.version:
        raise Refused(
            Why.VERSION,
            f"That table speaks protocol version {theirs.version} "
            f"(p2pgolf {clip(harmless(theirs.release), 20)}), and this copy speaks version "
            f"{GREETING.version} (p2pgolf {GREETING.release}). Update the older one.",
        )


async def hear_signature(stream: Stream, key: bytes, side: str, transcript: bytes) -> None:
    signed = await hear(stream, Signed)
    if not signed_by(key, signed.signature, pack(f"hello/{side}", transcript)):
        raise Broken("the hello's signature is false")


async def hear_confirmation(stream: Stream, expected: Confirm) -> None:
    if not compare_digest((await hear(stream, Confirm)).token, expected.token):
        raise Refused(Why.WRONG_PASSWORD)
