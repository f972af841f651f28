"""Finds tables, and gets a seat at one. A view supplies only its way of asking questions.

The lobby imports this before its first paint, so the network is imported only when it is used.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

from p2pgolf.node.events import TableInfo
from p2pgolf.node.plans import (
    AlreadyStarted,
    Ambiguous,
    Failure,
    Join,
    Options,
    PasswordWanted,
    Plan,
    Policy,
    Status,
)
from p2pgolf.ui.bridge import in_trio, on_loop

Result = TypeVar("Result")


class Declined(Failure):
    """The player backed out before taking a seat."""

    def __init__(self, message: str) -> None:
        super().__init__(message, Status.UNFINISHED)


class JoinPrompts(Protocol):
    """A view's way of asking what it takes to get a seat. None means that the player backed out."""

    async def wait_for_table(self, search: Awaitable[TableInfo]) -> TableInfo | None:
        """Awaits the search, which the player may give up."""

    async def agree_to_rules(self, table: TableInfo) -> Plan | None:
        """Shows the table's house rules, and asks whether to sit down."""

    async def password(self, was_wrong: bool) -> str | None:
        """Asks for the table's password."""

    async def watch_instead(self, reason: str) -> bool:
        """Offers to watch a game that has started."""

    async def choose(self, choices: Sequence[tuple[str, Plan]]) -> Plan | None:
        """Asks which of several tables or saved games was meant."""


async def join_and_play(
    plan: Plan,
    options: Options,
    prompts: JoinPrompts,
    play: Callable[[Plan, Options], Awaitable[Result]],
) -> Result:
    """Calls `play`, and calls it again after each failure that the player's answer can mend.

    Raises Declined if the player backs out. If they give no password or will not watch, it raises
    the failure that led to the question, which says why there is no seat.
    """
    # A table that was picked in the lobby has already been shown with its house rules.
    named_only = isinstance(plan, Join) and not isinstance(plan.table, TableInfo)
    must_agree = named_only and not Policy.of(options).bot_plays_our_seat
    take = plan.take if isinstance(plan, Join) else None
    while True:
        try:
            if must_agree and isinstance(plan, Join):
                plan, must_agree = await _agree(plan, options.interface, prompts), False
            if take and isinstance(plan, Join):  # An answer names only the table.
                plan = replace(plan, take=take)
            return await play(plan, options)
        except PasswordWanted as locked:
            password = await prompts.password(was_wrong=bool(options.password))
            if not password:
                raise
            plan, options = locked.plan, replace(locked.options or options, password=password)
        except AlreadyStarted as late:
            if not await prompts.watch_instead(late.message):
                raise
            plan, options = late.plan, late.options or options
        except Ambiguous as several:
            if (chosen := await prompts.choose(several.choices)) is None:
                raise Declined("Nothing was chosen.") from None
            plan = chosen


async def _agree(plan: Join, interface: str | None, prompts: JoinPrompts) -> Plan:
    """Shows any house rules before a seat is taken, because sitting down may start the game."""

    async def search() -> TableInfo:
        from p2pgolf.node.failures import as_failure
        from p2pgolf.node.finding import locate, table_info

        with as_failure():
            return table_info(await locate(plan, interface))

    if table := await prompts.wait_for_table(in_trio(search)):
        if table.started or not table.rules:
            return Join(table)
        if agreed := await prompts.agree_to_rules(table):
            return agreed
    raise Declined("You did not sit down.")


async def browse(interface: str | None, changed: Callable[[list[TableInfo]], object]) -> None:
    """Passes the tables nearby to `changed` whenever they change, until it is cancelled.

    Raises Failure if the network cannot be searched.
    """
    changed_on_loop = on_loop(changed)

    async def follow() -> None:
        from p2pgolf.node.finding import follow_tables

        await follow_tables(interface, changed_on_loop)

    await in_trio(follow)
