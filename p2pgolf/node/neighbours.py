"""The other peers during a game: passes what their links bring to the session."""

from functools import partial

from msgspec.structs import replace

from p2pgolf.net.events import (
    DiscoveryOff,
    EndpointsChanged,
    Linked,
    PeerRefused,
    Received,
    Unlinked,
)
from p2pgolf.net.links.link import Link
from p2pgolf.net.network import Network
from p2pgolf.node.addresses import AddressBook
from p2pgolf.node.desk import Desk, Sitting
from p2pgolf.node.engine import Engine
from p2pgolf.node.hosting import turn_away
from p2pgolf.node.plans import Failure, Status
from p2pgolf.wire import hello, lobby
from p2pgolf.wire.codec import Frame, Malformed, decode, encode, tag_of
from p2pgolf.wire.frames import Note
from p2pgolf.wire.hello import Role, TableSummary
from p2pgolf.wire.lobby import Again, LobbyFrame, Proposal, Reseat, Whereabouts

_HOST_LEFT = "{} has left or cannot be reached, so a rematch may need a new host."


class Neighbours:
    def __init__(self, desk: Desk, engine: Engine, sitting: Sitting, net: Network) -> None:
        table, identity, journal = sitting.table, sitting.identity, sitting.journal
        self._desk, self._engine, self._net, self._table = desk, engine, net, table
        self._session = engine.session
        self._seats = {peer.key: table.seat_of(index) for index, peer in enumerate(table.peers)}
        self._host = table.peers[0].key
        self._addresses = AddressBook(net, table, identity, journal)
        self._told: set[tuple[bytes, str]] = set()
        self._forgotten = {identity.key}
        self._last_notes: dict[bytes, Note] = {}
        self._links: set[Link] = set()  # those whose frames we take
        self.reseating = False
        net.start_game(table)
        if journal:
            seats = table.names, len(table.seats)
            net.advertise(
                TableSummary(sitting.name, table.holes, table.rules, *seats, started=True)
            )

    def listen(self) -> None:
        """Queues the session's share of what has arrived, and deals with the rest."""
        inbox = self._desk.inbox
        inbox.collect()
        while inbox.events:
            match inbox.events.popleft():
                case Linked(link):
                    self._links.add(link)
                    self._greet(link)
                case Unlinked(link):
                    self._links.discard(link)
                    self._engine.queue(partial(self._session.unlinked, link.key))
                    self._last_notes.pop(link.key, None)
                    self._miss(link.key)
                case Received(link, frames) if link in self._links:
                    self._read(link, frames)
                case EndpointsChanged():
                    self._addresses.moved()
                case PeerRefused(key, refused):
                    if refused.reason is hello.RefusalReason.SECOND_COPY and not self._net.links:
                        raise Failure(str(refused), Status.REFUSED)
                    self._notice(key, f"{{}} turned us away. {refused}")
                case DiscoveryOff(message):
                    self._desk.notice(message, self._engine.view)

    def tick(self) -> None:
        self._addresses.spread()
        # Nobody dials a seat that is done with. If a dropped one comes back, it dials us.
        playing = () if self._session.settled else self._engine.view.playing
        for key, seat in self._seats.items():
            if seat not in playing and key not in self._forgotten:
                self._forgotten.add(key)
                self._net.stop_dialling(key)

    def hang_up(self) -> None:
        """After a sleep, the notes that wait on our links are too old to say where the game is."""
        for link in self._links:
            self._engine.ignore(link)
            link.abort()
        self._links.clear()

    def tell_all(self, frame: Frame) -> None:
        for link in self._net.links.values():
            link.send(encode(frame))

    def _greet(self, link: Link) -> None:
        if not link.dialled and link.role is not Role.PEER:
            if link.role is Role.GUEST and link.key not in self._seats:
                turn_away(link, lobby.Why.STARTED)
                return
            link.send(encode(Proposal(self._table)))
        self._addresses.greet(link)
        self._engine.queue(partial(self._session.linked, link.key))

    def _read(self, link: Link, frames: list[bytes]) -> None:
        if link.role is Role.GUEST and link.key not in self._seats:
            return
        try:
            for frame in frames:
                if tag_of(frame) not in lobby.TAGS:
                    self._engine.receive(link, frame, pressing=not self._repeats(link, frame))
                    continue
                match decode(frame, LobbyFrame):
                    case Whereabouts() as claim:
                        self._addresses.hear(claim)
                    case Reseat() if link.key == self._host:
                        self.reseating = True
                    case Again() if link.key == self._host:
                        self._notice(link.key, "{} has opened a rematch. Type again to sit down.")
                        self._told.add((link.key, _HOST_LEFT))
                    case Again():
                        self._notice(link.key, "{} would like a rematch.")
        except Malformed:
            link.close()

    def _repeats(self, link: Link, frame: bytes) -> bool:
        """An idle table sends only notes that say nothing new. Those can wait for the next tick."""
        if tag_of(frame) != Note.__struct_config__.tag:
            return False
        note = replace(decode(frame, Note), beat=0, signature=b"")
        last, self._last_notes[link.key] = self._last_notes.get(link.key), note
        return note == last

    def _miss(self, key: bytes) -> None:
        if key == self._host and self._session.over and self._desk.options.paced:
            self._notice(key, _HOST_LEFT)

    def _notice(self, key: bytes, message: str) -> None:
        """Says something about a player, but only once."""
        if key in self._seats and (key, message) not in self._told:
            self._told.add((key, message))
            name = self._table.names[self._seats[key]]
            self._desk.notice(message.replace("{}", name, 1), self._engine.view)
