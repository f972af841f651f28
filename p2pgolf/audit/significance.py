"""How often chance alone gives a result as lopsided as the one in hand."""

import math
from collections.abc import Sequence
from typing import NamedTuple

_PRECISION = 1e-13


class Excess(NamedTuple):
    """How far a count lies above its mean, with its variance and third moment on fair deals.

    All three add up over independent counts.
    """

    value: float
    variance: float
    third: float


def p_of_excess(parts: Sequence[Excess]) -> float:
    """From the gamma distribution with the same three moments as the parts' sum."""
    if not any(part.variance for part in parts):
        return 1.0
    value, variance, third = map(sum, zip(*parts, strict=True))
    scale = third / (2 * variance)
    shape = variance / scale**2
    return gamma_tail(shape, shape + value / scale)


def p_of_deviations(deviations: Sequence[float], covariance: Sequence[Sequence[float]]) -> float:
    """For nearly normal counts: chi-square, once each is cleared of what the others explain."""
    rows = [[*row, value] for row, value in zip(covariance, deviations, strict=True)]
    distance = 0.0
    while rows:
        first, *rest = rows
        distance += first[-1] ** 2 / first[0]
        rows = [
            [own - row[0] / first[0] * part for own, part in zip(row[1:], first[1:], strict=True)]
            for row in rest
        ]
    return gamma_tail(len(deviations) / 2, distance / 2)


def gamma_tail(shape: float, x: float) -> float:
    """The regularised upper incomplete gamma function, Q(shape, x)."""
    if x <= 0:
        return 1.0
    front = math.exp(shape * math.log(x) - x - math.lgamma(shape))
    if x < shape + 1:
        term = total = 1 / shape
        while term > total * _PRECISION:
            shape += 1
            term *= x / shape
            total += term
        return 1 - front * total
    # Legendre's continued fraction, by Lentz's method.
    b = x + 1 - shape
    c, d = math.inf, 1 / b
    total, change, depth = d, 0.0, 0
    while abs(change - 1) > _PRECISION:
        depth, b = depth + 1, b + 2
        a = depth * (shape - depth)
        c, d = b + a / c, 1 / (b + a * d)
        change = c * d
        total *= change
    return front * total


def deviance_residual(seen: int, tries: int, chance: float) -> float:
    """How far a count is from what was due, in standard deviations, even if few were due.

    It is the signed root of the binomial deviance.
    """
    due = tries * chance
    sides = ((seen, due), (tries - seen, tries - due))
    deviance = 2 * sum(count * math.log(count / mean) for count, mean in sides if count)
    return math.copysign(math.sqrt(max(deviance, 0)), seen - due)
