"""Plays seeded games through loss, partitions and crashes, and checks the promises in each.

By default it plays 10,000 games with the stand-in deck and 200 with the real one, then prints
how often each hard case occurred. Ctrl-C ends a batch early. See docs/reliability.md.
"""

import gc
import sys
import traceback
from collections import Counter
from contextlib import suppress
from time import process_time

import click

from scripts.tools.simulator import trace
from scripts.tools.simulator.simulation import Simulation, decks


@click.command(help=__doc__)
@click.option("--games", default=10_000, help="Games with the stand-in deck.")
@click.option("--real-games", default=200, help="Games with the real deck.")
@click.option("--first", default=0, help="The first seed.")
@click.option("--seed", type=int, help="Play this one game, and print its trace.")
@click.option("--real", is_flag=True, help="With --seed: use the real deck.")
@click.option("--notes", is_flag=True, help="With --seed: trace the notes too.")
def main(
    games: int, real_games: int, first: int, seed: int | None, real: bool, notes: bool
) -> None:
    if seed is not None:
        sys.exit(replay(seed, real, notes))
    failures = batch(range(first, first + games), real=False)
    failures += batch(range(first + games, first + games + real_games), real=True)
    sys.exit(bool(failures))


def batch(seeds: range, real: bool) -> int:
    if not seeds:
        return 0
    happened: Counter[str] = Counter()
    played = 0
    failures = 0
    began = process_time()
    gc.set_threshold(200_000)  # A game's objects are garbage all together, when it ends.
    with decks(real), suppress(KeyboardInterrupt):
        for seed in seeds:
            try:
                happened.update(Simulation(seed, real).run())
            except Exception as fault:
                failures += 1
                options = f"--seed {seed} --real" if real else f"--seed {seed}"
                print(f"FAILED  {options}  {fault!r}", flush=True)
            played += 1
            if played % 500 == 0:
                click.echo(f"{played} of {len(seeds)}", err=True)
    deck = "real" if real else "stand-in"
    seconds = process_time() - began
    print(f"{played} games, {deck} deck: {failures} failed; {seconds:.0f} s of CPU")
    for name, games in sorted(happened.items()):
        print(f"{games:8}  {name}", flush=True)
    return failures


def replay(seed: int, real: bool, notes: bool) -> int:
    with decks(real):
        simulation = Simulation(seed, real, tracing=True)
        verdict = None
        try:
            simulation.run()
        except Exception:
            verdict = traceback.format_exc()
    print(*trace.lines(simulation, notes), verdict or "Every check passed.", sep="\n")
    return bool(verdict)
