"""The panes around the cards: the scorecard, the standings, the shuffle and the log."""

from collections.abc import Iterable, Iterator
from itertools import islice

from p2pgolf.rules.view import View
from p2pgolf.session.events import Cheated, Ended, Shuffling
from p2pgolf.ui.narrator import after_cheat
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Canvas, Rect, fit_name, width_of, wrap
from p2pgolf.ui.screen.state import Line, ScreenState
from p2pgolf.ui.state import TableState

GIVEN_MARK = "*"  # after a score that was given for a missed hole
_TOTAL_WIDTH = len(" Total")
_FRAME_WIDTH = 40
_INDENT = "  "  # of each row of a log entry but its first
_SHUFFLE_TITLES = {"hole": "Shuffling", "restock": "New stock", "withdrawal": "Reshuffling"}


def draw_scorecard(canvas: Canvas, area: Rect, table: TableState, view: View) -> None:
    """Draws every hole, in two blocks of nine if need be, or else the latest holes that fit."""
    longest = max(4, *map(width_of, table.players))
    room = area.width - _TOTAL_WIDTH
    holes = list(range(1, view.holes + 1))
    cell, block_height = 3, len(table.players) + 1
    nines = len(holes) > 9 and room >= 9 * cell + 5 and area.height >= 2 * block_height
    if nines and room - 4 * len(holes) < longest:
        blocks = [holes[:9], holes[9:]]
    elif room - cell * len(holes) >= min(longest, 8):
        blocks = [holes]
    else:
        cell += view.hole > 9
        shown = (room - min(longest, 6)) // cell
        blocks = [holes[: max(view.hole, shown)][-shown:]]
    cell = max(cell, min(5, (room - longest - 1) // len(blocks[0])))
    names = min(room - cell * len(blocks[0]), longest + 1)
    for number, block in enumerate(blocks):
        top = area.y + number * (block_height + (area.height > 2 * block_height))
        canvas.write(area.x, top, "Hole", style.FAINT)
        for y, name in enumerate(table.players, top + 1):
            look = style.STRONG if table.is_ours(y - top - 1) else style.PLAIN
            canvas.write(area.x, y, fit_name(name, names), look)
        for column, hole in enumerate(block, 1):
            _hole_column(canvas, area.x + names + cell * column, top, hole, table, view)
    right = area.x + names + cell * len(blocks[0]) + _TOTAL_WIDTH
    canvas.flush_right(right, top, "Total", style.FAINT)
    for y, total in enumerate(view.totals, top + 1):
        canvas.flush_right(right, y, "left" if total is None else str(total), style.STRONG)


def _hole_column(
    canvas: Canvas, right: int, top: int, hole: int, table: TableState, view: View
) -> None:
    if hole in table.checked:
        canvas.flush_right(right, top, f"✓{hole}", style.GOOD)
    else:
        canvas.flush_right(
            right, top, str(hole), style.STRONG if hole == view.hole else style.FAINT
        )
    scores = view.scorecard[hole - 1] if hole <= len(view.scorecard) else (None,) * len(view.totals)
    for y, score in enumerate(scores, top + 1):
        text, look = ("·", style.FAINT) if score is None else (str(score), style.PLAIN)
        if (hole, y - top - 1) in view.given:
            canvas.write(right, y, GIVEN_MARK, look := style.FAINT)
        canvas.flush_right(right, y, text, look)


def draw_ending(canvas: Canvas, area: Rect, table: TableState, ending: Ended | Cheated) -> None:
    if isinstance(ending, Cheated):
        width = min(area.width, _FRAME_WIDTH) - 4
        verdict = wrap(f"{table.players[ending.seat]}'s program {ending.reason}.", width)
        effect = wrap(after_cheat(table), width)
        lines = [*verdict[: max(1, area.height - 3 - len(effect))], "", *effect]
        inside = _draw_frame(canvas, area, len(lines), "Cheating proved", style.ALERT)
        for y, line in enumerate(lines, inside.y):
            canvas.centre(inside, y, line)
        return
    totals = ending.totals
    order = sorted(range(len(totals)), key=lambda seat: (totals[seat] is None, totals[seat] or 0))
    inside = _draw_frame(
        canvas, area, len(order), "Final standings", f"{style.GOOD} {style.STRONG}"
    )
    for y, seat in enumerate(order, inside.y):
        total, won = totals[seat], seat in ending.winners
        ahead = sum(other is not None and total is not None and other < total for other in totals)
        place = "★" if won else " " if total is None else str(ahead + 1)
        look = f"{style.GOOD} {style.STRONG}" if won else style.PLAIN
        canvas.write(
            inside.x, y, f"{place} {fit_name(table.players[seat], inside.width - 7)}", look
        )
        canvas.flush_right(inside.right, y, "left" if total is None else str(total), look)


def _draw_frame(canvas: Canvas, area: Rect, rows: int, title: str, look: str) -> Rect:
    frame = area.middle(_FRAME_WIDTH, rows + 4)
    canvas.box(frame, look, style.DOUBLE)
    canvas.centre(frame, frame.y, f" {title} ", look)
    return frame.inset(2).middle(frame.width, rows)


def draw_first_shuffle(canvas: Canvas, area: Rect, table: TableState) -> None:
    """Fills the table until there are cards to put on it."""
    rows = _shuffle_rows(table, table.shuffle, 46) if table.shuffle else []
    frame = area.middle(52, len(rows) + 7)
    canvas.box(frame, style.BACK)
    for y, (text, look) in enumerate(rows, frame.y + 2):
        canvas.write(frame.x + 3, y, text, look)
    canvas.centre(
        frame, frame.bottom - 4, "Everyone shuffles, and proves it to the rest,", style.FAINT
    )
    canvas.centre(frame, frame.bottom - 3, "so nobody can peek or stack the deck.", style.FAINT)


def _shuffle_rows(table: TableState, shuffle: Shuffling, width: int) -> list[Line]:
    rows = [Line(f"{_SHUFFLE_TITLES[shuffle.purpose]}: {shuffle.size} cards", style.STRONG)]
    names = min(width - 20, max(width_of(table.players[seat]) for seat in shuffle.seats) + 1)
    for seat in shuffle.seats:
        if seat in shuffle.proved:
            stage, look = "✓ shuffled ✓ proved", style.GOOD
        elif seat in shuffle.shuffled:
            stage, look = "✓ shuffled · proof", style.PLAIN
        else:
            stage, look = "· ready" if seat in shuffle.committed else "·", style.FAINT
        name = fit_name(table.players[seat], names)
        rows.append(Line(f"{name}{' ' * (names - width_of(name))} {stage}", look))
    return rows


def draw_log(canvas: Canvas, area: Rect, screen: ScreenState, back: int = 0) -> int:
    """The latest moves and chat, or those `back` rows earlier. Returns how far back it got."""
    height = area.height - 1
    rows = list(islice(_log_rows(screen.table, reversed(screen.log), area.width), height + back))
    back = max(0, len(rows) - height)
    if not back:
        _keep_latest_chat(rows, screen, area.width)
    title = "Moves and chat" if screen.table.started else "News and chat"
    area = canvas.heading(area, "Earlier (PgDn)" if back else title)
    for y, (text, look) in enumerate(reversed(rows[back:]), area.y):
        canvas.prose(area.x, y, text, look)
    return back


def _keep_latest_chat(rows: list[Line], screen: ScreenState, width: int) -> None:
    """Puts the latest chat in place of the oldest other rows, so that moves cannot push it off."""
    entries = (it for it in reversed(screen.log) if isinstance(it, Line) and it.look == style.CHAT)
    kept = min(max(2, len(rows) // 3), len(rows) // 2)
    chat = list(islice(_log_rows(screen.table, entries, width), kept))
    for missing in chat[sum(row.look == style.CHAT for row in rows) :]:
        del rows[max(at for at, row in enumerate(rows) if row.look != style.CHAT)]
        rows.append(missing)
    # The rest of an entry whose first row has gone would seem to belong to the chat above it.
    for at in reversed(range(len(rows) - 1)):
        above, row = rows[at + 1], rows[at]
        if row.text.startswith(_INDENT) and above.look == style.CHAT != row.look:
            rows[at] = Line("", style.CHAT)


def _log_rows(table: TableState, entries: Iterable[Line | Shuffling], width: int) -> Iterator[Line]:
    """The rows of these entries. Both go from the newest to the oldest."""
    for entry in entries:
        if isinstance(entry, Line):
            yield from (Line(row, entry.look) for row in reversed(wrap(entry.text, width, _INDENT)))
        else:
            yield from reversed(_shuffle_rows(table, entry, width))
