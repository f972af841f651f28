import pytest

from p2pgolf.crypto import elgamal, group, seed, share_proof
from p2pgolf.crypto.deck import Deck
from p2pgolf.crypto.group import ORDER, Forgery, G
from p2pgolf.crypto.shuffler import Shuffler
from tests.crypto.decks import BAD_POINTS, GAME, HEAD, committed, item, plus, shuffled, with_item


def seeds_of(shufflers):
    return {shuffler.peer: shuffler.seed for shuffler in shufflers}


def test_a_decks_whole_life():
    deck, shufflers = shuffled(size=9, peers=3)
    for shuffler in shufflers:
        deck.check_commit(shuffler.peer, shuffler.commit())
        deck.check_proof(HEAD, shuffler.peer, shuffler.prove(HEAD))
        shares = shuffler.shares(HEAD, range(9))
        deck.check_shares(HEAD, shuffler.peer, range(9), shares)
        deck.add_shares(shuffler.peer, range(9), shares)
        deck.check_seed(shuffler.peer, shuffler.seed)
    opened = [deck.card_at(place) for place in range(9)]
    assert sorted(opened) == list(range(9)) != opened
    assert deck.strayed_from_seed(seeds_of(shufflers)) is None
    assert deck.add_seeds(seeds_of(shufflers)) == opened


def test_the_drawer_sees_a_card_without_giving_its_share():
    deck, (drawer, other) = shuffled()
    deck.add_shares(other.peer, [2], other.shares(HEAD, [2]))
    assert drawer.peek(2) == seed.dealt_order([drawer.seed, other.seed], 4)[2]
    with pytest.raises(KeyError):
        deck.card_at(2)


@pytest.mark.parametrize(
    ("game", "number", "head", "peer"),
    [(b"G" * 32, 7, HEAD, 0), (GAME, 8, HEAD, 0), (GAME, 7, b"H" * 32, 0), (GAME, 7, HEAD, 1)],
    ids=["game", "deck", "head", "peer"],
)
def test_a_commit_cannot_be_copied_to_another(game, number, head, peer):
    _, (first, _) = committed()
    with pytest.raises(Forgery, match="key that it cannot prove"):
        Deck(game, number, head, 4, [0, 1]).check_commit(peer, first.commit())


def test_the_key_proof_covers_the_commitment():
    deck, (first, _) = committed()
    with pytest.raises(Forgery, match="cannot prove"):
        deck.check_commit(0, with_item(first.commit(), 0, bytes(32)))


def test_a_key_share_that_cancels_the_others_is_refused():
    deck, (_, rogue) = committed()
    key = group.subtract(group.times(5, G), deck.key_shares[0])
    proof = share_proof.prove(deck.context(HEAD, 1) + deck.commitments[1], b"s", 5, key, [])
    with pytest.raises(Forgery, match="cannot prove"):
        deck.check_commit(rogue.peer, deck.commitments[1] + key + proof)


def test_the_identity_is_refused_as_a_key_even_with_a_true_proof():
    deck, _ = committed()
    proof = share_proof.prove(deck.context(HEAD, 1) + bytes(32), b"s", 0, group.IDENTITY, [])
    with pytest.raises(Forgery, match="identity"):
        deck.check_commit(1, bytes(32) + group.IDENTITY + proof)


@pytest.mark.parametrize("name", BAD_POINTS)
def test_a_bad_point_is_refused_in_every_field(name):
    deck, (first, _) = committed()
    bad = r"outside the group|identity"
    with pytest.raises(Forgery, match=bad):
        deck.check_commit(0, with_item(first.commit(), 1, BAD_POINTS[name]))
    for index in range(8):
        with pytest.raises(Forgery, match=bad):
            deck.check_shuffle(with_item(first.shuffle(), index, BAD_POINTS[name]))
    for index in range(2):
        shares = with_item(first.shares(HEAD, [0, 1]), index, BAD_POINTS[name])
        with pytest.raises(Forgery, match=bad):
            deck.check_shares(HEAD, 0, [0, 1], shares)


@pytest.mark.parametrize("size", [0, 51, 53])
def test_a_deck_of_another_size_is_refused(size):
    with pytest.raises(Forgery, match="wrong length"):
        committed(size=52)[0].check_shuffle(G * 2 * size)


def test_a_shuffle_proof_holds_for_one_step_and_peer():
    deck, (first, _) = shuffled()
    for head, peer in (b"H" * 32, 0), (HEAD, 1):
        with pytest.raises(Forgery, match="could not prove"):
            deck.check_proof(head, peer, first.prove(HEAD))


def test_shares_hold_for_one_step_peer_and_list_of_places():
    deck, (first, _) = shuffled()
    for head, peer, places in (b"H" * 32, 0, [0, 1]), (HEAD, 1, [0, 1]), (HEAD, 0, [1, 0]):
        with pytest.raises(Forgery, match="false share"):
            deck.check_shares(head, peer, places, first.shares(HEAD, [0, 1]))
    with pytest.raises(Forgery, match="wrong length"):
        deck.check_shares(HEAD, 0, [0, 1], first.shares(HEAD, [0]))


def test_shares_under_another_key_are_refused():
    deck, _ = shuffled()
    shares = share_proof.prove(deck.context(HEAD, 0), b"s", 5, deck.key_shares[0], deck.bases([0]))
    with pytest.raises(Forgery, match="false share"):
        deck.check_shares(HEAD, 0, [0], shares)


def test_a_share_chosen_after_the_challenge_is_refused():
    """The forgery that works when the challenge leaves the statement out."""
    deck, (first, _) = shuffled()
    x, context, (base,) = seed.key_share(first.seed), deck.context(HEAD, 0), deck.bases([0])
    t = [group.times(3, G), group.times(4, G)]
    c = share_proof._challenge((context, deck.key_shares[0], base, group.times(x, base)), t)
    s = 3 + c * x
    false_share = group.times(pow(c, -1, ORDER), group.subtract(group.times(s, base), t[1]))
    with pytest.raises(Forgery, match="false share"):
        deck.check_shares(HEAD, 0, [0], false_share + group.write_scalars(c, s))


@pytest.mark.parametrize("index", [1, 2])
def test_a_share_proofs_scalars_count_and_must_be_in_range(index):
    deck, (first, _) = shuffled()
    shares = first.shares(HEAD, [0])
    for scalar, fault in (bytes(32), "false share"), (plus(item(shares, index), ORDER), "range"):
        with pytest.raises(Forgery, match=fault):
            deck.check_shares(HEAD, 0, [0], with_item(shares, index, scalar))


def test_no_share_nonce_meets_two_challenges():
    _, (first, _) = shuffled()

    def nonce(head, places):
        c, s = group.read_scalars(group.split(first.shares(head, places), len(places), 2)[1])
        return (s - c * seed.key_share(first.seed)) % ORDER

    assert (
        len({nonce(HEAD, [0]), nonce(HEAD, [1]), nonce(b"H" * 32, [0]), nonce(HEAD, [0, 1])}) == 4
    )


def test_a_seed_must_match_its_commitment_and_its_key():
    deck, (first, second) = shuffled()
    with pytest.raises(Forgery, match="not committed"):
        deck.check_seed(0, second.seed)
    deck.key_shares[0] = G
    with pytest.raises(Forgery, match="did not come from its seed"):
        deck.check_seed(0, first.seed)


@pytest.mark.parametrize("stray", [0, 1, 2])
@pytest.mark.parametrize("part", ["order", "masks"])
def test_a_shuffle_that_differs_from_its_seed_names_its_peer(stray, part):
    deck, shufflers = committed(size=5, peers=3)
    for shuffler in shufflers:
        order, masks = seed.permutation(shuffler.seed, 5), seed.masks(shuffler.seed, 5)
        if shuffler.peer == stray:
            (order if part == "order" else masks).reverse()
        deck.add_shuffle(
            shuffler.peer, elgamal.write_cards(elgamal.shuffle(deck.cards, deck.key, order, masks))
        )
    assert deck.strayed_from_seed(seeds_of(shufflers)) == stray


def test_colluders_whose_keys_sum_to_nothing_crash_nobody():
    deck = Deck(GAME, 7, HEAD, 3, [0, 1])
    deck.add_commits({0: bytes(32) + G, 1: bytes(32) + group.times(-1, G)})
    first = Shuffler(deck, 0, b"s", b"seed")
    deck.add_shuffle(0, first.shuffle())
    deck.check_proof(HEAD, 0, first.prove(HEAD))
    assert deck.key == group.IDENTITY
