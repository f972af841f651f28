"""What the session asks of its caller: save first, then send, then show."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from p2pgolf.rules.events import Event
from p2pgolf.rules.view import View
from p2pgolf.session.events import Update
from p2pgolf.session.gossip.presence import Presence
from p2pgolf.wire.codec import Frame, encode
from p2pgolf.wire.frames import GameFrame
from p2pgolf.wire.legs import InLeg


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

    presence: Presence  # That of the leg in hand.

    def __init__(self, view: Callable[[], View]) -> None:
        self._view = view
        self.outcome = Outcome()
        # In a game of legs, the id that goes with each frame, and a filter of repeated events.
        self.leg: bytes | None = None
        self.is_new: Callable[[Event, View], bool] = lambda event, view: True

    def save(
        self, frame: Frame, durable: bool = False, signed: tuple[int, bytes] | None = None
    ) -> None:
        self.outcome.save.append(Entry(encode(frame), durable, signed))

    def send(self, frame: Frame, links: Iterable[bytes]) -> None:
        if links := list(links):
            data = encode(frame)
            if self.leg and isinstance(frame, GameFrame):
                data = encode(InLeg(self.leg, data))
            self.outcome.send += [(key, data) for key in links]

    def forward(self, frame: Frame, author: int | None, source: bytes | None) -> None:
        """Sends a frame on each link that cannot have had it from its author or its `source`."""
        self.send(frame, self.presence.audience(author, source))

    def show(self, events: list[Event], view: View | None = None) -> None:
        if events:
            view = view or self._view()
            self.outcome.updates += [Update(it, view) for it in events if self.is_new(it, view)]

    def take(self) -> Outcome:
        outcome, self.outcome = self.outcome, Outcome()
        return outcome
