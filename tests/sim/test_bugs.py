"""The simulator finds each planted bug, by the checker that is meant to."""

import pytest

from scripts.tools.simulator.bugs import BUGS
from scripts.tools.simulator.simulation import Simulation, decks
from scripts.tools.simulator.violation import Violation
from tests.sim.seeds import check_seed

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_is_found_in_a_game_that_passes_without_it(name):
    bug = BUGS[name]

    def play(seed):
        Simulation(seed, faults=bug.faults, version=bug.version).run()

    def is_caught(seed):
        try:
            play(seed)
        except Violation as violation:
            return violation.checker == bug.checker
        return False

    with decks(real=False):
        with bug.planted():
            check_seed(bug.seed, is_caught)
        play(bug.seed)
