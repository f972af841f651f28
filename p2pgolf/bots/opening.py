"""What the start of a hole is worth: the first discard, and the two cards that a seat turns up.

No other grid shows a card yet, so each pair of ranks is valued against middling grids, once for
each set of rules and size of table.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations_with_replacement

from p2pgolf.bots.evaluation import Evaluator, GridForecast
from p2pgolf.bots.odds import DOWN, PLACES, RANKS, Odds, average, count_ranks, with_rank
from p2pgolf.rules.cards import Card
from p2pgolf.rules.hole import left_of
from p2pgolf.rules.house import Rules, full_deck
from p2pgolf.rules.limits import GRID_COLUMNS
from p2pgolf.rules.match import Match
from p2pgolf.rules.moves import Flip
from p2pgolf.rules.scoring import COLUMNS
from p2pgolf.rules.view import View

_FACE_DOWN = (DOWN,) * len(PLACES)
_MIDDLING_RANKS = ((3, 8), (1, 9), (4, 6), (13, 11), (5, 7))  # what each rival is taken to show


def deal_luck(view: View, discard: Card) -> float:
    """What the first discard gives the seat that plays first, against an average one."""
    deck = count_ranks(full_deck(view.rules))
    odds = Odds(view.rules, deck, deck)
    gains = GridForecast(_FACE_DOWN, odds).pile_gain
    return gains[discard.rank] - average(odds.stock, gains)


def flip_value(view: View, flip: Flip) -> float:
    """The margin expected from turning up these slots."""
    counts = count_ranks(view.maybe_face_down)
    ways = {
        (low, high): counts[low] * (counts[high] - 1 if low == high else 2 * counts[high])
        for low, high in combinations_with_replacement(RANKS, 2)
    }
    total = sum(count * _value(view, flip, ranks) for ranks, count in ways.items() if count)
    return total / sum(ways.values())


def flip_luck(view: View, flip: Flip, cards: Sequence[Card]) -> float:
    """What these two cards are worth, against an average two."""
    low, high = sorted(card.rank for card in cards)
    return _value(view, flip, (low, high)) - flip_value(view, flip)


def _value(view: View, flip: Flip, ranks: tuple[int, int]) -> float:
    assert view.discard is not None
    value, pile_gain = _opening(view.rules, len(view.playing), ranks)[flip.slots in COLUMNS]
    plays_first = view.seat == left_of(view.dealer, view.playing)
    return value + plays_first * pile_gain[view.discard.rank]


@lru_cache(maxsize=1024)
def _opening(rules: Rules, seats: int, ranks: tuple[int, int]) -> list[tuple[float, list[float]]]:
    """These ranks in two columns, then in one: the value, and what each discard would add."""
    deck = count_ranks(full_deck(rules))
    odds = Odds(rules, deck, deck).after_turning(ranks[0]).after_turning(ranks[1])
    rest = (None,) * (len(PLACES) - 2)
    rivals = [(Card(a, 0), Card(b, 0), *rest) for a, b in _MIDDLING_RANKS[: seats - 1]]
    view = replace(Match(seats, 1, rules).view(0), grids=((), *rivals), turns=(0,) * seats)
    evaluator = Evaluator(view, odds)
    first = with_rank(_FACE_DOWN, 0, ranks[0])
    return [
        (evaluator.leaving(grid, [DOWN])[0], GridForecast(grid, odds).pile_gain)
        for grid in (with_rank(first, 1, ranks[1]), with_rank(first, GRID_COLUMNS, ranks[1]))
    ]
