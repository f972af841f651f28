"""The listening port, and a fair share of it for everyone who connects."""

import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from p2pgolf.net import limits
from p2pgolf.net.errors import BadAddress
from p2pgolf.net.places import ANYWHERE, DEFAULT_PORT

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
    """Runs `greet`, for a limited time, on each connection.

    When too many are under way, the oldest from the busiest address makes room. Turning the
    newest away instead would let a few idle connections lock everyone out.
    """
    under_way: dict[str, list[trio.CancelScope]] = {}

    def end(address: str, scope: trio.CancelScope) -> None:
        scope.cancel()
        with suppress(KeyError, ValueError):
            under_way[address].remove(scope)
            if not under_way[address]:
                del under_way[address]

    async def attend(sock: socket.socket, address: str, scope: trio.CancelScope) -> None:
        with sock, scope:
            await greet(sock)
        end(address, scope)

    async with trio.open_nursery() as nursery:
        while True:
            await trio.lowlevel.wait_readable(port)
            try:
                sock, (address, _) = port.accept()
            except OSError:  # the caller has gone already, or we are out of file handles
                await trio.sleep(_REST)
                continue
            scope = trio.move_on_after(limits.HANDSHAKE_TIME)
            under_way.setdefault(address, []).append(scope)
            nursery.start_soon(attend, sock, address, scope)
            if len(under_way[address]) > limits.HANDSHAKES_PER_ADDRESS:
                end(address, under_way[address][0])
            elif sum(map(len, under_way.values())) > limits.HANDSHAKES:
                busiest = max(under_way, key=lambda other: len(under_way[other]))
                end(busiest, under_way[busiest][0])
