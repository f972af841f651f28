"""Cheap stand-ins for the deck, the signatures and the codec, patched in for long batches.

They hide nothing and prove nothing, but they refuse what the real ones refuse of a careless
peer: a part made for another step, and a card for which a share is missing.
"""

import hashlib
import random
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import lru_cache
from itertools import product
from typing import Any
from unittest.mock import patch

import msgspec

from p2pgolf.crypto import keys
from p2pgolf.crypto.deck import Deck
from p2pgolf.crypto.group import Forgery
from p2pgolf.crypto.shuffler import Shuffler
from p2pgolf.wire import codec
from p2pgolf.wire.signing import Signatures, Signed, unsigned

_real_decode = codec.decode
_encode = msgspec.msgpack.Encoder().encode
# By the id of a type, which is kept alive here so that its id is not used again.
_decoders: dict[int, tuple[Callable[[bytes], Any], object]] = {}


class PlainDeck:
    """Stands in for `Deck`. A commitment is the seed itself, and a share lists its places."""

    def __init__(
        self, game: bytes, number: int, head: bytes, size: int, peers: Sequence[int]
    ) -> None:
        self.game = game
        self.number = number
        self.head = head
        self.size = size
        self.peers = tuple(peers)
        self.commitments: dict[int, bytes] = {}
        self.shuffled: list[int] = []
        self.seeds: dict[int, bytes] = {}
        self._shares: set[tuple[int, int]] = set()

    def part(self, head: bytes, peer: int, places: Sequence[int] = ()) -> bytes:
        return _encode([self.number, head, peer, places])

    def check_commit(self, peer: int, data: bytes) -> None:
        _expect(data[32:], self.part(self.head, peer))

    def add_commits(self, commits: Mapping[int, bytes]) -> None:
        self.commitments = {peer: data[:32] for peer, data in commits.items()}
        self.order = _order(b"".join(self.commitments.values()), self.size)

    def check_shuffle(self, data: bytes) -> None:
        _expect(data, self.part(self.head, self.peers[len(self.shuffled)]))

    def add_shuffle(self, peer: int, data: bytes) -> None:
        self.shuffled.append(peer)

    def check_proof(self, head: bytes, peer: int, data: bytes) -> None:
        _expect(data, self.part(head, peer))

    def check_shares(self, head: bytes, peer: int, places: Sequence[int], data: bytes) -> None:
        _expect(data, self.part(head, peer, places))

    def add_shares(self, peer: int, places: Sequence[int], data: bytes) -> None:
        self._shares.update((peer, place) for place in places)

    def card_at(self, place: int, private: Sequence[int] = ()) -> int:
        assert all((peer, place) in self._shares or peer in private for peer in self.peers)
        return self.order[place]

    def check_seed(self, peer: int, given: bytes) -> None:
        _expect(given, self.commitments[peer])

    def strayed_from_seed(self, seeds: Mapping[int, bytes]) -> int | None:
        return None

    def add_seeds(self, seeds: Mapping[int, bytes]) -> list[int]:
        self.seeds = dict(seeds)
        return self.order


class PlainShuffler:
    """Stands in for `Shuffler`."""

    def __init__(self, deck: PlainDeck, peer: int, secret: bytes, own_seed: bytes) -> None:
        self.deck = deck
        self.peer = peer
        self.seed = own_seed

    def commit(self) -> bytes:
        return self.seed + self.shuffle()

    def shuffle(self) -> bytes:
        return self.prove(self.deck.head)

    def prove(self, head: bytes) -> bytes:
        return self.deck.part(head, self.peer)

    def shares(self, head: bytes, places: Sequence[int]) -> bytes:
        return self.deck.part(head, self.peer, places)

    def peek(self, place: int) -> int:
        return self.deck.card_at(place, [self.peer])


def _expect(data: bytes, wanted: bytes) -> None:
    if data != wanted:
        raise Forgery("sent a part that does not fit the deck")


@lru_cache(maxsize=16)
def _order(seeds: bytes, size: int) -> list[int]:
    return random.Random(seeds).sample(range(size), size)


def _decode(data: bytes, kind: Any) -> Any:
    """Whatever is not plainly well formed is left to the real decoder."""
    if id(kind) not in _decoders:
        _decoders[id(kind)] = msgspec.msgpack.Decoder(kind).decode, kind
    try:
        frame = _decoders[id(kind)][0](data)
    except msgspec.DecodeError:
        return _real_decode(data, kind)
    return frame if _encode(frame) == data else _real_decode(data, kind)


def _signature(key: bytes, data: bytes) -> bytes:
    return hashlib.blake2b(key + data).digest()


def _unsigned(frame: Signed) -> bytes:
    return _encode([frame.__struct_config__.tag, *msgspec.structs.astuple(frame)[:-1]])


@contextmanager
def _swapped(swaps: Mapping[Any, object]) -> Iterator[None]:
    """Replaces each of these wherever the session, or the simulator, has imported it."""
    prefixes = (
        "p2pgolf.session.",
        "p2pgolf.wire.signing",
        "p2pgolf.wire.record",
        "p2pgolf.wire.legs",
        "p2pgolf.wire.journal",
        "p2pgolf.wire.table",
        "scripts.tools.simulator.",
    )
    names = [name for name in sys.modules if name.startswith(prefixes) and name != __name__]
    with ExitStack() as stack:
        for module, (real, cheap) in product((sys.modules[name] for name in names), swaps.items()):
            if vars(module).get(real.__name__) is real:
                stack.enter_context(patch.object(module, real.__name__, cheap))
        yield


def stand_in_deck() -> AbstractContextManager[None]:
    """Replaces the deck alone. Frames are still really signed."""
    return _swapped({Deck: PlainDeck, Shuffler: PlainShuffler})


@contextmanager
def stand_ins() -> Iterator[None]:
    """Replaces the deck, the signatures and the codec."""
    swaps: dict[Any, object] = {
        codec.encode: _encode,
        codec.decode: _decode,
        unsigned: _unsigned,
        keys.signed_by: lambda key, signature, data: signature == _signature(key, data),
    }
    with (
        stand_in_deck(),
        _swapped(swaps),
        patch.object(keys.Identity, "sign", lambda self, data: _signature(self.key, data)),
        patch.object(
            Signatures, "_signed_bytes", lambda self, frame: self._game + _unsigned(frame)
        ),
    ):
        yield
