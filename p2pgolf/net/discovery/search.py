"""Lists the tables nearby. Each is queried, because an announcement can outlive its host."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

import trio

from p2pgolf.net import advice, limits
from p2pgolf.net.discovery.dnssd import Announcement
from p2pgolf.net.discovery.service import DISCOVERY, Discovery, FoundTable
from p2pgolf.net.endpoints import Endpoint, checked_interface
from p2pgolf.net.errors import ConnectFailed, NetError, Refused
from p2pgolf.wire.hello import RefusalReason

_QUERY_INTERVAL = 2.0  # Each table is queried again after this many seconds.
_ANSWER_TIME = 2.5  # A table counts as unreachable after this many seconds, until it answers.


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
    """The tables that have answered, and those that are announced but have not."""

    tables: list[FoundTable] = field(default_factory=list)
    unreachable: list[UnreachableTable] = field(default_factory=list)
    awaited: list[Announcement] = field(default_factory=list)  # These still have time to answer.


async def find_tables(
    interface: str | None,
    wait: float,
    enough: Callable[[NearbyTables], bool] | None = None,
    discovery: Discovery = DISCOVERY,
) -> NearbyTables:
    """Browses for `wait` seconds, or until `enough` is satisfied.

    A table that is heard of in time is given a little longer to answer.
    """

    def changed(nearby: NearbyTables) -> None:
        if enough and enough(nearby):
            scope.cancel()

    async def stop_after_wait() -> None:
        await trio.sleep(wait)
        await survey.wait_for_answers()
        scope.cancel()

    survey = _Survey(interface, changed, discovery, _QUERY_INTERVAL)
    await discovery.load()
    with trio.CancelScope() as scope:
        await survey.run(stop_after_wait)
    return survey.nearby()


async def watch_tables(
    interface: str | None,
    on_change: Callable[[NearbyTables], None],
    discovery: Discovery = DISCOVERY,
    interval: float = _QUERY_INTERVAL,
) -> None:
    """Tells `on_change` of each change to the tables nearby, until cancelled."""
    await _Survey(interface, on_change, discovery, interval).run(trio.sleep_forever)


def nothing_found(nearby: NearbyTables) -> str:
    """Returns the message for a search in which no table answered."""
    if nearby.unreachable:
        return str(nearby.unreachable[0])
    return f"No table found. {advice.for_no_table()}"


class _Survey:
    """Browses for announcements, and queries each announced table again and again."""

    def __init__(
        self,
        interface: str | None,
        on_change: Callable[[NearbyTables], None],
        discovery: Discovery,
        interval: float,
    ) -> None:
        self._discovery = discovery
        self._interval = interval
        self._interface = checked_interface(interface)
        self._on_change = on_change
        self._announcements: dict[str, Announcement] = {}
        self._followers: dict[str, trio.CancelScope] = {}
        self._results: dict[str, FoundTable | UnreachableTable | None] = {}
        self._reported = NearbyTables()
        self._updated = trio.lowlevel.ParkingLot()

    async def wait_for_answers(self) -> None:
        """Waits until each table announced so far has answered, failed or been withdrawn."""
        announced = set(self._announcements)
        while announced & self._unanswered():
            await self._updated.park()

    def _unanswered(self) -> set[str]:
        return self._announcements.keys() - self._results.keys()

    async def run(self, alongside: Callable[[], Awaitable[object]]) -> None:
        """Browses until cancelled, with `alongside` running as a second task."""
        failure = None
        async with trio.open_nursery() as self._nursery:
            self._nursery.start_soon(alongside)
            try:
                await self._discovery.browse(self._interface, self._seen)
            except NetError as error:
                failure = error
            finally:
                self._nursery.cancel_scope.cancel()
        if failure:
            raise NetError(f"{failure} Use 'p2pgolf join ADDRESS', as on the host's screen.")

    def nearby(self) -> NearbyTables:
        """Lists the results so far, with a started game once, though each peer announces it."""
        tables: dict[bytes, FoundTable] = {}
        unreachable: dict[bytes, UnreachableTable] = {}
        awaited: dict[bytes, Announcement] = {}
        answered: set[bytes] = set()
        for name, announcement in self._announcements.items():
            result = self._results.get(name)
            if name not in self._results:
                awaited[announcement.game or announcement.key] = announcement
            elif isinstance(result, UnreachableTable):
                unreachable[announcement.game or announcement.key] = result
            elif result:
                answered |= {result.key, result.game or result.key}
                first = tables.setdefault(result.game or result.key, result)
                # Only endpoints that answered are kept, because the rest may be another table's.
                if result.game:
                    known = [] if first is result else first.endpoints
                    endpoints = list(dict.fromkeys([*known, result.endpoints[0]]))
                    tables[result.game] = replace(first, endpoints=endpoints)
        return NearbyTables(
            sorted(tables.values(), key=lambda table: (table.summary.started, table.summary.name)),
            [table for which, table in unreachable.items() if which not in answered],
            [table for which, table in awaited.items() if which not in answered],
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
        elif len(self._announcements) < limits.ANNOUNCEMENTS or self._drop_one_that_failed():
            self._announcements[name] = announcement
            self._start_following(name)
            self._nursery.start_soon(self._mark_if_slow, name)
            self._report()

    def _start_following(self, name: str) -> None:
        self._followers[name] = trio.CancelScope()
        self._nursery.start_soon(self._follow, name, self._followers[name])

    def _drop(self, name: str) -> None:
        if self._announcements.pop(name, None):
            self._followers.pop(name).cancel()
            self._results.pop(name, None)
            self._report()

    def _drop_one_that_failed(self) -> bool:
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
                    result = await self._discovery.query(
                        announcement.endpoints, self._interface, announcement.key
                    )
                    has_answered = True
                except NetError as error:
                    # A table that stops answering has closed, so it is not called unreachable.
                    outdated = isinstance(error, Refused) and error.reason is RefusalReason.VERSION
                    if outdated or (isinstance(error, ConnectFailed) and not has_answered):
                        result = UnreachableTable(
                            announcement.name, announcement.endpoints, str(error)
                        )
                if not scope.cancel_called:
                    self._results[name] = result
                    self._report()
                await trio.sleep(self._interval)

    async def _mark_if_slow(self, name: str) -> None:
        await trio.sleep(_ANSWER_TIME)
        if name in self._unanswered():
            announcement = self._announcements[name]
            reason = f"{announcement.endpoints[0]} does not answer. {advice.for_error(None)}"
            self._results[name] = UnreachableTable(
                announcement.name, announcement.endpoints, reason
            )
            self._report()

    def _report(self) -> None:
        self._updated.unpark_all()
        nearby = self.nearby()
        if nearby != self._reported:
            self._reported = nearby
            self._on_change(nearby)
