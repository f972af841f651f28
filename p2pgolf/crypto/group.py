"""The prime-order subgroup of edwards25519, written additively. libsodium does the arithmetic."""

from collections.abc import Iterable, Sequence
from functools import cache, reduce
from itertools import count

from nacl import bindings as sodium
from nacl.exceptions import CryptoError

from p2pgolf.crypto import cores
from p2pgolf.crypto.errors import UnsafeLibrary
from p2pgolf.crypto.hashing import Part, digest, stream

Point = bytes
Term = tuple[int, Point]

SIZE = 32  # of a point, and of a scalar
ORDER = 2**252 + 27742317777372353535851937790883648493
IDENTITY: Point = (1).to_bytes(SIZE, "little")
G: Point = bytes.fromhex("58" + "66" * 31)
_G_PLUS_ORDER_TWO = bytes.fromhex("95" + "99" * 31)  # on the curve, but outside the group


class Forgery(Exception):
    """What a peer sent fails a check. The text follows the peer's name: "sent a false seed"."""


def add(left: Point, right: Point) -> Point:
    """Checks neither point: both must be known to be in the group."""
    return sodium.crypto_core_ed25519_add(left, right)


def subtract(left: Point, right: Point) -> Point:
    return sodium.crypto_core_ed25519_sub(left, right)


def total(points: Iterable[Point]) -> Point:
    summands = [point for point in points if point != IDENTITY]
    return reduce(add, summands) if summands else IDENTITY


def times(scalar: int, point: Point) -> Point:
    """Also checks that the point is in the group, as libsodium does that at every product."""
    scalar %= ORDER
    # libsodium refuses both of these, and a peer can bring either about.
    if point == IDENTITY:
        return IDENTITY
    if scalar == 0:
        check_point(point)
        return IDENTITY
    if point == G:
        return sodium.crypto_scalarmult_ed25519_base_noclamp(write_scalars(scalar))
    try:
        return sodium.crypto_scalarmult_ed25519_noclamp(write_scalars(scalar), point)
    except CryptoError:
        raise Forgery("sent a point outside the group") from None


def combine(terms: Sequence[Term]) -> Point:
    """The sum of each scalar times its point."""
    return total(times(scalar, point) for scalar, point in terms)


def combine_many(terms: Iterable[Term]) -> Point:
    """As `combine`, for long sums: equal points are multiplied once, and all cores help."""
    merged: dict[Point, int] = {}
    for scalar, point in terms:
        merged[point] = merged.get(point, 0) + scalar
    return total(cores.in_parts(combine, [(scalar, point) for point, scalar in merged.items()]))


def is_point(data: bytes) -> bool:
    """Whether this is the one encoding of a member of the group other than the identity."""
    return len(data) == SIZE and sodium.crypto_core_ed25519_is_valid_point(data)


def check_point(data: bytes) -> None:
    if not is_point(data):
        raise Forgery("sent a point outside the group")


@cache
def check_library() -> None:
    """Raises UnsafeLibrary if either of libsodium's tests of membership can be fooled.

    PyNaCl's version does not settle this, as it may be linked to the system's libsodium.
    """
    try:
        times(1, _G_PLUS_ORDER_TWO)
    except Forgery:
        if not is_point(_G_PLUS_ORDER_TWO):
            return
    raise UnsafeLibrary


def split(data: bytes, *counts: int) -> list[list[bytes]]:
    """Cuts bytes into lists of points or scalars of exactly these lengths."""
    if len(data) != SIZE * sum(counts):
        raise Forgery("sent a list of the wrong length")
    items = (data[at : at + SIZE] for at in range(0, len(data), SIZE))
    return [[next(items) for _ in range(length)] for length in counts]


def refuse_identity(points: Iterable[Point]) -> None:
    """The only check that `times` leaves to its caller, for points that a peer sent."""
    if IDENTITY in points:
        raise Forgery("sent the identity as a point")


def read_scalars(items: Iterable[bytes]) -> list[int]:
    scalars = [int.from_bytes(item, "little") for item in items]
    if any(scalar >= ORDER for scalar in scalars):
        raise Forgery("sent a scalar out of range")
    return scalars


def write_scalars(*scalars: int) -> bytes:
    return b"".join([(scalar % ORDER).to_bytes(SIZE, "little") for scalar in scalars])


def hash_to_scalars(length: int, label: str, *parts: Part) -> list[int]:
    """Each is reduced from 512 bits, which leaves no bias that could be measured."""
    data = stream(64 * length, label, *parts)
    return [int.from_bytes(data[at : at + 64], "little") % ORDER for at in range(0, len(data), 64)]


@cache
def hash_to_point(label: str, index: int) -> Point:
    """A point whose logarithm nobody knows: eight times the first hash that is on the curve."""
    attempts = count()
    while True:
        point = digest(label, index, next(attempts))
        try:
            for _ in range(3):
                point = add(point, point)
        except CryptoError:
            continue
        return point
