"""What the network tells its owner. For each key: Linked, any Received, Unlinked, and again."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from p2pgolf.net.endpoints import Endpoint
from p2pgolf.net.errors import Refused
from p2pgolf.net.links.link import Link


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
class EndpointsChanged:
    """This computer's addresses have changed."""

    endpoints: list[Endpoint]


@dataclass(frozen=True)
class PeerRefused:
    """A seated peer runs another version, or is linked to another copy of our seat."""

    key: bytes
    refused: Refused


@dataclass(frozen=True)
class DiscoveryOff:
    message: str


NetEvent = Linked | Received | Unlinked | EndpointsChanged | PeerRefused | DiscoveryOff
Deliver = Callable[[NetEvent], Awaitable[None]]
