"""Fits the network of the hard bot by practice, and writes its weights into the package.

Needs numpy and a C compiler that takes GCC's options. It starts from random weights, and is
seeded: the same machine and compiler make the same file again.
"""

import ctypes
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # threads would add in another order each time

import click
import numpy as np
from numpy.typing import NDArray

from p2pgolf.bots.evaluation import FITTED_RULES
from p2pgolf.bots.network import INPUTS, NARROW, ONE, WIDE
from p2pgolf.rules.limits import MAX_SEATS, MIN_SEATS, TURN_LIMIT

Array = NDArray[np.float32]

SCRIPTS = Path(__file__).resolve().parents[1]
WEIGHTS = SCRIPTS.parent / "p2pgolf" / "bots" / "hard.weights"
# Beside the value, the network learns how much each kind of luck in the next turn sways it. That
# takes most of the noise out of the targets. Those last two arrays are not shipped.
LUCKS = 7
SHAPES = (
    *((INPUTS, WIDE), (WIDE,), (WIDE, NARROW), (NARROW,), (NARROW,), (1,)),
    *((NARROW, LUCKS), (LUCKS,)),
)

ROUNDS = 600
TURNS_A_ROUND, ROUNDS_KEPT = 30_000, 6
STEPS_A_ROUND, BATCH, RATE = 200, 512, 2e-3
NOISE = 0.3  # points; moves this close to the best are tried too
TRACE = 0.2  # the lambda of TD(lambda)


def compile_practice(
    folder: str | Path,
    options: Sequence[str] = ("-O3", "-march=native", "-ffast-math", "-fopenmp-simd"),
) -> ctypes.CDLL:
    built, source = Path(folder) / "practice", SCRIPTS / "fit_hard.c"
    sizes = (f"-DINPUTS={INPUTS}", f"-DWIDE={WIDE}", f"-DNARROW={NARROW}", f"-DLUCKS={LUCKS}")
    subprocess.run(["cc", *options, *sizes, "-fPIC", "-c", source, "-o", f"{built}.o"], check=True)
    # Linked apart, so that -ffast-math cannot change how the rest of the process rounds.
    subprocess.run(["cc", "-shared", f"{built}.o", "-o", f"{built}.so", "-lm"], check=True)
    library = ctypes.CDLL(f"{built}.so")
    pointer, whole, real = ctypes.c_void_p, ctypes.c_int, ctypes.c_float
    library.practise.argtypes = (pointer, *[whole] * 4, real, real, pointer, pointer)
    return library


def choose_table(rng: Random) -> tuple[int, int, int, bool]:
    """Seats, house rules and learners, the last two as bits, and whether the others play as the
    arena's baseline does rather than as normal."""
    seats, rules = MIN_SEATS, 0
    if rng.random() < 0.2:
        seats = rng.randint(MIN_SEATS, MAX_SEATS)
        if rng.random() < 0.7:
            rules = sum(1 << bit for bit in range(len(FITTED_RULES)) if rng.random() < 0.35)
    everyone_learns = rng.random() < 0.08 / seats
    learners = (1 << seats) - 1 if everyone_learns else 1 << rng.randrange(seats)
    return seats, rules, learners, seats == MIN_SEATS and rng.random() < 0.9


def layers(flat: Array) -> list[Array]:
    parts = np.split(flat, np.cumsum([np.prod(shape) for shape in SHAPES])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, SHAPES, strict=True)]


class Learner:
    """The weights, as one flat array that the C code reads, and Adam's memory of them."""

    def __init__(self, rng: np.random.Generator) -> None:
        size = sum(np.prod(shape) for shape in SHAPES)
        self._mean, self._square = np.zeros((2, size), np.float32)
        spare = np.zeros(size + 16, np.float32)  # the C code is quicker on whole cache lines
        self.weights = spare[-spare.ctypes.data % 64 // 4 :][:size]
        self._layers = layers(self.weights)
        for matrix in self._layers[::2]:
            matrix[:] = rng.normal(0, 0.15, matrix.shape)

    def step(self, examples: Array, rate: float) -> None:
        rows, luck, targets = examples[:, :INPUTS], examples[:, INPUTS:-1], examples[:, -1]
        first, first_bias, second, second_bias, last, last_bias, sway, sway_bias = self._layers
        wide = np.maximum(rows @ first + first_bias, 0)
        narrow = np.maximum(wide @ second + second_bias, 0)
        swayed = ((narrow @ sway + sway_bias) * luck).sum(1)
        errors = (narrow @ last + last_bias + swayed - targets) / len(rows)
        to_sway = errors[:, None] * luck
        to_narrow = (np.outer(errors, last) + to_sway @ sway.T) * (narrow > 0)
        to_wide = to_narrow @ second.T * (wide > 0)
        slopes = (
            *(rows.T @ to_wide, to_wide.sum(0)),
            *(wide.T @ to_narrow, to_narrow.sum(0)),
            *(errors @ narrow, errors.sum()),
            *(narrow.T @ to_sway, to_sway.sum(0)),
        )
        slope = np.concatenate([part.ravel() for part in slopes])
        self._mean += 0.1 * (slope - self._mean)
        self._square += 0.005 * (slope * slope - self._square)
        self.weights -= rate * (self._mean / (np.sqrt(self._square) + 1e-6) + 0.01 * self.weights)


def fit(library: ctypes.CDLL, rounds: int) -> Array:
    rng, tables = np.random.default_rng(0), Random(0)
    learner = Learner(rng)
    room = TURNS_A_ROUND * ROUNDS_KEPT + MAX_SEATS * TURN_LIMIT
    examples = np.zeros((room, INPUTS + LUCKS + 1), np.float32)
    margins = np.zeros(MAX_SEATS, np.float32)
    for done in range(rounds):
        at = done % ROUNDS_KEPT * TURNS_A_ROUND
        end, duels = at + TURNS_A_ROUND, []
        while at < end:
            table = choose_table(tables)
            outputs = examples[at:].ctypes.data, margins.ctypes.data
            at += library.practise(learner.weights.ctypes.data, *table, NOISE, TRACE, *outputs)
            if table == (MIN_SEATS, 0, 1, True):
                duels.append(margins[0])
        rate = RATE * (min(1, 2.5 * (1 - done / rounds)) ** 2 + 0.01)
        for _ in range(STEPS_A_ROUND):
            batch = rng.integers(min(done + 1, ROUNDS_KEPT) * TURNS_A_ROUND, size=BATCH)
            learner.step(examples[batch], rate)
        click.echo(f"{done + 1} of {rounds}: {np.mean(duels):+.1f} on the baseline, moving first")
    return learner.weights[: -(NARROW + 1) * LUCKS]


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(1), default=ROUNDS, show_default=True)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default=WEIGHTS)
def main(rounds: int, out: Path) -> None:
    with TemporaryDirectory() as folder:
        stored = np.rint(fit(compile_practice(folder), rounds) * ONE)
    if not np.abs(stored).max() < 1 << 15:
        raise click.ClickException("a weight does not fit in 16 bits")
    out.write_bytes(stored.astype("<i2").tobytes())
