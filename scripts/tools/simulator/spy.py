"""Opens every card that it can, from some peers' secrets and from all that was ever sent.

It trusts no label. Any 32 bytes of any frame are tried as a share, a key, a seed and a secret.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from p2pgolf.crypto import elgamal, group, seed
from p2pgolf.crypto.deck import Deck
from p2pgolf.crypto.group import SIZE, G, Point
from p2pgolf.wire.bodies import Body
from p2pgolf.wire.codec import decode, fields
from p2pgolf.wire.frames import Message
from scripts.tools.simulator.member import sent_frame


def pieces(data: bytes) -> set[bytes]:
    """Every aligned run of 32 bytes in the fields of a frame, and in those of its body."""
    frame = sent_frame(data)
    body = fields(decode(frame.body, Body)) if isinstance(frame, Message) else []
    return set(_cut([fields(frame), body]))


def _cut(value: object) -> Iterator[bytes]:
    if isinstance(value, bytes):
        yield from (value[at : at + SIZE] for at in range(0, len(value) - SIZE + 1, SIZE))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _cut(item)


class Spy:
    """Knows some secrets and all that it hears, and tries them on each deck."""

    def __init__(self, secrets: Iterable[bytes]) -> None:
        self._heard = list(secrets)
        self._attacks: dict[int, _Attack] = {}

    def hear(self, news: Iterable[bytes]) -> None:
        self._heard += news

    def opens(self, deck: Deck) -> dict[int, int]:
        """The index of the card at each place that it can open."""
        if deck.number not in self._attacks:
            self._attacks[deck.number] = _Attack(deck)
        return self._attacks[deck.number].go_on(self._heard)


class _Attack:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._tried = 0
        self._keys: dict[int, int] = {}  # The secret key share of each peer, once it is known.
        self._opened: dict[int, int] = {}
        # Each share that would open cards, with their places and indices.
        self._wanted: dict[Point, list[tuple[int, int]]] = {}

    def go_on(self, heard: Sequence[bytes]) -> dict[int, int]:
        deck = self._deck
        if len(self._keys) == len(deck.peers):
            return self._opened
        news = heard[self._tried :]
        self._tried = len(heard)
        if found := {peer: x for piece in news for peer, x in self._as_key(piece)}:
            self._keys |= found
            self._wanted = self._strip_masks()
            news = [group.IDENTITY, *heard]
        for piece in news:
            self._opened.update(self._wanted.get(piece, ()))
        return self._opened

    def _as_key(self, piece: bytes) -> Iterator[tuple[int, int]]:
        deck = self._deck
        seeds = piece, seed.derive_seed(piece, deck.game, deck.number, deck.head)
        for peer in set(deck.peers) - set(self._keys):
            for guess in seeds:
                if seed.commitment(deck.game, deck.number, peer, guess) == deck.commitments[peer]:
                    yield peer, seed.key_share(guess)
            if _public_key(piece) == deck.key_shares[peer]:
                yield peer, int.from_bytes(piece, "little")

    def _strip_masks(self) -> dict[Point, list[tuple[int, int]]]:
        x = sum(self._keys.values())
        wanted = defaultdict(list)
        for place, (a, b) in enumerate(self._deck.cards):
            rest = group.subtract(b, group.times(x, a))
            for index in range(self._deck.size):
                wanted[group.subtract(rest, elgamal.card_point(index))].append((place, index))
        return wanted


@cache
def _public_key(piece: bytes) -> Point:
    return group.times(int.from_bytes(piece, "little"), G)
