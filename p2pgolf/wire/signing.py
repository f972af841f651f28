"""Signs and checks frames. A signature holds for one kind of frame in one game."""

from typing import TypeVar

from msgspec.structs import replace

from p2pgolf.crypto.hashing import pack
from p2pgolf.crypto.keys import Identity, signed_by
from p2pgolf.wire.codec import Malformed, encode, fields
from p2pgolf.wire.frames import Ballot, Chat, Message, Note, Request, Stand
from p2pgolf.wire.table import Table

Signed = Message | Request | Ballot | Stand | Note | Chat
AnySigned = TypeVar("AnySigned", bound=Signed)

UNSIGNED = b""
_LABELS = {
    Message: "message",
    Request: "request",
    Ballot: "ballot",
    Stand: "stand",
    Note: "note",
    Chat: "chat",
}


def unsigned(frame: Signed) -> bytes:
    """The frame without its signature, of which an author could make many."""
    return encode(fields(frame)[:-1])


class Signatures:
    """Signs and checks the frames of one table's game."""

    def __init__(self, table: Table) -> None:
        self._game, self._keys = table.game, [peer.key for peer in table.peers]

    def sign(self, frame: AnySigned, identity: Identity) -> AnySigned:
        return replace(frame, signature=identity.sign(self._signed_bytes(frame)))

    def check(self, frame: Signed, watcher: bytes = b"") -> None:
        """Raises Malformed unless its author signed it. A frame with none is the `watcher`'s."""
        if frame.peer is not None and frame.peer >= len(self._keys):
            raise Malformed(f"a {_LABELS[type(frame)]} names a peer who is not at the table")
        key = watcher if frame.peer is None else self._keys[frame.peer]
        if not signed_by(key, frame.signature, self._signed_bytes(frame)):
            raise Malformed(f"a {_LABELS[type(frame)]} has a signature that does not match")

    def _signed_bytes(self, frame: Signed) -> bytes:
        return pack(_LABELS[type(frame)], self._game, unsigned(frame))
