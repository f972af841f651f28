"""A guest's or a watcher's side of the lobby: waits for the table, and checks it."""

import math

import trio

from p2pgolf.crypto.keys import Identity
from p2pgolf.net.discovery.service import FoundTable
from p2pgolf.net.errors import Refused
from p2pgolf.net.events import Linked, NetEvent, Received, Unlinked
from p2pgolf.net.links.link import Link
from p2pgolf.net.network import Network
from p2pgolf.node.desk import Desk
from p2pgolf.node.events import Seated, TableInfo
from p2pgolf.node.finding import table_info
from p2pgolf.node.lobby import ANSWER_SECONDS, Lobby
from p2pgolf.node.plans import AlreadyStarted, Failure, Join, PasswordWanted, Status, Watch
from p2pgolf.session.seating import Terms, check_proposal
from p2pgolf.session.versions import checked_version
from p2pgolf.text import distinct_names
from p2pgolf.wire import hello
from p2pgolf.wire.codec import Malformed, decode, encode
from p2pgolf.wire.hello import Role
from p2pgolf.wire.lobby import LobbyFrame, Proposal, Seats, Sit, TurnedAway, Why
from p2pgolf.wire.table import Table


class CutOff(Exception):
    """The link to the host went without a word."""


class GuestLobby(Lobby):
    """A watcher waits here too; at a started table, only until it is sent the table."""

    def __init__(self, desk: Desk, identity: Identity, link: Link, info: TableInfo) -> None:
        super().__init__(desk)
        self.identity, self.link, self.info = identity, link, info
        self._shown: Seats | None = None
        self._answer_by = trio.current_time() + ANSWER_SECONDS

    async def run(self) -> Table:
        if self.link.role is Role.GUEST:
            self.link.send(encode(Sit(self.desk.options.name, self.identity.nonce_hash)))
        self.desk.tell(self.info)
        return await self._until_table()

    def _keep_time(self, now: float) -> float:
        if self._shown:
            return math.inf
        if now >= self._answer_by:
            raise Failure(f"{self.info.name} does not answer. Try again.", Status.UNFINISHED)
        return self._answer_by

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
            checked_version(table)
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


async def knock(net: Network, found: FoundTable, role: Role) -> Link:
    info = table_info(found)
    try:
        return await net.join(found.endpoints, role, key=None if info.started else found.key)
    except Refused as refused:
        if refused.reason in (
            hello.RefusalReason.PASSWORD_WANTED,
            hello.RefusalReason.WRONG_PASSWORD,
        ):
            plan = Join(info) if role is Role.GUEST else Watch(info)
            raise PasswordWanted(str(refused), plan) from None
        if refused.reason is hello.RefusalReason.STARTED:
            raise refusal(Why.STARTED, info) from None
        raise
