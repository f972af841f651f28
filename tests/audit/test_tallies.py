import math
import random
from itertools import permutations, product
from statistics import fmean

import pytest

from p2pgolf.audit.statistics import GoodCards, Orders, p_of_excess
from p2pgolf.rules.cards import STANDARD_DECK
from p2pgolf.rules.house import Rule, full_deck

RUNS = 400


def orders_of(size, orders):
    tally = Orders(STANDARD_DECK[:size])
    for order in orders:
        tally.add(order)
    return tally


def assert_uniform(values):
    """Kolmogorov and Smirnov's test, at 1 in 1,000."""
    gap = max(abs(p - (rank + 0.5) / len(values)) for rank, p in enumerate(sorted(values)))
    assert gap < 1.95 / math.sqrt(len(values))


@pytest.mark.parametrize("test", [Orders.same_places, Orders.same_neighbours])
def test_the_moments_are_exact(test):
    """Over every possible sample of three orders of five cards; the first needs no choosing."""
    samples = product([range(5)], permutations(range(5)), permutations(range(5)))
    found = [test(orders_of(5, sample)) for sample in samples]
    moments = [fmean(excess.value**power for excess in found) for power in (1, 2, 3)]
    assert moments == pytest.approx([0, found[0].variance, found[0].third], abs=1e-9)


@pytest.mark.parametrize("samples", [{52: 9}, {13: 150}, {8: 40, 20: 15}])
def test_p_is_uniform_on_fair_orders(samples):
    rng = random.Random(1)
    runs = [
        [
            orders_of(size, (rng.sample(range(size), size) for _ in range(count)))
            for size, count in samples.items()
        ]
        for _ in range(RUNS)
    ]
    for test in (Orders.same_places, Orders.same_neighbours):
        assert_uniform([p_of_excess(list(map(test, sizes))) for sizes in runs])


def test_p_is_uniform_on_fair_hands_at_tables_of_all_kinds():
    rng, found = random.Random(1), []
    tables = [(STANDARD_DECK, range(6))] * 8 + [
        (STANDARD_DECK, (0, 3)),
        (full_deck(frozenset(Rule)), range(4)),
    ]
    for _ in range(RUNS):
        good = GoodCards()
        for cards, seats in tables:
            grids = {seat: range(6 * at, 6 * at + 6) for at, seat in enumerate(seats)}
            good.add(rng.sample(cards, len(cards)), grids)
        found.append(good.p())
    assert_uniform(found)


def test_a_favoured_seat_is_caught():
    good = GoodCards()
    for _ in range(3):
        good.add(STANDARD_DECK, {0: range(6), 1: range(20, 26)})  # aces and twos; sixes and sevens
    assert (good.got, good.dealt(1), good.due(1)) == ({0: 18, 1: 0}, 18, pytest.approx(18 * 4 / 13))
    assert good.p() < 1e-6
