"""The `hard` level: it tries every move, with every card that it might draw."""

from p2pgolf.bots import normal
from p2pgolf.bots.evaluation import Evaluator
from p2pgolf.bots.odds import DOWN, PLACES, Odds, Ranks, face_down, partner, ranks_of
from p2pgolf.rules.hole import flips_on_discard
from p2pgolf.rules.limits import GRID_COLUMNS
from p2pgolf.rules.moves import Discard, Draw, Move, Place, Take
from p2pgolf.rules.view import View

PATIENCE = 24  # turns; after these, every turn shows one more card
WASTE = 4.5  # points; a swap of a face-up card that costs more is not worth trying


def choose(view: View) -> Move:
    worth = {} if view.turn is None else values(view)
    legal = [move for move in worth if move in view.legal]
    return max(legal, key=worth.__getitem__) if legal else normal.choose(view)


def values(view: View) -> dict[Move, float]:
    """The margin over the others that each move worth trying is expected to end the hole with."""
    odds = Odds.seen_from(view)
    if view.held:
        return _holding(view, odds, view.held.rank)
    assert view.discard is not None
    evaluator, top = Evaluator(view, odds), view.discard.rank
    worth: dict[Move, float] = {
        Take(place + 1): evaluator.placing(top, place) for place in _places(view, odds, top)
    }
    worth[Draw()] = sum(
        chance * max(_holding(view, odds.after_drawing(rank), rank).values())
        for rank, chance in enumerate(odds.stock)
        if chance
    )
    return worth


def _holding(view: View, odds: Odds, rank: int) -> dict[Move, float]:
    evaluator = Evaluator(view, odds)
    worth: dict[Move, float] = {} if _hurried(view) else {Discard(): evaluator.discarding(rank)}
    for place in _places(view, odds, rank):
        worth[Place(place + 1)] = evaluator.placing(rank, place)
        if flips_on_discard(view.rules) and view.grid[place] is None:
            worth[Discard(place + 1)] = evaluator.discarding(rank, turned=place)
    return worth


def _places(view: View, odds: Odds, rank: int) -> list[int]:
    grid = ranks_of(view.grid)
    places = face_down(grid) if _hurried(view) else PLACES
    return [place for place in places if _worth_trying(grid, odds, rank, place)]


def _worth_trying(grid: Ranks, odds: Odds, rank: int, place: int) -> bool:
    old, beside = grid[place], partner(grid, place)
    if old == DOWN:  # if both cards of a column are face down, trying the top one is enough
        return place < GRID_COLUMNS or beside != DOWN
    # A swap that costs its column much can still pay, by earning a bonus.
    return odds.column_savings(old, beside)[rank] >= -WASTE or odds.saving(grid, place, rank) > 0


def _hurried(view: View) -> bool:
    return normal.is_hurried(view, PATIENCE)
