"""Canonical msgpack: each value has one encoding, and any other is refused."""

from typing import Annotated, Any, TypeVar, overload

import msgpack
import msgspec

# The protocol's limits. Each is well above what a real game needs.
MAX_FRAME = 64 * 1024
MAX_BODY = 16 * 1024  # the proof for 108 cards is 13,984 bytes
MAX_ARRAY = 64  # items in one array; it also bounds what nested headers can allocate
MAX_RECORD = 32 * 1024 * 1024
MAX_PENDING = 64  # messages kept for each peer until we reach the head that they name
MAX_CHUNK = 48 * 1024  # of a record, in one frame
MAX_ENTRANTS = 6  # keys that one peer lets in between two holes; their knocks fit a body

MAX_CHAT = 500  # characters
CHAT_BURST = 20  # lines from one peer at once; then one a second

Hash = Annotated[bytes, msgspec.Meta(min_length=32, max_length=32)]
Signature = Annotated[bytes, msgspec.Meta(min_length=64, max_length=64)]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class Malformed(Exception):
    """Bytes that are not what they should be, and that no peer can be blamed for."""


class Frame(msgspec.Struct, array_like=True, frozen=True):
    """An array of its tag, if the subclass has one, and then its fields."""


AnyFrame = TypeVar("AnyFrame", bound=Frame)


def fields(frame: Frame) -> list[object]:
    items: list[object] = msgspec.to_builtins(frame, builtin_types=(bytes,))
    return items


def encode(frame: Frame | list[object]) -> bytes:
    return msgpack.packb(fields(frame) if isinstance(frame, Frame) else frame)


@overload
def decode(data: bytes, kind: type[AnyFrame]) -> AnyFrame: ...
@overload
def decode(data: bytes, kind: Any) -> Any: ...
def decode(data: bytes, kind: Any) -> Any:
    """`kind` is a frame type, or a union of tagged ones. Its shape bounds the nesting."""
    if len(data) > MAX_FRAME:
        raise Malformed(f"a frame of {len(data)} bytes is over the limit of {MAX_FRAME}")
    try:
        items = msgpack.unpackb(data, max_array_len=MAX_ARRAY, max_map_len=0, max_ext_len=0)
        frame = msgspec.convert(items, kind, builtin_types=(bytes,))
    except msgspec.ValidationError:
        # Its text may quote the sender's bytes.
        raise Malformed("a frame has the wrong shape") from None
    except (ValueError, msgpack.UnpackException):
        raise Malformed("a frame is not msgpack within the limits") from None
    if encode(frame) != data:
        raise Malformed("a frame is not in canonical form")
    return frame


def tag_of(data: bytes) -> int | None:
    """The tag of what looks like a frame, without decoding it."""
    return data[1] if len(data) > 1 and 0x91 <= data[0] <= 0x9F and data[1] < 0x80 else None
