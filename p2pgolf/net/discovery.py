"""DNS-SD: announces a table, and hears the announcements of others.

zeroconf is written for asyncio, so each use gets a thread with its own loop. `announce` and
`browse` run until they are cancelled, and raise NetError if multicast cannot be set up.
"""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import chain, repeat
from typing import TYPE_CHECKING

import trio

from p2pgolf.net import limits
from p2pgolf.net.errors import NetError
from p2pgolf.net.places import LOOPBACK, Place, is_loopback, local_addresses, new_addresses
from p2pgolf.text import tidy_name
from p2pgolf.wire.limits import VERSION

if TYPE_CHECKING:
    from zeroconf import ServiceInfo, Zeroconf

SERVICE = "_p2pgolf._tcp.local."
RETRY = 15.0
TABLE_COLUMNS = 40
_ASK_AGAIN = (2, 2, 2, 2, 6)  # seconds for each browser, and the last for ever
_RESOLVE_MS = 3000
_NAME_BYTES = 200  # a TXT entry holds 255


@dataclass(frozen=True)
class Sighting:
    """An announcement. Anyone can make one: only a hello proves it."""

    name: str
    key: bytes
    game: bytes | None
    places: list[Place]


# Called with a service's name and what it announces, or None once it says goodbye.
Seen = Callable[[str, Sighting | None], None]


async def load() -> None:
    """Imports zeroconf, which on a slow computer would use up much of a short search."""
    await trio.to_thread.run_sync(import_module, "zeroconf.asyncio")


async def announce(interface: str | None, ours: Sighting) -> None:
    async def register(zeroconf: Zeroconf) -> None:
        from zeroconf import ServiceInfo

        # A random name cannot clash, so we skip probing, and no cache holds stale records for it.
        label = f"p2pgolf-{os.urandom(8).hex()}"
        text = {
            "version": str(VERSION).encode(),
            "name": ours.name.encode(errors="replace")[:_NAME_BYTES],
            "key": ours.key.hex().encode(),
            "game": (ours.game or b"").hex().encode(),
        }
        service = ServiceInfo(
            SERVICE,
            f"{label}.{SERVICE}",
            port=ours.places[0].port,
            properties=text,
            server=f"{label}.local.",
            parsed_addresses=[place.address for place in ours.places],
        )
        await (await zeroconf.async_register_service(service, cooperating_responders=True))

    await _run(interface, register)


async def browse(interface: str | None, seen: Seen) -> None:
    token = trio.lowlevel.current_trio_token()

    def report(name: str, sighting: Sighting | None) -> None:
        token.run_sync_soon(seen, name, sighting)

    async def until_moved() -> None:
        await new_addresses(interface, local_addresses(interface))

    while True:
        await _run(interface, lambda zeroconf: _listen(zeroconf, interface, report), until_moved)


async def _listen(zeroconf: Zeroconf, interface: str | None, report: Seen) -> None:
    import asyncio

    from zeroconf import BadTypeInNameException, DNSQuestionType, ServiceStateChange
    from zeroconf.asyncio import AsyncServiceBrowser, AsyncServiceInfo

    # Multicast answers: a unicast one reaches only one of the programs that share port 5353.
    multicast = DNSQuestionType.QM
    resolving: dict[str, asyncio.Task[None]] = {}

    async def resolve(name: str) -> None:
        with suppress(BadTypeInNameException):
            service = AsyncServiceInfo(SERVICE, name)
            if await service.async_request(zeroconf, _RESOLVE_MS, multicast):
                report(name, _read(service, interface))

    def changed(name: str, state_change: ServiceStateChange, **_: object) -> None:
        if state_change is ServiceStateChange.Removed:
            report(name, None)
        elif name not in resolving and len(resolving) < limits.SIGHTINGS:
            resolving[name] = asyncio.create_task(resolve(name))
            resolving[name].add_done_callback(lambda _: resolving.pop(name))

    # A browser soon stops asking, and would miss whoever was cut off at first.
    for seconds in chain(_ASK_AGAIN, repeat(_ASK_AGAIN[-1])):
        browser = AsyncServiceBrowser(zeroconf, SERVICE, [changed], question_type=multicast)
        try:
            await asyncio.sleep(seconds)
        finally:
            await browser.async_cancel()


def _read(service: ServiceInfo, interface: str | None) -> Sighting | None:
    from zeroconf import IPVersion

    text = {
        key: (value or b"").decode(errors="ignore") for key, value in service.properties.items()
    }
    try:
        key, game = bytes.fromhex(text.get(b"key", "")), bytes.fromhex(text.get(b"game", ""))
    except ValueError:
        return None
    if len(key) != 32 or len(game) not in (0, 32):
        return None
    addresses = service.parsed_addresses(IPVersion.V4Only)[: limits.PLACES]
    if is_loopback(interface):  # what is heard on loopback is on this computer
        addresses = [address for address in addresses if is_loopback(address)] or [LOOPBACK]
    places = [Place(address, service.port or 0) for address in addresses]
    return Sighting(tidy_name(text.get(b"name", ""), TABLE_COLUMNS), key, game or None, places)


async def _run(
    interface: str | None,
    job: Callable[[Zeroconf], Awaitable[None]],
    until: Callable[[], Awaitable[object]] = trio.sleep_forever,
) -> None:
    """Keeps a Zeroconf open, with `job` running on its loop, until `until` returns."""
    stop: Future[None] = Future()
    stop.set_running_or_notify_cancel()  # so that asyncio cannot cancel it under us

    async def stop_in_time() -> None:
        try:
            await until()
        finally:
            stop.set_result(None)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(stop_in_time)
        failure = await trio.to_thread.run_sync(_on_thread, interface, job, stop)
        nursery.cancel_scope.cancel()
    if failure:
        raise NetError(f"Discovery is off: UDP port 5353 cannot be used ({failure}).")


def _on_thread(
    interface: str | None, job: Callable[[Zeroconf], Awaitable[None]], stop: Future[None]
) -> str | None:
    import asyncio

    from zeroconf import InterfaceChoice, IPVersion
    from zeroconf.asyncio import AsyncZeroconf

    async def main() -> None:
        # asyncio would print a stray packet's traceback over the game.
        asyncio.get_running_loop().set_exception_handler(lambda *_: None)
        interfaces = [interface] if interface else InterfaceChoice.All
        async with AsyncZeroconf(interfaces, ip_version=IPVersion.V4Only) as opened:
            zeroconf = opened.zeroconf
            await zeroconf.async_wait_for_start()
            stopped, working = asyncio.wrap_future(stop), asyncio.ensure_future(job(zeroconf))
            await asyncio.wait([stopped, working], return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                working.result()
                await stopped
            working.cancel()
            # One goodbye, where closing would send three and take a quarter of a second.
            if goodbye := zeroconf.generate_unregister_all_services():
                zeroconf.async_send(goodbye)

    try:
        asyncio.run(main())
    except Exception as error:  # whatever the cause, the game goes on without discovery
        return getattr(error, "strerror", None) or str(error) or type(error).__name__
    return None
