"""The classic ways to get a shuffle wrong, as stand-ins for `seed.permutation`."""

import hashlib
import random


def swap_with_any_card(seed, size):
    order, rng = list(range(size)), random.Random(seed)
    for place in range(size):
        other = rng.randrange(size)
        order[place], order[other] = order[other], order[place]
    return order


def sattolo(seed, size):
    order, rng = list(range(size)), random.Random(seed)
    for last in range(size - 1, 0, -1):
        other = rng.randrange(last)
        order[last], order[other] = order[other], order[last]
    return order


def modulo_bias(seed, size):
    """The product's own shuffle, but for rejecting the highest bytes."""
    order, source = list(range(size)), hashlib.shake_256(seed).digest(size)
    for last in range(size - 1, 0, -1):
        other = source[last] % (last + 1)
        order[last], order[other] = order[other], order[last]
    return order


def only_a_cut(seed, size):
    """Every card is equally likely in every place, and its neighbours never change."""
    cut = random.Random(seed).randrange(size)
    return [*range(cut, size), *range(cut)]
