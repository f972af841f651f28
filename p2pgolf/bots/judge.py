"""The judge behind hints and reviews. It plays for the hole's margin, whatever the totals.

The margin is the other seats' mean score less our own, so more is better. The judge is given one
seat's view, and so cannot use hindsight.

Luck is the value of the card that came, less the mean value of all those that might have come. It
therefore averages 0 for any player, however good or bad the values are.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement

from p2pgolf.bots.evaluation import Evaluator, GridForecast, rivals_of
from p2pgolf.bots.odds import (
    DOWN,
    PLACES,
    RANKS,
    Odds,
    Ranks,
    average,
    count_ranks,
    face_down,
    ranks_of,
    with_rank,
)
from p2pgolf.bots.search import TurnSearch
from p2pgolf.rules.cards import Card
from p2pgolf.rules.hole import left_of
from p2pgolf.rules.house import Rules, full_deck
from p2pgolf.rules.limits import GRID_COLUMNS
from p2pgolf.rules.match import Match
from p2pgolf.rules.moves import Discard, Draw, Flip, Move
from p2pgolf.rules.scoring import COLUMNS, out_penalty
from p2pgolf.rules.view import View

_FACE_DOWN = (DOWN,) * len(PLACES)
_MIDDLING_RANKS = ((3, 8), (1, 9), (4, 6), (13, 11), (5, 7))  # what each rival is taken to show


class Judge:
    """Values the moves of a seat whose move is due, and the cards that they may bring."""

    def __init__(self, view: View) -> None:
        self._view, self._odds, self._grid = view, Odds.seen_from(view), ranks_of(view.grid)
        self._flip_values: dict[bool, float] = {}  # by whether the two slots are one column

    @cached_property
    def values(self) -> dict[Move, float]:
        """The margin that each legal move is expected to end the hole with."""
        return {move: self._value(move) for move in self._view.legal}

    @cached_property
    def best(self) -> Move:
        """The first of the moves that cost nothing."""
        return min(self.values, key=self.cost)

    def cost(self, move: Move) -> float:
        """The margin that a move gives away, to the nearest hundredth. It is never negative."""
        return round(max(self.values.values()) - self.values[move], 2)

    def draw_luck(self, drawn: Card) -> float:
        return self._draws[drawn.rank] - self.values[Draw()]

    def replacement_luck(self, slot: int, replaced: Card) -> float:
        """The luck of the face-down card that a take or a place sends to the pile."""
        grid = with_rank(self._grid, slot - 1, self._offered)
        return _luck(self._odds, self._evaluator.leaving(grid, RANKS), replaced)

    def turning_luck(self, slot: int, turned: Card) -> float:
        """The luck of the card that is turned up after a discard."""
        grids = (with_rank(self._grid, slot - 1, rank) for rank in RANKS)
        values = [self._evaluator.leaving(grid, [self._offered])[0] for grid in grids]
        return _luck(self._odds, values, turned)

    def _value(self, move: Move) -> float:
        match move:
            case Flip(slots):
                if (one_column := slots in COLUMNS) not in self._flip_values:
                    self._flip_values[one_column] = flip_value(self._view, move)
                return self._flip_values[one_column]
            case Draw():
                return average(self._odds.stock, self._draws)
            case Discard(slot):
                return self._evaluator.discarding(self._offered, None if slot is None else slot - 1)
        return self._evaluator.placing(self._offered, move.slot - 1)

    @property
    def _offered(self) -> int:
        card = self._view.held or self._view.discard
        assert card is not None
        return card.rank

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self._view, self._odds)

    @cached_property
    def _draws(self) -> list[float]:
        return TurnSearch(self._view).draws(self._odds)


def reveal_luck(view: View, cards: Sequence[Card]) -> float:
    """The luck of the seat's cards that are face down as play ends. `cards` is its whole grid."""
    grid, luck = ranks_of(view.grid), 0.0
    odds = at_the_end = Odds.seen_from(view)
    for place in face_down(grid):
        values = [0.0] * len(RANKS)
        for rank in (rank for rank in RANKS if odds.hidden[rank]):
            then = with_rank(grid, place, rank)
            penalty = _penalty_gain(view, at_the_end, then)
            values[rank] = penalty - odds.after_turning(rank).expected(then)
        luck += _luck(odds, values, cards[place])
        grid = with_rank(grid, place, cards[place].rank)
        odds = odds.after_turning(cards[place].rank)
    return luck


def _penalty_gain(view: View, odds: Odds, own: Ranks) -> float:
    """What our margin is expected to gain from a penalty on the rival who went out."""
    grids = {seat: ranks_of(view.grids[seat] or ()) for seat in rivals_of(view)}
    if view.out not in grids or not out_penalty(view.rules):
        return 0
    share = out_penalty(view.rules) / len(grids)
    return share * odds.chance_undercut(grids.pop(view.out), [own, *grids.values()])


def _luck(odds: Odds, values: list[float], card: Card) -> float:
    """The luck of a face-down card, from a value for each rank."""
    return values[card.rank] - average(odds.hidden, values)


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
    total = sum(count * _opening_value(view, flip, ranks) for ranks, count in ways.items() if count)
    return total / sum(ways.values())


def flip_luck(view: View, flip: Flip, cards: Sequence[Card]) -> float:
    """What these two cards are worth, against an average two."""
    low, high = sorted(card.rank for card in cards)
    return _opening_value(view, flip, (low, high)) - flip_value(view, flip)


def _opening_value(view: View, flip: Flip, ranks: tuple[int, int]) -> float:
    assert view.discard is not None
    value, pile_gain = _opening(view.rules, len(view.playing), ranks)[flip.slots in COLUMNS]
    plays_first = view.seat == left_of(view.dealer, view.playing)
    return value + pile_gain[view.discard.rank] if plays_first else value


@lru_cache(maxsize=1024)
def _opening(rules: Rules, seats: int, ranks: tuple[int, int]) -> list[tuple[float, list[float]]]:
    """These ranks in two columns, then in one: the value, and what each discard would add.

    No other grid shows a card yet, so the ranks are valued against middling grids.
    """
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
