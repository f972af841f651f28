"""Addresses: this computer's, those that people type, and those learnt for each peer."""

import socket
from collections.abc import Iterable
from enum import Enum, auto
from ipaddress import IPv4Address
from typing import NamedTuple

from p2pgolf.net import limits
from p2pgolf.net.adapters import LOOPBACK as LOOPBACK
from p2pgolf.net.adapters import Adapter, can_bind, current_adapters
from p2pgolf.net.adapters import is_loopback as is_loopback
from p2pgolf.net.errors import BadAddress, Unreachable
from p2pgolf.text import harmless

DEFAULT_PORT = 24653
ANYWHERE = "0.0.0.0"
_LOOKUP_TIME = 5.0


class Place(NamedTuple):
    address: str
    port: int

    def __str__(self) -> str:
        return f"{self.address}:{self.port}"


def _parse(address: str) -> IPv4Address | None:
    try:
        return IPv4Address(address)
    except ValueError:
        return None


def may_dial(place: Place, interface: str | None) -> bool:
    """Whether this is one computer's address, and `--interface` lets us go there."""
    ip = _parse(place.address)
    if ip is None or ip.is_multicast or ip.is_reserved or ip.packed[0] == 0:
        return False
    return 0 < place.port < 65536 and (ip.is_loopback or not is_loopback(interface))


def checked_interface(interface: str | None) -> str | None:
    """The one address to use, or None for all of this computer's."""
    if not interface or interface == ANYWHERE:
        return None
    if interface == "localhost":
        return LOOPBACK
    if may_dial(Place(interface, DEFAULT_PORT), None) and can_bind(interface):
        return interface
    choices = ", ".join(dict.fromkeys([*local_addresses(None), LOOPBACK]))
    raise BadAddress(
        f"--interface {harmless(interface)} is not an IPv4 address of this computer. "
        f"It has {choices}."
    )


def local_addresses(
    interface: str | None, adapters: list[Adapter] | None = None
) -> tuple[str, ...]:
    """Where others can reach us, the likeliest first."""
    if interface and interface != ANYWHERE:
        return (interface,)
    adapters = current_adapters(None) if adapters is None else adapters
    addresses = [at for adapter in adapters for at in adapter.addresses if not is_loopback(at)]
    return tuple(dict.fromkeys(addresses))[: limits.PLACES] or (LOOPBACK,)


def looks_like_address(text: str) -> bool:
    """Tells `join ADDRESS` from `join TABLE`."""
    host, colon, port = text.strip().partition(":")
    if colon:
        return port.isdecimal() and " " not in host
    dotted = host.count(".") == 3 and host.replace(".", "").isdecimal()
    return dotted or host == "localhost" or (host.endswith(".local") and " " not in host)


async def resolve(text: str) -> list[Place]:
    """The places that ADDRESS[:PORT] stands for. The address may be a computer's name."""
    import trio

    host, colon, digits = text.strip().partition(":")
    port = int(digits) if digits.isdecimal() and len(digits) <= 5 else 0 if colon else DEFAULT_PORT
    numeric = host.replace(".", "").isdecimal()
    if not host or not 0 < port < 65536 or (numeric and not may_dial(Place(host, port), None)):
        raise BadAddress(
            f"{harmless(text)} is not an address. One looks like 192.168.1.20, "
            f"or 192.168.1.20:{DEFAULT_PORT} with a port from 1 to 65535."
        )
    if numeric or host == "localhost":
        return [Place(host if numeric else LOOPBACK, port)]
    try:
        with trio.fail_after(_LOOKUP_TIME):
            found = await trio.socket.getaddrinfo(host, port, socket.AF_INET, socket.SOCK_STREAM)
    except (OSError, ValueError, trio.TooSlowError):
        raise Unreachable(
            f"No computer called {harmless(host)} was found.",
            "Use the numeric address on the host's screen.",
        ) from None
    return list(dict.fromkeys(Place(str(entry[4][0]), port) for entry in found))


class Source(Enum):
    LINK = auto()
    NODE = auto()
    DISCOVERY = auto()


class AddressBook:
    """Where each peer may be. Sources are kept apart, so a noisy one cannot crowd out the rest."""

    def __init__(self, interface: str | None) -> None:
        self._interface = interface
        self._places: dict[tuple[bytes, Source], list[Place]] = {}

    def add(self, key: bytes, source: Source, places: Iterable[Place]) -> bool:
        """Keeps the newest few. Returns whether any is news."""
        known = self.places_of(key)
        given = (Place(*place) for place in places)
        fresh = [place for place in given if may_dial(place, self._interface)][: limits.PLACES]
        older = self._places.get((key, source), [])
        self._places[key, source] = list(dict.fromkeys(fresh + older))[: limits.PLACES]
        return any(place not in known for place in fresh)

    def places_of(self, key: bytes) -> list[Place]:
        kept = (place for source in Source for place in self._places.get((key, source), ()))
        return list(dict.fromkeys(kept))
