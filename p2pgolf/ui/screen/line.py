"""One line of text being typed."""

from p2pgolf.text import clip, harmless
from p2pgolf.ui.screen.canvas import Canvas, Rect, width_of

_LONGEST = 500


class TextLine:
    def __init__(self, text: str = "", secret: bool = False) -> None:
        self.before, self.after, self.secret = text, "", secret  # either side of the cursor

    @property
    def text(self) -> str:
        return self.before + self.after

    def replace(self, text: str) -> None:
        self.before, self.after = text, ""

    def insert(self, text: str) -> None:
        self.before += harmless(text[: max(_LONGEST - len(self.text), 0)])

    def edit(self, key: str) -> bool:
        """Carries out a key, if it is one that edits."""
        before, after = self.before, self.after
        match key:
            case "backspace":
                self.before = before[:-1]
            case "delete":
                self.after = after[1:]
            case "left":
                self.before, self.after = before[:-1], before[-1:] + after
            case "right":
                self.before, self.after = before + after[:1], after[1:]
            case "home" | "c-a":
                self.before, self.after = "", before + after
            case "end" | "c-e":
                self.replace(before + after)
            case "c-u":
                self.before = ""
            case "c-k":
                self.after = ""
            case "c-w":
                self.before = before[: before.rstrip().rfind(" ") + 1]
            case _ if len(key) == 1:
                self.insert(key)
            case _:
                return False
        return True

    def draw(self, canvas: Canvas, area: Rect, focused: bool = True) -> None:
        """Scrolls sideways, so that the cursor stays in view."""
        before, after = (
            "*" * len(part) if self.secret else part for part in (self.before, self.after)
        )
        before = clip(before[::-1], area.width - 1)[::-1]
        x = canvas.write(area.x, area.y, before)
        canvas.write(x, area.y, clip(after, area.width - width_of(before)))
        if focused:
            canvas.cursor = (x, area.y)
