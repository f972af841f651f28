"""What cards, columns and grids are worth. A face-down card (None) counts for nothing yet."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from p2pgolf.rules.cards import JOKER_RANK, KING, TWO, Card
from p2pgolf.rules.house import Rule, Rules
from p2pgolf.rules.limits import GRID_COLUMNS, GRID_SLOTS

Grid = Sequence[Card | None]  # slot 1 first: the top row, then the bottom row
SLOTS = tuple(range(1, GRID_SLOTS + 1))
COLUMNS = tuple((top, top + GRID_COLUMNS) for top in SLOTS[:GRID_COLUMNS])  # each as two slots
FOUR_OF_A_KIND_BONUS = -10
OUT_PENALTY = 10
GIVEN_UP_PENALTY = 10  # on a hole that a person was dealt a hand in, and did not finish


class Breakdown(NamedTuple):
    """The parts that add up to one seat's score for a hole."""

    columns: tuple[int, ...]  # the points of each column, from the left
    bonus: int = 0  # negative, since it takes points off
    penalty: int = 0  # for going out
    absence: int = 0  # for leaving the hand to a stand-in

    @property
    def total(self) -> int:
        return sum(self.columns) + self.bonus + self.penalty + self.absence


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


def bonuses(grid: Grid, rules: Rules) -> dict[Rule, int]:
    """The points that the grid as a whole earns, by the rule that gives them."""
    earned = {}
    if Rule.FOUR_OF_A_KIND in rules:
        paired = [top.rank for top, bottom in columns_of(grid) if top and is_pair(top, bottom)]
        if len(set(paired)) < len(paired):
            earned[Rule.FOUR_OF_A_KIND] = FOUR_OF_A_KIND_BONUS
    return earned


def bonus_points(grid: Grid, rules: Rules) -> int:
    return sum(bonuses(grid, rules).values())


def grid_points(grid: Grid, rules: Rules) -> int:
    points = sum(column_points(top, bottom, rules) for top, bottom in columns_of(grid))
    return points + bonus_points(grid, rules)


def out_penalty(rules: Rules) -> int:
    """What going out first costs if another grid scores less."""
    return OUT_PENALTY if Rule.OUT_PENALTY in rules else 0


def hole_breakdowns(
    grids: Mapping[int, Grid], out: int | None, rules: Rules
) -> dict[int, Breakdown]:
    """Each seat's score, in parts, for a hole in which seat `out`, if any, went out first."""
    points = {seat: grid_points(grid, rules) for seat, grid in grids.items()}
    beaten = out in points and min(points.values()) < points[out]
    return {
        seat: Breakdown(
            tuple(column_points(top, bottom, rules) for top, bottom in columns_of(grid)),
            bonus_points(grid, rules),
            out_penalty(rules) if beaten and seat == out else 0,
        )
        for seat, grid in grids.items()
    }
