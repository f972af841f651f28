"""The `normal` level: whatever lowers its own expected score most, right now."""

from collections.abc import Sequence

from p2pgolf.bots.odds import PLACES, RANKS, Odds, average, face_down, ranks_of
from p2pgolf.rules.house import Rule
from p2pgolf.rules.moves import Discard, Draw, Flip, Move, Place, Take
from p2pgolf.rules.view import View

PATIENCE = 12  # turns; after these, every turn shows one more card
OPENING = Flip((1, 2))  # two columns begun beat one column finished


def choose(view: View) -> Move:
    if view.turn is None:
        return OPENING
    return greedy(view, Odds.seen_from(view), hurried=view.turns[view.turn] >= PATIENCE)


def greedy(view: View, odds: Odds, hurried: bool) -> Move:
    """The move that saves most by these odds; in a hurry, of those that turn up a card."""
    grid = ranks_of(view.grid)
    down = face_down(grid)
    places: Sequence[int] = down if hurried else PLACES
    # Turning a card up is free, but for the last, which would go out.
    turns_up = Rule.FLIP_ON_DISCARD in view.rules and (hurried or len(down) > 1)
    may_discard = turns_up or not hurried

    if view.held:
        saving, place = odds.best_saving(grid, view.held.rank, places)
        if saving > 0 or not may_discard:
            return Place(place + 1)
        return Discard(down[0] + 1 if turns_up else None)

    assert view.discard is not None
    saving, place = odds.best_saving(grid, view.discard.rank, places)
    draws = [odds.best_saving(grid, rank, places)[0] for rank in RANKS]
    if may_discard:
        draws = [max(draw, 0) for draw in draws]
    return Take(place + 1) if saving >= average(odds.stock, draws) else Draw()
