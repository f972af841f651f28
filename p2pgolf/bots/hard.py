"""The `hard` level: it tries every move, and every card it might draw, for the best outlook."""

from p2pgolf.bots.evaluation import Evaluator
from p2pgolf.bots.normal import OPENING
from p2pgolf.bots.odds import DOWN, PLACES, Odds, Ranks, face_down, partner, ranks_of
from p2pgolf.rules.house import Rule
from p2pgolf.rules.moves import Discard, Draw, Move, Place, Take
from p2pgolf.rules.view import View

PATIENCE = 24  # turns; after these, every turn shows one more card
WASTE = 4.5  # points; a swap of a face-up card that costs more is not worth trying


def choose(view: View) -> Move:
    if view.turn is None:
        return OPENING
    worth = values(view)
    return max(worth, key=worth.__getitem__)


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
        if Rule.FLIP_ON_DISCARD in view.rules and view.grid[place] is None:
            worth[Discard(place + 1)] = evaluator.discarding(rank, turned=place)
    return worth


def _places(view: View, odds: Odds, rank: int) -> list[int]:
    grid = ranks_of(view.grid)
    places = face_down(grid) if _hurried(view) else PLACES
    return [place for place in places if _worth_trying(grid, odds, rank, place)]


def _worth_trying(grid: Ranks, odds: Odds, rank: int, place: int) -> bool:
    old, beside = grid[place], partner(grid, place)
    if old == DOWN:  # the lower of two face-down cards is no other choice than the upper
        return place < 3 or beside != DOWN
    return odds.column_savings(old, beside)[rank] >= -WASTE


def _hurried(view: View) -> bool:
    return view.seat is not None and view.turns[view.seat] >= PATIENCE
