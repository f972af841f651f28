"""Where everything on the table goes, for a size of window and a number of seats."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, product
from math import ceil
from typing import NamedTuple

from p2pgolf.rules.scoring import COLUMNS, SLOTS
from p2pgolf.ui.screen.canvas import Rect

SMALLEST_WINDOW = (40, 16)
_USUAL_WIDTH = 80
_FULL_LAYOUT_WIDTH = 70  # in less, the log and the scorecard are too narrow side by side
_LARGEST_PAGE = (190, 48)  # a larger page would be hard to take in at a glance
_LOG_WIDTH = 28  # in a window of the usual width
_NINE_HOLES_WIDTH = 41  # of a scorecard, with eight columns for names
_PLACE_WIDTH = 20  # of one player in standings that have no frame
_SPARE_ROWS = 3  # that a compact layout leaves for the log, or for a long message
_GRID_ROWS = len(SLOTS) // len(COLUMNS)
FOOTER_ROWS = 3  # a message, what can be done now, and the command line


class CardSize(NamedTuple):
    """The size of one card, in character cells."""

    width: int
    height: int
    gap: int  # between columns

    @property
    def step(self) -> int:
        return self.width + self.gap

    @property
    def grid_width(self) -> int:
        return (len(COLUMNS) - 1) * self.step + self.width

    @property
    def grid_height(self) -> int:
        """Includes a row for the name above, and one for the columns' points below."""
        return _GRID_ROWS * self.height + 2

    def at(self, x: int, y: int) -> Rect:
        return Rect(x, y, self.width, self.height)


SIZES = (
    CardSize(11, 7, 1),
    CardSize(7, 5, 1),
    CardSize(7, 5, 0),
    CardSize(7, 4, 1),
    CardSize(7, 4, 0),
    CardSize(5, 3, 0),
)
_SMALL = SIZES[-1]
_BARE = CardSize(3, 1, 1)  # a rank and a suit, with no outline


class SeatArea(NamedTuple):
    """A seat's part of the table."""

    x: int
    y: int
    size: CardSize

    @property
    def area(self) -> Rect:
        return Rect(self.x, self.y, self.size.grid_width, self.size.grid_height)

    def slot(self, slot: int) -> Rect:
        row, column = divmod(slot - 1, len(COLUMNS))
        return self.size.at(self.x + column * self.size.step, self.y + 1 + row * self.size.height)


class Layout(NamedTuple):
    """Where each part of the table is drawn."""

    seats: list[SeatArea]  # ours first, then clockwise
    stock: Rect
    discard: Rect
    drawn: Rect
    centre: Rect  # where the standings go, in place of the piles
    scorecard: Rect | None
    log: Rect
    crowded: bool = False  # the standings cover the scorecard too

    @property
    def cards_bottom(self) -> int:
        """The first row under every grid and pile."""
        return max(self.drawn.bottom, *(seat.area.bottom for seat in self.seats))


def page_area(window: Rect) -> Rect:
    """The part of the window that pages use. Its first row is the title bar."""
    return window.middle(*_LARGEST_PAGE)


def body(page: Rect) -> Rect:
    """The part of a page between the title bar and the footer."""
    return Rect(page.x, page.y + 1, page.width, page.height - 1 - FOOTER_ROWS)


def window_for(seats: int) -> tuple[int, int]:
    """A small window that is sure to hold this many seats."""
    return SMALLEST_WINDOW if seats <= 3 else (60, SMALLEST_WINDOW[1])


@lru_cache(maxsize=8)
def fits(area: Rect, seats: int) -> bool:
    return any(_layouts(area, seats))


@lru_cache(maxsize=8)  # every frame asks
def arrange(area: Rect, seats: int) -> Layout:
    """The fullest layout that fits, with the largest cards. There must be one."""
    return next(_layouts(area, seats))


def _layouts(area: Rect, seats: int) -> Iterator[Layout]:
    full = _two_seat_layouts(area) if seats == 2 else _many_seat_layouts(area, seats)
    return chain(full if area.width >= _FULL_LAYOUT_WIDTH else (), _compact_layouts(area, seats))


def _two_seat_layouts(area: Rect) -> Iterator[Layout]:
    """Two grids with the piles between them, over the log and the scorecard."""
    for size in SIZES:
        spare_columns = area.width - 2 * size.grid_width - 2 * size.step
        spare_rows = area.height - size.grid_height - 8
        if spare_columns < 12 or spare_rows < 0:
            continue
        row = area.inset(max(2, (spare_columns - 32) // 2))
        top = area.y + 1 + spare_rows // 6
        centre = Rect(row.x, top, row.width, size.grid_height).inset(size.grid_width + 2)
        piles = centre.middle(2 * size.width + 2, size.grid_height)
        under = area.inset(max(1, row.x - area.x - 8)).below(centre.bottom - area.y)
        under = under.inset(0, min(spare_rows // 2, 1))
        card_width = max(under.width // 2 - 1, _NINE_HOLES_WIDTH)
        yield Layout(
            [SeatArea(row.x, top, size), SeatArea(row.right - size.grid_width, top, size)],
            stock=size.at(piles.x, top + 1),
            discard=size.at(piles.right - size.width, top + 1),
            drawn=size.at(piles.middle(size.width, size.height).x, top + 1 + size.height),
            centre=centre,
            scorecard=Rect(under.right - card_width, under.y, card_width, under.height),
            log=under._replace(width=under.width - card_width - 2),
        )


def _many_seat_layouts(area: Rect, seats: int) -> Iterator[Layout]:
    """The others in a row across the top; under them our grid, the piles and the log."""
    others, log_width = seats - 1, _LOG_WIDTH + min(area.width - _USUAL_WIDTH, 48) // 3
    for far, near, pile in product(SIZES, repeat=3):
        spare_columns = area.width - near.grid_width - (3 * pile.width + 8) - log_width
        spare_rows = area.height - far.grid_height - max(near.grid_height, pile.height + seats + 2)
        if pile == SIZES[0] and spare_columns < 16:
            continue  # so large and so close, the piles would look like part of our grid
        spare_in_row = area.width - others * (far.grid_width + 1 + 2 * far.gap)
        if min(spare_columns, spare_rows, spare_in_row) >= 0 and far <= near and pile <= near:
            # Spare rows go first between the halves, then under them, and then above them.
            between, under, above = (1 if spare_rows > used else 0 for used in range(3))
            top = area.y + above
            share = min(area.width // others, far.grid_width + 12)
            left = area.middle(share * others, 1).x + (share - far.grid_width) // 2
            row = [SeatArea(left + share * other, top, far) for other in range(others)]
            lower = area.below(above + far.grid_height + between)
            lower = lower._replace(height=lower.height - under)
            yield _with_lower_half(
                lower.inset(min(spare_columns // 8, 6)), row, near, pile, spare_columns
            )


def _with_lower_half(
    area: Rect, row: list[SeatArea], near: CardSize, pile: CardSize, spare_columns: int
) -> Layout:
    """Lays out our grid, the piles, the scorecard and the log in `area`, under the others' row."""
    ours, gap = SeatArea(area.x, area.y, near), 2 + spare_columns // 8
    piles_width = 3 * pile.width + 4
    width = piles_width + min(spare_columns // 2, 12)
    centre = Rect(ours.area.right + gap, area.y, width, area.height)
    piles = centre.middle(piles_width, pile.height)
    scorecard_rows = len(row) + 2
    crowded = area.height <= near.grid_height + scorecard_rows
    if crowded:
        piles_top = area.y + 1
        scorecard = centre.below(min(pile.height + 2, area.height - scorecard_rows))
    else:
        centre = centre._replace(height=near.grid_height)
        piles_top = centre.middle(pile.width, pile.height).y
        scorecard = area.below(near.grid_height + 1)._replace(width=centre.right - area.x)
    return Layout(
        [ours, *row],
        stock=pile.at(piles.x, piles_top),
        discard=pile.at(piles.x + pile.width + 2, piles_top),
        drawn=pile.at(piles.right - pile.width, piles_top),
        centre=centre,
        scorecard=scorecard,
        log=Rect(centre.right + gap, area.y, area.right - centre.right - gap, area.height),
        crowded=crowded,
    )


def _compact_layouts(area: Rect, seats: int) -> Iterator[Layout]:
    """Our grid with the others' beside it, over the piles and whatever else there is room for."""
    area = area.inset(1, 0)
    beside = Rect(area.x + _SMALL.grid_width, area.y, area.width - _SMALL.grid_width, area.height)
    for far, pile in product((_SMALL, _BARE), repeat=2):
        across = min(seats - 1, beside.width // (far.grid_width + 2 + far.gap))
        if not across:
            continue
        down = ceil((seats - 1) / across)
        across = ceil((seats - 1) / down)
        lower = area.below(max(_SMALL.grid_height, down * far.grid_height))
        if lower.height < _pile_rows(pile) + _SPARE_ROWS:
            continue
        share = min(beside.width // across, far.grid_width + 8)
        left = beside.x + share - far.grid_width
        others = [
            SeatArea(left + share * column, area.y + far.grid_height * row, far)
            for row, column in product(range(down), range(across))
        ]
        ours = SeatArea(area.x, area.y, _SMALL)
        yield _with_piles_below(lower, [ours, *others[: seats - 1]], pile)


def _pile_rows(pile: CardSize) -> int:
    """A pile's name is above it, unless the card is bare and has its name beside it."""
    return 1 if pile == _BARE else pile.height + 1


def _with_piles_below(area: Rect, seats: list[SeatArea], pile: CardSize) -> Layout:
    """Lays out the piles, the log and, if there is room, the scorecard in `area`."""
    rows = _pile_rows(pile)
    columns = (6, 21, 32) if pile == _BARE else (0, 7, 14)
    stock, discard, drawn = (pile.at(area.x + x, area.y + rows - pile.height) for x in columns)
    standings_rows = ceil(len(seats) / ((area.width + 2) // _PLACE_WIDTH))
    centre = area._replace(height=max(rows, standings_rows))
    scorecard, log = None, area.below(rows)
    if area.height - centre.height >= len(seats) + 1 + 2 * _SPARE_ROWS:
        scorecard = area.below(centre.height)._replace(height=len(seats) + 1)
        log = area.below(scorecard.bottom - area.y)
    elif area.right - drawn.right - 2 >= _LOG_WIDTH:
        log = Rect(drawn.right + 2, area.y, area.right - drawn.right - 2, area.height)
    return Layout(seats, stock, discard, drawn, centre, scorecard, log)
