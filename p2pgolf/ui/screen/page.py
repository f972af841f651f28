"""What every page of the screen has in common."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Rect, fit, width_of

Result = TypeVar("Result")


class Button(NamedTuple):
    """A key and what it does now. A click presses `key`, if the button stands for just one."""

    label: str
    meaning: str
    key: str = ""


class Page(Generic[Result]):
    """One screenful, which draws itself, takes keys, and calls `finish` with its result.

    A key arrives as one character, or by a name such as enter, escape, tab, up, c-u or alt-b.
    """

    def __init__(self) -> None:
        self.finish: Callable[[Result | None], object] = lambda result: None

    @property
    def title(self) -> str:
        """The title of the terminal's window."""
        return "p2pgolf"

    def draw(self, canvas: Canvas, area: Rect) -> None:
        raise NotImplementedError

    def press(self, key: str) -> None:
        raise NotImplementedError

    def paste(self, text: str, entered: bool) -> None:
        """Takes text that came all at once. `entered` says whether an Enter came with it."""

    def leave(self) -> None:
        """Called when the program has been told to stop."""
        self.finish(None)

    def draw_buttons(self, canvas: Canvas, x: int, y: int, buttons: Iterable[Button]) -> None:
        for label, meaning, key in buttons:
            end = canvas.prose(canvas.write(x, y, f" [{label}]", style.KEY), y, f" {meaning} ")
            if key:
                canvas.on_click(Rect(x, y, end - x, 1), partial(self.press, key))
            x = end


class BusyPage(Page[None]):
    """Says what the program is doing, and lets the player cancel it."""

    def __init__(self, doing: str) -> None:
        super().__init__()
        self.doing = doing

    def draw(self, canvas: Canvas, area: Rect) -> None:
        draw_title_bar(canvas, area)
        canvas.centre(area, area.middle(1, 1).y, f"{self.doing}…")
        self.draw_buttons(canvas, area.x, area.bottom - 1, [Button("Esc", "cancel", "escape")])

    def press(self, key: str) -> None:
        if key == "escape":
            self.finish(None)


def draw_title_bar(canvas: Canvas, area: Rect, subject: str = "", code: str = "") -> None:
    canvas.write(area.x, area.y, "─" * area.width, style.FAINT)
    x = canvas.write(area.x, area.y, " p2pgolf ", style.BADGE)
    label = " table code " if code else ""
    room = area.right - x - width_of(label + code) - 3
    canvas.write(x, area.y, f" {fit(subject, room)} " if subject else " ", style.STRONG)
    if code:
        canvas.flush_right(area.right - width_of(code), area.y, label, style.FAINT)
        canvas.flush_right(area.right, area.y, code, style.STRONG)
