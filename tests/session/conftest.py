import pytest

from p2pgolf.rules.scoring import Breakdown
from scripts.tools.simulator.stand_in import stand_ins


@pytest.fixture
def cheap():
    """For a test whose subject is neither the deck nor the signatures."""
    with stand_ins():
        yield


@pytest.fixture
def fixed_hands(cheap, monkeypatch):
    """In every hole, seats 0 to 5 make 5, 12, 8, 20, 3 and 1, so totals can be worked by hand."""
    points = 5, 12, 8, 20, 3, 1

    def breakdowns(grids, out, rules):
        return {seat: Breakdown(columns=(points[seat], 0, 0)) for seat in grids}

    monkeypatch.setattr("p2pgolf.rules.match.hole_breakdowns", breakdowns)
