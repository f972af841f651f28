"""One running peer: follows a plan to a table, plays there, and goes on to any rematch."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial

import trio

from p2pgolf.crypto.group import check_library
from p2pgolf.crypto.hashing import digest
from p2pgolf.crypto.keys import Identity
from p2pgolf.net.discovery.dnssd import TABLE_COLUMNS
from p2pgolf.net.discovery.service import DISCOVERY, Discovery, FoundTable
from p2pgolf.net.endpoints import Endpoint, resolve
from p2pgolf.node.commands import Command
from p2pgolf.node.context import GameSetup, NodeContext, Timing
from p2pgolf.node.failures import PlayerLeft, as_failure, interrupted_by_disk
from p2pgolf.node.finding import await_reopening, locate, table_info
from p2pgolf.node.game.loop import GameLoop, NextStage
from p2pgolf.node.lobby.guest import GuestLobby, HostLost, connect_to_host, refusal
from p2pgolf.node.lobby.host import HostLobby
from p2pgolf.node.lobby.waiting import WaitingRoom
from p2pgolf.node.plans import (
    AlreadyStarted,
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
from p2pgolf.session.events import Update
from p2pgolf.session.seating import Seating, Terms
from p2pgolf.store.files import check_writable
from p2pgolf.store.journal import GameSummary, Journal
from p2pgolf.text import tidy_name
from p2pgolf.wire.codec import encode
from p2pgolf.wire.hello import Role
from p2pgolf.wire.lobby import TurnedAwayReason

_on_thread = trio.to_thread.run_sync  # Whatever waits for the disk goes through this.


@dataclass(frozen=True)
class _Rejoin:
    """The plan of going back to a host that we know, once it has moved on from `old_game`."""

    name: str
    endpoints: list[Endpoint]
    role: Role
    old_game: bytes | None = None
    host_key: bytes | None = None  # It finds the host if its address has changed.


_Next = Plan | _Rejoin | Status


class Node:
    """A peer that carries out a plan, and passes each `Update` to `show`.

    `submit` and `leave` are safe from any thread, at any time. `timing` and `discovery` are for
    tests, and are no part of the public API.
    """

    def __init__(
        self,
        plan: Plan,
        options: Options,
        show: Callable[[Update], None],
        timing: Timing | None = None,
        discovery: Discovery = DISCOVERY,
    ) -> None:
        self._plan = plan
        self._options = options = replace(options, name=tidy_name(options.name))
        self._context = NodeContext(options, show, timing or Timing(), discovery)
        # A rematch keeps the last game's port, and its bots' level.
        self._old_port: int | None = None
        self._level = options.level

    @property
    def backlog(self) -> int:
        """How many commands are waiting to be carried out."""
        return len(self._context.commands)

    def submit(self, command: Command | str) -> None:
        self._context.commands.submit(command)

    def leave(self) -> None:
        """Quits at once, whatever commands are still waiting."""
        self._context.commands.leave()

    async def run(self) -> int:
        """Gives the exit status, or raises Failure."""
        self._context.commands.attach()
        plan: _Next = self._plan
        try:
            with as_failure():
                await self._prepare()
                while not isinstance(plan, Status):
                    plan = await self._follow(plan)
        except PlayerLeft:
            return Status.UNFINISHED
        return plan

    async def _prepare(self) -> None:
        check_library()
        if isinstance(self._plan, Host | Solo):
            self._plan.check()
        if self._options.record:
            await _on_thread(check_writable, self._options.record)
        await _on_thread(self._context.home.prepare)

    async def _follow(self, plan: Plan | _Rejoin) -> _Next:
        context, interface = self._context, self._options.interface
        how = context.discovery, context.timing.search
        match plan:
            case Solo():
                return await self._solo(plan)
            case Host():
                return await self._host(plan)
            case Resume():
                return await self._resume(plan)
            case Join() | Watch():
                role = Role.GUEST if isinstance(plan, Join) else Role.WATCHER
                search = partial(locate, plan, interface, *how)
            case _Rejoin(name, endpoints, role, old_game, host_key):
                known = name, endpoints, old_game, interface, host_key, self._options.name
                search = partial(await_reopening, *known, *how)
        return await self._join(await WaitingRoom(context).during(search), role)

    # Getting to a table.

    async def _solo(self, plan: Solo) -> _Next:
        seeded = plan.seed is not None
        identity = Identity(digest("solo", f"{plan.seed}".encode())) if seeded else _new_identity()
        table = self._seating(identity, Terms(plan.holes, plan.rules), plan.bots).table()
        return await self._sit(GameSetup("Solo", table, identity, None, None), seeded)

    async def _host(self, plan: Host) -> _Next:
        identity, options = _new_identity(), self._options
        name = tidy_name(plan.table or f"{options.name}'s table", TABLE_COLUMNS)
        terms = Terms(plan.holes, plan.rules, locked=bool(options.password))
        seating = self._seating(identity, terms, plan.bots, plan.players)
        async with self._context.online(identity, old_port=self._old_port) as online:
            table, links = await HostLobby(self._context, online, name, seating).run()
            setup = GameSetup(name, table, identity, None, online, links)
            return await self._sit(setup, size=plan.players)

    def _seating(self, host: Identity, terms: Terms, bots: int, size: int | None = None) -> Seating:
        seating = Seating(host, self._options.name, terms, size)
        for _ in range(bots):
            seating.add_bot()
        return seating

    async def _join(self, found: FoundTable, role: Role) -> _Next:
        context, identity, info = self._context, _new_identity(), table_info(found)
        if info.started and role is Role.GUEST:
            return await self._own_seat(found)
        async with context.online(identity, listen=role is Role.GUEST) as online:
            connect = partial(connect_to_host, online.net, found, role)
            link = await WaitingRoom(context).during(connect)
            try:
                table, events = await GuestLobby(context, online, identity, link, info).run()
            except HostLost:
                context.notice(f"Lost touch with {info.name}. Looking for it again.")
                return _Rejoin(info.name, found.endpoints, role, host_key=link.key)
            setup = GameSetup(info.name, table, identity, None, online, events)
            return await (self._sit(setup) if role is Role.GUEST else self._play(setup))

    async def _own_seat(self, found: FoundTable) -> Resume:
        """At a table that has started, `join` can only take again a seat that we had there."""
        game, name = found.game.hex() if found.game else "", self._options.name.casefold()
        info = table_info(found)
        for saved in await _on_thread(self._context.home.unfinished):
            if saved.game == game and saved.players[saved.seat].casefold() == name:
                if not self._context.policy.commands_wait:
                    return Resume(saved.id, at=tuple(map(str, found.endpoints)))
                advice = f"To take your seat again, run p2pgolf resume --at {found.endpoints[0]}"
                raise AlreadyStarted(f"{info.name} has already started. {advice}", Watch(info))
        raise refusal(TurnedAwayReason.STARTED, info)

    async def _sit(self, setup: GameSetup, seeded: bool = False, size: int | None = None) -> _Next:
        """The secret and the table reach the disk before the table is signed."""
        home, table, identity = self._context.home, setup.table, setup.identity
        seat = table.seat_of([peer.key for peer in table.peers].index(identity.key))
        summary = GameSummary(table.game.hex(), setup.name, table.names, seat, table.holes)
        summary = replace(summary, solo=setup.online is None, seeded=seeded, level=self._level)
        path = home.journal_path(home.new_id(table.game))
        journal = await _on_thread(Journal.create, path, identity.secret, encode(table), summary)
        async with _closing(journal):
            return await self._play(replace(setup, journal=journal), size)

    async def _resume(self, plan: Resume) -> _Next:
        home = self._context.home
        chosen = await _on_thread(choose_saved, home, plan, self._options.name)
        journal, saved = await _on_thread(Journal.open, home.journal_path(chosen.id))
        async with _closing(journal):
            table, identity = await _on_thread(saved_table, journal), Identity(journal.secret)
            self._level = plan.level or journal.summary.level
            await _on_thread(partial(journal.update_summary, level=self._level))
            setup = GameSetup(journal.summary.table, table, identity, journal, None, saved=saved)
            if journal.summary.solo:
                return await self._play(setup)
            known = await _on_thread(journal.addresses)
            ports = {key: port for key, endpoints in known.items() for _, port in endpoints[:1]}
            given = [endpoint for address in plan.at for endpoint in await resolve(address)]
            async with self._context.online(identity, old_port=ports.get(identity.key)) as online:
                for peer in table.peers:
                    # A peer that has moved mostly keeps its port, which may not be the usual one.
                    moved = [it._replace(port=ports.get(peer.key, it.port)) for it in given]
                    online.net.add_endpoints(peer.key, [*given, *moved])
                return await self._play(replace(setup, online=online))

    # Playing there, and what follows.

    async def _play(self, setup: GameSetup, size: int | None = None) -> _Next:
        with interrupted_by_disk(resumable=setup.journal is not None):
            ending = await GameLoop(self._context, setup).run()
        return ending if isinstance(ending, Status) else self._next_plan(ending, setup, size)

    def _next_plan(self, stage: NextStage, setup: GameSetup, size: int | None) -> Plan | _Rejoin:
        table, notice = setup.table, self._context.notice
        bots, rules = len(table.seats) - len(table.peers), table.house_rules
        if setup.online is None:
            return Solo(bots, table.holes, rules)
        net = setup.online.net
        if stage is NextStage.WATCH_AGAIN:
            notice("The player we were following was dropped, so the game is checked afresh.")
            others = [peer.key for peer in table.peers if peer.key not in net.links]
            endpoints = [endpoint for key in others for endpoint in net.endpoints_of(key)]
            return _Rejoin(setup.name, endpoints, Role.WATCHER)
        if stage is NextStage.SIT_AGAIN:
            notice("A player was lost before signing the table, so everyone sits down again.")
        if setup.hosting:
            self._old_port = net.port
            size = size if stage is NextStage.SIT_AGAIN else None
            plan = Host(setup.name, size, bots, table.holes, rules)
            if table.locked and not self._options.password:
                raise PasswordWanted("The rematch needs a password, as the game had.", plan)
            return plan
        if stage is NextStage.REMATCH:
            notice(f"Waiting for {table.names[0]} to open the rematch.")
        role = Role.GUEST if setup.journal or stage is NextStage.REMATCH else Role.WATCHER
        host_key = table.peers[0].key
        return _Rejoin(setup.name, net.endpoints_of(host_key), role, table.game, host_key)


def _new_identity() -> Identity:
    return Identity(os.urandom(32))


@asynccontextmanager
async def _closing(journal: Journal) -> AsyncIterator[None]:
    try:
        yield
    finally:
        with trio.CancelScope(shield=True):
            await _on_thread(journal.close)
