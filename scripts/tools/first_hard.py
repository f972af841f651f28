"""The `hard` of version 1.0, as a player for `p2pgolf arena`."""

from functools import partial
from pathlib import Path

from p2pgolf.bots import hard
from p2pgolf.bots.evaluation import Evaluator
from p2pgolf.bots.network import NeuralNetwork
from p2pgolf.rules.moves import Move
from p2pgolf.rules.view import View

NETWORK = NeuralNetwork(Path(__file__).with_suffix(".weights").read_bytes())


def choose(view: View) -> Move:
    return hard.choose_by(view, partial(Evaluator, network=NETWORK))
