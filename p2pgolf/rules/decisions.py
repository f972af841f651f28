"""Which kind of decision a seat has to make."""

from enum import Enum, auto

from p2pgolf.rules.moves import Discard, Draw, Flip
from p2pgolf.rules.view import View


class Decision(Enum):
    """A kind of decision that can be due. The view's `legal` lists its moves."""

    FLIP = auto()  # which two cards to turn up at the start of a hole
    DRAW_OR_TAKE = auto()
    PLACE_OR_DISCARD = auto()


def decision_due(view: View) -> Decision | None:
    """The decision that the view's own seat has to make now, if it has one."""
    if not view.legal:
        return None
    if isinstance(view.legal[0], Flip):
        return Decision.FLIP
    return Decision.DRAW_OR_TAKE if Draw() in view.legal else Decision.PLACE_OR_DISCARD


def discards_that_flip(view: View) -> list[Discard]:
    """The legal discards that also turn a card up. Only a house rule allows any."""
    return [move for move in view.legal if isinstance(move, Discard) and move.slot]
