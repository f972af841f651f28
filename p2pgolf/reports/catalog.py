"""The reports on past games that the full screen and plain mode offer. Quick to import."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from p2pgolf.reports.report import ReportWriter
from p2pgolf.store.home import Home


class PastReport(NamedTuple):
    """A report, as the views offer it."""

    word: str  # The name of its command.
    doing: str  # What a progress bar says meanwhile.
    about: str  # What a menu says of it.
    after_a_game: bool = False  # Whether the standings of a game that has just ended offer it.
    about_all_games: str = ""  # What a menu says of it over the whole history, if it takes that.

    def work_out(
        self, home: Home, records: Sequence[Path], progress: Callable[[float], None]
    ) -> ReportWriter:
        """The report, or else why there is none. This is slow, so run it on a thread."""
        writer: ReportWriter = import_module("p2pgolf.ui.lookback").work_out(
            self.word, home, records, progress
        )
        return writer


REPORTS = (
    PastReport("review", "Grading the moves", "Was it luck, or play?", after_a_game=True),
    PastReport("verify", "Checking the record", "Check every shuffle and move.", after_a_game=True),
    PastReport(
        "fairness",
        "Testing the deals",
        "Test its deals for bias.",
        about_all_games="More deals tell more.",
    ),
)
REPORTS_AFTER_A_GAME = {report.word: report for report in REPORTS if report.after_a_game}
