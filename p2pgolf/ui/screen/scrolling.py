"""Text that is too long for its place: the page that scrolls, and the message that opens one."""

from collections.abc import Sequence
from typing import Any, TypeVar

from p2pgolf.ui.screen.canvas import Canvas, Line, Rect, fit, width_of, wrap, wrap_lines
from p2pgolf.ui.screen.page import Button, Page, draw_frame, width_in_frame

Row = TypeVar("Row")

READ_MORE = Button("PgDn", "more", "pagedown")
_WIDTH = 80
SCROLL_KEYS = {"up": -1, "down": 1, "wheel-up": -3, "wheel-down": 3}


class ScrollingPage(Page[None]):
    """A page of rows to read. A subclass draws those that `in_view` gives it."""

    closing_keys: tuple[str, ...] = ("escape", "enter", " ", "q")

    def __init__(self) -> None:
        super().__init__()
        self.top = 0  # the first row in view
        self._height = self._row_count = 0  # as last drawn

    @property
    def has_more(self) -> bool:
        return self.top + self._height < self._row_count

    def in_view(self, rows: Sequence[Row], area: Rect) -> list[tuple[int, Row]]:
        """The rows that the area shows now, each with its place on the screen."""
        self._height, self._row_count = area.height, len(rows)
        self._scroll_to(self.top)
        return list(enumerate(rows[self.top : self.top + area.height], area.y))

    def on_key(self, key: str) -> None:
        page = max(1, self._height - 1)
        if key in self.closing_keys:
            self.finish(None)
        elif key in SCROLL_KEYS:
            self._scroll_to(self.top + SCROLL_KEYS[key])
        elif key in ("pagedown", " "):
            self._scroll_to(self.top + page)
        elif key == "pageup":
            self._scroll_to(self.top - page)
        elif key == "home":
            self._scroll_to(0)
        elif key == "end":
            self._scroll_to(self._row_count)

    def _scroll_to(self, row: int) -> None:
        self.top = max(0, min(row, self._row_count - self._height))


def draw_message(page: Page[Any], canvas: Canvas, area: Rect, message: Line) -> bool:
    """Returns whether the message was cut short, in which case it ends with `READ_MORE`."""
    rows = list(wrap(message.text, area.width))
    cut = len(rows) > area.height > 0
    rows = rows[: max(area.height, 0)]
    if cut:
        room = area.width - READ_MORE.width
        rows[-1] = fit(f"{wrap(rows[-1], room - 1)[0]}…", room)
        page.draw_buttons(canvas, area.x + width_of(rows[-1]), area.bottom - 1, [READ_MORE])
    for y, row in enumerate(rows, area.y):
        canvas.prose(area.x, y, row, message.look)
    return cut


class MessageDialog(ScrollingPage):
    """Shows paragraphs in full, and scrolls if even the whole page is too small for them."""

    def __init__(self, paragraphs: Sequence[Line]) -> None:
        super().__init__()
        self._paragraphs = paragraphs

    def paint(self, canvas: Canvas, area: Rect) -> None:
        rows = wrap_lines(self._paragraphs, width_in_frame(area, _WIDTH))
        frame = area.inset(0, 1).middle(_WIDTH, len(rows) + 2)
        inside = draw_frame(canvas, frame)
        for y, row in self.in_view(rows, inside):
            canvas.prose(inside.x, y, *row)
        buttons = [READ_MORE] if self.has_more else []
        buttons.append(Button("Esc", "close", "escape"))
        self.draw_buttons(canvas, inside.x - 1, frame.bottom - 1, buttons, frame.right - 1)
