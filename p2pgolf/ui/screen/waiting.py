"""Draws the waiting room: who has sat down, and to what."""

from collections.abc import Callable
from functools import partial

from p2pgolf.node.events import TableInfo
from p2pgolf.reports.phrases import counted
from p2pgolf.rules.limits import MAX_SEATS
from p2pgolf.ui.howto import house_rules
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Rect, fit_name, wrap
from p2pgolf.ui.screen.game import Game, Line
from p2pgolf.ui.words import address_of

_SEATS_WIDTH = 38


def draw_waiting_room(
    canvas: Canvas, area: Rect, game: Game, table: TableInfo, press: Callable[[str], object]
) -> Rect:
    """Returns the room that is left for the log."""
    room = area.inset(1).below(1).middle(110, 30)
    left = canvas.heading(room._replace(width=_SEATS_WIDTH), "Seats")
    for seat in range(table.seats or MAX_SEATS):
        row = Rect(left.x, left.y + seat, left.width, 1)
        x = canvas.write(row.x, row.y, f" {seat + 1}  ", style.FAINT)
        if seat >= len(game.players):
            canvas.write(x, row.y, "free", style.FAINT)
            continue
        role = "you" if seat == game.seat else "bot" if seat in game.bots else "host" * (not seat)
        canvas.write(x, row.y, fit_name(game.players[seat], row.width - 10), style.STRONG)
        canvas.flush_right(row.right, row.y, role, style.FAINT)
        canvas.on_click(row, partial(press, str(seat + 1)))
    right = Rect(left.right + 3, room.y, room.right - left.right - 3, room.height)
    right = canvas.heading(right, "The game")
    rows = [
        Line(row, look) for text, look in _terms(table, game) for row in wrap(text, right.width)
    ]
    if len(rows) > right.height:
        rows = [
            Line(row, look)
            for text, look in _terms(table, game, in_full=False)
            for row in wrap(text, right.width)
        ]
    for y, line in enumerate(rows[: right.height], right.y):
        canvas.write(right.x, y, *line)
    return left.below(MAX_SEATS + 1)


def _terms(table: TableInfo, game: Game, in_full: bool = True) -> list[Line]:
    lock = ", behind a password" * table.locked
    lines = [Line(f"{counted(table.holes, 'hole')} of Six-Card Golf{lock}.")]
    if table.seats:
        lines.append(Line(f"It starts when {table.seats} have sat down."))
    if game.seat == 0:
        lines += [
            Line(""),
            Line("Friends on this network run p2pgolf, and find you in their lobby. Or:"),
            Line(f"p2pgolf join {address_of(table)}", style.KEY),
        ]
    lines += [Line(""), Line("House rules" if table.rules else "No house rules.", style.STRONG)]
    rules = house_rules(table.rules) if in_full else sorted(table.rules)
    return lines + [Line(f"· {rule}") for rule in rules]
