"""The `easy` level: it likes low cards, overlooks pairs, and now and then plays at random."""

from random import Random

from p2pgolf.rules.moves import Discard, Draw, Move, Place, Take
from p2pgolf.rules.scoring import card_points
from p2pgolf.rules.view import View

CARELESSNESS = 0.15  # the share of moves made at random, which also keeps a hole from stalling
LOW, HIGH = 5, 8  # points; it keeps a card up to LOW, and replaces one from HIGH


def choose(view: View, rng: Random) -> Move:
    if view.turn is None or rng.random() < CARELESSNESS:
        return rng.choice(view.legal)
    move = _preferred(view, rng)
    return move if move in view.legal else rng.choice(view.legal)


def _preferred(view: View, rng: Random) -> Move:
    offered = view.held or view.discard
    assert offered is not None
    slots = [
        slot
        for slot, card in enumerate(view.grid, 1)
        if card is None or card_points(card, view.rules) >= HIGH
    ]
    if card_points(offered, view.rules) > LOW or not slots:
        return Discard() if view.held else Draw()
    slot = rng.choice(slots)
    return Place(slot) if view.held else Take(slot)
