"""What cards, columns and grids are worth. A face-down card (None) counts for nothing yet."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from p2pgolf.rules.cards import JOKER_RANK, KING, TWO, Card
from p2pgolf.rules.house import Rule, Rules

Grid = Sequence[Card | None]  # slot 1 first: the top row, then the bottom row
SLOTS = (1, 2, 3, 4, 5, 6)
COLUMNS = ((1, 4), (2, 5), (3, 6))
FOUR_OF_A_KIND_BONUS = -10
OUT_PENALTY = 10


class Breakdown(NamedTuple):
    """The parts that add up to one seat's score for a hole."""

    columns: tuple[int, ...]  # the points of each column, from the left
    bonus: int = 0  # negative, since it takes points off
    penalty: int = 0  # for going out

    @property
    def total(self) -> int:
        return sum(self.columns) + self.bonus + self.penalty


def card_points(card: Card, rules: Rules) -> int:
    if card.rank == JOKER_RANK or (card.rank == TWO and Rule.TWOS_PLUS not in rules):
        return -2
    return 0 if card.rank == KING else min(card.rank, 10)


def is_pair(top: Card | None, bottom: Card | None) -> bool:
    return top is not None and bottom is not None and top.rank == bottom.rank


def column_points(top: Card | None, bottom: Card | None, rules: Rules) -> int:
    points = sum(card_points(card, rules) for card in (top, bottom) if card)
    if is_pair(top, bottom):
        return min(points, 0) if Rule.KEEP_NEGATIVE_PAIRS in rules else 0
    return points


def columns_of(grid: Grid) -> list[tuple[Card | None, Card | None]]:
    return [(grid[top - 1], grid[bottom - 1]) for top, bottom in COLUMNS]


def bonus_points(grid: Grid, rules: Rules) -> int:
    if Rule.FOUR_OF_A_KIND not in rules:
        return 0
    paired = [top.rank for top, bottom in columns_of(grid) if top and is_pair(top, bottom)]
    return FOUR_OF_A_KIND_BONUS if len(set(paired)) < len(paired) else 0


def grid_points(grid: Grid, rules: Rules) -> int:
    points = sum(column_points(top, bottom, rules) for top, bottom in columns_of(grid))
    return points + bonus_points(grid, rules)


def out_penalty(points: int, lowest: int, rules: Rules) -> int:
    """What going out adds to a grid worth `points`, if the table's best grid is worth `lowest`."""
    return OUT_PENALTY if Rule.OUT_PENALTY in rules and lowest < points else 0


def hole_breakdowns(
    grids: Mapping[int, Grid], out: int | None, rules: Rules
) -> dict[int, Breakdown]:
    """Each seat's score, in parts, for a hole in which seat `out`, if any, went out first."""
    points = {seat: grid_points(grid, rules) for seat, grid in grids.items()}
    return {
        seat: Breakdown(
            tuple(column_points(top, bottom, rules) for top, bottom in columns_of(grid)),
            bonus_points(grid, rules),
            out_penalty(points[seat], min(points.values()), rules) if seat == out else 0,
        )
        for seat, grid in grids.items()
    }


def hole_scores(grids: Mapping[int, Grid], out: int | None, rules: Rules) -> dict[int, int]:
    """Each seat's score for a hole in which seat `out`, if any, went out first."""
    return {seat: parts.total for seat, parts in hole_breakdowns(grids, out, rules).items()}
