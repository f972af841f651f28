"""Players that see only what a person in their seat sees."""

from random import Random

from p2pgolf.bots import easy, hard, normal
from p2pgolf.bots.reasons import reason
from p2pgolf.levels import EASY, HARD, LEVELS, NORMAL
from p2pgolf.rules.moves import IllegalMove, Move
from p2pgolf.rules.view import View

__all__ = ["LEVELS", "choose", "hint", "reason"]


def choose(view: View, level: str, rng: Random) -> Move:
    """One of `view.legal`. The same view and generator always give the same move."""
    _check_due(view)
    if level == EASY:
        return easy.choose(view, rng)
    if level == NORMAL:
        return normal.choose(view)
    if level == HARD:
        return hard.choose(view)
    raise ValueError(f"there is no level {level[:20]!r}; there are {', '.join(LEVELS)}")


def hint(view: View) -> tuple[Move, str]:
    """The move that `hard` would make, and a reason to follow it after a colon."""
    _check_due(view)
    move = hard.choose(view)
    return move, reason(view, move)


def _check_due(view: View) -> None:
    if not view.legal:
        raise IllegalMove("no move is due")
