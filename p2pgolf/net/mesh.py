"""Keeps dialling whoever is missing from a game, wherever they may have gone."""

import random
from collections.abc import Iterable
from contextlib import suppress

import trio

from p2pgolf.net import discovery, limits
from p2pgolf.net.dialling import enter, reach
from p2pgolf.net.door import Door
from p2pgolf.net.errors import NetError, Refused
from p2pgolf.net.events import Deliver, Rebuffed
from p2pgolf.net.handshake import Us
from p2pgolf.net.links import Bell, Links
from p2pgolf.net.places import AddressBook, Place, Source
from p2pgolf.wire.hello import Role, Why

_SETTLED = 5.0  # a link that lasted this long was a good one, and its back-off is forgotten
_FAIR_TRY = 1.0  # so that a stream of false addresses cannot stop every attempt
_BEFORE_BROWSING = 1.0  # most missing peers turn up by themselves


class Mesh:
    def __init__(self, us: Us, links: Links, door: Door, deliver: Deliver) -> None:
        self.book = AddressBook(us.interface)
        self.wanted: set[bytes] = set()
        self.news = Bell()
        self._us = us
        self._links = links
        self._door = door
        self._deliver = deliver
        self._role = Role.PEER
        self._races: dict[bytes, tuple[trio.CancelScope, float]] = {}
        self._groups: list[set[bytes]] = []  # we want a link to one key of each

    def learn(self, key: bytes, source: Source, places: Iterable[Place]) -> None:
        if self.book.add(key, source, places):
            self.news.ring()
            if key in self._races:
                race, began = self._races[key]
                race.deadline = began + _FAIR_TRY

    def start(self, keys: set[bytes]) -> None:
        """A seated peer keeps a link to each of the others; a watcher, to any one."""
        ours, nursery = self._us.identity.key, self._links.nursery
        self._role = Role.PEER if ours in keys else Role.WATCHER
        self.wanted = keys - {ours}
        self._groups = [{key} for key in self.wanted] if ours in keys else [keys]
        for group in self._groups:
            nursery.start_soon(self._keep, group)
        nursery.start_soon(self._seek)

    def _missing(self, group: set[bytes]) -> set[bytes]:
        return group & self.wanted if group.isdisjoint(self._links.by_key) else set()

    async def _keep(self, group: set[bytes]) -> None:
        pause, rebuffed = limits.FIRST_REDIAL, None
        while group & self.wanted:
            news = self.news.next_ring
            if keys := self._missing(group):
                try:
                    await self._dial(keys)
                except Refused as refused:
                    if refused.why in (Why.VERSION, Why.SECOND_COPY) and refused.why != rebuffed:
                        rebuffed = refused.why
                        await self._deliver(Rebuffed(min(keys), refused))
                except NetError:
                    pass  # no error is final: cables, routes and addresses all come back
            since = trio.current_time()
            while not self._missing(group) and group & self.wanted:
                for key in group & self._links.by_key.keys():
                    place = self._links.by_key[key].place
                    self.book.add(key, Source.LINK, [place] if place else [])
                await self._links.changed.next_ring.wait()
            if trio.current_time() - since > _SETTLED:
                pause, rebuffed = limits.FIRST_REDIAL, None
            await trio.sleep(limits.FIRST_REDIAL)
            with trio.move_on_after((pause - limits.FIRST_REDIAL) * random.uniform(0.5, 1)):
                await news.wait()
            pause = min(pause * 2, limits.SLOWEST_REDIAL)

    async def _dial(self, keys: set[bytes]) -> None:
        places = [place for key in keys for place in self.book.places_of(key)]
        with trio.CancelScope() as race:  # a new address cuts it short
            self._races |= dict.fromkeys(keys, (race, trio.current_time()))
            call = await reach(self._us, places, self._role, keys, self._door.game)
        if race.cancelled_caught:
            return
        if not self._missing(keys):  # they reached us first
            call.stream.close()
            return
        link = await enter(self._us, call, self._door.password if self._door.locked else None)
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
        def seen(_: str, sighting: discovery.Sighting | None) -> None:
            if sighting and sighting.game == self._door.game and sighting.key in self.wanted:
                self.learn(sighting.key, Source.DISCOVERY, sighting.places)

        await trio.sleep(_BEFORE_BROWSING)
        while True:
            with suppress(NetError):  # the announcer tells the user
                await discovery.browse(self._us.interface, seen)
            await trio.sleep(discovery.RETRY)
