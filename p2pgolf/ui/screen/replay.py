"""Steps through a finished game."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from p2pgolf.reports.phrases import counted
from p2pgolf.rules import events as play
from p2pgolf.rules.scoring import Grid
from p2pgolf.session.events import Cheated, Ended, SeatsChanged, Update
from p2pgolf.ui.bridge import Progress
from p2pgolf.ui.screen import dialogs, layout, panes, style
from p2pgolf.ui.screen.canvas import Canvas, Line, Rect, fit, wrap
from p2pgolf.ui.screen.page import Button, Page, draw_title_bar
from p2pgolf.ui.screen.progress import ProgressBar, draw_bar
from p2pgolf.ui.screen.renderer import TableRenderer
from p2pgolf.ui.screen.scrolling import MessageDialog
from p2pgolf.ui.screen.state import ScreenState
from p2pgolf.ui.screen.table import subject

_STEP_EVENTS = (
    *(play.Dealt, play.Flipped, play.Drew, play.Took, play.Placed, play.Discarded),
    *(play.Scored, play.Withdrew, play.StoodIn, Ended, Cheated),
)
_NARROWEST_MARK = 20  # columns
_ADVICE = Button("c", "advice", "c")


class Mark(NamedTuple):
    """What the replay says at a costly move."""

    title: str  # when it was made, and its cost
    advice: str  # the better move, and the reason

    @property
    def cost(self) -> str:
        """The title without when the move was made."""
        return self.title.rpartition(": ")[2].capitalize()


class ReplayPage(Page[None]):
    """Shows a past game as a table. `face_down` gives the hidden cards at an update's index."""

    def __init__(
        self, updates: Sequence[Update], face_down: Callable[[int], Sequence[Grid | None]]
    ) -> None:
        super().__init__()
        self._updates, self._face_down = updates, face_down
        starts = [at for at, (event, _) in enumerate(updates) if _begins_a_step(event)]
        # A step applies one of those events, and every update up to the next of them.
        self._starts, self._ends = starts, [*starts[1:], len(updates)]
        self._deals = [
            step for step, at in enumerate(starts) if isinstance(updates[at].event, play.Dealt)
        ]
        self._grading: ProgressBar | None = None
        self._marks: dict[int, Mark] | None = None  # by step
        self._peeking = False
        self.screen, self._applied, self._step = ScreenState(), 0, 0
        self._go(0)

    @property
    def title(self) -> str:
        return "p2pgolf - Replay"

    @property
    def seats(self) -> int:
        return len(self.screen.table.players)

    def grade(self, job: Callable[[Progress], Mapping[int, Mark]]) -> None:
        """Starts the job that finds the costly moves, each by the index of its update."""
        grading = self._grading = ProgressBar("Grading the moves")

        async def mark() -> None:
            marks = await grading.run(job)
            self._marks = {step: marks[at] for step, at in enumerate(self._starts) if at in marks}

        self.run_in_background(mark())

    def on_key(self, key: str) -> None:
        step, last = self._step, len(self._ends) - 1
        match key:
            case "right" | " " | "enter" | "wheel-down":
                self._go(step + 1)
            case "left" | "backspace" | "wheel-up":
                self._go(step - 1)
            case "down" | "pagedown":
                self._go(min((deal for deal in self._deals if deal > step), default=last))
            case "up" | "pageup":
                self._go(max((deal for deal in self._deals if deal < step), default=0))
            case "n":
                self._go(min((at for at in self._marks or () if at > step), default=step))
            case "p":
                self._go(max((at for at in self._marks or () if at < step), default=step))
            case "home" | "end":
                self._go(0 if key == "home" else last)
            case "h":
                self._peeking = not self._peeking
            case "c" if self._marks and (mark := self._marks.get(step)):
                advice = MessageDialog([Line(mark.title, style.ALERT), Line(mark.advice)])
                advice.closing_keys += (_ADVICE.key,)
                self.open(advice)
            case "tab" if view := self.screen.table.view:
                self.open(dialogs.ScorecardDialog(self.screen.table, view))
            case "escape" | "q" | "c-d":
                self.finish(None)

    def _go(self, step: int) -> None:
        self._step = max(0, min(step, len(self._ends) - 1))
        end = self._ends[self._step]
        if end < self._applied:
            self.screen, self._applied = ScreenState(), 0
        for update in self._updates[self._applied : end]:
            self.screen.apply(update)
        self._applied = end

    def paint_surround(self, canvas: Canvas, area: Rect) -> None:
        table = self.screen.table
        draw_title_bar(canvas, area, f"Replay · {subject(table, live=False)}", table.code)

    def paint(self, canvas: Canvas, area: Rect) -> None:
        table, body = self.screen.table, layout.body(area)
        if table.view:
            hidden = tuple(self._face_down(self._applied - 1)) if self._peeking else ()
            body = TableRenderer(canvas, self.screen, table.view, face_down=hidden).draw(body)
        footer = area.below(area.height - layout.FOOTER_ROWS)
        if self._marks and (mark := self._marks.get(self._step)):
            self._draw_mark(canvas, layout.body(area), body, mark)
        else:
            panes.draw_log(canvas, body, self.screen)
        self._draw_costly_moves(canvas, footer)
        self._draw_progress(canvas, footer.inset(1).below(1))
        buttons = (
            Button("←", "back", "left"),
            Button("→", "on", "right"),
            Button("↑", "hole back", "up", "hole"),
            Button("↓", "hole on", "down", "hole"),
            Button("h", "hide" if self._peeking else "peek", "h"),
            Button("Tab", "scores", "tab"),
            Button("q", "quit", "q"),
        )
        self.draw_buttons(canvas, area.x, area.bottom - 1, buttons)

    def _draw_mark(self, canvas: Canvas, body: Rect, log: Rect, mark: Mark) -> None:
        """Writes where the log goes, or else under the cards.

        If the advice fits in neither place, one line gives the cost and a key opens the rest.
        """
        under_cards = body.inset(1).below(layout.arrange(body, self.seats).cards_bottom - body.y)
        for area in (log, under_cards):
            rows = _rows(mark, max(area.width, _NARROWEST_MARK))
            if len(rows) <= area.height and area.width >= _NARROWEST_MARK:
                if area is under_cards:
                    for y in range(area.y, area.bottom):
                        canvas.write(body.x, y, " " * body.width)
                    area = area.below(area.height - len(rows))
                for y, row in enumerate(rows, area.y):
                    canvas.write(area.x, y, *row)
                return
        x = canvas.write(log.x, log.y, fit(mark.cost, log.width - _ADVICE.width), style.ALERT)
        self.draw_buttons(canvas, x, log.y, [_ADVICE], log.right)
        if log.height > 1:
            panes.draw_log(canvas, log.below(1), self.screen)

    def _draw_costly_moves(self, canvas: Canvas, row: Rect) -> None:
        if self._marks is None:
            canvas.write(row.x + 1, row.y, str(self._grading or ""), style.FAINT)
            return
        steps, step = list(self._marks), self._step
        if step in steps:
            status = f"Costly {steps.index(step) + 1} of {len(steps)}"
        else:
            status = counted(len(steps), "costly move")
        x = canvas.write(row.x + 1, row.y, status, style.ALERT if step in steps else style.PLAIN)
        buttons = [Button("n", "next", "n")] * any(at > step for at in steps)
        buttons += [Button("p", "previous", "p", "prev")] * any(at < step for at in steps)
        self.draw_buttons(canvas, x, row.y, buttons, row.right)
        if row.width >= 80:
            canvas.flush_right(row.right - 1, row.y, "The judge is a bot.", style.FAINT)

    def _draw_progress(self, canvas: Canvas, row: Rect) -> None:
        steps = len(self._ends)
        x = canvas.write(row.x, row.y, f"Step {self._step + 1:>{len(str(steps))}} of {steps} ")
        bar = Rect(x, row.y, row.right - x, 1)
        draw_bar(canvas, bar, (self._step + 1) / steps)
        for step in self._marks or ():
            cell = Rect(x + bar.width * step // steps, row.y, 1, 1)
            canvas.write(cell.x, cell.y, "!", style.ALERT)
            canvas.on_click(cell, partial(self._go, step))


def _begins_a_step(event: play.Event) -> bool:
    begins_a_leg = isinstance(event, SeatsChanged) and not event.in_place
    return begins_a_leg or isinstance(event, _STEP_EVENTS)


def _rows(mark: Mark, width: int) -> list[Line]:
    title = [Line(row, style.ALERT) for row in wrap(mark.title, width)]
    return [*title, *map(Line, wrap(mark.advice, width))]
