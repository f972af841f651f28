"""Links whose ends may be in different legs: which leg each is in, and fetching that leg's past."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from p2pgolf.session.outbox import Outbox
from p2pgolf.wire.codec import MAX_CHUNK, Frame
from p2pgolf.wire.legs import Chunk, Fetch, Offer
from p2pgolf.wire.table import LegTable

# A peer that is only a message behind has finished its leg by itself within this many seconds.
_BEFORE_FETCHING = 0.5
_RETRY_SECONDS = 1.0
_BEFORE_ANOTHER_SOURCE = 3.0
_BEFORE_GIVING_UP = 10.0  # The source may have gone on to another leg.
_BETWEEN_FETCHES = 2.0  # From one link. Checking a record is work that a liar must not command.
_CHUNKS_A_SECOND = 64  # To one link.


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
            if key in keys:
                end.trusted = True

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


@dataclass(eq=False)
class _Download:
    offer: Offer
    heard_at: float  # When the last chunk came, or we first asked.
    ask_at: float
    data: bytearray = field(default_factory=bytearray)


class Transfer:
    """At most one download from each link, a chunk at a time; and the answers to others'."""

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self.downloads: dict[bytes, _Download] = {}
        self._rest_until: dict[bytes, float] = {}
        self._served: Counter[bytes] = Counter()
        self._second = 0

    def want(self, offer: Offer, source: bytes, now: float) -> None:
        """Begins to fetch the past of the offered leg, unless that is already under way."""
        same = [each for each in self.downloads.values() if each.offer.table == offer.table]
        for download in same:
            if len(offer.signed) > len(download.offer.signed):
                download.offer = offer
        current = self.downloads.get(source)
        if current:
            lively = now - current.heard_at < _BEFORE_ANOTHER_SOURCE
            is_better = offer.complete and not current.offer.complete
            if current in same or (lively and not is_better):
                return
        if now >= self._rest_until.get(source, 0.0):
            # Each source takes its turn whatever the others do, so a liar can only delay it.
            ask_at = now + _BEFORE_FETCHING + (_BEFORE_ANOTHER_SOURCE if same else 0)
            self.downloads[source] = _Download(offer, ask_at, ask_at)

    def cancel(self, table: LegTable) -> None:
        for source, download in list(self.downloads.items()):
            if download.offer.table == table:
                del self.downloads[source]

    def take(self, chunk: Chunk, source: bytes, now: float) -> tuple[Offer, bytes] | None:
        """The offer and its unchecked past, once the last chunk is in."""
        download = self.downloads.get(source)
        if download is None:
            return None
        if (chunk.leg, chunk.offset) != (download.offer.table.game, len(download.data)):
            return None
        download.data += chunk.data
        download.heard_at = now
        if len(download.data) < chunk.total:
            self._ask(source, download, now)
            return None
        del self.downloads[source]
        self._rest_until[source] = now + _BETWEEN_FETCHES
        return download.offer, bytes(download.data)

    def serve(self, fetch: Fetch, record: bytes, link: bytes, now: float) -> None:
        if int(now) != self._second:
            self._second, self._served = int(now), Counter()
        self._served[link] += 1
        data = record[fetch.offset : fetch.offset + MAX_CHUNK]
        if data and self._served[link] <= _CHUNKS_A_SECOND:
            self._outbox.send(Chunk(fetch.leg, fetch.offset, len(record), data), [link])

    def unlinked(self, key: bytes) -> None:
        self.downloads.pop(key, None)
        self._rest_until.pop(key, None)

    def review(self, now: float) -> None:
        for source, download in list(self.downloads.items()):
            if now - download.heard_at >= _BEFORE_GIVING_UP:
                del self.downloads[source]
            elif now >= download.ask_at:
                self._ask(source, download, now)

    def _ask(self, source: bytes, download: _Download, now: float) -> None:
        download.ask_at = now + _RETRY_SECONDS
        self._outbox.send(Fetch(download.offer.table.game, len(download.data)), [source])
