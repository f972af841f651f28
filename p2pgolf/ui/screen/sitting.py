"""Sits at a table: runs a node behind the table's page, and asks what it needs to know."""

import asyncio
import importlib
from dataclasses import replace
from typing import NamedTuple

from p2pgolf.node.events import TableInfo
from p2pgolf.node.plans import (
    AlreadyStarted,
    Ambiguous,
    Join,
    Options,
    PasswordWanted,
    Plan,
    Status,
)
from p2pgolf.reports.phrases import sentence
from p2pgolf.session.events import Update
from p2pgolf.store.home import Home
from p2pgolf.ui.bridge import in_trio, on_loop
from p2pgolf.ui.looking import look_at
from p2pgolf.ui.screen import forms
from p2pgolf.ui.screen.game import Game
from p2pgolf.ui.screen.menu import Choice, Menu
from p2pgolf.ui.screen.shell import Shell
from p2pgolf.ui.screen.table import Table


class Parting(NamedTuple):
    status: int
    lines: tuple[str, ...] = ()  # to leave on the terminal


async def sit(shell: Shell, plan: Plan, options: Options) -> Parting:
    """Raises any Failure that an answer from the player would not mend."""
    terms_seen = options.auto or not isinstance(plan, Join) or isinstance(plan.table, TableInfo)
    while True:
        try:
            if isinstance(plan, Join) and not terms_seen:
                agreed = await _read_the_terms(shell, plan, options)
                if agreed is None:
                    return Parting(Status.UNFINISHED)
                (plan, options), terms_seen = agreed, True
            return await _play(shell, plan, options)
        except PasswordWanted as locked:
            why = "That password is wrong." if options.password else "This table is locked."
            password = await forms.text(shell, "Password", why, "Password", secret=True)
            if password is None:
                raise
            plan, options = locked.plan, replace(options, password=password)
        except AlreadyStarted as late:
            choices = [Choice("Watch it", True), Choice("No, thanks", False)]
            if not await shell.ask(Menu("Too late to sit down", choices, [sentence(late.message)])):
                raise
            plan = late.plan
        except Ambiguous as several:
            chosen = await shell.ask(
                Menu("Which one?", [Choice(*each) for each in several.choices])
            )
            if chosen is None:
                return Parting(Status.UNFINISHED)
            plan = chosen


async def _read_the_terms(shell: Shell, plan: Join, options: Options) -> forms.Sitting | None:
    table = await shell.wait_for("Looking for the table", look_at(plan, options.interface))
    if table is None:
        return None
    if table.rules and not table.started:
        return await forms.approach(shell, table, options, saved=())
    return Join(table), options


async def _play(shell: Shell, plan: Plan, options: Options) -> Parting:
    first_game = not Home(options.home).settings().played
    table = Table(shell.ring, first_game)

    def show(update: Update) -> None:
        table.hear(update)
        shell.redraw()

    shell.display(table)
    # The protocol is slow to load, and the screen should answer meanwhile.
    await asyncio.to_thread(importlib.import_module, "p2pgolf.node.node")
    from p2pgolf.node.node import Node

    if shell.leaving or table.quitting:
        return Parting(Status.UNFINISHED)
    node = table.peer = Node(plan, options, on_loop(show))
    status = await in_trio(node.run)
    table.peer = None
    if table.game.result and not table.quitting:
        await shell.ask(table)  # a verdict stays up until it has been read
    return Parting(status, _last_words(table.game))


def _last_words(game: Game) -> tuple[str, ...]:
    if game.ending and game.ending.record:
        return game.result, f"The record is in {game.ending.record}", "p2pgolf verify checks it."
    if game.result:
        return (game.result,)
    if game.code and game.seat is not None:
        return ("Your seat is kept, unless you abandon the game. To take it again: p2pgolf resume",)
    return ()
