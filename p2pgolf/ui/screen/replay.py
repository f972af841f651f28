"""Steps through a finished game."""

from collections.abc import Callable, Sequence

from p2pgolf.rules import events as play
from p2pgolf.rules.scoring import Grid
from p2pgolf.session.events import Cheated, Ended, SeatsChanged, Update
from p2pgolf.ui.screen import dialogs, layout, panes, style
from p2pgolf.ui.screen.canvas import Canvas, Rect
from p2pgolf.ui.screen.page import Button, Page, draw_title_bar
from p2pgolf.ui.screen.renderer import TableRenderer
from p2pgolf.ui.screen.state import ScreenState
from p2pgolf.ui.screen.table import subject

_STEP_EVENTS = (
    *(play.Dealt, play.Flipped, play.Drew, play.Took, play.Placed, play.Discarded),
    *(play.Scored, play.Withdrew, Ended, Cheated, SeatsChanged),
)


class ReplayPage(Page[None]):
    """Shows a past game as a table. `face_down` gives the hidden cards at an update's index."""

    def __init__(
        self, updates: Sequence[Update], face_down: Callable[[int], Sequence[Grid | None]]
    ) -> None:
        super().__init__()
        self._updates, self._face_down = updates, face_down
        starts = [at for at, (event, _) in enumerate(updates) if isinstance(event, _STEP_EVENTS)]
        # A step applies one of those events, and every update up to the next of them.
        self._ends = [*starts[1:], len(updates)]
        self._deals = [
            step for step, at in enumerate(starts) if isinstance(updates[at].event, play.Dealt)
        ]
        self._peeking = self._scores_up = False
        self.screen, self._applied, self._step = ScreenState(), 0, 0
        self._go(0)

    @property
    def title(self) -> str:
        return "p2pgolf - Replay"

    @property
    def seats(self) -> int:
        return len(self.screen.table.players)

    def press(self, key: str) -> None:
        step, last = self._step, len(self._ends) - 1
        scores_up, self._scores_up = self._scores_up, False
        match key:
            case "right" | " " | "enter" | "wheel-down":
                self._go(step + 1)
            case "left" | "backspace" | "wheel-up":
                self._go(step - 1)
            case "down" | "pagedown":
                self._go(min((deal for deal in self._deals if deal > step), default=last))
            case "up" | "pageup":
                self._go(max((deal for deal in self._deals if deal < step), default=0))
            case "home" | "end":
                self._go(0 if key == "home" else last)
            case "h":
                self._peeking = not self._peeking
            case "tab":
                self._scores_up = not scores_up
            case "escape" | "q" | "c-d" if not scores_up:
                self.finish(None)

    def _go(self, step: int) -> None:
        self._step = max(0, min(step, len(self._ends) - 1))
        end = self._ends[self._step]
        if end < self._applied:
            self.screen, self._applied = ScreenState(), 0
        for update in self._updates[self._applied : end]:
            self.screen.apply(update)
        self._applied = end

    def draw(self, canvas: Canvas, area: Rect) -> None:
        table, body = self.screen.table, layout.body(area)
        draw_title_bar(canvas, area, f"Replay · {subject(table, live=False)}", table.code)
        if self._scores_up and table.view:
            dialog = dialogs.ScorecardDialog(table, table.view)
            dialog.finish = lambda _: self.press("tab")
            dialog.draw(canvas, area)
            return
        if table.view:
            hidden = tuple(self._face_down(self._applied - 1)) if self._peeking else ()
            body = TableRenderer(canvas, self.screen, table.view, face_down=hidden).draw(body)
        panes.draw_log(canvas, body, self.screen)
        self._draw_progress(canvas, area.inset(1).below(area.height - 2))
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

    def _draw_progress(self, canvas: Canvas, row: Rect) -> None:
        steps = len(self._ends)
        x = canvas.write(row.x, row.y, f"Step {self._step + 1:>{len(str(steps))}} of {steps} ")
        canvas.write(x, row.y, "─" * (row.right - x), style.FAINT)
        canvas.write(x, row.y, "━" * ((row.right - x) * (self._step + 1) // steps), style.GOOD)
