"""The first page: the tables nearby, and everything else that can be done."""

from enum import Enum
from functools import partial

from p2pgolf.node.events import TableInfo
from p2pgolf.reports.phrases import counted
from p2pgolf.rules.house import rule_names
from p2pgolf.rules.limits import MAX_SEATS
from p2pgolf.store.home import SavedGame
from p2pgolf.ui.howto import PLAYER_RANGE
from p2pgolf.ui.keyboard import as_digit
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Line, Rect, fit, fit_name, width_of, wrap
from p2pgolf.ui.screen.menu import STEPS
from p2pgolf.ui.screen.page import Button, Page
from p2pgolf.ui.screen.scrolling import READ_MORE, MessageDialog, draw_message

_MENU_WIDTH = 29
_NOTE_ROWS = 4
_TABLE_ROWS = 3
_BANNER_ROWS = 7
_TWO_PANES_WIDTH = 56
_BANNER_WIDTH = 72
_NONE_FOUND = (
    "None yet. A table shows up here as soon as someone on this network hosts one.",
    "",
    "Expecting one? Join it by address, or run p2pgolf doctor.",
)


class MenuAction(Enum):
    """An entry of the lobby's menu. Its value is its key and its label."""

    SOLO = ("b", "Play the bots")
    HOST = ("h", "Host a table")
    ADDRESS = ("j", "Join by address")
    WATCH = ("w", "Watch by address")
    RESUME = ("r", "Resume a game")
    ABANDON = ("a", "Abandon a game")
    PAST = ("g", "Past games")
    HELP = ("?", "How to play")
    NAME = ("n", "Change your name")
    PLAIN = ("p", "Plain text mode")
    QUIT = ("q", "Quit")


class LobbyPage(Page[MenuAction | TableInfo]):
    """The menu beside the tables nearby. It finishes with the entry that is chosen."""

    def __init__(self) -> None:
        super().__init__()
        self.name, self.record = "", ""
        self.saved: list[SavedGame] = []
        self.tables: list[TableInfo] = []
        self.note = ""
        self.search_error = ""
        self.search_advice = ""  # what may be hiding tables on this computer
        self._chosen: MenuAction | tuple[str, int] | None = None
        self._cut_messages: list[Line] = []  # those that were last drawn cut short

    @property
    def _entries(self) -> list[MenuAction | TableInfo]:
        actions = [
            action
            for action in MenuAction
            if self.saved or action not in (MenuAction.RESUME, MenuAction.ABANDON)
        ]
        return [*actions, *self.tables]

    @property
    def _current(self) -> MenuAction | TableInfo:
        """The entry under the cursor, which stays on its table as others come and go.

        Until the cursor is moved, this is the first table with a free seat, if there is one.
        """
        chosen = (entry for entry in self._entries if _identity(entry) == self._chosen)
        open_tables = (table for table in self.tables if has_room(table))
        return next(chosen, None) or next(open_tables, MenuAction.SOLO)

    def on_key(self, key: str) -> None:
        entries, current = self._entries, self._current
        by_key = {action.value[0]: action for action in entries if isinstance(action, MenuAction)}
        numbered = {str(number): table for number, table in enumerate(self.tables, 1)}
        if key == READ_MORE.key and self._cut_messages:
            self.open(MessageDialog(self._cut_messages))
        elif key in STEPS:
            self._chosen = _identity(entries[(entries.index(current) + STEPS[key]) % len(entries)])
        elif key in ("left", "right"):
            self._chosen = _identity(
                self.tables[0] if key == "right" and self.tables else MenuAction.SOLO
            )
        elif key in ("enter", " "):
            self.finish(current)
        elif key == "c-d":
            self.finish(MenuAction.QUIT)
        elif entry := by_key.get(key.lower()) or numbered.get(as_digit(key)):
            self.finish(entry)

    def paint(self, canvas: Canvas, area: Rect) -> None:
        self._cut_messages = []
        name = f" {self.name}"
        if area.width >= _TWO_PANES_WIDTH:
            canvas.flush_right(area.right - width_of(name), area.y, " playing as", style.FAINT)
        canvas.flush_right(area.right, area.y, name, style.STRONG)
        room = area.inset(2 if area.width >= _BANNER_WIDTH else 1, 1).middle(100, 34)
        actions = [action for action in self._entries if isinstance(action, MenuAction)]
        if room.width >= _BANNER_WIDTH and room.height >= _BANNER_ROWS + len(actions) + 3:
            self._draw_banner(canvas, room.below(1))
            room = room.below(_BANNER_ROWS)
        if self.note:
            note = room.below(room.height - min(len(wrap(self.note, room.width)), _NOTE_ROWS))
            self._draw_message(canvas, note, Line(self.note, style.ALERT))
            room = room._replace(height=room.height - note.height)
        if room.width >= _TWO_PANES_WIDTH:
            menu = room._replace(width=_MENU_WIDTH)
            nearby = Rect(menu.right + 3, room.y, room.right - menu.right - 3, room.height)
        else:
            nearby = room._replace(height=max(_TABLE_ROWS + 1, room.height - len(actions) - 1))
            menu = room.below(nearby.height)
        self._draw_menu(canvas, canvas.heading(menu, "Play"), actions)
        count = f" ({len(self.tables)})" * (len(self.tables) > 1)
        nearby = canvas.heading(nearby, f"Tables nearby{count}")
        self._draw_tables(canvas, nearby.below(nearby.height > 2 * _TABLE_ROWS + 1))
        buttons = (
            Button("↑↓", "move"),
            Button("Enter", "choose", "enter"),
            Button("q", "quit", "q"),
        )
        self.draw_buttons(canvas, area.x, area.bottom - 1, buttons)

    def _draw_message(self, canvas: Canvas, area: Rect, message: Line) -> None:
        if draw_message(self, canvas, area, message):
            self._cut_messages.append(message)

    def _draw_banner(self, canvas: Canvas, area: Rect) -> None:
        for number, (letter, suit) in enumerate(zip("GOLF", "♠♥♣♦", strict=True)):
            card = Rect(area.x + 7 * number, area.y, 7, 5)
            canvas.box(card, style.PLAIN)
            colour = style.RED * (number % 2)
            canvas.write(card.x + 1, card.y + 1, suit, colour)
            canvas.centre(card, card.y + 2, letter, f"{colour} {style.STRONG}")
            canvas.write(card.right - 2, card.bottom - 2, suit, colour)
        x = area.x + _MENU_WIDTH + 3
        canvas.write(x, area.y, f"Six-Card Golf, for {PLAYER_RANGE}", style.STRONG)
        canvas.write(x, area.y + 1, "No server, and a shuffle nobody can rig.")
        for y, row in enumerate(wrap(self.record, area.right - x)[:2], area.y + 3):
            canvas.write(x, y, row, style.FAINT)

    def _draw_menu(self, canvas: Canvas, area: Rect, actions: list[MenuAction]) -> None:
        """Draws the entries as far apart as there is room for, or scrolls through them."""
        spacing = 2 if area.height >= 2 * len(MenuAction) + 3 else 1
        if len(actions) > area.height:
            current, shown = self._current, area.height - 1
            first = max(0, actions.index(current) - shown + 1) if current in actions else 0
            actions = actions[first : first + shown]
            canvas.write(area.x + 5, area.bottom - 1, "↑↓ shows the rest", style.TIP)
        else:
            area = area.below(area.height > len(actions))
        for number, action in enumerate(actions):
            row = Rect(area.x, area.y + spacing * number, area.width, 1)
            self._draw_action(canvas, row, action)

    def _draw_action(self, canvas: Canvas, row: Rect, action: MenuAction) -> None:
        key, label = action.value
        if action is MenuAction.RESUME:
            only_results = all(game.ended for game in self.saved)
            label = f"{'Confirm a result' if only_results else label} ({len(self.saved)})"
        self._draw_entry(canvas, row, key, label, action)

    def _draw_entry(
        self, canvas: Canvas, area: Rect, key: str, label: str, entry: MenuAction | TableInfo
    ) -> None:
        here = entry == self._current
        canvas.write(area.x, area.y, "▶" * here, style.GOOD)
        canvas.write(area.x + 1, area.y, f"[{key}]" if len(key) == 1 else "", style.KEY)
        canvas.write(area.x + 4, area.y, f" {label} ", style.BADGE if here else style.PLAIN)
        canvas.on_click(area, partial(self.finish, entry))

    def _draw_tables(self, canvas: Canvas, area: Rect) -> None:
        if not self.tables:
            paragraphs: tuple[str, ...] = _NONE_FOUND
            brief = f"None yet. {paragraphs[-1]}"
            if self.search_error:
                paragraphs, brief = (self.search_error,), self.search_error
            elif self.search_advice:
                paragraphs += ("", self.search_advice)
                brief = f"None yet. {self.search_advice}"
            rows = [row for text in paragraphs for row in wrap(text, area.width)]
            if len(rows) > area.height:
                self._draw_message(canvas, area, Line(brief, style.FAINT))
                return
            for y, row in enumerate(rows, area.y):
                canvas.write(area.x, y, row, style.FAINT)
            return
        shown, current = max(1, (area.height - 1) // _TABLE_ROWS), self._current
        first = max(0, self.tables.index(current) - shown + 1) if current in self.tables else 0
        for offset, table in enumerate(self.tables[first : first + shown]):
            entry = Rect(area.x, area.y + offset * _TABLE_ROWS, area.width, _TABLE_ROWS)
            seats = "playing" if table.started else f"{len(table.players)} of {_seats(table)} seats"
            name = fit_name(table.name, area.width - len(seats) - 7)
            self._draw_entry(canvas, entry, str(first + offset + 1), name, table)
            look = style.GOOD if has_room(table) else style.FAINT
            canvas.flush_right(area.right, entry.y, seats, look)
            terms = [counted(table.holes, "hole"), *["password"] * table.locked]
            for y, facts in enumerate((table.players, (*terms, *rule_names(table.rules))), 1):
                canvas.write(
                    area.x + 5, entry.y + y, fit(", ".join(facts), area.width - 5), style.FAINT
                )
        if len(self.tables) > shown and area.height > _TABLE_ROWS:
            more = f"{len(self.tables)} tables; ↑↓ shows the rest"
            canvas.write(
                area.x + 5, area.y + shown * _TABLE_ROWS, fit(more, area.width - 5), style.TIP
            )


def has_room(table: TableInfo) -> bool:
    return not table.started and len(table.players) < _seats(table)


def _seats(table: TableInfo) -> int:
    return table.seats or MAX_SEATS


def _identity(entry: MenuAction | TableInfo) -> MenuAction | tuple[str, int]:
    return entry if isinstance(entry, MenuAction) else (entry.name, entry.port)
