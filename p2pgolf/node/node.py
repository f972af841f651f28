"""One running peer: follows a plan to a table, plays there, and goes on to any rematch."""

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from p2pgolf.crypto.errors import UnsafeLibrary
from p2pgolf.crypto.group import check_library
from p2pgolf.crypto.hashing import digest
from p2pgolf.crypto.keys import Identity
from p2pgolf.net.discovery.dnssd import TABLE_COLUMNS
from p2pgolf.net.discovery.service import FoundTable
from p2pgolf.net.endpoints import Endpoint, resolve
from p2pgolf.net.network import Network
from p2pgolf.node.commands import Command
from p2pgolf.node.desk import Desk, Sitting
from p2pgolf.node.events import TableInfo
from p2pgolf.node.finding import await_reopening, locate, net_failures, table_info
from p2pgolf.node.game import Game, Sequel
from p2pgolf.node.hosting import HostLobby
from p2pgolf.node.lobby import Left, Lobby
from p2pgolf.node.plans import (
    AlreadyStarted,
    Failure,
    Host,
    Join,
    Options,
    PasswordWanted,
    Plan,
    Resume,
    Solo,
    Status,
    Watch,
)
from p2pgolf.node.saved import choose_saved, saved_table
from p2pgolf.node.visiting import CutOff, GuestLobby, knock, refusal
from p2pgolf.session.events import Update
from p2pgolf.session.seating import Seating, Terms
from p2pgolf.store.files import DamagedFile, StoreError, check_writable
from p2pgolf.store.home import Home
from p2pgolf.store.journal import GameSummary, Journal
from p2pgolf.store.lock import InUse
from p2pgolf.text import tidy_name
from p2pgolf.wire.codec import encode
from p2pgolf.wire.hello import Role
from p2pgolf.wire.lobby import Why
from p2pgolf.wire.table import Table


@dataclass(frozen=True)
class _Return:
    """Going back to a host that we know, once it has moved on from `old_game`."""

    name: str
    places: list[Endpoint]
    role: Role
    old_game: bytes | None = None
    host_key: bytes | None = None  # finds the host if its address has changed


_Next = Plan | _Return | Status


class Node:
    """`submit` and `leave` are safe from any thread, at any time."""

    def __init__(self, plan: Plan, options: Options, show: Callable[[Update], None]) -> None:
        self._plan = plan
        self._options = options = replace(options, name=tidy_name(options.name))
        self._desk = Desk(options, Home(options.home), show)
        self._old_port: int | None = None  # a rematch keeps the last game's port and bots
        self._level = options.level

    @property
    def backlog(self) -> int:
        """How many commands are waiting to be carried out."""
        return len(self._desk.inbox.commands)

    def submit(self, command: Command | str) -> None:
        self._desk.inbox.submit(command)

    def leave(self) -> None:
        """Quits at once, whatever commands are still waiting."""
        self._desk.inbox.leave()

    async def run(self) -> int:
        """Gives the exit status, or raises Failure."""
        try:
            check_library()
            with net_failures():
                return await self._follow_plans()
        except Left:
            return Status.UNFINISHED
        except InUse as error:
            raise Failure(str(error), Status.REFUSED) from error
        except (StoreError, UnsafeLibrary) as error:
            raise Failure(str(error), Status.UNUSABLE) from error

    async def _follow_plans(self) -> Status:
        if isinstance(self._plan, Host | Solo):
            self._plan.check()
        if self._options.record:
            check_writable(self._options.record)
        self._desk.home.prepare()
        plan: _Next = self._plan
        try:
            while not isinstance(plan, Status):
                self._desk.inbox.open()
                plan = await self._follow(plan)
        except ExceptionGroup as group:
            error: Exception = group
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            raise error from error.__cause__
        return plan

    async def _follow(self, plan: Plan | _Return) -> _Next:
        desk, interface = self._desk, self._options.interface
        match plan:
            case Solo():
                return await self._solo(plan)
            case Host():
                return await self._host(plan)
            case Resume():
                return await self._resume(plan)
            case Join() | Watch():
                found = await Lobby(desk).during(partial(locate, plan, interface))
                return await self._visit(
                    found, Role.GUEST if isinstance(plan, Join) else Role.WATCHER
                )
            case _Return(name, places, role, old_game, host_key):
                known = (name, places, old_game, interface, host_key, self._options.name)
                reopening = partial(await_reopening, *known)
                return await self._visit(await Lobby(desk).during(reopening), role)

    async def _solo(self, plan: Solo) -> _Next:
        seeded = plan.seed is not None
        identity = Identity(digest("solo", f"{plan.seed}".encode())) if seeded else _new_identity()
        table = self._seating(identity, Terms(plan.holes, plan.rules), plan.bots).table()
        return await self._sit("Solo", table, identity, None, seeded)

    async def _host(self, plan: Host) -> _Next:
        identity, options = _new_identity(), self._options
        name = tidy_name(plan.table or f"{options.name}'s table", TABLE_COLUMNS)
        terms = Terms(plan.holes, plan.rules, locked=bool(options.password))
        seating = self._seating(identity, terms, plan.bots, plan.players)
        async with self._desk.online(identity, old_port=self._old_port) as net:
            table = await HostLobby(self._desk, net, name, seating).run()
            return await self._sit(name, table, identity, net, size=plan.players)

    def _seating(self, host: Identity, terms: Terms, bots: int, size: int | None = None) -> Seating:
        seating = Seating(host, self._options.name, terms, size)
        for _ in range(bots):
            seating.add_bot()
        return seating

    async def _visit(self, found: FoundTable, role: Role) -> _Next:
        identity, info = _new_identity(), table_info(found)
        if info.started and role is Role.GUEST:
            return self._own_seat(found, info)
        async with self._desk.online(identity, listen=role is Role.GUEST) as net:
            link = await Lobby(self._desk).during(partial(knock, net, found, role))
            try:
                table = await GuestLobby(self._desk, identity, link, info).run()
            except CutOff:
                self._desk.notice(f"Lost touch with {info.name}. Looking for it again.")
                return _Return(info.name, found.endpoints, role, host_key=link.key)
            if role is Role.GUEST:
                return await self._sit(info.name, table, identity, net)
            return await self._play(Sitting(info.name, table, identity, None, net))

    def _own_seat(self, found: FoundTable, info: TableInfo) -> Resume:
        """At a table that has started, `join` can only take again a seat that we had there."""
        game, name = found.game.hex() if found.game else "", self._options.name.casefold()
        for saved in self._desk.home.unfinished():
            if saved.game == game and saved.players[saved.seat].casefold() == name:
                if not self._options.piped:
                    return Resume(saved.id, at=tuple(map(str, found.endpoints)))
                advice = f"To take your seat again, run p2pgolf resume --at {found.endpoints[0]}"
                raise AlreadyStarted(f"{info.name} has already started. {advice}", Watch(info))
        raise refusal(Why.STARTED, info)

    async def _sit(
        self,
        name: str,
        table: Table,
        identity: Identity,
        net: Network | None,
        seeded: bool = False,
        size: int | None = None,
    ) -> _Next:
        """The secret and the table reach the disk before the table is signed."""
        home = self._desk.home
        seat = table.seat_of([peer.key for peer in table.peers].index(identity.key))
        label = GameSummary(table.game.hex(), name, table.names, seat, table.holes)
        label = replace(label, solo=net is None, seeded=seeded, level=self._level)
        path = home.journal_path(home.new_id(table.game))
        with closing(Journal.create(path, identity.secret, encode(table), label)) as journal:
            return await self._play(Sitting(name, table, identity, journal, net), size)

    async def _resume(self, plan: Resume) -> _Next:
        home = self._desk.home
        path = home.journal_path(choose_saved(home, plan, self._options.name).id)
        journal, saved = Journal.open(path)
        with closing(journal):
            table = saved_table(journal)
            self._level = plan.level or journal.summary.level
            journal.update_summary(level=self._level)
            identity = Identity(journal.secret)
            sitting = Sitting(journal.summary.table, table, identity, journal, None, saved)
            if journal.summary.solo:
                return await self._play(sitting)
            old_port = next((port for _, port in journal.addresses().get(identity.key, [])), None)
            places = [place for address in plan.at for place in await resolve(address)]
            async with self._desk.online(identity, old_port=old_port) as net:
                for peer in table.peers:
                    # A peer that has moved mostly keeps its port, which may not be the usual one.
                    ports = [port for _, port in journal.addresses().get(peer.key, [])[:1]]
                    moved = [Endpoint(place.address, port) for place in places for port in ports]
                    net.add_endpoints(peer.key, [*places, *moved])
                return await self._play(replace(sitting, net=net))

    async def _play(self, sitting: Sitting, size: int | None = None) -> _Next:
        try:
            ending = await Game(self._desk, sitting).run()
        except DamagedFile:
            raise
        except StoreError as error:
            advice = "Nothing unsaved was sent. Once that is mended, run p2pgolf resume."
            message = f"{error} {advice}" if sitting.journal else str(error)
            raise Failure(message, Status.UNFINISHED) from error
        return ending if isinstance(ending, Status) else self._sequel(ending, sitting, size)

    def _sequel(self, sequel: Sequel, sitting: Sitting, size: int | None) -> Plan | _Return:
        table, net, notice = sitting.table, sitting.net, self._desk.notice
        bots, rules = len(table.seats) - len(table.peers), table.house_rules
        if net is None:
            return Solo(bots, table.holes, rules)
        if sequel is Sequel.REWATCHING:
            notice("The player we were following was dropped, so the game is checked afresh.")
            others = [peer.key for peer in table.peers if peer.key not in net.links]
            places = [place for key in others for place in net.endpoints_of(key)]
            return _Return(sitting.name, places, Role.WATCHER)
        if sequel is Sequel.RESEATING:
            notice("A player was lost before signing the table, so everyone sits down again.")
        if sitting.hosting:
            self._old_port = net.port
            size = size if sequel is Sequel.RESEATING else None
            plan = Host(sitting.name, size, bots, table.holes, rules)
            if table.locked and not self._options.password:
                raise PasswordWanted("The rematch needs a password, as the game had.", plan)
            return plan
        if sequel is Sequel.REMATCH:
            notice(f"Waiting for {table.names[0]} to open the rematch.")
        role = Role.GUEST if sitting.journal or sequel is Sequel.REMATCH else Role.WATCHER
        host_key = table.peers[0].key
        return _Return(sitting.name, net.endpoints_of(host_key), role, table.game, host_key)


def _new_identity() -> Identity:
    return Identity(os.urandom(32))
