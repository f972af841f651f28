"""The `score` command."""

import sys
from collections import Counter

import click

from p2pgolf.cli.options import json_option, rule_option
from p2pgolf.node.plans import Failure
from p2pgolf.rules.cards import JOKER, Card
from p2pgolf.rules.house import Rule, Rules, full_deck
from p2pgolf.rules.scoring import SLOTS, column_points, columns_of, grid_points
from p2pgolf.ui.points import explain_grid


@click.command()
@click.argument("cards", nargs=-1, metavar="CARD CARD CARD CARD CARD CARD")
@rule_option
@json_option
def score(cards: tuple[str, ...], rules: Rules, as_json: bool) -> None:
    """Score a grid of six cards, top row first, like: score AS 2H KD 10C 2S QD"""
    grid = _read_grid(" ".join(cards).replace(",", " ").split(), rules)
    for card in Counter(grid) - Counter(full_deck(rules)):
        print(f"Note: the deck has fewer {card} than this grid.", file=sys.stderr)
    if as_json:
        import json

        columns = [column_points(top, bottom, rules) for top, bottom in columns_of(grid)]
        print(json.dumps({"columns": columns, "score": grid_points(grid, rules)}))
    else:
        print(*explain_grid(grid, rules), grid_points(grid, rules), sep="\n")


def _read_grid(names: list[str], rules: Rules) -> list[Card]:
    if len(names) != len(SLOTS):
        example = "Give the top row first, like: p2pgolf score AS 2H KD 10C 2S QD"
        raise Failure(f"A grid has six cards, not {len(names)}.\n{example}")
    try:
        grid = [Card.parse(name) for name in names]
    except ValueError as error:
        raise Failure(f"{error}.") from None
    if JOKER in grid and Rule.JOKERS not in rules:
        raise Failure("The usual deck has no jokers. Add --rule jokers to score them.")
    return grid
