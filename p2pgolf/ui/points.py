"""Says why a grid scores what it does."""

from p2pgolf.rules.cards import Card
from p2pgolf.rules.house import Rules
from p2pgolf.rules.scoring import (
    Grid,
    bonus_points,
    card_points,
    column_points,
    columns_of,
    is_pair,
)


def explain_grid(grid: Grid, rules: Rules) -> list[str]:
    """A sentence for each column's points, and one for a bonus."""
    lines = []
    for number, (top, bottom) in enumerate(columns_of(grid), 1):
        points = column_points(top, bottom, rules)
        if top and bottom and is_pair(top, bottom):
            cards = f"{top.spoken} and {bottom.spoken} are a pair, which scores"
        else:
            cards = f"{_valued(top, rules)} and {_valued(bottom, rules)} make"
        lines.append(f"Column {number}: {cards} {points}.")
    if bonus := bonus_points(grid, rules):
        lines.append(f"Four of a kind scores {bonus}.")
    return lines


def _valued(card: Card | None, rules: Rules) -> str:
    return f"{card.spoken} ({card_points(card, rules)})" if card else "a face-down card"
