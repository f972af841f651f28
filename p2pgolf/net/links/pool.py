"""The live links: one for each key, with both ends agreeing on which."""

from dataclasses import dataclass, field

import trio

from p2pgolf.net import limits
from p2pgolf.net.errors import Refused
from p2pgolf.net.events import Deliver, Linked, Received, Unlinked
from p2pgolf.net.links.link import Link
from p2pgolf.wire.hello import RefusalReason, Role


@dataclass
class Notifier:
    """Wakes everyone who is waiting, each time that it is rung."""

    _rung: trio.Event = field(default_factory=trio.Event)

    def ring(self) -> None:
        self._rung.set()
        self._rung = trio.Event()

    @property
    def next_ring(self) -> trio.Event:
        return self._rung


class LinkPool:
    nursery: trio.Nursery

    def __init__(self, our_key: bytes, deliver: Deliver) -> None:
        self.by_key: dict[bytes, Link] = {}
        self.changed = Notifier()
        self._our_key = our_key
        self._deliver = deliver
        self._unreported: list[Link] = []  # the live ones, and those not yet told as Unlinked

    def callers(self, role: Role) -> list[Link]:
        return [link for link in self._unreported if link.role is role and not link.dialled]

    def outranks(self, new: Link) -> bool:
        """Whether a link that we have is to be kept in place of `new`, provided that it lives.

        When two peers dial each other at once, both keep the link that the lower key dialled.
        """
        old = self.by_key.get(new.key)
        if old is None or old.closed:
            return False
        if old.run != new.run:
            return True
        return old.dialled != new.dialled and old.dialled == (self._our_key < new.key)

    async def check_duplicate(self, new: Link) -> None:
        """Refuses a caller whose older link still answers."""
        if self.outranks(new):
            old = self.by_key[new.key]
            if await old.answers():
                raise Refused(
                    RefusalReason.BUSY if old.run == new.run else RefusalReason.SECOND_COPY
                )
        if sum(link.key == new.key for link in self._unreported) > 2:
            raise Refused(RefusalReason.BUSY)

    def add(self, link: Link) -> None:
        if old := self.by_key.get(link.key):
            old.abort()
        self.by_key[link.key] = link
        self._unreported.append(link)
        self.nursery.start_soon(self._carry, link)
        self.changed.ring()

    async def tick_forever(self) -> None:
        while True:
            await trio.sleep(limits.TICK)
            for link in self.by_key.values():
                link.tick()

    async def close(self) -> None:
        """Hangs up on everyone, once they have our last frames."""
        closing = list(self.by_key.values())
        for link in closing:
            link.close()
        with trio.move_on_after(limits.LINGER):
            while any(self.by_key.get(link.key) is link for link in closing):
                await self.changed.next_ring.wait()

    async def _carry(self, link: Link) -> None:
        try:
            while next(first for first in self._unreported if first.key == link.key) is not link:
                await self.changed.next_ring.wait()
            await self._deliver(Linked(link))
            await link.carry(lambda frames: self._deliver(Received(link, frames)))
        finally:
            link.release()
            if self.by_key.get(link.key) is link:
                del self.by_key[link.key]
            self.changed.ring()
        await self._deliver(Unlinked(link))
        self._unreported.remove(link)
        self.changed.ring()
