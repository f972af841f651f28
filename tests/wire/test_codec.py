import tracemalloc

import msgpack
import pytest
from msgspec.structs import replace

from p2pgolf.wire.bodies import Play, Ready
from p2pgolf.wire.codec import (
    MAX_ARRAY,
    MAX_BODY,
    MAX_CHAT,
    MAX_FRAME,
    Malformed,
    decode,
    encode,
    tag_of,
)
from p2pgolf.wire.frames import Chat, GameFrame, Message, Request
from p2pgolf.wire.signing import UNSIGNED, Signatures, unsigned
from scripts.tools.simulator.room import identity, make_table

H, SIGNATURE = bytes(32), bytes(64)
MESSAGE = Message(1, H, b"body", 0, SIGNATURE)
ANN, BEN = identity("Ann"), identity("Ben")
SIGNATURES = Signatures(make_table([ANN, BEN]))


def test_a_frame_is_an_array_of_its_tag_and_fields():
    assert encode(MESSAGE) == msgpack.packb([2, 1, H, b"body", 0, SIGNATURE])
    assert decode(encode(MESSAGE), GameFrame) == MESSAGE
    assert [tag_of(data) for data in (encode(MESSAGE), b"", b"\x91", b"GET /")] == [2, *[None] * 3]


@pytest.mark.parametrize(
    "data",
    [b"\x92\xcc\x05\xc3", b"\xdc\x00\x02\x05\xc3", b"\x92\xd0\x05\xc3", b"\x93\x05\xc3\x00"],
    ids=["long integer", "long array", "signed integer", "extra field"],
)
def test_another_encoding_of_the_same_value_is_refused(data):
    assert decode(b"\x92\x05\xc3", Ready) == Ready(True)
    with pytest.raises(Malformed, match="canonical"):
        decode(data, Ready)


@pytest.mark.parametrize(
    "items",
    [
        [2, -1, H, b"", 0, SIGNATURE],
        [2, 2**63, H, b"", 0, SIGNATURE],
        [2, 1.0, H, b"", 0, SIGNATURE],
        [2, True, H, b"", 0, SIGNATURE],
        [2, 1, H[1:], b"", 0, SIGNATURE],
        [2, 1, H + b"x", b"", 0, SIGNATURE],
        [2, 1, H, "Ym9keQ==", 0, SIGNATURE],
        [2, 1, H, bytes(MAX_BODY + 1), 0, SIGNATURE],
        [2, 1, H, b"", 0, SIGNATURE[1:]],
        [2, 1, H, b"", 0],
        [2, msgpack.Timestamp(1), H, b"", 0, SIGNATURE],
        [2, msgpack.ExtType(1, b""), H, b"", 0, SIGNATURE],
        [3, []],
        [7, []],
        [6, 0, 1, 8, 0, [5, []], 0, SIGNATURE],
        [10, 1, "", 0, SIGNATURE],
        [10, 1, "x" * (MAX_CHAT + 1), 0, SIGNATURE],
        [99],
        [],
        {},
        {"step": 1},
        None,
    ],
    ids=lambda items: repr(items)[:12],
)
def test_a_value_of_the_wrong_shape_is_refused(items):
    with pytest.raises(Malformed):
        decode(msgpack.packb(items), GameFrame)


@pytest.mark.parametrize("data", [b"", b"\xc1", b"\x92\x05", b"\x92\x05\xc3\x00", b"\x91\xa1\xff"])
def test_broken_msgpack_is_refused(data):
    with pytest.raises(Malformed, match="not msgpack"):
        decode(data, Ready)


def test_frames_and_arrays_have_limits():
    assert decode(encode(Play(("",) * MAX_ARRAY, b"")), Play).moves == ("",) * MAX_ARRAY
    with pytest.raises(Malformed, match="limits"):
        decode(encode(Play(("",) * (MAX_ARRAY + 1), b"")), Play)
    with pytest.raises(Malformed, match="over the limit"):
        decode(encode(Play((), bytes(MAX_FRAME))), Play)


@pytest.mark.parametrize("header", [b"\x91", b"\xdc\x00\x40", b"\xdc\x7f\xff"])
def test_deep_nesting_is_refused_in_little_memory(header):
    tracemalloc.start()
    with pytest.raises(Malformed):
        decode(header * (MAX_FRAME // len(header)), GameFrame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


@pytest.mark.parametrize(
    "change",
    [{"step": 2}, {"head": b"h" * 32}, {"body": b"other"}, {"peer": 1}, {"peer": 2}],
    ids=str,
)
def test_a_signature_covers_every_field(change):
    signed = SIGNATURES.sign(MESSAGE, ANN)
    SIGNATURES.check(signed)
    with pytest.raises(Malformed):
        SIGNATURES.check(replace(signed, **change))


def test_a_signature_holds_in_one_game():
    with pytest.raises(Malformed, match="signature"):
        Signatures(make_table([ANN, BEN], holes=2)).check(SIGNATURES.sign(MESSAGE, ANN))


@pytest.mark.parametrize(
    ("frame", "label"),
    [
        (MESSAGE, b"message"),
        (Request(0, None, 0, 0, UNSIGNED), b"request"),
        (Chat(1, "hi", 0, UNSIGNED), b"chat"),
    ],
)
def test_each_kind_signs_under_its_own_label(frame, label):
    signed_bytes = SIGNATURES._signed_bytes(frame)
    assert signed_bytes[4:].startswith(b"p2pgolf/1/" + label)
    assert signed_bytes.endswith(unsigned(frame))
