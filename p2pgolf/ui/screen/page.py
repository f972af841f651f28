"""What every page of the screen has in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Rect, fit, width_of

Result = TypeVar("Result")

_SUBJECT_WIDTH = 30  # the title bar gives up its own words to show this much of its subject


class Button(NamedTuple):
    """A key and what it does now. A click presses `key`, if the button stands for just one."""

    label: str
    meaning: str
    key: str = ""
    brief: str = ""  # a shorter meaning, for a narrow window

    @property
    def width(self) -> int:
        """Includes a space before the button, and none after it."""
        return width_of(f" [{self.label}] {self.meaning}".rstrip())

    def shortened(self) -> "Button":
        return self._replace(meaning=self.brief or self.meaning)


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

    @property
    def seats(self) -> int:
        """How many grids the page has to show, which decides how small its window can be."""
        return 0

    def draw(self, canvas: Canvas, area: Rect) -> None:
        raise NotImplementedError

    def press(self, key: str) -> None:
        raise NotImplementedError

    def paste(self, text: str, entered: bool) -> None:
        """Takes text that came all at once. `entered` says whether an Enter came with it."""

    def leave(self) -> None:
        """Called when the program has been told to stop."""
        self.finish(None)

    def draw_buttons(
        self, canvas: Canvas, x: int, y: int, buttons: Iterable[Button], right: int | None = None
    ) -> None:
        """Draws a row of buttons, worded as fully as fits before the column `right`."""
        room = (canvas.area.right if right is None else right) - x
        wordings = list(_wordings(list(buttons)))
        row = next((row for row in wordings if buttons_width(row) <= room), wordings[-1])
        gap = " " * (buttons_width(row) + len(row) <= room)
        for label, meaning, key, _ in row:
            end = canvas.write(x, y, f" [{label}]", style.KEY)
            end = canvas.prose(end, y, fit(f" {meaning}".rstrip(), x + room - end) + gap)
            if key:
                canvas.on_click(Rect(x, y, end - x, 1), partial(self.press, key))
            x, room = end, room - (end - x)
        if row and not gap and room > 0:
            canvas.write(x, y, " ")


def buttons_width(buttons: Iterable[Button]) -> int:
    return sum(button.width for button in buttons)


def _wordings(buttons: list[Button]) -> Iterator[list[Button]]:
    """The row in full, then in brief, then with more and more keys left to speak for themselves."""
    yield buttons
    yield (buttons := [button.shortened() for button in buttons])
    arrows = [button for button in buttons if set(button.label) <= set("←→↑↓")]
    arrows_first = arrows + [button for button in reversed(buttons) if button not in arrows]
    for count in range(1, len(buttons)):
        yield [it._replace(meaning="") if it in arrows_first[:count] else it for it in buttons]


def button_rows(buttons: Sequence[Button], width: int, indent: int) -> list[list[Button]]:
    """Breaks buttons into rows. The first row begins after `indent` columns, and may be empty."""
    if indent + buttons_width(buttons) <= width:
        return [list(buttons)]
    rows: list[list[Button]] = [[]]
    for button in map(Button.shortened, buttons):
        if indent + button.width > width:
            rows.append([])
            indent = 0
        rows[-1].append(button)
        indent += button.width
    return rows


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


def draw_frame(canvas: Canvas, frame: Rect, title: str = "") -> Rect:
    """Draws a dialog's outline, and returns the rows within it, with margins if it is wide."""
    canvas.box(frame, style.FAINT)
    if title:
        canvas.write(frame.x + 2, frame.y, f" {fit(title, frame.width - 6)} ", style.STRONG)
    return frame.inset(frame_margin(frame.width), 1)


def frame_margin(width: int) -> int:
    return 3 if width >= 60 else 2


def draw_title_bar(canvas: Canvas, area: Rect, subject: str = "", code: str = "") -> None:
    canvas.write(area.x, area.y, "─" * area.width, style.FAINT)
    badge, label = " p2pgolf ", " table code " if code else ""
    spare = area.width - min(width_of(subject), _SUBJECT_WIDTH) - width_of(code) - 3
    if spare < len(badge + label):
        label = " " if code else ""
    if spare < len(badge + label):
        badge = ""
    x = canvas.write(area.x, area.y, badge, style.BADGE)
    room = area.right - x - width_of(label + code) - 2 - bool(badge)
    canvas.write(x, area.y, f" {fit(subject, room)} " if subject else " ", style.STRONG)
    if code:
        canvas.flush_right(area.right - width_of(code), area.y, label, style.FAINT)
        canvas.flush_right(area.right, area.y, code, style.STRONG)
