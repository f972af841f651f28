"""How the next seat is likely to answer each card that we might leave on the pile.

That seat is assumed to play greedily: it counts a face-down card as average, puts a card where it
saves most, and takes the discard when that saves as much as an average draw.
"""

from p2pgolf.bots.odds import DOWN, PLACES, RANKS, Odds, Ranks, average, partner


class Reply:
    """The next seat's expected move.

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
        self.saves_turning = self._expected([a * b for a, b in zip(savings, turning, strict=True)])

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
        now = column[old] if old != DOWN else mean + (odds.points[beside] if beside != DOWN else 0)
        for rank in RANKS:
            if now - column[rank] > savings[rank]:
                savings[rank], thrown[rank] = now - column[rank], old
    return savings, thrown
