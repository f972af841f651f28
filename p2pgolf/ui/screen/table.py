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
from p2pgolf.ui.screen import advice, layout, panes, sheets, style
from p2pgolf.ui.screen.canvas import Action, Canvas, Rect, fit, width_of, wrap
from p2pgolf.ui.screen.editing import draw_line, replace_text
from p2pgolf.ui.screen.felt import Felt
from p2pgolf.ui.screen.game import Game, Line
from p2pgolf.ui.screen.keys import Keys
from p2pgolf.ui.screen.page import Button, Page, draw_title_bar
from p2pgolf.ui.screen.waiting import draw_waiting_room
from p2pgolf.ui.words import NO_CHAT_YET

Result = TypeVar("Result")

_SCROLL = {"pageup": 5, "pagedown": -5, "wheel-up": 1, "wheel-down": -1}


class Peer(Protocol):
    """The running node, as far as the screen knows it."""

    def submit(self, command: Command, /) -> None: ...
    def leave(self) -> None: ...


class Table(Page[None]):
    def __init__(
        self,
        ring: Callable[[], object],
        first_game: bool,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__()
        self.game, self.first_game = Game(), first_game
        self.keys = Keys(self.game, self._carry_out, clock)
        self.peer: Peer | None = None  # while one is running
        self.quitting = False
        self._ring = ring
        self._sheet: Page[Any] | None = None
        self._scrolled = 0
        self._rung_for: object = None

    @property
    def title(self) -> str:
        return "Your turn - p2pgolf" if self.game.legal else f"p2pgolf - {subject(self.game)}"

    def hear(self, update: Update) -> None:
        game = self.game
        self.first_game &= game.ending is None
        game.hear(update)
        if isinstance(update.event, Warned):
            self._ring()
        elif isinstance(update.event, Asked) and game.view:
            turn = (game.code, game.view.hole, game.view.turn, game.view.turns)
            if turn != self._rung_for:
                self._rung_for, game.note = turn, None
                self.keys.begin_turn()
                self._ring()

    def leave(self) -> None:
        self.quitting = True
        if self.peer:
            self.peer.leave()
        else:
            self.finish(None)

    def press(self, key: str) -> None:
        if len(key) == 1 and as_digit(key).isalpha() and key.lower() not in "qx":
            self._stop_reading()
        if self._sheet:
            self._sheet.press(key)
            return
        self.game.note = None
        if key in _SCROLL:
            self._scrolled = max(0, self._scrolled + _SCROLL[key])
        elif self.keys.press(key):
            pass
        elif key in ("?", "f1"):
            self._carry_out(Word.HELP)
        elif key == "tab":
            self._carry_out(Word.SCORES)
        elif key == "c-d" or (key == "escape" and (self.game.result or not self.game.players)):
            self._carry_out(Word.QUIT)
        elif key == "escape":
            self._open(sheets.ways_out(self.game), self._carry_out)

    def paste(self, text: str, entered: bool) -> None:
        self._stop_reading()
        if self._sheet:
            self._sheet.paste(text, entered)
        else:
            self.game.note = None
            self.keys.paste(text, entered)

    def _stop_reading(self) -> None:
        """A command typed over the help goes to the line whole, so its tail is never keys."""
        if isinstance(self._sheet, sheets.Help | sheets.Scorecard):
            self._sheet = None

    def _carry_out(self, command: Command | None) -> None:
        game = self.game
        game.note, self._scrolled = None, 0
        match command:
            case Word.HELP:
                self._open(sheets.Help(game.words.rules))
            case Word.QUIT:
                self.leave()
            case Word.SCORES if game.view:
                self._open(sheets.Scorecard(game, game.view))
            case Word.SCORES:
                game.note = Line(game.words.scores()[0], style.TIP)
            case Look(name):
                game.log.extend(Line(text, style.TIP) for text in game.words.look(name))
            case Say() if not game.code:
                game.note = Line(NO_CHAT_YET, style.TIP)
            case Word.RESIGN if game.playing:
                self._open(sheets.SureToGiveUp("resign"), lambda _: self._send(Word.RESIGN))
            case Word.ABANDON if game.playing:
                self._open(sheets.SureToGiveUp("abandon"), lambda _: self._send(Word.ABANDON))
            case _ if isinstance(command, Move) and not game.legal and game.playing:
                # Sent on, it might arrive just after our turn has begun.
                game.note = Line("It is not your move yet.", style.ALERT)
            case _ if command is not None:
                if command in game.legal:
                    game.asked = False
                    game.flipping = command.slots if isinstance(command, Flip) else ()
                game.moved_on |= command is Word.NEXT and game.may_move_on
                game.moved_on |= command is Word.AGAIN and game.ending is not None
                self._send(command)

    def _send(self, command: Command) -> None:
        if self.peer:
            self.peer.submit(command)

    def _open(self, sheet: Page[Result], then: Callable[[Result], object] | None = None) -> None:
        def close(result: Result | None) -> None:
            self._sheet = None
            if result and then:
                then(result)

        self._sheet, sheet.finish = sheet, close

    def draw(self, canvas: Canvas, area: Rect) -> None:
        game = self.game
        draw_title_bar(canvas, area, subject(game), game.code)
        if self._sheet:
            self._sheet.draw(canvas, area)
            state = advice.offer(game, (), None).state
            canvas.prose(area.x, area.bottom - 1, f" {state} ", self._state_look())
            return
        said = advice.message(game, self.first_game) or Line("")
        rows = wrap(said.text, area.width - 2)[:3]
        top = area.bottom - 2 - len(rows)
        if log := self._draw_body(canvas, layout.body(area)):
            log = log._replace(height=min(log.bottom, top) - log.y)
            self._scrolled = panes.draw_log(canvas, log, game, self._scrolled)
        for y, row in enumerate(rows, top):
            canvas.write(area.x, y, " " * area.width)
            canvas.prose(area.x + 1, y, row, said.look)
        state, buttons = advice.offer(game, self.keys.picked, self.keys.aimed)
        x = canvas.prose(area.x, area.bottom - 2, f" {state} ", self._state_look())
        self.draw_buttons(canvas, x + 1, area.bottom - 2, buttons)
        self._draw_command_line(canvas, area.below(area.height - 1))

    def _state_look(self) -> str:
        return style.BADGE if self.game.legal or self.game.may_move_on else style.STRONG

    def _draw_body(self, canvas: Canvas, area: Rect) -> Rect | None:
        game = self.game
        if game.view and (game.view.hole or game.ending):
            return Felt(canvas, game, game.view, self.keys.picked, self.keys.click).draw(area)
        if game.code:
            panes.draw_first_shuffle(canvas, area, game)
        elif game.table:
            log = draw_waiting_room(canvas, area, game, game.table, self.press)
            return log if game.log else None
        else:
            canvas.centre(area, area.middle(1, 1).y, "Getting the table ready…", style.FAINT)
        return None

    def _draw_command_line(self, canvas: Canvas, row: Rect) -> None:
        line, x = self.keys.line, canvas.write(row.x, row.y, " › ", style.KEY)
        if line.text:
            if (completion := self.keys.completion) and line.document.is_cursor_at_the_end:
                rest = fit(completion[len(line.text.lstrip()) :], row.width // 2)
                canvas.write(x + width_of(line.text), row.y, rest, style.FAINT)
            draw_line(canvas, Rect(x, row.y, row.right - x - 1, 1), line)
            return
        canvas.cursor = (x, row.y)
        game, x = self.game, canvas.write(x, row.y, " or type: ", style.FAINT)
        words: dict[str, Action] = {}
        if game.code and game.seat is not None and not game.withdrew:
            words["say…"] = partial(replace_text, line, "say ")
        if game.legal:
            words["hint"] = partial(self._carry_out, Word.HINT)
        for word, action in (words | {"quit": self.leave}).items():
            canvas.on_click(Rect(x, row.y, len(word), 1), action)
            x = canvas.write(x, row.y, f"{word}  ", style.FAINT)
        scores = [Button("Tab", "scores", "tab")] * bool(game.view)
        buttons = (Button("?", "help", "?"), *scores, Button("Esc", "menu", "escape"))
        width = sum(len(f" [{label}] {meaning} ") for label, meaning, _ in buttons)
        self.draw_buttons(canvas, row.right - width, row.y, buttons)


def subject(game: Game, live: bool = True) -> str:
    """What the title bar says is going on."""
    view = game.view
    if view is None or not view.hole:
        return game.table.name if game.table else "Six-Card Golf"
    parts = [f"Hole {view.hole} of {view.holes}"]
    if view.hole in game.checked:
        parts[0] += " ✓ checked"
    if live and game.seat is None:
        parts.append("watching")
    rules = rule_names(view.rules)
    return " · ".join([*parts, *(rules if len(rules) < 3 else [f"{len(rules)} house rules"])])
