import base64
import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile

import pytest

from p2pgolf.audit.verdict import Damaged, Unreadable, check
from tests.audit import records
from tests.audit.test_samples import SAMPLES

UNPACK = "not a p2pgolf record, or was changed on its way; if it was packed, unpack it first"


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
        (zipped, Unreadable, UNPACK),
        (tarred, Unreadable, UNPACK),
        (gzip.compress, Unreadable, UNPACK),
        (bz2.compress, Unreadable, UNPACK),
        (lzma.compress, Unreadable, UNPACK),
        (base64.encodebytes, Unreadable, UNPACK),
        (lambda data: data.decode(errors="replace").encode(), Unreadable, UNPACK),
        (lambda data: data.decode("latin-1").encode(), Unreadable, UNPACK),
        (lambda data: data.decode("latin-1").encode("utf-16"), Unreadable, UNPACK),
        (lambda data: b"\xef\xbb\xbf" + data, Damaged, "altered"),
        (lambda data: data.replace(b"\n", b"\r\n"), Damaged, "altered"),
        (lambda data: re.sub(rb"\r\n?|\n", b"\r\n", data), Damaged, "altered"),
        (lambda data: re.sub(rb"\r\n?", b"\n", data), Damaged, "altered"),
        (lambda data: data.replace(b"\n", b"\r"), Damaged, "altered"),
        (lambda data: data + b"\r\n", Damaged, "altered"),
        (at_version(4), Unreadable, "protocol 4, which needs a newer p2pgolf"),
        (at_version(2), Damaged, "altered"),
    ],
)
def test_the_verdict_says_what_happened_to_the_file(change, verdict, cause):
    with pytest.raises(verdict, match=cause):
        check(change(records.against_a_bot()[0].record()))


def test_crlf_turned_into_lf_is_damage():
    record = (SAMPLES / "format-1.golf").read_bytes()
    with pytest.raises(Damaged, match="altered"):
        check(record.replace(b"\r\n", b"\n"))
