"""Terelius and Wikström's proof that one deck is a shuffle of another.

The letters are those of protocol/README.md, with indices from 0: `d[i]` is its D(i+1).
"""

from collections.abc import Iterable, Sequence
from functools import cache
from math import prod
from typing import NamedTuple

from p2pgolf.crypto import cores, group
from p2pgolf.crypto.elgamal import Masked, write_cards
from p2pgolf.crypto.group import ORDER, Forgery, G, Point, Term
from p2pgolf.crypto.hashing import digest


class Statement(NamedTuple):
    """What a shuffle proof is about: one deck going in, and another coming out."""

    context: bytes
    key: Point
    before: Sequence[Masked]
    after: Sequence[Masked]

    def hashed(self) -> bytes:
        decks = write_cards(self.before), write_cards(self.after)
        return digest("shuffle-statement", self.context, self.key, *decks)


def generators(size: int) -> tuple[Point, list[Point]]:
    """H, and H1 to Hn."""
    h, *h_list = (group.hash_to_point("generator", index) for index in range(size + 1))
    return h, h_list


@cache
def _sum_of_generators(size: int) -> Point:
    return group.total(generators(size)[1])


def prove(statement: Statement, secret: bytes, order: Sequence[int], masks: Sequence[int]) -> bytes:
    """`after[i]` must be `before[order[i]]`, masked again by `masks[i]`."""
    n, hashed = len(order), statement.hashed()
    h, h_list = generators(n)
    r, q, a, e = (group.hash_to_scalars(n, f"shuffle-nonce-{x}", secret, hashed) for x in "rqae")
    w = group.hash_to_scalars(4, "shuffle-nonce-w", secret, hashed)

    place = {source: i for i, source in enumerate(order)}
    c_list = cores.each(lambda j: group.add(group.times(r[j], G), h_list[place[j]]), range(n))
    u = _weights(hashed, c_list)
    v = [u[source] for source in order]

    # Following the chain as multiples of G and H frees each link from the one before it.
    d_terms, u_terms = [], []
    of_g, of_h = 0, 1
    for i in range(n):
        u_terms.append([(a[i] + e[i] * of_g, G), (e[i] * of_h, h)])
        of_g, of_h = (q[i] + v[i] * of_g) % ORDER, v[i] * of_h % ORDER
        d_terms.append([(of_g, G), (of_h, h)])
    d, u_list = cores.each(group.combine, d_terms), cores.each(group.combine, u_terms)

    a_after, b_after = zip(*statement.after, strict=True)
    t = [
        group.times(w[0], G),
        group.times(w[1], G),
        group.combine_many([(w[2], G), *_terms(e, h_list)]),
        group.combine_many([(-w[3], G), *_terms(e, a_after)]),
        group.combine_many([(-w[3], statement.key), *_terms(e, b_after)]),
    ]
    c = _challenge(hashed, c_list, d, t, u_list)

    x = [sum(r), of_g, _dot(r, u), _dot(masks, v)]
    answers = (nonce + c * hidden for nonce, hidden in zip([*w, *a, *e], [*x, *q, *v], strict=True))
    return b"".join([*c_list, *d, group.write_scalars(c, *answers)])


def check(statement: Statement, proof: bytes) -> None:
    n, hashed = len(statement.before), statement.hashed()
    h, h_list = generators(n)
    c_list, d, *scalars = group.split(proof, n, n, 1, 4, n, n)
    group.refuse_identity([*c_list, *d])  # each is multiplied below, which checks the rest
    (c,), s, y, z = map(group.read_scalars, scalars)

    u = _weights(hashed, c_list)
    minus_cu = [-c * weight for weight in u]
    a_before, b_before = zip(*statement.before, strict=True)
    a_after, b_after = zip(*statement.after, strict=True)
    # T3 comes first, so that no C is added before it has been checked.
    t3 = group.combine_many([(s[2], G), *_terms(z, h_list), *_terms(minus_cu, c_list)])
    t = [
        group.combine(
            [(s[0], G), (-c, group.subtract(group.total(c_list), _sum_of_generators(n)))]
        ),
        group.combine([(s[1], G), (-c, d[-1]), (c * prod(u), h)]),
        t3,
        group.combine_many([(-s[3], G), *_terms(z, a_after), *_terms(minus_cu, a_before)]),
        group.combine_many(
            [(-s[3], statement.key), *_terms(z, b_after), *_terms(minus_cu, b_before)]
        ),
    ]
    previous = [h, *d]
    u_terms = [[(y[i], G), (z[i], previous[i]), (-c, d[i])] for i in range(n)]
    if c != _challenge(hashed, c_list, d, t, cores.each(group.combine, u_terms)):
        raise Forgery("could not prove its shuffle")


def _weights(hashed: bytes, c_list: Sequence[Point]) -> list[int]:
    return group.hash_to_scalars(len(c_list), "shuffle-weights", hashed, b"".join(c_list))


def _challenge(hashed: bytes, *lists: Sequence[Point]) -> int:
    return group.hash_to_scalars(1, "shuffle-challenge", hashed, *map(b"".join, lists))[0]


def _terms(scalars: Iterable[int], points: Iterable[Point]) -> Iterable[Term]:
    return zip(scalars, points, strict=True)


def _dot(left: Iterable[int], right: Iterable[int]) -> int:
    return sum(one * other for one, other in zip(left, right, strict=True))
