"""Plays random evenings with real processes, at which people leave, resign, are killed and
dropped, come back and arrive late. Each is judged by what its people really did.

A seed repeats the plan, but not the cards or the timing, so a failed evening's transcript and
homes are kept. Ctrl-C ends a batch early.
"""

import shutil
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click

from scripts.tools.evenings.evening import Evening
from scripts.tools.evenings.judge import judge
from scripts.tools.evenings.plan import random_plan


@click.command(help=__doc__)
@click.option("--evenings", default=30, help="How many to play, one after another.")
@click.option("--first", default=0, help="The first seed.")
def main(evenings: int, first: int) -> None:
    happened: Counter[str] = Counter()
    passes: list[bool] = []
    with suppress(KeyboardInterrupt):
        for seed in range(first, first + evenings):
            passes.append(play_and_judge(seed, happened))
    click.echo(f"{passes.count(False)} of {len(passes)} evenings failed")
    for what, times in sorted(happened.items()):
        click.echo(f"{times:6}  {what}")
    sys.exit(not all(passes))


def play_and_judge(seed: int, happened: Counter[str]) -> bool:
    """Whether the evening passed. What occurred in it is added to `happened`."""
    folder = Path(tempfile.mkdtemp(prefix=f"evening-{seed}-"))
    evening = Evening(random_plan(seed), folder)
    faults = judge(evening.play())
    happened.update(evening.happened)
    if faults:
        click.echo(f"seed {seed} FAILED; see {folder}")
        for fault in faults:
            click.echo(f"    {fault}")
    else:
        click.echo(f"seed {seed} passed")
        shutil.rmtree(folder)
    return not faults
