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
class Choice(Generic[Result]):
    label: str
    result: Result
    about: str = ""


@dataclass
class Dial:
    """One of a few values; a tick box if they are False and True."""

    label: str
    values: Sequence[object]
    index: int = 0
    about: str = ""

    def turn(self, step: int) -> None:
        self.index = (self.index + step) % len(self.values)


@dataclass
class Field:
    label: str
    line: Buffer
    about: str = ""
    secret: bool = False


Item = Choice[Result] | Dial | Field


class Menu(Page[Result]):
    """Enter takes the choice under the cursor or, from a setting, the first choice."""

    def __init__(
        self,
        heading: str,
        items: Sequence[Item[Result]],
        text: Sequence[str] = (),
        alone: bool = True,  # rather than lying over the table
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
        buttons += [Button("←→", "change", "right")] * isinstance(item, Dial)
        go = "choose" if isinstance(item, Choice) else self._first_choice().label.lower()
        buttons += [Button("Enter", go, "enter"), Button("Esc", "back", "escape")]
        self.draw_buttons(canvas, frame.x + 2, frame.bottom - 1, buttons)

    def _draw_item(self, canvas: Canvas, row: Rect, index: int) -> None:
        item, here = self.items[index], index == self.index
        canvas.on_click(row, partial(self._click, index))
        canvas.write(row.x - 1, row.y, "▶" * here, style.GOOD)
        look = style.BADGE if here else style.STRONG if isinstance(item, Choice) else style.PLAIN
        canvas.write(row.x, row.y, f" {fit(item.label, row.width - 2)} ", look)
        x = row.x + 24
        if isinstance(item, Field):
            canvas.write(x, row.y, "·" * 32, style.FAINT)
            draw_line(canvas, Rect(x, row.y, 32, 1), item.line, here, item.secret)
        elif isinstance(item, Dial):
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
            self.finish((item if isinstance(item, Choice) else self._first_choice()).result)
        elif isinstance(item, Field):
            edit(item.line, key)
        elif isinstance(item, Dial) and key in ("left", "right", " "):
            item.turn(-1 if key == "left" else 1)

    def paste(self, text: str, entered: bool) -> None:
        if isinstance(item := self.items[self.index], Field):
            insert_text(item.line, text.strip("\r\n"))
            if entered:
                self.press("enter")
        elif text == " ":  # typed so quickly among other keys that it passed for text
            self.press(text)

    def _click(self, index: int, step: int = 1) -> None:
        self.index, item = index, self.items[index]
        if isinstance(item, Choice):
            self.finish(item.result)
        elif isinstance(item, Dial):
            item.turn(step)

    def _first_choice(self) -> Choice[Result]:
        return next(item for item in self.items if isinstance(item, Choice))
