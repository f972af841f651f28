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
from p2pgolf.wire.hello import RefusalReason, Role
from p2pgolf.wire.lobby import Again, LobbyFrame, Proposal, Reseat, TurnedAwayReason, Whereabouts

_HOST_LOST = "{} has left or cannot be reached, so a rematch may need a new host."


class LinkRouter:
    """Gives the game's frames to the session, and deals with addresses and rematches itself."""

    def __init__(
        self, context: NodeContext, runner: SessionRunner, setup: GameSetup, online: Online
    ) -> None:
        self._context, self._runner, self._session = context, runner, runner.session
        self._setup, (self._net, self._events) = setup, online
        self._table = setup.table  # That of the leg that the network has been told of.
        self._addresses = AddressExchange(self._net, setup.table, setup.identity, setup.journal)
        self._notices_given: set[tuple[bytes, str]] = set()
        self._want_rematch: set[bytes] = set()
        # This follows the events, not the network, so that a peer's last frames are read first.
        self._unlinked: set[bytes] = set()
        self.reseating = False  # The host has said that everyone is to sit down again.

    @property
    def rematch_hosts(self) -> list[bytes]:
        """The keys that could open a rematch, in the order in which they are expected to."""
        session, table = self._session, self._session.table
        if table.version == 1:
            return [table.peers[0].key]
        gone = self._unlinked - self._want_rematch
        keys = [table.peers[peer].key for peer in session.log.game.roster]
        if session.peer is None:
            return keys
        return [key for key in keys if key not in gone] or [self._setup.identity.key]

    async def open(self) -> None:
        """Starts to keep links to the table's peers, and to say that the game has started."""
        await self._addresses.load()
        self._net.start_game(self._table)
        self._advertise()

    def follow_seats(self) -> None:
        """Tells the network who plays now, if the game has gone on to another leg."""
        session, game = self._session, self._session.log.game
        if session.table is not self._table:
            self._table = session.table
            self._net.set_players(game.keys, game.keys_of(game.roster))
            self._addresses.set_players(game.keys)
            self._advertise()

    def _advertise(self) -> None:
        if self._setup.journal and self._session.peer is not None:
            self._net.advertise(self._setup.summary_of(self._table))

    async def run(self) -> None:
        for event in self._setup.handed_over:
            await self._route(event)
        async for event in self._events:
            await self._route(event)

    async def tick(self) -> None:
        await self._addresses.save_and_send()
        session, game, chain = self._session, self._session.log.game, self._runner.chain
        done = session.settled and not (chain and not session.log.finished)
        # Those whom we last played with may all have left while we were away, and others have come.
        others = game.keys_of(game.roster) - {self._setup.identity.key}
        out_of_touch = bool(chain and others and not done) and others.isdisjoint(self._net.links)
        self._net.seeks_anyone = out_of_touch or bool(chain and not chain.handover.playing)
        if out_of_touch:
            for key in game.keys - game.cheats:
                self._net.also_dial(key)
        else:  # Nobody else dials a peer that is out of the game. If it comes back, it dials us.
            playing = () if done else set(game.roster) - set(session.log.leaving)
            self._net.stop_dialling(*game.keys - game.keys_of(playing))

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
                    self._unlinked.discard(link.key)
                    await self._greet(link)
                case Unlinked(link):
                    self._unlinked.add(link.key)
                    self._runner.links.discard(link)
                    await self._runner.call(partial(self._session.unlinked, link.key))
                    over = self._session.over and self._context.policy.offers_rematch
                    if over and link.key == self._host and self._table.version == 1:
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
            if link.role is Role.GUEST and link.key not in self._session.log.game.keys:
                turn_away(link, TurnedAwayReason.STARTED)
                return
            link.send(encode(Proposal(encode(self._setup.table))))
        self._runner.links.add(link)
        self._addresses.greet(link)
        chain = self._runner.chain
        if chain and link.dialled and link.role is Role.PEER and self._table.locked:
            # No password was proved on this link, so only a seat can vouch for its key.
            await self._runner.call(partial(chain.linked, link.key, trusted=False))
        else:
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
        if isinstance(frame, Again):
            self._want_rematch.add(link.key)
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

    @property
    def _host(self) -> bytes:
        return self._table.peers[0].key

    def _notice(self, key: bytes, message: str) -> None:
        """Says something about a player, whose name goes in place of {}, but only once."""
        peer = self._table.peer_with(key)
        if peer is not None and (key, message) not in self._notices_given:
            self._notices_given.add((key, message))
            name = self._table.names[self._table.seat_of(peer)]
            self._context.notice(message.replace("{}", name, 1), self._runner.view)
