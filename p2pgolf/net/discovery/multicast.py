"""Runs zeroconf, with a separate instance confined to each adapter.

One instance for all adapters would send the same addresses on each, against RFC 6762, 6.2.
It would also need one socket to join the group on each, and Linux allows a socket 20 of those.
zeroconf is written for asyncio, so each use gets a thread with its own loop.
"""

from __future__ import annotations

import socket
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING, Any

import trio

from p2pgolf.net import limits
from p2pgolf.net.adapters import Adapter, is_loopback
from p2pgolf.net.errors import NetError

if TYPE_CHECKING:
    from zeroconf import Zeroconf

Job = Callable[["Zeroconf", Adapter], Awaitable[None]]


async def run_on_each(
    adapters: list[Adapter], job: Job, until: Callable[[], Awaitable[object]] = trio.sleep_forever
) -> None:
    """Keeps a Zeroconf open on each adapter, with `job` running on it, until `until` returns.

    Raises NetError if none can be opened.
    """
    stop: Future[None] = Future()
    stop.set_running_or_notify_cancel()  # A running future cannot be cancelled by asyncio.

    async def stop_in_time() -> None:
        try:
            await until()
        finally:
            stop.set_result(None)

    loopback = [adapter for adapter in adapters if adapter.is_loopback]
    others = [adapter for adapter in adapters if not adapter.is_loopback]
    chosen = others[: limits.ADAPTERS] + loopback
    async with trio.open_nursery() as nursery:
        nursery.start_soon(stop_in_time)
        failure = await trio.to_thread.run_sync(_on_thread, chosen, job, stop)
        nursery.cancel_scope.cancel()
    if failure:
        raise NetError(f"Discovery is off: UDP port 5353 cannot be used ({failure}).")


def _on_thread(adapters: list[Adapter], job: Job, stop: Future[None]) -> str | None:
    import asyncio

    async def main() -> None:
        # asyncio would print a stray packet's traceback over the game.
        asyncio.get_running_loop().set_exception_handler(lambda *_: None)
        async with AsyncExitStack() as stack:
            opened, failures = [], []
            for adapter in adapters:
                try:
                    opened.append((await _open(adapter, stack), adapter))
                except OSError as error:  # The other adapters are still used.
                    failures.append(error)
            if failures and not opened:
                raise failures[0]
            stopped: asyncio.Future[Any] = asyncio.wrap_future(stop)
            working = asyncio.gather(*(job(*each) for each in opened))
            await asyncio.wait([stopped, working], return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                working.result()
                await stopped
            working.cancel()

    try:
        asyncio.run(main())
    except Exception as error:  # Whatever the cause, the game goes on without discovery.
        return getattr(error, "strerror", None) or str(error) or type(error).__name__
    return None


async def _open(adapter: Adapter, stack: AsyncExitStack) -> Zeroconf:
    from zeroconf import IPVersion
    from zeroconf.asyncio import AsyncZeroconf

    opened = AsyncZeroconf([adapter.addresses[0]], ip_version=IPVersion.V4Only)
    zeroconf = (await stack.enter_async_context(opened)).zeroconf
    stack.callback(_withdraw_services, zeroconf)
    await zeroconf.async_wait_for_start()
    _confine(zeroconf, adapter)
    return zeroconf


def _withdraw_services(zeroconf: Zeroconf) -> None:
    """Sends one goodbye packet. Closing would send three, and take a quarter of a second."""
    if goodbye := zeroconf.generate_unregister_all_services():
        zeroconf.async_send(goodbye)


def _confine(zeroconf: Zeroconf, adapter: Adapter) -> None:
    """Makes zeroconf hear only this adapter. Left alone, it listens on every address."""
    for reader in zeroconf.engine.readers:
        transport = reader.transport
        if adapter.is_loopback:
            transport.set_protocol(_LoopbackOnly(transport.get_protocol()))  # type: ignore[arg-type]
        if sys.platform == "linux":
            # Linux gives a socket the multicast of every adapter on which any program has
            # joined the group. Before 5.7 only root may ask for less, and we do without.
            device = b"lo" if adapter.is_loopback else adapter.name.encode()
            if reader.sock.getsockname()[0] not in adapter.addresses:
                with suppress(OSError):
                    reader.sock.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, device)


class _LoopbackOnly:
    """An asyncio datagram protocol that passes on only what this computer sent to itself."""

    def __init__(self, protocol: Any) -> None:
        self._protocol = protocol

    def datagram_received(self, data: bytes, sender: tuple[str, int]) -> None:
        if is_loopback(sender[0]):
            self._protocol.datagram_received(data, sender)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._protocol, name)
