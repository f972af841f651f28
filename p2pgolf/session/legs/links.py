"""Our links in a game of legs. They outlast each leg, and their ends may be in different legs."""

from collections.abc import Collection
from dataclasses import dataclass

from p2pgolf.session.outbox import Outbox
from p2pgolf.wire.codec import Frame


@dataclass
class _End:
    trusted: bool
    leg: bytes | None = None  # The leg of its latest frame.
    since: float = 0.0  # When it came to that leg.


class ChainLinks:
    """Which leg the other end of each link is in.

    A link is *trusted* if its key has sat in this game, or has passed the table's password. Any
    other is sent nothing but requests for the record, which may show its key to have a seat.
    """

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._ends: dict[bytes, _End] = {}

    @property
    def trusted(self) -> list[bytes]:
        return [key for key, end in self._ends.items() if end.trusted]

    def add(self, key: bytes, trusted: bool) -> None:
        self._ends[key] = _End(trusted)

    def remove(self, key: bytes) -> None:
        self._ends.pop(key, None)

    def trust(self, keys: Collection[bytes]) -> None:
        for key, end in self._ends.items():
            end.trusted |= key in keys

    def heard(self, key: bytes, leg: bytes, now: float) -> None:
        if (end := self._ends.get(key)) and end.leg != leg:
            end.leg, end.since = leg, now

    def in_leg(self, leg: bytes) -> set[bytes]:
        return {key for key, end in self._ends.items() if end.leg == leg}

    def in_other_legs(self, leg: bytes) -> dict[bytes, float]:
        """The links that are known to be in another leg, and since when."""
        return {key: end.since for key, end in self._ends.items() if end.leg not in (None, leg)}

    def broadcast(self, frame: Frame, but: Collection[bytes | None] = ()) -> None:
        self._outbox.send(frame, [key for key in self.trusted if key not in but])
