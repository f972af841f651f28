"""Fetches the record of a game's earlier legs from a peer that is in a later one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from p2pgolf.session.outbox import Outbox
from p2pgolf.wire.codec import MAX_CHUNK
from p2pgolf.wire.legs import Chunk, Fetch, Offer
from p2pgolf.wire.table import LegTable

# A peer that is only a message behind has finished its leg by itself within this many seconds.
_BEFORE_FETCHING = 0.5
_RETRY_SECONDS = 1.0
_BEFORE_ANOTHER_SOURCE = 3.0
_BEFORE_GIVING_UP = 10.0  # The source may have gone on to another leg.
_BETWEEN_FETCHES = 2.0  # From one link. Checking a record is work that a liar must not command.
_CHUNKS_A_SECOND = 64  # To one link.


def chunks(leg: bytes, record: bytes) -> Iterator[Chunk]:
    for offset in range(0, len(record), MAX_CHUNK):
        yield Chunk(leg, offset, len(record), record[offset : offset + MAX_CHUNK])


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
        same = [it for it in self.downloads.values() if it.offer.table == offer.table]
        for download in same:
            download.offer = max(download.offer, offer, key=lambda it: len(it.signed))
        current = self.downloads.get(source)
        if current:
            lively = now - current.heard_at < _BEFORE_ANOTHER_SOURCE
            if current in same or (lively and offer.complete <= current.offer.complete):
                return
        if now >= self._rest_until.get(source, 0.0):
            # Each source takes its turn whatever the others do, so a liar can only delay it.
            ask_at = now + _BEFORE_FETCHING + (_BEFORE_ANOTHER_SOURCE if same else 0)
            self.downloads[source] = _Download(offer, ask_at, ask_at)

    def cancel(self, table: LegTable) -> None:
        self.downloads = {key: it for key, it in self.downloads.items() if it.offer.table != table}

    def take(self, chunk: Chunk, source: bytes, now: float) -> tuple[Offer, bytes] | None:
        """The offer and its unchecked past, once the last chunk is in."""
        download = self.downloads.get(source)
        if not download or (chunk.leg, chunk.offset) != (
            download.offer.table.game,
            len(download.data),
        ):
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
