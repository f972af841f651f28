"""What every page of the screen has in common: the stack of dialogs over it, and its buttons."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Rect, fit, width_of

Result = TypeVar("Result")
Answer = TypeVar("Answer")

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
    """One screenful, which calls `finish` with its result. None means that the player backed out.

    A page may `open` another over itself as a dialog, and so pages make a stack. The one at the
    bottom draws the title bar. The one at the top draws the rest, and gets the keys.

    A subclass has `paint` and `on_key`. A key arrives as one character, or by a name such as
    enter, escape, tab, up, c-u or alt-b.
    """

    def __init__(self) -> None:
        self.dialog: Page[Any] | None = None
        self.is_dialog = False
        self.on_finish: Callable[[Result | None], object] = lambda result: None
        self.background: asyncio.Task[None] | None = None

    @property
    def title(self) -> str:
        """The title of the terminal's window."""
        return "p2pgolf"

    @property
    def seats(self) -> int:
        """How many grids the page has to show, which decides how small its window can be."""
        return 0

    def draw(self, canvas: Canvas, area: Rect) -> None:
        top: Page[Any] = self
        while top.dialog:
            top = top.dialog
        self.paint_surround(canvas, area)
        top.paint(canvas, area)

    def press(self, key: str) -> None:
        if self.dialog:
            self.dialog.press(key)
        else:
            self.on_key(key)

    def paste(self, text: str, entered: bool) -> None:
        """Takes text that came all at once. `entered` says whether an Enter came with it."""
        if self.dialog:
            self.dialog.paste(text, entered)
        else:
            self.on_paste(text, entered)

    def paint_surround(self, canvas: Canvas, area: Rect) -> None:
        """Draws what stays in view when a dialog is open."""
        draw_title_bar(canvas, area)

    def paint(self, canvas: Canvas, area: Rect) -> None:
        raise NotImplementedError

    def on_key(self, key: str) -> None:
        raise NotImplementedError

    def on_paste(self, text: str, entered: bool) -> None:
        """Most pages have no use for text."""

    def open(
        self, dialog: "Page[Answer]", then: Callable[[Answer | None], object] | None = None
    ) -> None:
        """Shows a dialog over this page until it finishes, and gives its result to `then`."""

        def close(answer: Answer | None) -> None:
            self.dialog = None
            if then:
                then(answer)

        dialog.is_dialog, dialog.on_finish = True, close
        self.dialog = dialog

    def run_in_background(self, work: Coroutine[Any, Any, None]) -> None:
        """Starts work that is of no use once the page has finished."""
        self.background = asyncio.create_task(work)
        # This hands an unexpected error to the loop's handler, so that no page waits for ever.
        self.background.add_done_callback(lambda task: task.cancelled() or task.result())

    def finish(self, result: Result | None) -> None:
        if self.background:
            self.background.cancel()
        self.on_finish(result)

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
        gap = " " if buttons_width(row) + len(row) <= room else ""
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
    brief = [button.shortened() for button in buttons]
    yield brief
    arrows = [button for button in brief if set(button.label) <= set("←→↑↓")]
    arrows_first = arrows + [button for button in reversed(brief) if button not in arrows]
    for count in range(1, len(brief)):
        bare = arrows_first[:count]
        yield [button._replace(meaning="") if button in bare else button for button in brief]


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


def draw_frame(canvas: Canvas, frame: Rect, title: str = "") -> Rect:
    """Draws a dialog's outline, and returns the rows within it, with margins if it is wide."""
    canvas.box(frame, style.FAINT)
    if title:
        canvas.write(frame.x + 2, frame.y, f" {fit(title, frame.width - 6)} ", style.STRONG)
    return frame.inset(_frame_margin(frame.width), 1)


def _frame_margin(width: int) -> int:
    return 3 if width >= 60 else 2


def width_in_frame(area: Rect, widest: int) -> int:
    """How wide the rows will be within a frame that is at most this wide."""
    width = min(widest, area.width)
    return width - 2 * _frame_margin(width)


def draw_title_bar(canvas: Canvas, area: Rect, subject: str = "", code: str = "") -> None:
    canvas.write(area.x, area.y, "─" * area.width, style.FAINT)
    badge, label = " p2pgolf ", " table code " if code else ""
    spare = area.width - min(width_of(subject), _SUBJECT_WIDTH) - width_of(code) - 3
    if spare < len(badge + label):
        label = " " if code else ""
    if spare < len(badge + label):
        badge = ""
    x = canvas.write(area.x, area.y, badge, style.BADGE)
    spaces = 3 if badge else 2
    room = area.right - x - width_of(label + code) - spaces
    canvas.write(x, area.y, f" {fit(subject, room)} " if subject else " ", style.STRONG)
    if code:
        canvas.flush_right(area.right - width_of(code), area.y, label, style.FAINT)
        canvas.flush_right(area.right, area.y, code, style.STRONG)
