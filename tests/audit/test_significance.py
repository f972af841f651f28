import math

import pytest

from p2pgolf.audit.statistics import deviance_residual, gamma_tail, p_of_deviations


@pytest.mark.parametrize("x", [0.01, 0.5, 1.49, 1.51, 4, 30, 400])
def test_the_gamma_tail_of_half_a_degree_is_the_normal_one(x):
    assert gamma_tail(0.5, x) == pytest.approx(math.erfc(math.sqrt(x)), rel=1e-9, abs=0)


@pytest.mark.parametrize("shape", [1, 3, 1300, 5724])
@pytest.mark.parametrize("deviations", [-0.9, 0, 1, 3, 8])
def test_the_gamma_tail_of_a_whole_shape_is_a_poisson_sum(shape, deviations):
    x = shape + deviations * math.sqrt(shape)
    poisson = sum(math.exp(k * math.log(x) - x - math.lgamma(k + 1)) for k in range(shape))
    assert gamma_tail(shape, x) == pytest.approx(poisson, rel=1e-8, abs=0)


def test_the_gamma_tail_at_its_ends():
    assert (gamma_tail(4, -1), gamma_tail(1300, 1e12)) == (1, 0)


def test_linked_deviations_are_weighed_together():
    # The inverse covariance is [[2, 1], [1, 2]] / 3, and chi-square on 2 is exponential.
    assert p_of_deviations([1, 2], [[2, -1], [-1, 2]]) == pytest.approx(math.exp(-14 / 3 / 2))


def test_surprise_is_the_z_score_of_large_counts_and_calm_about_small_ones():
    assert deviance_residual(500_000 - 1500, 10**6, 0.5) == pytest.approx(-3, abs=0.001)
    assert deviance_residual(1, 1, 1 / 52) < 3 < (1 - 1 / 52) / math.sqrt(1 / 52)
