"""Matches a typed name to tables: by their names, their hosts' names or their computers'."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace

from p2pgolf.net import advice
from p2pgolf.net.discovery import search
from p2pgolf.net.discovery.dnssd import TABLE_COLUMNS, Announcement
from p2pgolf.net.discovery.search import NearbyTables, UnreachableTable
from p2pgolf.net.discovery.service import Discovery, FoundTable
from p2pgolf.net.endpoints import is_loopback, is_this_computer, resolve
from p2pgolf.net.errors import BadAddress, ConnectFailed, NetError
from p2pgolf.text import tidy_name

_AnyTable = FoundTable | UnreachableTable | Announcement


class TypedName:
    """A name that a player typed for a table. With no text, it matches every table."""

    def __init__(self, text: str | None) -> None:
        self._text = text or ""
        self.name = tidy_name(text, TABLE_COLUMNS) if text else None
        self._addresses: set[str] = set()  # Those of the computer with this name.
        self._unknown = False  # Whether a look-up found no computer with this name.
        self._computer_table: FoundTable | None = None
        self.computer_error: NetError | None = None  # Why that computer gave no table.

    def is_whole_name(self, table_name: str) -> bool:
        return self.name is not None and table_name.casefold() == self.name.casefold()

    def among(self, nearby: NearbyTables) -> NearbyTables:
        """Selects the tables that match.

        A table's whole name outranks every other match, even if that table has not answered.
        """
        if self.name is None:
            return nearby
        exact = _select(nearby, lambda name, _: self.is_whole_name(name))
        if exact.tables or exact.unreachable or exact.awaited:
            return exact
        loose = _select(nearby, self._fits_loosely)
        if (direct := self._computer_table) and not any(
            (found.game or found.key) == (direct.game or direct.key) for found in loose.tables
        ):
            return replace(loose, tables=[*loose.tables, direct])
        return loose

    def may_be_a_computer(self, interface: str | None) -> bool:
        """Whether to look the name up. Confined to loopback, we look up no bare word."""
        if self.name is None:
            return False
        return not is_loopback(interface) or "." in self._text or is_this_computer(self._text)

    async def look_up_computer(self, interface: str | None, discovery: Discovery) -> None:
        """If a computer has this name, `among` includes its tables from now on."""
        try:
            endpoints = await resolve(self._text)
        except BadAddress:
            return
        except ConnectFailed:
            self._unknown = True
            return
        self._addresses = {endpoint.address for endpoint in endpoints}
        # This error remains if the query is cancelled before it ends.
        self.computer_error = ConnectFailed(
            f"Could not reach {endpoints[0]}: no answer.", advice.for_error(None)
        )
        try:
            self._computer_table = await discovery.query(endpoints, interface)
        except NetError as error:
            self.computer_error = error
        else:
            self.computer_error = None

    def explain_no_match(self, nearby: NearbyTables) -> str:
        if hidden := self.among(nearby).unreachable:
            return str(hidden[0])
        if self.computer_error:
            return f"{self.name} is a computer, but no table answers there. {self.computer_error}"
        unknown = f" No computer called {self.name} was found either." if self._unknown else ""
        if not nearby.tables:
            return search.nothing_found(nearby) + unknown
        names = ", ".join(found.summary.name for found in nearby.tables[:6])
        return f'No table called "{self.name}" was found. Nearby: {names}.{unknown}'

    def _fits_loosely(self, table_name: str, table: _AnyTable) -> bool:
        """Matches whole words only, so that "Ann" is never taken for "Anna's table"."""
        if any(endpoint.address in self._addresses for endpoint in table.endpoints):
            return True
        if isinstance(table, FoundTable) and any(
            map(self.is_whole_name, table.summary.players[:1])
        ):
            return True
        typed = _words(self.name or "")
        spellings = (table_name, re.sub("['’]", "", table_name))  # "Ann" and "Anns" both fit.
        return bool(typed.strip()) and any(typed in _words(each) for each in spellings)


def _words(text: str) -> str:
    """The words in lower case, each between spaces, with the punctuation left out."""
    spaced = (" " if unicodedata.category(char)[0] == "P" else char for char in text.casefold())
    return f" {' '.join(''.join(spaced).split())} "


def _select(nearby: NearbyTables, fits: Callable[[str, _AnyTable], bool]) -> NearbyTables:
    return NearbyTables(
        [found for found in nearby.tables if fits(found.summary.name, found)],
        [lost for lost in nearby.unreachable if fits(lost.name, lost)],
        [announced for announced in nearby.awaited if fits(announced.name, announced)],
    )
