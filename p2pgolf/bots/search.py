"""Tries each move that could be the best one, with every card that might be drawn."""

from collections.abc import Callable
from dataclasses import dataclass

from p2pgolf.bots.evaluation import Evaluator
from p2pgolf.bots.odds import DOWN, PLACES, Odds, average, face_down, partner, ranks_of
from p2pgolf.rules.hole import flips_on_discard
from p2pgolf.rules.limits import GRID_COLUMNS
from p2pgolf.rules.moves import Discard, Draw, Move, Place, Take
from p2pgolf.rules.view import View

WASTE = 4.5  # points; a swap of a face-up card that costs more is not worth trying


@dataclass(frozen=True)
class TurnSearch:
    """A search of one turn, by the seat whose view it is."""

    view: View
    evaluator: Callable[[View, Odds], Evaluator] = Evaluator
    hurried: bool = False  # whether to try only the moves that turn up a card

    def values(self) -> dict[Move, float]:
        """The evaluator's value for each move that is worth trying."""
        view, odds = self.view, Odds.seen_from(self.view)
        if view.held:
            return self._holding(odds, view.held.rank)
        assert view.discard is not None
        evaluator, top = self.evaluator(view, odds), view.discard.rank
        worth: dict[Move, float] = {
            Take(place + 1): evaluator.placing(top, place) for place in self._places(odds, top)
        }
        worth[Draw()] = average(odds.stock, self.draws(odds))
        return worth

    def draws(self, odds: Odds) -> list[float]:
        """By rank, the value of the best move after drawing it; 0 if it cannot be drawn."""
        return [
            max(self._holding(odds.after_drawing(rank), rank).values()) if chance else 0
            for rank, chance in enumerate(odds.stock)
        ]

    def _holding(self, odds: Odds, rank: int) -> dict[Move, float]:
        evaluator = self.evaluator(self.view, odds)
        worth: dict[Move, float] = {} if self.hurried else {Discard(): evaluator.discarding(rank)}
        for place in self._places(odds, rank):
            worth[Place(place + 1)] = evaluator.placing(rank, place)
            if flips_on_discard(self.view.rules) and self.view.grid[place] is None:
                worth[Discard(place + 1)] = evaluator.discarding(rank, turned=place)
        return worth

    def _places(self, odds: Odds, rank: int) -> list[int]:
        grid = ranks_of(self.view.grid)

        def worth_trying(place: int) -> bool:
            old, beside = grid[place], partner(grid, place)
            if old == DOWN:  # If both cards of a column are face down, the top one is enough.
                return place < GRID_COLUMNS or beside != DOWN
            if odds.column_savings(old, beside)[rank] >= -WASTE:
                return True
            return odds.saving(grid, place, rank) > 0  # A costly swap can still earn a bonus.

        return list(filter(worth_trying, face_down(grid) if self.hurried else PLACES))
