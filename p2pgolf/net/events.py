"""What the network tells its owner. For each key: Linked, any Received, Unlinked, and again."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from p2pgolf.net.errors import Refused
    from p2pgolf.net.link import Link
    from p2pgolf.net.places import Place


@dataclass(frozen=True)
class Linked:
    link: Link


@dataclass(frozen=True)
class Received:
    link: Link
    frames: list[bytes]


@dataclass(frozen=True)
class Unlinked:
    link: Link


@dataclass(frozen=True)
class Moved:
    """This computer's addresses have changed."""

    places: list[Place]


@dataclass(frozen=True)
class Rebuffed:
    """A seated peer runs another version, or is linked to another copy of our seat."""

    key: bytes
    refused: Refused


@dataclass(frozen=True)
class DiscoveryOff:
    message: str


NetEvent = Linked | Received | Unlinked | Moved | Rebuffed | DiscoveryOff
Deliver = Callable[[NetEvent], Awaitable[None]]
