"""The network operations that finding a table needs, in one object that a test can replace."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module

import msgspec
import trio

from p2pgolf.crypto.keys import Identity
from p2pgolf.net.adapters import Adapter
from p2pgolf.net.discovery import dnssd
from p2pgolf.net.discovery.dnssd import TABLE_COLUMNS, Announcement, OnAnnouncement
from p2pgolf.net.endpoints import Endpoint, checked_interface
from p2pgolf.net.errors import Refused
from p2pgolf.net.links.dial import connect
from p2pgolf.net.links.handshake import LocalEnd, new_nonce
from p2pgolf.text import harmless, tidy_name
from p2pgolf.wire.hello import RefusalReason, Role, TableSummary


@dataclass(frozen=True)
class FoundTable:
    """A table that has answered a query and proved its key. Its text is safe to show."""

    endpoints: list[Endpoint]  # The first is the one that answered.
    key: bytes
    game: bytes | None
    locked: bool
    summary: TableSummary


class Discovery:
    """Announces and browses with DNS-SD, and queries tables over TLS."""

    async def load(self) -> None:
        """Imports zeroconf in advance: on a slow computer that would use up much of a search."""
        await trio.to_thread.run_sync(import_module, "zeroconf.asyncio")

    async def announce(
        self, interface: str | None, ours: Announcement, adapters: list[Adapter] | None = None
    ) -> None:
        """Announces our table until cancelled. Raises NetError if multicast cannot be used."""
        await dnssd.announce(interface, ours, adapters)

    async def browse(self, interface: str | None, seen: OnAnnouncement) -> None:
        """Reports announcements until cancelled. Raises NetError if multicast cannot be used."""
        await dnssd.browse(interface, seen)

    async def query(
        self,
        endpoints: Iterable[Endpoint],
        interface: str | None,
        key: bytes | None = None,
        game: bytes | None = None,
    ) -> FoundTable:
        """Asks the table at these endpoints to describe itself. Raises ConnectFailed or Refused."""
        endpoints = list(endpoints)
        local = LocalEnd(Identity(new_nonce()), checked_interface(interface))
        pending = await connect(local, endpoints, Role.QUERY, [key] if key else [], game)
        pending.stream.close()
        hello = pending.listener_hello
        if hello.summary is None:
            raise Refused(RefusalReason.NO_TABLE)
        summary = msgspec.structs.replace(
            hello.summary,
            name=tidy_name(hello.summary.name, TABLE_COLUMNS),
            rules=tuple(map(harmless, hello.summary.rules)),
            players=tuple(map(tidy_name, hello.summary.players)),
        )
        endpoints = list(dict.fromkeys([pending.endpoint, *endpoints]))
        return FoundTable(endpoints, hello.key, hello.game, hello.locked, summary)


DISCOVERY = Discovery()
