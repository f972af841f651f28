"""The simulations behind the figures in docs/bots.md, at a small size."""

import re

import pytest
from click.testing import CliRunner

from scripts.tools import measure_bots


def measure(arguments):
    run = CliRunner().invoke(measure_bots.main, arguments, catch_exceptions=False)
    assert run.exit_code == 0
    return run.output


@pytest.mark.slow
def test_luck_explains_most_of_the_margin():
    assert int(re.search(r"explains (\d+)%", measure("luck normal --holes 6"))[1]) > 50


@pytest.mark.slow
def test_costly_moves_lose_when_they_are_played_out():
    output = measure("costs --positions 2 --playouts 1")
    losses = [float(loss) for loss in re.findall(r"lost (\S+)", output)]
    assert len(losses) == 4 and sum(losses) > 0
