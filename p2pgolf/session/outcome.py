"""What the session asks of its caller: save first, then send, then show."""

from dataclasses import dataclass, field
from typing import NamedTuple

from p2pgolf.session.events import Update


class Entry(NamedTuple):
    frame: bytes
    durable: bool = False  # must reach the disk, with all before it, before anything is sent
    signed: tuple[int, bytes] | None = None  # the step and head, for a step message of ours


@dataclass
class Outcome:
    save: list[Entry] = field(default_factory=list)
    send: list[tuple[bytes, bytes]] = field(default_factory=list)  # a link's key, and a frame
    updates: list[Update] = field(default_factory=list)
