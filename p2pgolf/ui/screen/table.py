"""The page at which a game is played, from the waiting room to the standings."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, TypeVar

from p2pgolf.node.commands import Command, Look, Say, Word
from p2pgolf.rules.house import rule_names
from p2pgolf.rules.moves import Flip, Move
from p2pgolf.session.events import Asked, Update, Warned
from p2pgolf.ui.keypad import as_digit
from p2pgolf.ui.narrator import NO_CHAT_YET
from p2pgolf.ui.screen import dialogs, footer, layout, panes, style
from p2pgolf.ui.screen.canvas import Action, Canvas, Rect, fit, width_of, wrap
from p2pgolf.ui.screen.editing import draw_line, replace_text
from p2pgolf.ui.screen.page import Button, Page, draw_title_bar
from p2pgolf.ui.screen.renderer import TableRenderer
from p2pgolf.ui.screen.state import Line, ScreenState
from p2pgolf.ui.screen.table_input import TableInput
from p2pgolf.ui.screen.waiting import draw_waiting_room
from p2pgolf.ui.state import TableState

Result = TypeVar("Result")

_SCROLL = {"pageup": 5, "pagedown": -5, "wheel-up": 1, "wheel-down": -1}


class RunningNode(Protocol):
    """The running node, as far as the screen knows it."""

    def submit(self, command: Command, /) -> None: ...
    def leave(self) -> None: ...


class TablePage(Page[None]):
    """Draws a live table, and sends the player's commands to its node."""

    def __init__(
        self,
        ring: Callable[[], object],
        first_game: bool,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__()
        self.screen, self.first_game = ScreenState(), first_game
        self._table = self.screen.table
        self.input = TableInput(self.screen, self._carry_out, clock)
        self.node: RunningNode | None = None
        self.quitting = False
        self._ring = ring
        self._dialog: Page[Any] | None = None
        self._scrolled = 0
        self._rung_for: object = None

    @property
    def title(self) -> str:
        return "Your turn - p2pgolf" if self._table.legal else f"p2pgolf - {subject(self._table)}"

    def apply(self, update: Update) -> None:
        """Takes in the next update, and rings the bell when it needs the player's attention."""
        self.first_game &= self._table.ending is None
        self.screen.apply(update)
        if isinstance(update.event, Warned):
            self._ring()
        elif isinstance(update.event, Asked) and (view := self._table.view):
            turn = (self._table.code, view.hole, view.turn, view.turns)
            if turn != self._rung_for:
                self._rung_for, self.screen.note = turn, None
                self.input.begin_turn()
                self._ring()

    def leave(self) -> None:
        self.quitting = True
        if self.node:
            self.node.leave()
        else:
            self.finish(None)

    def press(self, key: str) -> None:
        if len(key) == 1 and as_digit(key).isalpha() and key.lower() not in "qx":
            self._close_help_or_scorecard()
        if self._dialog:
            self._dialog.press(key)
            return
        self.screen.note = None
        if key in _SCROLL:
            self._scrolled = max(0, self._scrolled + _SCROLL[key])
        elif self.input.press(key):
            pass
        elif key in ("?", "f1"):
            self._carry_out(Word.HELP)
        elif key == "tab":
            self._carry_out(Word.SCORES)
        elif key == "c-d" or (key == "escape" and (self._table.outcome or not self._table.players)):
            self._carry_out(Word.QUIT)
        elif key == "escape":
            self._open(dialogs.leave_menu(self._table), self._carry_out)

    def paste(self, text: str, entered: bool) -> None:
        self._close_help_or_scorecard()
        if self._dialog:
            self._dialog.paste(text, entered)
        else:
            self.screen.note = None
            self.input.paste(text, entered)

    def _close_help_or_scorecard(self) -> None:
        """Lets a command typed over either reach the line whole, so no part of it plays a card."""
        if isinstance(self._dialog, dialogs.HelpDialog | dialogs.ScorecardDialog):
            self._dialog = None

    def _carry_out(self, command: Command | None) -> None:
        table = self._table
        self.screen.note, self._scrolled = None, 0
        match command:
            case Word.HELP:
                self._open(dialogs.HelpDialog(table.rules))
            case Word.QUIT:
                self.leave()
            case Word.SCORES if table.view:
                self._open(dialogs.ScorecardDialog(table, table.view))
            case Word.SCORES:
                self.screen.note = Line(self.screen.narrator.scores()[0], style.TIP)
            case Look(name):
                self.screen.log.extend(
                    Line(text, style.TIP) for text in self.screen.narrator.look(name)
                )
            case Say() if not table.started:
                self.screen.note = Line(NO_CHAT_YET, style.TIP)
            case Word.RESIGN if table.playing:
                self._open(dialogs.GiveUpDialog("resign"), lambda _: self._send(Word.RESIGN))
            case Word.ABANDON if table.playing:
                self._open(dialogs.GiveUpDialog("abandon"), lambda _: self._send(Word.ABANDON))
            case _ if isinstance(command, Move) and not table.legal and table.playing:
                # If it were sent, it might reach the node just after our turn has begun.
                self.screen.note = Line("It is not your move yet.", style.ALERT)
            case _ if command is not None:
                if command in table.legal:
                    self.screen.flipping = command.slots if isinstance(command, Flip) else ()
                table.note_sent(command)
                self._send(command)

    def _send(self, command: Command) -> None:
        if self.node:
            self.node.submit(command)

    def _open(self, dialog: Page[Result], then: Callable[[Result], object] | None = None) -> None:
        def close(result: Result | None) -> None:
            self._dialog = None
            if result and then:
                then(result)

        self._dialog, dialog.finish = dialog, close

    def draw(self, canvas: Canvas, area: Rect) -> None:
        table = self._table
        draw_title_bar(canvas, area, subject(table), table.code)
        if self._dialog:
            self._dialog.draw(canvas, area)
            status = footer.action_bar(self.screen).status
            canvas.prose(area.x, area.bottom - 1, f" {status} ", self._status_look())
            return
        said = footer.message(self.screen, self.first_game) or Line("")
        rows = wrap(said.text, area.width - 2)[:3]
        top = area.bottom - 2 - len(rows)
        if log := self._draw_body(canvas, layout.body(area)):
            log = log._replace(height=min(log.bottom, top) - log.y)
            self._scrolled = panes.draw_log(canvas, log, self.screen, self._scrolled)
        for y, row in enumerate(rows, top):
            canvas.write(area.x, y, " " * area.width)
            canvas.prose(area.x + 1, y, row, said.look)
        status, buttons = footer.action_bar(self.screen, self.input.picked, self.input.aimed)
        x = canvas.prose(area.x, area.bottom - 2, f" {status} ", self._status_look())
        self.draw_buttons(canvas, x + 1, area.bottom - 2, buttons)
        self._draw_command_line(canvas, area.below(area.height - 1))

    def _status_look(self) -> str:
        return style.BADGE if self._table.legal or self._table.may_move_on else style.STRONG

    def _draw_body(self, canvas: Canvas, area: Rect) -> Rect | None:
        table = self._table
        if table.view and (table.view.hole or table.ending):
            picked, click = self.input.picked, self.input.click
            renderer = TableRenderer(canvas, self.screen, table.view, picked, click)
            return renderer.draw(area)
        if table.started:
            panes.draw_first_shuffle(canvas, area, table)
        elif table.info:
            log = draw_waiting_room(canvas, area, table, table.info, self.press)
            return log if self.screen.log else None
        else:
            canvas.centre(area, area.middle(1, 1).y, "Getting the table ready…", style.FAINT)
        return None

    def _draw_command_line(self, canvas: Canvas, row: Rect) -> None:
        line, x = self.input.line, canvas.write(row.x, row.y, " › ", style.KEY)
        if line.text:
            if (completion := self.input.completion) and line.document.is_cursor_at_the_end:
                rest = fit(completion[len(line.text.lstrip()) :], row.width // 2)
                canvas.write(x + width_of(line.text), row.y, rest, style.FAINT)
            draw_line(canvas, Rect(x, row.y, row.right - x - 1, 1), line)
            return
        canvas.cursor = (x, row.y)
        table, x = self._table, canvas.write(x, row.y, " or type: ", style.FAINT)
        words: dict[str, Action] = {}
        if table.started and not (table.watching or table.withdrawal):
            words["say…"] = partial(replace_text, line, "say ")
        if table.legal:
            words["hint"] = partial(self._carry_out, Word.HINT)
        for word, action in (words | {"quit": self.leave}).items():
            canvas.on_click(Rect(x, row.y, len(word), 1), action)
            x = canvas.write(x, row.y, f"{word}  ", style.FAINT)
        scores = [Button("Tab", "scores", "tab")] * bool(table.view)
        buttons = (Button("?", "help", "?"), *scores, Button("Esc", "menu", "escape"))
        width = sum(len(f" [{label}] {meaning} ") for label, meaning, _ in buttons)
        self.draw_buttons(canvas, row.right - width, row.y, buttons)


def subject(table: TableState, live: bool = True) -> str:
    """What the title bar says is going on."""
    view = table.view
    if view is None or not view.hole:
        return table.info.name if table.info else "Six-Card Golf"
    parts = [f"Hole {view.hole} of {view.holes}"]
    if view.hole in table.checked:
        parts[0] += " ✓ checked"
    if live and table.watching:
        parts.append("watching")
    rules = rule_names(view.rules)
    return " · ".join([*parts, *(rules if len(rules) < 3 else [f"{len(rules)} house rules"])])
