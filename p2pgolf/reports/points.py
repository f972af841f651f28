"""Says why a grid scores what it does."""

from collections.abc import Sequence

from p2pgolf.rules.cards import Card
from p2pgolf.rules.house import Rules
from p2pgolf.rules.scoring import (
    Grid,
    bonuses,
    card_points,
    column_points,
    columns_of,
    is_pair,
)


def explain_grid(grid: Grid, rules: Rules, names: Sequence[str] = ()) -> list[str]:
    """A sentence for each column's points, and one for each bonus.

    `names` is what to call the card in each slot, if not by its rank and suit.
    """
    lines, columns = [], list(columns_of(grid))
    names = names or [card.spoken if card else "a face-down card" for card in grid]
    for column, (top, bottom) in enumerate(columns):
        upper, lower = names[column :: len(columns)]
        if top and bottom and is_pair(top, bottom):
            cards = f"{upper} and {lower} are a pair, which scores"
        else:
            cards = f"{_valued(upper, top, rules)} and {_valued(lower, bottom, rules)} make"
        lines.append(f"Column {column + 1}: {cards} {column_points(top, bottom, rules)}.")
    for rule, points in bonuses(grid, rules).items():
        lines.append(f"{rule.replace('-', ' ').capitalize()} scores {points}.")
    return lines


def _valued(name: str, card: Card | None, rules: Rules) -> str:
    return f"{name} ({card_points(card, rules)})" if card else name
