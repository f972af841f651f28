"""Leads to a past game's replay and reports, from the lobby or from the end of a game."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from p2pgolf.node.plans import Failure
from p2pgolf.reports.catalog import REPORTS
from p2pgolf.reports.history import describe_game, summary
from p2pgolf.store.home import Home, PastGame
from p2pgolf.ui.bridge import Progress
from p2pgolf.ui.screen.display import Display
from p2pgolf.ui.screen.menu import Menu, MenuChoice
from p2pgolf.ui.screen.replay import Mark, ReplayPage
from p2pgolf.ui.screen.report_page import ReportKind, ReportPage

if TYPE_CHECKING:
    from p2pgolf.ui.lookback import CheckedReplay


async def show_past_games(display: Display, home: Home, history: Sequence[PastGame]) -> None:
    about = "Enter offers its replay and reports."
    lines = {game: describe_game(game) for game in history}
    games = [MenuChoice(lines[game], game, about) for game in history[::-1]]
    menu = Menu("Past games", games, [summary(history)])
    while game := await display.ask(menu):
        choices = _choices(display, home, game, history)
        game_menu = Menu("A past game", choices, [lines[game]])
        while show := await display.ask(game_menu):
            await show()


def _choices(
    display: Display, home: Home, game: PastGame, history: Sequence[PastGame]
) -> list[MenuChoice[Callable[[], Awaitable[None]]]]:
    def report(kind: ReportKind, *records: Path) -> Callable[[], Awaitable[None]]:
        return lambda: display.ask(open_report(home, kind, records))

    record, every_record = game.record, [past.record for past in history]
    replay = partial(_check_and_replay, display, record)
    all_games = report(ReportKind.FAIRNESS, *every_record)
    return [
        MenuChoice("Replay", replay, "See each move, good or costly."),
        MenuChoice("Review", report(ReportKind.REVIEW, record), "Was it luck, or play?"),
        MenuChoice("Verify", report(ReportKind.VERIFY, record), "Check every shuffle and move."),
        MenuChoice("Fairness", report(ReportKind.FAIRNESS, record), "Test its deals for bias."),
        *[MenuChoice("Fairness of all games", all_games, "More deals tell more.")]
        * (len(history) > 1),
    ]


def open_report(home: Home, kind: ReportKind, records: Sequence[Path]) -> ReportPage:
    report = next(report for report in REPORTS if report.word == kind.word)
    return ReportPage(kind, partial(report.work_out, home, records))


async def _check_and_replay(display: Display, record: Path) -> None:
    found = await display.work_out(ReportKind.VERIFY.value, partial(_check, record))
    if isinstance(found, Failure):
        await display.ask(Menu("Replay", [MenuChoice("Back", None)], [found.message]))
    elif found:
        await show_replay(display, found)


def _check(record: Path, progress: Progress) -> "CheckedReplay | Failure":
    from p2pgolf.ui import lookback  # slow to load

    try:
        return lookback.replay(record, progress)
    except Failure as failure:
        return failure


async def show_replay(display: Display, replay: "CheckedReplay") -> None:
    """Opens the replay at once, and marks its costly moves when they have been graded."""
    page = ReplayPage(replay.game.updates, replay.game.face_down)
    page.grade(partial(_marks, replay))
    await display.ask(page)


def _marks(replay: "CheckedReplay", progress: Progress) -> dict[int, Mark]:
    from p2pgolf.reports.review import move_advice, move_title  # slow to load

    moves = replay.grade(progress).costly_moves()
    return {update: Mark(move_title(move), move_advice(move)) for update, move in moves.items()}
