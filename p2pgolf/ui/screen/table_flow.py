"""Takes the full screen to a table: it asks what is needed for a seat, and runs the node."""

import asyncio
import importlib
from collections.abc import Awaitable, Sequence
from functools import partial
from typing import NamedTuple

from p2pgolf.node.events import LeftTable, TableInfo
from p2pgolf.node.plans import Options, Plan, Status
from p2pgolf.reports.phrases import sentence
from p2pgolf.rules.events import StoodIn
from p2pgolf.session.events import Update
from p2pgolf.store.home import Home
from p2pgolf.ui.bridge import NodeRun
from p2pgolf.ui.joining import Declined, join_and_play
from p2pgolf.ui.screen import forms
from p2pgolf.ui.screen.display import Display, PlainModeWanted
from p2pgolf.ui.screen.menu import Menu, MenuChoice
from p2pgolf.ui.screen.past_flow import open_report
from p2pgolf.ui.screen.state import ScreenState
from p2pgolf.ui.screen.table import TablePage


class TableExit(NamedTuple):
    """How a visit to a table ended."""

    status: int
    lines: tuple[str, ...] = ()  # to print once the full screen has closed


async def play_table(display: Display, plan: Plan, options: Options) -> TableExit:
    """Plays the plan. Raises any Failure that an answer from the player would not mend."""
    try:
        return await join_and_play(plan, options, _PagePrompts(display), partial(_play, display))
    except Declined as declined:
        return TableExit(declined.status)


class _PagePrompts:
    """The full screen's `JoinPrompts`."""

    def __init__(self, display: Display) -> None:
        self._display = display

    async def wait_for_table(self, search: Awaitable[TableInfo]) -> TableInfo | None:
        return await self._display.wait_for("Looking for the table", search)

    async def agree_to_rules(self, table: TableInfo) -> Plan | None:
        return await forms.join_or_watch(self._display, table)

    async def password(self, was_wrong: bool) -> str | None:
        why = "That password is wrong." if was_wrong else "This table is locked."
        return await forms.text(self._display, "Password", why, "Password", secret=True)

    async def watch_instead(self, reason: str) -> bool:
        choices = [MenuChoice("Watch it", True), MenuChoice("No, thanks", False)]
        menu = Menu("Too late to sit down", choices, [sentence(reason)])
        return bool(await self._display.ask(menu))

    async def choose(self, choices: Sequence[tuple[str, Plan]]) -> Plan | None:
        return await self._display.ask(Menu("Which one?", [MenuChoice(*each) for each in choices]))


async def _play(display: Display, plan: Plan, options: Options) -> TableExit:
    home = Home(options.home)
    page = TablePage(display.ring, first_game=not home.settings().played)
    page.input.open_report = lambda kind, record: page.open(open_report(home, kind, [record]))

    def show(update: Update) -> None:
        page.apply(update)
        display.redraw()

    display.show(page)
    # The protocol is slow to load, and the screen should answer meanwhile.
    await asyncio.to_thread(importlib.import_module, "p2pgolf.node.node")
    if display.leaving or page.quitting:
        return TableExit(Status.UNFINISHED)
    run = NodeRun(plan, options, show)
    page.node, table = run.node, page.screen.table
    try:
        status = await display.result_of(run.status)
        page.node, table.stopped = None, True
        if table.outcome and not (page.quitting or isinstance(table.outcome, LeftTable)):
            await display.ask(page)  # the result stays up until the player leaves
    except PlainModeWanted as wanted:
        wanted.run = run
        raise
    return TableExit(status, _closing_lines(page.screen))


def _closing_lines(screen: ScreenState) -> tuple[str, ...]:
    table, result = screen.table, screen.narrator.outcome()
    if table.ending and table.ending.record:
        record = f"The record is in {table.ending.record}"
        return (
            result,
            *[screen.narrator.tally()] * table.is_rematch,
            record,
            "p2pgolf verify checks it.",
        )
    if isinstance(table.outcome, LeftTable):
        return (*screen.narrator.our_stand_ins(), result)
    if isinstance(table.outcome, StoodIn):
        return (result, "To ask for your seat back: p2pgolf resume")
    if table.outcome:
        return (result,)
    if table.started and not table.watching:
        return ("Your seat is kept, unless you abandon the game. To take it again: p2pgolf resume",)
    return ()
