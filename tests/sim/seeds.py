"""A test plays one stored seed. It searches only to say which seed to store in its place."""

import pytest


def check_seed(seed, brings_it_about):
    if brings_it_about(seed):
        return
    for other in range(200):
        if brings_it_about(other):
            pytest.fail(f"The game of seed {seed} has changed. Store seed {other} in its place.")
    pytest.fail("No seed below 200 brings this about.")
