"""Edits and draws a line of text that is held in a prompt-toolkit `Buffer`."""

import weakref

from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.key_binding import KeyPressEvent
from prompt_toolkit.key_binding.bindings.named_commands import get_by_name

from p2pgolf.text import clip, harmless
from p2pgolf.ui.screen.canvas import Canvas, Rect, width_of

_LONGEST = 500
# The keys for each of prompt-toolkit's editing commands, which have Readline's names.
_KEYS = {
    "backward-char": ("left", "c-b"),
    "forward-char": ("right", "c-f"),
    "backward-word": ("c-left", "alt-left", "alt-b"),
    "forward-word": ("c-right", "alt-right", "alt-f"),
    "beginning-of-line": ("home", "c-home", "c-a"),
    "end-of-line": ("end", "c-end", "c-e"),
    "backward-delete-char": ("backspace",),
    "delete-char": ("delete", "c-d"),
    "backward-kill-word": ("alt-backspace",),
    "unix-word-rubout": ("c-w",),
    "kill-word": ("c-delete", "alt-delete", "alt-d"),
    "unix-line-discard": ("c-u",),
    "kill-line": ("c-k",),
    "yank": ("c-y",),
    "transpose-chars": ("c-t",),
    "uppercase-word": ("alt-u",),
    "downcase-word": ("alt-l",),
    "capitalize-word": ("alt-c",),
    "undo": ("c-_",),
}
_COMMANDS = {key: command for command, keys in _KEYS.items() for key in keys}


class _EditEvent(KeyPressEvent):
    """Aims a command at a buffer. Pages draw their own lines, so no buffer has the focus."""

    def __init__(self, line: Buffer) -> None:
        super().__init__(weakref.ref(get_app().key_processor), None, [], [], is_repeat=False)
        self._line = line

    @property
    def current_buffer(self) -> Buffer:
        return self._line


def new_line(text: str = "") -> Buffer:
    return Buffer(document=Document(text), multiline=False)


def replace_text(line: Buffer, text: str) -> None:
    line.save_to_undo_stack()
    line.document = Document(text)


def insert_text(line: Buffer, text: str) -> None:
    line.save_to_undo_stack()
    line.insert_text(harmless(text[: max(_LONGEST - len(line.text), 0)]))


def edit(line: Buffer, key: str) -> None:
    """Types a character, or carries out an editing key. Any other key does nothing."""
    if len(key) == 1:
        insert_text(line, key)
    elif command := _COMMANDS.get(key):
        before = line.document
        if command != "undo":
            line.save_to_undo_stack()
        get_by_name(command).call(_EditEvent(line))
        if len(line.text) > _LONGEST:
            line.document = before


def draw_line(
    canvas: Canvas, area: Rect, line: Buffer, focused: bool = True, secret: bool = False
) -> None:
    """Scrolls sideways, so that the cursor stays in view."""
    text = "*" * len(line.text) if secret else line.text
    before = clip(text[: line.cursor_position][::-1], area.width - 1)[::-1]
    shown = before + clip(text[line.cursor_position :], area.width - width_of(before))
    canvas.write(area.x, area.y, shown)
    if focused:
        canvas.cursor = (area.x + width_of(before), area.y)
