"""What the session asks of its caller: save first, then send, then show."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from p2pgolf.rules.events import Event
from p2pgolf.rules.view import View
from p2pgolf.session.events import Update
from p2pgolf.session.gossip.presence import Presence
from p2pgolf.wire.codec import Frame, encode


class Entry(NamedTuple):
    """A frame for the journal."""

    frame: bytes
    durable: bool = False  # It must reach the disk, with all before it, before anything is sent.
    signed: tuple[int, bytes] | None = None  # For a message of ours, its step and head.


@dataclass
class Outcome:
    """Everything that one call of the session has brought about."""

    save: list[Entry] = field(default_factory=list)
    send: list[tuple[bytes, bytes]] = field(default_factory=list)  # A link's key, and a frame.
    updates: list[Update] = field(default_factory=list)
    ended: bool = False  # The game has just ended, so `Session.ending` is now to be shown.


class Outbox:
    """Collects the `Outcome` of the call in hand, from every part of the session."""

    def __init__(self, presence: Presence, view: Callable[[], View]) -> None:
        self._presence, self._view = presence, view
        self.outcome = Outcome()

    def save(
        self, frame: Frame, durable: bool = False, signed: tuple[int, bytes] | None = None
    ) -> None:
        self.outcome.save.append(Entry(encode(frame), durable, signed))

    def send(self, frame: Frame, links: Iterable[bytes]) -> None:
        if links := list(links):
            data = encode(frame)
            self.outcome.send += [(key, data) for key in links]

    def forward(self, frame: Frame, author: int | None, source: bytes | None) -> None:
        """Sends a frame on each link that cannot have had it from its author or its `source`."""
        self.send(frame, self._presence.audience(author, source))

    def show(self, events: list[Event]) -> None:
        if events:
            view = self._view()
            self.outcome.updates += [Update(event, view) for event in events]

    def take(self) -> Outcome:
        outcome, self.outcome = self.outcome, Outcome()
        return outcome
