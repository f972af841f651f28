"""Recognises a record that was compressed, encoded or saved as text on its way to someone else.

This only gives the message of a `BadRecord`, once a check has failed. It never changes the verdict.
"""

import base64

from p2pgolf.wire.codec import tag_of
from p2pgolf.wire.record import MARK

# The bytes by which each kind of archive is known, and their offset.
_ARCHIVES = {
    "a zip archive": (0, b"PK\x03\x04"),
    "compressed with gzip": (0, b"\x1f\x8b\x08"),
    "compressed with bzip2": (0, b"BZh"),
    "compressed with xz": (0, b"\xfd7zXZ\0"),
    "compressed with zstd": (0, b"\x28\xb5\x2f\xfd"),
    "a 7-Zip archive": (0, b"7z\xbc\xaf\x27\x1c"),
    "a RAR archive": (0, b"Rar!\x1a\x07"),
    "a tar archive": (257, b"ustar"),
}
_NAME = MARK[1:].decode()
# A record is mostly random bytes, so it has about as many CRs as LFs, and few of them are
# adjacent. Chance gives either of the patterns below to under one record in 50,000.
_FEWEST_PAIRS, _FEWEST_LONE = 2, 20
_MOST_PAIRS_IN_A_FRAME = 5


def describe_conversion(data: bytes) -> str | None:
    """What happened to "the file", and what to do about it; None if it is not recognised."""
    for kind, (offset, magic) in _ARCHIVES.items():
        if data.startswith(magic, offset) and not data.startswith(MARK):
            return f"the file is {kind}; unpack it, and name the .golf file inside"
    if data.startswith(base64.b64encode(MARK[:6])):
        return "the file is encoded in base64, as in a raw e-mail; decode it first"
    if _was_re_encoded(data):
        return "the file was saved as text, which changed its bytes; get a binary copy"
    if data.startswith(MARK) and _has_converted_line_endings(data):
        return "the file's line endings were converted, as if it were text; get a binary copy"
    if data.startswith(MARK) and data.endswith(MARK) and _has_lost_carriage_returns(data):
        return (
            "the file has been altered: a few bytes are missing, probably because its line "
            "endings were converted from CRLF to LF, as if it were text; get a binary copy"
        )
    if data.startswith(MARK) and data.endswith((MARK + b"\n", MARK + b"\r\n")):
        return "the file has been altered: a line ending was added at its end, as editors do"
    return None


def _was_re_encoded(data: bytes) -> bool:
    """The mark's first byte is not ASCII, so a text editor replaces it or puts a BOM before it."""
    before, name, _ = data[:16].partition(_NAME.encode())
    if name and (before == b"?" or (len(before) > 1 and not before.isascii())):
        return True
    return data.startswith((b"\xff\xfe", b"\xfe\xff")) and _NAME.encode("utf-16-le") in data[:20]


def _has_converted_line_endings(data: bytes) -> bool:
    returns, feeds, pairs = data.count(b"\r"), data.count(b"\n"), data.count(b"\r\n")
    only_one_kind = not (returns and feeds) and returns + feeds >= _FEWEST_LONE
    return pairs == feeds >= _FEWEST_PAIRS or only_one_kind


def _has_lost_carriage_returns(data: bytes) -> bool:
    """Whether some frames are shorter than their lengths say, as turning CRLF into LF leaves them.

    Counting cannot show this, because a sound record has only a few such pairs, or none. So each
    short frame must have an LF for every missing byte, and no other frame may still have a pair.
    """
    at, lost, end = len(MARK) + 1, 0, len(data) - 4 - len(MARK)

    def is_boundary(place: int) -> bool:
        has_length = data.startswith(b"\0\0", place)
        return place == end or (has_length and tag_of(data[place + 4 : place + 6]) is not None)

    while at < end:
        stated_end = at + 4 + int.from_bytes(data[at : at + 4])
        shortfalls = range(_MOST_PAIRS_IN_A_FRAME + 1)
        missing = next((count for count in shortfalls if is_boundary(stated_end - count)), None)
        if missing is None:
            return False
        frame = data[at + 4 : stated_end - missing]
        if not frame or frame.count(b"\n") < missing or (not missing and b"\r\n" in frame):
            return False
        at, lost = stated_end - missing, lost + missing
    return lost > 0
