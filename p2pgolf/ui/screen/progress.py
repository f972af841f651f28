"""Shows how far slow work has got."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from p2pgolf.ui.bridge import Progress, in_thread
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Rect
from p2pgolf.ui.screen.page import Button, Page, draw_title_bar

Result = TypeVar("Result")

_BAR_WIDTH = 40


class BackgroundWork:
    """A job on a worker thread, whose progress a page can draw."""

    def __init__(self, doing: str) -> None:
        self.doing, self.percent = doing, 0
        self._task: asyncio.Task[None] | None = None

    def __str__(self) -> str:
        return f"{self.doing}… {self.percent}%"

    def start(
        self,
        job: Callable[[Progress], Result],
        then: Callable[[Result], object],
        redraw: Callable[[], object],
    ) -> None:
        """Starts the job, and gives its result to `then` on the screen's thread."""

        def show(percent: int) -> None:
            self.percent = percent
            redraw()

        async def work() -> None:
            then(await in_thread(job, show))
            redraw()

        self._task = asyncio.create_task(work())
        # This hands an unexpected error to the loop's handler, so that no page waits for ever.
        self._task.add_done_callback(lambda task: task.cancelled() or task.result())

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def draw(self, canvas: Canvas, area: Rect) -> None:
        """Says what is being done, over a bar, in the middle of the area."""
        bar = area.middle(_BAR_WIDTH, 2)
        canvas.centre(area, bar.y, str(self))
        draw_bar(canvas, bar.below(1), self.percent / 100)


class ProgressPage(Page[Result]):
    """Shows its work's progress, and lets the player cancel it."""

    def __init__(self, doing: str) -> None:
        super().__init__()
        self.work = BackgroundWork(doing)

    def draw(self, canvas: Canvas, area: Rect) -> None:
        draw_title_bar(canvas, area)
        self.work.draw(canvas, area.inset(2))
        self.draw_buttons(canvas, area.x, area.bottom - 1, [Button("Esc", "cancel", "escape")])

    def press(self, key: str) -> None:
        if key == "escape":
            self.work.cancel()
            self.finish(None)


def draw_bar(canvas: Canvas, row: Rect, part: float) -> None:
    canvas.write(row.x, row.y, "─" * row.width, style.FAINT)
    canvas.write(row.x, row.y, "━" * int(row.width * part), style.GOOD)
