"""The `normal` level: whatever lowers its own expected score most, right now."""

from collections.abc import Sequence
from functools import partial

from p2pgolf.bots.odds import PLACES, RANKS, Odds, average, face_down, ranks_of
from p2pgolf.rules.hole import flips_on_discard
from p2pgolf.rules.moves import Discard, Draw, Flip, Move, Place, Take
from p2pgolf.rules.view import View

PATIENCE = 12  # turns; after these, every turn shows one more card
OPENING = Flip((1, 2))  # cards in two columns give two chances of a pair


def choose(view: View) -> Move:
    if view.turn is None:
        return OPENING if OPENING in view.legal else view.legal[0]
    odds = Odds.seen_from(view)
    move = greedy(view, odds, hurried=is_hurried(view, PATIENCE))
    return move if move in view.legal else max(view.legal, key=partial(_saving, view, odds))


def is_hurried(view: View, patience: int) -> bool:
    """Whether the seat has had so many turns that it must now turn up a card on each."""
    return view.seat is not None and view.turns[view.seat] >= patience and None in view.grid


def greedy(view: View, odds: Odds, hurried: bool) -> Move:
    """The move that saves most by these odds. If `hurried`, it must also turn up a card."""
    grid = ranks_of(view.grid)
    down = face_down(grid)
    places: Sequence[int] = down if hurried else PLACES
    # Turning a card up costs nothing, unless it is the last one, which would go out.
    turns_up = flips_on_discard(view.rules) and (hurried or len(down) > 1)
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


def _saving(view: View, odds: Odds, move: Move) -> float:
    offered = view.held or view.discard
    if offered and isinstance(move, Take | Place):
        return odds.saving(ranks_of(view.grid), move.slot - 1, offered.rank)
    return 0
