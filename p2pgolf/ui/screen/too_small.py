"""What is shown in place of a page that its window cannot hold."""

from collections.abc import Callable
from typing import Any

from p2pgolf.ui.screen import layout, style
from p2pgolf.ui.screen.canvas import Canvas, Rect, wrap
from p2pgolf.ui.screen.page import Page

_WIDEST = 44


def fits(page: Page[Any], window: Rect) -> bool:
    width, height = layout.SMALLEST_WINDOW
    if window.width < width or window.height < height:
        return False
    return not page.seats or layout.fits(layout.body(layout.page_area(window)), page.seats)


class TooSmallPage(Page[None]):
    """Says how large a window the hidden page needs, and offers plain mode instead."""

    def __init__(self, window: Rect, hidden: Page[Any], go_plain: Callable[[], object]) -> None:
        super().__init__()
        self._window, self._hidden, self._go_plain = window, hidden, go_plain

    def paint_surround(self, canvas: Canvas, area: Rect) -> None:
        """There may be no room for a title bar."""

    def paint(self, canvas: Canvas, area: Rect) -> None:
        needed = "{} by {}".format(*layout.window_for(self._hidden.seats))
        size = f"{self._window.width} by {self._window.height}"
        width = max(min(area.width, _WIDEST), 2)
        offer = wrap("[p] go on in plain mode", width)
        why = wrap(f"This window is too small: it is {size}. Enlarge it to {needed}.", width)
        why = [*why, ""][: max(0, area.height - len(offer))]
        top = area.middle(1, len(why) + len(offer)).y
        for y, row in enumerate(why, top):
            canvas.centre(area, y, row)
        for y, row in enumerate(offer, top + len(why)):
            canvas.centre(area, y, row, style.KEY)
            canvas.on_click(Rect(area.x, y, area.width, 1), self._go_plain)

    def on_key(self, key: str) -> None:
        if key in ("p", "P"):
            self._go_plain()
