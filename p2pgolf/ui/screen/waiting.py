"""Draws the waiting room: who has sat down, and to what."""

from collections.abc import Callable
from functools import partial

from p2pgolf.node.events import TableInfo
from p2pgolf.reports.phrases import counted
from p2pgolf.rules.limits import MAX_SEATS
from p2pgolf.ui.howto import house_rules
from p2pgolf.ui.narrator import address_of
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Rect, fit_name, wrap
from p2pgolf.ui.screen.state import Line
from p2pgolf.ui.state import HOST_SEAT, TableState

_SEATS_WIDTH = 38


def draw_waiting_room(
    canvas: Canvas, area: Rect, table: TableState, info: TableInfo, press: Callable[[str], object]
) -> Rect:
    """Draws the seats and the game's terms, and returns the area that is left for the log."""
    room = area.inset(1).below(1).middle(110, 30)
    left = canvas.heading(room._replace(width=_SEATS_WIDTH), "Seats")
    for seat in range(info.seats or MAX_SEATS):
        row = Rect(left.x, left.y + seat, left.width, 1)
        x = canvas.write(row.x, row.y, f" {seat + 1}  ", style.FAINT)
        if seat >= len(table.players):
            canvas.write(x, row.y, "free", style.FAINT)
            continue
        canvas.write(x, row.y, fit_name(table.players[seat], row.width - 10), style.STRONG)
        canvas.flush_right(row.right, row.y, _role(table, seat), style.FAINT)
        canvas.on_click(row, partial(press, str(seat + 1)))
    right = Rect(left.right + 3, room.y, room.right - left.right - 3, room.height)
    right = canvas.heading(right, "The game")
    rows = [
        Line(row, look) for text, look in _terms(info, table) for row in wrap(text, right.width)
    ]
    if len(rows) > right.height:
        rows = [
            Line(row, look)
            for text, look in _terms(info, table, in_full=False)
            for row in wrap(text, right.width)
        ]
    for y, line in enumerate(rows[: right.height], right.y):
        canvas.write(right.x, y, *line)
    return left.below(MAX_SEATS + 1)


def _role(table: TableState, seat: int) -> str:
    if table.is_ours(seat):
        return "you" if table.is_you(seat) else "here"
    return "bot" if seat in table.bots else "host" * (seat == HOST_SEAT)


def _terms(info: TableInfo, table: TableState, in_full: bool = True) -> list[Line]:
    lock = ", behind a password" * info.locked
    lines = [Line(f"{counted(info.holes, 'hole')} of Six-Card Golf{lock}.")]
    if info.seats:
        lines.append(Line(f"It starts when {info.seats} have sat down."))
    if table.hosting:
        lines += [
            Line(""),
            Line("Friends on this network run p2pgolf, and find you in their lobby. Or:"),
            Line(f"p2pgolf join {address_of(info)}", style.KEY),
        ]
    lines += [Line(""), Line("House rules" if info.rules else "No house rules.", style.STRONG)]
    rules = house_rules(info.rules) if in_full else sorted(info.rules)
    return lines + [Line(f"· {rule}") for rule in rules]
