"""The other peers during a game: routes what their links bring."""

from functools import partial

from p2pgolf.net.events import (
    DiscoveryOff,
    EndpointsChanged,
    Linked,
    NetEvent,
    PeerRefused,
    Received,
    Unlinked,
)
from p2pgolf.net.links.link import Link
from p2pgolf.node.context import GameSetup, NodeContext, Online
from p2pgolf.node.game.addresses import AddressExchange
from p2pgolf.node.game.runner import SessionRunner
from p2pgolf.node.lobby.host import turn_away
from p2pgolf.node.plans import Failure, Status
from p2pgolf.session.outbox import Outcome
from p2pgolf.wire import lobby
from p2pgolf.wire.codec import Frame, Malformed, decode, encode, tag_of
from p2pgolf.wire.hello import RefusalReason, Role, TableSummary
from p2pgolf.wire.lobby import Again, LobbyFrame, Proposal, Reseat, TurnedAwayReason, Whereabouts

_HOST_LOST = "{} has left or cannot be reached, so a rematch may need a new host."


class LinkRouter:
    """Gives the game's frames to the session, and deals with addresses and rematches itself."""

    def __init__(
        self, context: NodeContext, runner: SessionRunner, setup: GameSetup, online: Online
    ) -> None:
        table = setup.table
        self._context, self._runner, self._session = context, runner, runner.session
        self._setup, (self._net, self._events) = setup, online
        self._seats = {peer.key: table.seat_of(index) for index, peer in enumerate(table.peers)}
        self._host = table.peers[0].key
        self._addresses = AddressExchange(self._net, table, setup.identity, setup.journal)
        self._notices_given: set[tuple[bytes, str]] = set()
        self._dialled = set(self._seats) - {setup.identity.key}
        self.reseating = False  # The host has said that everyone is to sit down again.

    async def open(self) -> None:
        """Starts to keep links to the table's peers, and to say that the game has started."""
        setup, table = self._setup, self._setup.table
        await self._addresses.load()
        self._net.start_game(table)
        if setup.journal:
            terms = table.holes, table.rules, table.names, len(table.seats)
            self._net.advertise(TableSummary(setup.name, *terms, started=True))

    async def run(self) -> None:
        for event in self._setup.handed_over:
            await self._route(event)
        async for event in self._events:
            await self._route(event)

    async def tick(self) -> None:
        await self._addresses.save_and_send()
        # Nobody dials a seat that is done with. If a dropped one comes back, it dials us.
        playing = () if self._session.settled else self._session.log.game.match.playing
        for key in [key for key in self._dialled if self._seats[key] not in playing]:
            self._dialled.remove(key)
            self._net.stop_dialling(key)

    def broadcast(self, frame: Frame) -> None:
        for link in self._net.links.values():
            link.send(encode(frame))

    async def _route(self, event: NetEvent) -> None:
        monitor = self._context.monitor
        if isinstance(event, Received):
            for frame in event.frames:
                async with monitor.hold():
                    await self._receive(event.link, frame)
            return
        async with monitor.hold():
            match event:
                case Linked(link):
                    await self._greet(link)
                case Unlinked(link):
                    self._runner.links.discard(link)
                    await self._runner.call(partial(self._session.unlinked, link.key))
                    over = self._session.over and self._context.policy.offers_rematch
                    if over and link.key == self._host:
                        self._notice(link.key, _HOST_LOST)
                case EndpointsChanged():
                    self._addresses.moved = True
                case PeerRefused(key, refused):
                    if refused.reason is RefusalReason.SECOND_COPY and not self._net.links:
                        raise Failure(str(refused), Status.REFUSED)
                    self._notice(key, f"{{}} turned us away. {refused}")
                case DiscoveryOff(message):
                    self._context.notice(message, self._runner.view)

    async def _greet(self, link: Link) -> None:
        if not link.dialled and link.role is not Role.PEER:
            if link.role is Role.GUEST and link.key not in self._seats:
                turn_away(link, TurnedAwayReason.STARTED)
                return
            link.send(encode(Proposal(self._setup.table)))
        self._runner.links.add(link)
        self._addresses.greet(link)
        await self._runner.call(partial(self._session.linked, link.key))

    async def _receive(self, link: Link, frame: bytes) -> None:
        """Junk closes its link, and whatever else has come on that link is ignored."""
        links = self._runner.links

        def receive() -> Outcome:
            # The runner may drop every link just before this, on finding that we have slept.
            return self._session.receive(link.key, frame) if link in links else Outcome()

        try:
            if link not in links:
                return
            if tag_of(frame) in lobby.TAGS:
                self._receive_lobby_frame(link, decode(frame, LobbyFrame))
            else:
                await self._runner.call(receive)
        except Malformed:
            links.discard(link)
            link.close()

    def _receive_lobby_frame(self, link: Link, frame: LobbyFrame) -> None:
        match frame:
            case Whereabouts():
                self._addresses.take(frame)
            case Reseat() if link.key == self._host:
                self.reseating = True
            case Again() if link.key == self._host:
                self._notice(link.key, "{} has opened a rematch. Type again to sit down.")
                self._notices_given.add((link.key, _HOST_LOST))
            case Again():
                self._notice(link.key, "{} would like a rematch.")

    def _notice(self, key: bytes, message: str) -> None:
        """Says something about a player, whose name goes in place of {}, but only once."""
        if key in self._seats and (key, message) not in self._notices_given:
            self._notices_given.add((key, message))
            name = self._setup.table.names[self._seats[key]]
            self._context.notice(message.replace("{}", name, 1), self._runner.view)
