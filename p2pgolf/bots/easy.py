"""The `easy` level: it likes low cards, overlooks pairs, and now and then plays at random."""

from random import Random

from p2pgolf.rules.moves import Discard, Draw, Move, Place, Take
from p2pgolf.rules.scoring import card_points
from p2pgolf.rules.view import View

CARELESSNESS = 0.15  # the share of moves made at random, which also keeps a hole from stalling
LOW, HIGH = 5, 8


def choose(view: View, rng: Random) -> Move:
    if view.turn is None or rng.random() < CARELESSNESS:
        return rng.choice(view.legal)
    offered = view.held or view.discard
    assert offered is not None
    if card_points(offered, view.rules) > LOW:
        return Discard() if view.held else Draw()
    slot = rng.choice(
        [
            slot
            for slot, card in enumerate(view.grid, 1)
            if card is None or card_points(card, view.rules) >= HIGH
        ]
    )
    return Place(slot) if view.held else Take(slot)
