"""Players that see only what a person in their seat sees."""

from random import Random

from p2pgolf.bots import players
from p2pgolf.bots.judge import Judge
from p2pgolf.bots.reasons import reason
from p2pgolf.levels import EASY, HARD, LEVELS, NORMAL
from p2pgolf.rules.moves import IllegalMove, Move
from p2pgolf.rules.view import View

__all__ = ["LEVELS", "choose", "hint", "reason"]


def choose(view: View, level: str, rng: Random) -> Move:
    """One of `view.legal`. The same view and generator always give the same move."""
    _check_due(view)
    if level == EASY:
        return players.easy(view, rng)
    if level == NORMAL:
        return players.normal(view)
    if level == HARD:
        return players.hard(view)
    raise ValueError(f"there is no level {level[:20]!r}; there are {', '.join(LEVELS)}")


def hint(view: View) -> tuple[Move, str]:
    """The move that is best for the hole's margin, and a reason to follow it after a colon."""
    _check_due(view)
    judge = Judge(view)
    return judge.best, reason(view, judge.best) + _comparison(judge, players.normal(view))


def _comparison(judge: Judge, obvious: Move) -> str:
    """What the best move gains over the one that saves most points at once, if they differ."""
    if obvious == judge.best:
        return ""
    if gain := round(judge.cost(obvious), 1):
        return f"; by the end of the hole it gains about {gain:.1f} over {obvious}"
    return f"; {obvious} is about as good"


def _check_due(view: View) -> None:
    if not view.legal:
        raise IllegalMove("no move is due")
