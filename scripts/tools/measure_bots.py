"""Tests by simulation that luck and cost mean what they say, and that `hard` plays to win."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import count, islice, pairwise
from math import inf, sqrt
from operator import sub
from random import Random
from statistics import fmean, stdev, variance
from tempfile import TemporaryDirectory

import click

from p2pgolf.bots.arena import BUILT_IN, player
from p2pgolf.bots.grader import Grader, Luck
from p2pgolf.bots.judge import Judge
from p2pgolf.bots.local import Strategy, play_game, play_hole, shuffled
from p2pgolf.bots.players import hard
from p2pgolf.rules.cards import Card
from p2pgolf.rules.events import Event
from p2pgolf.rules.house import PRINTED, full_deck
from p2pgolf.rules.limits import MAX_SEATS, MIN_SEATS
from p2pgolf.rules.match import Match
from p2pgolf.rules.moves import Move
from p2pgolf.rules.view import View

COST_BANDS = (0.5, 2, 4, 8, inf)
SEATS = click.option("--seats", type=click.IntRange(MIN_SEATS, MAX_SEATS), default=MIN_SEATS)
SEED = click.option("--seed", default=1, show_default=True)


@click.group(help=__doc__)
def main() -> None:
    pass


def with_error(samples: Sequence[float]) -> str:
    """The mean, and its standard error."""
    return f"{fmean(samples):+.2f} ± {stdev(samples) / sqrt(len(samples)):.2f}"


def over_others(figures: Sequence[float | None], seat: int) -> float:
    """The seat's figure, less the mean of the other seats'."""
    others = [figure or 0 for other, figure in enumerate(figures) if other != seat]
    return (figures[seat] or 0) - fmean(others)


@main.command()
@click.argument("level", type=click.Choice(BUILT_IN))
@click.option("--holes", type=click.IntRange(2), default=200, show_default=True)
@SEATS
@SEED
def luck(level: str, holes: int, seats: int, seed: int) -> None:
    """The mean luck at a table of one level, and the share of the margin that it explains."""
    rng = Random(seed)
    means: list[float] = []
    margins: list[float] = []
    unexplained: list[float] = []
    for _ in range(holes):
        scores, lucks = _lucky_hole([player(level, rng)] * seats, rng.getrandbits(64))
        means.append(fmean(lucks))
        for seat in range(seats):
            margins.append(-over_others(scores, seat))
            unexplained.append(margins[-1] - over_others(lucks, seat))
    share = 1 - variance(unexplained) / variance(margins)
    click.echo(f"Luck {with_error(means)} a hole; it explains {share:.0%} of the margin's variance")


def _lucky_hole(
    players: Sequence[Strategy], seed: int
) -> tuple[Sequence[int | None], Sequence[float]]:
    """Each seat's score and luck in one hole."""
    grader = Grader()
    lucks = [0.0] * len(players)

    def observe(events: list[Event], match: Match) -> None:
        for grade in grader.feed(events, match.view):
            if isinstance(grade, Luck):
                lucks[grade.seat] += grade.points

    return play_game(players, 1, seed=seed, observer=observe).totals, lucks


@dataclass(frozen=True)
class Mistake:
    """A position, a move in it, and the judge's opinion of that move."""

    match: Match
    deck: Sequence[Card]
    seat: int
    move: Move
    best: Move
    cost: float

    def loss(self, seed: int) -> float:
        """What the move loses against the best one, in one shuffle of the unseen cards."""
        return self._play_out(self.best, Random(seed)) - self._play_out(self.move, Random(seed))

    def _play_out(self, move: Move, rng: Random) -> float:
        match = deepcopy(self.match)
        deck = list(self.deck)
        hole = match.hole
        assert hole is not None
        unseen = [at for at in range(len(deck)) if at not in hole.faces and at != hole.held]
        for at, card in zip(unseen, shuffled([deck[at] for at in unseen], rng), strict=True):
            deck[at] = card
        hole.play(self.seat, move)
        scored = play_hole(match, [hard] * len(match.seats), deck, rng)
        return -over_others(scored.scores, self.seat)


@main.command()
@click.option("--positions", type=click.IntRange(2), default=24, show_default=True)
@click.option("--playouts", type=click.IntRange(1), default=15, show_default=True)
@SEATS
@SEED
def costs(positions: int, playouts: int, seats: int, seed: int) -> None:
    """Stated costs in each band of size, against what the moves lose when they are played out."""
    rng = Random(seed)
    for least, most in pairwise(COST_BANDS):
        found = (_mistake(seats, rng) for _ in count())
        mistakes = list(
            islice((mistake for mistake in found if least <= mistake.cost < most), positions)
        )
        losses = [
            fmean(mistake.loss(rng.getrandbits(64)) for _ in range(playouts))
            for mistake in mistakes
        ]
        stated = fmean(mistake.cost for mistake in mistakes)
        click.echo(f"From {least:3}: stated {stated:5.2f}, lost {with_error(losses)}")


def _mistake(seats: int, rng: Random) -> Mistake:
    """One move at random from a hole between `easy` and `normal`, before any restock."""
    match = Match(seats, 1)
    deck = shuffled(full_deck(PRINTED), rng)
    moments: list[tuple[Match, View, Move]] = []
    wanted = rng.randrange(8 * seats)

    def choose(view: View) -> Move:
        move = player(rng.choice(("easy", "normal")), rng)(view)
        if not view.restocked and len(moments) <= wanted:
            moments.append((deepcopy(match), view, move))
        return move

    play_hole(match, [choose] * seats, deck, rng)
    then, view, move = moments[-1]
    assert view.seat is not None
    judge = Judge(view)
    return Mistake(then, deck, view.seat, move, judge.best, judge.cost(move))


@main.command()
@click.option("--lead", "leads", type=int, multiple=True, default=(-20, -10, 10, 20))
@click.option("--deals", type=click.IntRange(2), default=10_000, show_default=True)
@SEATS
@SEED
def winning(leads: Sequence[int], deals: int, seats: int, seed: int) -> None:
    """How often `hard` wins from a last hole, against playing the same deals for the margin.

    Its rivals play for the margin. It takes many deals, so they are played by fit_hard.c.
    """
    from scripts.tools import fit_hard  # This needs numpy, and the other commands do not.

    with TemporaryDirectory() as folder:
        library = fit_hard.compile_practice(folder)
        weights = fit_hard.load(fit_hard.WEIGHTS)

    def play(deal: int, to_win: bool, lead: int) -> int:
        library.set_seed(Random(f"{seed} {deal}").getrandbits(64))
        return int(library.last_hole(weights.ctypes.data, seats, deal % seats, to_win, lead))

    for_margin = [play(deal, False, 0) for deal in range(deals)]
    for lead in leads:
        old = [100 if gained + lead >= 0 else 0 for gained in for_margin]
        for_the_game = [play(deal, True, lead) for deal in range(deals)]
        new = [100 if gained + lead >= 0 else 0 for gained in for_the_game]
        gain = with_error(list(map(sub, new, old)))
        click.echo(f"Lead {lead:+3}: wins {fmean(new):.1f}% against {fmean(old):.1f}%, {gain}")
