"""Plays one bot against a table of another, on the rules engine, and prints its margin.

Each deal is played once with the bot in each seat. The margin is the others' mean score less
its own, so more is better; its standard error is taken over the deals. Unlike `p2pgolf arena`, it
prints a row for each of several table sizes, and with no players named it plays all the levels.
"""

from statistics import fmean

import click

from p2pgolf.bots.arena import BUILT_IN, Contest
from p2pgolf.rules.house import Rule, parse_rules
from p2pgolf.rules.limits import MAX_SEATS, MIN_SEATS

PLAYERS = click.Choice(BUILT_IN)
PAIRINGS = (
    ("hard", "baseline"),
    ("hard", "normal"),
    ("normal", "easy"),
    *((name, name) for name in BUILT_IN),
)
HEADING = "player    against   seats  holes   score  others'  margin        stalled  slowest move"


def row(name: str, against: str, contest: Contest) -> str:
    margin = "" if name == against else f"{contest.margin:+6.2f} ± {contest.error:.2f}"
    return (
        f"{name:10}{against:10}{contest.seats:5}{contest.holes:7}"
        f"{fmean(contest.scores):8.2f}{fmean(contest.others):9.2f}  {margin:13}"
        f"{contest.stalled / contest.holes:8.1%}{contest.slowest * 1000:11.1f} ms"
    )


@click.command(help=__doc__)
@click.argument("name", type=PLAYERS, required=False, metavar="[PLAYER]")
@click.argument("against", type=PLAYERS, default="baseline", metavar="[AGAINST]")
@click.option(
    "--seats",
    type=click.IntRange(MIN_SEATS, MAX_SEATS),
    multiple=True,
    default=(2, 4, 6),
    show_default=True,
    help="A table size; repeat for several.",
)
@click.option("--deals", type=click.IntRange(2), default=50, show_default=True)
@click.option("--rule", type=click.Choice([rule.value for rule in Rule]), multiple=True)
@click.option("--seed", default=0, show_default=True, help="Chooses the deals.")
def main(
    name: str | None, against: str, seats: list[int], deals: int, rule: list[str], seed: int
) -> None:
    click.echo(HEADING)
    for pairing in [(name, against)] if name else PAIRINGS:
        for size in seats:
            contest = Contest(*pairing, size, parse_rules(rule))
            for deal in range(deals):
                contest.play_deal(f"{seed} {deal}")
            click.echo(row(*pairing, contest))
