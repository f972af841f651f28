"""Draws the waiting room: who has sat down, and to what."""

from collections.abc import Callable
from functools import partial

from p2pgolf.node.events import TableInfo
from p2pgolf.reports.phrases import counted
from p2pgolf.rules.house import rule_names
from p2pgolf.rules.limits import MAX_SEATS
from p2pgolf.ui.howto import house_rules
from p2pgolf.ui.narrator import address_of
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Line, Rect, fit_name, wrap
from p2pgolf.ui.state import HOST_SEAT, TableState

_SEATS_WIDTH = 38
_TWO_PANES_WIDTH = 76
_TWO_PANES_HEIGHT = 14


def draw_waiting_room(
    canvas: Canvas, area: Rect, table: TableState, info: TableInfo, press: Callable[[str], object]
) -> Rect:
    """Draws the seats and the game's terms, and returns the area that is left for the log."""
    seats = info.seats or MAX_SEATS
    if area.width >= _TWO_PANES_WIDTH and area.height >= _TWO_PANES_HEIGHT:
        room = area.inset(1).below(1).middle(110, 30)
        left = canvas.heading(room._replace(width=_SEATS_WIDTH), "Seats")
        for seat in range(seats):
            _draw_seat(canvas, Rect(left.x, left.y + seat, left.width, 1), table, seat, press)
        right = Rect(left.right + 3, room.y, room.right - left.right - 3, room.height)
        _draw_terms(canvas, canvas.heading(right, "The game"), table, info)
        return left.below(MAX_SEATS + 1)
    room, down = area.inset(1), (seats + 1) // 2
    width = min(room.width // 2, _SEATS_WIDTH)
    for seat in range(seats):
        column, row = divmod(seat, down)
        at = Rect(room.x - 1 + column * (width + 1), room.y + row, width, 1)
        _draw_seat(canvas, at, table, seat, press)
    rest = canvas.heading(room.below(down), "The game")
    # The last row is left for the keys, which may need two.
    return rest.below(_draw_terms(canvas, rest._replace(height=rest.height - 1), table, info, 4))


def _draw_seat(
    canvas: Canvas, row: Rect, table: TableState, seat: int, press: Callable[[str], object]
) -> None:
    x = canvas.write(row.x, row.y, f" {seat + 1}  ", style.FAINT)
    if seat >= len(table.players):
        canvas.write(x, row.y, "free", style.FAINT)
        return
    role = _role(table, seat)
    name = fit_name(table.players[seat], row.right - x - len(role) - 1)
    canvas.write(x, row.y, name, style.STRONG)
    canvas.flush_right(row.right, row.y, role, style.FAINT)
    canvas.on_click(row, partial(press, str(seat + 1)))


def _draw_terms(
    canvas: Canvas, area: Rect, table: TableState, info: TableInfo, spare: int = 0
) -> int:
    """Words the terms as fully as leaves `spare` rows free, and returns how many rows it used."""
    for lines in (_terms(info, table), _terms(info, table, False), _brief_terms(info, table)):
        rows = [Line(row, look) for text, look in lines for row in wrap(text, area.width)]
        if len(rows) + spare <= area.height:
            break
    for y, line in enumerate(rows[: area.height], area.y):
        canvas.write(area.x, y, *line)
    return min(len(rows), area.height)


def _brief_terms(info: TableInfo, table: TableState) -> list[Line]:
    facts = [counted(info.holes, "hole"), *["password"] * info.locked, *rule_names(info.rules)]
    join = Line(f"p2pgolf join {address_of(info)}", style.KEY)
    return [*[join] * table.hosting, Line(", ".join(facts))]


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
