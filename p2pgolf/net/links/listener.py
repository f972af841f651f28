"""The listening port, and a fair share of it for everyone who connects."""

import socket
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

import trio

from p2pgolf.net import limits
from p2pgolf.net.endpoints import ANYWHERE, DEFAULT_PORT
from p2pgolf.net.errors import BadAddress, BrokenConnection

_REST = 0.05


def open_port(interface: str | None, port: int | None) -> socket.socket:
    """Listens on `port`; by default on the usual one, or on any if that cannot be had."""
    if port is None:
        with suppress(BadAddress):
            return open_port(interface, DEFAULT_PORT)
    try:
        return _listen(interface or ANYWHERE, port or 0)
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or "ports go from 0 to 65535"
        raise BadAddress(
            f"Cannot listen on port {port or 0}: {cause.lower()}. "
            "Choose another with --port, or 0 for any."
        ) from error


def _listen(address: str, port: int) -> socket.socket:
    sock = socket.socket()
    try:
        if sys.platform == "win32":  # where SO_REUSEADDR would let two programs share the port
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, True)
        else:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
        sock.bind((address, port))
        sock.listen(128)
        sock.setblocking(False)
    except BaseException:
        sock.close()
        raise
    return sock


async def serve(port: socket.socket, greet: Callable[[socket.socket], Awaitable[None]]) -> None:
    async with trio.open_nursery() as nursery:
        while True:
            await trio.lowlevel.wait_readable(port)
            try:
                nursery.start_soon(greet, port.accept()[0])
            except OSError:  # the caller has gone already, or we are out of file handles
                await trio.sleep(_REST)


class HandshakeLimiter:
    """The connections at one stage of the handshake, limited in number and in time.

    When there are too many, the oldest from the busiest address makes room. Turning the newest
    away instead would let a few idle connections lock everyone out.
    """

    def __init__(self) -> None:
        self._by_address: dict[str, list[trio.CancelScope]] = {}

    @contextmanager
    def slot(self, address: str) -> Iterator[None]:
        """Raises BrokenConnection if the connection runs out of time, or is pushed out."""
        scope = trio.move_on_after(limits.HANDSHAKE_TIME)
        self._by_address.setdefault(address, []).append(scope)
        busiest, theirs = max(self._by_address.items(), key=lambda item: len(item[1]))
        everyone = sum(map(len, self._by_address.values()))
        if len(theirs) > limits.HANDSHAKES_PER_ADDRESS or everyone > limits.HANDSHAKES:
            self._remove(busiest, theirs[0])
        try:
            with scope:
                yield
        finally:
            self._remove(address, scope)
        if scope.cancelled_caught:
            raise BrokenConnection("the handshake took too long")

    def _remove(self, address: str, scope: trio.CancelScope) -> None:
        scope.cancel()
        if scope in self._by_address.get(address, ()):
            self._by_address[address].remove(scope)
            if not self._by_address[address]:
                del self._by_address[address]
