"""The `normal` level: whatever lowers its own expected score most, right now."""

from collections.abc import Sequence
from random import Random

from p2pgolf.bots.odds import PLACES, RANKS, Odds, face_down, ranks_of
from p2pgolf.rules.moves import Discard, Draw, Flip, Move, Place, Take
from p2pgolf.rules.view import View

PATIENCE = 12  # turns; after these, every turn shows one more card


def choose(view: View, rng: Random) -> Move:
    assert view.seat is not None
    if isinstance(view.legal[0], Flip):
        return Flip((1, 2))
    return greedy(view, hurried=view.turns[view.seat] >= PATIENCE)


def greedy(view: View, hurried: bool) -> Move:
    """The move that saves most. In a hurry, the best of those that replace a face-down card."""
    odds, grid = Odds.seen_from(view), ranks_of(view.grid)
    places: Sequence[int] = face_down(grid) if hurried else PLACES

    def best(rank: int) -> tuple[float, int]:
        place = max(places, key=lambda place: odds.saving(grid, place, rank))
        return odds.saving(grid, place, rank), place + 1

    if view.held:
        saving, slot = best(view.held.rank)
        return Place(slot) if saving > 0 or hurried else Discard()
    assert view.discard is not None
    saving, slot = best(view.discard.rank)
    draws = [best(rank)[0] if hurried else max(best(rank)[0], 0) for rank in RANKS]
    return (
        Take(slot)
        if saving >= sum(c * s for c, s in zip(odds.stock, draws, strict=True))
        else Draw()
    )
