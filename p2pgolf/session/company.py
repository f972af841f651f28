"""Who is there: our links, what their notes say, and who can be reached through them."""

from collections.abc import Sequence

from p2pgolf.wire.frames import Chat, Note
from p2pgolf.wire.limits import CHAT_BURST
from p2pgolf.wire.table import Table

SILENCE = 4.0  # seconds without a note, which come every second, before a peer is unreachable


class Company:
    def __init__(self, table: Table, me: int | None) -> None:
        self._table, self._me = table, me
        self.links: dict[bytes, int | None] = {}  # the peer at each link; None for a watcher
        self.link_notes: dict[bytes, Note] = {}
        self.notes: dict[int, Note] = {}  # each peer's latest, however it came
        self._heard_at = dict.fromkeys(range(len(table.peers)), 0.0)
        self._last_said: dict[int, int] = {}
        self._quiet_at: dict[int, float] = {}

    @property
    def hears(self) -> tuple[int, ...]:
        return tuple(sorted(peer for peer in self.links.values() if peer is not None))

    def link(self, key: bytes) -> None:
        self.links[key] = self._table.peer_with(key)

    def unlink(self, key: bytes) -> None:
        self.links.pop(key, None)
        self.link_notes.pop(key, None)

    def heard(self, peer: int, now: float) -> None:
        self._heard_at[peer] = now

    def silent_for(self, peer: int, now: float) -> float:
        return 0.0 if peer == self._me else now - self._heard_at[peer]

    def unreachable(self, roster: Sequence[int], now: float) -> list[int]:
        return [peer for peer in roster if self.silent_for(peer, now) >= SILENCE]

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

    def is_news(self, frame: Note | Chat) -> bool:
        if frame.peer is None or frame.peer == self._me:
            return False
        if isinstance(frame, Chat):
            return frame.beat > self._last_said.get(frame.peer, 0)
        return frame.peer not in self.notes or frame.beat > self.notes[frame.peer].beat

    def may_say(self, chat: Chat, now: float) -> bool:
        """Counts the line against its author: each takes a second, with a burst allowed."""
        self._last_said[chat.peer] = chat.beat
        quiet_at = max(self._quiet_at.get(chat.peer, 0.0), now) + 1
        if quiet_at > now + CHAT_BURST:
            return False
        self._quiet_at[chat.peer] = quiet_at
        return True
