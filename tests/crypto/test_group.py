import hashlib

import pytest

from p2pgolf.crypto import cores, group
from p2pgolf.crypto.group import IDENTITY, ORDER, Forgery, G
from p2pgolf.crypto.hashing import digest, pack
from p2pgolf.crypto.keys import Identity, is_key, signed_by
from p2pgolf.crypto.shuffle_proof import generators
from tests.crypto.decks import BAD_POINTS

P = group.times(12345, G)
NOT_IN_GROUP = {name: point for name, point in BAD_POINTS.items() if name != "identity"}


def test_parts_cannot_run_into_each_other():
    ways = [
        ("x", b"ab", b"c"),
        ("x", b"a", b"bc"),
        ("x", b"abc"),
        ("xa", b"bc"),
        ("x", b"abc", b""),
    ]
    assert len({digest(*way) for way in ways}) == len(ways)
    assert pack("x", 5) == b"\0\0\0\x0bp2pgolf/1/x" + b"\0\0\0\x08" + bytes(7) + b"\x05"


def test_zero_and_the_identity_can_arise_in_arithmetic():
    assert group.times(0, P) == group.times(ORDER, G) == group.times(5, IDENTITY) == IDENTITY
    assert group.combine([(1, P), (-1, P)]) == group.total([]) == IDENTITY
    assert group.combine([(1, P), (-1, P), (2, G)]) == group.add(G, G)


@pytest.mark.parametrize("name", NOT_IN_GROUP)
@pytest.mark.parametrize("scalar", [0, 8])
def test_multiplying_checks_the_point(name, scalar):
    with pytest.raises(Forgery, match="outside the group"):
        group.times(scalar, NOT_IN_GROUP[name])


def test_a_long_sum_merges_equal_points_and_still_checks_them():
    terms = [(index, group.times(index % 7 + 1, G)) for index in range(60)]
    assert group.combine_many(terms) == group.times(sum(i * (i % 7 + 1) for i in range(60)), G)
    bad = BAD_POINTS["G plus order two"]
    with pytest.raises(Forgery):
        group.combine_many([(3, bad), (-3, bad)])


@pytest.mark.parametrize("count", [0, 1, 12, 13, 108])
@pytest.mark.parametrize("width", [1, 2, 8])
def test_work_spread_over_cores_keeps_its_order(count, width, monkeypatch):
    monkeypatch.setattr(cores, "CORES", width)
    assert cores.each(str, range(count)) == [str(number) for number in range(count)]


def test_generators_derive_from_their_label():
    """Worked out here by the curve's equation, so that nobody could have chosen them."""
    p = 2**255 - 19
    d = -121665 * pow(121666, -1, p)

    def on_curve(data):
        y = int.from_bytes(data, "little") % 2**255
        return pow((y * y - 1) * pow(d * y * y + 1, -1, p), (p - 1) // 2, p) == 1

    h, others = generators(8)
    for index, generator in enumerate([h, *others]):
        hashes = (hashlib.sha256(pack("generator", index, k)).digest() for k in range(99))
        point = next(filter(on_curve, hashes))
        assert generator == group.total([point] * 8)
        assert group.is_point(generator)


def test_a_signature_holds_for_its_key_and_text_alone():
    ann, ben = Identity(b"a" * 32), Identity(b"b" * 32)
    assert signed_by(ann.key, ann.sign(b"draw"), b"draw")
    assert not signed_by(ann.key, ann.sign(b"draw"), b"take")
    assert not signed_by(ben.key, ann.sign(b"draw"), b"draw")


def test_nothing_is_signed_by_the_identity_key():
    assert not signed_by(IDENTITY, IDENTITY + bytes(32), b"anything")


@pytest.mark.parametrize("key", [*BAD_POINTS.values(), b"", G + b"x"])
def test_bad_keys_are_refused(key):
    assert not is_key(key)
