"""Small decks made by honest peers, and the points and scalars that a forger would try."""

from p2pgolf.crypto import group
from p2pgolf.crypto.deck import Deck
from p2pgolf.crypto.shuffler import Shuffler

GAME, HEAD = b"g" * 32, b"h" * 32
FIELD = 2**255 - 19
ORDER_TWO = (FIELD - 1).to_bytes(32, "little")
BAD_POINTS = {
    "identity": group.IDENTITY,
    "order two": ORDER_TWO,
    "order four, all zero": bytes(32),
    "order eight": bytes.fromhex(
        "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05"
    ),
    "G plus order two": group.add(group.G, ORDER_TWO),
    "identity, not canonical": (FIELD + 1).to_bytes(32, "little"),
    "identity, negative zero": (1 + 2**255).to_bytes(32, "little"),
    "off the curve": (2).to_bytes(32, "little"),
}


def committed(size=4, peers=2):
    deck = Deck(GAME, 7, HEAD, size, range(peers))
    shufflers = [
        Shuffler(deck, peer, bytes([peer]) * 32, bytes([peer + 100]) * 32) for peer in range(peers)
    ]
    deck.add_commits({shuffler.peer: shuffler.commit() for shuffler in shufflers})
    return deck, shufflers


def shuffled(size=4, peers=2):
    deck, shufflers = committed(size, peers)
    for shuffler in shufflers:
        deck.add_shuffle(shuffler.peer, shuffler.shuffle())
    return deck, shufflers


def item(data, index):
    return data[32 * index : 32 * index + 32]


def with_item(data, index, new):
    return data[: 32 * index] + new + data[32 * index + 32 :]


def plus(scalar, amount):
    return (int.from_bytes(scalar, "little") + amount).to_bytes(32, "little")
