"""The quick batch. scripts/simulate plays the long one, and replays any seed."""

from collections import Counter

import pytest

from scripts.simulator import faults, leg_faults, leg_liars, liars, trace
from scripts.simulator.simulation import Simulation, decks

HARD_CASES = {
    *("loss", "duplication", "delays of seconds", "partition", "only a tree of links"),
    "crash between save and send",
    "crash part-way through sending",
    "a crash loses entries that were not durable",
    "a live peer is dropped by mistake",
    "a second withdrawal before the first is cut",
    "racing resignations",
    "stands at different steps",
    *("version 1", "version 2", "bots", "a watcher arrives"),
}
# Those that are rare in a batch, each with the script that brings it about.
RARE_CASES = {
    "peers suspect each other in a ring": faults.ring,
    "a cut in the last step": faults.last_step,
    "a lid is opened after a copy of the home played on": faults.copied_home,
    "a liar outbids every ballot": liars.outbidding,
    "a liar keeps a choice": liars.kept_choice,
    "a liar sends a huge ballot number": liars.parting_ballot,
    "a liar signs a false stand": liars.false_stand,
    "several latecomers share a keyboard": leg_faults.latecomer,
    "a latecomer takes a bot's seat": leg_faults.latecomer,
    "a leaver returns": leg_faults.returning_leaver,
    "leave now": leg_faults.hasty_leaver,
    "a dropped player is let back in": leg_faults.dropped_player_returns,
    "a game is finished after a cheat": leg_liars.old_proof,
    "a stuck table goes on without someone": leg_liars.false_offers,
    "a peer gives up its leg for a rival": leg_liars.two_tables,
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
    """Goes on past 30 games only for a missing case. `.ci/run` always plays 150."""
    happened = play(range(30), real=False)
    for seed in range(30, 250):
        if set(happened) >= HARD_CASES:
            break
        happened += play([seed], real=False)
    assert set(happened) >= HARD_CASES


@pytest.mark.parametrize("case", RARE_CASES)
def test_the_promises_hold_in_a_rare_case(case):
    with decks(real=False):
        games = (Simulation(seed, faults=[RARE_CASES[case]], version=2) for seed in range(100))
        assert any(case in game.run() for game in games)


@pytest.mark.parametrize("lie", leg_liars.LEG_LIES)
def test_the_promises_hold_against_a_liar_between_legs(lie):
    with decks(real=False):
        assert "ending: the game is finished" in Simulation(1, faults=[lie], version=2).run()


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
