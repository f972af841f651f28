"""A report on past games as a scrolling page, with a progress bar while it is worked out."""

from collections.abc import Callable
from enum import Enum

from p2pgolf.reports.report import Report, ReportWriter
from p2pgolf.ui.bridge import Progress
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Line, Rect, width_of, wrap
from p2pgolf.ui.screen.page import Button, draw_frame
from p2pgolf.ui.screen.progress import ProgressBar
from p2pgolf.ui.screen.scrolling import ScrollingPage

_WIDEST = 100


class ReportKind(Enum):
    """A report that the screen offers. Its value says what is being done meanwhile."""

    REVIEW = "Grading the moves"
    VERIFY = "Checking the record"
    FAIRNESS = "Testing the deals"

    @property
    def word(self) -> str:
        """The name of the command that prints it."""
        return self.name.lower()


# The reports that the end of a game offers, by their keys. Letters go to the command line there.
AFTER_A_GAME = {"1": ReportKind.REVIEW, "2": ReportKind.VERIFY}


class ReportPage(ScrollingPage):
    """Shows progress until the job has given the report, or the reason why there is none."""

    closing_keys = ("escape", "q", "c-d")

    def __init__(self, kind: ReportKind, job: Callable[[Progress], ReportWriter]) -> None:
        super().__init__()
        self.kind, self._progress = kind, ProgressBar(kind.value)
        self._write: ReportWriter | None = None
        self._rows: list[Line] = []
        self._width = 0  # for which the rows were laid out
        self.run_in_background(self._work_out(job))

    async def _work_out(self, job: Callable[[Progress], ReportWriter]) -> None:
        self._write = await self._progress.run(job)

    def paint(self, canvas: Canvas, area: Rect) -> None:
        frame = area.inset(0, 1).middle(_WIDEST, area.height)
        inside = draw_frame(canvas, frame, self.kind.word.capitalize())
        if self._write:
            self._draw_rows(canvas, frame, inside, self._write)
        else:
            self._progress.draw(canvas, inside)
        buttons = [Button("Esc", "close" if self._write else "cancel", "escape")]
        if self.has_more:
            buttons.append(Button("↓", "more", "pagedown"))
        if self.top:
            buttons.append(Button("↑", "up", "pageup"))
        self.draw_buttons(canvas, frame.x + 2, frame.bottom - 1, buttons, frame.right - 1)

    def _draw_rows(self, canvas: Canvas, frame: Rect, inside: Rect, write: ReportWriter) -> None:
        if inside.width != self._width:
            self._rows, self._width = _laid_out(write, inside.width), inside.width
        shown = self.in_view(self._rows, inside)
        for y, row in shown:
            canvas.prose(inside.x, y, *row)
        if len(shown) < len(self._rows):
            position = f" {self.top + len(shown)} of {len(self._rows)} lines "
            canvas.flush_right(frame.right - 2, frame.y, position, style.FAINT)


def _laid_out(write: ReportWriter, width: int) -> list[Line]:
    """The report's rows. If a drawing or a table is too wide, its sentences are used instead."""
    for plain in (False, True):
        report = _ScreenReport(plain, width)
        write(report)
        if report.fits:
            break
    return report.rows


class _ScreenReport(Report):
    """A report that is kept as rows of a given width, and not printed."""

    def __init__(self, plain: bool, width: int) -> None:
        super().__init__(plain)
        self.on_screen, self._coloured, self._width = True, False, width
        self.rows: list[Line] = []
        self.fits = True

    def line(self, text: str) -> None:
        self.fits &= width_of(text) <= self._width
        self.rows += map(Line, wrap(text, self._width))

    def heading(self, text: str) -> None:
        self.rows += [Line("")] * bool(self.rows)
        self.rows += [Line(row, style.STRONG) for row in wrap(text, self._width)]

    def say(self, *paragraphs: str, bullet: str = "") -> None:
        first = f"{bullet} " if bullet else ""
        for paragraph in paragraphs:
            self.rows += map(Line, wrap(first + paragraph, self._width, " " * len(first)))
