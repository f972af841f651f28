"""The simulator finds each planted bug, by the checker that is meant to."""

import pytest

from scripts.tools.simulator.bugs import BUGS
from scripts.tools.simulator.simulation import Simulation, decks
from scripts.tools.simulator.violation import Violation


def first_catch(bug):
    """It goes past the stored seed only when a change to the traffic has changed that game."""
    for seed in range(bug.seed, bug.seed + 200):
        try:
            Simulation(seed, faults=bug.faults, version=bug.version).run()
        except Violation as violation:
            if violation.checker == bug.checker:
                return seed
    return None


@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_is_found_in_a_game_that_passes_without_it(name):
    bug = BUGS[name]
    with decks(real=False):
        with bug.planted():
            seed = first_catch(bug)
        assert seed is not None
        Simulation(seed, faults=bug.faults, version=bug.version).run()
