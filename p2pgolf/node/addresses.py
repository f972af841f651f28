"""Peers tell each other where they listen, so that any one link leads to all the others."""

from collections.abc import Iterable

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


class AddressBook:
    def __init__(
        self, net: Network, table: Table, identity: Identity, journal: Journal | None
    ) -> None:
        self._net, self._game, self._identity, self._journal = net, table.game, identity, journal
        self._others = [peer.key for peer in table.peers if peer.key != identity.key]
        self._latest: dict[bytes, Whereabouts] = {}
        self._news: set[bytes] = set()
        self._saved: PeerAddresses = journal.addresses() if journal else {}
        for key in self._others:
            net.add_endpoints(key, [Endpoint(*place) for place in self._saved.get(key, [])])
        self.moved()
        self.spread()

    def moved(self) -> None:
        """Signs where we listen now. A watcher does not listen."""
        if self._journal:
            key, serial = self._identity.key, self._journal.next_serial()
            places = tuple(
                (place.address, place.port) for place in self._net.endpoints[:MAX_PLACES]
            )
            signature = self._identity.sign(_statement(self._game, key, serial, places))
            self._latest[key] = Whereabouts(key, serial, places, signature)
            self._news.add(key)

    def greet(self, link: Link) -> None:
        if link.endpoint and link.key in self._others:
            self._net.add_endpoints(link.key, [link.endpoint])
        for whereabouts in self._latest.values():
            link.send(encode(whereabouts))

    def hear(self, claim: Whereabouts) -> None:
        known = self._latest.get(claim.key)
        if claim.key not in self._others or (known and known.serial >= claim.serial):
            return
        statement = _statement(self._game, claim.key, claim.serial, claim.places)
        if not signed_by(claim.key, claim.signature, statement):
            raise Malformed("addresses that their peer did not sign")
        self._latest[claim.key] = claim
        self._news.add(claim.key)
        self._net.add_endpoints(claim.key, [Endpoint(*place) for place in claim.places])

    def spread(self) -> None:
        """Saves and passes on what is new. Once a tick, so that no peer can make it a flood."""
        if self._journal:
            known = {key: self._net.endpoints_of(key) for key in self._others}
            known[self._identity.key] = self._net.endpoints
            places: PeerAddresses = {key: list(each) for key, each in known.items()}
            if places != self._saved:
                self._journal.save_addresses(places)
                self._saved = places
        for key in self._news:
            for link in self._net.links.values():
                link.send(encode(self._latest[key]))
        self._news.clear()
