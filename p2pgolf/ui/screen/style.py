"""Colours, and plainer signs for terminals that need them.

No background is ever set, and each colour is a mid-tone of the 256-colour palette, so the
screen reads on light and dark alike. A colour only repeats what a shape or a word says.
"""

from collections.abc import Callable
from functools import cache

from p2pgolf.terminal import can_write
from p2pgolf.text import LEFT_TO_RIGHT_MARK, columns

PLAIN = ""
STRONG = "bold"
FAINT = "#808080"
RED = "#ff005f"  # hearts and diamonds
BACK = "#0087d7"
GOOD = "#00875f"
LAST_MOVE = "#d75f00"
PICKED = "#af5fd7 bold"
KEY = "#0087d7 bold"
TIP = "#0087d7"
CHAT = "#af5fd7"
ALERT = "#d75f00 bold"
BADGE = "#00875f bold reverse"

# Corners clockwise from the top left, then the horizontal and the vertical edge.
THIN, HEAVY, DOUBLE, DASHED = "╭╮╯╰─│", "┏┓┛┗━┃", "╔╗╝╚═║", "╭╮╯╰┄┊"

_IN_ASCII = {
    **dict(
        zip(THIN + HEAVY + DOUBLE + "┄┊", "++++-|" + "****" + "**" + "####=#" + ".:", strict=True)
    ),
    **dict(zip("♣♦♥♠★░✓▶›‹…·←→↑↓", "CDHS*/v>><~-<>^v", strict=True)),
}


def spelling(encoding: str) -> Callable[[str], str]:
    """Maps what a cell holds to something of the same width that the terminal can show."""
    drawn_in_ascii = not can_write("".join(_IN_ASCII), encoding)

    @cache
    def spell(cell: str) -> str:
        if len(cell) > 1 and LEFT_TO_RIGHT_MARK in cell:
            mark = LEFT_TO_RIGHT_MARK * can_write(LEFT_TO_RIGHT_MARK, encoding)
            return mark.join(map(spell, cell.split(LEFT_TO_RIGHT_MARK)))
        if drawn_in_ascii and cell in _IN_ASCII:
            return _IN_ASCII[cell]
        return cell if can_write(cell, encoding) else "?" * columns(cell)

    return spell
