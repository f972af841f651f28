"""Leads from the lobby to a game, and back."""

import asyncio
import sys
from dataclasses import replace

from p2pgolf.node.events import TableInfo
from p2pgolf.node.plans import Failure, Options, Resume, Status
from p2pgolf.reports.history import summary
from p2pgolf.reports.phrases import sentence
from p2pgolf.rules.house import PRINTED
from p2pgolf.store.home import Home, SavedGame, StoreError
from p2pgolf.text import tidy_name
from p2pgolf.ui.joining import browse
from p2pgolf.ui.narrator import NO_WAY_BACK
from p2pgolf.ui.screen import forms
from p2pgolf.ui.screen.dialogs import GiveUpDialog, HelpDialog
from p2pgolf.ui.screen.display import Display
from p2pgolf.ui.screen.lobby import LobbyPage, MenuAction
from p2pgolf.ui.screen.menu import Menu, MenuChoice
from p2pgolf.ui.screen.past_flow import show_past_games
from p2pgolf.ui.screen.table_flow import TableExit, play_table

_FIRST_PAINT = 0.05  # seconds before the search starts, so that it does not slow the first paint


class LobbyFlow:
    """Shows the lobby, carries out what is chosen there, and shows it again."""

    def __init__(self, display: Display, options: Options) -> None:
        self.display, self.options = display, options
        self.home, self.lobby = Home(options.home), LobbyPage()
        self.last_exit = TableExit(Status.DONE)

    async def run(self) -> TableExit | None:
        """Returns None if the player has chosen plain mode."""
        while not self.display.leaving:
            action = await self._wait_in_lobby()
            if action is None or action is MenuAction.QUIT:
                return self.last_exit._replace(status=Status.DONE)
            try:
                if action is MenuAction.PLAIN and await self._confirm_plain_mode():
                    return None
                if chosen := await self._prepare(action):
                    self.options = replace(self.options, pace=chosen[1].pace)
                    self.last_exit = await play_table(self.display, *chosen)
                    self.lobby.note = "".join(self.last_exit.lines[:1])
            except (Failure, StoreError) as failure:
                self.lobby.note = sentence(str(failure))
        return self.last_exit

    async def _wait_in_lobby(self) -> MenuAction | TableInfo | None:
        lobby = self.lobby
        lobby.name, lobby.tables = self.options.name, []
        try:
            history = self.home.history()
            lobby.record = summary(history) if history else "New here? Your first game teaches you."
            lobby.saved = self.home.unfinished()
        except StoreError as fault:
            lobby.note = sentence(str(fault))
        browsing = asyncio.create_task(self._browse())
        try:
            return await self.display.ask(lobby)
        finally:
            lobby.note = ""
            browsing.cancel()

    async def _browse(self) -> None:
        def changed(tables: list[TableInfo]) -> None:
            self.lobby.tables = tables
            self.display.redraw()

        await asyncio.sleep(_FIRST_PAINT)
        if advice := await asyncio.to_thread(search_advice):
            self.lobby.search_advice = advice
            self.display.redraw()
        try:
            await browse(self.options.interface, changed)
        except Failure as failure:
            self.lobby.search_error = sentence(failure.message)
            self.display.redraw()

    async def _prepare(self, action: MenuAction | TableInfo) -> forms.PlanAndOptions | None:
        """Carries out the action. If it leads to a table, this returns what to play there."""
        display, options = self.display, self.options
        match action:
            case TableInfo():
                return await forms.listed_table(display, action, options, self.home.unfinished())
            case MenuAction.SOLO:
                return await forms.solo(display, options)
            case MenuAction.HOST:
                return await forms.host(display, options)
            case MenuAction.ADDRESS | MenuAction.WATCH:
                watch = action is MenuAction.WATCH
                return await forms.by_address(display, action.value[1], options, watch)
            case MenuAction.RESUME if saved := self.home.unfinished():
                choices = [MenuChoice(str(game), Resume(game.id), game.table) for game in saved]
                if plan := await display.ask(Menu("Resume a game", choices)):
                    return plan, options
            case MenuAction.ABANDON if saved := self.home.unfinished():
                await self._abandon_one(saved)
            case MenuAction.PAST if history := self.home.history():
                await show_past_games(display, self.home, history)
            case MenuAction.PAST:
                self.lobby.note = "You have finished no games yet."
            case MenuAction.HELP:
                await display.ask(HelpDialog(PRINTED, "Rules"))
            case MenuAction.NAME:
                why = "Everyone at your tables sees it."
                if name := await forms.text(display, "Your name", why, "Name", options.name):
                    self.options = replace(options, name=tidy_name(name))
                    self.home.remember(name=self.options.name)
        return None

    async def _abandon_one(self, saved: list[SavedGame]) -> None:
        games = [MenuChoice(str(game), game.id, game.table) for game in saved]
        if (id := await self.display.ask(Menu("Abandon a game", games))) is None:
            return
        if await self.display.ask(GiveUpDialog("abandon", NO_WAY_BACK)):
            filing = asyncio.to_thread(_abandon, id, self.options)
            await self.display.wait_for("Filing the game", filing)

    async def _confirm_plain_mode(self) -> bool:
        why = (
            "Plain mode tells the game in sentences, with no drawings, which suits a screen "
            "reader. The choice is remembered; p2pgolf --screen comes back here."
        )
        choices = [MenuChoice("Switch to plain mode", True), MenuChoice("Stay here", False)]
        if sure := await self.display.ask(Menu("Plain text mode", choices, [why])):
            self.home.remember(plain=True)
        return bool(sure)


def search_advice(platform: str = sys.platform) -> str:
    """What to say if no table is found. A permission that is withheld gives no error."""
    from p2pgolf.net.advice import for_permission  # slow to load

    return for_permission(platform)


def _abandon(id: str, options: Options) -> None:
    from p2pgolf.node.saved import abandon  # slow to load

    abandon(id, options)
