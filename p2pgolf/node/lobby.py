"""Before the game: the host fills the table, and guests and watchers wait for it."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from p2pgolf.crypto.keys import Identity
from p2pgolf.net.events import DiscoveryOff, Linked, Moved, NetEvent, Received, Unlinked
from p2pgolf.net.link import Link
from p2pgolf.net.network import Network
from p2pgolf.node.commands import (
    BadCommand,
    Command,
    EndOfInput,
    Kick,
    Look,
    Word,
    seat_named,
)
from p2pgolf.node.desk import Desk
from p2pgolf.node.events import Queried, Seated, TableInfo
from p2pgolf.node.inbox import Typed
from p2pgolf.node.plans import AlreadyStarted, Failure, Status, Watch
from p2pgolf.rules.house import rule_names
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.seating import Seating, Terms, check_proposal
from p2pgolf.text import distinct_names
from p2pgolf.wire.codec import Malformed, decode, encode
from p2pgolf.wire.hello import Poster, Role
from p2pgolf.wire.lobby import LobbyFrame, Proposal, Seats, Sit, TurnedAway, Why
from p2pgolf.wire.table import Table

T = TypeVar("T")
_ANSWER_SECONDS = 20.0


class Left(Exception):
    """The player quit before a game began."""


class CutOff(Exception):
    """The link to the host went without a word."""


def _sets_up(command: Typed) -> bool:
    return command in (Word.START, Word.BOT) or isinstance(command, Kick)


class Lobby:
    """Answers the player while there is no game yet."""

    allowed = "wait for the game to start, or quit"

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.table: Table | None = None

    async def during(self, job: Callable[[], Awaitable[T]]) -> T:
        """Runs a job that takes a while, such as a search, so that `quit` can interrupt it."""

        async def attend() -> None:
            while True:
                self._obey()
                await self.desk.inbox.wait()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(attend)
            result = await job()
            nursery.cancel_scope.cancel()
        return result

    async def _until_table(self, deadline: Callable[[], float] = lambda: float("inf")) -> Table:
        inbox = self.desk.inbox
        while self.table is None:
            if inbox.events:
                self._hear(inbox.events.popleft())
                continue
            self._obey()
            if self.table is None:
                if trio.current_time() >= deadline():
                    raise Failure("The table does not answer. Try again.", Status.UNFINISHED)
                await inbox.wait(deadline())
        return self.table

    def _hear(self, event: NetEvent) -> None:
        if isinstance(event, DiscoveryOff):
            self.desk.notice(event.message)

    def _obey(self) -> None:
        inbox = self.desk.inbox
        if inbox.leaving:
            raise Left
        while not self.table and (command := inbox.next_command(self._waits, self._urgent)):
            try:
                if isinstance(command, BadCommand):
                    raise command
                self._do(command)
            except (BadCommand, IllegalMove) as why:
                self.desk.reject(why, self.allowed)

    def _waits(self, command: Typed) -> bool:
        """From a pipe, whatever belongs to the game waits for it."""
        if isinstance(command, BadCommand) or command in (Word.QUIT, Word.HELP):
            return False
        piped = self.desk.options.piped and not _sets_up(command)
        return piped or isinstance(command, EndOfInput)

    def _urgent(self, command: Typed) -> bool:
        return False

    def _do(self, command: Command) -> None:
        match command:
            case Word.QUIT:
                raise Left
            case Word.HELP | Word.SCORES | Look():
                self.desk.tell(Queried(command))
            case _ if _sets_up(command):
                raise IllegalMove("only the host sets up the table")
            case _:
                raise IllegalMove("the game has not started")


class HostLobby(Lobby):
    allowed = "type start, bot, kick NAME or quit"

    def __init__(self, desk: Desk, net: Network, name: str, seating: Seating) -> None:
        super().__init__(desk)
        self.net, self.name, self.seating = net, name, seating
        self._links: dict[bytes, Link] = {}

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
        seating, addresses = self.seating, tuple(place.address for place in self.net.places)
        where = (self.name, addresses, self.net.port)
        self.desk.tell(TableInfo(*where, *seating.terms, False, seating.players, seating.size))

    def _changed(self) -> None:
        seating = self.seating
        holes, rules, _ = seating.terms
        players = seating.players
        self.net.show(Poster(self.name, holes, rule_names(rules), players, seating.size, False))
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
            case Unlinked(link):
                self._links.pop(link.key, None)
                if link.key in self.seating.keys[1:]:
                    self.seating.remove(self.seating.keys.index(link.key))
                    self._changed()
            case Received(link, frames) if link.key in self._links:
                self._seat(link, frames)
            case Moved():
                self._advertise()
            case _:
                super()._hear(event)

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
        return _sets_up(command)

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


class GuestLobby(Lobby):
    """A watcher waits here too; at a started table, only until it is sent the table."""

    def __init__(self, desk: Desk, identity: Identity, link: Link, info: TableInfo) -> None:
        super().__init__(desk)
        self.identity, self.link, self.info = identity, link, info
        self._shown: Seats | None = None

    async def run(self) -> Table:
        if self.link.role is Role.GUEST:
            self.link.send(encode(Sit(self.desk.options.name, self.identity.nonce_hash)))
        self.desk.tell(self.info)
        answer_by = trio.current_time() + _ANSWER_SECONDS
        return await self._until_table(lambda: float("inf") if self._shown else answer_by)

    def _hear(self, event: NetEvent) -> None:
        match event:
            case Unlinked(link) if link is self.link:
                raise CutOff
            case Received(link, frames) if link is self.link:
                for index, frame in enumerate(frames, 1):
                    self._read(frame)
                    if self.table:  # the rest belongs to the game
                        rest = Received(link, frames[index:])
                        self.desk.inbox.events.extendleft([rest, Linked(link)])
                        return
            case _:
                super()._hear(event)

    def _read(self, frame: bytes) -> None:
        try:
            match decode(frame, LobbyFrame):
                case Seats(players, bots, yours) as seats:
                    highest = max([*bots, yours or 0])
                    if players != distinct_names(players) or highest >= len(players):
                        raise Malformed("its list of seats makes no sense")
                    self._shown = seats
                    self.desk.tell(Seated(players, bots, yours))
                case Proposal(table):
                    self._check(table)
                    self.table = table
                case TurnedAway(why):
                    raise refusal(why, self.info)
        except Malformed as fault:
            message = f"{self.info.name} cannot be trusted: {fault}. Nothing was signed."
            raise Failure(message, Status.REFUSED) from None

    def _check(self, table: Table) -> None:
        if self.link.role is Role.WATCHER:
            table.check()
            if table.peer_with(self.link.key) is None:
                raise Malformed("the peer that showed it has no seat there")
        elif self._shown is None:
            raise Malformed("it never showed who is playing")
        else:
            terms = Terms(self.info.holes, self.info.rules, self.info.locked)
            check_proposal(table, self.identity, self.link.key, terms, self._shown)


def refusal(why: Why, table: TableInfo) -> Failure:
    match why:
        case Why.STARTED:
            message = f"{table.name} has already started. You can follow it with p2pgolf watch."
            return AlreadyStarted(message, Watch(table))
        case Why.FULL:
            return Failure(f"{table.name} is full. You can still watch it.", Status.REFUSED)
        case Why.KICKED:
            return Failure(f"The host has taken your seat at {table.name} away.", Status.REFUSED)
        case Why.CLOSED:
            return Failure(f"The host has left, so {table.name} is closed.", Status.UNFINISHED)
