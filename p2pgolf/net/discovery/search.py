"""Lists the tables nearby. An announcement can outlive its host, so each is asked in person."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace

import msgspec
import trio

from p2pgolf.crypto.keys import Identity
from p2pgolf.net import advice, limits
from p2pgolf.net.discovery import dnssd
from p2pgolf.net.discovery.dnssd import TABLE_COLUMNS, Announcement
from p2pgolf.net.endpoints import Endpoint, checked_interface
from p2pgolf.net.errors import ConnectFailed, NetError, Refused
from p2pgolf.net.links.dial import connect
from p2pgolf.net.links.handshake import LocalEnd, new_nonce
from p2pgolf.text import harmless, tidy_name
from p2pgolf.wire.hello import RefusalReason, Role, TableSummary

_LOOK_AGAIN = 2.0
_SLOW = 2.5  # a table counts as out of reach after this long, until it does answer
_POLL = 0.05


@dataclass(frozen=True)
class FoundTable:
    endpoints: list[Endpoint]  # first, one that answered
    key: bytes
    game: bytes | None
    locked: bool
    summary: TableSummary


@dataclass(frozen=True)
class UnreachableTable:
    """A table that is announced, but does not answer or speaks another version."""

    name: str
    endpoints: list[Endpoint]
    reason: str

    def __str__(self) -> str:
        return f'Found the table "{self.name}", but it is unreachable. {self.reason}'


@dataclass(frozen=True)
class NearbyTables:
    tables: list[FoundTable] = field(default_factory=list)
    unreachable: list[UnreachableTable] = field(default_factory=list)


async def query_table(
    endpoints: Iterable[Endpoint], interface: str | None, key: bytes | None = None
) -> FoundTable:
    """Asks about the table at these places. Raises ConnectFailed or Refused."""
    endpoints = list(endpoints)
    local = LocalEnd(Identity(new_nonce()), checked_interface(interface))
    pending = await connect(local, endpoints, Role.QUERY, [key] if key else [])
    pending.stream.close()
    listener_hello = pending.listener_hello
    if listener_hello.summary is None:
        raise Refused(RefusalReason.NO_TABLE)
    summary = msgspec.structs.replace(
        listener_hello.summary,
        name=tidy_name(listener_hello.summary.name, TABLE_COLUMNS),
        rules=tuple(map(harmless, listener_hello.summary.rules)),
        players=tuple(map(tidy_name, listener_hello.summary.players)),
    )
    endpoints = list(dict.fromkeys([pending.endpoint, *endpoints]))
    return FoundTable(
        endpoints, listener_hello.key, listener_hello.game, listener_hello.locked, summary
    )


async def find_tables(
    interface: str | None, wait: float, enough: Callable[[NearbyTables], bool] | None = None
) -> NearbyTables:
    """Browses for `wait` seconds, or until `enough` is satisfied.

    A table that is heard of in time is given a little longer to answer.
    """

    def changed(nearby: NearbyTables) -> None:
        if enough and enough(nearby):
            scope.cancel()

    async def keep_time() -> None:
        await trio.sleep(wait)
        late = survey.unanswered
        while late & survey.unanswered:
            await trio.sleep(_POLL)
        scope.cancel()

    survey = _Survey(interface, changed)
    await dnssd.load()
    with trio.CancelScope() as scope:
        await survey.run(keep_time)
    return survey.nearby()


async def watch_tables(interface: str | None, on_change: Callable[[NearbyTables], None]) -> None:
    """Tells `on_change` of each change to the tables nearby, until cancelled."""
    await _Survey(interface, on_change).run(trio.sleep_forever)


def nothing_found(nearby: NearbyTables) -> str:
    if nearby.unreachable:
        return str(nearby.unreachable[0])
    return f"No table found. {advice.NO_MULTICAST}"


class _Survey:
    """Follows every announcement, and keeps asking its table how things stand."""

    def __init__(self, interface: str | None, on_change: Callable[[NearbyTables], None]) -> None:
        self._interface = checked_interface(interface)
        self._on_change = on_change
        self._announcements: dict[str, Announcement] = {}
        self._followers: dict[str, trio.CancelScope] = {}
        self._results: dict[str, FoundTable | UnreachableTable | None] = {}
        self._told = NearbyTables()

    @property
    def unanswered(self) -> set[str]:
        return self._announcements.keys() - self._results.keys()

    async def run(self, alongside: Callable[[], Awaitable[object]]) -> None:
        failure = None
        async with trio.open_nursery() as self._nursery:
            self._nursery.start_soon(alongside)
            try:
                await dnssd.browse(self._interface, self._seen)
            except NetError as error:
                failure = error
            finally:
                self._nursery.cancel_scope.cancel()
        if failure:
            raise NetError(f"{failure} Use 'p2pgolf join ADDRESS', as on the host's screen.")

    def nearby(self) -> NearbyTables:
        """A started game is announced by each of its peers, and listed once."""
        tables: dict[bytes, FoundTable] = {}
        lost: dict[bytes, UnreachableTable] = {}
        answered: set[bytes] = set()
        for name, announcement in self._announcements.items():
            result = self._results.get(name)
            if isinstance(result, UnreachableTable):
                lost[announcement.game or announcement.key] = result
            elif result:
                answered |= {result.key, result.game or result.key}
                first = tables.setdefault(result.game or result.key, result)
                if result.game:  # only places that answered: the others may be another table's
                    known = [] if first is result else first.endpoints
                    endpoints = list(dict.fromkeys([*known, result.endpoints[0]]))
                    tables[result.game] = replace(first, endpoints=endpoints)
        return NearbyTables(
            sorted(tables.values(), key=lambda table: (table.summary.started, table.summary.name)),
            [table for which, table in lost.items() if which not in answered],
        )

    def _seen(self, name: str, announcement: Announcement | None) -> None:
        if self._nursery.cancel_scope.cancel_called:
            return
        if announcement is None or not any(endpoint.port for endpoint in announcement.endpoints):
            self._drop(name)
        elif name in self._announcements:
            more = set(announcement.endpoints) - set(self._announcements[name].endpoints)
            self._announcements[name] = announcement
            if more and not isinstance(self._results.get(name), FoundTable):
                # The first adapter to hear of a table may have no way to reach it.
                self._followers[name].cancel()
                self._start_following(name)
        elif len(self._announcements) < limits.ANNOUNCEMENTS or self._drop_a_dead_one():
            self._announcements[name] = announcement
            self._start_following(name)
            self._nursery.start_soon(self._mark_if_slow, name)

    def _start_following(self, name: str) -> None:
        self._followers[name] = trio.CancelScope()
        self._nursery.start_soon(self._follow, name, self._followers[name])

    def _drop(self, name: str) -> None:
        if self._announcements.pop(name, None):
            self._followers.pop(name).cancel()
            self._results.pop(name, None)
            self._tell()

    def _drop_a_dead_one(self) -> bool:
        for name, result in self._results.items():
            if not isinstance(result, FoundTable):
                self._drop(name)
                return True
        return False

    async def _follow(self, name: str, scope: trio.CancelScope) -> None:
        has_answered = False
        with scope:
            while not scope.cancel_called:
                announcement = self._announcements[name]
                result: FoundTable | UnreachableTable | None = None
                try:
                    result = await query_table(
                        announcement.endpoints, self._interface, announcement.key
                    )
                    has_answered = True
                except NetError as error:
                    # One that did answer has closed; one that says "no table" never opened.
                    outdated = isinstance(error, Refused) and error.reason is RefusalReason.VERSION
                    if outdated or (isinstance(error, ConnectFailed) and not has_answered):
                        result = UnreachableTable(
                            announcement.name, announcement.endpoints, str(error)
                        )
                if not scope.cancel_called:
                    self._results[name] = result
                    self._tell()
                await trio.sleep(_LOOK_AGAIN)

    async def _mark_if_slow(self, name: str) -> None:
        await trio.sleep(_SLOW)
        if name in self.unanswered:
            announcement = self._announcements[name]
            reason = f"{announcement.endpoints[0]} does not answer. {advice.for_error(None)}"
            self._results[name] = UnreachableTable(
                announcement.name, announcement.endpoints, reason
            )
            self._tell()

    def _tell(self) -> None:
        nearby = self.nearby()
        if nearby != self._told:
            self._told = nearby
            self._on_change(nearby)
