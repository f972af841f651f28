"""A message that may be too long for its rows, and the dialog that shows it whole."""

from collections.abc import Sequence
from typing import Any

from p2pgolf.ui.screen.canvas import Canvas, Rect, fit, width_of, wrap
from p2pgolf.ui.screen.page import Button, Page, draw_frame, frame_margin
from p2pgolf.ui.screen.state import Line

READ_MORE = Button("PgDn", "more", "pagedown")
_WIDTH = 80
_SCROLL = {"up": -1, "down": 1, "wheel-up": -3, "wheel-down": 3}


def draw_message(page: Page[Any], canvas: Canvas, area: Rect, message: Line) -> bool:
    """Returns whether the message was cut short, in which case it ends with `READ_MORE`."""
    rows = wrap(message.text, area.width)
    cut = len(rows) > area.height > 0
    rows = rows[: max(area.height, 0)]
    if cut:
        room = area.width - READ_MORE.width
        rows[-1] = fit(f"{wrap(rows[-1], room - 1)[0]}…", room)
        page.draw_buttons(canvas, area.x + width_of(rows[-1]), area.bottom - 1, [READ_MORE])
    for y, row in enumerate(rows, area.y):
        canvas.prose(area.x, y, row, message.look)
    return cut


class MessageDialog(Page[None]):
    """Shows paragraphs in full, and scrolls if even the whole page is too small for them."""

    def __init__(self, paragraphs: Sequence[Line]) -> None:
        super().__init__()
        self._paragraphs, self._top, self._page_rows = paragraphs, 0, 1

    def draw(self, canvas: Canvas, area: Rect) -> None:
        width = min(_WIDTH, area.width)
        width -= 2 * frame_margin(width)
        rows = [Line(row, look) for text, look in self._paragraphs for row in wrap(text, width)]
        frame = area.inset(0, 1).middle(_WIDTH, len(rows) + 2)
        inside = draw_frame(canvas, frame)
        self._page_rows = inside.height
        self._top = max(0, min(self._top, len(rows) - inside.height))
        for y, row in enumerate(rows[self._top :][: inside.height], inside.y):
            canvas.prose(inside.x, y, *row)
        buttons = [READ_MORE] * (self._top + inside.height < len(rows))
        buttons.append(Button("Esc", "close", "escape"))
        self.draw_buttons(canvas, inside.x - 1, frame.bottom - 1, buttons, frame.right - 1)

    def press(self, key: str) -> None:
        if key in _SCROLL:
            self._top += _SCROLL[key]
        elif key in ("pageup", "pagedown"):
            self._top += self._page_rows if key == "pagedown" else -self._page_rows
        elif key in ("escape", "enter", " ", "q"):
            self.finish(None)
