"""What ending a turn in some way is worth: the margin by which the hole is likely to be won.

That is the lead if the hole ended now, which is counted, plus what the rest of the hole will
add to it, which the network judges from the inputs made here. `scripts/tools/fit_hard.c` makes the
same inputs, and repeats `Reply` and `WinEvaluator`: change both, and fit again.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate, repeat
from math import exp, pi, prod, sqrt
from statistics import fmean

from p2pgolf.bots.network import Inputs, NeuralNetwork, fitted
from p2pgolf.bots.odds import (
    DOWN,
    PLACES,
    RANKS,
    Odds,
    Ranks,
    average,
    column_ranks,
    face_down,
    partner,
    ranks_of,
    with_rank,
)
from p2pgolf.rules.hole import gives_last_turns, left_of
from p2pgolf.rules.house import Rule
from p2pgolf.rules.scoring import out_penalty
from p2pgolf.rules.view import View

# These sizes belong to the fitted weights, and change only when the weights are fitted again.
# The network has an input for each of these rules. It sees any other through the points alone.
FITTED_RULES = (
    Rule.FINAL_TURN,
    Rule.TWO_DECKS,
    Rule.JOKERS,
    Rule.TWOS_PLUS,
    Rule.FLIP_ON_DISCARD,
    Rule.KEEP_NEGATIVE_PAIRS,
    Rule.FOUR_OF_A_KIND,
    Rule.OUT_PENALTY,
)
MOST_DOWN = 4  # the most face-down cards in a grid that it tells apart
CLASSES = 13  # it knows a card by its points: negative, each of 0 to 10, or face down
PAIR = CLASSES * (CLASSES + 1) // 2  # this input follows one for each column of two classes
GRID_DOWN, GRID_FIGURES, GRID = accumulate((PAIR + 1, MOST_DOWN + 1, 6))
# Where each block of inputs begins.
OWN, NEXT, TOP, TURNED, MOVE, REPLY, RULES, RIVALS, OUT, OTHERS_DOWN, TABLE = accumulate(
    (0, GRID, GRID, CLASSES, CLASSES, 7, 8, len(FITTED_RULES), 5, 2, MOST_DOWN + 1)
)

# These are variances of the difference between two seats' scores, as measured in play at two seats.
HOLE_VARIANCE = 130  # of a hole that is yet to be dealt
PLAY_VARIANCE = 31  # of the rest of this hole, if it goes on
OWN_DOWN_VARIANCE, RIVAL_DOWN_VARIANCE = 16, 12  # what each face-down card adds to that
LASTING = 0.6  # the share of a rival's lead over the other rivals that lasts if the hole goes on
TIE = 0.5  # points; equal totals share the win, so a lead of 0 is enough
# A point of margin is worth this chance too. It decides when the game is as good as won or lost.
POINT = 1e-5


def rivals_of(view: View) -> list[int]:
    """The other seats, in the order that they play after ours."""
    at = view.playing.index(view.seat)
    return [*view.playing[at + 1 :], *view.playing[:at]]


def is_last_turn(view: View) -> bool:
    """Whether the hole ends after our turn, because all the others have had their last."""
    assert view.seat is not None
    # The seat that went out may have withdrawn since, and still marks the end of the round.
    return view.out is not None and left_of(view.seat, [*view.playing, view.out]) == view.out


class GridForecast:
    """A grid's expected points, and what its next card is expected to save."""

    def __init__(self, grid: Ranks, odds: Odds) -> None:
        self.grid, self._odds = grid, odds
        savings = [odds.column_savings(grid[place], partner(grid, place)) for place in PLACES]
        turnings = [savings[place] for place in face_down(grid)]
        self.down = len(turnings)
        # By rank: the saving in the best place, if any, and in the best face-down place.
        self.best = list(map(max, repeat(0.0), *savings))
        self.turning = list(map(max, zip(*turnings, strict=True))) or [0.0] * len(RANKS)
        self.expected = odds.expected(grid)
        self.gain = average(odds.stock, self.best)
        self.turning_gain = average(odds.stock, self.turning)
        # By rank: how much more taking it from the pile would save than an average draw.
        self.pile_gain = _excess(self.best, self.gain)
        self.turning_pile_gain = _excess(self.turning, self.turning_gain)
        self._unpaired = [rank for at, rank in enumerate(grid) if DOWN != rank != partner(grid, at)]

    def inputs(self, start: int) -> Iterator[tuple[int, float]]:
        odds = self._odds
        for top, bottom in column_ranks(self.grid):
            low, high = sorted((_class_of(top, odds), _class_of(bottom, odds)))
            yield start + (PAIR if top == bottom != DOWN else high * (high + 1) // 2 + low), 1
        yield start + GRID_DOWN + min(self.down, MOST_DOWN), 1
        figures = (
            self.expected / 10,
            self.gain / 4,
            average(odds.stock, [saving * saving for saving in self.best]) / 40,
            self.turning_gain / 4,
            average(odds.stock, _excess(self.turning, 0)) / 2,
            sum(odds.stock[rank] * odds.points[rank] for rank in self._unpaired),
        )
        yield from enumerate(figures, start + GRID_FIGURES)

    def wants_from(self, other: "GridForecast") -> float:
        """How much this grid wants the high cards that the other is likely to throw out."""
        return (
            sum(max(self._odds.points[rank], 0) * self.best[rank] for rank in other._unpaired) / 100
        )


class Reply:
    """How the next seat is likely to answer each card that we might leave on the pile.

    That seat is assumed to play greedily: it counts a face-down card as average, puts a card where
    it saves most, and takes the discard when that saves as much as an average draw.

    Each list is indexed by the rank left on the pile, and ends with the mean for a face-down card.
    """

    def __init__(self, grid: Ranks, odds: Odds) -> None:
        self._odds = odds
        self.goes_out = grid.count(DOWN) == 1  # if it turns a card
        savings, self._thrown = _best_swaps(grid, odds)
        usual = average(odds.stock, savings)
        self._taken = [saving >= usual for saving in savings]
        turning = [old == DOWN for old in self._thrown]
        self.takes = [*self._taken, average(odds.hidden, self._taken)]
        self.saves = self._expected(savings)
        self.turns = self._expected([*turning])
        self.saves_turning = self._expected(
            [saving if turns else 0.0 for saving, turns in zip(savings, turning, strict=True)]
        )

    def leaves(self, worth: list[float], top: int) -> float:
        """What the card that it throws out is expected to be worth, given each rank's worth."""
        worth = [*worth, 0 if self.goes_out else average(self._odds.hidden, worth)]
        return self._expected([worth[old] for old in self._thrown])[top]

    def _expected(self, outcomes: list[float]) -> list[float]:
        """From an outcome for each rank that it might hold."""
        drawing = average(self._odds.stock, outcomes)
        by_top = [outcomes[rank] if taken else drawing for rank, taken in enumerate(self._taken)]
        return [*by_top, average(self._odds.hidden, by_top)]


def _best_swaps(grid: Ranks, odds: Odds) -> tuple[list[float], list[int]]:
    """By the rank held: the most that it saves, and the rank that then goes on the pile."""
    mean = round(odds.mean * 1024) / 1024  # exact in binary, so that equal savings stay equal
    savings, thrown = [0.0] * len(RANKS), list(RANKS)
    for place in PLACES:
        old, beside = grid[place], partner(grid, place)
        column = odds.points if beside == DOWN else odds.column[beside]
        if old != DOWN:
            now = column[old]
        elif beside != DOWN:
            now = mean + odds.points[beside]
        else:
            now = mean
        for rank in RANKS:
            if now - column[rank] > savings[rank]:
                savings[rank], thrown[rank] = now - column[rank], old
    return savings, thrown


class Evaluator:
    """Gives a value to each way in which the seat on turn could end its turn."""

    def __init__(self, view: View, odds: Odds, network: NeuralNetwork | None = None) -> None:
        self._network = network or fitted()
        self._odds, self._rules, self._grid = odds, view.rules, ranks_of(view.grid)
        seats = rivals_of(view)
        self._rivals = [GridForecast(ranks_of(view.grids[seat] or ()), odds) for seat in seats]
        self._next = self._rivals[0]
        self._reply = Reply(self._next.grid, odds)
        self._last_turn, self._next_is_out = is_last_turn(view), view.out == seats[0]
        self._rivals_mean = fmean([rival.expected for rival in self._rivals])
        self._rivals_lowest = min(rival.expected for rival in self._rivals)
        self._sums = self._network.sums(self._table_inputs(view))

    def placing(self, rank: int, place: int) -> float:
        own = GridForecast(with_rank(self._grid, place, rank), self._odds)
        return self._value(own, top=self._grid[place])

    def discarding(self, rank: int, turned: int | None = None) -> float:
        own = GridForecast(self._grid, self._odds)
        if turned is None:
            return self._value(own, top=rank)
        own.down -= 1
        beside = _class_of(partner(self._grid, turned), self._odds)
        return self._value(own, top=rank, more=[(TURNED + beside, 1)])

    def leaving(self, grid: Ranks, tops: Iterable[int]) -> list[float]:
        """The value of ending the turn with this grid, and each of these ranks on the pile."""
        own = GridForecast(grid, self._odds)
        return [self._value(own, top) for top in tops]

    def _ends_hole(self, own: GridForecast) -> bool:
        return self._last_turn if gives_last_turns(self._rules) else not own.down

    def _value(self, own: GridForecast, top: int, more: Inputs = ()) -> float:
        lead = self._rivals_mean - own.expected
        if self._ends_hole(own):
            return lead - self._penalty(own.grid)
        clear = self._rivals_lowest - own.expected
        figures = (
            lead / 10,
            clear / 10,
            clear / (3 + abs(clear)),
            self._of_rank(self._next.pile_gain, top) / 4,
            self._of_rank(self._next.turning_pile_gain, top) / 4,
            self._next.wants_from(own),
            own.wants_from(self._rivals[-1]),
        )
        pile = (TOP + _class_of(top, self._odds), 1)
        reply = enumerate(self._reply_figures(own, top, lead), REPLY)
        inputs = (*own.inputs(OWN), pile, *enumerate(figures, MOVE), *reply, *more)
        return lead + self._network.value(self._sums + self._network.sums(inputs))

    def _penalty(self, own: Ranks) -> float:
        """What the penalty for going out is expected to cost our margin, as the hole ends."""
        penalty = out_penalty(self._rules)
        if not penalty or (self._last_turn and not self._next_is_out):
            return 0
        rivals = [rival.grid for rival in self._rivals]
        if self._next_is_out:
            chance = self._odds.chance_undercut(rivals[0], [own, *rivals[1:]])
            return -penalty * chance / len(rivals)
        return penalty * self._odds.chance_undercut(own, rivals)

    def _of_rank(self, values: list[float], rank: int) -> float:
        return average(self._odds.hidden, values) if rank == DOWN else values[rank]

    def _reply_figures(self, own: GridForecast, top: int, lead: float) -> Iterator[float]:
        reply = self._reply
        out = reply.turns[top] if reply.goes_out else 0.0
        saves_going_out = reply.saves_turning[top] if reply.goes_out else 0.0
        yield from (reply.takes[top], reply.saves[top] / 4, reply.turns[top])
        yield from (2 * out, out * lead / 5, saves_going_out / 2)
        if len(self._rivals) == 1:  # what it throws out comes to us
            yield from (reply.leaves(own.pile_gain, top), reply.leaves(own.turning_pile_gain, top))

    def _table_inputs(self, view: View) -> Iterator[tuple[int, float]]:
        assert view.seat is not None
        odds, rivals = self._odds, self._rivals
        yield from self._next.inputs(NEXT)
        yield from ((RULES + bit, 1) for bit, rule in enumerate(FITTED_RULES) if rule in view.rules)
        yield RIVALS + len(rivals) - 1, 1
        if view.out is not None:
            yield (OUT + 1 if self._last_turn else OUT), 1
        yield from ((OTHERS_DOWN + min(rival.down, MOST_DOWN), 1) for rival in rivals[1:])
        threat = min(rivals, key=lambda rival: (rival.down, rival.expected))
        figures = (
            self._rivals_mean / 10,
            fmean([rival.gain for rival in rivals]) / 4,
            threat.down / 2,
            threat.expected / 10,
            threat.turning_gain / 4,
            odds.mean - 5,
            (average(odds.stock, odds.points) - 5) / 2,
            min(view.turns[view.seat], 16) / 8,
            min(odds.stock_size, 40) / 20,
        )
        yield from enumerate(figures, TABLE)


class WinEvaluator(Evaluator):
    """Values each way of ending a turn by the chance of winning the game, given the totals.

    For a move that ends the game, the chance is counted from the unseen cards. Otherwise our final
    lead over each rival is taken to have a logistic distribution. Its mean is the lead in the
    totals plus this hole's margin, and its variance grows with the play that is still to come.
    """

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
        we_went_out = not self._last_turn
        they_went_out = self._next_is_out and at == 0
        total = 0.0
        for other, chance in self._odds.distribution(self._rivals[at].grid).items():
            ours = score + penalty if we_went_out and other < score else score
            theirs = self._leads[at] + other
            if they_went_out and score < other:
                theirs += penalty
            if ours <= theirs:
                total += chance
        return total

    def _variance(self, own: GridForecast, rival: GridForecast, ends: bool) -> float:
        """The variance of the difference between the two grids' scores for this hole."""
        if ends:
            return self._card_variance * (own.grid.count(DOWN) + rival.down)
        return PLAY_VARIANCE + OWN_DOWN_VARIANCE * own.down + RIVAL_DOWN_VARIANCE * rival.down


def _excess(savings: list[float], usual: float) -> list[float]:
    return [saving - usual if saving > usual else 0 for saving in savings]


def _class_of(rank: int, odds: Odds) -> int:
    return CLASSES - 1 if rank == DOWN else min(max(odds.points[rank] + 1, 0), CLASSES - 2)
