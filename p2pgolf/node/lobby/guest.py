"""A guest's or a watcher's side of the lobby: waits for the table, and checks it."""

import math
from dataclasses import replace

import trio

from p2pgolf.crypto.keys import Identity
from p2pgolf.net.discovery.service import FoundTable
from p2pgolf.net.errors import Refused
from p2pgolf.net.events import DiscoveryOff, Linked, NetEvent, Received, Unlinked
from p2pgolf.net.links.link import Link
from p2pgolf.net.network import Network
from p2pgolf.node.context import NodeContext, Online
from p2pgolf.node.events import Seated, TableInfo
from p2pgolf.node.finding import table_info
from p2pgolf.node.lobby.waiting import WaitingRoom
from p2pgolf.node.plans import AlreadyStarted, Failure, Join, PasswordWanted, Status, Watch
from p2pgolf.session.events import Remarked
from p2pgolf.session.seating import Terms, check_proposal
from p2pgolf.session.versions import checked_version
from p2pgolf.text import distinct_names, harmless, tidy_name
from p2pgolf.wire.codec import Malformed, decode, encode
from p2pgolf.wire.hello import RefusalReason, Role
from p2pgolf.wire.lobby import (
    LobbyChat,
    LobbyFrame,
    Proposal,
    Seats,
    Sit,
    TurnedAway,
    TurnedAwayReason,
)
from p2pgolf.wire.table import Table, decode_table


class HostLost(Exception):
    """The link to the host closed, with no word of why."""


class GuestLobby(WaitingRoom):
    """Asks for a seat, and waits for a table that is as it was shown.

    A watcher waits here too; at a started table, only until it is sent the table.
    """

    def __init__(
        self, context: NodeContext, online: Online, identity: Identity, link: Link, info: TableInfo
    ) -> None:
        super().__init__(context)
        self._events, self.identity, self.link, self.info = online.events, identity, link, info
        self._names = (context.options.name, *context.options.companions)
        self._shown: Seats | None = None

    async def run(self) -> tuple[Table, list[NetEvent]]:
        """The table, and the link with whatever it has brought since, for the game to take over."""
        if self.link.role is Role.GUEST:
            self.link.send(encode(Sit(self._names, self.identity.nonce_hash)))
        self.context.tell(self.info)
        return await self.during(self._wait_for_table)

    def say(self, text: str) -> None:
        self.link.send(encode(LobbyChat(self._names[0], text)))

    async def _wait_for_table(self) -> tuple[Table, list[NetEvent]]:
        with trio.move_on_after(self.context.timing.answer) as first_answer:
            async for event in self._events:
                match event:
                    case Unlinked(link) if link is self.link:
                        raise HostLost
                    case Received(link, frames) if link is self.link:
                        for index, frame in enumerate(frames, 1):
                            if table := self._read(frame):
                                self.closed = True
                                return table, [Linked(link), Received(link, frames[index:])]
                    case DiscoveryOff(message):
                        self.context.notice(message)
                if self._shown:
                    first_answer.deadline = math.inf
        raise Failure(f"{self.info.name} does not answer. Try again.", Status.UNFINISHED)

    def _read(self, frame: bytes) -> Table | None:
        try:
            match decode(frame, LobbyFrame):
                case Seats(players, bots, yours) as seats:
                    ours = () if yours is None else tuple(range(yours, yours + len(self._names)))
                    highest = max([0, *bots, *ours])
                    if players != distinct_names(players) or highest >= len(players):
                        raise Malformed("its list of seats makes no sense")
                    self._shown = seats
                    self.context.tell(Seated(players, bots, yours, ours))
                case LobbyChat(name, text):
                    self.context.tell(Remarked(tidy_name(name), harmless(text)))
                case Proposal(encoded):
                    table = decode_table(encoded)
                    self._check(table)
                    return table
                case TurnedAway(why):
                    raise refusal(why, self.info)
        except Malformed as fault:
            message = f"{self.info.name} cannot be trusted: {fault}. Nothing was signed."
            raise Failure(message, Status.REFUSED) from None
        return None

    def _check(self, table: Table) -> None:
        if self.link.role is Role.WATCHER:
            checked_version(table)
            # After version 1 the peer may have sat down since the first table, which it shows.
            if table.peer_with(self.link.key) is None and table.version == 1:
                raise Malformed("the peer that showed it has no seat there")
        elif self._shown is None:
            raise Malformed("it never showed who is playing")
        else:
            terms = Terms(self.info.holes, self.info.rules, self.info.locked)
            check_proposal(
                table, self.identity, self.link.key, terms, self._shown, len(self._names)
            )


def refusal(why: TurnedAwayReason, table: TableInfo) -> Failure:
    match why:
        case TurnedAwayReason.STARTED:
            message = f"{table.name} has already started. You can follow it with p2pgolf watch."
            return AlreadyStarted(message, Watch(table))
        case TurnedAwayReason.FULL:
            return Failure(f"{table.name} is full. You can still watch it.", Status.REFUSED)
        case TurnedAwayReason.KICKED:
            return Failure(f"The host has taken your seat at {table.name} away.", Status.REFUSED)
        case TurnedAwayReason.CLOSED:
            return Failure(f"The host has left, so {table.name} is closed.", Status.UNFINISHED)


async def connect_to_host(net: Network, found: FoundTable, role: Role, plan: Join | Watch) -> Link:
    info = table_info(found)
    try:
        return await net.join(found.endpoints, role, key=None if info.started else found.key)
    except Refused as refused:
        if refused.reason in (RefusalReason.PASSWORD_WANTED, RefusalReason.WRONG_PASSWORD):
            raise PasswordWanted(str(refused), replace(plan, table=info)) from None
        if refused.reason is RefusalReason.STARTED:
            raise refusal(TurnedAwayReason.STARTED, info) from None
        raise
