import base64
import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from pathlib import Path

import pytest

from p2pgolf.audit.conversions import describe_conversion
from p2pgolf.audit.verdict import Damaged, Unreadable, check
from tests.audit import records

VECTORS = Path(__file__).parents[2] / "protocol" / "vectors"


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("game.golf", data)
    return file.getvalue()


def tarred(data):
    member = tarfile.TarInfo("game.golf")
    member.size = len(data)
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def at_version(version):
    """The table is the first frame, and its version follows its array header and its tag."""
    return lambda data: data[:15] + bytes([version]) + data[16:]


@pytest.mark.parametrize(
    ("change", "verdict", "cause"),
    [
        (zipped, Unreadable, "a zip archive; unpack it"),
        (tarred, Unreadable, "a tar archive"),
        (gzip.compress, Unreadable, "gzip"),
        (bz2.compress, Unreadable, "bzip2"),
        (lzma.compress, Unreadable, "xz"),
        (base64.encodebytes, Unreadable, "base64"),
        (lambda data: data.decode(errors="replace").encode(), Unreadable, "saved as text"),
        (lambda data: data.decode("latin-1").encode(), Unreadable, "saved as text"),
        (lambda data: data.decode("latin-1").encode("utf-16"), Unreadable, "saved as text"),
        (lambda data: b"\xef\xbb\xbf" + data, Damaged, "saved as text"),
        (lambda data: data.replace(b"\n", b"\r\n"), Damaged, "line endings were converted"),
        (lambda data: re.sub(rb"\r\n?|\n", b"\r\n", data), Damaged, "line endings were converted"),
        (lambda data: re.sub(rb"\r\n?", b"\n", data), Damaged, "line endings were converted"),
        (lambda data: data.replace(b"\n", b"\r"), Damaged, "line endings were converted"),
        (lambda data: data + b"\r\n", Damaged, "a line ending was added"),
        (at_version(4), Unreadable, "protocol 4, which needs a newer p2pgolf"),
        (at_version(2), Damaged, "altered"),
    ],
)
def test_the_verdict_says_what_happened_to_the_file(change, verdict, cause):
    with pytest.raises(verdict, match=cause):
        check(change(records.against_a_bot()[0].record()))


def test_no_conversion_is_seen_in_a_record_that_had_none():
    forged = [path.read_bytes() for path in VECTORS.rglob("*.golf")]
    assert len(forged) > 20
    assert {describe_conversion(data) for data in forged if not data.endswith(b"\n")} == {None}


def test_crlf_turned_into_lf_is_told_from_other_missing_bytes():
    record = (Path(__file__).parents[1] / "samples" / "format-1.golf").read_bytes()
    with pytest.raises(Damaged, match=r"probably .* from CRLF to LF"):
        check(record.replace(b"\r\n", b"\n"))
    for place in range(20, len(record) - 20, 4999):
        assert describe_conversion(record[:place] + record[place + 1 :]) is None
