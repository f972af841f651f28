"""Who is there: our links, what their notes say, and who can be reached through them."""

from collections.abc import Iterable

from p2pgolf.wire.frames import Note
from p2pgolf.wire.table import Table

SILENCE = 4.0  # seconds without a note, which come every second, before a peer is unreachable


class Presence:
    """Our links, each peer's latest note, and when each was last heard."""

    def __init__(self, table: Table, me: int | None, now: float = 0.0) -> None:
        self._table, self._me = table, me
        self.links: dict[bytes, int | None] = {}  # the peer at each link; None for a watcher
        self.link_notes: dict[bytes, Note] = {}
        self.notes: dict[int, Note] = {}  # each peer's latest, however it came
        self.final_heads: dict[int, bytes] = {}  # of the peers for whom the game is over
        self._heard_at = dict.fromkeys(range(len(table.peers)), now)
        self.hears: tuple[int, ...] = ()  # the peers that we are linked to

    def link(self, key: bytes) -> None:
        self.links[key] = self._table.peer_with(key)
        self._list_linked_peers()

    def unlink(self, key: bytes) -> None:
        self.links.pop(key, None)
        self.link_notes.pop(key, None)
        self._list_linked_peers()

    def _list_linked_peers(self) -> None:
        self.hears = tuple(sorted(peer for peer in self.links.values() if peer is not None))

    def heard(self, peer: int, now: float) -> None:
        self._heard_at[peer] = now

    def silent_for(self, peer: int, now: float) -> float:
        return 0.0 if peer == self._me else now - self._heard_at[peer]

    def unreachable(self, peers: Iterable[int], now: float) -> list[int]:
        return [peer for peer in peers if self.silent_for(peer, now) >= SILENCE]

    def reachable(self, peers: Iterable[int], now: float) -> set[int]:
        return {peer for peer in peers if self.silent_for(peer, now) < SILENCE}

    def audience(self, author: int | None, source: bytes | None) -> list[bytes]:
        """The links that should get this author's frame from us: those that cannot hear it."""
        if author is None or author == self._me:
            return [key for key in self.links if key != source]
        return [
            key
            for key, peer in self.links.items()
            if key != source
            and peer != author
            and (key not in self.link_notes or author not in self.link_notes[key].hears)
        ]

    @property
    def watchers_behind(self) -> bool:
        """Whether a linked watcher has yet to show that it has seen the ending."""
        notes = (self.link_notes.get(key) for key, peer in self.links.items() if peer is None)
        return not all(note and note.over for note in notes)

    def is_news(self, note: Note) -> bool:
        if note.peer is None or note.peer == self._me:
            return False
        return note.peer not in self.notes or note.beat > self.notes[note.peer].beat
