"""A box of things to choose, set or fill in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from prompt_toolkit.buffer import Buffer

from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Rect, fit, wrap
from p2pgolf.ui.screen.editing import draw_line, edit, insert_text
from p2pgolf.ui.screen.page import Button, Page, draw_title_bar

Result = TypeVar("Result")

STEPS = {"up": -1, "s-tab": -1, "wheel-up": -1, "down": 1, "tab": 1, "wheel-down": 1}
_WIDTH = 80


@dataclass(frozen=True)
class MenuChoice(Generic[Result]):
    """An item that finishes the menu with `result`."""

    label: str
    result: Result
    about: str = ""


@dataclass
class Selector:
    """An item that is set to one of a few values. For False and True it is a tick box."""

    label: str
    values: Sequence[object]
    index: int = 0
    about: str = ""

    def turn(self, step: int) -> None:
        self.index = (self.index + step) % len(self.values)


@dataclass
class TextField:
    """An item that holds a line of text."""

    label: str
    line: Buffer
    about: str = ""
    secret: bool = False


Item = MenuChoice[Result] | Selector | TextField


class Menu(Page[Result]):
    """A list of items. Enter takes the choice under the cursor or, on a setting, the first one."""

    def __init__(
        self,
        heading: str,
        items: Sequence[Item[Result]],
        text: Sequence[str] = (),
        alone: bool = True,  # False if the table's page draws the title bar
    ) -> None:
        super().__init__()
        self.heading, self.items, self.text, self.alone = heading, items, text, alone
        self.index = 0

    def draw(self, canvas: Canvas, area: Rect) -> None:
        if self.alone:
            draw_title_bar(canvas, area)
        text = [row for paragraph in self.text for row in wrap(paragraph, _WIDTH - 6)]
        text = [*text[: area.height - 10], ""] if text else []
        frame = area.below(1).middle(_WIDTH, len(text) + len(self.items) + 6)
        canvas.box(frame, style.FAINT)
        canvas.write(frame.x + 2, frame.y, f" {fit(self.heading, _WIDTH - 6)} ", style.STRONG)
        inside = frame.inset(3, 2)
        for y, row in enumerate(text, inside.y):
            canvas.write(inside.x, y, row)
        rows = inside.height - len(text) - 2
        first = max(0, min(self.index - rows // 2, len(self.items) - rows))
        for y, index in enumerate(
            range(len(self.items))[first : first + rows], inside.y + len(text)
        ):
            self._draw_item(canvas, Rect(inside.x, y, inside.width, 1), index)
        if len(self.items) > rows:
            position = f" {self.index + 1} of {len(self.items)} "
            canvas.flush_right(frame.right - 2, frame.y, position, style.FAINT)
        item = self.items[self.index]
        canvas.write(inside.x, inside.bottom - 1, fit(item.about, inside.width + 2), style.TIP)
        buttons = [Button("↑↓", "move")] * (len(self.items) > 1)
        buttons += [Button("←→", "change", "right")] * isinstance(item, Selector)
        go = "choose" if isinstance(item, MenuChoice) else self._first_choice().label.lower()
        buttons += [Button("Enter", go, "enter"), Button("Esc", "back", "escape")]
        self.draw_buttons(canvas, frame.x + 2, frame.bottom - 1, buttons)

    def _draw_item(self, canvas: Canvas, row: Rect, index: int) -> None:
        item, here = self.items[index], index == self.index
        canvas.on_click(row, partial(self._click, index))
        canvas.write(row.x - 1, row.y, "▶" * here, style.GOOD)
        look = (
            style.BADGE if here else style.STRONG if isinstance(item, MenuChoice) else style.PLAIN
        )
        canvas.write(row.x, row.y, f" {fit(item.label, row.width - 2)} ", look)
        x = row.x + 24
        if isinstance(item, TextField):
            canvas.write(x, row.y, "·" * 32, style.FAINT)
            draw_line(canvas, Rect(x, row.y, 32, 1), item.line, here, item.secret)
        elif isinstance(item, Selector):
            value = item.values[item.index]
            if isinstance(value, bool):
                canvas.write(
                    x, row.y, *(("[✓] on", style.GOOD) if value else ("[ ] off", style.FAINT))
                )
            else:
                canvas.write(x, row.y, f"‹ {value} ›")
                canvas.on_click(Rect(x - 1, row.y, 3, 1), partial(self._click, index, -1))

    def press(self, key: str) -> None:
        item = self.items[self.index]
        if key == "escape":
            self.finish(None)
        elif key in STEPS:
            self.index = (self.index + STEPS[key]) % len(self.items)
        elif key == "enter":
            self.finish((item if isinstance(item, MenuChoice) else self._first_choice()).result)
        elif isinstance(item, TextField):
            edit(item.line, key)
        elif isinstance(item, Selector) and key in ("left", "right", " "):
            item.turn(-1 if key == "left" else 1)

    def paste(self, text: str, entered: bool) -> None:
        if isinstance(item := self.items[self.index], TextField):
            insert_text(item.line, text.strip("\r\n"))
            if entered:
                self.press("enter")
        elif text == " ":  # typed so quickly among other keys that it passed for text
            self.press(text)

    def _click(self, index: int, step: int = 1) -> None:
        self.index, item = index, self.items[index]
        if isinstance(item, MenuChoice):
            self.finish(item.result)
        elif isinstance(item, Selector):
            item.turn(step)

    def _first_choice(self) -> MenuChoice[Result]:
        return next(item for item in self.items if isinstance(item, MenuChoice))
