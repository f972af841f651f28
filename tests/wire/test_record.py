import msgpack
import pytest

from p2pgolf.wire.bodies import Ready, Shuffle
from p2pgolf.wire.codec import MAX_FRAME, MAX_RECORD, Malformed, encode
from p2pgolf.wire.record import (
    MARK,
    CutOff,
    NotARecord,
    check_table_version,
    read_record,
    write_record,
)

FRAMES = [Ready(True), Shuffle(b"cards")]
RECORD = write_record(FRAMES)


def test_frames_come_back_as_written():
    assert list(read_record(RECORD)) == [encode(frame) for frame in FRAMES]
    assert RECORD.startswith(b"\x89p2pgolf\x01\0\0\0\x03")


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"", "empty"),
        (b"%PDF-1.7 and so on", "not a p2pgolf record"),
        (MARK + b"\x02" + RECORD[9:], "format 2"),
        (RECORD + bytes(MAX_RECORD), "32 MiB"),
    ],
    ids=range(4),
)
def test_what_is_no_record_says_what_it_is(data, fault):
    with pytest.raises(NotARecord, match=fault):
        list(read_record(data))


@pytest.mark.parametrize("length", range(1, len(RECORD)))
def test_every_shortening_is_called_cut_off(length):
    with pytest.raises(CutOff):
        list(read_record(RECORD[:length]))


@pytest.mark.parametrize("at", [*range(8), 9, 10, 11, *range(len(RECORD) - 12, len(RECORD))])
def test_a_changed_mark_or_length_is_called_altered(at):
    data = bytearray(RECORD)
    data[at] ^= 0x20
    with pytest.raises(Malformed, match="altered"):
        list(read_record(bytes(data)))


@pytest.mark.parametrize(
    "data", [RECORD + b"\n", RECORD * 2, write_record([Shuffle(bytes(MAX_FRAME))])], ids=len
)
def test_extra_bytes_and_oversized_frames_are_called_altered(data):
    with pytest.raises(Malformed, match="altered"):
        list(read_record(data))


@pytest.mark.parametrize(
    "frame",
    [
        msgpack.packb([1, 4]),
        msgpack.packb([1, 2**64 - 1, {"holes": 9}]),
        msgpack.packb([1, 4, *range(100)]),
        b"\x97\x01\x04\xc1",
    ],
    ids=range(4),
)
def test_a_table_above_version_3_needs_a_newer_copy_whatever_its_shape(frame):
    with pytest.raises(NotARecord, match="needs a newer p2pgolf"):
        check_table_version(frame)


@pytest.mark.parametrize(
    "items", [[1, 3], [1, 0], [1, -4], [1, 4.0], [1, "4"], [1, [4]], [True, 4], [2, 4], [1], 4]
)
def test_any_other_first_frame_is_left_to_be_decoded(items):
    assert check_table_version(msgpack.packb(items) + b"\x04") is None
