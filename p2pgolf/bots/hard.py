"""The `hard` level: it tries every move, and plays to win the game."""

from collections.abc import Callable

from p2pgolf.bots import normal
from p2pgolf.bots.evaluation import Evaluator
from p2pgolf.bots.odds import Odds
from p2pgolf.bots.search import Search
from p2pgolf.bots.winning import WinEvaluator
from p2pgolf.rules.moves import Move
from p2pgolf.rules.view import View

PATIENCE = 24  # turns; after these, every turn shows one more card


def choose(view: View) -> Move:
    """Plays for the hole's margin until there are running totals, and then to win the game."""
    return choose_by(view, WinEvaluator if any(view.totals) else Evaluator)


def choose_by(view: View, evaluator: Callable[[View, Odds], Evaluator]) -> Move:
    """The legal move that this kind of evaluator values most."""
    search = Search(view, evaluator, hurried=normal.is_hurried(view, PATIENCE))
    worth = {} if view.turn is None else search.values()
    legal = [move for move in worth if move in view.legal]
    return max(legal, key=worth.__getitem__) if legal else normal.choose(view)
