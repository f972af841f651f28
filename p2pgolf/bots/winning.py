"""Turns a hole's expected margin into the chance of winning the game, given the running totals.

Our final lead over each rival is taken to have a logistic distribution. Its mean is the lead in the
totals plus this hole's margin, and its variance grows with the play that is still to come. So a
seat that leads likes to end the last hole, and one that trails keeps it open.
"""

from math import exp, pi, sqrt

from p2pgolf.bots.evaluation import Evaluator, GridForecast, rivals_of
from p2pgolf.bots.network import Inputs
from p2pgolf.bots.odds import DOWN, Odds, average
from p2pgolf.rules.view import View

# These are variances of the difference between two seats' scores, in points squared.
HOLE_VARIANCE = 170  # of a hole that is yet to be dealt
PLAY_VARIANCE = 25  # of the rest of this hole, if it goes on
OWN_DOWN_VARIANCE, RIVAL_DOWN_VARIANCE = 12, 16  # what each face-down card adds to that
LASTING = 0.6  # the share of a rival's lead over the other rivals that lasts if the hole goes on
TIE = 0.5  # points; equal totals share the win, so a lead of 0 is enough
# A point of margin is worth this chance too. It decides when the game is as good as won or lost.
POINT = 1e-4


class WinEvaluator(Evaluator):
    """Values each way of ending a turn by the chance of winning the whole game."""

    def __init__(self, view: View, odds: Odds) -> None:
        super().__init__(view, odds)
        assert view.seat is not None
        own_total = view.totals[view.seat] or 0
        self._leads = [(view.totals[seat] or 0) - own_total + TIE for seat in rivals_of(view)]
        self._later_variance = (view.holes - view.hole) * HOLE_VARIANCE
        squares = ((points - odds.mean) ** 2 for points in odds.points)
        self._card_variance = average(odds.hidden, squares)

    def _value(self, own: GridForecast, top: int, more: Inputs = ()) -> float:
        margin, ends = super()._value(own, top, more), self._ends_hole(own)
        odds_against = 0.0
        for lead, rival in zip(self._leads, self._rivals, strict=True):
            mean = lead + margin + (rival.expected - self._rivals_mean) * (1 if ends else LASTING)
            variance = self._later_variance + self._variance(own, rival, ends)
            scale = max(sqrt(3 * variance) / pi, 0.1)
            odds_against += exp(min(-mean / scale, 50))
        return 1 / (1 + odds_against) + POINT * margin

    def _variance(self, own: GridForecast, rival: GridForecast, ends: bool) -> float:
        """The variance of the difference between the two grids' scores for this hole."""
        if ends:
            return self._card_variance * (own.grid.count(DOWN) + rival.down)
        return PLAY_VARIANCE + OWN_DOWN_VARIANCE * own.down + RIVAL_DOWN_VARIANCE * rival.down
