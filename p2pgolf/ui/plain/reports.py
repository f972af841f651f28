"""The reports that a person can ask for at the end of a game, in sentences."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from p2pgolf.node.plans import Failure
from p2pgolf.reports.report import ReportWriter, in_sentences
from p2pgolf.store.home import Home
from p2pgolf.ui import lookback
from p2pgolf.ui.bridge import Progress, in_thread
from p2pgolf.ui.console import Console
from p2pgolf.ui.state import TableState

# By the word that asks for it, how each report is worked out.
REPORTS: dict[str, Callable[[Home, Path, Progress], ReportWriter]] = {
    "review": lookback.review,
    "verify": lookback.verify,
}


async def report_lines(console: Console, home: Home, table: TableState, word: str) -> list[str]:
    """One of `REPORTS` on the game that has just ended, or else why there is none."""
    if table.record is None:
        if table.ending:
            return [f"No record of this game was written, so there is none to {word}."]
        return [f"You can {word} the game when it is over."]
    # A screen reader would speak every percentage, so the wait is announced only once.
    console.say([f"It takes a few seconds to {word} the game."])
    try:
        write = await in_thread(partial(REPORTS[word], home, table.record), lambda _: None)
    except Failure as failure:
        return failure.message.splitlines()
    return in_sentences(write)
