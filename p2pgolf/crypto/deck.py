"""One deck's life, as anyone can follow it: commit, shuffle, prove, open, reveal.

A `check_` method raises Forgery and changes nothing; an `add_` method takes checked bytes.
"""

from collections.abc import Mapping, Sequence

from p2pgolf.crypto import cores, elgamal, group, seed, share_proof, shuffle_proof
from p2pgolf.crypto.elgamal import Masked
from p2pgolf.crypto.group import SIZE, Forgery, G, Point
from p2pgolf.crypto.hashing import pack


class Deck:
    """Places and cards are both indices from 0: of the shuffled deck, and of the sorted list."""

    def __init__(self, game: bytes, number: int, head: bytes, size: int, peers: Sequence[int]):
        self.game, self.number, self.head = game, number, head
        self.size, self.peers = size, tuple(peers)
        self.commitments: dict[int, bytes] = {}
        self.key_shares: dict[int, Point] = {}
        self.key = group.IDENTITY
        self.shuffled: list[int] = []
        self.seeds: dict[int, bytes] = {}
        self._stages: list[list[Masked]] = []  # before the first shuffle, and after each
        self._shares: dict[int, dict[int, Point]] = {}
        self._indices: dict[Point, int] = {}

    def context(self, head: bytes, peer: int) -> bytes:
        return pack("context", self.game, self.number, head, peer)

    def check_commit(self, peer: int, data: bytes) -> None:
        (commitment,), (key,), proof = group.split(data, 1, 1, 2)
        share_proof.check(self.context(self.head, peer) + commitment, key, [], b"".join(proof))

    def add_commits(self, commits: Mapping[int, bytes]) -> None:
        for peer, data in commits.items():
            self.commitments[peer], self.key_shares[peer] = data[:SIZE], data[SIZE : 2 * SIZE]
        self.key = group.total(self.key_shares.values())
        self._stages = [elgamal.unshuffled(self.size, self.key)]
        self._indices = {elgamal.card_point(index): index for index in range(self.size)}

    @property
    def cards(self) -> list[Masked]:
        return self._stages[-1]

    def check_shuffle(self, data: bytes) -> None:
        # Not left to the proof: the next peer would pass a bad point on, and be blamed for it.
        cores.each(group.check_point, group.split(data, 2 * self.size)[0])

    def add_shuffle(self, peer: int, data: bytes) -> None:
        self._stages.append(elgamal.read_cards(data, self.size))
        self.shuffled.append(peer)

    def statement(self, head: bytes, peer: int) -> shuffle_proof.Statement:
        turn = self.peers.index(peer)
        before, after = self._stages[turn : turn + 2]
        return shuffle_proof.Statement(self.context(head, peer), self.key, before, after)

    def check_proof(self, head: bytes, peer: int, data: bytes) -> None:
        shuffle_proof.check(self.statement(head, peer), data)

    def bases(self, places: Sequence[int]) -> list[Point]:
        return [self.cards[place].a for place in places]

    def check_shares(self, head: bytes, peer: int, places: Sequence[int], data: bytes) -> None:
        share_proof.check(self.context(head, peer), self.key_shares[peer], self.bases(places), data)

    def add_shares(self, peer: int, places: Sequence[int], data: bytes) -> None:
        for place, share in zip(places, group.split(data, len(places), 2)[0], strict=True):
            self._shares.setdefault(place, {})[peer] = share

    def card_at(self, place: int, private: Mapping[int, Point] | None = None) -> int:
        """Needs every peer's share: those added, and any that a peer keeps `private`."""
        shares = {**self._shares.get(place, {}), **(private or {})}
        mask = group.total(shares[peer] for peer in self.peers)
        return self._indices[group.subtract(self.cards[place].b, mask)]

    def check_seed(self, peer: int, given: bytes) -> None:
        if seed.commitment(self.game, self.number, peer, given) != self.commitments[peer]:
            raise Forgery("revealed a seed that it had not committed to")
        if group.times(seed.key_share(given), G) != self.key_shares[peer]:
            raise Forgery("used a key that did not come from its seed")

    def strayed_from_seed(self, seeds: Mapping[int, bytes]) -> int | None:
        """If the seeds do not give the deck that was played, the first peer to blame."""
        if self._dealt_by(seeds) == self.cards:
            return None
        return next(peer for peer in self.peers if not self._followed(peer, seeds[peer]))

    def add_seeds(self, seeds: Mapping[int, bytes]) -> Sequence[int]:
        """Returns the card at every place."""
        self.seeds = {peer: seeds[peer] for peer in self.peers}
        return seed.dealt_order(self.seeds.values(), self.size)

    def _dealt_by(self, seeds: Mapping[int, bytes]) -> list[Masked]:
        # With every mask and the key known, each point is a cheap multiple of G.
        cards = [(index, 1) for index in range(self.size)]
        for peer in self.peers:
            order = seed.permutation(seeds[peer], self.size)
            masks = seed.masks(seeds[peer], self.size)
            cards = [
                (cards[j][0], cards[j][1] + mask) for j, mask in zip(order, masks, strict=True)
            ]
        x = sum(map(seed.key_share, seeds.values()))
        return [
            Masked(group.times(r, G), group.add(elgamal.card_point(index), group.times(r * x, G)))
            for index, r in cards
        ]

    def _followed(self, peer: int, given: bytes) -> bool:
        _, key, before, after = self.statement(self.head, peer)
        order, masks = seed.permutation(given, self.size), seed.masks(given, self.size)
        return elgamal.shuffle(before, key, order, masks) == after
