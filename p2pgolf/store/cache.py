"""Keeps what has been worked out from records, because checking one takes about a second.

Each entry is a file in the home's `cache` folder, named after the hash of the record's contents.
It begins with a checksum that also covers that hash and the version of the code that made it. An
entry that is stale, damaged or out of reach is therefore only worked out again.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import DecodeError, msgpack

from p2pgolf import __version__
from p2pgolf.store.files import StoreError, make_folder
from p2pgolf.store.home import Home

Value = TypeVar("Value")
_CHECKSUM = sha256().digest_size
_LARGEST_ENTRY = 1 << 20


class RecordCache(Generic[Value]):
    """One kind of fact about records. `version` must change whenever such a fact might."""

    def __init__(self, home: Home, kind: str, shape: type[Value], version: str = "") -> None:
        self._home, self._kind = home, kind
        self._version = f"{__version__} {kind} {version}".encode()
        self._decoder = msgpack.Decoder(shape)

    def get(self, record: bytes, work_out: Callable[[], Value]) -> Value:
        """The entry for this record, or else what `work_out` returns, which is then kept."""
        key = sha256(record).hexdigest()
        with suppress(OSError, StoreError, DecodeError):
            if (body := self._read(key)) is not None:
                return self._decoder.decode(body)
        value = work_out()
        self.put(record, value)
        return value

    def put(self, record: bytes, value: Value) -> None:
        with suppress(OSError, StoreError):
            self._write(sha256(record).hexdigest(), msgpack.encode(value))

    def _path(self, key: str) -> Path:
        return self._home.path / "cache" / f"{key}.{self._kind}"

    def _checksum(self, key: str, body: bytes) -> bytes:
        return sha256(sha256(self._version).digest() + key.encode() + body).digest()

    def _read(self, key: str) -> bytes | None:
        path = self._path(key)
        if not path.is_file():
            return None
        with path.open("rb") as file:
            checksum, body = file.read(_CHECKSUM), file.read(_LARGEST_ENTRY)
        return body if checksum == self._checksum(key, body) else None

    def _write(self, key: str, body: bytes) -> None:
        """Nothing is synced to the disk, since the checksum catches an entry that a crash tore."""
        path = self._path(key)
        make_folder(self._home.path)
        make_folder(path.parent)
        draft = path.with_name(f".{os.urandom(6).hex()}.part")
        try:
            draft.write_bytes(self._checksum(key, body) + body)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
