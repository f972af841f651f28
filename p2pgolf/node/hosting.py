"""The host's side of the lobby: fills the table."""

import math

import trio

from p2pgolf.net.events import EndpointsChanged, Linked, NetEvent, Received, Unlinked
from p2pgolf.net.links.link import Link
from p2pgolf.net.network import Network
from p2pgolf.node.commands import (
    Command,
    Kick,
    Word,
    seat_named,
)
from p2pgolf.node.desk import Desk
from p2pgolf.node.events import Seated, TableInfo
from p2pgolf.node.inbox import Typed
from p2pgolf.node.lobby import ANSWER_SECONDS, Left, Lobby, sets_up
from p2pgolf.rules.house import rule_names
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.seating import Seating
from p2pgolf.wire.codec import Malformed, decode, encode
from p2pgolf.wire.hello import Role, TableSummary
from p2pgolf.wire.lobby import Sit, TurnedAway, Why
from p2pgolf.wire.table import Table


class HostLobby(Lobby):
    allowed = "type start, bot, kick NAME or quit"

    def __init__(self, desk: Desk, net: Network, name: str, seating: Seating) -> None:
        super().__init__(desk)
        self.net, self.name, self.seating = net, name, seating
        self._links: dict[bytes, Link] = {}
        self._must_sit_by: dict[Link, float] = {}

    async def run(self) -> Table:
        self._advertise()
        self._changed()
        try:
            table = await self._until_table()
        except Left:
            for link in list(self._links.values()):
                turn_away(link, Why.CLOSED)
            raise
        # The game takes the links over, as if they had just been made.
        self.desk.inbox.events.extendleft(map(Linked, self._links.values()))
        return table

    def _advertise(self) -> None:
        seating, addresses = self.seating, tuple(place.address for place in self.net.endpoints)
        where = (self.name, addresses, self.net.port)
        self.desk.tell(TableInfo(*where, *seating.terms, False, seating.players, seating.size))

    def _changed(self) -> None:
        seating = self.seating
        holes, rules, _ = seating.terms
        players = seating.players
        self.net.advertise(
            TableSummary(self.name, holes, rule_names(rules), players, seating.size, False)
        )
        for key, link in self._links.items():
            if key in seating.keys or link.role is Role.WATCHER:
                link.send(encode(seating.seats_for(key)))
        self.desk.tell(Seated(players, seating.seats_for(seating.keys[0]).bots, 0))
        if seating.ready:
            self.table = seating.table()

    def _hear(self, event: NetEvent) -> None:
        match event:
            case Linked(link):
                self._links[link.key] = link
                if link.role is Role.WATCHER:
                    link.send(encode(self.seating.seats_for(link.key)))
                else:
                    self._must_sit_by[link] = trio.current_time() + ANSWER_SECONDS
            case Unlinked(link):
                self._links.pop(link.key, None)
                if link.key in self.seating.keys[1:]:
                    self.seating.remove(self.seating.keys.index(link.key))
                    self._changed()
            case Received(link, frames) if link.key in self._links:
                self._seat(link, frames)
            case EndpointsChanged():
                self._advertise()
            case _:
                super()._hear(event)

    def _keep_time(self, now: float) -> float:
        """The door admits only so many guests, so none may stand about in it."""
        for link, deadline in list(self._must_sit_by.items()):
            if link.closed or link.key in self.seating.keys:
                del self._must_sit_by[link]
            elif now >= deadline:
                link.close()
                del self._must_sit_by[link]
        return min(self._must_sit_by.values(), default=math.inf)

    def _seat(self, link: Link, frames: list[bytes]) -> None:
        """All that anyone may say in the lobby is a guest's one `Sit`."""
        try:
            if link.role is not Role.GUEST or len(frames) != 1:
                raise Malformed("only a guest speaks in the lobby, and only once")
            self.seating.sit(link.key, decode(frames[0], Sit))
        except Malformed:
            self._links.pop(link.key).close()
        except IllegalMove:
            turn_away(self._links.pop(link.key), Why.FULL)
        else:
            self._changed()

    def _urgent(self, command: Typed) -> bool:
        return sets_up(command)

    def _do(self, command: Command) -> None:
        match command:
            case Word.START:
                self.table = self.seating.table()
            case Word.BOT:
                self.seating.add_bot()
                self._changed()
            case Kick(name):
                key = self.seating.remove(seat_named(name, self.seating.players))
                if key in self._links:
                    turn_away(self._links.pop(key), Why.KICKED)
                self._changed()
            case _:
                super()._do(command)


def turn_away(link: Link, why: Why) -> None:
    link.send(encode(TurnedAway(why)))
    link.close()
