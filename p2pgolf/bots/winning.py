"""Turns a hole's expected margin into the chance of winning the game, given the running totals.

For a move that ends the game, the chance is counted from the unseen cards. Otherwise our final lead
over each rival is taken to have a logistic distribution. Its mean is the lead in the totals plus
this hole's margin, and its variance grows with the play that is still to come.
`scripts/tools/fit_hard.c` repeats this, in order to measure it: change both.
"""

from math import exp, pi, prod, sqrt

from p2pgolf.bots.evaluation import Evaluator, GridForecast, rivals_of
from p2pgolf.bots.network import Inputs
from p2pgolf.bots.odds import DOWN, Odds, average
from p2pgolf.rules.scoring import out_penalty
from p2pgolf.rules.view import View

# These are variances of the difference between two seats' scores, as measured in play at two seats.
HOLE_VARIANCE = 130  # of a hole that is yet to be dealt
PLAY_VARIANCE = 31  # of the rest of this hole, if it goes on
OWN_DOWN_VARIANCE, RIVAL_DOWN_VARIANCE = 16, 12  # what each face-down card adds to that
LASTING = 0.6  # the share of a rival's lead over the other rivals that lasts if the hole goes on
TIE = 0.5  # points; equal totals share the win, so a lead of 0 is enough
# A point of margin is worth this chance too. It decides when the game is as good as won or lost.
POINT = 1e-5


class WinEvaluator(Evaluator):
    """Values each way of ending a turn by the chance of winning the whole game."""

    def __init__(self, view: View, odds: Odds) -> None:
        super().__init__(view, odds)
        assert view.seat is not None
        own_total = view.totals[view.seat] or 0
        self._leads = [(view.totals[seat] or 0) - own_total for seat in rivals_of(view)]
        self._later_variance = max(view.holes - view.hole, 0) * HOLE_VARIANCE
        squares = ((points - odds.mean) ** 2 for points in odds.points)
        self._card_variance = average(odds.hidden, squares)

    def _value(self, own: GridForecast, top: int, more: Inputs = ()) -> float:
        margin, ends = super()._value(own, top, more), self._ends_hole(own)
        if ends and not self._later_variance:
            return self._counted_chance(own) + POINT * margin
        odds_against = 0.0
        for lead, rival in zip(self._leads, self._rivals, strict=True):
            apart = (rival.expected - self._rivals_mean) * (1 if ends else LASTING)
            mean = lead + TIE + margin + apart
            variance = self._later_variance + self._variance(own, rival, ends)
            scale = sqrt(3 * variance) / pi
            odds_against += exp(min(-mean / scale, 50))
        return 1 / (1 + odds_against) + POINT * margin

    def _counted_chance(self, own: GridForecast) -> float:
        """The chance that no rival's total is below ours, as the last hole ends."""
        return sum(
            chance * prod(self._chance_against(at, score) for at in range(len(self._rivals)))
            for score, chance in self._odds.distribution(own.grid).items()
        )

    def _chance_against(self, at: int, score: float) -> float:
        """The chance that this score keeps us level with one rival, or ahead.

        The penalty for going out is counted as if only the two of us were playing.
        """
        penalty = out_penalty(self._rules)
        ours = 0 if self._last_turn else penalty
        theirs = penalty if self._next_is_out and not at else 0
        return sum(
            chance
            for other, chance in self._odds.distribution(self._rivals[at].grid).items()
            if score + ours * (other < score) <= self._leads[at] + other + theirs * (score < other)
        )

    def _variance(self, own: GridForecast, rival: GridForecast, ends: bool) -> float:
        """The variance of the difference between the two grids' scores for this hole."""
        if ends:
            return self._card_variance * (own.grid.count(DOWN) + rival.down)
        return PLAY_VARIANCE + OWN_DOWN_VARIANCE * own.down + RIVAL_DOWN_VARIANCE * rival.down
