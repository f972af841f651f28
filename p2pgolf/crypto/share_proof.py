"""Chaum-Pedersen: a peer knows x with X = xG, and each of its shares is xA for a card's A.

All the shares of a round go under one challenge. With no cards it is Schnorr's proof of x.
"""

from collections.abc import Sequence

from p2pgolf.crypto import group
from p2pgolf.crypto.group import Forgery, G, Point


def prove(context: bytes, secret: bytes, x: int, key: Point, bases: Sequence[Point]) -> bytes:
    """The shares, then c and s."""
    shares = [group.times(x, base) for base in bases]
    statement = (context, key, b"".join(bases), b"".join(shares))
    (w,) = group.hash_to_scalars(1, "share-nonce", secret, *statement)
    c = _challenge(statement, [group.times(w, base) for base in (G, *bases)])
    return b"".join(shares) + group.write_scalars(c, w + c * x)


def check(context: bytes, key: Point, bases: Sequence[Point], proof: bytes) -> None:
    shares, scalars = group.split(proof, len(bases), 2)
    group.refuse_identity([key, *shares])
    c, s = group.read_scalars(scalars)
    pairs = zip((G, *bases), (key, *shares), strict=True)
    t = [group.combine([(s, base), (-c, share)]) for base, share in pairs]
    if c != _challenge((context, key, b"".join(bases), b"".join(shares)), t):
        raise Forgery(
            "sent a false share of a card" if bases else "sent a key that it cannot prove"
        )


def _challenge(statement: Sequence[bytes], t: Sequence[Point]) -> int:
    return group.hash_to_scalars(1, "share-challenge", *statement, b"".join(t))[0]
