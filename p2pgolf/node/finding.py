"""Finds the table that a player has named, and finds a lost host again."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import trio

from p2pgolf.net.discovery import search
from p2pgolf.net.discovery.dnssd import Announcement
from p2pgolf.net.discovery.naming import TypedName
from p2pgolf.net.discovery.search import NearbyTables
from p2pgolf.net.discovery.service import DISCOVERY, Discovery, FoundTable
from p2pgolf.net.endpoints import Endpoint, looks_like_address, resolve
from p2pgolf.net.errors import ConnectFailed, NetError, NotListening, Refused
from p2pgolf.node.events import TableInfo
from p2pgolf.node.failures import as_failure
from p2pgolf.node.plans import Ambiguous, Failure, Join, Plan, Status, Watch
from p2pgolf.rules.house import parse_rules
from p2pgolf.session.versions import VERSIONS
from p2pgolf.wire.hello import RefusalReason
from p2pgolf.wire.table import Holder


@dataclass(frozen=True)
class SearchWaits:
    """How many seconds each part of a search for a table or a host takes."""

    search: float = 8.0  # A search by name gives up after this long.
    unreachable: float = 7.0  # It takes this much longer if a match is announced but silent.
    # Once one table matches, a second has this long to answer: for a whole name, and otherwise.
    second_exact_match: float = 0.3
    second_loose_match: float = 1.0
    before_lookup: float = 1.0  # Most names are a table's, and need not go to the name server.
    between_queries: float = 0.5  # A lost host is queried this often.
    reopening: float = 4.0  # A host that is between two tables answers nobody for a moment.
    lost_host: float = 30.0  # This lets a host join another Wi-Fi network and get an address.
    old_seat: float = 4.0  # A host can notice a dead link about 3 s later than its guest does.


SEARCH_WAITS = SearchWaits()


async def find_tables(
    interface: str | None, wait: float = 2.0, discovery: Discovery = DISCOVERY
) -> list[TableInfo]:
    """Lists the tables nearby. If none answers, raises a Failure that says why."""
    with as_failure():
        nearby = await search.find_tables(interface, wait, discovery=discovery)
    if tables := _listed(nearby):
        return tables
    raise Failure(search.nothing_found(nearby), Status.UNFINISHED)


async def follow_tables(
    interface: str | None,
    changed: Callable[[list[TableInfo]], None],
    discovery: Discovery = DISCOVERY,
) -> None:
    """Passes the list of tables nearby to `changed` whenever it changes, until cancelled."""
    with as_failure():
        await search.watch_tables(interface, lambda nearby: changed(_listed(nearby)), discovery)


def _listed(nearby: NearbyTables) -> list[TableInfo]:
    tables = []
    for found in nearby.tables:
        with suppress(Failure):
            tables.append(table_info(found))
    return tables


def table_info(found: FoundTable) -> TableInfo:
    summary, port = found.summary, found.endpoints[0].port
    if summary.version not in VERSIONS:
        message = f"{summary.name} plays a version that this p2pgolf does not know. Upgrade it."
        raise Failure(message, Status.REFUSED)
    try:
        rules = parse_rules(summary.rules)
    except ValueError:
        message = f"{summary.name} has a house rule that this p2pgolf does not know. Upgrade it."
        raise Failure(message, Status.REFUSED) from None
    addresses = tuple(endpoint.address for endpoint in found.endpoints if endpoint.port == port)
    return TableInfo(
        name=summary.name,
        addresses=addresses,
        port=port,
        holes=summary.holes,
        rules=rules,
        locked=found.locked,
        started=summary.started,
        players=summary.players,
        seats=summary.seats,
        bots=summary.seats_held_by(Holder.BOT),
        stand_ins=summary.seats_held_by(Holder.STAND_IN),
        empty=summary.seats_held_by(Holder.NOBODY),
    )


async def locate(
    plan: Join | Watch,
    interface: str | None,
    discovery: Discovery = DISCOVERY,
    waits: SearchWaits = SEARCH_WAITS,
) -> FoundTable:
    """Finds the one table that the plan names. Raises Ambiguous, Failure or NetError."""
    target = plan.table
    if isinstance(target, TableInfo):
        endpoints = [Endpoint(address, target.port) for address in target.addresses]
        found = await discovery.query(endpoints, interface)
        now = table_info(found)
        if (now.holes, now.rules, now.locked) != (target.holes, target.rules, target.locked):
            raise Failure(f"{target.name} has changed its game. Look again.", Status.UNFINISHED)
        return found
    if target and looks_like_address(target):
        return await discovery.query(await resolve(target), interface)
    name = TypedName(target)
    nearby = await _search(plan, name, interface, discovery, waits)
    match _fitting(plan, name, nearby):
        case [found]:
            return found
        case []:
            if isinstance(name.computer_error, Refused):
                raise name.computer_error
            raise Failure(name.explain_no_match(nearby), Status.UNFINISHED)
        case several:
            raise _ambiguity(plan, [table_info(found) for found in several])


async def _search(
    plan: Join | Watch,
    name: TypedName,
    interface: str | None,
    discovery: Discovery,
    waits: SearchWaits,
) -> NearbyTables:
    latest = NearbyTables()
    discovery_error: NetError | None = None

    def changed(nearby: NearbyTables) -> None:
        nonlocal latest
        latest = nearby
        if tables := _fitting(plan, name, nearby):
            exact = name.is_whole_name(tables[0].summary.name)
            grace = waits.second_exact_match if exact else waits.second_loose_match
            choice.deadline = min(choice.deadline, trio.current_time() + grace)
        else:  # The match has closed, or a table with the whole name has been announced.
            choice.deadline = math.inf
        matches = name.among(nearby)
        silent = matches.unreachable or matches.awaited
        overall.deadline = usual_end + (waits.unreachable if silent else 0)

    async def try_as_a_computer() -> None:
        await trio.sleep(waits.before_lookup)
        if not _fitting(plan, name, latest):
            await name.look_up_computer(interface, discovery)
            changed(latest)

    await discovery.load()
    usual_end = trio.current_time() + waits.search
    with trio.move_on_at(usual_end) as overall, trio.CancelScope() as choice:
        async with trio.open_nursery() as nursery:
            if name.may_be_a_computer(interface):
                nursery.start_soon(try_as_a_computer)
            try:
                await search.watch_tables(interface, changed, discovery)
            except NetError as error:  # A computer's name works without discovery.
                discovery_error = error
    if discovery_error and not _fitting(plan, name, latest) and not name.computer_error:
        raise discovery_error
    return latest


def _fitting(plan: Join | Watch, name: TypedName, nearby: NearbyTables) -> list[FoundTable]:
    """Selects the matching tables. For `join`, those that have not started take precedence."""
    tables = name.among(nearby).tables
    waiting = [found for found in tables if not found.summary.started]
    return waiting if waiting and isinstance(plan, Join) else tables


def _ambiguity(plan: Join | Watch, tables: list[TableInfo]) -> Ambiguous:
    labels = [f"{table.name} at {table.addresses[0]}:{table.port}" for table in tables]
    choices: list[tuple[str, Plan]] = [
        (f"{label}, with {', '.join(table.players)}", replace(plan, table=table))
        for label, table in zip(labels, tables, strict=True)
    ]
    listed = "; ".join(labels[:6])
    return Ambiguous(f"Several tables fit: {listed}. Give one's name or address.", choices)


async def await_reopening(
    name: str,
    endpoints: list[Endpoint],
    old_game: bytes | None,
    interface: str | None,
    host_key: bytes | None = None,
    player: str = "",
    discovery: Discovery = DISCOVERY,
    waits: SearchWaits = SEARCH_WAITS,
) -> FoundTable:
    """Finds a known host again, and waits for as long as it is still playing `old_game`.

    The host is looked for at its old endpoints, and wherever `host_key` is announced.
    """
    return await _HostSearch(
        name, endpoints, old_game, interface, host_key, player, discovery, waits
    ).run()


@dataclass
class _HostSearch:
    """The state of one call of `await_reopening`."""

    name: str
    endpoints: list[Endpoint]
    old_game: bytes | None
    interface: str | None
    host_key: bytes | None
    player: str
    discovery: Discovery
    waits: SearchWaits
    _announced: list[Endpoint] = field(default_factory=list)
    _result: FoundTable | Refused | None = None
    _closed: bool = False  # Whether the old address answers, but not as this table.

    async def run(self) -> FoundTable:
        self._began = self._answered = trio.current_time()
        async with trio.open_nursery() as nursery:
            self._scope = nursery.cancel_scope
            self._set_deadline()
            nursery.start_soon(self._query_old_endpoints)
            if self.host_key:
                nursery.start_soon(self._browse)
                nursery.start_soon(self._query_announced_endpoints)
        if isinstance(self._result, Refused):
            raise self._result
        if self._result is None:
            raise Failure(self._why_not_found(), Status.UNFINISHED)
        return self._result

    async def _query_old_endpoints(self) -> None:
        """Accepts any key, because a host opens each new table under a new one."""
        while True:
            await trio.sleep(self.waits.between_queries)
            try:
                found = await self.discovery.query(self.endpoints, self.interface)
            except Refused as refusal:
                self._closed = refusal.reason is RefusalReason.NO_TABLE
                if refusal.reason not in (RefusalReason.NO_TABLE, RefusalReason.BUSY):
                    self._finish(refusal)
            except ConnectFailed as error:
                self._closed = isinstance(error, NotListening)
            else:
                self._closed = found.summary.name != self.name
                if not self._closed:
                    self._consider(found)
            self._set_deadline()

    async def _browse(self) -> None:
        def seen(_: str, announcement: Announcement | None) -> None:
            if announcement and announcement.key == self.host_key:
                self._announced = announcement.endpoints

        with suppress(NetError):  # Without discovery, the old endpoints may still answer.
            await self.discovery.browse(self.interface, seen)

    async def _query_announced_endpoints(self) -> None:
        """Accepts only the host's key, because anyone can make an announcement."""
        while True:
            await trio.sleep(self.waits.between_queries)
            if not set(self._announced) <= set(self.endpoints):
                with suppress(NetError):
                    found = await self.discovery.query(
                        self._announced, self.interface, self.host_key
                    )
                    self.endpoints = found.endpoints
                    self._consider(found)
                    self._set_deadline()

    def _consider(self, found: FoundTable) -> None:
        self._answered = trio.current_time()
        if found.summary.started:
            ready = found.game != self.old_game
        else:
            ready = not self._may_hold_our_old_seat(found)
        if ready:
            self._finish(found)

    def _may_hold_our_old_seat(self, found: FoundTable) -> bool:
        """Whether our dead link may still hold a seat.

        Taking a second seat could then fill the table, and start its game.
        """
        return (
            found.key == self.host_key
            and self.player.casefold() in map(str.casefold, found.summary.players)
            and trio.current_time() - self._began < self.waits.old_seat
        )

    def _finish(self, result: FoundTable | Refused) -> None:
        self._result = self._result or result
        self._scope.cancel()

    def _set_deadline(self) -> None:
        patience = self.waits.reopening if self._closed else self.waits.lost_host
        nowhere_to_look = not self.endpoints and not self.host_key
        self._scope.deadline = self._answered + (0 if nowhere_to_look else patience)

    def _why_not_found(self) -> str:
        if self._closed:
            return (
                f"{self.name} is no longer at {self.endpoints[0]}, and was not found elsewhere. "
                "If the host has left, one of you can host a table. If not, join again."
            )
        return (
            f"{self.name} does not answer, and was not found at any other address. Its host may "
            "be asleep, switched off or on another network. If the table is still open, use "
            "'p2pgolf join ADDRESS' with the address on the host's screen."
        )
