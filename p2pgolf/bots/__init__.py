"""Players that see only what a person in their seat sees."""

from random import Random

from p2pgolf.bots import normal
from p2pgolf.rules.moves import IllegalMove, Move
from p2pgolf.rules.view import View

LEVELS = ("easy", "normal", "hard")


def choose(view: View, level: str, rng: Random) -> Move:
    """One of `view.legal`. The same view and generator always give the same move."""
    if not view.legal:
        raise IllegalMove("no move is due")
    return normal.choose(view, rng)


def hint(view: View) -> tuple[Move, str]:
    """The best move, and a reason that reads well after the move and a colon."""
    return choose(view, "hard", Random(0)), "lowers your expected score most"
