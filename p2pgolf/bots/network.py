"""A small neural network, quick in plain Python. `scripts/dev fit-hard` makes its weights.

All the weights that leave one unit are packed into one long integer, 64 bits to each, so a
single multiplication does the work of a loop. Integers also add up alike on every machine.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import compress, islice
from operator import mul
from struct import Struct, iter_unpack

INPUTS, WIDE, NARROW = 276, 128, 32
ONE = 4096  # weights are stored as 16-bit multiples of 1 / ONE

Inputs = Iterable[tuple[int, float]]  # index and value; those left out are 0


class _Layer:
    def __init__(self, weights: Iterator[int], inputs: int, units: int, scale: int) -> None:
        """The layer's inputs are multiples of 1 / `scale`."""
        *self.rows, bias = (_pack(islice(weights, units)) for _ in range(inputs + 1))
        self._signs = _pack([1 << 63] * units)
        # A negative lane borrows from the next one. Adding 2**63 to each undoes that.
        self._offsets = bias * scale + self._signs
        self._lanes = Struct(f"<{units}q")

    def activate(self, sums: int) -> list[int]:
        lanes = ((sums + self._offsets) ^ self._signs).to_bytes(self._lanes.size, "little")
        return [total if total > 0 else 0 for total in self._lanes.unpack(lanes)]


class NeuralNetwork:
    """Two hidden layers of rectified linear units, and one output."""

    def __init__(self, stored: bytes) -> None:
        weights: Iterator[int] = (weight for (weight,) in iter_unpack("<h", stored))
        self._first = _Layer(weights, INPUTS, WIDE, ONE)
        self._second = _Layer(weights, WIDE, NARROW, ONE**2)
        *self._last, self._last_bias = weights

    def sums(self, inputs: Inputs) -> int:
        """What these inputs give the first layer. The sums of several lists may be added."""
        rows, ones, total = self._first.rows, 0, 0
        for index, value in inputs:
            if value == 1:  # These are added first, so that they share one multiplication.
                ones += rows[index]
            elif value:
                total += rows[index] * round(value * ONE)
        return total + ones * ONE

    def value(self, sums: int) -> float:
        wide = self._first.activate(sums)
        narrow = self._second.activate(_dot(wide, self._second.rows))
        return _dot(narrow, self._last) / ONE**4 + self._last_bias / ONE


@cache
def fitted() -> NeuralNetwork:
    """The network with the weights that come with the package."""
    return NeuralNetwork((files(__package__) / "hard.weights").read_bytes())


def _pack(lanes: Iterable[int]) -> int:
    return sum(lane << 64 * index for index, lane in enumerate(lanes))


def _dot(values: Sequence[int], weights: Sequence[int]) -> int:
    return sum(map(mul, filter(None, values), compress(weights, values)))  # most values are 0
