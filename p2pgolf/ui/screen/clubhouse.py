"""Leads from the lobby to a game, and back."""

import asyncio
from dataclasses import replace
from pathlib import Path

from p2pgolf.node.events import TableInfo
from p2pgolf.node.plans import Failure, Join, Options, Resume, Status, Watch
from p2pgolf.reports.phrases import sentence
from p2pgolf.reports.standings import describe_game, summary
from p2pgolf.rules.house import PRINTED
from p2pgolf.store.home import Home, SavedGame, StoreError
from p2pgolf.text import tidy_name
from p2pgolf.ui.bridge import in_trio, on_loop
from p2pgolf.ui.screen import forms
from p2pgolf.ui.screen.lobby import Lobby, Wish
from p2pgolf.ui.screen.menu import Choice, Menu
from p2pgolf.ui.screen.replay import Replayer
from p2pgolf.ui.screen.sheets import Help, SureToGiveUp
from p2pgolf.ui.screen.shell import Shell
from p2pgolf.ui.screen.sitting import Parting, sit

_FIRST_PAINT = 0.05  # seconds for which the lobby has the processor to itself


class Clubhouse:
    def __init__(self, shell: Shell, options: Options) -> None:
        self.shell, self.options = shell, options
        self.home, self.lobby = Home(options.home), Lobby()
        self.parting = Parting(Status.DONE)

    async def run(self) -> Parting | None:
        """Returns None if the player has chosen plain mode."""
        while not self.shell.leaving:
            wish = await self._wait_in_lobby()
            if wish is None or wish is Wish.QUIT:
                return self.parting._replace(status=Status.DONE)
            try:
                if wish is Wish.PLAIN and await self._sure_of_plain():
                    return None
                if sitting := await self._prepare(wish):
                    self.parting = await sit(self.shell, *sitting)
                    self.lobby.note = "".join(self.parting.lines[:1])
            except (Failure, StoreError) as failure:
                self.lobby.note = sentence(str(failure))
        return self.parting

    async def _wait_in_lobby(self) -> Wish | TableInfo | None:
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
            return await self.shell.ask(lobby)
        finally:
            lobby.note = ""
            browsing.cancel()

    async def _browse(self) -> None:
        @on_loop
        def changed(tables: list[TableInfo]) -> None:
            self.lobby.tables = tables
            self.shell.redraw()

        async def follow() -> None:
            from p2pgolf.node.finding import follow_tables

            await follow_tables(self.options.interface, changed)

        await asyncio.sleep(_FIRST_PAINT)
        try:
            await in_trio(follow)
        except Failure as failure:
            self.lobby.search_fault = sentence(failure.message)
            self.shell.redraw()

    async def _prepare(self, wish: Wish | TableInfo) -> forms.Sitting | None:
        """Does what is wished for, as far as it can be done without sitting down."""
        shell, options = self.shell, self.options
        match wish:
            case TableInfo():
                return await forms.approach(shell, wish, options, self.home.unfinished())
            case Wish.SOLO:
                return await forms.solo(shell, options)
            case Wish.HOST:
                return await forms.host(shell, options)
            case Wish.ADDRESS | Wish.WATCH:
                why = "The host's screen shows it, like 192.168.1.20:24653."
                if address := await forms.text(shell, wish.value[1], why, "Address"):
                    return (Watch if wish is Wish.WATCH else Join)(address.strip()), options
            case Wish.RESUME if saved := self.home.unfinished():
                choices = [Choice(str(game), Resume(game.id), game.table) for game in saved]
                if plan := await shell.ask(Menu("Resume a game", choices)):
                    return plan, options
            case Wish.ABANDON if saved := self.home.unfinished():
                await self._abandon_one(saved)
            case Wish.PAST:
                await self._look_back()
            case Wish.HELP:
                await shell.ask(Help(PRINTED, "Rules", alone=True))
            case Wish.NAME:
                why = "Everyone at your tables sees it."
                if name := await forms.text(shell, "Your name", why, "Name", options.name):
                    self.options = replace(options, name=tidy_name(name))
                    self.home.remember(name=self.options.name)
        return None

    async def _abandon_one(self, saved: list[SavedGame]) -> None:
        games = [Choice(str(game), game.id, game.table) for game in saved]
        if (id := await self.shell.ask(Menu("Abandon a game", games))) is None:
            return
        sure = await self.shell.ask(SureToGiveUp("abandon", alone=True))
        if sure:
            filing = asyncio.to_thread(_abandon, id, self.options)
            await self.shell.wait_for("Filing the game", filing)

    async def _sure_of_plain(self) -> bool:
        why = (
            "Plain mode tells the game in sentences, with no drawings, which suits a screen "
            "reader. The choice is remembered; p2pgolf --screen comes back here."
        )
        choices = [Choice("Switch to plain mode", True), Choice("Stay here", False)]
        if sure := await self.shell.ask(Menu("Plain text mode", choices, [why])):
            self.home.remember(plain=True)
        return bool(sure)

    async def _look_back(self) -> None:
        history = self.home.history()
        if not history:
            self.lobby.note = "You have finished no games yet."
            return
        games = [Choice(describe_game(game), game, "Enter replays it.") for game in history[::-1]]
        menu = Menu("Past games", games, [summary(history)])
        while past := await self.shell.ask(menu):
            replaying = asyncio.to_thread(_replayer, past.record)
            if page := await self.shell.wait_for("Checking the record", replaying):
                await self.shell.ask(page)


def _abandon(id: str, options: Options) -> None:
    from p2pgolf.node.abandon import abandon  # slow to load

    abandon(id, options)


def _replayer(record: Path) -> Replayer:
    from p2pgolf.audit.replay import replay
    from p2pgolf.audit.verdict import BadRecord, read

    try:
        game = replay(read(record))
    except BadRecord as fault:
        raise Failure(f"that game cannot be replayed: {fault}") from None
    return Replayer(game.updates, game.face_down)
