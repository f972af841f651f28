"""Plays random evenings with real processes, at which people leave, resign, are killed and
dropped, come back and arrive late. Each is judged by what its people really did.

A seed repeats the plan, but not the cards or the timing, so a failed evening's transcript and
homes are kept. See docs/reliability.md.
"""

import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click

from scripts.evenings.evening import Evening
from scripts.evenings.judge import judge
from scripts.evenings.plan import random_plan


@click.command(help=__doc__)
@click.option("--evenings", default=30, help="How many to play, one after another.")
@click.option("--first", default=0, help="The first seed.")
def main(evenings: int, first: int) -> None:
    happened: Counter[str] = Counter()
    failures = 0
    for seed in range(first, first + evenings):
        folder = Path(tempfile.mkdtemp(prefix=f"evening-{seed}-"))
        evening = Evening(random_plan(seed), folder)
        faults = judge(evening.play())
        happened += evening.happened
        if faults:
            failures += 1
            click.echo(f"seed {seed} FAILED; see {folder}")
            for fault in faults:
                click.echo(f"    {fault}")
        else:
            click.echo(f"seed {seed} passed")
            shutil.rmtree(folder)
    click.echo(f"{failures} of {evenings} evenings failed")
    for what, times in sorted(happened.items()):
        click.echo(f"{times:6}  {what}")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
