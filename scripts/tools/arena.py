"""Plays one bot against a table of another, on the rules engine, and prints its margin.

Each deal is played once with the bot in each seat. The margin is the others' mean score less
its own, so more is better; its standard error is taken over the deals. With no players named,
plays every pairing in docs/bots.md.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import sqrt
from random import Random
from statistics import fmean, stdev
from time import process_time

import click

from p2pgolf import bots
from p2pgolf.bots import normal
from p2pgolf.bots.odds import DOWN, RANKS, Odds
from p2pgolf.rules.cards import Card
from p2pgolf.rules.events import Scored
from p2pgolf.rules.hole import Choose, Open, Peek, Restock, Reveal
from p2pgolf.rules.house import Rule, Rules, full_deck, parse_rules
from p2pgolf.rules.limits import MAX_SEATS, MIN_SEATS
from p2pgolf.rules.match import Match
from p2pgolf.rules.moves import Move
from p2pgolf.rules.view import View

Player = Callable[[View], Move]
PLAYERS = click.Choice((*bots.LEVELS, "baseline"))
PAIRINGS = (
    *(("hard", "baseline"), ("hard", "normal"), ("normal", "easy")),
    *((name, name) for name in PLAYERS.choices),
)
HEADING = "player    against   seats  holes   score  others'  margin        stalled  slowest move"


def baseline(view: View) -> Move:
    """Greedy, and never in a hurry. To it a face-down card is just the mean unseen card."""
    if view.turn is None:
        return normal.OPENING
    odds = Odds.seen_from(view)
    for rank in RANKS:
        odds.column[rank][DOWN] = odds.column[DOWN][rank] = odds.points[rank] + odds.mean
    odds.column[DOWN][DOWN] = 2 * odds.mean
    return normal.greedy(view, odds, hurried=False)


def player(name: str, rng: Random) -> Player:
    return baseline if name == "baseline" else partial(bots.choose, level=name, rng=rng)


def shuffled(cards: Sequence[Card], rng: Random) -> list[Card]:
    return rng.sample(cards, len(cards))


def play_hole(match: Match, players: Sequence[Player], deck: Sequence[Card], rng: Random) -> Scored:
    """Plays the match's next hole from `deck`; `rng` shuffles any new stock."""
    hole, cards = match.deal(), list(deck)
    while True:
        match hole.need:
            case Choose((seat, *_)):
                held = None if hole.held is None else cards[hole.held]
                hole.play(seat, players[seat](match.view(seat, held)))
            case Open(positions):
                hole.open([cards[at] for at in positions])
            case Peek():
                hole.peeked()
            case Restock(discards):
                cards += shuffled(discards, rng)
                hole.restock()
            case Reveal(positions):
                (scored,) = match.reveal([cards[at] for at in positions])
                assert isinstance(scored, Scored)
                return scored


class Contest:
    def __init__(self, name: str, against: str, seats: int, rules: Rules) -> None:
        self.name, self.against, self.seats, self.rules = name, against, seats, rules
        self.scores: list[float] = []  # for each deal, the mean over the seats
        self.others: list[float] = []
        self.holes = self.stalled = 0
        self.slowest = 0.0

    def play_deal(self, seed: str) -> None:
        deck = shuffled(full_deck(self.rules), Random(seed))
        own, everyone = [], []
        # Among its like, a bot would play the same hole from every seat.
        for seat in range(1 if self.name == self.against else self.seats):
            rng = Random(f"{seed} play")
            players = [player(self.against, rng)] * self.seats
            players[seat] = partial(self._timed, player(self.name, rng))
            scored = play_hole(Match(self.seats, 1, self.rules), players, deck, rng)
            scores = [score or 0 for score in scored.scores]
            own += scores if self.name == self.against else [scores[seat]]
            everyone.append(sum(scores))
            self.holes += 1
            self.stalled += scored.out is None
        self.scores.append(fmean(own))
        self.others.append((fmean(everyone) - fmean(own)) / (self.seats - 1))

    @property
    def margins(self) -> list[float]:
        return [others - own for others, own in zip(self.others, self.scores, strict=True)]

    def __str__(self) -> str:
        error = stdev(self.margins) / sqrt(len(self.margins))
        margin = "" if self.name == self.against else f"{fmean(self.margins):+6.2f} ± {error:.2f}"
        return (
            f"{self.name:10}{self.against:10}{self.seats:5}{self.holes:7}"
            f"{fmean(self.scores):8.2f}{fmean(self.others):9.2f}  {margin:13}"
            f"{self.stalled / self.holes:8.1%}{self.slowest * 1000:11.1f} ms"
        )

    def _timed(self, player: Player, view: View) -> Move:
        start = process_time()
        move = player(view)
        self.slowest = max(self.slowest, process_time() - start)
        return move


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
            click.echo(contest)
