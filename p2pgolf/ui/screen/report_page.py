"""A report on past games as a scrolling page, with a progress bar while it is worked out."""

from enum import Enum

from p2pgolf.reports.report import Report, ReportWriter
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Rect, width_of, wrap
from p2pgolf.ui.screen.page import Button, Page, draw_frame, draw_title_bar
from p2pgolf.ui.screen.progress import BackgroundWork
from p2pgolf.ui.screen.state import Line

_WIDEST = 100
_SCROLL = {"up": -1, "down": 1, "wheel-up": -3, "wheel-down": 3}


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


class ReportPage(Page[None]):
    """Shows progress until it is given the report, or the reason why there is none."""

    def __init__(self, kind: ReportKind, alone: bool = True) -> None:
        super().__init__()
        self.kind, self.work = kind, BackgroundWork(kind.value)
        self._alone = alone  # False if the table's page draws the title bar
        self._write: ReportWriter | None = None
        self._rows: list[Line] = []
        self._width = self._height = self._top = 0

    def show(self, write: ReportWriter) -> None:
        self._write, self._width = write, 0

    def press(self, key: str) -> None:
        page, every_row = max(1, self._height - 1), len(self._rows)
        steps = {"pageup": -page, "pagedown": page, " ": page, "home": -every_row, "end": every_row}
        if step := (_SCROLL | steps).get(key):
            self._scroll(step)
        elif key in ("escape", "q", "c-d"):
            self.work.cancel()
            self.finish(None)

    def _scroll(self, rows: int) -> None:
        self._top = max(0, min(self._top + rows, len(self._rows) - self._height))

    def draw(self, canvas: Canvas, area: Rect) -> None:
        if self._alone:
            draw_title_bar(canvas, area)
        frame = area.inset(0, 1).middle(_WIDEST, area.height)
        inside = draw_frame(canvas, frame, self.kind.word.capitalize())
        if self._write:
            self._draw_rows(canvas, frame, inside, self._write)
        else:
            self.work.draw(canvas, inside)
        more = [Button("↓", "more", "pagedown")] * (self._top + self._height < len(self._rows))
        back = [Button("↑", "up", "pageup")] * bool(self._top)
        close = Button("Esc", "close" if self._write else "cancel", "escape")
        self.draw_buttons(
            canvas, frame.x + 2, frame.bottom - 1, [close, *more, *back], frame.right - 1
        )

    def _draw_rows(self, canvas: Canvas, frame: Rect, inside: Rect, write: ReportWriter) -> None:
        if inside.width != self._width:
            self._rows = _laid_out(write, inside.width)
        self._width, self._height = inside.width, inside.height
        self._scroll(0)
        shown = self._rows[self._top :][: inside.height]
        for y, row in enumerate(shown, inside.y):
            canvas.prose(inside.x, y, *row)
        if len(shown) < len(self._rows):
            position = f" {self._top + len(shown)} of {len(self._rows)} lines "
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
