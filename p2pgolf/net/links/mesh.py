"""Keeps dialling whoever is missing from a game, wherever they may have gone."""

import random
from collections.abc import Iterable
from contextlib import suppress

import trio

from p2pgolf.net import limits
from p2pgolf.net.discovery import dnssd
from p2pgolf.net.endpoints import AddressBook, Endpoint, EndpointSource
from p2pgolf.net.errors import NetError, Refused
from p2pgolf.net.events import Deliver, PeerRefused
from p2pgolf.net.links.accept import Acceptor
from p2pgolf.net.links.dial import authenticate, connect
from p2pgolf.net.links.handshake import LocalEnd
from p2pgolf.net.links.pool import LinkPool, Notifier
from p2pgolf.wire.hello import RefusalReason, Role

_SETTLED = 5.0  # a link that lasted this long was a good one, and its back-off is forgotten
_FAIR_TRY = 1.0  # so that a stream of false addresses cannot stop every attempt
_BEFORE_BROWSING = 1.0  # most missing peers turn up by themselves


class Mesh:
    def __init__(
        self, local: LocalEnd, links: LinkPool, acceptor: Acceptor, deliver: Deliver
    ) -> None:
        self.book = AddressBook(local.interface)
        self.wanted: set[bytes] = set()
        self.news = Notifier()
        self._local = local
        self._links = links
        self._acceptor = acceptor
        self._deliver = deliver
        self._role = Role.PEER
        self._races: dict[bytes, tuple[trio.CancelScope, float]] = {}
        self._groups: list[set[bytes]] = []  # we want a link to one key of each

    def add_endpoints(
        self, key: bytes, source: EndpointSource, endpoints: Iterable[Endpoint]
    ) -> None:
        if self.book.add(key, source, endpoints):
            self.news.ring()
            if key in self._races:
                race, began = self._races[key]
                race.deadline = began + _FAIR_TRY

    def start(self, keys: set[bytes]) -> None:
        """A seated peer keeps a link to each of the others; a watcher, to any one."""
        ours, nursery = self._local.identity.key, self._links.nursery
        self._role = Role.PEER if ours in keys else Role.WATCHER
        self.wanted = keys - {ours}
        self._groups = [{key} for key in self.wanted] if ours in keys else [keys]
        for group in self._groups:
            nursery.start_soon(self._keep, group)
        nursery.start_soon(self._seek)

    def _missing(self, group: set[bytes]) -> set[bytes]:
        return group & self.wanted if group.isdisjoint(self._links.by_key) else set()

    async def _keep(self, group: set[bytes]) -> None:
        pause, reported = limits.FIRST_REDIAL, None
        while group & self.wanted:
            news = self.news.next_ring
            if keys := self._missing(group):
                try:
                    await self._dial(keys)
                except Refused as refused:
                    if (
                        refused.reason in (RefusalReason.VERSION, RefusalReason.SECOND_COPY)
                        and refused.reason != reported
                    ):
                        reported = refused.reason
                        await self._deliver(PeerRefused(min(keys), refused))
                except NetError:
                    pass  # no error is final: cables, routes and addresses all come back
            since = trio.current_time()
            while not self._missing(group) and group & self.wanted:
                for key in group & self._links.by_key.keys():
                    endpoint = self._links.by_key[key].endpoint
                    self.book.add(key, EndpointSource.LINK, [endpoint] if endpoint else [])
                await self._links.changed.next_ring.wait()
            if trio.current_time() - since > _SETTLED:
                pause, reported = limits.FIRST_REDIAL, None
            await trio.sleep(limits.FIRST_REDIAL)
            with trio.move_on_after((pause - limits.FIRST_REDIAL) * random.uniform(0.5, 1)):
                await news.wait()
            pause = min(pause * 2, limits.SLOWEST_REDIAL)

    async def _dial(self, keys: set[bytes]) -> None:
        endpoints = [endpoint for key in keys for endpoint in self.book.endpoints_of(key)]
        with trio.CancelScope() as race:  # a new address cuts it short
            self._races |= dict.fromkeys(keys, (race, trio.current_time()))
            pending = await connect(self._local, endpoints, self._role, keys, self._acceptor.game)
        if race.cancelled_caught:
            return
        if not self._missing(keys):  # they reached us first
            pending.stream.close()
            return
        link = await authenticate(
            self._local, pending, self._acceptor.password if self._acceptor.locked else None
        )
        if self._links.outranks(link):
            link.release()
        else:
            self._links.add(link)

    async def _seek(self) -> None:
        """Browses for the game's other peers, but only while one is missing."""
        while True:
            async with trio.open_nursery() as nursery:
                await self._until(missing=True)
                nursery.start_soon(self._browse)
                await self._until(missing=False)
                nursery.cancel_scope.cancel()

    async def _until(self, *, missing: bool) -> None:
        while any(map(self._missing, self._groups)) != missing:
            await self._links.changed.next_ring.wait()

    async def _browse(self) -> None:
        def seen(_: str, announcement: dnssd.Announcement | None) -> None:
            if (
                announcement
                and announcement.game == self._acceptor.game
                and announcement.key in self.wanted
            ):
                self.add_endpoints(
                    announcement.key, EndpointSource.DISCOVERY, announcement.endpoints
                )

        await trio.sleep(_BEFORE_BROWSING)
        while True:
            with suppress(NetError):  # the announcer tells the user
                await dnssd.browse(self._local.interface, seen)
            await trio.sleep(dnssd.RETRY)
