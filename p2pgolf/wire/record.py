"""The record file: a mark, a format version, the frames of a game, and the mark again."""

from collections.abc import Iterable, Iterator

import msgpack

from p2pgolf.wire.codec import MAX_FRAME, MAX_RECORD, Frame, Malformed, encode
from p2pgolf.wire.table import NEWEST_VERSION, Table

MARK = b"\x89p2pgolf"
FORMAT = 1
_HEADER = MARK + bytes([FORMAT])
_TRAILER = bytes(4) + MARK  # a frame of no length ends the list


class NotARecord(Exception):
    """The file is empty, foreign, too large, or of a format or protocol newer than this copy."""


class CutOff(Malformed):
    """The file begins as a record, but its end is missing."""


class Altered(Malformed):
    """The file ends as a record, but its opening mark or the length of a frame is wrong."""


def write_record(frames: Iterable[Frame]) -> bytes:
    return join_frames(map(encode, frames))


def join_frames(encoded: Iterable[bytes]) -> bytes:
    """The record that holds these encoded frames."""
    frames = b"".join(len(data).to_bytes(4) + data for data in encoded)
    return _HEADER + frames + _TRAILER


def read_record(data: bytes) -> Iterator[bytes]:
    """Yields each frame's bytes, and raises Malformed on reaching damage."""
    _check_header(data)
    at = len(_HEADER)
    while len(data) - at != len(_TRAILER) or not data.endswith(_TRAILER):
        length = int.from_bytes(data[at : at + 4])
        if not 0 < length <= min(MAX_FRAME, len(data) - at - 4):
            raise _damage(data, at)
        yield data[at + 4 : at + 4 + length]
        at += 4 + length


def check_table_version(frame: bytes) -> None:
    """Reads only the tag and the version, since a later version may lay the rest out anew."""
    unpacker = msgpack.Unpacker(max_array_len=0, max_map_len=0, max_ext_len=0)
    unpacker.feed(frame)
    try:
        items, tag, version = unpacker.read_array_header(), unpacker.unpack(), unpacker.unpack()
    except (ValueError, msgpack.UnpackException):
        return  # decoding the table will report the damage
    is_table = items >= 2 and type(tag) is int and tag == Table.__struct_config__.tag
    if is_table and type(version) is int and version > NEWEST_VERSION:
        raise NotARecord(f"the game is in protocol {version}, which needs a newer p2pgolf")


def _check_header(data: bytes) -> None:
    if not data:
        raise NotARecord("the file is empty")
    if not MARK.startswith(data[: len(MARK)]):
        if data.endswith(_TRAILER):
            raise Altered("its opening mark has been altered")
        raise NotARecord(
            "the file is not a p2pgolf record, or was changed on its way; "
            "if it was packed, unpack it first"
        )
    if len(data) > MAX_RECORD:
        raise NotARecord(f"the file is over the {MAX_RECORD >> 20} MiB limit for a record")
    if len(data) < len(_HEADER):
        raise CutOff("the file is cut off")
    if data[len(MARK)] != FORMAT:
        raise NotARecord(
            f"the record is in format {data[len(MARK)]}, and this copy reads format {FORMAT}: "
            "it was altered, or needs a newer p2pgolf"
        )


def _damage(data: bytes, at: int) -> Malformed:
    rest = data[at:]
    closed = rest.endswith(MARK) or (rest.startswith(bytes(4)) and len(rest) >= len(_TRAILER))
    if closed:
        return Altered(f"the file has been altered near byte {at}")
    return CutOff("the file is cut off")
