"""Counting cards: what a grid is likely to score, and what a new card would save.

Bots ignore suits, so a grid here is a tuple of ranks. A place is an index into it: a slot less 1.
Every figure comes from `rules/scoring.py`, so the bots follow any rule that is scored there.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import product
from math import prod
from operator import itemgetter, mul

from p2pgolf.rules.cards import KING, Card
from p2pgolf.rules.house import Rules
from p2pgolf.rules.limits import GRID_COLUMNS, GRID_SLOTS
from p2pgolf.rules.scoring import Grid, bonus_points, card_points, column_points
from p2pgolf.rules.view import View

RANKS = range(KING + 1)
DOWN = len(RANKS)  # stands for the rank of a face-down card
PLACES = range(GRID_SLOTS)
_CARDS = (*(Card(rank, 0) for rank in RANKS), None)  # a card of each rank, and None for DOWN

Ranks = tuple[int, ...]


def ranks_of(grid: Grid) -> Ranks:
    return tuple(DOWN if card is None else card.rank for card in grid)


def partner(grid: Ranks, place: int) -> int:
    """The other rank in this place's column."""
    return grid[place - GRID_COLUMNS]


def column_ranks(grid: Ranks) -> Iterable[tuple[int, int]]:
    """The top and bottom rank of each column."""
    return zip(grid, grid[GRID_COLUMNS:], strict=False)


def with_rank(grid: Ranks, place: int, rank: int) -> Ranks:
    return (*grid[:place], rank, *grid[place + 1 :])


def face_down(grid: Ranks) -> list[int]:
    return [place for place in PLACES if grid[place] == DOWN]


def average(chances: Sequence[float], values: Iterable[float]) -> float:
    return float(sum(map(mul, chances, values)))


class Odds:
    """The chances of each rank, face down and on top of the stock."""

    def __init__(self, rules: Rules, hidden: list[int], stock: list[int]) -> None:
        """Takes a count for each rank. Until a restock, `hidden` and `stock` are one list."""
        self.rules, self._hidden, self._stock = rules, hidden, stock
        self.hidden, self.stock = _chances(hidden), _chances(stock)
        self.points, face_up = _scoring(rules)
        self.mean = average(self.hidden, self.points)
        pairing = [face_up[rank][rank] - 2 * self.points[rank] for rank in RANKS]
        half_up = [
            self.points[rank] + self.mean + self.hidden[rank] * pairing[rank] for rank in RANKS
        ]
        others = max(sum(hidden) - 1, 1)
        hidden_pairs = ((hidden[rank] - 1) / others * pairing[rank] for rank in RANKS)
        # The expected points of a column, indexed by its two ranks.
        self.column: list[list[float]] = [[*face_up[rank], half_up[rank]] for rank in RANKS]
        self.column.append([*half_up, 2 * self.mean + average(self.hidden, hidden_pairs)])
        self._savings: dict[tuple[int, int], list[float]] = {}
        self._distributions: dict[Ranks, dict[float, float]] = {}

    @staticmethod
    def seen_from(view: View) -> "Odds":
        hidden = count_ranks(view.maybe_face_down)
        if not view.stock:
            return Odds(view.rules, hidden, count_ranks(view.discards[:-1]))
        stock = count_ranks(view.maybe_in_stock) if view.restocked else hidden
        return Odds(view.rules, hidden, stock)

    def after_drawing(self, rank: int) -> "Odds":
        stock = self._stock.copy()
        if sum(stock) > 1:
            stock[rank] -= 1
        return Odds(self.rules, stock if self._hidden is self._stock else self._hidden, stock)

    def after_turning(self, rank: int) -> "Odds":
        """The odds once a face-down card has turned out to be of this rank."""
        hidden = self._hidden.copy()
        hidden[rank] -= 1
        return Odds(self.rules, hidden, hidden if self._hidden is self._stock else self._stock)

    @property
    def stock_size(self) -> int:
        return sum(self._stock)

    def expected(self, grid: Ranks) -> float:
        """The grid's points if the hole ended now."""
        points = 0.0
        for top, bottom in column_ranks(grid):
            points += self.column[top][bottom]
        return points + _bonus(grid, self.rules)

    def saving(self, grid: Ranks, place: int, rank: int) -> float:
        """The points that a card of this rank is expected to save in this place."""
        return self.expected(grid) - self.expected(with_rank(grid, place, rank))

    def column_savings(self, old: int, beside: int) -> list[float]:
        """By rank, what replacing `old` would save its column."""
        if (old, beside) not in self._savings:
            column = self.column[beside]
            self._savings[old, beside] = [column[old] - points for points in column[:DOWN]]
        return self._savings[old, beside]

    def best_saving(
        self, grid: Ranks, rank: int, places: Iterable[int] = PLACES
    ) -> tuple[float, int]:
        """The most that this rank saves, and the first place where it does."""
        before = self.expected(grid)
        savings = ((before - self.expected(with_rank(grid, at, rank)), at) for at in places)
        return max(savings, key=itemgetter(0))

    def chance_undercut(self, grid: Ranks, others: Iterable[Ranks]) -> float:
        """The chance that another grid scores less than this one, if the hole ended now."""
        distributions = [self.distribution(other).items() for other in others]
        return 1 - sum(
            chance
            * prod(sum(p for theirs, p in chances if theirs >= score) for chances in distributions)
            for score, chance in self.distribution(grid).items()
        )

    def distribution(self, grid: Ranks) -> dict[float, float]:
        """The chance of each score, as if the face-down cards had no bearing on each other."""
        if grid in self._distributions:
            return self._distributions[grid]
        chances: dict[float, float] = {_bonus(grid, self.rules): 1.0}
        for ranks in column_ranks(grid):
            cards = [enumerate(self.hidden) if rank == DOWN else [(rank, 1.0)] for rank in ranks]
            column = _merged((self.column[a][b], p * q) for (a, p), (b, q) in product(*cards))
            chances = _merged((a + b, p * q) for a, p in chances.items() for b, q in column.items())
        self._distributions[grid] = chances
        return chances


@lru_cache(maxsize=4096)
def _bonus(grid: Ranks, rules: Rules) -> int:
    return bonus_points([_CARDS[rank] for rank in grid], rules)


def _merged(outcomes: Iterable[tuple[float, float]]) -> dict[float, float]:
    chances: dict[float, float] = defaultdict(float)
    for points, chance in outcomes:
        chances[points] += chance
    return chances


def count_ranks(cards: Iterable[Card]) -> list[int]:
    counts = [0] * len(RANKS)
    for card in cards:
        counts[card.rank] += 1
    return counts


def _chances(counts: list[int]) -> list[float]:
    total = sum(counts) or 1
    return [count / total for count in counts]


@cache
def _scoring(rules: Rules) -> tuple[list[int], list[list[int]]]:
    """The points of each rank, and of each face-up column."""
    cards = [card for card in _CARDS if card]
    columns = [[column_points(top, bottom, rules) for bottom in cards] for top in cards]
    return [card_points(card, rules) for card in cards], columns
