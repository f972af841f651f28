"""One peer's secret part in a deck. All it says is derived, so a resumed peer says it again."""

from collections.abc import Sequence

from p2pgolf.crypto import elgamal, group, seed, share_proof, shuffle_proof
from p2pgolf.crypto.deck import Deck


class Shuffler:
    """One peer's secrets for one deck, and each thing that it makes from them."""

    def __init__(self, deck: Deck, peer: int, secret: bytes, own_seed: bytes) -> None:
        self.deck, self.peer, self._secret, self.seed = deck, peer, secret, own_seed
        self._x = seed.key_share(self.seed)

    def commit(self) -> bytes:
        deck, key = self.deck, group.times(self._x, group.G)
        commitment = seed.commitment(deck.game, deck.number, self.peer, self.seed)
        context = deck.context(deck.head, self.peer) + commitment
        return commitment + key + share_proof.prove(context, self._secret, self._x, key, [])

    def shuffle(self) -> bytes:
        return elgamal.write_cards(elgamal.shuffle(self.deck.cards, self.deck.key, *self._plan()))

    def prove(self, head: bytes) -> bytes:
        return shuffle_proof.prove(
            self.deck.statement(head, self.peer), self._secret, *self._plan()
        )

    def shares(self, head: bytes, places: Sequence[int]) -> bytes:
        context, key = self.deck.context(head, self.peer), self.deck.key_shares[self.peer]
        return share_proof.prove(context, self._secret, self._x, key, self.deck.bases(places))

    def peek(self, place: int) -> int:
        """The card at a place for which every other peer has given its share."""
        share = group.times(self._x, self.deck.cards[place].a)
        return self.deck.card_at(place, {self.peer: share})

    def _plan(self) -> tuple[list[int], list[int]]:
        return seed.permutation(self.seed, self.deck.size), seed.masks(self.seed, self.deck.size)
