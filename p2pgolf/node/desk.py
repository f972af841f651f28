"""What every stage of a running peer works with: options, home, inbox and the view."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import trio

from p2pgolf.crypto.keys import Identity
from p2pgolf.net.errors import BadAddress
from p2pgolf.net.network import Network
from p2pgolf.node.events import Notice, Rejected
from p2pgolf.node.inbox import Inbox
from p2pgolf.node.plans import Options
from p2pgolf.rules.events import Event
from p2pgolf.rules.view import View
from p2pgolf.session.events import Update
from p2pgolf.store.home import Home
from p2pgolf.store.journal import Journal
from p2pgolf.text import harmless
from p2pgolf.wire.table import Table


@dataclass(frozen=True)
class Sitting:
    """A key at a table. A watcher's has no journal; a solo game's has no network."""

    name: str
    table: Table
    identity: Identity
    journal: Journal | None
    net: Network | None
    saved: list[bytes] | None = field(default=None, repr=False)  # None unless it is resumed

    @property
    def hosting(self) -> bool:
        return self.table.peers[0].key == self.identity.key


@dataclass
class Desk:
    options: Options
    home: Home
    show: Callable[[Update], None]
    inbox: Inbox = field(default_factory=Inbox)

    def tell(self, event: Event, view: View | None = None) -> None:
        self.show(Update(event, view))

    def notice(self, message: str, view: View | None = None) -> None:
        self.tell(Notice(harmless(message)), view)

    def reject(self, why: Exception, allowed: str, view: View | None = None) -> None:
        reason = str(why)
        sentence = reason[:1].upper() + reason[1:]
        self.tell(Rejected(harmless(f"{sentence}. You can {allowed}.")), view)

    @asynccontextmanager
    async def online(
        self, identity: Identity, listen: bool = True, old_port: int | None = None
    ) -> AsyncIterator[Network]:
        """A network for one key. The others may still know `old_port`, so it is tried first."""
        self.inbox.open()
        net = self._bind(identity, listen, old_port)
        async with trio.open_nursery() as nursery:
            await nursery.start(net.run)
            try:
                yield net
            finally:
                await net.close()
                nursery.cancel_scope.cancel()

    def _bind(self, identity: Identity, listen: bool, old_port: int | None) -> Network:
        options = self.options

        def on(port: int | None) -> Network:
            deliver = self.inbox.deliver
            return Network(identity, deliver, options.interface, port, options.password, listen)

        if old_port and not options.port:
            with suppress(BadAddress):
                return on(old_port)
        return on(options.port)
