"""Lists the tables nearby. An announcement can outlive its host, so each is asked in person."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace

import msgspec
import trio

from p2pgolf.crypto.keys import Identity
from p2pgolf.net import advice, discovery, limits
from p2pgolf.net.dialling import reach
from p2pgolf.net.discovery import TABLE_COLUMNS, Sighting
from p2pgolf.net.errors import NetError, Refused, Unreachable
from p2pgolf.net.handshake import Us, new_nonce
from p2pgolf.net.places import Place, checked_interface
from p2pgolf.text import harmless, tidy_name
from p2pgolf.wire.hello import Poster, Role, Why

_LOOK_AGAIN = 2.0
_SLOW = 2.5  # a table counts as out of reach after this long, until it does answer
_POLL = 0.05


@dataclass(frozen=True)
class Found:
    places: list[Place]  # first, one that answered
    key: bytes
    game: bytes | None
    locked: bool
    poster: Poster


@dataclass(frozen=True)
class OutOfReach:
    """A table that is announced, but does not answer or speaks another version."""

    name: str
    places: list[Place]
    reason: str

    def __str__(self) -> str:
        return f'Found the table "{self.name}", but it is unreachable. {self.reason}'


@dataclass(frozen=True)
class Nearby:
    tables: list[Found] = field(default_factory=list)
    unreachable: list[OutOfReach] = field(default_factory=list)


async def look(places: Iterable[Place], interface: str | None, key: bytes | None = None) -> Found:
    """Asks about the table at these places. Raises Unreachable or Refused."""
    places = list(places)
    us = Us(Identity(new_nonce()), checked_interface(interface))
    call = await reach(us, places, Role.LOOKER, [key] if key else [])
    call.stream.close()
    answer = call.answer
    if answer.poster is None:
        raise Refused(Why.NO_TABLE)
    poster = msgspec.structs.replace(
        answer.poster,
        name=tidy_name(answer.poster.name, TABLE_COLUMNS),
        rules=tuple(map(harmless, answer.poster.rules)),
        players=tuple(map(tidy_name, answer.poster.players)),
    )
    places = list(dict.fromkeys([call.place, *places]))
    return Found(places, answer.key, answer.game, answer.locked, poster)


async def find_tables(
    interface: str | None, wait: float, enough: Callable[[Nearby], bool] | None = None
) -> Nearby:
    """Browses for `wait` seconds, or until `enough` is satisfied.

    A table that is heard of in time is given a little longer to answer.
    """

    def changed(nearby: Nearby) -> None:
        if enough and enough(nearby):
            scope.cancel()

    async def keep_time() -> None:
        await trio.sleep(wait)
        late = survey.unanswered
        while late & survey.unanswered:
            await trio.sleep(_POLL)
        scope.cancel()

    survey = _Survey(interface, changed)
    await discovery.load()
    with trio.CancelScope() as scope:
        await survey.run(keep_time)
    return survey.nearby()


async def watch_tables(interface: str | None, on_change: Callable[[Nearby], None]) -> None:
    """Tells `on_change` of each change to the tables nearby, until cancelled."""
    await _Survey(interface, on_change).run(trio.sleep_forever)


def nothing_found(nearby: Nearby) -> str:
    if nearby.unreachable:
        return str(nearby.unreachable[0])
    return f"No table found. {advice.NO_MULTICAST}"


class _Survey:
    """Follows every announcement, and keeps asking its table how things stand."""

    def __init__(self, interface: str | None, on_change: Callable[[Nearby], None]) -> None:
        self._interface = checked_interface(interface)
        self._on_change = on_change
        self._sightings: dict[str, Sighting] = {}
        self._followers: dict[str, trio.CancelScope] = {}
        self._results: dict[str, Found | OutOfReach | None] = {}
        self._told = Nearby()

    @property
    def unanswered(self) -> set[str]:
        return self._sightings.keys() - self._results.keys()

    async def run(self, alongside: Callable[[], Awaitable[object]]) -> None:
        failure = None
        async with trio.open_nursery() as self._nursery:
            self._nursery.start_soon(alongside)
            try:
                await discovery.browse(self._interface, self._seen)
            except NetError as error:
                failure = error
            finally:
                self._nursery.cancel_scope.cancel()
        if failure:
            raise NetError(f"{failure} Use 'p2pgolf join ADDRESS', as on the host's screen.")

    def nearby(self) -> Nearby:
        """A started game is announced by each of its peers, and listed once."""
        tables: dict[bytes, Found] = {}
        lost: dict[bytes, OutOfReach] = {}
        answered: set[bytes] = set()
        for name, sighting in self._sightings.items():
            result = self._results.get(name)
            if isinstance(result, OutOfReach):
                lost[sighting.game or sighting.key] = result
            elif result:
                answered |= {result.key, result.game or result.key}
                first = tables.setdefault(result.game or result.key, result)
                if result.game:  # only places that answered: the others may be another table's
                    known = [] if first is result else first.places
                    places = list(dict.fromkeys([*known, result.places[0]]))
                    tables[result.game] = replace(first, places=places)
        return Nearby(
            sorted(tables.values(), key=lambda table: (table.poster.started, table.poster.name)),
            [table for which, table in lost.items() if which not in answered],
        )

    def _seen(self, name: str, sighting: Sighting | None) -> None:
        if self._nursery.cancel_scope.cancel_called:
            return
        if sighting is None or not any(place.port for place in sighting.places):
            self._drop(name)
        elif name in self._sightings:
            more = set(sighting.places) - set(self._sightings[name].places)
            self._sightings[name] = sighting
            if more and not isinstance(self._results.get(name), Found):
                # The first adapter to hear of a table may have no way to reach it.
                self._followers[name].cancel()
                self._start_following(name)
        elif len(self._sightings) < limits.SIGHTINGS or self._drop_a_dead_one():
            self._sightings[name] = sighting
            self._start_following(name)
            self._nursery.start_soon(self._mark_if_slow, name)

    def _start_following(self, name: str) -> None:
        self._followers[name] = trio.CancelScope()
        self._nursery.start_soon(self._follow, name, self._followers[name])

    def _drop(self, name: str) -> None:
        if self._sightings.pop(name, None):
            self._followers.pop(name).cancel()
            self._results.pop(name, None)
            self._tell()

    def _drop_a_dead_one(self) -> bool:
        for name, result in self._results.items():
            if not isinstance(result, Found):
                self._drop(name)
                return True
        return False

    async def _follow(self, name: str, scope: trio.CancelScope) -> None:
        has_answered = False
        with scope:
            while not scope.cancel_called:
                sighting = self._sightings[name]
                result: Found | OutOfReach | None = None
                try:
                    result = await look(sighting.places, self._interface, sighting.key)
                    has_answered = True
                except NetError as error:
                    # One that did answer has closed; one that says "no table" never opened.
                    outdated = isinstance(error, Refused) and error.why is Why.VERSION
                    if outdated or (isinstance(error, Unreachable) and not has_answered):
                        result = OutOfReach(sighting.name, sighting.places, str(error))
                if not scope.cancel_called:
                    self._results[name] = result
                    self._tell()
                await trio.sleep(_LOOK_AGAIN)

    async def _mark_if_slow(self, name: str) -> None:
        await trio.sleep(_SLOW)
        if name in self.unanswered:
            sighting = self._sightings[name]
            reason = f"{sighting.places[0]} does not answer. {advice.for_error(None)}"
            self._results[name] = OutOfReach(sighting.name, sighting.places, reason)
            self._tell()

    def _tell(self) -> None:
        nearby = self.nearby()
        if nearby != self._told:
            self._told = nearby
            self._on_change(nearby)
