import pytest

from p2pgolf.crypto import elgamal, group, shuffle_proof
from p2pgolf.crypto.elgamal import Masked
from p2pgolf.crypto.group import ORDER, Forgery, G
from p2pgolf.crypto.shuffle_proof import Statement, check, prove
from tests.crypto.decks import BAD_POINTS, item, plus, with_item

N, KEY, SECRET = 4, group.times(99, G), b"s" * 32
ORDER_OF_CARDS, MASKS = [2, 0, 3, 1], [11, 22, 33, 44]
BEFORE = elgamal.shuffle(elgamal.unshuffled(N, KEY), KEY, range(N), [5, 6, 7, 8])
AFTER = elgamal.shuffle(BEFORE, KEY, ORDER_OF_CARDS, MASKS)
TRUE = Statement(b"context", KEY, BEFORE, AFTER)
PROOF = prove(TRUE, SECRET, ORDER_OF_CARDS, MASKS)
POINTS, SCALARS = range(2 * N), range(2 * N, 4 * N + 5)


@pytest.mark.parametrize("size", [1, 2, 15, 52, 108])
def test_an_honest_shuffle_passes(size):
    order, masks = list(reversed(range(size))), list(range(3, size + 3))
    before = elgamal.unshuffled(size, KEY)
    statement = Statement(b"", KEY, before, elgamal.shuffle(before, KEY, order, masks))
    proof = prove(statement, SECRET, order, masks)
    check(statement, proof)
    assert len(proof) == 32 * (4 * size + 5)


def moved(card, a=0, b=0):
    return Masked(group.combine([(1, card.a), (a, G)]), group.combine([(1, card.b), (b, G)]))


@pytest.mark.parametrize(
    "after",
    [
        pytest.param([AFTER[1], *AFTER[1:]], id="duplicated"),
        pytest.param([AFTER[1], AFTER[0], *AFTER[2:]], id="swapped"),
        pytest.param([elgamal.unshuffled(9, KEY)[8], *AFTER[1:]], id="replaced"),
        pytest.param([moved(AFTER[0], a=1), *AFTER[1:]], id="A moved"),
        pytest.param([moved(AFTER[0], b=1), *AFTER[1:]], id="B moved"),
        pytest.param([moved(AFTER[0], b=1), moved(AFTER[1], b=-1), *AFTER[2:]], id="sum kept"),
    ],
)
def test_a_forged_deck_cannot_be_proved(after):
    forged = TRUE._replace(after=after)
    with pytest.raises(Forgery, match="could not prove"):
        check(forged, prove(forged, SECRET, ORDER_OF_CARDS, MASKS))


@pytest.mark.parametrize(
    "change",
    [{"context": b"other"}, {"key": G}, {"before": BEFORE[::-1]}, {"after": AFTER[::-1]}],
    ids=lambda change: next(iter(change)),
)
def test_the_challenge_and_the_nonces_cover_the_whole_statement(change):
    other = TRUE._replace(**change)
    assert other.hashed() != TRUE.hashed()
    assert item(prove(other, SECRET, ORDER_OF_CARDS, MASKS), 0) != item(PROOF, 0)
    with pytest.raises(Forgery):
        check(other, PROOF)


def test_the_weights_depend_on_the_commitments():
    assert shuffle_proof._weights(b"h", [G]) != shuffle_proof._weights(b"h", [KEY])


def test_a_resumed_prover_says_the_same_and_another_secret_does_not():
    assert prove(TRUE, SECRET, ORDER_OF_CARDS, MASKS) == PROOF
    other = prove(TRUE, b"t" * 32, ORDER_OF_CARDS, MASKS)
    assert all(item(other, index) != item(PROOF, index) for index in [*POINTS, *SCALARS])


@pytest.mark.parametrize("index", POINTS)
def test_every_point_counts_and_must_be_in_the_group(index):
    with pytest.raises(Forgery, match="could not prove"):
        check(TRUE, with_item(PROOF, index, KEY))
    for point in BAD_POINTS.values():
        with pytest.raises(Forgery, match=r"outside the group|identity"):
            check(TRUE, with_item(PROOF, index, point))


@pytest.mark.parametrize("index", SCALARS)
def test_every_scalar_counts_and_must_be_in_range(index):
    for scalar in bytes(32), plus(item(PROOF, index), 1):
        with pytest.raises(Forgery, match="could not prove"):
            check(TRUE, with_item(PROOF, index, scalar))
    with pytest.raises(Forgery, match="out of range"):
        check(TRUE, with_item(PROOF, index, plus(item(PROOF, index), ORDER)))


def test_a_zero_challenge_lets_no_bad_point_through():
    proof = with_item(PROOF, 2 * N, bytes(32))
    for index in POINTS:
        with pytest.raises(Forgery, match="outside the group"):
            check(TRUE, with_item(proof, index, BAD_POINTS["off the curve"]))


@pytest.mark.parametrize("proof", [b"", PROOF[:-1], PROOF[:-128], PROOF + bytes(128)], ids=len)
def test_a_proof_of_another_length_is_refused(proof):
    with pytest.raises(Forgery, match="wrong length"):
        check(TRUE, proof)
