"""Fits the network of the hard bot by practice, and writes its weights into the package.

Needs numpy and a C compiler that takes GCC's options. It starts from the weights of version 1.0,
and is seeded: the same machine and compiler make the same file again.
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

TOOLS = Path(__file__).resolve().parent
WEIGHTS = TOOLS.parents[1] / "p2pgolf" / "bots" / "hard.weights"
FIRST_WEIGHTS = TOOLS / "first_hard.weights"  # those of version 1.0
# Beside the value, the network learns how much each kind of luck in the next turn sways it. That
# takes most of the noise out of the targets. Those last two arrays are not shipped.
LUCKS = 7
SHAPES = (
    (INPUTS, WIDE),
    (WIDE,),
    (WIDE, NARROW),
    (NARROW,),
    (NARROW,),
    (1,),
    (NARROW, LUCKS),
    (LUCKS,),
)

ROUNDS = 400
TURNS_A_ROUND, ROUNDS_KEPT = 30_000, 6
STEPS_A_ROUND, BATCH, RATE = 200, 512, 1e-3
NOISE = 0.3  # points; moves this close to the best are tried too
TRACE = 0.2  # the lambda of TD(lambda)
SEAT_SHARES = (72, 12, 10, 3, 3)  # how often each size of table is played, from two seats up
SELF_PLAY_SHARE = 0.35  # the share of holes in which every seat learns
NORMAL_SHARE = 0.1  # the share of the other holes against `normal`; the rest are against 1.0
COMPARISONS = ((2, 30_000), (4, 5000), (6, 1000))  # seats and deals
NORMAL, RIVAL = range(2)  # who plays the seats that do not learn, as in fit_hard.c


def compile_practice(
    folder: str | Path,
    options: Sequence[str] = ("-O3", "-march=native", "-ffast-math", "-fopenmp-simd"),
) -> ctypes.CDLL:
    built = Path(folder) / "practice"
    source = TOOLS / "fit_hard.c"
    sizes = (f"-DINPUTS={INPUTS}", f"-DWIDE={WIDE}", f"-DNARROW={NARROW}", f"-DLUCKS={LUCKS}")
    subprocess.run(["cc", *options, *sizes, "-fPIC", "-c", source, "-o", f"{built}.o"], check=True)
    # Linked apart, so that -ffast-math cannot change how the rest of the process rounds.
    subprocess.run(["cc", "-shared", f"{built}.o", "-o", f"{built}.so", "-lm"], check=True)
    library = ctypes.CDLL(f"{built}.so")
    pointer = ctypes.c_void_p
    whole = ctypes.c_int
    real = ctypes.c_float
    library.practise.argtypes = (pointer, pointer, *[whole] * 4, real, real, pointer, pointer)
    library.last_hole.argtypes = (pointer, *[whole] * 4)
    library.set_seed.argtypes = (ctypes.c_uint64,)
    return library


def choose_table(rng: Random) -> tuple[int, int, int, int]:
    """Seats, house rules and learners, the last two as bits, and who plays the other seats."""
    seats = rng.choices(range(MIN_SEATS, MAX_SEATS + 1), SEAT_SHARES)[0]
    rules = 0
    if rng.random() < 0.2:
        rules = sum(1 << bit for bit in range(len(FITTED_RULES)) if rng.random() < 0.35)
    if rng.random() < SELF_PLAY_SHARE:
        return seats, rules, (1 << seats) - 1, RIVAL
    others = NORMAL if rng.random() < NORMAL_SHARE else RIVAL
    return seats, rules, 1 << rng.randrange(seats), others


def load(path: Path) -> Array:
    """A file's weights, as one flat array that the C code reads. Those not shipped are 0."""
    size = sum(np.prod(shape) for shape in SHAPES)
    spare = np.zeros(size + 16, np.float32)  # the C code is quicker on whole cache lines
    weights = spare[-spare.ctypes.data % 64 // 4 :][:size]
    stored = np.fromfile(path, "<i2")
    weights[: len(stored)] = stored / ONE
    return weights


def layers(flat: Array) -> list[Array]:
    parts = np.split(flat, np.cumsum([np.prod(shape) for shape in SHAPES])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, SHAPES, strict=True)]


class Learner:
    """The weights being fitted, and Adam's memory of them."""

    def __init__(self, weights: Array) -> None:
        self.weights = weights
        self._layers = layers(weights)
        self._mean, self._square = np.zeros((2, len(weights)), np.float32)

    def step(self, examples: Array, rate: float) -> None:
        rows = examples[:, :INPUTS]
        luck = examples[:, INPUTS:-1]
        targets = examples[:, -1]
        first, first_bias, second, second_bias, last, last_bias, sway, sway_bias = self._layers
        wide = np.maximum(rows @ first + first_bias, 0)
        narrow = np.maximum(wide @ second + second_bias, 0)
        swayed = ((narrow @ sway + sway_bias) * luck).sum(1)
        errors = (narrow @ last + last_bias + swayed - targets) / len(rows)
        to_sway = errors[:, None] * luck
        to_narrow = (np.outer(errors, last) + to_sway @ sway.T) * (narrow > 0)
        to_wide = to_narrow @ second.T * (wide > 0)
        slopes = (
            rows.T @ to_wide,
            to_wide.sum(0),
            wide.T @ to_narrow,
            to_narrow.sum(0),
            errors @ narrow,
            errors.sum(),
            narrow.T @ to_sway,
            to_sway.sum(0),
        )
        slope = np.concatenate([part.ravel() for part in slopes])
        self._mean += 0.1 * (slope - self._mean)
        self._square += 0.005 * (slope * slope - self._square)
        self.weights -= rate * (self._mean / (np.sqrt(self._square) + 1e-6) + 0.01 * self.weights)


def fit(library: ctypes.CDLL, rounds: int) -> Array:
    rng = np.random.default_rng(0)
    tables = Random(0)
    learner = Learner(load(FIRST_WEIGHTS))
    rival = load(FIRST_WEIGHTS)
    networks = learner.weights.ctypes.data, rival.ctypes.data
    room = TURNS_A_ROUND * ROUNDS_KEPT + MAX_SEATS * TURN_LIMIT
    examples = np.zeros((room, INPUTS + LUCKS + 1), np.float32)
    margins = np.zeros(MAX_SEATS, np.float32)
    for done in range(rounds):
        at = done % ROUNDS_KEPT * TURNS_A_ROUND
        end = at + TURNS_A_ROUND
        while at < end:
            table = choose_table(tables)
            outputs = examples[at:].ctypes.data, margins.ctypes.data
            at += library.practise(*networks, *table, NOISE, TRACE, *outputs)
        rate = RATE * (min(1, (done + 1) / ROUNDS_KEPT, 1.5 * (1 - done / rounds)) ** 2 + 0.01)
        for _ in range(STEPS_A_ROUND):
            batch = rng.integers(min(done + 1, ROUNDS_KEPT) * TURNS_A_ROUND, size=BATCH)
            learner.step(examples[batch], rate)
        click.echo(f"Round {done + 1} of {rounds}")
    return learner.weights[: -(NARROW + 1) * LUCKS]


def compare(library: ctypes.CDLL, weights: Array, seats: int, deals: int) -> tuple[float, float]:
    """The margin of these weights over those of 1.0, and its standard error, as in the arena."""
    rival = load(FIRST_WEIGHTS)
    examples = np.zeros((TURN_LIMIT + 1, INPUTS + LUCKS + 1), np.float32)
    margins = np.zeros(MAX_SEATS, np.float32)
    results = np.zeros((deals, seats))
    networks = weights.ctypes.data, rival.ctypes.data
    outputs = examples.ctypes.data, margins.ctypes.data
    for deal, seat in np.ndindex(deals, seats):
        library.set_seed(Random(f"compare {deal}").getrandbits(64))
        library.practise(*networks, seats, 0, 1 << seat, RIVAL, 0, 0, *outputs)
        results[deal, seat] = margins[seat]
    return results.mean(), results.mean(1).std(ddof=1) / np.sqrt(deals)


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(1), default=ROUNDS, show_default=True)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default=WEIGHTS)
@click.option("--compare", "only_compare", is_flag=True, help="Only measure the weights in --out.")
def main(rounds: int, out: Path, only_compare: bool) -> None:
    with TemporaryDirectory() as folder:
        library = compile_practice(folder)
        if not only_compare:
            stored = np.rint(fit(library, rounds) * ONE)
            if not np.abs(stored).max() < 1 << 15:
                raise click.ClickException("a weight does not fit in 16 bits")
            out.write_bytes(stored.astype("<i2").tobytes())
            return
        for seats, deals in COMPARISONS:
            margin, error = compare(library, load(out), seats, deals)
            click.echo(f"{seats} seats, {deals} deals: {margin:+.2f} ± {error:.2f} on version 1.0")
