"""The set of live links, and the rule by which both ends keep the same one of two."""

import trio

from p2pgolf.net.errors import Refused
from p2pgolf.net.events import Deliver, Linked, Received, Unlinked
from p2pgolf.net.links.handshake import LocalEnd
from p2pgolf.net.links.link import Link
from p2pgolf.wire.hello import RefusalReason, Role


class LinkPool:
    """Holds at most one live link for each key, runs it, and delivers its events in order."""

    nursery: trio.Nursery  # `Network.run` sets this.

    def __init__(self, local: LocalEnd, deliver: Deliver) -> None:
        self.by_key: dict[bytes, Link] = {}
        self.changed = trio.lowlevel.ParkingLot()  # Tasks park here until a link comes or goes.
        self._our_key = local.identity.key
        self._limits = local.limits
        self._deliver = deliver
        # The live links, and the closed ones whose Unlinked event is yet to be delivered.
        self._unreported: list[Link] = []

    def accepted(self, role: Role) -> list[Link]:
        """The links that others dialled in this role."""
        return [link for link in self._unreported if link.role is role and not link.dialled]

    def prefers_existing(self, new: Link) -> bool:
        """Whether our link to the same key is to be kept in place of `new`, if it is alive.

        When two peers dial each other at once, both keep the link that the lower key dialled.
        """
        old = self.by_key.get(new.key)
        if old is None or old.closed:
            return False
        if old.run != new.run:
            return True
        return old.dialled != new.dialled and old.dialled == (self._our_key < new.key)

    async def check_duplicate(self, new: Link) -> None:
        """Raises Refused if an older link to the same key is preferred and still answers."""
        if self.prefers_existing(new):
            old = self.by_key[new.key]
            if await old.answers():
                raise Refused(
                    RefusalReason.BUSY if old.run == new.run else RefusalReason.SECOND_COPY
                )
        # Closed links pile up if a peer reconnects faster than their events are delivered.
        if sum(link.key == new.key for link in self._unreported) > 2:
            raise Refused(RefusalReason.BUSY)

    def add(self, link: Link) -> None:
        """Starts a link, in place of any other to the same key."""
        if old := self.by_key.get(link.key):
            old.abort()
        self.by_key[link.key] = link
        self._unreported.append(link)
        self.nursery.start_soon(self._run_link, link)
        self.changed.unpark_all()

    async def tick_forever(self) -> None:
        while True:
            await trio.sleep(self._limits.tick)
            for link in self.by_key.values():
                link.tick()

    async def close(self) -> None:
        """Closes every link, once its last frames have been sent."""
        closing = list(self.by_key.values())
        for link in closing:
            link.close()
        with trio.move_on_after(self._limits.linger):
            while any(self.by_key.get(link.key) is link for link in closing):
                await self.changed.park()

    async def _run_link(self, link: Link) -> None:
        """Delivers the link's events, after those of every earlier link to the same key."""
        try:
            while next(first for first in self._unreported if first.key == link.key) is not link:
                await self.changed.park()
            await self._deliver(Linked(link))
            await link.carry(lambda frames: self._deliver(Received(link, frames)))
        finally:
            link.release()
            if self.by_key.get(link.key) is link:
                del self.by_key[link.key]
            self.changed.unpark_all()
        await self._deliver(Unlinked(link))
        self._unreported.remove(link)
        self.changed.unpark_all()
