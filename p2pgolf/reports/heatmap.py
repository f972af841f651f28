"""Where each card fell, against where chance would put it: in the terminal, and as an SVG."""

from collections.abc import Iterator
from html import escape
from itertools import groupby
from math import ceil

from p2pgolf.audit.statistics import Orders, deviance_residual
from p2pgolf.reports.phrases import counted
from p2pgolf.reports.report import Report
from p2pgolf.rules.cards import RANK_WORDS, RANKS

_MOST_COLUMNS = 54  # a larger deck has two places to a column, to fit 80 columns
_ODD, _FAR = 2, 4  # standard deviations; chance puts 1 cell in 22 past one, 1 in 16,000 the other
_LEVELS = ("far fewer", "fewer", "as due", "more", "far more")
_COLOURS = ("38;5;33", "38;5;33", "38;5;244", "38;5;166", "38;5;166")
_BLUE, _PAPER, _ORANGE = (33, 102, 172), (247, 247, 247), (179, 88, 6)
_SIDE, _LEFT, _TOP = 624, 76, 96  # of the SVG's square of cells


def _by_rank(orders: Orders) -> dict[int, list[float]]:
    span = _span(orders)
    rows = {}
    for rank, indices in groupby(range(orders.size), lambda index: orders.cards[index].rank):
        cards = [orders.places[index] for index in indices]
        counts = (
            sum(sum(card[first : first + span]) for card in cards)
            for first in range(0, orders.size, span)
        )
        chance = len(cards) / orders.size
        rows[rank] = [deviance_residual(count, orders.count * span, chance) for count in counts]
    return rows


def _span(orders: Orders) -> int:
    return ceil(orders.size / _MOST_COLUMNS)


def _level(distance: float) -> int:
    return sum(distance > edge for edge in (-_FAR, -_ODD, _ODD, _FAR))


def _subject(orders: Orders) -> str:
    return f"{counted(orders.count, orders.kind)} of {orders.size} cards"


def draw(report: Report, orders: Orders) -> None:
    rows, span = _by_rank(orders), _span(orders)
    report.heading(f"Each rank by its place in the deck, over {_subject(orders)}")
    cells = [(value, rank, at) for rank, row in rows.items() for at, value in enumerate(row)]
    if report.plain:
        for value, rank, at in (max(cells), min(cells)):
            places = " or ".join(str(at * span + place) for place in range(1, span + 1))
            report.say(
                f"The {'commonest' if value > 0 else 'rarest'} is the {RANK_WORDS[rank]} in place "
                f"{places}, {abs(value):.1f} standard deviations from what is due."
            )
    else:
        signs = report.signs("·░▒▓█", "=-.+#")
        marks = (str(first + 1).ljust(10) for first in range(0, orders.size, 10 * span))
        report.line(" " * 8 + "".join(marks).rstrip())
        for rank, row in rows.items():
            runs = ((level, len(list(run))) for level, run in groupby(map(_level, row)))
            line = "".join(report.paint(signs[level] * n, _COLOURS[level]) for level, n in runs)
            report.line(f"{RANKS[rank]:>7} {line}")
        key = zip(signs, _COLOURS, _LEVELS, strict=True)
        report.line(
            " " * 8 + "  ".join(f"{report.paint(sign, ink)} {word}" for sign, ink, word in key)
        )
    far = sum(abs(value) > _FAR for value, *_ in cells)
    report.say(
        f"{far} of {len(cells)} counts are far from what is due (over {_FAR} standard deviations). "
        "Chance makes scattered small differences; bias makes a pattern."
    )


def svg(orders: Orders, answer: str) -> str:
    title = f"Each card by its place in the deck, over {_subject(orders)}"
    width, height = _LEFT + _SIDE + 40, _TOP + _SIDE + 112
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" role="img">',
        f"<title>{title}</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="{_LEFT}" y="28" font-size="15" font-weight="bold">{title}</text>',
        f'<text x="{_LEFT}" y="50">{escape(answer)}</text>',
        *_cells(orders),
        *_axes(orders),
        *_key(),
        "</svg>\n",
    ]
    return "\n".join(parts)


def _cells(orders: Orders) -> Iterator[str]:
    size = orders.size
    yield (
        f'<g transform="translate({_LEFT} {_TOP}) scale({_SIDE / size:.5f})" '
        'shape-rendering="crispEdges">'
    )
    for card, row in enumerate(orders.places):
        for place, count in enumerate(row):
            yield from _cell(place, card, deviance_residual(count, orders.count, 1 / size))
    yield "</g>"


def _cell(x: int, y: int, distance: float) -> Iterator[str]:
    """A square of side 1. One that is far out has a sign too, for those who see no hues."""
    ink, part = _ORANGE if distance > 0 else _BLUE, min(abs(distance) / _FAR, 1) ** 2
    colour = bytes(round(a + (b - a) * part) for a, b in zip(_PAPER, ink, strict=True)).hex()
    yield f'<rect x="{x}" y="{y}" width="1" height="1" fill="#{colour}"/>'
    if abs(distance) > _FAR:
        upright = f"M{x + 0.4} {y + 0.2}h.2v.6h-.2z" if distance > 0 else ""
        yield f'<path d="M{x + 0.2} {y + 0.4}h.6v.2h-.6z{upright}" fill="white"/>'


def _axes(orders: Orders) -> Iterator[str]:
    cell = _SIDE / orders.size
    ranks = [card.rank for card in orders.cards]
    for rank in sorted(set(ranks)):
        y = _TOP + cell * (ranks.index(rank) + ranks.count(rank) / 2) + 4
        yield _label(_LEFT - 8, y, RANKS[rank], "end")
    for place in (1, *range(10, orders.size + 1, 10)):
        yield _label(_LEFT + cell * (place - 0.5), _TOP - 6, str(place))
    yield _label(_LEFT + _SIDE / 2, _TOP - 22, "place in the shuffled deck")


def _key() -> Iterator[str]:
    steps, cell, top = range(-_FAR - 1, _FAR + 2), 24, _TOP + _SIDE + 18
    left = _LEFT + (_SIDE - cell * len(steps)) // 2
    yield f'<g transform="translate({left} {top}) scale({cell})">'
    for at, distance in enumerate(steps):
        yield from _cell(at, 0, distance)
    yield "</g>"
    for at, distance in enumerate(steps):
        yield _label(
            left + cell * (at + 0.5), top + cell + 14, f"{distance:+}" if distance else "0"
        )
    yield _label(left - 8, top + 16, "rarer than due", "end")
    yield _label(left + cell * len(steps) + 8, top + 16, "commoner than due", "start")
    note = "Standard deviations from a fair shuffle. Chance makes speckles; bias makes a pattern."
    yield _label(_LEFT + _SIDE / 2, top + cell + 40, note)


def _label(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{text}</text>'
