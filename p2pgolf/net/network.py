"""One peer's presence on the network: its port, its announcement and its links."""

from collections.abc import Iterable
from functools import partial

import trio

from p2pgolf.crypto.keys import Identity
from p2pgolf.net import discovery
from p2pgolf.net.adapters import changed_adapters, current_adapters
from p2pgolf.net.dialling import enter, reach
from p2pgolf.net.door import Door
from p2pgolf.net.errors import NetError
from p2pgolf.net.events import Deliver, DiscoveryOff, Moved
from p2pgolf.net.handshake import Us
from p2pgolf.net.link import Link
from p2pgolf.net.links import Links
from p2pgolf.net.listener import open_port, serve
from p2pgolf.net.mesh import Mesh
from p2pgolf.net.places import Place, Source, checked_interface, local_addresses
from p2pgolf.net.tls import listening_context
from p2pgolf.wire.hello import Poster, Role
from p2pgolf.wire.table import Table


class Network:
    """Start `run` first. Events go to `deliver`, and a link reads no more until that returns."""

    def __init__(
        self,
        identity: Identity,
        deliver: Deliver,
        interface: str | None = None,
        port: int | None = None,
        password: str | None = None,
        listen: bool = True,
    ) -> None:
        interface = checked_interface(interface)
        self._socket = open_port(interface, port) if listen else None
        self.port: int = self._socket.getsockname()[1] if self._socket else 0
        self._adapters = current_adapters(interface)
        self._deliver = deliver
        self._us = Us(identity, interface, self.port)
        self._links = Links(identity.key, deliver)
        self._door = Door(self._us, self._links, password)
        self._mesh = Mesh(self._us, self._links, self._door, deliver)
        self._announcing = trio.CancelScope()
        self.links = self._links.by_key

    @property
    def places(self) -> list[Place]:
        addresses = local_addresses(self._us.interface, self._adapters)
        return [Place(address, self.port) for address in addresses if self.port]

    @property
    def password(self) -> str | None:
        return self._door.password

    @password.setter
    def password(self, password: str | None) -> None:
        self._door.password = password

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        try:
            tls = await trio.to_thread.run_sync(listening_context) if self._socket else None
            async with trio.open_nursery() as self._links.nursery:
                nursery = self._links.nursery
                if self._socket and tls:
                    nursery.start_soon(serve, self._socket, partial(self._door.greet, *tls))
                    nursery.start_soon(self._announce)
                    nursery.start_soon(self._follow_adapters)
                task_status.started()
                await self._links.keep_pulse()
        finally:
            if self._socket:
                self._socket.close()

    def show(self, poster: Poster) -> None:
        """Describes our table to whoever asks, and announces it."""
        before, self._door.poster = self._door.poster, poster
        if before is None or before.name != poster.name:
            self._announcing.cancel()

    async def join(self, places: Iterable[Place], role: Role, key: bytes | None = None) -> Link:
        """Comes to a table as a guest or a watcher. Raises Refused or Unreachable."""
        call = await reach(self._us, places, role, [key] if key else [])
        link = await enter(self._us, call, self.password)
        self._links.add(link)
        self._mesh.book.add(link.key, Source.LINK, [call.place])
        return link

    def play(self, table: Table) -> None:
        """From now on, keeps us linked to the table's peers. Links that we have go on."""
        if self._door.game is None:
            self._door.table, self._door.game = table, table.game
            self._mesh.start({peer.key for peer in table.peers})
            self._announcing.cancel()

    def send(self, key: bytes, frame: bytes) -> None:
        if link := self.links.get(key):
            link.send(frame)

    def learn(self, key: bytes, places: Iterable[Place]) -> None:
        self._mesh.learn(key, Source.NODE, places)

    def places_of(self, key: bytes) -> list[Place]:
        return self._mesh.book.places_of(key)

    def forget(self, key: bytes) -> None:
        """Stops dialling a peer. It may still dial us."""
        self._mesh.wanted.discard(key)
        self._links.changed.ring()

    async def flush(self) -> None:
        """Sends what is queued and hangs up, within a few seconds. Call it last."""
        self._mesh.wanted.clear()
        self._door.poster = self._door.table = None
        await self._links.close()

    async def _announce(self) -> None:
        """Starts afresh whenever `_announcing` is cancelled."""
        warned = False
        while True:
            with trio.CancelScope() as self._announcing:
                if self._door.poster is None:
                    await trio.sleep_forever()
                ours = discovery.Sighting(
                    self._door.poster.name, self._us.identity.key, self._door.game, self.places
                )
                try:
                    await discovery.announce(self._us.interface, ours, self._adapters)
                except NetError as error:
                    if not warned:
                        advice = f"Others can still come with 'p2pgolf join {self.places[0]}'."
                        await self._deliver(DiscoveryOff(f"{error} {advice}"))
                        warned = True
                await trio.sleep(discovery.RETRY)

    async def _follow_adapters(self) -> None:
        """An adapter that returns with the same address still needs new multicast sockets."""
        while True:
            before = self.places
            self._adapters = await changed_adapters(self._us.interface, self._adapters)
            self._announcing.cancel()
            self._mesh.news.ring()
            if self.places != before:
                await self._deliver(Moved(self.places))
