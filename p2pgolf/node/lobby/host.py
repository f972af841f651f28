"""The host's side of the lobby: fills the table."""

import trio

from p2pgolf.net.events import DiscoveryOff, EndpointsChanged, Linked, NetEvent, Received, Unlinked
from p2pgolf.net.links.link import Link
from p2pgolf.node.command_queue import Input
from p2pgolf.node.commands import Command, Kick, Word, seat_named
from p2pgolf.node.context import NodeContext, Online
from p2pgolf.node.events import Seated, TableInfo
from p2pgolf.node.failures import PlayerLeft
from p2pgolf.node.lobby.waiting import WaitingRoom, sets_up_table
from p2pgolf.node.tasks import background
from p2pgolf.rules.house import rule_names
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.events import Remarked
from p2pgolf.session.gossip.chat import ChatLimit
from p2pgolf.session.seating import Seating
from p2pgolf.text import distinct_names, harmless
from p2pgolf.wire.codec import Malformed, decode, encode
from p2pgolf.wire.hello import Role, TableSummary
from p2pgolf.wire.lobby import LobbyChat, Sit, TurnedAway, TurnedAwayReason
from p2pgolf.wire.table import NEWEST_VERSION, Table


class HostLobby(WaitingRoom):
    """Seats guests and bots until the host types `start`, or the table is full."""

    allowed = "type start, bot, kick NAME or quit"

    def __init__(self, context: NodeContext, online: Online, name: str, seating: Seating) -> None:
        super().__init__(context)
        self._net, self._events = online
        self._name, self._seating = name, seating
        self._links: dict[bytes, Link] = {}
        self._chat_limit = ChatLimit[bytes]()
        self._settled = trio.Event()

    async def run(self) -> tuple[Table, list[NetEvent]]:
        """The table, and the lobby's links as events, for the game to take over."""
        self._show_table()
        self._seats_changed()
        try:
            async with background() as nursery:
                nursery.start_soon(self._follow_links, nursery)
                await self.during(self._settled.wait)
        except PlayerLeft:
            for link in self._links.values():
                turn_away(link, TurnedAwayReason.CLOSED)
            raise
        return self._seating.table(), [Linked(link) for link in self._links.values()]

    def passes(self, command: Input) -> bool:
        return sets_up_table(command)

    def handle(self, command: Command) -> None:
        match command:
            case Word.START:
                self._settle()
            case Word.BOT:
                self._seating.add_bot()
                self._seats_changed()
            case Kick(name):
                key = self._seating.remove(seat_named(name, self._seating.players))
                if key in self._links:
                    turn_away(self._links.pop(key), TurnedAwayReason.KICKED)
                self._seats_changed()
            case _:
                super().handle(command)

    def _settle(self) -> None:
        self._seating.table()  # It raises IllegalMove if there are too few players.
        self.closed = True
        self._settled.set()

    async def _follow_links(self, nursery: trio.Nursery) -> None:
        seating = self._seating
        while not self.closed:
            match await self._events.receive():
                case Linked(link):
                    self._links[link.key] = link
                    if link.role is Role.WATCHER:
                        link.send(encode(seating.seats_for(link.key)))
                    else:
                        nursery.start_soon(self._close_unless_seated, link)
                case Unlinked(link):
                    self._links.pop(link.key, None)
                    self._chat_limit.forget(link.key)
                    if link.key in seating.keys and not self.closed:
                        seating.remove(seating.keys.index(link.key))
                        self._seats_changed()
                case Received(link, frames):
                    for frame in frames:
                        if link.key in self._links and not self.closed:
                            self._receive(link, frame)
                case EndpointsChanged():
                    self._show_table()
                case DiscoveryOff(message):
                    self.context.notice(message)

    async def _close_unless_seated(self, link: Link) -> None:
        """Only so many guests can be linked at once, so none may stay without asking for a seat."""
        await trio.sleep(self.context.timing.answer)
        if link.key not in self._seating.keys:
            link.close()

    def _receive(self, link: Link, frame: bytes) -> None:
        """All that anyone may say in the lobby is a guest's one `Sit`, and chat."""
        try:
            match decode(frame, Sit | LobbyChat):
                case LobbyChat(name, text):
                    self._relay(link, name, text)
                case Sit() as request if link.role is Role.GUEST:
                    self._seating.sit(link.key, request)
                    self._seats_changed()
                case _:
                    raise Malformed("only a guest asks for a seat")
        except Malformed:
            self._refuse(link, None)
        except IllegalMove:
            self._refuse(link, TurnedAwayReason.FULL)

    def _refuse(self, link: Link, reason: TurnedAwayReason | None) -> None:
        """Its `Unlinked` event will free any seat that the link had."""
        del self._links[link.key]
        if reason:
            link.send(encode(TurnedAway(reason)))
        link.close()

    def say(self, text: str) -> None:
        self._relay(None, self._seating.players[0], text)

    def _relay(self, source: Link | None, name: str, text: str) -> None:
        """A guest speaks under its seat's name, and a watcher under no seated player's."""
        keys, players = self._seating.keys, self._seating.players
        if source and not self._chat_limit.allows(source.key, trio.current_time()):
            return
        if source and source.key in keys:
            name = players[keys.index(source.key)]
        elif source:
            name = distinct_names([*players, name])[-1]
        for link in self._links.values():
            link.send(encode(LobbyChat(name, text)))
        self.context.tell(Remarked(name, harmless(text)))

    def _show_table(self) -> None:
        seating, addresses = self._seating, tuple(it.address for it in self._net.endpoints)
        where = (self._name, addresses, self._net.port)
        self.context.tell(TableInfo(*where, *seating.terms, False, seating.players, seating.size))

    def _seats_changed(self) -> None:
        seating, players = self._seating, self._seating.players
        terms = seating.terms.holes, rule_names(seating.terms.rules)
        summary = TableSummary(self._name, *terms, players, seating.size, False, NEWEST_VERSION)
        self._net.advertise(summary)
        for key, link in self._links.items():
            if key in seating.keys or link.role is Role.WATCHER:
                link.send(encode(seating.seats_for(key)))
        ours = tuple(seat for seat, key in enumerate(seating.keys) if key == seating.keys[0])
        self.context.tell(Seated(players, seating.seats_for(seating.keys[0]).bots, 0, ours))
        if seating.ready:
            self._settle()


def turn_away(link: Link, reason: TurnedAwayReason) -> None:
    link.send(encode(TurnedAway(reason)))
    link.close()
