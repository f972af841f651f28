"""Leads to a past game's replay and reports, from the lobby or from the end of a game."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from p2pgolf.node.plans import Failure
from p2pgolf.reports.report import ReportWriter
from p2pgolf.reports.standings import describe_game, summary
from p2pgolf.store.home import Home, PastGame
from p2pgolf.ui.bridge import Progress
from p2pgolf.ui.screen.display import Display
from p2pgolf.ui.screen.menu import Menu, MenuChoice
from p2pgolf.ui.screen.replay import ReplayPage
from p2pgolf.ui.screen.report_page import ReportKind, ReportPage

if TYPE_CHECKING:
    from p2pgolf.audit.replay import Replay


async def show_past_games(display: Display, home: Home, history: Sequence[PastGame]) -> None:
    about = "Enter offers its replay and reports."
    games = [MenuChoice(describe_game(game), game, about) for game in history[::-1]]
    menu = Menu("Past games", games, [summary(history)])
    while game := await display.ask(menu):
        choices = _choices(display, home, game, history)
        game_menu = Menu("A past game", choices, [describe_game(game)])
        while show := await display.ask(game_menu):
            await show()


def _choices(
    display: Display, home: Home, game: PastGame, history: Sequence[PastGame]
) -> list[MenuChoice[Callable[[], Awaitable[None]]]]:
    def report(kind: ReportKind, *records: Path) -> Callable[[], Awaitable[None]]:
        return lambda: display.ask(open_report(display, home, kind, records))

    record, every_record = game.record, [past.record for past in history]
    replay = partial(_check_and_replay, display, record)
    all_games = report(ReportKind.FAIRNESS, *every_record)
    return [
        MenuChoice("Replay", replay, "Step through it, move by move."),
        MenuChoice("Verify", report(ReportKind.VERIFY, record), "Check every shuffle and move."),
        MenuChoice("Fairness", report(ReportKind.FAIRNESS, record), "Test its deals for bias."),
        *[MenuChoice("Fairness of all games", all_games, "More deals tell more.")]
        * (len(history) > 1),
    ]


def open_report(
    display: Display, home: Home, kind: ReportKind, records: Sequence[Path], alone: bool = True
) -> ReportPage:
    """A page that has begun to work the report out."""
    page = ReportPage(kind, alone)
    page.work.start(partial(_report, kind, home, records), page.show, display.redraw)
    return page


def _report(
    kind: ReportKind, home: Home, records: Sequence[Path], progress: Progress
) -> ReportWriter:
    from p2pgolf.ui import lookback  # slow to load

    try:
        match kind:
            case ReportKind.VERIFY:
                return lookback.verify(home, records[0], progress)
            case ReportKind.FAIRNESS:
                return lookback.fairness(home, records, progress)
    except Failure as failure:
        lines = failure.message.splitlines()
        return lambda report: report.say(*lines)


async def _check_and_replay(display: Display, record: Path) -> None:
    try:
        game = await display.wait_for("Checking the record", asyncio.to_thread(_replay, record))
    except Failure as failure:
        await display.ask(Menu("Replay", [MenuChoice("Back", None)], [failure.message]))
        return
    if game:
        await display.ask(ReplayPage(game.updates, game.face_down))


def _replay(record: Path) -> "Replay":
    from p2pgolf.ui import lookback  # slow to load

    return lookback.replay(record, lambda _: None).game
