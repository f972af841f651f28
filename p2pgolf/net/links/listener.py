"""Opens the listening port, accepts connections, and limits their handshakes."""

import socket
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

import trio

from p2pgolf.net.endpoints import ANYWHERE, DEFAULT_PORT
from p2pgolf.net.errors import BadAddress, BrokenConnection, describe_error
from p2pgolf.net.limits import LinkLimits

_PAUSE_AFTER_ERROR = 0.05


def open_port(interface: str | None, port: int | None, usual: int = DEFAULT_PORT) -> socket.socket:
    """Listens on `port`. If that is None, it takes the usual port, or failing that any port."""
    if port is None:
        with suppress(BadAddress):
            return open_port(interface, usual)
    try:
        return _listen(interface or ANYWHERE, port or 0)
    except (OSError, OverflowError) as error:
        cause = describe_error(error) if isinstance(error, OSError) else "ports go from 0 to 65535"
        raise BadAddress(
            f"Cannot listen on port {port or 0}: {cause}. Choose another with --port, or 0 for any."
        ) from error


def _listen(address: str, port: int) -> socket.socket:
    sock = socket.socket()
    try:
        if sys.platform == "win32":  # There, SO_REUSEADDR would let two programs share a port.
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


async def serve(port: socket.socket, accept: Callable[[socket.socket], Awaitable[None]]) -> None:
    """Runs `accept` in a task of its own for each new connection.

    `trio.serve_listeners` would log a traceback over the game when file handles run out.
    """
    async with trio.open_nursery() as nursery:
        while True:
            await trio.lowlevel.wait_readable(port)
            try:
                nursery.start_soon(accept, port.accept()[0])
            except OSError:  # The dialler has gone already, or we are out of file handles.
                await trio.sleep(_PAUSE_AFTER_ERROR)


class HandshakeLimiter:
    """Limits the connections at one stage of the handshake, in number and in time.

    When there are too many, the oldest from the busiest address is closed. Refusing the newest
    instead would let a few idle connections lock everyone out.
    """

    def __init__(self, limits: LinkLimits) -> None:
        self._limits = limits
        self._by_address: dict[str, list[trio.CancelScope]] = {}

    @contextmanager
    def slot(self, address: str) -> Iterator[None]:
        """Counts one connection. Raises BrokenConnection if it times out or is evicted."""
        limits = self._limits
        scope = trio.move_on_after(limits.handshake_time)
        self._by_address.setdefault(address, []).append(scope)
        busiest, theirs = max(self._by_address.items(), key=lambda item: len(item[1]))
        everyone = sum(map(len, self._by_address.values()))
        if len(theirs) > limits.handshakes_per_address or everyone > limits.handshakes:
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
