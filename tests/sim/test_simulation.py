"""The quick batch. scripts/simulate plays the long one, and replays any seed."""

from collections import Counter

import pytest

from scripts.simulator import trace
from scripts.simulator.simulation import Simulation, decks

HARD_CASES = {
    *("loss", "duplication", "delays of seconds", "partition", "only a tree of links"),
    "crash between save and send",
    "crash part-way through sending",
    "a crash loses entries that were not durable",
    "a live peer is dropped by mistake",
    "peers suspect each other in a ring",
    "a second withdrawal before the first is cut",
    "racing resignations",
    "stands at different steps",
    "a cut in the last step",
    "a liar outbids every ballot",
    "a liar keeps a choice",
    "a liar sends a huge ballot number",
    "a liar signs a false stand",
    "a lid is opened after a copy of the home played on",
    *("bots", "restock", "a watcher arrives", "ending: a cheat is named"),
}


def play(seeds, real):
    happened = Counter()
    with decks(real):
        for seed in seeds:
            try:
                happened.update(Simulation(seed, real).run())
            except Exception as fault:
                fault.add_note(f"scripts/simulate --seed {seed}{' --real' * real}")
                raise
    return happened


def test_the_promises_hold_through_every_hard_case():
    """Goes on past 60 games only for a missing case. `.ci/run` always plays 250."""
    happened = play(range(60), real=False)
    for seed in range(60, 250):
        if set(happened) >= HARD_CASES:
            break
        happened += play([seed], real=False)
    assert set(happened) >= HARD_CASES


@pytest.mark.parametrize("seed", range(3))
def test_the_promises_hold_with_the_real_deck(seed):
    assert any(case.startswith("ending") for case in play([seed], real=True))


def test_a_seed_replays_its_game_and_tracing_changes_nothing():
    with decks(real=False):
        first, second, untraced = (Simulation(7, tracing=it) for it in (True, True, False))
        assert first.run() == second.run() == untraced.run()
    story = list(trace.lines(first, notes=True))
    assert story == list(trace.lines(second, notes=True))
    assert first.cluster.now == untraced.cluster.now
    assert any("peer 0 to peer" in line and "0's consent for step 0/" in line for line in story)
