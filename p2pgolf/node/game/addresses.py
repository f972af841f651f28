"""Peers tell each other where they listen, so that any one link leads to all the others."""

from collections.abc import Iterable

import trio

from p2pgolf.crypto.hashing import pack
from p2pgolf.crypto.keys import Identity, signed_by
from p2pgolf.net.endpoints import Endpoint
from p2pgolf.net.links.link import Link
from p2pgolf.net.network import Network
from p2pgolf.store.journal import Journal, PeerAddresses
from p2pgolf.wire.codec import Malformed, encode
from p2pgolf.wire.lobby import MAX_PLACES, Whereabouts
from p2pgolf.wire.table import Table


def _statement(game: bytes, key: bytes, serial: int, places: Iterable[tuple[str, int]]) -> bytes:
    parts = (f"{address}:{port}".encode() for address, port in places)
    return pack("whereabouts", game, key, serial, *parts)


class AddressExchange:
    """Signs where we listen, passes on where the others do, and keeps both in the journal."""

    def __init__(
        self, net: Network, table: Table, identity: Identity, journal: Journal | None
    ) -> None:
        self._net, self._game, self._identity, self._journal = net, table.game, identity, journal
        self._others = {peer.key for peer in table.peers} - {identity.key}
        self._latest: dict[bytes, Whereabouts] = {}
        self._unsent: set[bytes] = set()
        self._saved: PeerAddresses = {}
        self.moved = True  # Our own addresses have changed since we last signed them.

    async def load(self) -> None:
        """Tells the network where the others were when the game was last played."""
        if self._journal:
            self._saved = await trio.to_thread.run_sync(self._journal.addresses)
        for key, endpoints in self._saved.items():
            if key != self._identity.key:
                self._net.add_endpoints(key, [Endpoint(*it) for it in endpoints])
        await self.save_and_send()

    def set_players(self, keys: frozenset[bytes]) -> None:
        """Newcomers need everyone's addresses, and had theirs ignored until they had a seat."""
        self._others = set(keys) - {self._identity.key}
        for link in self._net.links.values():
            self.greet(link)

    def greet(self, link: Link) -> None:
        if link.endpoint and link.key in self._others:
            self._net.add_endpoints(link.key, [link.endpoint])
        for whereabouts in self._latest.values():
            link.send(encode(whereabouts))

    def take(self, claim: Whereabouts) -> None:
        known = self._latest.get(claim.key)
        if claim.key not in self._others or (known and known.serial >= claim.serial):
            return
        statement = _statement(self._game, claim.key, claim.serial, claim.places)
        if not signed_by(claim.key, claim.signature, statement):
            raise Malformed("addresses that their peer did not sign")
        self._latest[claim.key] = claim
        self._unsent.add(claim.key)
        self._net.add_endpoints(claim.key, [Endpoint(*place) for place in claim.places])

    async def save_and_send(self) -> None:
        """Saves and passes on what is new. Once a tick, so that no peer can make it a flood."""
        if self._journal:  # A watcher has none, and does not listen.
            await self._save(self._journal)
        for key in self._unsent:
            for link in self._net.links.values():
                link.send(encode(self._latest[key]))
        self._unsent.clear()

    async def _save(self, journal: Journal) -> None:
        me = self._identity.key
        if self.moved:
            self.moved, serial = False, await trio.to_thread.run_sync(journal.next_serial)
            ours = tuple((it.address, it.port) for it in self._net.endpoints[:MAX_PLACES])
            signature = self._identity.sign(_statement(self._game, me, serial, ours))
            self._latest[me] = Whereabouts(me, serial, ours, signature)
            self._unsent.add(me)
        keys = (self._others | set(self._saved)) - {me}
        known: PeerAddresses = {key: list(self._net.endpoints_of(key)) for key in keys}
        known[me] = list(self._net.endpoints)
        if known != self._saved:
            await trio.to_thread.run_sync(journal.save_addresses, known)
            self._saved = known
