"""Steps through a finished game."""

from collections.abc import Callable, Sequence

from p2pgolf.rules import events as play
from p2pgolf.rules.scoring import Grid
from p2pgolf.session.events import Cheated, Ended, Update
from p2pgolf.ui.screen import layout, panes, sheets, style
from p2pgolf.ui.screen.canvas import Canvas, Rect
from p2pgolf.ui.screen.felt import Felt
from p2pgolf.ui.screen.game import Game
from p2pgolf.ui.screen.page import Button, Page, draw_title_bar
from p2pgolf.ui.screen.table import subject

_MOMENTS = (
    *(play.Dealt, play.Flipped, play.Drew, play.Took, play.Placed, play.Discarded),
    *(play.Scored, play.Withdrew, Ended, Cheated),
)


class Replayer(Page[None]):
    def __init__(
        self, updates: Sequence[Update], face_down: Callable[[int], Sequence[Grid | None]]
    ) -> None:
        super().__init__()
        self._updates, self._face_down = updates, face_down
        moments = [at for at, (event, _) in enumerate(updates) if isinstance(event, _MOMENTS)]
        # A step shows a moment with all that follows from it, up to the next.
        self._ends = [*moments[1:], len(updates)]
        self._deals = [
            step for step, at in enumerate(moments) if isinstance(updates[at].event, play.Dealt)
        ]
        self._peeking = self._scores_up = False
        self.game, self._heard, self._step = Game(), 0, 0
        self._go(0)

    @property
    def title(self) -> str:
        return "p2pgolf - Replay"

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
        if end < self._heard:
            self.game, self._heard = Game(), 0
        for update in self._updates[self._heard : end]:
            self.game.hear(update)
        self._heard = end

    def draw(self, canvas: Canvas, area: Rect) -> None:
        game, body = self.game, layout.body(area)
        draw_title_bar(canvas, area, f"Replay · {subject(game, live=False)}", game.code)
        if self._scores_up and game.view:
            sheet = sheets.Scorecard(game, game.view)
            sheet.finish = lambda _: self.press("tab")
            sheet.draw(canvas, area)
            return
        if game.view:
            hidden = tuple(self._face_down(self._heard - 1)) if self._peeking else ()
            body = Felt(canvas, game, game.view, face_down=hidden).draw(body)
        panes.draw_log(canvas, body, game)
        self._draw_progress(canvas, area.inset(1).below(area.height - 2))
        buttons = (
            Button("←", "back", "left"),
            Button("→", "on", "right"),
            Button("↑", "hole back", "up"),
            Button("↓", "hole on", "down"),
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
